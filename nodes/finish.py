"""Nodes that each set one part of a `Finish`. They chain in any order into Compose Foreground."""

from dataclasses import replace
from typing import Any, ClassVar

from comfy_api.latest import io

from ..comfyui_fgi_matting import Edge, Finish, Framing, InputError, Outline, Shadow
from ..comfyui_fgi_matting.compositing.options import Options
from .controls import FinishLink, controls
from .host import CATEGORY


class FinishingNode(io.ComfyNode):
    title: ClassVar[str]
    part: ClassVar[str]
    record: ClassVar[type[Options]]
    about: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]]

    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="FGI" + cls.title.replace(" ", ""),
            display_name=cls.title,
            category=f"{CATEGORY}/finish",
            description=f"{cls.about} Connect it to Compose Foreground.",
            search_aliases=["FGI", "matting", "cutout", *cls.aliases],
            inputs=[
                FinishLink.Input("finish", optional=True, tooltip="From another finishing node."),
                *controls(cls.record),
            ],
            outputs=[
                FinishLink.Output("finish", tooltip="For Compose Foreground, or the next of these.")
            ],
        )

    @classmethod
    def execute(cls, finish: Finish | None = None, **options: Any) -> io.NodeOutput:
        if getattr(finish, cls.part, None):
            raise InputError(f"`finish` has been through {cls.title} already. Remove one of them.")
        part: dict[str, Any] = {cls.part: cls.record(**options)}
        return io.NodeOutput(replace(finish or Finish(), **part))


class AdjustEdge(FinishingNode):
    title, part, record = "Adjust Edge", "edge", Edge
    about = "Chokes, feathers or hardens the cut-out's matte."
    aliases = ("choke", "feather", "erode", "levels")


class FrameSubject(FinishingNode):
    title, part, record = "Frame Subject", "framing", Framing
    about = "Crops to the subject, and places it on a canvas of any size or ratio."
    aliases = ("crop to subject", "trim", "padding", "canvas", "product photo")


class AddOutline(FinishingNode):
    title, part, record = "Add Outline", "outline", Outline
    about = "Draws a smooth border round the subject, as on a sticker."
    aliases = ("sticker", "stroke", "border")


class AddShadow(FinishingNode):
    title, part, record = "Add Shadow", "shadow", Shadow
    about = "Casts a shadow behind the subject, or on the floor under it."
    aliases = ("drop shadow", "contact shadow", "product photo")


FINISHING_NODES = (AdjustEdge, FrameSubject, AddOutline, AddShadow)
