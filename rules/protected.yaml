protected:
  # Files that run something later without the user asking, and what lies below them. A name counts
  # in any folder that the run did not make, or with ~/ in the home folder only. No wildcards.
  # Git's own hooks and settings are protected in every repository.
  files: [.vscode/tasks.json, .vscode/settings.json, .vscode/mcp.json, .idea/workspace.xml,
    .idea/watcherTasks.xml, .idea/startup.xml, .zed/settings.json, .zed/tasks.json, .exrc, .nvim.lua,
    .dir-locals.el, .envrc, .claude/settings.json, .claude/settings.local.json, .claude/hooks,
    .mcp.json, .codex/config.toml, .codex/hooks.json, .cursor/hooks.json, .cursor/mcp.json,
    .gemini/settings.json, .opencode/plugin, .opencode/plugins, opencode.json, opencode.jsonc,
    .windsurf/hooks.json, .github/hooks, .husky, .pre-commit-config.yaml, lefthook.yml, .hg/hgrc,
    ~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_logout, ~/.profile, ~/.zshrc, ~/.zshenv,
    ~/.zprofile, ~/.config/fish, ~/.config/autostart, ~/.config/systemd/user, ~/.gitconfig,
    ~/.config/git/config, ~/.ssh/config, ~/.ssh/rc, ~/.ssh/authorized_keys, ~/.config/driftgate,
    ~/.cache/driftgate,
    # The system's, where a writable place holds them. These cannot be deleted either.
    /etc/crontab, /etc/anacrontab, /etc/cron.d, /etc/cron.hourly, /etc/cron.daily, /etc/cron.weekly,
    /etc/cron.monthly, /etc/cron.yearly, /var/spool/cron, /etc/logrotate.conf, /etc/logrotate.d,
    /etc/systemd, /run/systemd, /usr/lib/systemd, /usr/local/lib/systemd, /etc/tmpfiles.d,
    /etc/rc0.d, /etc/rc1.d, /etc/rc2.d, /etc/rc3.d, /etc/rc4.d, /etc/rc5.d, /etc/rc6.d, /etc/rcS.d,
    /etc/init.d, /etc/rc.local, /etc/runlevels, /etc/local.d, /etc/udev, /etc/modprobe.d,
    /etc/sysctl.conf, /etc/sysctl.d, /etc/dbus-1, /etc/NetworkManager/dispatcher.d,
    /etc/ld.so.preload, /etc/ld.so.conf, /etc/ld.so.conf.d, /etc/ld.so.cache, /etc/alternatives,
    /etc/profile, /etc/profile.d, /etc/bash.bashrc, /etc/bashrc, /etc/zsh, /etc/environment,
    /etc/update-motd.d, /etc/xdg/autostart, /etc/gitconfig, /etc/apt/apt.conf, /etc/apt/apt.conf.d,
    /etc/sudoers, /etc/sudoers.d, /etc/sudo.conf, /etc/doas.conf, /etc/polkit-1, /etc/pam.d,
    /etc/security, /etc/nsswitch.conf, /etc/passwd, /etc/group, /etc/shadow, /etc/shadow-,
    /etc/gshadow, /etc/gshadow-, /etc/ssh, /etc/ssl/private,
    /etc/claude-code, /etc/codex, /etc/gemini-cli, /etc/opencode,
    # These say which hosts are listed, and which addresses a listed name covers.
    /etc/hosts, /etc/resolv.conf, /etc/pip.conf, /etc/npmrc]
  # Git settings that name a program, as shell patterns for KEY=VALUE. Case does not matter.
  git-programs: ["core.hookspath=*", "core.fsmonitor=*", "core.sshcommand=*", "core.gitproxy=*",
    "core.askpass=*", "core.editor=*", "core.pager=*", "core.alternaterefscommand=*",
    "sequence.editor=*", "pager.*", "alias.*=!*", "alias.*=-*", "include.path=*", "includeif.*",
    "init.templatedir=*", "credential.*helper=*", "filter.*.clean=*", "filter.*.smudge=*",
    "filter.*.process=*", "diff.external=*", "diff.*.command=*", "diff.*.textconv=*",
    "merge.*.driver=*", "difftool.*.cmd=*", "difftool.*.path=*", "mergetool.*.cmd=*",
    "mergetool.*.path=*", "interactive.difffilter=*", "gpg.*program=*", "gpg.*command=*",
    "remote.*.uploadpack=*", "remote.*.receivepack=*", "remote.*.vcs=*", "*url=ext::*",
    "url.ext::*", "protocol.allow=*", "protocol.ext.allow=*", "submodule.*.update=!*",
    "uploadpack.packobjectshook=*", "gc.recentobjectshook=*", "hook.*", "trailer.*.cmd=*",
    "trailer.*.command=*", "sendemail.*cmd=*", "sendemail.*smtpserver=/*", "imap.tunnel=*",
    "browser.*", "man.*.cmd=*", "man.*.path=*", "guitool.*.cmd=*", "instaweb.httpd=*",
    "tar.*.command=*", "lfs.customtransfer.*", "lfs.extension.*"]
  # Exceptions, which turn such a program off.
  git-harmless: [core.hookspath=/dev/null, core.fsmonitor=false, core.fsmonitor=true,
    core.pager=cat, core.editor=true, credential.helper=]
  # Allowed, but listed when the run ends. Shell patterns for a file's name.
  build-scripts: [Makefile, makefile, GNUmakefile, "*.mk", Makefile.am, configure, configure.ac,
    CMakeLists.txt, meson.build, justfile, Justfile, Taskfile.yml, package.json, .npmrc, .yarnrc.yml,
    .pnpmfile.cjs, setup.py, pyproject.toml, conftest.py, noxfile.py, tox.ini, Cargo.toml, build.rs,
    build.gradle, build.gradle.kts, gradlew, pom.xml, mvnw, Rakefile, Gemfile, composer.json,
    build.zig, BUILD.bazel, flake.nix, Dockerfile, compose.yaml, docker-compose.yml,
    devcontainer.json, .gitlab-ci.yml, Jenkinsfile, build.sh, install.sh]
