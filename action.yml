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
        echo "python=$scripts/python" >>"$GITHUB_OUTPUT"

    # Only the file of fixes is kept, which is plain data. The index beside it is unpickled.
    - id: cache
      name: Find the cache of fixes
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
      run: |
        "$PYTHON" -I -X utf8 - >>"$GITHUB_OUTPUT" <<'END'
        from zero_memory.fixes.cache import VERSION
        from zero_memory.git.repository import in_main_work_tree
        from zero_memory.store.locate import find_store
        from zero_memory.system.folders import cache_for

        folder = cache_for(in_main_work_tree(find_store(None, None)))
        print(f"path={folder / 'fixes-*.sqlite'}")
        print(f"prefix=zero-memory-fixes-{VERSION}-")
        END

    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.cache.outputs.path }}
        key: ${{ steps.cache.outputs.prefix }}${{ github.sha }}
        restore-keys: ${{ steps.cache.outputs.prefix }}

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
        export GIT_NO_LAZY_FETCH=0
        known() { git rev-parse --verify --quiet --end-of-options "$1^{commit}"; }
        fetched() { git fetch --quiet --no-tags -- origin "$1" && known FETCH_HEAD; }
        branch() { known "refs/remotes/origin/$1" || fetched "refs/heads/$1"; }

        # actions/checkout brings one commit, and the fixes are in the others. Their files are
        # left out here, and zero fetches those that it reads.
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow --filter=blob:none origin "$(git rev-parse HEAD)" ||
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

        # This fetches the earlier versions of the changed files in one request.
        [[ $base == *..* ]] && range=$base || range=$base...HEAD
        git diff --shortstat --no-renames --end-of-options "$range" -- &>/dev/null || true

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

    # Also after a failed check, since the next push will need the same history.
    - id: save
      if: ${{ !cancelled() && steps.restore.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.cache.outputs.path }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
