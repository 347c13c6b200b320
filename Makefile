# Each target first installs the Debian packages and the Rust toolchain that it lacks.

# `make demo PROFILE=dev` uses the debug build.
PROFILE ?= release
TARGET := $(or $(CARGO_TARGET_DIR),target)
OUT := $(TARGET)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
VENV := $(TARGET)/venv
NEED := @scripts/install-deps.sh build

.PHONY: build plugin wheel demo test test-toolchains test-llvms test-wheel test-triton test-slurm lint package bench
.NOTPARALLEL:

build:
	$(NEED)
	cargo build --profile $(PROFILE) -p lds-opt

plugin:
	$(NEED)
	cargo build --profile $(PROFILE) -p lds-opt -p lds-opt-plugin
	cp plugin/lds-opt.cfg $(OUT)

wheel: $(VENV)/installed
	$(NEED) wheel
	rm -rf $(TARGET)/wheels
	PATH=$(abspath $(VENV))/bin:$$PATH maturin build --profile $(PROFILE) --manifest-path python/Cargo.toml

demo: build
	$(NEED) compile
	@scripts/demo.sh $(OUT)/lds-opt $(TARGET)/demo

test:
	$(NEED) compile test
	cargo test --workspace

test-toolchains: test-llvms test-wheel test-triton test-slurm

test-llvms: build
	$(NEED) compile test
	scripts/test-llvms.sh $(OUT)/lds-opt $(TARGET)

test-wheel: wheel
	scripts/test-python.sh $(TARGET)/wheels/*.whl test_package.py pandas pandas-stubs mypy

test-triton: wheel
	for release in 3.6 3.7 3.8 3.9; do \
	  scripts/test-python.sh $(TARGET)/wheels/*.whl test_triton.py "triton==$$release.*" || exit; done

test-slurm: build
	$(NEED) slurm
	scripts/test-slurm.sh $(OUT)/lds-opt

lint: $(VENV)/installed
	$(NEED) lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	python3 scripts/find-cycles.py engine/src engine/*/src
	scripts/lint-scripts.sh $(VENV)

package: plugin
	$(NEED) package
	packaging/build-deb.sh $(OUT) $(TARGET)/package

bench: build
	$(NEED) compile test bench
	python3 bench/run.py

$(VENV)/installed: scripts/requirements.txt
	$(NEED) lint
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
