#!/bin/sh
# A tour of zero-memory in a scratch folder. It touches nothing of yours.
set -eu

examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" XDG_CACHE_HOME="$scratch/cache" XDG_DATA_HOME="$scratch/data"
export XDG_CONFIG_HOME="$scratch/config"
unset ZERO_MEMORY_DIR

step() {
    printf '\n\033[1m$ %s\033[0m\n' "$1"
    eval "$1"
}

mkdir -p "$scratch/shop/zero-memory"
cp -R "$examples/cases" "$scratch/shop/zero-memory/"
cd "$scratch/shop"
git init --quiet

step 'zero mem save --type bugfix --title "Fixed N+1 in UserList" --content "Added eager loading"'
step 'zero mem search "N+1" --limit 2'
step 'zero recall "login fails when two tabs refresh the token" --limit 1'
step 'zero mem context --budget 600'
