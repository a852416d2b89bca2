id: zero-memory
version: 1.0.0
category: memory
description: Remembers decisions and fixes, answers searches, and keeps a context pack for prompts.
entry: {type: python, command: entry.py}
triggers:
  - {"on": tick}
setpoints:
  context_budget:
    default: 2000
    range: [50, 20000]
    description: The most tokens in the context pack.
  llm_proposals:
    default: false
    enum: [false, true]
    description: Send each commit message to the LLM, and put what it proposes in the inbox.
hooks:
  doctor: doctor.sh
limits:
  max_runtime_seconds: 300
