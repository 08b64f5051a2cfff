"""Building the network that a run starts from, and the plain one that it ends with."""

import copy
import pkgutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torch.nn.utils.parametrizations import spectral_norm

from comfyui_fgi_matting.errors import InputError
from comfyui_fgi_matting.network import PRESETS, Architecture, SFMNet
from comfyui_fgi_matting.network.encoder import Encoder
from comfyui_fgi_matting.network.layers import Conv, Residual
from comfyui_fgi_matting.network.prior import Prior
from comfyui_fgi_matting.network.weights import SHIPPED, read_weights

from ..config import Config
from ..examples.gca import GCA

IMAGENET = "resnet34d.ra2_in1k"


def starting_network(
    config: Config, state: dict[str, Tensor] | None = None
) -> tuple[nn.Module, list[dict[str, Any]]]:
    """The network, and the recipe of the runs that have already trained it.

    With a checkpoint's `state`, it has the shape to take that.
    """
    recipe: list[dict[str, Any]] = []
    if config.network or config.init in ("imagenet", "scratch"):
        network = (
            _imported(config.network)
            if config.network
            else SFMNet(_changed(PRESETS[config.preset], config))
        )
        if config.network and not isinstance(network, GCA):
            return network, recipe
        _initialise(network)
        if config.init == "imagenet":
            _start_from_imagenet(network)
    else:
        weights = read_weights(SHIPPED if config.init == "shipped" else Path(config.init))
        network, recipe = weights.network, weights.recipe
        if (
            config.masked
            and config.crops
            and network.architecture.colour_model
            and not network.prior
        ):
            network.architecture = replace(network.architecture, prior=True)
            network.prior = Prior(network.architecture)
        has = network.architecture
        base = has if config.preset == Config().preset else PRESETS[config.preset]
        if _changed(base, config) != has:
            raise InputError(
                f"The weights {config.init!r} do not have the architecture asked for. "
                "Use --init imagenet, or leave the preset and architecture out."
            )
    if state and isinstance(network, SFMNet):
        network = _as_begun(network, state)
    if config.spectral_norm:
        for module in _convs(network):
            if (
                module.conv.groups == 1
                and module is not network.head.out
                and module.conv.weight.any()
            ):
                spectral_norm(module.conv, dim=0)
    return network, recipe


def _as_begun(network: SFMNet, state: dict[str, Tensor]) -> SFMNet:
    """A run keeps the shape that it began with, though an earlier release gave it other parts."""

    def parts(prefix: str) -> int:
        return len(
            {name.removeprefix(prefix).split(".")[0] for name in state if name.startswith(prefix)}
        )

    first = next(
        t for name, t in state.items() if name.startswith("encoder.stem1.") and t.ndim == 4
    )
    shape = replace(
        network.architecture,
        blocks=tuple(parts(f"encoder.stages.{stage}.") for stage in range(4)),
        selector_blocks=tuple(parts(f"encoder.deeper.{stage}.") for stage in range(4)),
        overview=parts("selector.overview.") > 0,
        prior=parts("prior.") > 0,
        palette=False,
    )
    shape = replace(shape, palette=first.shape[1] > shape.input_width)
    return network if shape == network.architecture else SFMNet(shape)


def without_spectral_norm(network: SFMNet) -> SFMNet:
    """A copy whose weights have the normalisation worked in."""
    plain = SFMNet(network.architecture)
    state = copy.deepcopy(network.state_dict())
    for name, module in network.eval().named_modules():
        if parametrize.is_parametrized(module):
            state[f"{name}.weight"] = module.weight
    plain.load_state_dict({name: state[name] for name in plain.state_dict()})
    return plain


def _changed(base: Architecture, config: Config) -> Architecture:
    try:
        shape = base.changed(config.architecture)
    except TypeError as error:
        raise InputError(
            f"The [architecture] table has a key that does not exist: {error}"
        ) from error
    if shape.narrowing not in (1, 2, 4, 8, 16, 32):
        raise InputError(f"`narrowing` must divide 32, and {shape.narrowing!r} does not.")
    return replace(
        shape,
        prior=shape.prior and shape.colour_model,
        palette=shape.palette and shape.colour_model,
        selector_blocks=shape.selector_blocks if shape.selector else Architecture.selector_blocks,
    )


