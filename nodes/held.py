"""What fed the editors in real runs, kept for the live matte.

Its prompts copy only nodes that are quick and repeatable. Any other input is handed back from here,
so that no sampler can run again, whatever has left ComfyUI's cache.
"""

import secrets
import weakref
from collections import deque
from dataclasses import dataclass
from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ..comfyui_fgi_matting.errors import InputError
from ..comfyui_fgi_matting.ops.inputs import as_masks, as_unread_images
from .host import CATEGORY

LIVE_PREFIX = "fgi-live-"
MOST_RECENT, MOST_RECENT_BYTES = 16, 2**30


@dataclass
class Held:
    inputs: dict[str, Any]
    """Of batches, the first frames."""

    @property
    def nbytes(self) -> int:
        return sum(value.nbytes for value in self.inputs.values() if isinstance(value, Tensor))


_by_token: weakref.WeakValueDictionary[str, Held] = weakref.WeakValueDictionary()
_recent: deque[Held] = deque(maxlen=MOST_RECENT)


def hold(
    node_id: str, result: Tensor, image: Tensor, **others: Tensor | str | None
) -> dict[str, list[str]] | None:
    """Keep an editor's inputs, and return the UI message that tells it their token."""
    if node_id.startswith(LIVE_PREFIX):
        return None
    held = Held({"image": _first(as_unread_images(image))})
    for name, value in others.items():
        held.inputs[name] = _first(as_masks(value, name)) if isinstance(value, Tensor) else value
    _by_token[token := secrets.token_hex(8)] = held
    # While ComfyUI caches the result, it repeats this token and does not run the editor again.
    weakref.finalize(result, lambda _: None, held)
    _recent.append(held)
    while len(_recent) > 1 and sum(each.nbytes for each in _recent) > MOST_RECENT_BYTES:
        _recent.popleft()
    return {"fgi_held": [token]}


def _first(batch: Tensor) -> Tensor:
    return batch if len(batch) == 1 else batch[:1].clone()  # a view would keep every frame alive


class FGIHeldInput(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FGIHeldInput",
            category=f"{CATEGORY}/internal",
            description="Used by the editor: an input of its last run.",
            inputs=[io.String.Input("token"), io.String.Input("name")],
            outputs=[io.AnyType.Output()],
            is_dev_only=True,
        )

    @classmethod
    def execute(cls, token: str, name: str) -> io.NodeOutput:
        held = _by_token.get(token)
        if held is None or name not in held.inputs:
            raise InputError("Press Run once to bring the picture back.")
        return io.NodeOutput(held.inputs[name])
