"""Timing rivals in turn, so that a busy moment costs them all alike."""

import time
from collections.abc import Callable
from statistics import median

import torch


def seconds(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each job's median time, after one run to warm it up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            taken.append(once(job))
    return [median(taken[1:]) for taken in times]


def once(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start
