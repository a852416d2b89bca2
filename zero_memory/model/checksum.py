"""Checksums of proof and of code."""

import hashlib
import re


def checksum(data: bytes) -> str:
    """SHA-256, of text as if its line ends were LF, because git may convert them."""
    is_text = b"\0" not in data[:8000]
    return hashlib.sha256(re.sub(rb"(?<!\r)\r++\n", b"\n", data) if is_text else data).hexdigest()
