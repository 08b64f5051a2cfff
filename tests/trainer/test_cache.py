import multiprocessing

import numpy as np

from training.data import cache as caching


def never():
    raise AssertionError("it was loaded again")


def brighten(cache):
    for key in range(5):
        cache.get(key, never)[0][...] += 10


def test_spawned_workers_share_the_arrays_and_divide_the_room(monkeypatch):
    monkeypatch.setattr(caching, "BLOCK_BYTES", 200)
    cache = caching.Cache(1)
    for key in range(5):
        cache.get(key, lambda n=key: (np.full((7, 5, 3), n, np.uint8), np.array("hair" * (n + 1))))
    each = cache.for_workers(4, "spawn")
    assert each.room == cache.room // 4
    worker = multiprocessing.get_context("spawn").Process(target=brighten, args=(each,))
    worker.start()
    worker.join()
    for key in range(5):
        colour, kind = cache.get(key, never)
        assert np.array_equal(colour, np.full((7, 5, 3), key + 10))  # a copy would be unchanged
        assert str(kind) == "hair" * (key + 1)
