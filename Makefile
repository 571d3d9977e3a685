# Each target sets up a virtual environment first, if there is none. `make PYTHON=/path/to/python …` picks the Python.
VENV ?= .venv
BIN := $(VENV)/bin

# The newest Python that is at least 3.15 and can make a virtual environment. A pyenv shim may exist and yet fail.
CANDIDATES = python3 $(foreach minor,15 16 17,python3.$(minor)) \
	$(wildcard $(or $(PYENV_ROOT),$(HOME)/.pyenv)/versions/*/bin/python3)
PROBE = import ensurepip, ssl, sys; v = sys.version_info; assert v >= (3, 15) and v[3] == "final"; print(v[1], sys.executable)
PYTHON ?= $(shell for python in $(CANDIDATES); do $$python -c '$(PROBE)' 2>/dev/null; done | sort -n | tail -1 | cut -d' ' -f2-)

.PHONY: run test test-all lint benchmarks figures claims

run: $(VENV)/.has-jaxevo
	$(BIN)/jaxevo maze

PYTEST = $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

test: $(VENV)/.has-test
	$(PYTEST) -m "not thorough"

test-all: $(VENV)/.has-test
	$(PYTEST)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(VENV)/.has-benchmarks
	$(BIN)/python -m benchmarks

figures: $(VENV)/.has-jaxevo
	$(BIN)/jaxevo maze --paper --out runs/maze-paper
	$(BIN)/jaxevo monessy --compare --out runs/monessy-compared
	rm -rf runs/lucifer-figures
	$(BIN)/jaxevo lucifer demo --out runs/lucifer-figures/demo
	$(BIN)/jaxevo lucifer paper --out runs/lucifer-figures/paper
	mkdir -p figures/maze figures/monessy figures/lucifer runs/published/maze runs/published/monessy
	cp runs/maze-paper/figures/* figures/maze
	cp runs/maze-paper/summary.json runs/maze-paper/table-1.1.md runs/published/maze
	cp runs/monessy-compared/figures/* figures/monessy
	cp runs/monessy-compared/summary.json runs/published/monessy
	cp runs/lucifer-figures/demo/filter-*.png runs/lucifer-figures/paper/figures/* figures/lucifer

claims: $(VENV)/.has-jaxevo
	for file in studies/*.toml; do $(BIN)/jaxevo sweep $$file --out runs/$${file%.toml} || exit; done
	$(BIN)/python -m studies

$(BIN)/pip:
	"$(or $(PYTHON),$(error jaxevo needs Python 3.15 or newer, with its venv module))" -m venv $(VENV)

$(VENV)/.has-jaxevo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
