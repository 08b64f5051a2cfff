"""Reading the next picture and writing the last while this one is matted."""

import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from .cutter import Cutter, Given
from .jobs import Job

Outcome = tuple[Job, Callable[[], str | None]]
"""The function awaits the job, and gives its warning or raises its error."""
MOST_PIXELS = 2**25
"""A larger picture is matted and written with no other in memory."""


def overlapped(jobs: list[Job], cutter: Cutter) -> Iterator[Outcome]:
    """In the jobs' order. The matting stays in this thread, where Ctrl+C stops it at once."""
    pending: list[Outcome] = []
    with ThreadPoolExecutor(2) as pool:
        ahead = None
        for job, following in zip(jobs, [*jobs[1:], None], strict=False):
            reading, ahead = ahead or pool.submit(cutter.read, job), None
            is_large = _is_large(reading)
            if is_large:
                yield from _drained(pending)
            elif following:
                ahead = pool.submit(cutter.read, following)
            writing = _cut(reading, cutter, pool)
            yield from _drained(pending)
            pending.append((job, writing.result))
            if is_large:
                yield from _drained(pending)
        yield from pending


def _is_large(reading: Future[Given]) -> bool:
    return not reading.exception() and reading.result().image[..., 0].numel() > MOST_PIXELS


def _cut(reading: Future[Given], cutter: Cutter, pool: ThreadPoolExecutor) -> Future[str | None]:
    try:
        return pool.submit(cutter.write, reading.result(), cutter.cut(reading.result()))
    except Exception as error:  # raised again in its turn
        traceback.clear_frames(error.__traceback__)  # or its tensors would crowd the next picture
        failure: Future[str | None] = Future()
        failure.set_exception(error)
        return failure


def _drained(pending: list[Outcome]) -> Iterator[Outcome]:
    while pending:
        yield pending.pop()
