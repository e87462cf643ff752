version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - intrange
    - makezero
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      # ST1005: the reference's messages are capitalised and end in full stops.
      checks: [all, -ST1000, -ST1005]
    depguard:
      # Which of our own packages each layer may import. Tests may import any.
      rules:
        decode:
          list-mode: lax
          files: ["${base-path}/decode/**", "!$test"]
          allow:
            - github.com/mysqlbinlog/mysqlbinlog/decode
          deny: &our-other-packages
            - pkg: github.com/mysqlbinlog/mysqlbinlog
              desc: this layer may not depend on it (see docs/architecture.md)
        output:
          list-mode: lax
          files: ["${base-path}/output/**", "!$test"]
          allow:
            - github.com/mysqlbinlog/mysqlbinlog/decode
            - github.com/mysqlbinlog/mysqlbinlog/output
          deny: *our-other-packages
        plugins:
          list-mode: lax
          files: ["${base-path}/plugins/**", "!$test"]
          allow:
            - github.com/mysqlbinlog/mysqlbinlog/decode
            - github.com/mysqlbinlog/mysqlbinlog/plugins
            - github.com/mysqlbinlog/mysqlbinlog/output/tempfile
          deny: *our-other-packages
        sdk:
          list-mode: lax
          files: ["${base-path}/plugins/sdk/**", "!${base-path}/plugins/sdk/sdktest/**", "!$test"]
          deny:
            - pkg: github.com/mysqlbinlog/mysqlbinlog/plugins/host
              desc: plugin authors do not link the host
        bundled-plugins:
          list-mode: lax
          files:
            - "${base-path}/plugins/examples/**"
            - "${base-path}/plugins/json/**"
            - "${base-path}/plugins/reversesql/**"
            - "${base-path}/plugins/summary/**"
            - "!$test"
          deny:
            - pkg: github.com/mysqlbinlog/mysqlbinlog/plugins/host
              desc: a bundled plugin uses only what an outsider's can
            - pkg: github.com/mysqlbinlog/mysqlbinlog/plugins/internal
              desc: a bundled plugin uses only what an outsider's can
            - pkg: github.com/mysqlbinlog/mysqlbinlog/output
              desc: a bundled plugin uses only the SDK and decode
        command:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/mysqlbinlog/mysqlbinlog/compat-tests
              desc: test support stays out of the binary

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
  relative-path-mode: gomod
