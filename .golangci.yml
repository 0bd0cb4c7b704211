version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The layers of docs/architecture.md, from the top. Each rule keeps one layer from the packages that it
    # does not name, so a new package starts at the bottom.
    depguard:
      rules:
        programs:
          files:
            - "${base-path}/internal/**"
            - "!$test"
            - "!${base-path}/internal/{testenv,app,load}/**"
          deny:
            - {pkg: hongbao/internal/app, desc: it is in a higher layer}
            - {pkg: hongbao/internal/load, desc: it is in a higher layer}
            - {pkg: hongbao/client, desc: it is in a higher layer}
        http:
          files:
            - "${base-path}/internal/**"
            - "!$test"
            - "!${base-path}/internal/{testenv,app,load,httpapi,web}/**"
          deny:
            - {pkg: hongbao/internal/httpapi, desc: it is in a higher layer}
            - {pkg: hongbao/internal/web, desc: it is in a higher layer}
        use-cases:
          files:
            - "${base-path}/internal/**"
            - "!$test"
            - "!${base-path}/internal/{testenv,app,load,httpapi,web,service,auth,operator,events,statement,idlist,settings,recovery}/**"
          deny:
            - {pkg: hongbao/internal/service, desc: it is in a higher layer}
            - {pkg: hongbao/internal/auth, desc: it is in a higher layer}
            - {pkg: hongbao/internal/operator, desc: it is in a higher layer}
            - {pkg: hongbao/internal/events, desc: it is in a higher layer}
            - {pkg: hongbao/internal/statement, desc: it is in a higher layer}
            - {pkg: hongbao/internal/idlist, desc: it is in a higher layer}
            - {pkg: hongbao/internal/settings, desc: it is in a higher layer}
            - {pkg: hongbao/internal/recovery, desc: it is in a higher layer}
        protocol:
          files:
            - "${base-path}/internal/**"
            - "!$test"
            - "!${base-path}/internal/{testenv,app,load,httpapi,web,service,auth,operator,events,statement,idlist,settings,recovery,grab,settle,current}/**"
          deny:
            - {pkg: hongbao/internal/grab, desc: it is in a higher layer}
            - {pkg: hongbao/internal/settle, desc: it is in a higher layer}
            - {pkg: hongbao/internal/current, desc: it is in a higher layer}
        stores:
          files:
            - "${base-path}/internal/**"
            - "!$test"
            - "!${base-path}/internal/{testenv,app,upgrade,load,httpapi,web,service,auth,operator,events,statement,idlist,settings,recovery,grab,settle,journal,ledger,pool,sqldb,timeline,wallets,current,outbox,admin}/**"
          deny:
            - {pkg: hongbao/internal/admin, desc: it is in a higher layer}
            - {pkg: hongbao/internal/journal, desc: it is in a higher layer}
            - {pkg: hongbao/internal/ledger, desc: it is in a higher layer}
            - {pkg: hongbao/internal/outbox, desc: it is in a higher layer}
            - {pkg: hongbao/internal/pool, desc: it is in a higher layer}
            - {pkg: hongbao/internal/sqldb, desc: it is in a higher layer}
            - {pkg: hongbao/internal/timeline, desc: it is in a higher layer}
            - {pkg: hongbao/internal/wallets, desc: it is in a higher layer}
        rules:
          files:
            - "${base-path}/internal/{packet,split,money,problem}/**"
            - "!$test"
          list-mode: strict
          allow:
            - $gostd
            - github.com/go-json-experiment/json
            - golang.org/x/text
            - hongbao/internal/money
            - hongbao/internal/problem
            - hongbao/internal/split
          deny:
            - {pkg: database, desc: the rules do no input or output}
            - {pkg: log, desc: the rules do no input or output}
            - {pkg: net, desc: the rules do no input or output}
            - {pkg: os, desc: the rules do no input or output}
        pools:
          files:
            - "${base-path}/{cmd,internal}/**"
            - "!$test"
            - "!${base-path}/internal/{app,testenv}/**"
          deny:
            - {pkg: hongbao/internal/pool/memory, desc: only app picks a pool}
            - {pkg: hongbao/internal/pool/redis, desc: only app picks a pool}
        product:
          files:
            - "${base-path}/{cmd,internal}/**"
            - "!$test"
            - "!${base-path}/internal/{testenv,pool/pooltest}/**"
          deny:
            - {pkg: hongbao/internal/testenv, desc: it is for tests}
            - {pkg: hongbao/internal/pool/pooltest, desc: it is for tests}
            - {pkg: hongbao/test, desc: it is for tests}
        client:
          files:
            - "${base-path}/client/**"
            - "!$test"
          list-mode: strict
          allow: [$gostd]
        examples:
          files:
            - "${base-path}/examples/**"
          deny:
            - {pkg: hongbao/internal, desc: a reader who copies an example cannot import it}
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback # deferred, and a no-op after Commit
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # every integer conversion; sizes are bounded where they enter
        - G204 # subprocesses, files and URLs that the operator names
        - G304
        - G404 # math/rand/v2 is ChaCha8; secrets and ids come from crypto/rand
        - G702
        - G703
        - G704
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - comments
      - std-error-handling
    rules:
      - path: _test\.go$|^test/|^internal/testenv/
        linters: [gosec]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [hongbao]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
