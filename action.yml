name: zero check
description: Fail when a change undoes or breaks a past bug fix, and say which one on its line of the diff.
branding:
  icon: rotate-ccw
  color: red

inputs:
  base:
    description: >-
      A branch, tag or commit to compare with, or A..B. Default: the pull request's base branch,
      the commit before the push, or else the default branch.
    default: ""
  all:
    description: Set to true to annotate also the fixes that the change rewrites.
    default: "false"
  allow:
    description: The ids or hashes of fixes that are undone on purpose, separated by white space.
    default: ""
  test-command:
    description: >-
      A command such as `pytest`, with which to run the tests of the fixes that the change touches.
      Set up its environment in an earlier step. Default: none of the project's code is run.
    default: ""
  sarif-file:
    description: Also write SARIF here, for github/codeql-action/upload-sarif.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install zero-memory
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Without -I, Python would import modules from the code under review.
        venv="$RUNNER_TEMP/zero-memory"
        "$PYTHON" -I -m venv "$venv"
        scripts="$venv/bin"
        [ -d "$scripts" ] || scripts="$venv/Scripts"
        "$scripts/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "zero=$scripts/zero" >>"$GITHUB_OUTPUT"

    - id: check
      name: Check the change
      shell: bash
      # Values reach the script as variables, never as its text.
      env:
        ZERO: ${{ steps.install.outputs.zero }}
        BASE: ${{ inputs.base }}
        ALL: ${{ inputs.all }}
        ALLOW: ${{ inputs.allow }}
        TEST_COMMAND: ${{ inputs.test-command }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        set -o noglob
        known() { git rev-parse --verify --quiet --end-of-options "$1^{commit}"; }
        fetched() { git fetch --quiet --no-tags -- origin "$1" && known FETCH_HEAD; }
        branch() { known "refs/remotes/origin/$1" || fetched "refs/heads/$1"; }

        # actions/checkout brings one commit, and the fixes are in the others.
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" ||
            echo "::warning::Could not fetch the history. Give actions/checkout fetch-depth: 0."
        fi

        # A base that cannot be found is passed on as it is, for zero to refuse by name.
        if [[ $BASE == *..* ]]; then
          base=$BASE
        elif [ -n "$BASE" ]; then
          base=$(known "$BASE" || branch "${BASE#origin/}" 2>/dev/null || fetched "${BASE%%:*}" || echo "$BASE")
        elif [ -n "${GITHUB_BASE_REF:-}" ]; then
          base=$(branch "$GITHUB_BASE_REF" || echo "$GITHUB_BASE_REF")
        elif [[ $BEFORE == *[1-9a-f]* ]] && base=$(known "$BEFORE" || fetched "$BEFORE"); then
          : # It is all zeros for a new branch, and may be gone after a forced push.
        else
          base=$(branch "$DEFAULT_BRANCH" || echo "origin/$DEFAULT_BRANCH")
        fi

        check=("$ZERO" check --format github)
        [ "$ALL" != true ] || check+=(--all)
        for id in $ALLOW; do check+=("--allow=$id"); done
        [ -z "$SARIF_FILE" ] || check+=("--sarif-file=$SARIF_FILE")
        # Only a base that does not look like an option can stand before the `--`.
        if [ -n "$TEST_COMMAND" ] && [[ $base != -* ]]; then
          "${check[@]}" "$base" --run -- "$TEST_COMMAND"
        else
          "${check[@]}" -- "$base"
        fi
