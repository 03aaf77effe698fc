.PHONY: interop-gym

# NeMo Gym's own agent plays, started as docs/serving.md says. Gym starts Ray, hence the namespace.
interop-gym: .tools/gym/installed .tools/orrery $(DESK)
	python/scripts/loopback-only env $(WITH_DESK) ORRERY_PROGRAM=$(abspath .tools/orrery) \
		.tools/gym/venv/bin/python -m pytest -q python/tests/under_gym

# Gym needs a later Python than most systems have. Without micromamba, uv finds or fetches one.
.tools/gym/installed: python/tests/under_gym/requirements.txt | .tools/python/bin/uv
	rm -rf $(@D)
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p $(abspath $(@D))/python -c conda-forge 'python>=3.13.14,<3.14'; \
	fi
	PATH=$(abspath $(@D))/python/bin:$$PATH $(PY)/uv venv --quiet --python '>=3.13.14,<3.14' $(@D)/venv
	$(UV_INSTALL) -p $(@D)/venv --no-deps --requirements $<
	touch $@
