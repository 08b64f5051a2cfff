"""A checkpoint with the layout of the authors' files, filled with the seeded numbers for which
`data/released_expected.npz` holds the authors' own network's output."""

import json
import math
import zlib
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize

DATA = Path(__file__).parent / "data"


def released_tensors():
    tensors = {}
    for name, shape in json.loads((DATA / "released_layout.json").read_text()).items():
        numbers = np.random.RandomState(zlib.crc32(name.encode()))
        if name.endswith("num_batches_tracked"):
            values = np.array(1)
        elif name.endswith((".bias", ".running_mean")):
            values = numbers.normal(0, 0.1, shape)
        elif name.endswith((".weight", ".running_var")) and len(shape) == 1:
            values = numbers.uniform(0.7, 1.3, shape)
        else:
            values = numbers.normal(0, math.prod(shape[1:]) ** -0.5, shape)
        tensors[name] = torch.from_numpy(values).to(torch.float32 if shape else torch.int64)
    for name in [name for name in tensors if name.endswith("_bar")]:
        u, v = name[:-3] + "u", name[:-3] + "v"
        tensors[name] = 3 * tensors[name]
        tensors[u] = normalize(tensors[u], dim=0)
        tensors[v] = normalize(tensors[u] @ tensors[name].flatten(1), dim=0)
    tensors["decoder.conv2.weight"] /= 10
    return tensors
