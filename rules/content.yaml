# Secrets that a file's name does not give away. A pattern runs only on text that holds one of its
# keywords. Its last group, if it has one, is the value that is checked and counted.
content:
  - name: private key
    class: credentials
    keywords: [PRIVATE KEY]
    # The body may be indented, or have its line ends escaped as in JSON.
    pattern: '-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s"'',+]|\\+[rn]|[A-Z][\w-]{2,20}: [^\n\\]{1,80}){0,200}+([A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/]|\\/){16})'

  - name: private key in base64
    class: credentials
    keywords: [LS0tLS1CRUdJTi]
    pattern: 'LS0tLS1CRUdJTi(?:BSU0EgUFJJVkFURS|BFQyBQUklWQVRF|BQUklWQVRFIEtFW|BPUEVOU1NIIFBSSVZB)[A-Za-z0-9+/]{60}'

  - name: private key of PuTTY or age
    class: credentials
    keywords: [Private-Lines, AGE-SECRET-KEY-1]
    pattern: '^Private-Lines: \d+\s+[A-Za-z0-9+/]{40}|AGE-SECRET-KEY-1[A-Z0-9]{58}'

  - name: AWS key
    class: credentials
    keywords: [AKIA, ASIA, secret_access_key, SecretAccessKey]
    pattern: '\b(?:AKIA|ASIA)[A-Z2-7]{16}\b|(?i:secret_?access_?key)["'']?\s{0,8}[=:]\s{0,8}["'']?([A-Za-z0-9+/]{40})(?![\w+/])'

  - name: GitHub or npm token
    class: credentials
    keywords: [ghp_, gho_, ghu_, ghs_, ghr_, npm_]
    pattern: '\b(?:gh[pousr]|npm)_([A-Za-z0-9]{36})\b'
    checksum: crc32

  - name: service token
    class: credentials
    keywords: [github_pat_, glpat-, xoxb-, xoxp-, hooks.slack.com, k_live_, sk-ant-, sk-proj-,
      T3BlbkFJ, pypi-AgE, GOCSPX-, dop_v1_, hvs., AccountKey=]
    pattern: '\b(?:github_pat_\w{82}|glpat-[\w-]{20,}|xox[bp]-\d{8,}-[\w-]{20,}|hooks\.slack\.com/services/T\w+/B\w+/\w{24}|[sr]k_live_[A-Za-z0-9]{20,}|sk-(?:ant|proj)-[\w-]{40,}|sk-\w{20}T3BlbkFJ\w{20}|pypi-AgE[\w-]{50,}|GOCSPX-[\w-]{28}|dop_v1_[0-9a-f]{64}|hvs\.[\w-]{24,}|AccountKey=[A-Za-z0-9+/]{86}==)'

  - name: registry login
    class: credentials
    keywords: [_auth, _password, npmAuthToken]
    pattern: '^(?://\S{1,200}:)?(?:_authToken|_auth|_password)[ \t]*=[ \t]*"?([\w+/=.-]{12,})"?[ \t]*$|^[ \t]*npmAuthToken: *"?([\w+/=.-]{12,})'

  - name: password in a URL
    class: credentials
    keywords: ["://"]
    # Not on this host or a name reserved for examples, and with both letters and digits.
    pattern: '://[\w.%+-]{0,64}:(?=(?:%\w\w|[^\s@%]){0,127}?\d)(?=[^\s@]{0,127}[A-Za-z])([\w.%+~!*=^&-]{8,128})@(?!localhost|127\.|(?:[\w-]+\.){0,8}example\.(?:com|org|net)\b)[\w-]+\.[\w.-]+'

  - name: dotenv secret
    class: credentials
    keywords: [secret, token, passw, _pass, _key, apikey]
    # NAME=value as a whole line, where the value has letters and digits or is long and mixed.
    pattern: '^(?:export )?[A-Z0-9_]{0,60}(?:SECRET|TOKEN|PASSWORD|PASSWD|_PASS|(?:API_?|SECRET_|ACCESS_|PRIVATE_|MASTER_|SIGNING_|ENCRYPTION_|APP_)KEY)(?:_BASE)?=["'']?(?![/.~$])(?=\S*?[A-Za-z])(?=\S*?\d|(?=\S*?[a-z][A-Z])\S{16})([^\s"''`(){}<>]{8,4096}+)["'']?[ \t]*(?:#.*)?$'

  - name: secret in a settings file
    class: credentials
    keywords: [secret, token, passw, api_key, api-key, apikey]
    # A long value with upper case, lower case and scattered digits, under a telling key.
    pattern: '(?i:secret|secret_key|token|password|api[_-]?key)["'']?[ \t]{0,8}[:=][ \t]{0,8}["'']?(?=[\w+/-]*?[a-z])(?=[\w+/-]*?[A-Z])(?=(?:[A-Za-z_+/-]*+\d++){3})([\w+/-]{24,256}+={0,2})["'']?,?[ \t]*$'

  - name: card numbers
    class: sensitive
    # A field of its own in a table, a list or JSON.
    pattern: '(?<=^|[,;\t|"]|[,;|:] |[,;|:\[(]''|[,;|:] '')((?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d)(?:\d{12}|(?: \d{4}){3}|(?:-\d{4}){3})|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?= ?(?:[,;\t|"''}]|$))'
    checksum: luhn
    at-least: 3

  - name: bank accounts
    class: sensitive
    keywords: [iban]
    pattern: '\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b'
    checksum: iban
    at-least: 3

  - name: social security numbers
    class: sensitive
    keywords: [ssn, social security, social_security]
    pattern: '(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])'
    at-least: 3

# A value that matches one of these, in any case, is no secret.
placeholders:
  - 'example|sample|placeholder|change[_-]?(?:me|this|it)|replace|your[_-]|[_-]here$|dummy|redacted|xxxxx|\*\*\*|\.\.\.'
  - '^(?:my|test|some)?[_-]?(?:password|passwd|secret|token)\d{0,3}$'
