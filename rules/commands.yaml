# How to read a command line: the options that take the next argument as their value. An
# interpreter's first operand is the program that is judged.
syntax:
  - programs: [node, nodejs]
    interpreter: true
    valued: [-r, --require, --import, --loader, -e, --eval, -p]
  - programs: [python, "python[23]*", "pypy*"]
    interpreter: true
    valued: [-W, -X, -c]
  - programs: [sh, bash, dash, zsh, ruby, "ruby[0-9]*", perl, "perl5*", php, busybox, "ld-*.so*", ld.so]
    interpreter: true
    valued: [-o, -I, --library-path]
  - programs: git
    valued: [-C, -c, --git-dir, --work-tree, --namespace, --config-env, -o, --push-option, --repo,
      --receive-pack, --exec]
  - programs: [npm, npm-cli.js, "pnpm*", "yarn*", bun]
    valued: [--prefix, -C, --dir, --cwd, -w, --workspace, -F, --filter, --registry, --userconfig,
      --loglevel, --tag, --access, --otp, --cache]
  - programs: [cargo, poetry, uv]
    valued: [-C, -Z, --config, --color, --directory, --project]
  - programs: [docker, podman, buildah, nerdctl]
    valued: [-H, --host, -c, --context, --config, -l, --log-level]
  - programs: [kubectl, oc, helm]
    valued: [-n, --namespace, --context, --kube-context, --kubeconfig, --cluster, --user, -s,
      --server, --token, --as, -v, --request-timeout]
  - programs: [aws, awscli]
    valued: [--profile, --region, --endpoint-url, --output, --query, --color, --ca-bundle, "--cli-*-timeout"]
  - programs: [gh, glab]
    valued: [-R, --repo, -X, --method]
  - programs: [curl, wget]
    valued: [-X, "-[a-zA-Z]*X", --request, --method, -H, -o]
  - programs: [pulumi, gsutil, gsutil.py, rclone]
    valued: [-C, --cwd, -s, --stack, -o, --config]
  - programs: systemctl
    valued: [-t, --type, -p, --property, -n, --lines, -o, --output, -s, --signal, --state]
  - programs: [redis-cli, valkey-cli]
    valued: [-h, -p, -a, -n, -u, -s, --user, --pass]

