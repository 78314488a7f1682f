BUILD ?= build
CLANG ?= clang
BPFTOOL ?= $(firstword $(shell PATH="$$PATH:/usr/sbin" command -v bpftool) bpftool)
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong

LIBRARIES := libbpf libelf zlib libseccomp yaml-0.1 jansson sqlite3 libpcre2-8 libcap libmnl libacl \
	libsodium
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter $(if $(WERROR),-Werror)
C_FLAGS := -std=gnu11 -D_GNU_SOURCE -pthread -I. -Iuserspace -isystem $(BUILD) $(WARNINGS) \
	$(shell pkg-config --cflags $(LIBRARIES))
LDLIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lresolv -lm -pthread
BPF_FLAGS := -target bpf -mcpu=v3 -O2 -g -I. -Wall $(if $(WERROR),-Werror) \
	-D__TARGET_ARCH_$(subst x86_64,x86,$(subst aarch64,arm64,$(shell uname -m))) \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

SOURCES := $(wildcard userspace/*/*.c)
LIBRARY_SOURCES := $(filter-out userspace/cli/main.c,$(SOURCES))
BPF_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard bpf/*.bpf.c))
SKELETON := $(if $(BPF_OBJECTS),$(BUILD)/driftgate.skel.h)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/e2e/programs/*.c))

.PHONY: all unit programs clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/driftgate

$(BUILD)/driftgate: $(BUILD)/userspace/cli/main.o $(BUILD)/libdriftgate.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/driftgate.skel.h: $(BPF_OBJECTS)
	$(BPFTOOL) gen object $(BUILD)/driftgate.bpf.o $^
	$(BPFTOOL) gen skeleton $(BUILD)/driftgate.bpf.o name driftgate_bpf >$@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# What the compiler's dependency files miss: a generated header, and files built into the binary.
both_builds = $(BUILD)/userspace/$(1).o $(BUILD)/sanitized/userspace/$(1).o
$(call both_builds,sensor/programs): $(SKELETON)
$(call both_builds,policy/builtin): $(wildcard rules/*.yaml models/*.json)

$(BUILD)/libdriftgate.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
$(BUILD)/sanitized/libdriftgate.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/sanitized/%.o)
%/libdriftgate.a:
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/sanitized/tests/unit/%.o $(BUILD)/sanitized/libdriftgate.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS) -lcmocka

unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

# Static, so that they also run in the bare machines of tests/kernels.
$(BUILD)/tests/e2e/programs/%: $(BUILD)/tests/e2e/programs/%.o
	$(CC) $(CFLAGS) -static -o $@ $^ -pthread

programs: $(TEST_PROGRAMS)

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
