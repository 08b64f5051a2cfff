"""Prints where ComfyUI's own model management puts a network, for each case in the arguments.

A case is a card's name and ComfyUI's flags. Only what torch reports of the card is made up.
"""

import importlib
import json
import runpy
import sys
from collections import defaultdict
from types import SimpleNamespace

import torch
from comfy import cli_args

card = SimpleNamespace(name="", major=7, minor=5)
torch.version.hip = None
torch.cuda.current_device = lambda: 0
torch.cuda.get_device_properties = lambda device: card
torch.cuda.get_device_name = lambda device: card.name
torch.cuda.memory_stats = lambda device: defaultdict(int)
torch.cuda.mem_get_info = lambda device: (2**32, 2**32)
placement, results = runpy.run_path(sys.argv[1]), []
for card.name, flags in json.loads(sys.argv[2]):
    vars(cli_args.args).update(vars(cli_args.parser.parse_args(flags.split())))
    management = importlib.reload(placement["model_management"])
    patcher = placement["managed"](torch.nn.Conv2d(3, 3, 1))
    if "--novram" in flags:
        management.load_models_gpu([patcher], force_full_load=True)
        assert patcher.model.weight.device == patcher.load_device
    if "--reserve-vram 3" in flags:
        assert placement["spare_bytes"]() == 2**30
    results.append(f"{patcher.load_device.type} {placement['host_precision']()}")
print(json.dumps(results))
