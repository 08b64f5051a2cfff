"""The SFM U-Net of "Deep Image Matting with Flexible Guidance Input"."""

import sys

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import Architecture
from .decoder import Decoder
from .encoder import Encoder
from .fusion import SemanticFusion
from .heads import ColourHead, TanhHead
from .layers import Conv
from .palette import palette_cues, palette_of
from .prior import Prior
from .selector import Selector

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class SFMNet(nn.Module):
    """Every method takes `image` [B,3,H,W] in 0..1 and `guidance` [B,1,H,W] of 0, 0.5 and 1."""

    allowed_bytes = sys.maxsize
    """The most working memory that a host which shares out the device lets it take."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = Encoder(architecture)
        self.fusion = SemanticFusion(architecture)
        self.decoder = Decoder(architecture)
        self.head = (
            ColourHead(architecture) if architecture.colour_model else TanhHead(architecture)
        )
        self.selector = Selector(architecture) if architecture.selector else None
        self.prior = Prior(architecture) if architecture.prior else None

    def forward(
        self,
        image: Tensor,
        guidance: Tensor,
        mask: Tensor | None = None,
        palette: Tensor | None = None,
    ) -> Tensor:
        """Raw alpha [B,1,H,W] in fp32. H and W must be multiples of `STRIDE`.

        `mask` is an earlier estimate of alpha, of any quality. Only a network with a `prior` sees it.
        `palette` is that of the whole picture, if this is a part of one.
        """
        fold = self.architecture.fold
        pixels = self._normalised(image, guidance)
        pixels = pixels.unflatten(2, (-1, fold)).unflatten(1, (-1, fold)).transpose(2, 3)
        pixels = pixels.flatten(3).permute(0, 3, 1, 2)
        more = []
        if self.architecture.palette:
            palette = palette_of(image, guidance) if palette is None else palette
            more.append(palette_cues(image, palette, fold))
        inputs = self.head.prepare(pixels, *more)
        if mask is None or self.prior is None:
            return self._decoded(*inputs)[0]
        own, features = self._decoded(*inputs, *self.prior.reader(mask, pixels))
        return self.prior.reconciler(own, mask, features)

    def _decoded(
        self,
        pixels: Tensor,
        texture: Tensor,
        early: Tensor | None = None,
        late: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Alpha, and the decoder's features that it was made from."""
        stem, pyramid = self.encoder(pixels, early)
        features = self.decoder(self.fusion(pyramid), pyramid[0], stem, texture)
        features = features if late is None else features + late
        return F.pixel_shuffle(self.head(features, texture), self.architecture.fold), features

    def select(self, image: Tensor, guidance: Tensor) -> Tensor:
        """Logits [B,1,H/2,W/2] of the subject, for H and W that are multiples of 32."""
        if self.selector is None:
            raise TypeError("this architecture has no selector")
        marks = torch.cat([guidance > 0.75, guidance < 0.25], dim=1).to(image.dtype)
        # A halo makes a click large enough for the encoder to notice.
        halo = F.conv2d(2 * guidance - 1, guidance.new_ones(1, 1, 7, 7), padding=3).clamp(-1, 1)
        guidance = (guidance + 0.35 * halo).clamp(0, 1)
        # Repeating each pixel across the fold lets the encoder see the picture at the size given.
        plain, count = self._normalised(image, guidance), self.architecture.fold**2
        no_cues = plain.new_zeros(*plain.shape[:3], self.architecture.input_width - 4 * count)
        pixels = torch.cat([*[plain] * count, no_cues], dim=3).permute(0, 3, 1, 2)
        _, pyramid = self.encoder(pixels, deep=True)
        return self.selector(self.fusion(pyramid), pyramid, image, marks)

    def fuse(self) -> None:
        """Fold batch norm into the convolutions, for inference."""
        for module in self.eval().modules():
            if isinstance(module, Conv):
                module.fuse()

    def _normalised(self, image: Tensor, guidance: Tensor) -> Tensor:
        """[B,H,W,4] in the weights' dtype."""
        # The authors feed guidance as 0, 1, 2. Centred, "unknown" leaves ImageNet features alone.
        centre = 0.5 if self.architecture.colour_model else 0.0
        pixels = torch.cat([image.permute(0, 2, 3, 1), guidance.permute(0, 2, 3, 1)], dim=3)
        # Whole rows of constants keep the arithmetic vectorised; four at a time is far slower.
        rows = torch.tensor([(*IMAGENET_MEAN, centre), (*IMAGENET_STD, 0.5)], dtype=pixels.dtype)
        rows = rows.to(pixels.device, non_blocking=pixels.is_cuda)
        mean, std = rows[:, None].repeat(1, pixels.shape[2], 1)
        return pixels.sub_(mean).div_(std).to(next(self.parameters()).dtype)
