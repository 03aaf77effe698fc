.PHONY: bench bench-growth bench-desk bench-python lint-bench

SUITE ?= .tools/suite

lint:: lint-bench

# ONLY=sockets runs one part. These are benchmarks, so CI does not run them.
bench: .tools/orrery .tools/bench/installed
	go run ./bench -orrery .tools/orrery -only '$(ONLY)' peers

bench-growth: .tools/orrery | $(SUITE)
	go run ./bench -orrery .tools/orrery -only '$(ONLY)' -suite $(SUITE) growth

bench-desk:
	go run ./bench desk

bench-python: bfcl-envs
	go run ./bench -orrery .tools/orrery -python $(BFCL_PYTHON) -bfcl $(BFCL) -only '$(ONLY)' python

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
