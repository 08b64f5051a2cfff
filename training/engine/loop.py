"""The training loop, for one process or for several under torchrun."""

import itertools
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import save_model
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from comfyui_fgi_matting.errors import InputError
from comfyui_fgi_matting.network import SFMNet
from comfyui_fgi_matting.network.weights import Weights, write_weights
from comfyui_fgi_matting.ops.devices import choose_device, choose_dtype

from ..config import Config, settings_of, shareable_settings
from ..data.sources import Library, list_entries, open_libraries
from ..data.stream import Layers, Stream
from .checkpoints import Checkpoint, RunFolder, digest
from .monitor import Monitor
from .networks import starting_network, without_spectral_norm
from .objective import Objective
from .optimizers import Optimizers


class Run:
    """A run in its folder. If the folder holds a checkpoint, the run goes on from there."""

    def __init__(self, config: Config) -> None:
        self.config = config
        settings = settings_of(config) | {"data_digest": digest(_data_files(config))}
        self.folder = RunFolder(config.output, config.name, settings)
        self.device = choose_device(config.device)
        self.rank, self.processes = 0, 1
        if distributed.is_torchelastic_launched():
            if self.device.type == "cuda":
                self.device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
                torch.cuda.set_device(self.device)
            has_nccl = self.device.type == "cuda" and distributed.is_nccl_available()  # not Windows
            distributed.init_process_group("nccl" if has_nccl else "gloo")
            self.rank, self.processes = distributed.get_rank(), distributed.get_world_size()

        torch.manual_seed(config.seed)
        checkpoint = self.folder.resume()
        state = checkpoint.network if checkpoint else None
        self.network, self.earlier_runs = starting_network(config, state)
        if config.scenes and not getattr(self.network, "selector", None):
            raise InputError("This network has no selector to train on scenes. Add --scenes 0.")
        self.network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        dtype = _training_dtype(self.device, config.precision)
        self.objective = Objective(self.network, config, dtype)
        self.optimizers = Optimizers(self.network, config, scale_loss=dtype == torch.float16)
        self.step, self.seconds = 0, 0.0
        if checkpoint:
            self.network.load_state_dict(checkpoint.network)
            self.optimizers.load_state_dict(checkpoint.optimizers)
            self.step, self.seconds = checkpoint.step, checkpoint.seconds
            self.earlier_runs = checkpoint.earlier_runs

    @property
    def progress(self) -> float:
        if self.config.steps:
            return self.step / self.config.steps
        return self.seconds / (60 * self.config.minutes)

    def train(self) -> None:
        """Use up the budget. The weights file is written with every checkpoint."""
        libraries = open_libraries(self.config)
        with self.folder.claimed() if self.rank == 0 else nullcontext():
            self._train(*libraries)

    def _train(self, library: Library, held_out: Library) -> None:
        stream = Stream(self.config, library, self.rank)
        stream.progress.fill_(self.progress)
        objective: nn.Module = self.objective.train()
        if self.processes > 1:
            objective = DistributedDataParallel(objective, gradient_as_bucket_view=True)
        monitor = (
            Monitor(self.folder.path, self.objective, held_out, self.step)
            if self.rank == 0
            else None
        )
        batches, saved_at, began = (
            self._batches(stream),
            self.seconds,
            time.monotonic() - self.seconds,
        )
        while self.progress < 1:
            loss, outcomes = objective(next(batches))
            self.optimizers.step(loss, self.progress)
            self.step, self.seconds = self.step + 1, self._agreed(time.monotonic() - began)
            stream.progress.fill_(self.progress)
            if monitor:
                monitor.record(self.step, self.progress, outcomes)
                if self.progress < 1 and self.seconds - saved_at >= 60 * self.config.save_minutes:
                    self._save(monitor)
                    saved_at = self.seconds
        if monitor:
            self._save(monitor)
            monitor.close()
        if distributed.is_initialized():
            distributed.destroy_process_group()

    def _batches(self, stream: Stream) -> Iterator[Layers]:
        workers, on_cuda = self.config.workers, self.device.type == "cuda"
        if workers < 0:  # one core launches kernels, and one pins batches
            spare = max(1, (os.cpu_count() or 1) // self.processes - 2)
            workers = 0 if self.device.type == "cpu" else spare
        if workers:
            cache = stream.library.cache.for_workers(workers, multiprocessing.get_start_method())
            stream.library = replace(stream.library, cache=cache)
        torch.backends.cudnn.benchmark = True
        steps = itertools.count(self.step)
        return iter(
            DataLoader(stream, None, sampler=steps, num_workers=workers, pin_memory=on_cuda)
        )

    def _agreed(self, seconds: float) -> float:
        """Every process goes by the first one's clock, or they would stop at different steps."""
        if self.processes == 1:
            return seconds
        clock = torch.tensor(seconds, device=self.device)
        distributed.broadcast(clock, 0)
        return float(clock)

    def _save(self, monitor: Monitor) -> None:
        if not monitor.validate(self.step):
            monitor.close()
            raise self.folder.diverged(self.step)
        states = self.network.state_dict(), self.optimizers.state_dict()
        self.folder.write(
            Checkpoint(self.folder.settings, self.step, self.seconds, *states, self.earlier_runs)
        )
        if isinstance(self.network, SFMNet):
            recipe = shareable_settings(self.config) | {
                "steps": self.step,
                "minutes": round(self.seconds / 60, 1),
                "device": self.device.type,
                "processes": self.processes,
            }
            plain = without_spectral_norm(self.network)
            weights = Weights(plain, self.config.licence, [*self.earlier_runs, recipe])
            write_weights(self.folder.weights, weights)
        else:
            save_model(self.network, str(self.folder.weights))


def _data_files(config: Config) -> Iterator[Path]:
    for source in config.sources:
        for entry in list_entries(source, config.data, []):  # `open_libraries` names the problems
            yield from filter(None, (entry.image, entry.label))


def _training_dtype(device: torch.device, precision: str) -> torch.dtype:
    # bf16 needs no loss scaling, so it is the better half precision for training.
    if precision == "auto" and device.type == "cuda" and torch.cuda.is_bf16_supported(False):
        return torch.bfloat16
    if precision == "auto" and device.type == "mps":
        return torch.float32  # fp16 needs loss scaling, which older releases of torch lack there
    return choose_dtype(device, precision)