def _imported(name: str) -> Any:
    try:
        build = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The network {name!r} cannot be imported: {error}") from error
    return build()


def _convs(module: nn.Module) -> list[Conv]:
    return [part for part in module.modules() if isinstance(part, Conv)]


@torch.no_grad()
def _initialise(network: SFMNet | GCA) -> None:
    """Keep the signal's size through the layers, since `small` has no norm to restore it."""
    for module in _convs(network):
        conv = module.conv
        taps = 4 if conv.transposed else conv.kernel_size[0] ** 2
        gain = 1 if conv.groups > 1 else 1.3
        nn.init.normal_(conv.weight, std=gain / (taps * conv.in_channels / conv.groups) ** 0.5)
        if conv.bias is not None:
            conv.bias.zero_()
    for block in network.modules():
        if isinstance(block, Residual):
            norm = block.second.norm
            (norm.weight if isinstance(norm, nn.BatchNorm2d) else block.second.conv.weight).mul_(
                0.1
            )
    network.head.out.conv.weight.mul_(0.02)
    if isinstance(network, GCA):
        return
    if network.prior:
        network.prior = Prior(network.architecture)
    if network.selector:
        network.selector.out.conv.weight.mul_(0.1)
        if network.selector.overview:
            network.selector.overview.out.conv.weight.mul_(0.1)


@torch.no_grad()
def _start_from_imagenet(network: SFMNet | GCA) -> None:
    if network.architecture.narrowing > 1:
        raise InputError("ImageNet's weights do not fit a narrowed network. Use --init scratch.")
    import timm  # slow to import, and only needed here

    source: Any = timm.create_model(IMAGENET, pretrained=True).eval()
    encoder, stem = network.encoder, source.conv1
    # Each folded pixel gets its share of the colour filters. Guidance and cues start with no effect.
    count = network.architecture.fold**2
    extra = network.architecture.input_width - 4 * count
    with_guidance = nn.functional.pad(stem[0].weight, (0, 0, 0, 0, 0, 1))
    stem[0].weight = nn.Parameter(
        nn.functional.pad(with_guidance.repeat(1, count, 1, 1) / count, (0, 0, 0, 0, 0, extra))
    )
    _copy(encoder.stem1, stem[0], stem[1])
    _copy(encoder.stem2, stem[3], stem[4])
    _copy(encoder.stem3, stem[6], source.bn1)
    layers = (source.layer1, source.layer2, source.layer3, source.layer4)
    for stage, deeper, layer in zip(encoder.stages, encoder.deeper, layers, strict=True):
        for block, original in zip([*stage.children(), *deeper.children()], layer, strict=False):
            first, second, *skip = _convs(block)
            _copy(first, original.conv1, original.bn1)
            _copy(second, original.conv2, original.bn2)
            if skip:
                _copy(skip[0], *original.downsample[1:])
    if not network.architecture.batch_norm:
        _rebalance(encoder)


def _rebalance(encoder: Encoder) -> None:
    """Even out the sizes that folding the norms leaves, so that one learning rate suits all layers.

    ReLU passes a factor through, so the features only become 8 times smaller, near unit size.
    """
    encoder.stem1.conv.weight /= 8
    for module in _convs(encoder):
        module.get_parameter("conv.bias").div_(8)
    for block in encoder.modules():
        if isinstance(block, Residual):
            for tensor in block.first.parameters():
                tensor.mul_(2)
            block.second.conv.weight /= 2


def _copy(target: Conv, conv: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
    if isinstance(target.norm, nn.BatchNorm2d):
        target.conv.weight.copy_(conv.weight)
        target.norm.load_state_dict(norm.state_dict())
    else:
        target.conv.load_state_dict(fuse_conv_bn_eval(conv, norm).state_dict())
