"""Reports a tool's long work to the client, and stops it when the client cancels the call."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio
import anyio.from_thread
from mcp.server.mcpserver import Context

from zero_memory.feedback import Feedback

T = TypeVar("T")
_ITEMS_PER_REPORT = 100


@dataclass
class _Call:
    context: Context[Any, Any]
    is_cancellable: bool
    done: int = 0
    """Counted over all of the call's stages, since the protocol lets progress only grow."""

    def track(self, items: Collection[T], label: str) -> Iterator[T]:
        """Runs in the tool's thread."""
        total = self.done + len(items)
        for item in items:
            if self.is_cancellable:
                anyio.from_thread.check_cancelled()
            yield item
            self.done += 1
            if self.done % _ITEMS_PER_REPORT == 0:
                anyio.from_thread.run(self._report, max(total, self.done), label)

    async def _report(self, total: int, label: str) -> None:
        with anyio.CancelScope(shield=True):  # a report must not be what stops the work
            await self.context.report_progress(self.done, total, label)


# All calls share one `Memory`, and so one `Feedback`. A tool's thread inherits this variable.
_current_call: ContextVar[_Call | None] = ContextVar("call", default=None)


@contextmanager
def reporting_to(context: Context[Any, Any] | None, *, is_cancellable: bool) -> Iterator[None]:
    token = _current_call.set(_Call(context, is_cancellable) if context else None)
    try:
        yield
    finally:
        _current_call.reset(token)


class ClientFeedback(Feedback):
    """For the `Memory` that a server is built on."""

    def track(self, items: Collection[T], label: str) -> Iterable[T]:
        call = _current_call.get()
        return call.track(items, label) if call else items
