#!/usr/bin/env bash
# The entry always exits 0, so this log is the only sign that the last heartbeat failed.
log="$SZ_REPO_ROOT/.sz/shared/zero-memory/error.log"
if [ -e "$log" ]; then
  cat "$log" >&2
  exit 1
fi
