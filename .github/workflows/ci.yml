name: ci
on:
  push:
    branches: [main]
  pull_request:
  workflow_call: # a release runs it first
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with:
          go-version: "1.26"
      # The script installs the engines and the linters with the runner's conda.
      - run: PATH=$PATH:$CONDA/condabin .ci/run
