# make              build/relightd
# make run          set up, build and serve; ARGS='~/scenes --device cpu'
# make test         set up and run every test; test-unit, -gpu, -http, -cli, -browser run one part,
#                   with FILTER='suite/*', LANES=4|16, VALIDATE=1 or SANITIZE=address
# make test-threads the daemon under load and ThreadSanitizer
# make lint         formatting and static checks; `make tidy FILES=...` checks some C files
# make fuzz         each target of tests/fuzz; FUZZ=name, FUZZ_SECONDS=60, FUZZ_SEEDS=folders
# make bench        the benchmark; ARGS='scene...'
# make deps         install all that the targets here need, and nothing else
# make install      under PREFIX and DESTDIR; dist and deb make packages, and test-packages tries them

VERSION := $(shell sed -n 's/.*RELIGHTD_VERSION "\(.*\)"/\1/p' server/version.h)
BUILD ?= build$(SANITIZE:%=/%)
HARDENING := -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
CFLAGS ?= -g $(if $(SANITIZE),-O1,-O2 $(HARDENING))
LDFLAGS ?= -Wl,-z,relro,-z,now
PREFIX ?= /usr/local

SANITIZER_address := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZER_thread := -fsanitize=thread
SANITIZER_fuzz := $(SANITIZER_address) -fsanitize=fuzzer-no-link

PACKAGES := vulkan libmicrohttpd jansson libpng libdeflate libturbojpeg libwebp libzstd libzip \
	zlib cglm OpenEXR
pkg_config = $(shell pkg-config --silence-errors $(1) 2>/dev/null)
INCLUDES := -I. $(patsubst -I%,-isystem %,$(call pkg_config,--cflags-only-I $(PACKAGES)))
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
# Warnings stop those who work on the code, not someone who builds it with a newer compiler.
export WERROR ?= $(if $(filter test% lint tidy build/%,$(MAKECMDGOALS)),-Werror)
LANGUAGE_FLAGS := -std=c11 -D_GNU_SOURCE $(INCLUDES) $(WARNINGS) $(WERROR) -pthread
ALL_CFLAGS := $(LANGUAGE_FLAGS) $(SANITIZER_$(SANITIZE)) $(CPPFLAGS) $(CFLAGS)
LIBS := -Wl,--as-needed $(call pkg_config,--libs $(PACKAGES)) -lm

