name: slipway verify
description: Runs slipway's hard gates on a pull request, with no model, and writes the receipt as the job's summary.
branding:
  icon: check-circle
  color: blue

inputs:
  base:
    description: The branch or full commit id to compare with. By default the base of the pull request or merge queue.
    default: ${{ github.event.merge_group.base_sha }}
  retests:
    description: Test files whose tests the change may alter or remove. One path or glob a line.
    default: ""
  args:
    description: More options for `slipway verify`, one a line, such as --allow-port=5432.
    default: ""
  path:
    description: Where the repository is checked out.
    default: .
  token:
    description: Reads the repository's history. The checks never see it.
    default: ${{ github.token }}

# Values reach the scripts only as variables. An expression in a script would let a branch's name run as code.
runs:
  using: composite
  steps:
    - name: Fetch the base and the history
      id: history
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BASE: ${{ inputs.base }}
        TOKEN: ${{ inputs.token }}
      run: |
        refuse() {
          printf '❌ **Not verified.** %s\n' "$1" >"$RUNNER_TEMP/slipway-receipt.md"
          echo "::error::$1"
          exit 2
        }
        [[ $GITHUB_EVENT_NAME != pull_request_target ]] ||
          refuse "On pull_request_target a stranger's code would run beside your secrets. Use the pull_request event."
        [[ -n $BASE || -n $GITHUB_BASE_REF ]] || refuse "This event has no pull request. Set the action's base input."
        git rev-parse --verify --quiet HEAD >/dev/null || refuse "Nothing is checked out. Run actions/checkout first."
        node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' ||
          refuse "slipway needs Node 26 or later. Run actions/setup-node first."

        # The empty value drops the header that actions/checkout may have left: GitHub refuses a request with two.
        header="http.$GITHUB_SERVER_URL/.extraheader"
        login="AUTHORIZATION: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
        export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0="$header" GIT_CONFIG_VALUE_0=""
        export GIT_CONFIG_KEY_1="$header" GIT_CONFIG_VALUE_1="$login"
        # In part of the history, the commit where the branch left its base may be missing, or mistaken for an older one.
        options=(--quiet --no-tags --no-recurse-submodules)
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then options+=(--unshallow); fi
        git fetch "${options[@]}" -- origin "${BASE:-refs/heads/$GITHUB_BASE_REF}" ||
          refuse "The base could not be fetched from origin. The job's log has git's reason."
        echo "base=$(git rev-parse 'FETCH_HEAD^{commit}')" >>"$GITHUB_OUTPUT"

    # A runner of your own outlives the job, so its packages and kernel settings are left to you.
    - name: Set up the sandbox
      if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        as_root() { if command -v sudo >/dev/null; then sudo "$@"; else "$@"; fi; }
        if ! hash bwrap socat rg 2>/dev/null; then
          # An unrelated source that can't be reached fails the update, but not the install.
          as_root apt-get update -qq || true
          as_root apt-get install -y -qq --no-install-recommends bubblewrap socat ripgrep
        fi
        # Since 24.04, Ubuntu denies bubblewrap its namespaces. Where this can't be changed, slipway says what is wrong.
        if [[ $(sysctl -n kernel.apparmor_restrict_unprivileged_userns 2>/dev/null) == 1 ]]; then
          as_root sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi

    - name: Build slipway
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run build

    - name: Verify
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BASE: ${{ steps.history.outputs.base }}
        RETESTS: ${{ inputs.retests }}
        ARGS: ${{ inputs.args }}
      run: |
        options=(--markdown --base "$BASE")
        while read -r line; do [[ -z $line ]] || options+=("--retests=$line"); done <<<"$RETESTS"
        while read -r line; do [[ -z $line ]] || options+=("$line"); done <<<"$ARGS"
        # What a test prints must not be taken for a command to the runner.
        resume=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        { node "$GITHUB_ACTION_PATH/dist/cli/main.js" verify HEAD "${options[@]}" |
          tee "$RUNNER_TEMP/slipway-receipt.md"; } 2>&1

    - name: Write the receipt as the job's summary
      if: always()
      shell: bash
      run: |
        receipt="$RUNNER_TEMP/slipway-receipt.md"
        [[ -s $receipt ]] || echo "❌ **Not verified.** slipway did not finish. The job's log has the cause." >"$receipt"
        cat "$receipt" >>"$GITHUB_STEP_SUMMARY"
        rm "$receipt"
