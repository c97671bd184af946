"""The child side of pool.py: does the work on standard input until its parent closes it."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import math
import os
import pickle
import select
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO

from fetchwell.core.budget import Budget, OutOfTime
from fetchwell.core.errors import FetchwellError
from fetchwell.core.shards import Helpers

_MEMORY_LIMIT_BYTES = 2 * 2**30
_GRACE_SECONDS = 5


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    _limit_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a parser prints must not land among the results.
    gc.disable()  # A conversion makes many objects and few cycles, so we collect between jobs.
    bytes(4 * 2**20)  # Once it has freed a block this large, glibc keeps working memory for the next page.
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            request = pickle.load(sys.stdin.buffer)
            if request is None:
                _load_html_converter()
            outcome = request and _run(results, *request)
            _send(results, pickle.dumps(outcome))
            del request, outcome
            gc.collect(0)


def _end_with_parent() -> None:
    """However the parent ends, the system closes its end of our input, even in the middle of a job."""
    if sys.platform != "win32":  # Windows cannot poll a pipe, so there the job runs to its deadline.
        watch = select.poll()
        watch.register(0, select.POLLHUP)
        watch.poll()
        os._exit(0)


def _send(results: BinaryIO, message: bytes | list[bytes]) -> None:
    pickle.dump(message, results)
    results.flush()


def _run(
    results: BinaryIO, work: Callable[[], object] | bytes, seconds: float, slice_seconds: float, helpers: int
) -> object:
    budget, sharding = Budget(slice_seconds or seconds), Helpers(helpers, partial(_shard, results))
    try:
        with _ending_after(max(seconds, 0) + _GRACE_SECONDS), budget.applied(), sharding.offered():
            return pickle.loads(work)() if isinstance(work, bytes) else work()
    except (FetchwellError, OutOfTime) as stop:
        return stop.with_traceback(None)
    except MemoryError:
        words = f"Converting the body needs more than {_MEMORY_LIMIT_BYTES // 2**30} GiB of memory."
        return FetchwellError(
            "too_large", words, "Ask for scope=raw, or read some of a PDF with section=page=1-20."
        )


@contextlib.contextmanager
def _ending_after(seconds: float) -> Iterator[None]:
    """Ends this process if a parser is stuck and never lets another thread see that the parent is gone."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True)
        cancel = faulthandler.cancel_dump_traceback_later
    else:  # That starts and joins a thread, which costs as much as the rest of a hand-over.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(math.ceil(min(seconds, 2**30)))
        cancel = partial(signal.alarm, 0)
    try:
        yield
    finally:
        cancel()


def _shard(results: BinaryIO, calls: Sequence[Callable[[], Any]]) -> list[Any]:
    _send(results, [pickle.dumps(call) for call in calls[1:]])
    try:
        own = calls[0]()
    finally:  # The parent's answer must not be taken for the next job.
        answers = pickle.load(sys.stdin.buffer)
    outcomes = [own, *map(pickle.loads, answers)]
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    return outcomes


def _load_html_converter() -> None:
    import fetchwell.conversion.convert
    import fetchwell.conversion.html.convert  # noqa: F401
    from fetchwell.conversion.html.selection.scoring.network import load_model

    load_model()


def _limit_memory() -> None:
    """A small PDF can inflate without bound inside its parser."""
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_LIMIT_BYTES, _MEMORY_LIMIT_BYTES))


if __name__ == "__main__":
    main()
