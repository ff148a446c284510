PYTHON ?= python3
BIN := .venv/bin
PACKAGES := datasets harness methods reports

.PHONY: run test lint

# Flags go in ARGS: make run ARGS="--profile smoke"
run: .venv/ready
	$(BIN)/bench run --suite ucr,road,driving $(ARGS)

test: lint
	$(BIN)/pytest -q -n 2 --dist loadfile $(ARGS)

# mypy finds the packages under their installed names through links.
lint: .venv/ready-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/augbench
	for name in $(PACKAGES); do ln -sfn ../../../$$name build/typing/augbench/$$name; done
	$(BIN)/mypy $(addprefix -p augbench.,$(PACKAGES))

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/ready-for-tests: .venv/ready
	$(BIN)/pip install -q -c constraints.txt -e '.[test]'
	touch $@
