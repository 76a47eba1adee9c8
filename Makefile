BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := vulkan libmicrohttpd jansson libpng libdeflate libturbojpeg libwebp libzstd libzip cglm
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Werror
INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(PACKAGES) OpenEXR))
ALL_CFLAGS := -std=c11 -D_GNU_SOURCE -I. $(INCLUDES) $(WARNINGS) -pthread $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES) OpenEXR) -lm -pthread

sources = $(shell find $(1) -name '*.$(2)' 2>/dev/null | sort)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1),c))
SHADERS := $(patsubst shaders/%.comp,$(BUILD)/spirv/%.o,$(call sources,shaders,comp))
MAIN := $(BUILD)/obj/server/cli/main.o

.SECONDARY:
.SECONDEXPANSION:

$(BUILD)/relightd: $(MAIN) $(BUILD)/librelightd.a
	$(CC) $(ALL_CFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/librelightd.a: $(filter-out $(MAIN),$(call objects,renderer server)) $(SHADERS)
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/libsupport.a: $(call objects,tests/support)
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/tests/%: $$(call objects,tests/$$*) $(BUILD)/libsupport.a $(BUILD)/librelightd.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -o $@ $^ $(LIBS) $(shell pkg-config --libs criterion libcurl)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# shaders/png/pack.comp becomes `const struct spirv spirv_png_pack`.
$(BUILD)/spirv/%.c: shaders/%.comp
	@mkdir -p $(@D)
	@glslangValidator --quiet --target-env vulkan1.2 -I. -x -o $@.inc --depfile $@.deps $<
	@sed 's|^[^:]*:|$@:|' $@.deps >$(@:.c=.d)
	@printf '#include "renderer/gpu/spirv.h"\nstatic const uint32_t words[] = {\n#include "%s"\n};\nconst struct spirv spirv_%s = {words, sizeof words};\n' $(@F).inc $(subst /,_,$*) >$@

$(BUILD)/spirv/%.o: $(BUILD)/spirv/%.c
	@$(CC) $(ALL_CFLAGS) -c -o $@ $<

-include $(call sources,$(BUILD),d)
