# make             build build/5.4/hiscore.so, and the same for `lua` if that is another version
# make setup       install what the build, the specs and the rocks need (Debian and Ubuntu)
# make demo        run the three programs
# make serve       run a leaderboard server on 127.0.0.1:8080; SERVE gives its arguments
# make install     install the rocks and the `hiscore` command, for the system or else the user
# make rock        pack the source rocks into build/; GIT_URL is the source of those in build/git/
# make dist        build the folder for a LÖVE game: with Zig for every desktop, else for this machine
# make web         build examples/web into build/web/; needs Emscripten. LUA_SOURCE=folder gives Lua 5.4
# make amalgam     generate build/hiscore.c, the module as one file for static linking
# make clean       remove what make and `luarocks make` built
#
# make test        run the quick specs; SPECS=spec/text chooses a folder or a file
# make sanitize    run the library's specs and spec/stress/ under AddressSanitizer and UndefinedBehaviorSanitizer
# make coverage    run the same specs, and print the share of C lines they reach
# make fuzz        run libFuzzer for FUZZ_SECONDS on each of FUZZ_TARGETS; FUZZ_SEED=n fixes the seed
# make test-stress run the slow specs, which are in spec/stress/ and spec/cli/
# make test-rock   install the rocks in three ways, and run the examples on them
# make test-hosts  run the specs on every Lua, and the module in LÖVE, Luanti, Wine and others
# make test-redis  run the specs that need real Redis and Valkey servers and clusters
# make test-server run the specs of a served game, the server, its pages and its client
# make bench       run the benchmarks; BENCH="rows=10000000 parts=peers" chooses others
# make lint        check format, style and types; `make format` mends the format
# make redis-scripts  join the Redis scripts into the module that ships them
# make unicode     generate the Unicode tables again, from Debian's unicode-data
#
# LUA=lua5.1, LUA=luajit and so on choose another Lua. BUILD=folder chooses where the build goes.
# `make -n` shows the compiler's commands.

LUA ?= lua5.4
CFLAGS ?= -O2
GIT_URL ?= git+file://$(CURDIR)
ZIG ?= $(shell command -v zig)
UNICODE_DATA ?= /usr/share/unicode

# Taken from the interpreter's name where possible, since `make setup` may have yet to install it.
LUA_VERSION := $(patsubst lua%,%,$(filter lua5.% luajit,$(notdir $(LUA))))
ifeq ($(LUA_VERSION),)
LUA_VERSION := $(shell $(LUA) -e 'print(jit and "jit" or _VERSION:sub(5))')
endif
BUILD ?= build/$(LUA_VERSION)

# Expanded only when a recipe runs, which is after `setup`.
LUA_PACKAGE = lua$(LUA_VERSION)
LUA_CFLAGS ?= $(shell pkg-config --cflags $(LUA_PACKAGE) 2>/dev/null)
LUA_LIBS ?= $(shell pkg-config --libs $(LUA_PACKAGE))
BUSTED ?= $(shell command -v busted || echo busted)

ifeq ($(shell uname -s),Darwin)
SHARED := -bundle -undefined dynamic_lookup
else
SHARED := -shared
endif

