"""Switches vector search on if it can be had, and says once why not if it cannot."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from zero_memory.errors import missing_extra
from zero_memory.feedback import Feedback

if TYPE_CHECKING:
    from zero_memory.index.vectors import VectorIndex

# Without a network, each attempt to download would delay a search.
_RETRY_SECONDS = 600


def load_vectors(
    model: str, cache: Path, feedback: Feedback, *, insist: bool = False
) -> "VectorIndex | None":
    """With `insist`, an earlier failure neither stops a download nor silences the warning."""
    marker = cache / "semantic-unavailable"
    reported, waited = False, True
    with suppress(OSError):
        reported = not insist and marker.read_text("utf-8") == model
        waited = not 0 <= time.time() - marker.stat().st_mtime < _RETRY_SECONDS
    try:
        from zero_memory.index.embedder import Embedder
        from zero_memory.index.vectors import VectorIndex

        vectors = VectorIndex(cache, Embedder(model, may_download=waited or not reported), feedback)
    except ImportError:
        cause = missing_extra("semantic")
    except Exception as error:  # the hub and the runtime share no base class
        said = str(error).strip().partition("\n")[0][:200].rstrip(".")
        cause = f"The model {model} cannot be loaded ({said}). `zero reindex` tries again."
    else:
        marker.unlink(missing_ok=True)
        return vectors
    if not reported:
        feedback.warn(f"Searching by keywords only. {cause}")
    if waited or not reported:
        with suppress(OSError):
            marker.write_text(model, "utf-8")
    return None