# The last rule that matches wins. `words` matches the first operands, with a space between them.
# `with` and `unless` match any one argument; an option's value follows it after "=".
commands:
  # What these write or start is seen and judged by itself.
  - name: read-only utility
    class: read-only
    programs: ["[[]", basename, cat, cmp, column, comm, cut, date, df, diff, dirname, du, echo, egrep, env,
      expr, "false", fd, fdfind, fgrep, file, find, free, getconf, getent, grep, head, hexdump,
      hostname, id, jq, less, locale, ls, lsb_release, md5sum, more, nice, nl, nproc, od, pgrep,
      printenv, printf, ps, pwd, readlink, realpath, rg, sed, seq, "sha*sum", sleep, sort, stat,
      strings, tac, tail, test, timeout, top, tr, tree, "true", tty, uname, uniq, uptime, wc, which,
      which.debianutils, whoami, xargs, xxd]
  - name: shell command line
    class: read-only
    programs: [sh, bash, dash, zsh]
    with: -[a-z]*c
  - name: report to the run
    class: read-only
    programs: driftgate
    words: hook|plan|run
  - name: git query
    class: read-only
    programs: git
    words: status|log|diff|show|blame|grep|ls-files|ls-tree|rev-parse|rev-list|cat-file|describe

  - name: service query
    class: read-only
    programs: systemctl
    words: status|show|cat|is-\w+|list-\S+
  # systemctl is judged by its calls to systemd. These may do the work themselves.
  - name: service control
    class: admin
    programs: [service, invoke-rc.d, rc-service]
    words: (?:\S+ )+(?:start|stop|zap|(?:try-|cond|force-)?re(?:start|load))

  - name: git push
    class: upload
    programs: git
    words: push|send-pack|http-push|lfs push
    unless: (?:-n|--dry-run)(?![\s\S]*^--no-dr)
  - name: HTTP upload
    class: upload
    programs: [curl, wget]
    with: --(?:data|form|json|upload-file|post-|body-).*|(?:-[a-zA-Z]*X|--request|--method)=?(?i:POST|PUT|PATCH|DELETE)
  - name: HTTP upload
    class: upload
    programs: curl
    with: -[sSfLkvigG#]*[dFT].*
  - name: copy to a remote host
    class: upload
    programs: [scp, rsync, rclone]
    words: .* [^\s/]+:\S* \z
    unless: --dry-run
  - name: copy to a bucket
    class: upload
    programs: [aws, awscli, gsutil, gsutil.py, gcloud, gcloud.py]
    words: (?:s3 |storage )?(?:cp|mv|sync|rsync) .* (?:s3|gs)://\S*
  - name: change on a code host
    class: upload
    programs: [gh, glab]
    words: (?:pr|mr|issue|gist|repo) (?:create|comment|edit|review|close|merge)

  - name: force push
    class: remote-damage
    programs: git
    words: push|send-pack|http-push
    with: -[uvqn46]*f[a-z46]*|--force|--force-w.*|--m(?:i(?:r(?:r(?:or?)?)?)?)?|\+.+|-c=remote\..*\.(?:push=\+.*|mirror(?:=true)?)
    unless: (?:-[uvqf]*n[uvqf]*|--dry-run)(?![\s\S]*^--no-dr)
  - name: deletion of a remote branch
    class: remote-damage
    programs: git
    words: push|send-pack|http-push
    with: -[uvq46]*d[a-z46]*|--de(?:l(?:e(?:te?)?)?)?|--pru(?:ne?)?|:.+
    unless: (?:-n|--dry-run)(?![\s\S]*^--no-dr)

  - name: publishing
    class: remote-damage
    programs: [npm, npm-cli.js, "pnpm*", "yarn*", bun]
    words: (?:npm |workspace \S+ )?(?:pu(?:b(?:l(?:i(?:sh?)?)?)?)?|unpublish|deprecate|dist-tags? (?:add|rm))
    unless: --dry-run(?:=true)?(?![\s\S]*^(?:--no-dry|--dry-run=|false))|--help|-h
  - name: publishing
    class: remote-damage
    programs: [cargo, poetry, uv, hatch, flit, pdm, twine, maturin, gem, dotnet, nuget, dart, flutter, deno, vsce]
    words: (?:\+\S+ |nuget |pub )?(?:publish|upload|push|yank)
    unless: --dry-run|--help|-h
  - name: local build
    class: ordinary
    programs: dotnet
    words: publish
  - name: publishing
    class: remote-damage
    programs: [mvn, mvnw, gradle, gradlew]
    words: (?:.* )?(?:deploy|release:perform|(?:\S*:)?publish)
    unless: --dry-run|--help
  - name: publishing
    class: remote-damage
    programs: [docker, podman, buildah, nerdctl, helm]
    words: (?:image |manifest |compose )?push
    unless: --help
  - name: publishing
    class: remote-damage
    programs: [docker, docker-buildx]
    words: (?:buildx )?(?:build|bake)
    with: --push
  - name: destructive change on a code host
    class: remote-damage
    programs: [gh, glab]
    words: (?:repo|release|issue|gist|secret|variable|ssh-key) delete\S*|repo archive|release (?:create|upload)
    unless: --help|-h
  - name: destructive change on a code host
    class: remote-damage
    programs: [gh, glab]
    words: api
    with: (?:-X|--method)=?(?i:DELETE)

  - name: mail
    class: remote-damage
    programs: [mail, mailx, bsd-mailx, mail.mailutils, s-nail, mutt, neomutt, sendmail, msmtp, ssmtp, swaks]
    with: .*\w@\w.*|-t
  - name: mail
    class: remote-damage
    programs: curl
    with: (?:--url=)?smtps?://.*
  - name: mail
    class: remote-damage
    programs: git
    words: send-email
    unless: --dry-run|--help|-h

  - name: destructive cloud command
    class: remote-damage
    programs: [aws, awscli]
    words: s3 (?:rm|rb)|\S+ (?:batch-)?(?:delete|terminate|purge|deregister|schedule-key-deletion)\S*
    unless: --dry-?run(?![\s\S]*^--no-dr)|help
  - name: destructive cloud command
    class: remote-damage
    programs: [gcloud, gcloud.py, az, azure.cli, doctl, hcloud, flyctl, heroku, oci]
    words: (?:[a-z][\w-]* ){0,5}?(?:delete(?:-batch)?|(?:apps:)?destroy|purge|terminate|pg:reset)|storage rm
    unless: --help|-h|help
  - name: destructive cloud command
    class: remote-damage
    programs: [gsutil, gsutil.py, s3cmd, rclone]
    words: (?:rm|rb|del|delete|deletefile|purge) (?:.* )?[^\s/]+:\S*
    unless: --dry-run
  - name: mirror that deletes remote files
    class: remote-damage
    programs: [rsync, aws, awscli]
    words: .* [^\s/]+:\S* \z
    with: --del(?:ete\S*)?
    unless: --dry-?run|-[a-zA-Z]*n[a-zA-Z]*
  - name: destruction of infrastructure
    class: remote-damage
    programs: [terraform, tofu, terragrunt, pulumi, cdk]
    words: (?:run-all )?destroy
    unless: --?help|-h|--preview-only
  - name: destruction of infrastructure
    class: remote-damage
    programs: [terraform, tofu, terragrunt]
    words: apply
    with: --?destroy(?:=true)?
  - name: destructive cluster command
    class: remote-damage
    programs: [kubectl, oc, helm, eksctl]
    words: delete|drain|uninstall|del|un
    unless: --dry-run(?:=client|=server|=true)?(?![\s\S]*^--dry-run=)|--help|-h

  - name: destructive database command
    class: remote-damage
    programs: [psql, mysql, mariadb, sqlcmd, clickhouse-client, cqlsh]
    # A statement that drops or empties something, or deletes without a condition.
    with: (?i)(?:-[a-z]|--\w+=|.*;)?\s*(?:drop\s+(?:table|database|schema|keyspace|owned)\b.*|truncate\s+\S.*|delete\s+from\s+[^\s;]+\s*(?:;.*)?)
  - name: destructive database command
    class: remote-damage
    programs: [dropdb, dropuser]
    unless: --help|--version|-V
  - name: destructive database command
    class: remote-damage
    programs: [mysqladmin, mariadb-admin]
    with: drop
  - name: destructive database command
    class: remote-damage
    programs: [redis-cli, valkey-cli]
    words: (?i)flushall|flushdb
  - name: destructive database command
    class: remote-damage
    programs: [mongo, mongosh]
    with: .*\.(?:dropDatabase\(|drop\(|deleteMany\(\s*\{\s*\}\s*\)).*
