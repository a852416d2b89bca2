#!/bin/sh
# A tour of zero-memory in a scratch folder. It touches nothing of yours.
set -eu

examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" XDG_CACHE_HOME="$scratch/cache" XDG_DATA_HOME="$scratch/data"
export XDG_CONFIG_HOME="$scratch/config"
export PYTHONDONTWRITEBYTECODE=1
unset ZERO_MEMORY_DIR

step() {
    printf '\n\033[1m$ %s\033[0m\n' "$1"
    eval "$1"
}

failing_step() {
    if step "$1"; then
        echo "That should have failed." >&2
        exit 1
    fi
}

say() {
    printf '\n\033[33m# %s\033[0m\n' "$1"
}

commit() {
    git add --all
    git -c user.name=Demo -c user.email=demo@example.invalid commit --quiet --message "$1"
}

mkdir -p "$scratch/shop/zero-memory"
cp -R "$examples/cases" "$scratch/shop/zero-memory/"
cp "$examples"/shop/*.py "$scratch/shop/"
cd "$scratch/shop"
git init --quiet
commit "Start the shop"

say "A test fails. Open Work, and let zero watch the failure."
step 'zero work new --title "Checkout crashes on a free order"'
failing_step 'zero work run -- python -m unittest'

say "Fix it, prove it, and the case writes itself."
sed 's|/ total$|/ total if total else 0|' "$examples/shop/discount.py" >discount.py
step 'zero work run -- python -m unittest'
step 'zero work resolve --outcome ConfirmedCodeBug \
    --root-cause "The discount was spread by share of the total, which is 0 for a free order" \
    --fix "A free order spreads no discount"'
commit "Fix free orders"

say "Months later, a teammate in another clone describes it in other words."
git clone --quiet . ../teammate
cd ../teammate
step 'zero work new --title "Crash when the order total is zero"'

say "A refactoring has put the bug back, on another line."
{ printf 'import math\n\n\n'; cat "$examples/shop/discount.py"; } >discount.py
failing_step 'zero run -- python -m unittest'
failing_step 'zero verify --trust'

say "Everyday memory: save, search, recall, and brief a newcomer."
step 'zero mem save --type bugfix --title "Fixed N+1 in UserList" --content "Added eager loading"'
step 'zero mem search "N+1" --limit 2'
step 'zero recall "login fails when two tabs refresh the token" --limit 1'
step 'zero mem context --budget 600'
