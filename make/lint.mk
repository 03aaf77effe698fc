.PHONY: lint lint-go

GOLANGCI_VERSION := 2.12.2
GOLANGCI := .tools/golangci-$(GOLANGCI_VERSION)/bin/golangci-lint

lint:: lint-go

lint-go: $(GOLANGCI)
	go vet ./...
	GOOS=wasip1 GOARCH=wasm go vet ./guest
	$(GOLANGCI) run

# conda-forge's build saves minutes of compiling.
$(GOLANGCI):
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p $(abspath $(dir $@)..) -c conda-forge golangci-lint=$(GOLANGCI_VERSION); \
	else \
		GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION); \
	fi
