"""What fed the editors in real runs, kept for the live matte.

Its prompts copy only nodes that are quick and repeatable. Any other input is handed back from here,
so that no sampler can run again, whatever has left ComfyUI's cache.
"""

import secrets
import weakref
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from comfy_api.latest import io
from comfy_execution.utils import get_executing_context
from server import PromptServer
from torch import Tensor

from ..comfyui_fgi_matting.errors import InputError
from .host import CATEGORY

LIVE_PREFIX = "fgi-live-"
MOST_RECENT, MOST_RECENT_BYTES = 16, 2**30


@dataclass
class Held:
    inputs: dict[str, Any]
    """The tensors that ComfyUI passed, and no copies of them."""
    token: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def nbytes(self) -> int:
        return sum(value.nbytes for value in self.inputs.values() if isinstance(value, Tensor))


_by_token: weakref.WeakValueDictionary[str, Held] = weakref.WeakValueDictionary()
_recent: deque[Held] = deque(maxlen=MOST_RECENT)


def hold(image: Tensor, **others: Any) -> Held:
    """Keep an editor's inputs for a while."""
    held = Held({"image": image, **others})
    _by_token[held.token] = held
    _recent.append(held)
    while len(_recent) > 1 and sum(each.nbytes for each in _recent) > MOST_RECENT_BYTES:
        _recent.popleft()
    return held


def kept_with(result: Tensor, held: Held) -> dict[str, list[str]]:
    """The UI message that tells the editor its token."""
    # While ComfyUI caches the result, it repeats this token and does not run the editor again.
    weakref.finalize(result, lambda _: None, held)
    return {"fgi_held": [held.token]}


def announce(held: Held) -> None:
    """Tell the editor its token before the node has a result."""
    server, running = PromptServer.instance, get_executing_context()
    message = {"node": running.node_id, "prompt_id": running.prompt_id}
    server.send_sync("fgi_held", message | {"output": {"fgi_held": [held.token]}}, server.client_id)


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
