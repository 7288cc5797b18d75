name: lockaudit
description: Say whether init -lockfile=readonly will accept the lock file of each Terraform or OpenTofu root.

inputs:
  command:
    description: What to run (check or parity), or none to only put lockaudit on PATH. Nothing else changes PATH.
    default: check
  paths:
    description: Folders or files to audit, one on each line. By default, all of the working directory.
  working-directory:
    description: Where to run.
    default: .
  base:
    description: Report only what is new since the merge base with this revision, or with auto the one that fits the event. It needs the history.
  only-changed:
    description: With base, check only the roots that the change can affect (true or false).
    default: "true"
  online:
    description: Ask the registries (true or false).
    default: "false"
  strict:
    description: Fail if anything could not be checked (true or false).
    default: "false"
  fail-on:
    description: The least severity that fails the step (error, warning, note or never). By default, error.
  platforms:
    description: The platforms that need hashes, with commas. By default, those of the config file, else the runner's.
  engine-version:
    description: The version of Terraform or OpenTofu to judge for. By default it is detected.
  annotations:
    description: Mark the lines to blame (true or false).
    default: "true"
  summary:
    description: Write the job summary (true or false).
    default: "true"
  args:
    description: More arguments, one on each line, such as --format=sarif=lockaudit.sarif.

outputs:
  status:
    description: The exit status. 0 is clean, 1 findings, 2 could not run, 3 incomplete.
    value: ${{ steps.audit.outputs.status }}

runs:
  using: composite
  steps:
    # The key is a hash of the source, so each commit has its own binary even where the workflow names a branch or a tag.
    - id: binary
      name: Name the binary
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(command -v sha256sum || command -v shasum)
        source=$(find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 "$sum" | "$sum")
        key=lockaudit-$RUNNER_OS-$RUNNER_ARCH-${source%% *}
        printf '%s\n' "key=$key" "dir=$RUNNER_TEMP/$key" >>"$GITHUB_OUTPUT"

    - id: restore
      uses: actions/cache/restore@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.dir }}

    # actions/setup-go would change PATH and GOTOOLCHAIN for the rest of the job. Any Go since 1.21 fetches the right one itself.
    - id: build
      name: Build lockaudit
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        BINARY_DIR: ${{ steps.binary.outputs.dir }}
      run: |
        for installed in "$RUNNER_TOOL_CACHE"/go/*/*/bin; do PATH=$PATH:$installed; done
        if ! command -v go >/dev/null; then
          echo '::error::lockaudit is built with Go, and this runner has none. Add a step with actions/setup-go before this one.'
          exit 2
        fi
        unset GOROOT GOOS GOARCH
        export GOTOOLCHAIN=go1.26.8+auto CGO_ENABLED=0 GOWORK=off GOFLAGS=-modcacherw
        export GOMODCACHE=$RUNNER_TEMP/lockaudit-go/modules GOCACHE=$RUNNER_TEMP/lockaudit-go/build
        go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$BINARY_DIR/" ./cmd/lockaudit

    # It is saved at once, since actions/cache would save nothing after an audit that fails.
    - id: save
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.dir }}

    - id: path
      name: Put lockaudit on PATH
      if: inputs.command == 'none'
      shell: bash
      env:
        BINARY_DIR: ${{ steps.binary.outputs.dir }}
      run: echo "$BINARY_DIR" >>"$GITHUB_PATH"

    # Inputs reach the script as variables. In its text, a branch's name could run as code.
    - id: audit
      name: Audit
      if: inputs.command != 'none'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BINARY_DIR: ${{ steps.binary.outputs.dir }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ONLY_CHANGED: ${{ inputs.only-changed }}
        INPUT_ONLINE: ${{ inputs.online }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PLATFORMS: ${{ inputs.platforms }}
        INPUT_ENGINE_VERSION: ${{ inputs.engine-version }}
        INPUT_ANNOTATIONS: ${{ inputs.annotations }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_ARGS: ${{ inputs.args }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        args=("$INPUT_COMMAND")
        refuse() { echo "::error::The input $1 must be $2." && echo status=2 >>"$GITHUB_OUTPUT" && exit 2; }
        option() { if [[ -n $2 ]]; then args+=("$1=$2"); fi; }
        lines() { while read -r line; do if [[ -n $line ]]; then args+=("$line"); fi; done <<<"$1"; }
        switch() {
          case $2 in
          true) args+=("$3") ;;
          false | '') ;;
          *) refuse "$1" 'true or false' ;;
          esac
        }
        event_base() {
          case $GITHUB_EVENT_NAME:$GITHUB_REF in
          pull_request:* | pull_request_target:*) echo "origin/$GITHUB_BASE_REF" ;;
          merge_group:*) echo "$QUEUE_BASE" ;;
          # A first push has no commit before it, and after a forced push the clone lacks that commit.
          "push:refs/heads/$DEFAULT_BRANCH") git rev-parse --quiet --verify "$PUSH_BEFORE^{commit}" || true ;;
          push:refs/heads/*) echo "origin/$DEFAULT_BRANCH" ;;
          esac
        }

        [[ $INPUT_COMMAND =~ ^(check|parity)$ ]] || refuse command 'check, parity or none'
        # origin/ is what is left of origin/BASE_REF in an event that has no base_ref.
        if [[ $INPUT_BASE == auto || $INPUT_BASE == origin/ ]]; then
          INPUT_BASE=$(event_base)
          [[ -n $INPUT_BASE ]] || echo '::notice::This event has no base in the clone, so old faults count too.'
        fi
        option --base "$INPUT_BASE"
        if [[ -n $INPUT_BASE && $INPUT_COMMAND == check ]]; then switch only-changed "$INPUT_ONLY_CHANGED" --only-changed; fi
        option --fail-on "$INPUT_FAIL_ON"
        option --platform "$INPUT_PLATFORMS"
        option --engine-version "$INPUT_ENGINE_VERSION"
        switch online "$INPUT_ONLINE" --online
        switch strict "$INPUT_STRICT" --strict
        switch annotations "$INPUT_ANNOTATIONS" --format=github=-
        switch summary "$INPUT_SUMMARY" "--format=markdown=$GITHUB_STEP_SUMMARY"
        lines "$INPUT_ARGS"
        args+=(--)
        lines "$INPUT_PATHS"

        status=0
        "$BINARY_DIR/lockaudit" "${args[@]}" || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"
        exit "$status"
