"""The optimisers, their schedule, and gradient clipping."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from ..config import Config

MUON_MOST_VALUES = 200_000
"""Orthogonalising larger weights would cost a CPU more time than it saves."""


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made orthogonal (Jordan et al., 2024), for convolution weights.

    torch's own Muon takes matrices only. Updates are scaled to the size of Adam's.
    """

    def __init__(self, groups: list[dict[str, Any]], momentum: float) -> None:
        super().__init__(groups, {"momentum": momentum})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            # Weights of one shape go together, since a GPU spends its time launching kernels.
            by_shape = defaultdict(list)
            for weight in group["params"]:
                by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                ahead = torch.stack([self._ahead(weight, group["momentum"]) for weight in weights])
                matrices = ahead.flatten(2)
                rate = group["lr"] * 0.2 * math.sqrt(max(matrices.shape[1:]))
                changes = orthogonalised(matrices).reshape_as(ahead)
                for weight, change in zip(weights, changes, strict=True):
                    weight.sub_(change, alpha=rate)

    def _ahead(self, weight: Any, momentum: float) -> Tensor:
        """Nesterov's look ahead, after taking the weight's gradient into its velocity."""
        state = self.state[weight]
        if not state:
            state["velocity"] = torch.zeros_like(weight)
        return weight.grad.lerp(state["velocity"].lerp_(weight.grad, 1 - momentum), momentum)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring the singular values of [B,m,n] to about 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


class Optimizers:
    """Everything between a loss and changed weights."""

    def __init__(self, network: nn.Module, config: Config, scale_loss: bool) -> None:
        groups: dict[tuple[bool, float], list[nn.Parameter]] = {}
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        for name, weight in network.named_parameters():
            is_matrix = weight.ndim == 4 and min(weight.shape[:2]) >= 16
            muon = config.optimizer == "muon" and is_matrix and weight.numel() <= MUON_MOST_VALUES
            # The first layer has the guidance channel to learn from nothing.
            pretrained = name.startswith("encoder.") and not name.startswith("encoder.stem1.")
            rates = {"selector": config.selector_rate, "prior": config.prior_rate}
            share = config.encoder_rate if pretrained else rates.get(name.split(".")[0], 1)
            if config.optimizer == "muon" and not muon:
                share *= 0.3  # Adam's steps are more aligned than Muon's, and so do more
            if weight.requires_grad:
                groups.setdefault((muon, share * config.learning_rate), []).append(weight)

        def for_muon(wanted: bool) -> list[dict[str, Any]]:
            return [
                {"params": weights, "lr": rate, "peak": rate}
                for (muon, rate), weights in groups.items()
                if muon == wanted
            ]

        first, second = config.betas
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.Adam(for_muon(False), betas=(first, second), fused=True)
        ]
        if for_muon(True):
            self.parts.append(Muon(for_muon(True), momentum=0.93))
        self.scaler = torch.amp.GradScaler(self.weights[0].device.type, enabled=scale_loss)
        self.warm_up, self.weight_decay = config.warm_up, config.weight_decay
        self.cool_down, self.usual_norm = config.cool_down, 0.0

    def step(self, loss: Tensor, progress: float) -> None:
        self.scaler.scale(loss).backward()
        for part in self.parts:
            self.scaler.unscale_(part)
            for group in part.param_groups:
                group["lr"] = group["peak"] * schedule(progress, self.warm_up, self.cool_down)
        limit = 2 * self.usual_norm or math.inf
        norm = float(nn.utils.clip_grad_norm_(self.weights, limit))
        if math.isfinite(norm):
            self.usual_norm += (min(norm, limit) - self.usual_norm) * (
                0.02 if self.usual_norm else 1
            )
            for part in self.parts:
                self._decay(part)
                self.scaler.step(part)
        self.scaler.update()
        for part in self.parts:
            part.zero_grad()

    @torch.no_grad()
    def _decay(self, part: torch.optim.Optimizer) -> None:
        """With no norm layers, a long run's weights would grow until fp16 overflows."""
        for group in part.param_groups if self.weight_decay else ():
            for weight in group["params"]:
                if weight.ndim > 1:
                    weight.mul_(1 - group["lr"] * self.weight_decay)

    def state_dict(self) -> dict[str, Any]:
        parts = [part.state_dict() for part in self.parts]
        return {"parts": parts, "scaler": self.scaler.state_dict(), "usual_norm": self.usual_norm}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for part, stored in zip(self.parts, state["parts"], strict=True):
            part.load_state_dict(stored)
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        self.usual_norm = state["usual_norm"]


def schedule(progress: float, warm_up: float, cool_down: float = 1) -> float:
    """The learning rate as a share of its peak: a linear rise, any plateau, half a cosine."""
    if progress < warm_up:
        return max(progress / warm_up, 0.01)
    start = max(warm_up, 1 - cool_down)
    return (1 + math.cos(math.pi * min(max(progress - start, 0) / (1 - start), 1))) / 2
