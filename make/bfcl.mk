.PHONY: interop-bfcl bfcl-envs

BFCL := .tools/bfcl
# Any Python 3.13 with pip will do.
BFCL_PYTHON ?= $(BFCL)/python/bin/python3.13
BFCL_CHECKS := ./internal/importer/bfcl/interop
BFCL_TEST := go test -vet=off -count 1 -v $(BFCL_CHECKS)
BFCL_FLAG := -bfcl $(abspath $(BFCL))

# BFCL in Orrery is compared with BFCL in native Python, and then replayed. It needs an amd64 machine, cgo and qemu-user.
interop-bfcl: bfcl-envs $(BFCL)/plays.jsonl
	$(BFCL_TEST) -skip Replays $(BFCL_FLAG)
	.tools/orrery replay $(BFCL)/solutions.jsonl --bundles $(BFCL)/envs --engine wazero
	.tools/orrery replay $(BFCL)/solutions.jsonl --bundles $(BFCL)/envs --engine wasmtime
	$(BFCL_TEST) -run Replays $(BFCL_FLAG) -engine interpreter
	GOARCH=arm64 CGO_ENABLED=0 $(BFCL_TEST) -exec qemu-aarch64 -run Replays $(BFCL_FLAG)

bfcl-envs: packs .tools/orrery $(BFCL)/site
	.tools/orrery import bfcl $(BFCL)/site --out $(BFCL)/envs --force

$(BFCL)/plays.jsonl: $(BFCL_CHECKS)/testdata/reference.py $(BFCL)/site
	BFCL_PROJECT_ROOT=$(BFCL)/runs PYTHONPATH=$(BFCL)/site $(BFCL_PYTHON) $< 1000 >$@.partial
	mv $@.partial $@

# BFCL's other requirements are the clients of models.
$(BFCL)/site: | $(BFCL_PYTHON)
	rm -rf $@.partial
	$(BFCL_PYTHON) -m pip install --quiet --root-user-action ignore --disable-pip-version-check --no-compile --no-deps --target $@.partial bfcl-eval==2026.3.23 mpmath==1.3.0
	mv $@.partial $@

$(BFCL)/python/bin/python3.13:
	@command -v micromamba >/dev/null || { echo "needs micromamba, or BFCL_PYTHON set to the path of a Python 3.13"; exit 1; }
	micromamba create -y -q -p $(abspath $(BFCL)/python) -c conda-forge python=3.13 pip
