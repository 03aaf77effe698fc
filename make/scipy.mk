.PHONY: interop-scipy
SCIPY_TASKS ?= 200

# SciPy solves the same tasks from models of its own. A short stream fails too.
interop-scipy: .tools/scipy/installed
	go run ./mechanisms/internal/scipycheck -count $(SCIPY_TASKS) lp qp facility knapsack | \
		.tools/scipy/bin/python mechanisms/internal/scipycheck/check.py $(SCIPY_TASKS)

.tools/scipy/installed:
	@python3 -c 'import sys, venv; sys.exit(sys.version_info < (3, 10))' || { echo "the SciPy check needs Python 3.10 or later, as python3"; exit 1; }
	python3 -m venv .tools/scipy
	.tools/scipy/bin/pip install --quiet 'scipy>=1.15,<2'
	touch $@
