"""The batches of a run. Each follows from the settings and its step, so a run resumes exactly."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset, get_worker_info

from ..config import Config
from .arrays import Random, Sample, Shape, weighted_key
from .crops import make_crop
from .gca import make_gca_crop
from .masks import with_mask
from .ptd import thickness_at
from .scenes import make_scene
from .sources import Library

Maker = Callable[[Random, Library, Shape, str, float], Sample]


class Layers(NamedTuple):
    """Uint8 [B,10,H,W] tensors for `augment`, and the seed to augment them with."""

    crops: Tensor
    scenes: Tensor
    seed: int
    masked: int
    """So many of the crops, from the first, come with a mask."""


class Stream(Dataset[Layers]):
    def __init__(self, config: Config, library: Library, rank: int = 0) -> None:
        self.config, self.library, self.rank = config, library, rank
        self.progress = torch.zeros(()).share_memory_()
        """Under a budget in minutes, the loop tells the workers here how far the run is."""

    def __getitem__(self, step: int) -> Layers:
        cv2.setNumThreads(0)  # samples run side by side instead
        config = self.config
        random = np.random.default_rng([config.seed, self.rank, step])
        progress = step / config.steps if config.steps else float(self.progress)
        thickness, library = thickness_at(progress, config.ptd_decay), self._library_at(step)

        def batch(
            maker: Maker, count: int, shape: Shape, kinds: dict[str, float], masked: int = 0
        ) -> Tensor:
            layers = np.zeros((count, 10, *shape), np.uint8)

            def fill(index: int, own: Random) -> None:
                sample = maker(own, library, shape, weighted_key(own, kinds), thickness)
                if index < masked:
                    sample, layers[index, 9] = with_mask(own, sample)
                colours = [*cv2.split(sample.foreground), *cv2.split(sample.background)]
                layers[index, :9] = [*colours, sample.alpha, sample.guidance, sample.labelled]

            with ThreadPoolExecutor(torch.get_num_threads()) as pool:
                list(pool.map(fill, range(count), random.spawn(count)))
            return torch.from_numpy(layers)

        size = config.crop_sizes[step % len(config.crop_sizes)]
        count = config.crops and max(1, round(config.crops * (config.crop_sizes[0] / size) ** 2))
        maker = (
            make_gca_crop
            if config.augmentation == "gca"
            else partial(make_crop, glass=config.glass)
        )
        masked = math.ceil(config.masked * count)
        crops = batch(maker, count, (size, size), config.crop_guidance, masked)

        stretch = 32 * int(random.integers(-1, 2))
        shape = (config.scene_size - stretch, config.scene_size + stretch)
        scenes = batch(make_scene, config.scenes, shape, config.scene_guidance)
        return Layers(crops, scenes, int(random.integers(2**62)), masked)

    def _library_at(self, step: int) -> Library:
        """Workers take steps in turn. Each gets its own share of the mattes, to draw just once."""
        worker, seeds = get_worker_info(), self.library.seeds
        shares = min(worker.num_workers, len(seeds)) if worker else 1
        return replace(self.library, seeds=seeds[step % shares :: shares])
