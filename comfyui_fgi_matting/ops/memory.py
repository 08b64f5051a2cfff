"""Large results in memory that is quick to get."""

import numpy as np
import torch
from torch import Tensor


def empty_floats(shape: tuple[int, ...], device: torch.device) -> Tensor:
    """Like `torch.empty`. NumPy asks Linux for huge pages, whose first use is several times faster."""
    if device.type == "cpu":
        return torch.from_numpy(np.empty(shape, np.float32))
    return torch.empty(shape, dtype=torch.float32, device=device)
