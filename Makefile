# make run [VIDEO=clip.mp4] [ARGS="viewers=64"] | make test | make lint | make benchmark
# Each installs what it needs into .venv first. PYTHON chooses the interpreter.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -e

# The name reaches the shell as an environment variable, so that nothing in it is expanded or run.
override VIDEO := $(value VIDEO)
export VIDEO

.PHONY: run test lint benchmark install

run: .venv/installed
	@$(BIN)/observer watch $${VIDEO:+"$$VIDEO"} $(ARGS)

test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@# import-linter needs the package in one folder, as a wheel has it.
	@rm -rf .venv/layers && mkdir .venv/layers && cp -R observer pyproject.toml .venv/layers
	@cp -R envs evaluation motor perception policies .venv/layers/observer
	cd .venv/layers && ../bin/lint-imports --no-cache

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/run.py $(ARGS)

install: .venv/installed

$(BIN)/python:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 14))" || { echo "Python 3.14 is needed: make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

# Small runs follow the install, so that numba compiles now and not during the first real one.
.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[all]"
	@echo "Compiling the simulation, which takes about a minute..."
	@rm -rf .venv/warm-up
	@$(BIN)/observer watch perception=light end=3 viewers=4 out=.venv/warm-up/gaze >/dev/null
	@$(BIN)/observer evaluate .venv/warm-up/gaze perception=light viewers=4 report=false out=.venv/warm-up/scores >/dev/null
	@$(BIN)/observer compare .venv/warm-up/gaze .venv/warm-up/gaze report=false out=.venv/warm-up/pair >/dev/null
	@rm -rf .venv/warm-up
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) ".[dev]"
	@touch $@
