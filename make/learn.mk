.PHONY: learn

SEED ?= 1
LEARN_OUT ?= runs/learn-$(SEED)
# For a GPU, name a Python that has the extra `trl` and a PyTorch with CUDA.
LEARN_PYTHON ?= .tools/trl/bin/python
LEARN_ENV := $(if $(filter .tools/trl/%,$(LEARN_PYTHON)),.tools/trl/installed)

learn: $(LEARN_ENV) .tools/orrery
	$(if $(LEARN_ENV),LD_LIBRARY_PATH=$(abspath .tools/trl/lib)) ORRERY_PROGRAM=$(abspath .tools/orrery) PYTHONPATH=python/src \
		$(LEARN_PYTHON) -m orrery_env.recipes.learn --seed $(SEED) --out "$(LEARN_OUT)" $(if $(MODEL),--model "$(MODEL)") $(LEARN_FLAGS)
