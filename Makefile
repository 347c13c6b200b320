# Each target first installs the Debian packages and the Rust toolchain that it lacks.

# `make demo PROFILE=dev` uses the debug build.
PROFILE ?= release
TARGET := $(or $(CARGO_TARGET_DIR),target)
OUT := $(TARGET)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
VENV := $(TARGET)/venv
NEED := @scripts/install-deps.sh build

.PHONY: build plugin demo test lint package bench
.NOTPARALLEL:

build:
	$(NEED)
	cargo build --profile $(PROFILE) -p lds-opt

plugin:
	$(NEED)
	cargo build --profile $(PROFILE) -p lds-opt -p lds-opt-plugin
	cp plugin/lds-opt.cfg $(OUT)

demo: build
	$(NEED) compile
	@scripts/demo.sh $(OUT)/lds-opt $(TARGET)/demo

test:
	$(NEED) compile test
	cargo test --workspace

lint: $(VENV)/installed
	$(NEED) lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	scripts/lint-scripts.sh $(VENV)

package: plugin
	$(NEED) package
	packaging/build-deb.sh $(OUT) $(TARGET)/package

bench: build
	$(NEED) compile test bench
	python3 bench/run.py

$(VENV)/installed: scripts/lint-requirements.txt
	$(NEED) lint
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
