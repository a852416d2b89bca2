"""Runs in the environment that is measured. For each line, it checks a repository by reading."""

import json
import logging
import sys
from pathlib import Path

from zero_memory import Memory

if __name__ == "__main__":
    logging.getLogger("zero_memory").setLevel(logging.ERROR)
    for line in sys.stdin:
        root, *base = json.loads(line)
        with Memory.open(Path(root, "zero-memory")) as memory:
            print(json.dumps(memory.check(*base).to_json()), flush=True)
