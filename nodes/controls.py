"""A node's controls, from the fields of one of the library's option records."""

from dataclasses import Field, fields
from typing import Any

from comfy_api.latest import io

from ..comfyui_fgi_matting.compositing.options import Options

FinishLink = io.Custom("FGI_FINISH")


def controls(record: type[Options], optional: tuple[str, ...] = ()) -> list[io.Input]:
    return [_control(field, field.name in optional) for field in fields(record)]


def _control(field: Field[Any], optional: bool) -> io.Input:
    rules = field.metadata
    common = {"default": field.default, "tooltip": rules["about"], "optional": optional}
    if "choices" in rules:
        return io.Combo.Input(field.name, options=list(rules["choices"]), **common)
    if field.type is not float:
        return (io.Boolean if field.type is bool else io.String).Input(field.name, **common)
    least, most = rules.get("within") or rules["slider"]
    return io.Float.Input(
        field.name, min=least, max=most, step=0.01 if most <= 10 else 0.1, **common
    )
