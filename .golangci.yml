version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - exhaustive
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (io/fs.File).Close # opened for reading
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 18

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/lockaudit/lockaudit

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
