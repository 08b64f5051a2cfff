"""What the user wants of a clip, and what is known of it already."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field

from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ..comfyui_fgi_matting import InputError, Key, keys_from_marks
from ..comfyui_fgi_matting.guidance.drawing import marks_in
from ..comfyui_fgi_matting.guidance.marks import Mark
from ..comfyui_fgi_matting.ops.inputs import as_masks
from ..comfyui_fgi_matting.ops.resample import nearest


@dataclass(frozen=True)
class Wishes:
    """All that the user says of a clip's subject."""

    marks: list[Mark]
    keys: dict[int, Key]
    masks: Tensor | None
    """One for every frame, in place of keys."""

    @classmethod
    def read(cls, images: Tensor, text: str, mask: Tensor | None, mask_frame: int) -> "Wishes":
        marks = marks_in(images, text)
        masks = None if mask is None else as_masks(mask, "mask", images)
        if masks is None:
            return cls(marks, keys_from_marks(images[0], marks), None)
        if len(masks) == 1:
            if mask_frame >= len(images):
                raise InputError(
                    f"`mask_frame` is {mask_frame}, but the clip has frames 0 to {len(images) - 1}."
                )
            return cls(
                marks, keys_from_marks(images[0], marks, {mask_frame: Key(mask=masks)}), None
            )
        if len(masks) != len(images):
            raise InputError(
                f"The clip has {len(images)} frames and `mask` has {len(masks)}. Give one mask to "
                "follow, or one for every frame."
            )
        if marks:
            raise InputError("A mask for every frame takes no marks. Clear them, or give one mask.")
        return cls([], {}, masks)

    def on(self, frames: Iterable[int]) -> tuple[object, ...]:
        """Equal for equal wishes about these frames."""
        return tuple(
            (n, tuple(m for m in self.marks if m.frame == n), _digest(self.keys.get(n, Key()).mask))
            for n in frames
        )

    @property
    def whole(self) -> tuple[object, ...]:
        return self.on(self.keys), _digest(self.masks)


def _digest(masks: Tensor | None) -> int | None:
    if masks is None:
        return None
    return hash(tuple(nearest(m, (256, 256)).half().cpu().numpy().tobytes() for m in masks))


@dataclass
class Known:
    """Of one clip, for as long as its frames are in memory."""

    last_run: tuple[Wishes, tuple[int, str], Tensor] | None = None
    """Its wishes, its model and material, and its matte."""
    shots: list[range] | None = None
    followed: OrderedDict[object, Tensor] = field(default_factory=OrderedDict)


_known = WeakIdKeyDictionary()


def known_of(image: Tensor) -> Known:
    known: Known = _known.setdefault(image, Known())
    return known
