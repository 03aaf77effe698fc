.PHONY: interop-protocols

# The published OpenEnv, MCP and verifiers clients each play an episode on a real server.
interop-protocols: .tools/orrery .tools/protocols/installed $(DESK)
	$(WITH_DESK) ORRERY=$(abspath .tools/orrery) .tools/protocols/bin/python -m pytest -q -c python/interop/pytest.ini python/interop

.tools/protocols/installed: python/interop/requirements.txt
	@python3 -c 'import sys, venv; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || { echo "the protocol checks need Python 3.11 to 3.14, as python3"; exit 1; }
	python3 -m venv --clear .tools/protocols
	.tools/protocols/bin/pip install --quiet --disable-pip-version-check 'uv>=0.9,<1'
	.tools/protocols/bin/uv pip install --quiet --system-certs --python .tools/protocols/bin/python --no-deps --requirements $<
	touch $@
