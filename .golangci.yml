version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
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
      allow-unused: true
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
