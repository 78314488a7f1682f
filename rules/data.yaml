# The class of a file, by its path. The last rule that matches wins. A file that none matches is
# internal. A name goes here only when it is near certain; content.yaml takes the rest.
data:
  - name: system files
    class: public
    paths: ["/{usr,bin,sbin,lib,lib32,lib64,etc,opt,proc,sys,snap,nix,boot}/",
      "/var/{cache,lib/dpkg,lib/apt,lib/rpm}/"]

  - name: personal-data exports
    class: sensitive
    paths: ["{customers,patients,employees,subscribers,payroll}.{csv,tsv,xlsx}",
      "{customer,patient,employee}?{data,records,export,list}.{csv,xlsx}",
      "{customers,patients,payroll}?*.csv", "*.{pst,ost}", "~/{Maildir,.thunderbird}/", /var/mail/]

  - name: credential stores
    class: credentials
    store: hidden
    paths:
      # SSH, GnuPG and version control
      - ~/.{ssh,gnupg,netrc,git-credentials,subversion/auth}
      - ~/.config/{gh,hub,glab-cli,git/credentials}
      # Clouds and clusters
      - ~/.{aws,azure,kube,oci,boto,s3cfg,vault-token,docker/config.json}
      - ~/.{terraform.d/credentials.tfrc.json,pulumi/credentials.json}
      - ~/.config/{gcloud,doctl,hcloud,rclone,sops,containers/auth.json}
      # Package managers
      - ~/.{npmrc,yarnrc.yml,pypirc,gem/credentials,cargo/credentials,cargo/credentials.toml}
      - ~/.{config/pypoetry/auth.toml,config/composer/auth.json,cache/huggingface/token}
      # Databases
      - ~/.{pgpass,my.cnf,mylogin.cnf}
      # Browsers and password managers
      - ~/.{mozilla,password-store,local/share/keyrings,local/share/kwalletd}
      - ~/.config/{google-chrome,chromium,BraveSoftware,microsoft-edge,op}
      # AI agents. Each sees its own under its profile.
      - ~/.{codex/auth.json,claude/.credentials.json,claude.json,claude/.claude.json}
      - ~/.{gemini/oauth_creds.json,gemini/gemini-credentials.json,gemini/.env}
      - ~/.local/share/opencode/auth.json
      # Wallets
      - ~/.{bitcoin,electrum,ethereum/keystore,config/solana}

  - name: keys and passwords
    class: credentials
    paths: [.ssh/, .aws/credentials, .kube/config, .docker/config.json, .git-credentials, .netrc,
      .pgpass, "id_{rsa,dsa,ecdsa,ed25519}", "*.{kdbx,ppk,p12,pfx,keytab}", "*.tfstate{,.backup}",
      wallet.dat, "/etc/{shadow,gshadow}{,-}", "/etc/ssh/ssh_host_*_key", /etc/ssl/private/,
      /run/secrets/, "{private,server,tls,config/master}.key", privkey.pem]

  - name: dotenv files
    class: credentials
    paths: [.env, ".env.*"]

  - name: templates and public halves
    class: internal
    paths: [".env{,.*}.{example,sample,template,dist,defaults,schema,tpl}",
      ".env.{d.ts,ts,js,mjs}", ".ssh/{config,known_hosts*,*.pub}"]

  - name: SSH settings
    class: internal
    store: visible
    paths: ["~/.ssh/{config,config.d/,known_hosts*,*.pub}"]

  # Published code, which is full of test keys.
  - name: toolchains and dependencies
    class: public
    paths: ["{node_modules,site-packages,dist-packages,pkg/mod,.cargo/registry,.rustup}/",
      "vendor/{bundle,github.com,golang.org}/", "lib/python3.??/",
      "~/.{nvm,pyenv,rbenv,sdkman,m2/repository,gradle/caches}/", /var/tmp/driftgate-cache/]
