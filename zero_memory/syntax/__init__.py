"""Source code as scopes and tokens, and what each file is for. No I/O."""
