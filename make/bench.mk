.PHONY: bench bench-peers bench-growth bench-desk bench-python lint-bench .tools/bench-worker .tools/release/bin

SUITE ?= .tools/suite
ROUNDS ?= 3
RELEASE := 92f8b7e
# ONLY=sockets runs one part. These are benchmarks, so CI does not run them.
BENCH := go run ./bench -orrery .tools/orrery -only '$(ONLY)' -rounds $(ROUNDS)

lint:: lint-bench

# One after another, even under --jobs.
bench:
	for table in peers python growth; do $(MAKE) --no-print-directory bench-$$table || exit; done

bench-peers: .tools/orrery .tools/bench-worker .tools/release/bin .tools/bench/installed
	$(BENCH) peers

bench-growth: .tools/orrery | $(SUITE)
	$(BENCH) -suite $(SUITE) growth

bench-desk:
	go run ./bench desk

bench-python: bfcl-envs
	$(BENCH) -python $(BFCL_PYTHON) -bfcl $(BFCL) python

.tools/bench-worker:
	go build -o $@ ./bench/worker

.tools/release/bin: | .tools/release
	cp -R bench/worker $(@D)/bench
	go -C $(@D) build -o bin/ ./cmd/orrery ./bench/worker

# It needs a clone that has the release's commit.
.tools/release:
	rm -rf $@.partial
	mkdir -p $@.partial
	git archive -o $@.partial/tree.tar $(RELEASE)
	tar -xf $@.partial/tree.tar -C $@.partial
	mv $@.partial $@

.tools/suite: | .tools/orrery
	.tools/orrery generate --suite paper --out $@.partial
	mv $@.partial $@

.tools/bench/installed: bench/peers/requirements.txt | .tools/python/bin/uv
	$(PY)/uv venv --quiet --allow-existing --python $(PY)/python $(@D)
	$(UV_INSTALL) -p $(@D)/bin/python --no-deps -r $<
	touch $@

lint-bench: .tools/python/lint
	$(UV_INSTALL) -p $(PY)/python -c bench/peers/requirements.txt orjson pydantic-monty-client
	cd bench/peers && ../../$(PY)/mypy
