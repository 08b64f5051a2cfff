"""What a user says about one frame of a clip, and the mask that comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..errors import InputError
from ..guidance.boxes import parse_boxes
from ..guidance.from_mask import read_mask
from ..guidance.trimap import SUBJECT_ABOVE, Trimap
from ..network import SFMNet
from ..network.finder import MAP_SIDE
from ..ops.inputs import as_masks
from ..ops.morphology import is_any
from ..ops.resample import Size, resized, size_of
from ..selection.finder import Finder
from ..selection.replay import mended
from ..selection.subject import subject_mask


@dataclass(frozen=True)
class Key:
    """Marks on one frame. With none of the three, the frame's main subject is meant.

    A `mask` or `boxes` say all that the subject is on this frame; an empty one says that it is
    absent. `guidance` corrects them, or else corrects what was followed to this frame.
    """

    guidance: Tensor | None = None
    """[h,w] or [1,h,w], as from `draw_guidance`."""
    mask: Tensor | None = None
    """Shaped likewise: any hard or soft mask in which 1 is the subject."""
    boxes: Any = None
    """As for `subject_mask`, in the frame's pixels."""

    @property
    def is_whole(self) -> bool:
        return self.mask is not None or self.boxes is not None or self.guidance is None

    @property
    def names_subject(self) -> bool:
        """Not so if it only says where the subject is not, or that it is absent."""
        if self.guidance is not None and self.guidance.amax() > SUBJECT_ABOVE:
            return True
        if self.mask is not None:
            [given] = as_masks(self.mask, "mask").cpu()
            size = size_of(given)
            return is_any(self.marks(size).imposed_on(read_mask(given, size, given.device)) > 0.5)
        boxes = parse_boxes(self.boxes)
        return self.guidance is None if boxes is None else any(boxes)

    def marks(self, size: Size) -> Trimap:
        """On the CPU, with none lost however small `size` is."""
        if self.guidance is None:
            return Trimap.read(None, size)
        [guide] = as_masks(self.guidance, "guidance").cpu()
        return Trimap.read(guide, size_of(guide)).keeping_marks(size)

    def check(self, picture: Tensor, index: int) -> None:
        if self.mask is not None and self.boxes is not None:
            raise InputError(f"Frame {index} has both a `mask` and `boxes`. Give one of them.")
        for name, plane in (("guidance", self.guidance), ("mask", self.mask)):
            if plane is not None and len(as_masks(plane, name, like=picture[None])) > 1:
                raise InputError(f"The `{name}` of frame {index} is a batch. Give one frame of it.")


def starting_frame(keys: Mapping[int, Key]) -> int:
    """Of one shot's keys, the first made that names a subject, or else the first made."""
    return max(keys, key=lambda index: keys[index].names_subject)


def whole_mask(model: SFMNet, finder: Finder, picture: Tensor, key: Key, size: Size) -> Tensor:
    """The mask of `size` that a key gives by itself, on the CPU."""
    if key.mask is None:
        found = subject_mask(model, picture, key.guidance, boxes=key.boxes, finder=finder)
        return key.marks(size).imposed_on(resized(found[0].cpu(), size))
    [given] = as_masks(key.mask, "mask").cpu()
    return corrected(finder, picture, read_mask(given, size, given.device), key)


def corrected(finder: Finder, picture: Tensor, mask: Tensor, key: Key) -> Tensor:
    """`mask`, changed round the key's marks that it contradicts and nowhere else."""
    marks, square = key.marks(size_of(mask)), key.marks((MAP_SIDE, MAP_SIDE))
    before = resized(mask, square.size).logit(eps=1e-4)
    unheeded = Trimap(square.subject & (before <= 0), square.background & (before > 0))
    if is_any(~unheeded.unknown):
        answer = finder.view(picture).ask(square, previous=before)[0]
        after = mended(before, answer, unheeded)
        changed = resized((after != before).float(), marks.size) > 0
        mask = resized(after, marks.size).sigmoid().where(changed, mask)
    return marks.imposed_on(mask.clone())
