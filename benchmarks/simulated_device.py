"""A stand-in for a GPU, which counts what a real one would be asked to do. It times nothing.

Its tensors say that they are on `DEVICE` and keep their values on the CPU. So the code takes the
paths that it takes on a GPU, gives real results, and fails where it mixes devices.
"""

import inspect
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

import comfyui_fgi_matting

DEVICE = torch.device("meta")
LIBRARY = Path(comfyui_fgi_matting.__file__).parent
aten = torch.ops.aten
INDEXING = {aten.index, aten.index_put, aten.index_put_}
NEEDS_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class OnDevice(Tensor):
    held: Tensor
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    def __new__(cls, held: Tensor) -> "OnDevice":
        self = Tensor._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        self.held = held
        return self

    @classmethod
    def __torch_dispatch__(cls, *_: Any, **__: Any) -> Any:
        raise RuntimeError("This tensor can be used only within a `SimulatedDevice`.")

    def tolist(self) -> Any:
        return self.cpu().tolist()


class SimulatedDevice(TorchDispatchMode):
    """Use it in a `with`. Each count is by the place in the library that caused it."""

    def __init__(self) -> None:
        super().__init__()
        self.operations: Counter[str] = Counter()
        """Views are none, as they launch no kernel."""
        self.waits: Counter[str] = Counter()
        """Whatever needs a value from the device: a copy back, a branch, a size like `nonzero`'s."""
        self.uploads: Counter[str] = Counter()
        self._literals = _Literals()

    def __enter__(self) -> "SimulatedDevice":
        self._literals.__enter__()
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        super().__exit__(*error)
        self._literals.__exit__(*error)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = dict(kwargs or {})
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        there = {id(tensor.held): tensor for tensor in tensors if isinstance(tensor, OnDevice)}
        here = [tensor for tensor in tensors if not isinstance(tensor, OnDevice) and tensor.ndim]
        target = kwargs.get("device") or (DEVICE if there else torch.device("cpu"))
        if not there and target != DEVICE:
            return func(*args, **kwargs)
        if func is aten.copy_.default:
            target = args[0].device
        self._count(func, args, comes_back=target != DEVICE, goes_up=bool(here))
        args, kwargs = tree_map_only(OnDevice, lambda tensor: tensor.held, (args, kwargs))
        result = func(*args, **kwargs | ({"device": "cpu"} if "device" in kwargs else {}))
        if target != DEVICE:
            return result
        return tree_map_only(
            Tensor, lambda held: there[id(held)] if id(held) in there else OnDevice(held), result
        )

    def _count(self, func: Any, args: Any, comes_back: bool, goes_up: bool) -> None:
        is_copy = func in (aten._to_copy.default, aten.copy_.default)
        if func.overloadpacket in INDEXING and isinstance(args[0], OnDevice):
            masks = [index for index in args[1] if index is not None and index.dtype == torch.bool]
            waits = any(isinstance(mask, OnDevice) for mask in masks)
        elif goes_up and not is_copy and "device" not in str(func._schema):
            raise RuntimeError(f"{func} was given tensors on two devices.")
        else:
            waits = (is_copy and comes_back) or not NEEDS_VALUES.isdisjoint(func.tags)
        if waits:
            self.waits[_place(2)] += 1
        elif is_copy and goes_up:
            self.uploads[_place(2)] += 1
        elif not (func.is_view or comes_back or "empty" in func.__name__):
            self.operations[_place(1)] += 1


class _Literals(TorchFunctionMode):
    """torch drops the values of a literal that is made on this device, before any dispatch."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is Tensor.new_tensor:
            like, *args = args
            func, kwargs = torch.tensor, {"dtype": like.dtype, "device": like.device} | kwargs
        if func in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            return func(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        return func(*args, **kwargs)


def _place(depth: int) -> str:
    """The library's innermost named functions that are running."""
    names: list[str] = []
    frame = inspect.currentframe()
    while frame and len(names) < depth:
        code = frame.f_code
        if code.co_filename.startswith(str(LIBRARY)) and not code.co_name.startswith("<"):
            names.append(f"{Path(code.co_filename).stem}.{code.co_name}")
        frame = frame.f_back
    return " < ".join(names) or "the caller"
