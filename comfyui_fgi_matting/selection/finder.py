"""The finder: the foundation models and our head on them, with the last picture kept in mind."""

from os import PathLike
from pathlib import Path

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..guidance.trimap import Trimap
from ..network.finder import FinderHead, Prompt, Scene
from ..network.finder.weights import SHIPPED_FINDER, read_finder
from ..ops.devices import choose_device, choose_dtype, device_of
from ..ops.inputs import refuse_broken_output
from ..ops.resample import reduced_picture
from ..ops.transfers import on_host, sent
from .backbones import DINO, SAM, SIDE, Backbones
from .prompting import prompt_from

WORKING_BYTES = 2**29
USUAL_FOLDER = Path("models/sam2")
KEPT_ANSWERS = 40
"""Two of the longest replays, at half a megabyte an answer."""


class View:
    """One picture as the finder sees it. Its maps are squares of `MAP_SIDE`, on the CPU."""

    def __init__(self, head: FinderHead, scene: Scene) -> None:
        self.head, self.scene = head, scene
        self._answers: dict[tuple[bytes, ...], tuple[Tensor, Tensor]] = {}

    def ask(
        self, marks: Trimap, box: Tensor | None = None, previous: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits of the subject, and at half the size those of the one object under a click.

        Each further click replays the earlier ones, so answers are kept, and must not be changed.
        """
        parts = marks.subject, marks.background, box, previous
        question = tuple(b"" if part is None else part.numpy().tobytes() for part in parts)
        answer = self._answers.pop(question, None) or self._run(prompt_from(marks, box, previous))
        self._answers = dict([*self._answers.items(), (question, answer)][-KEPT_ANSWERS:])
        return answer

    def _run(self, prompt: Prompt) -> tuple[Tensor, Tensor]:
        prompt = Prompt(*(sent(part, self.scene.embedding.device) for part in prompt))
        subject, single = on_host(*self.head(self.scene, prompt))
        refuse_broken_output(subject)
        return subject[0, 0], single[0, 0]


class Finder(nn.Module):
    def __init__(self, backbones: Backbones, head: FinderHead) -> None:
        super().__init__()
        self.backbones, self.head = backbones, head
        self._seen: tuple[Tensor, View] | None = None

    def view(self, picture: Tensor) -> View:
        """Of a user's [H,W,C] picture. This is nearly all of the cost, so further clicks skip it."""
        pixels = reduced_picture(picture, (SIDE, SIDE)).cpu()
        if (
            self._seen is None
            or self._seen[1].scene.embedding.device != device_of(self.head)
            or not torch.equal(self._seen[0], pixels)
        ):
            self._seen = pixels, View(self.head, self.head.scene(self.backbones(pixels)))
        return self._seen[1]


def load_finder(
    folder: str | PathLike[str] | None = None,
    *,
    weights: str | PathLike[str] = SHIPPED_FINDER,
    device: str | torch.device = "auto",
    precision: str = "auto",
) -> Finder:
    """A `finder` for `find_subject` and `cut_out`. `device` and `precision` are as in `load_model`.

    SAM 2.1 and DINOv2 are read from subfolders of `folder` (by default `models/sam2`), or else
    downloaded on first use. `weights` is a file from `training.train_finder`.
    """
    folders = [USUAL_FOLDER if folder is None else Path(folder)]
    if folder is not None and not any(model.placed_in(folders) for model in (SAM, DINO)):
        raise InputError(
            f"{folder} holds neither {SAM.name} nor {DINO.name}. Check the folder's name, or name "
            "none to have them downloaded."
        )
    target = choose_device(device)
    return finder_from(folders, Path(weights), choose_dtype(target, precision)).to(target)


def finder_from(folders: list[Path], weights: Path, dtype: torch.dtype) -> Finder:
    head = read_finder(weights)
    return Finder(Backbones(folders, dtype), head).eval().requires_grad_(False)
