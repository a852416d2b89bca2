"""How `Memory` reports warnings and long work to its caller."""

from collections.abc import Collection, Iterable
from typing import TypeVar

T = TypeVar("T")


class Feedback:
    """Logs warnings to the `zero_memory` logger. Subclass it to show them, or progress."""

    def warn(self, message: str) -> None:
        """Take the `message` of something that went wrong without stopping the call."""
        import logging

        logging.getLogger("zero_memory").warning(message)

    def track(self, items: Collection[T], label: str) -> Iterable[T]:
        """Return the `items` to go through, in long work whose `label` is such as "Indexing"."""
        return items
