# A front for CMake. Settings go in CMAKE_FLAGS, such as CMAKE_FLAGS=-DCMAKE_C_COMPILER=clang.

BUILD ?= build
JOBS ?= $(shell nproc)
SIZE ?= 1
BENCHMARKS ?= ids permutation tenfold pool codes contention crowd migration backfill sqlite postgres \
              scopes postgres_scopes exports stores node python frameworks dotnet java
FAULTS ?= 1000
PREFIX ?= /usr/local
export IDMINT_BUILD = $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory

configure = cmake -S . -B $(BUILD) -DCMAKE_RULE_MESSAGES=OFF $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS)
# After `sudo make install`, the owner of the checkout must still be able to build and clean.
hand_back = $(if $(SUDO_USER),trap 'chown -R --from=0 --reference=. $(BUILD)' EXIT;)

.PHONY: build run test build-tests faults faults-etcd faults-postgres faults-odbc bench bench-fill \
        bench-index bench-peers jobs soak dist install uninstall install-postgres package clean

build:
	$(configure)
	$(compile)

run:
	scripts/install-packages build
	$(MAKE) build
	@scripts/demo

build-tests:
	scripts/install-packages build databases tests
	$(configure) -DIDMINT_TESTS=ON
	$(compile) $(BUILD_FLAGS)

# Two tests to a core, as many of them wait for a server or the disk.
test: build-tests
	cd $(BUILD) && ctest --parallel $$((2 * $(JOBS))) --output-on-failure --no-tests=error $(CTEST_FLAGS)

faults: build-tests
	scripts/conda-tool mysql
	$(MAKE) --jobs=2 --keep-going --output-sync faults-etcd faults-postgres
	$(MAKE) faults-odbc
	IDMINT_LONG=1 pytest-3 --capture=no tests/faults tests/store/test_everywhere.py \
	    -k "not (nothing_repeats_on or mariadb or mysql)"
	IDMINT_FAULTS=$(FAULTS) pytest-3 --capture=no tests/faults -k repeats_on_sqlite

# The two stores share the faults, and run side by side: much of a fault's time is waiting.
faults-etcd faults-postgres:
	IDMINT_FAULTS=$$((($(FAULTS) + 1) / 2)) pytest-3 --capture=no tests/faults -k $(@:faults-%=repeats_on_%)

faults-odbc:
	IDMINT_LONG=1 IDMINT_FAULTS=$$(($(FAULTS) / 10 + 2)) pytest-3 --capture=no \
	    tests/faults tests/store tests/behaviours -k "odbc or mariadb or mysql"

# The manual's jobs for PostgreSQL at full size, with their times, and exports at length.
jobs: build-tests
	IDMINT_LONG=1 pytest-3 --capture=no $(wildcard tests/*/test_*jobs.py) tests/files/test_export_scripts.py
	IDMINT_LONG=1 pytest-3 tests/packages/check_node_orms.py tests/packages/check_own_connection.py

bench: build-tests
	@for name in $(BENCHMARKS); do \
	    if [ -f bench/$$name.py ]; then run="bench/python bench/$$name.py"; \
	    else run=$(BUILD)/bench/$$name; fi; \
	    $$run --size $(SIZE) || exit; \
	done

bench-fill bench-index:
	$(MAKE) bench BENCHMARKS=$(@:bench-%=%)

soak:
	$(MAKE) bench BENCHMARKS=soak

# Needs cargo and Rust 1.89 or later, which Debian 12 lacks.
bench-peers:
	scripts/install-packages build go java
	$(MAKE) build
	bench/python bench/peers/run.py --size $(SIZE)

# The checks in tests/packages take these if IDMINT_DIST names the folder.
dist:
	rm -rf $(BUILD)/dist
	for language in python node dotnet java; do bindings/$$language/build $(BUILD)/dist || exit; done
	scripts/build-command $(BUILD)/dist

install:
	$(if $(DESTDIR),,scripts/install-packages build stores)
	$(hand_back) $(configure) -DCMAKE_INSTALL_PREFIX=$(PREFIX) && $(compile) && \
	    DESTDIR=$(DESTDIR) cmake --install $(BUILD)
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then ldconfig; fi

# State directories and stores stay.
uninstall:
	xargs -a $(BUILD)/install_manifest.txt -d '\n' -I FILE rm -f -- "$(DESTDIR)FILE"

package:
	scripts/install-packages build databases packaging
	$(MAKE) build BUILD=$(BUILD)/package CMAKE_FLAGS="$(CMAKE_FLAGS) -DCMAKE_INSTALL_PREFIX=/usr"
	cd $(BUILD)/package && umask 022 && cpack

install-postgres:
	$(hand_back) $(configure) && $(compile) --target install-postgres

clean:
	rm -rf $(BUILD)