sources = $(sort $(shell find $(1) -type f -name '[!.]*$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1),.c))
SHADERS := $(patsubst shaders/%.comp,$(BUILD)/spirv/%.o,$(call sources,shaders,.comp))
GENERATED := $(SHADERS) $(BUILD)/assets.o $(BUILD)/build_id.o
MAIN := $(BUILD)/obj/server/cli/main.o
PRELOADS := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/preload/*.c))
SUITES := unit gpu http cli
PROGRAMS := $(BUILD)/relightd $(BUILD)/relightd-bench
PRODUCT := renderer server shaders client

.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules --no-print-directory

## Programs

define link
@mkdir -p $(@D)
@echo "link $@"
@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(1)
endef

$(BUILD)/relightd: $(MAIN) $(BUILD)/librelightd.a
	$(call link)

$(BUILD)/relightd-bench: $(call objects,tests/bench) $(BUILD)/librelightd.a
	$(call link)

$(SUITES:%=$(BUILD)/tests/%): $(BUILD)/tests/%: $$(call objects,tests/$$*) \
		$(BUILD)/libsupport.a $(BUILD)/librelightd.a
	$(call link,$(call pkg_config,--libs criterion libcurl))

# Libraries that tests put in LD_PRELOAD to inject faults.
$(BUILD)/tests/preload/%.so: tests/preload/%.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE_FLAGS) $(CFLAGS) -shared -fPIC -o $@ $< -ldl

$(BUILD)/tests/http $(BUILD)/tests/cli: | $(PROGRAMS) $(PRELOADS)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/librelightd.a
	$(call link,-fsanitize=fuzzer)

$(if $(SANITIZE),$(PROGRAMS) $(SUITES:%=$(BUILD)/tests/%)): $(call objects,tests/config)

$(BUILD)/librelightd.a: $(filter-out $(MAIN),$(call objects,renderer server)) $(GENERATED)
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/libsupport.a: $(call objects,tests/support)
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# OpenEXR 3.4's own initialisers for its pipelines leave fields out.
$(patsubst %,$(BUILD)/obj/%.o,renderer/env/openexr renderer/image/exr tests/unit/env_openexr): \
	ALL_CFLAGS += -Wno-missing-field-initializers

## Generated sources

$(GENERATED): %.o: %.c
	@$(CC) $(ALL_CFLAGS) -c -o $@ $<

# shaders/png/pack.comp becomes `const struct spirv spirv_png_pack`.
$(BUILD)/spirv/%.c: shaders/%.comp
	@mkdir -p $(@D)
	@glslangValidator --quiet --target-env vulkan1.2 -I. -x -o $@.inc --depfile $@.deps $<
	@sed 's|^[^:]*:\(.*\)|$@:\1\n\1:|' $@.deps >$(@:.c=.d)
	@printf '%s\n' '#include "renderer/gpu/spirv.h"' 'static const uint32_t words[] = {' \
		'#include "$(@F).inc"' '};' \
		'const struct spirv spirv_$(subst /,_,$*) = {words, sizeof words};' >$@

# Depending on the folders too notices a file that was removed.
$(BUILD)/assets.c: $(shell find client docs 2>/dev/null) deploy/build/embed-assets.sh
	@mkdir -p $(@D)
	@deploy/build/embed-assets.sh $(call sources,client docs/viewer) $(call sources,docs,.md) >$@

$(BUILD)/build_id.c: $(shell find $(PRODUCT) 2>/dev/null)
	@mkdir -p $(@D)
	@{ $(CC) --version; echo '$(SANITIZE) $(CFLAGS)'; cat $(call sources,$(PRODUCT)); } \
		| sha256sum | sed 's/\(.\{16\}\).*/const char build_id[] = "\1";/' >$@

-include $(call sources,$(BUILD)/obj $(BUILD)/spirv,.d)

## Everyday targets. Each installs what it needs, then starts make again so that it is seen.

DEPS := deploy/build/deps.sh
JOBS ?= $(shell nproc)
PARALLEL := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: deps run bench clean
deps:
	@$(DEPS) build run test lint fuzz package

run:
	@$(DEPS) build run
	@$(MAKE) $(PARALLEL) $(BUILD)/relightd
	$(BUILD)/relightd $(ARGS)

bench:
	@$(DEPS) build run
	@$(MAKE) $(PARALLEL) $(PROGRAMS)
	$(BUILD)/relightd-bench $(ARGS)

clean:
	rm -rf $(BUILD)

## Tests

.PHONY: test $(SUITES:%=test-%) test-browser test-threads fuzz
# Three parts run at once, the longest first: each often waits, or compiles shaders on one core.
PARTS ?= gpu browser http cli unit
test:
	@$(DEPS) build run test
	@$(MAKE) $(PARALLEL) $(SUITES:%=$(BUILD)/tests/%)
	@$(MAKE) -j3 --output-sync=target $(PARTS:%=test-%)

$(SUITES:%=test-%): test-%: $(BUILD)/tests/%
	@tests/run.sh $< $(FILTER:%=--filter '%')

test-browser: $(BUILD)/relightd
	RELIGHTD=$(abspath $<) npm test

# Criterion cannot start under ThreadSanitizer, so only the daemon is built with it.
test-threads: $(BUILD)/tests/http
	@$(MAKE) $(PARALLEL) SANITIZE=thread BUILD=build/thread build/thread/relightd
	@RELIGHTD=build/thread/relightd tests/run.sh $< --filter '$(or $(FILTER),soak/*)'

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
fuzz:
	@$(DEPS) build fuzz
	@$(MAKE) $(PARALLEL) CC=clang SANITIZE=fuzz BUILD=build/fuzz $(FUZZ:%=build/fuzz/fuzzers/%)
	@deploy/build/fuzz.sh $(FUZZ:%=build/fuzz/fuzzers/%)

## Static checks

FILES ?= $(call sources,renderer server shaders tests,.[ch])

.PHONY: lint tidy format
lint:
	@$(DEPS) build lint
	@clang-format --dry-run --Werror $(FILES)
	@shellcheck .ci/run $(call sources,deploy tests,.sh)
	@npm run --silent lint
	@$(MAKE) tidy
	@echo "lint: no findings"

tidy:
	@echo $(filter %.c,$(FILES)) | xargs -P $(JOBS) -n 1 sh -c \
		'clang-tidy --quiet $$0 -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics'

format:
	@clang-format -i $(FILES)

## Packages

TEST_PROGRAMS := $(foreach suite,$(SUITES),$(if $(wildcard tests/$(suite)/*.c),$(BUILD)/tests/$(suite)))
DIST := $(BUILD)/relightd-$(VERSION)
INSTALL := deploy/build/install.sh $(BUILD)/relightd
archive = tar -C $(BUILD) --owner=0 --group=0 -czf $(1).tar.gz $(notdir $(1))

.PHONY: install uninstall deb dist dist-tests test-packages
install: $(BUILD)/relightd
	$(INSTALL) '$(DESTDIR)' '$(PREFIX)'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf bin/relightd share/man/man1/relightd.1 share/doc/relightd \
		lib/systemd/system/relightd@.service

deb:
	@$(DEPS) build package
	@$(MAKE) $(PARALLEL) $(BUILD)/relightd
	@rm -rf $(BUILD)/deb && $(INSTALL) $(BUILD)/deb/debian/relightd /usr
	@deploy/build/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)

dist:
	@$(DEPS) build package
	@$(MAKE) $(PARALLEL) $(PROGRAMS)
	@rm -rf $(DIST) && $(INSTALL) $(DIST) '' && install -t $(DIST)/bin $(PROGRAMS)
	@deploy/build/bundle.sh $(DIST) $(DIST)/bin/*
	$(call archive,$(DIST))

# The Criterion programs too, to run them on a GPU host that has no compiler.
dist-tests:
	@$(DEPS) build test package
	@$(MAKE) $(PARALLEL) $(PROGRAMS) $(TEST_PROGRAMS) $(PRELOADS)
	@rm -rf $(DIST)-tests && install -D -t $(DIST)-tests/bin $(PROGRAMS)
	@install -D -t $(DIST)-tests/tests $(TEST_PROGRAMS)
	@deploy/build/bundle.sh $(DIST)-tests $(DIST)-tests/bin/* $(DIST)-tests/tests/*
	@$(if $(PRELOADS),install -D -t $(DIST)-tests/tests/preload $(PRELOADS))
	$(call archive,$(DIST)-tests)

test-packages:
	@$(DEPS) run
	@$(MAKE) -j1 deb dist
	tests/packages.sh $(BUILD)/relightd_$(VERSION)_*.deb $(DIST).tar.gz
