.PHONY: model-check

LLAMA_SERVER ?= .tools/llama/bin/llama-server
MODEL_GGUF := .tools/smollm2-135m.gguf

# CHECKS=setter runs one check; THREADS=2 gives the server more cores.
model-check: .tools/orrery $(LLAMA_SERVER) $(MODEL_GGUF)
	.ci/model-check/run .tools/orrery $(LLAMA_SERVER) $(MODEL_GGUF) $(CHECKS)

.tools/llama/bin/llama-server:
	@command -v micromamba >/dev/null || { echo "needs micromamba, or LLAMA_SERVER set to the path of llama-server"; exit 1; }
	micromamba create -y -q -p $(abspath .tools/llama) -c conda-forge 'llama.cpp=*=cpu*'

.tools/smollm2-135m.gguf: .ci/model-check/convert.py
	python3 -m venv .tools/convert
	.tools/convert/bin/pip install --quiet gguf huggingface_hub safetensors
	.tools/convert/bin/python $< $@.partial
	mv $@.partial $@
