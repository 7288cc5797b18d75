# Fails a pull request that would break init in some root. Faults that were there before do not count.
name: lockaudit
on:
  pull_request:
  merge_group: # a merge queue waits for ever for a required check that does not run in it
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          fetch-depth: 0 # the audit reads the merge base
          persist-credentials: false
      # For a private registry, give this step a TF_TOKEN_* variable in env.
      - uses: REPOSITORY@REVISION
        with:
          working-directory: "FOLDER"
          base: auto # the target of a pull request, or what a merge queue has put before it
          only-changed: true
          online: true
