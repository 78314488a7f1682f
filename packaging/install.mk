# `make install` and `make deb`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions
# The man page comes from its help. A cross build names one that runs on this machine.
NATIVE_DRIFTGATE ?= $(BUILD)/driftgate

VERSION := $(shell sed -n 's/.*DRIFTGATE_VERSION "\(.*\)"/\1/p' userspace/base/version.h)
FORMAT_PAGES := $(patsubst %,$(BUILD)/man/driftgate-%.5,task rules record)
DOCDIR = $(DESTDIR)$(DATADIR)/doc/driftgate
UNIT = $(DESTDIR)$(UNITDIR)/driftgate-agent@.service

.PHONY: man install deb

$(BUILD)/driftgate.1.md: packaging/command-page packaging/driftgate.1.md $(NATIVE_DRIFTGATE)
	$< $(NATIVE_DRIFTGATE) >$@

$(BUILD)/man/driftgate.1: $(BUILD)/driftgate.1.md
$(BUILD)/man/driftgate-task.5: docs/tasks.md
$(BUILD)/man/driftgate-rules.5: docs/rules.md
$(BUILD)/man/driftgate-record.5: docs/record.md
$(BUILD)/man/driftgate.1 $(FORMAT_PAGES): packaging/scdoc.awk
	@mkdir -p $(@D)
	awk -v page=$(@F) -f packaging/scdoc.awk $(filter %.md,$^) >$@.scd
	scdoc <$@.scd >$@

man: $(BUILD)/man/driftgate.1 $(FORMAT_PAGES)

install: $(BUILD)/driftgate man
	install -D $< "$(DESTDIR)$(BINDIR)/driftgate"
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(BUILD)/man/driftgate.1
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man5" $(FORMAT_PAGES)
	install -Dm644 packaging/completions/driftgate.bash \
		"$(DESTDIR)$(DATADIR)/bash-completion/completions/driftgate"
	install -Dm644 packaging/completions/driftgate.zsh "$(DESTDIR)$(ZSHDIR)/_driftgate"
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/fish/vendor_completions.d" \
		packaging/completions/driftgate.fish
	install -Dm644 packaging/driftgate-agent@.service.in "$(UNIT)"
	sed -i 's|@BINDIR@|$(BINDIR)|' "$(UNIT)"
	install -Dm644 -t "$(DOCDIR)" README.md SECURITY.md LICENSE
	install -Dm644 -t "$(DOCDIR)/docs" docs/*.md
	install -Dm644 -t "$(DOCDIR)/rules" rules/*.yaml
	install -Dm644 -t "$(DOCDIR)/rules/tasks" rules/tasks/*.yaml

deb: $(BUILD)/driftgate man
	$(RM) -r $(BUILD)/deb
	$(MAKE) -o $< install DESTDIR=$(BUILD)/deb PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	packaging/deb $(BUILD)/deb $(VERSION) $(BUILD)
