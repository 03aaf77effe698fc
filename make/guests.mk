.PHONY: lint-guest-python

lint:: lint-guest-python

lint-guest-python: .tools/python/lint
	$(PY)/mypy --config-file internal/python/mypy.ini
