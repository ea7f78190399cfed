"""SIGTERM and SIGINT, shared between the agents of a process."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

_listeners: list[Callable[[int], None]] = []
_earlier: dict[int, Any] = {}


def _tell(number: int, _: object) -> None:
    for listener in list(_listeners):
        listener(number)


def _restore() -> None:
    while _earlier:
        number, handler = _earlier.popitem()
        signal.signal(number, signal.SIG_DFL if handler is None else handler)


# A worker that a handler forks must still end on SIGTERM.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restore)


@contextmanager
def listening(listener: Callable[[int], None]) -> Iterator[None]:
    """Not through the event loop, which a handler may block, and which has no signals on Windows."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    if not _earlier:
        _earlier.update({number: signal.signal(number, _tell) for number in (signal.SIGTERM, signal.SIGINT)})
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
        if not _listeners:
            _restore()


def end_process(code: int) -> NoReturn:
    """SystemExit would wait for the handlers that ignore their cancellation."""
    with suppress(Exception):
        sys.stdout.flush()
    os._exit(code)
