.PHONY: api-check

APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
APIDIFF := .tools/apidiff-$(APIDIFF_VERSION)/apidiff

api-check: $(APIDIFF)
	.ci/api-check $(APIDIFF)

$(APIDIFF):
	GOBIN=$(abspath $(dir $@)) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
