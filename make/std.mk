.PHONY: lint-runtime

lint:: lint-runtime

# Only Orrery's compiler builds these, and it calls their functions by name, so they look unused.
lint-runtime: lint-go
	$(GOLANGCI) run --build-tags orrery --disable unused ./guest/internal/std/runtime ./guest/internal/std/reflect
	GOOS=wasip1 GOARCH=wasm go vet -tags layered ./guest
