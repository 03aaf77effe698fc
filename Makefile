.DEFAULT_GOAL := build
.PHONY: build demo test test-go test-race test-long interop fuzz

# Every target, and the wheel's static program, builds with these flags, so all share one cache.
# Leaving out the debugger's tables saves a fifth of each build.
GO_BUILD := -trimpath -tags=netgo,osusergo -gcflags=all=-dwarf=false
export GOFLAGS := $(GO_BUILD) $(filter-out $(GO_BUILD),$(shell go env GOFLAGS))

# A first build is quicker if the compiler seldom collects its garbage.
build:
	GOGC=400 go build -o bin/orrery ./cmd/orrery

demo:
	GOGC=400 go build -o bin/demo ./cli/internal/demo/alone
	bin/demo

# Python's tests spend much of their time waiting for servers, so they run beside Go's.
test:
	$(MAKE) --jobs 2 --no-print-directory --output-sync test-go test-python

# Vetting is left to lint, which does more of it.
test-go:
	go test -vet=off ./...

# The packages in which many goroutines share states, instances and episodes.
RACE_PACKAGES ?= ./sandbox/... ./runtime/episode ./runtime/serve/...
test-race:
	go test -vet=off -race $(RACE_PACKAGES)

# The exhaustive forms of the tests: more seeds, and all of Go's own test programs.
test-long:
	ORRERY_LONG=1 go test -timeout 2h ./...

# The slowest come first, so that parallel jobs end together.
interop: interop-bfcl interop-protocols interop-gym interop-scipy interop-registry interop-processors interop-install interop-sandbox interop-c interop-arrow interop-ray

include $(wildcard make/*.mk)