BASE_CFLAGS := -std=c11 -Wall -Wextra -Icsrc
SOURCES := $(wildcard $(patsubst %,csrc/%/*.c,base core text text/tolerant os store binding))
OBJECTS := $(SOURCES:csrc/%.c=$(BUILD)/objects/%.o)
MODULE := $(BUILD)/hiscore.so
SQLITE_OBJECTS := $(patsubst csrc/%.c,$(BUILD)/objects/%.o,$(wildcard csrc/sqlite/*.c))
SQLITE_MODULE := $(BUILD)/hiscore/sqlite_driver.so
HTTP_OBJECTS := $(patsubst csrc/%.c,$(BUILD)/objects/%.o,$(wildcard csrc/http/*.c))
HTTP_MODULE := $(BUILD)/hiscore/http.so
HOST := $(BUILD)/host/lua
FAULTS := $(BUILD)/faults.so

# In `make -j setup test`, nothing else may start until `setup` is done.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

# The programs also run with plain `lua`, which on Debian is often 5.1. So unless one build was
# asked for, that Lua gets its own. A shell command, since `setup` may have yet to install `lua`.
ifeq ($(origin LUA) $(origin BUILD) $(origin LUA_CFLAGS),file file file)
FIND_OTHER_LUA := lua -e 'print(jit and "luajit" or "lua" .. _VERSION:sub(5))' 2>/dev/null | grep -vx $(LUA)
else
FIND_OTHER_LUA := false
endif

export HISCORE_BUILD = $(abspath $(BUILD))

.PHONY: all other-lua sqlite server serve host setup demo install rock dist web amalgam clean \
	test sanitize coverage fuzz test-stress test-rock test-hosts test-redis test-server bench lint \
	format redis-scripts unicode
.DELETE_ON_ERROR:

# The SQLite library is built where SQLite is found. That is asked only after `setup`.
all: $(MODULE) other-lua
	@if echo 'int main(void) { return !sqlite3_libversion(); }' | \
		$(CC) $(CPPFLAGS) $(LDFLAGS) -include sqlite3.h -x c - -o /dev/null -lsqlite3 2>/dev/null; then \
		$(MAKE) --no-print-directory --silent sqlite; fi

other-lua: | $(MODULE)
	@other=$$($(FIND_OTHER_LUA)) || exit 0; \
	if pkg-config --exists $$other; then $(MAKE) --no-print-directory LUA=$$other; else \
		echo "Not built for \"lua\", which is $$other and has no headers: run \"make setup all\"."; fi

sqlite: $(SQLITE_MODULE)

$(SQLITE_MODULE): $(SQLITE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) -o $@ $(SQLITE_OBJECTS) -lsqlite3

server: $(MODULE) $(SQLITE_MODULE) $(HTTP_MODULE)

$(HTTP_MODULE): $(HTTP_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) -o $@ $(HTTP_OBJECTS) -lmicrohttpd

serve: server
	@exec $(LUA) tools/hiscore serve $(SERVE)

$(MODULE): $(OBJECTS)
	@$(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS)

# Only the binding gets Lua's headers, so the compiler keeps Lua out of the other layers.
$(BUILD)/objects/binding/%.o $(BUILD)/objects/sqlite/%.o $(BUILD)/objects/http/%.o: \
	LAYER_CFLAGS = $(LUA_CFLAGS)

# Announces a build, or says what to do about a missing compiler or Lua header.
$(BUILD)/objects/toolchain-found: $(wildcard csrc/*/*.[ch] csrc/*/*/*.[ch]) Makefile | $(AFTER_SETUP)
	@echo '#include <lua.h>' | $(CC) $(LUA_CFLAGS) $(CPPFLAGS) $(CFLAGS) -E - >/dev/null || { \
		echo 'A C compiler and the headers of $(LUA) are needed: run "make setup LUA=$(LUA)",' \
			'or set CC and LUA_CFLAGS.' >&2; exit 1; }
	@echo 'Building hiscore for $(LUA) in $(BUILD)/'
	@mkdir -p $(@D) && touch $@

$(BUILD)/objects/%.o: csrc/%.c Makefile | $(AFTER_SETUP) $(BUILD)/objects/toolchain-found
	@mkdir -p $(@D)
	@$(CC) $(BASE_CFLAGS) $(LAYER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d) $(SQLITE_OBJECTS:.o=.d) $(HTTP_OBJECTS:.o=.d)

# The interpreter that some specs run their scripts in, and the library that fails their file calls.
host: $(HOST) $(FAULTS)

$(HOST): spec/c/host.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@$(CC) $(BASE_CFLAGS) $(LUA_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(LUA_LIBS)

# Without CFLAGS: it is loaded before a sanitizer's runtime, so it cannot use one.
$(FAULTS): spec/c/faults.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@$(CC) $(BASE_CFLAGS) -O1 -fPIC -shared -o $@ $< -ldl

amalgam: | $(AFTER_SETUP)
	@command -v $(LUA) >/dev/null || { echo '$(LUA) is needed: run "make setup".' >&2; exit 1; }
	@mkdir -p build
	@$(LUA) tools/amalgam.lua $(sort $(filter-out csrc/sqlite/%,$(SOURCES))) > build/hiscore.c.tmp
	@mv build/hiscore.c.tmp build/hiscore.c

setup:
	@CC='$(CC)' sh tools/setup $(LUA) $(LUA_PACKAGE) luarocks=luarocks zip=zip \
		argparse@lua-argparse dkjson@lua-dkjson socket@lua-socket \
		cjson@lua-cjson openssl.rand@lua-luaossl $(if $(filter dist,$(MAKECMDGOALS)),libluajit-5.1-dev)
	@other=$$($(FIND_OTHER_LUA)) || exit 0; CC='$(CC)' sh tools/setup lua $$other || \
		echo 'Going on for $(LUA) alone, without "lua".'

install: | $(AFTER_SETUP)
	@CFLAGS='$(CFLAGS)' sh tools/install $(LUA) $(if $(PREFIX),'$(PREFIX)')

rock: | $(AFTER_SETUP)
	@sh tools/rock build '$(GIT_URL)'

dist: amalgam
	@CC='$(CC)' sh tools/dist '$(ZIG)'

web: amalgam
	@sh tools/web $(if $(LUA_SOURCE),'$(LUA_SOURCE)')

demo: $(MODULE) other-lua
	@sh tools/demo $(LUA) $(BUILD)/demo

test: server $(HOST) $(FAULTS)
	@[ -f '$(BUSTED)' ] || { echo 'The specs need busted: run "make setup".' >&2; exit 1; }
	@$(LUA) $(BUSTED) $(SPECS)

test-stress: | $(AFTER_SETUP)
	@$(MAKE) --no-print-directory test SPECS='spec/stress spec/cli'

SANITIZERS := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all \
	-fsanitize=address,undefined,float-cast-overflow

sanitize: | $(AFTER_SETUP)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)-sanitize CFLAGS='$(SANITIZERS)' \
		server host
	@sh .ci/sanitize $(abspath $(BUILD))-sanitize $(BUSTED) --run=thorough $(SPECS)

coverage: | $(AFTER_SETUP)
	@$(MAKE) --no-print-directory --silent BUILD=$(BUILD)-coverage CFLAGS='-O0 --coverage' server host
	@sh .ci/coverage $(abspath $(BUILD))-coverage $(LUA) $(BUSTED) --run=thorough $(SPECS) \
		--filter-out='exports only its opener' --filter-out='no memory from the C library'

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_SEED ?= 0
FUZZ_TARGETS ?= reader templates numbers
FUZZ_BUILD := $(BUILD)-fuzz
FUZZ_SOURCES := $(wildcard $(patsubst %,csrc/%/*.c,base core text text/tolerant)) \
	spec/fuzz/cases.c spec/fuzz/oracle.c
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(FUZZ_BUILD)/%.o)
FUZZERS := $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%)

$(FUZZ_BUILD)/%.o: %.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(BASE_CFLAGS) $(SANITIZERS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZERS): $(FUZZ_BUILD)/%: $(FUZZ_BUILD)/spec/fuzz/%.o $(FUZZ_OBJECTS)
	$(FUZZ_CC) $(SANITIZERS) -fsanitize=fuzzer -o $@ $^

-include $(FUZZ_OBJECTS:.o=.d) $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/spec/fuzz/%.d)

fuzz: $(FUZZERS)
	@sh .ci/fuzz $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_SEED) $(FUZZ_TARGETS)

$(BUILD)/plain_sqlite.so: tools/bench/peers/plain_sqlite.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@$(CC) $(BASE_CFLAGS) $(LUA_CFLAGS) $(CPPFLAGS) $(SHARED) $(CFLAGS) $(LDFLAGS) -fPIC -o $@ $< -lsqlite3

# The peers that `require` finds on LUA_PATH and LUA_CPATH take part. See docs/performance.md.
bench: server $(BUILD)/plain_sqlite.so
	@CC='$(CC)' sh tools/setup $(LUA) $(LUA_PACKAGE) redis-server=redis-server wrk=wrk ps=procps \
		socket@lua-socket argparse@lua-argparse dkjson@lua-dkjson cjson@lua-cjson openssl.rand@lua-luaossl
	@LUA_PATH="./?.lua;lua/?.lua;tools/?.lua;$${LUA_PATH:-;}" LUA_CPATH="$(BUILD)/?.so;$${LUA_CPATH:-;}" \
		$(LUA) tools/bench/run.lua $(BENCH) 2>&1 >/dev/null

test-hosts: | $(AFTER_SETUP)
	@bash .ci/hosts

test-redis: | $(AFTER_SETUP)
	@bash .ci/redis

test-server: | $(AFTER_SETUP)
	@bash .ci/server

test-rock: | $(AFTER_SETUP)
	@sh .ci/test-rock $(LUA)

lint: | $(AFTER_SETUP)
	@sh .ci/lint check $(BASE_CFLAGS) $(LUA_CFLAGS)

format: | $(AFTER_SETUP)
	@sh .ci/lint format

redis-scripts: | $(AFTER_SETUP)
	@mkdir -p $(BUILD)
	@$(LUA) tools/redis_scripts.lua > $(BUILD)/scripts.lua
	@mv $(BUILD)/scripts.lua lua/hiscore/private/redis/scripts.lua

unicode: | $(AFTER_SETUP)
	@mkdir -p $(BUILD)
	$(LUA) tools/unicode_tables.lua $(UNICODE_DATA) > $(BUILD)/unicode_tables.h
	mv $(BUILD)/unicode_tables.h csrc/base/unicode_tables.h

clean:
	rm -rf build
	rm -f hiscore.so hiscore/sqlite_driver.so $(SOURCES:.c=.o) csrc/sqlite/*.o
	rm -f hiscore/http.so csrc/http/*.o
	@[ ! -d hiscore ] || rmdir hiscore
