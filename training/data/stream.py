"""The batches of a run. Each depends only on the seed and its step, so a run resumes exactly."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from ..config import Config
from .arrays import Random, Sample, weighted_key
from .crops import make_crop
from .gca import make_gca_crop
from .ptd import thickness_at
from .scenes import make_scene
from .sources import Library

Maker = Callable[[Random, Library, tuple[int, int], str, float], Sample]


class Layers(NamedTuple):
    """Uint8 [B,9,H,W] tensors for `darkroom.develop`, and the seed to develop them with."""

    crops: Tensor
    scenes: Tensor
    seed: int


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
        thickness = thickness_at(progress, config.ptd_decay)

        size = config.crop_sizes[step % len(config.crop_sizes)]
        count = max(1, round(config.crops * (config.crop_sizes[0] / size) ** 2))
        maker = make_gca_crop if config.augmentation == "gca" else make_crop
        crops = self._batch(random, maker, count, (size, size), config.crop_guidance, thickness)

        stretch = 32 * int(random.integers(-1, 2))
        shape = (config.scene_size - stretch, config.scene_size + stretch)
        scenes = self._batch(
            random, make_scene, config.scenes, shape, config.scene_guidance, thickness
        )
        return Layers(crops, scenes, int(random.integers(2**62)))

    def _batch(
        self,
        random: Random,
        maker: Maker,
        count: int,
        shape: tuple[int, int],
        kinds: dict[str, float],
        thickness: float,
    ) -> Tensor:
        layers = np.empty((count, 9, *shape), np.uint8)

        def fill(index: int, own: Random) -> None:
            sample = maker(own, self.library, shape, weighted_key(own, kinds), thickness)
            colours = [*cv2.split(sample.foreground), *cv2.split(sample.background)]
            layers[index] = [*colours, sample.alpha, sample.guidance, sample.labelled]

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(fill, range(count), random.spawn(count)))
        return torch.from_numpy(layers)
