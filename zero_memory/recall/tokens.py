"""Estimates a text's length in a language model's tokens, without a tokenizer."""

import re

# Each match is about one token: a short word or a piece of a long one, two digits, a sign.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,2}|\d{1,2}|[^\s]|\n")


def estimate_tokens(text: str) -> int:
    """Errs on the high side, so that a budget holds with real tokenizers."""
    beyond_ascii = (len(text.encode(errors="replace")) - len(text)) // 2
    return max(len(_PIECE.findall(text)) + beyond_ascii, -(-len(text) // 4))
