"""The finishing flags, each of which is a field of one of the library's option records."""

import argparse
import re
from dataclasses import fields
from typing import Any, TypeVar

from ..compositing.options import Edge, Finish, Framing, Options, Outline, Scene, Shadow
from ..errors import InputError

Record = TypeVar("Record", bound=Options)

FLAGS: dict[type[Options], dict[str, str]] = {
    Scene: {"blur": "--blur", "fit": "--fit", "light_wrap": "--light-wrap"},
    Edge: {
        "choke": "--choke",
        "feather": "--feather",
        "black_point": "--black-point",
        "white_point": "--white-point",
    },
    Framing: {"crop": "--crop", "padding": "--pad", "size": "--size"},
    Outline: {"width": "--outline", "colour": "--outline-colour"},
    Shadow: {
        "kind": "--shadow",
        "opacity": "--shadow-opacity",
        "softness": "--shadow-softness",
        "distance": "--shadow-distance",
        "angle": "--shadow-angle",
    },
}


def add_finish_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("finishing")
    group.add_argument(
        "--background",
        metavar="COLOUR|FILE|blur",
        help="What goes behind the subject. Without it, nothing does.",
    )
    for record, flags in FLAGS.items():
        for field in (field for field in fields(record) if field.name in flags):
            rules: dict[str, Any] = {"metavar": field.name.upper()}
            if field.type is bool:
                rules = {"action": "store_true", "default": None}
            elif field.type is float:
                rules = {"type": float, "metavar": "N"}
            elif "choices" in field.metadata:
                rules = {"choices": field.metadata["choices"]}
            group.add_argument(flags[field.name], help=field.metadata["about"], **rules)


def finish_of(options: argparse.Namespace) -> Finish:
    """Each part is there if any of its flags is."""

    def part(record: type[Record], **usual: Any) -> Record | None:
        return record_of(record, options, **usual) if _given(record, options) else None

    return Finish(part(Edge), part(Framing, crop=False, padding=0), part(Outline), part(Shadow))


def record_of(record: type[Record], options: argparse.Namespace, **usual: Any) -> Record:
    try:
        return record(**usual | _given(record, options))
    except InputError as error:
        flags = FLAGS[record]
        message = re.sub(r"`(\w+)`", lambda name: flags.get(name[1], name[1]), str(error))
        raise InputError(message) from error


def _given(record: type[Options], options: argparse.Namespace) -> dict[str, Any]:
    flags = FLAGS[record].items()
    values = {name: getattr(options, flag[2:].replace("-", "_")) for name, flag in flags}
    return {name: value for name, value in values.items() if value is not None}
