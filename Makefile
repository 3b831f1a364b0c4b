PYTHON ?= python3
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin

.PHONY: study quick test test-integration lint bench lab setup pins

study: setup
	$(BIN)/snakemake --cores $(CORES)

quick: setup
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

test: setup
	$(BIN)/pytest

# The quick study on Slurm, through S3, under kill -9 and on a full disk. Needs root on Debian or Ubuntu.
test-integration: setup
	scripts/install-servers.sh
	$(BIN)/pytest -m integration

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check workflow

bench: setup
	$(BIN)/python -m benchmarks

# The notebooks are jupytext scripts; config/labconfig makes a double click open them as notebooks.
lab: setup
	JUPYTER_CONFIG_PATH="$(CURDIR)/config" $(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"bneat needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[study,dev]'
	touch $@

# Pin what .venv holds now. A build tag such as +cpu would tie a pin to one index.
pins:
	{ echo '# The versions that `make setup` installs. Written by `make pins`.'; \
		$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//'; } > constraints.txt
