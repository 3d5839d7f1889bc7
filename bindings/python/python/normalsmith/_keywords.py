"""Converts keyword arguments to the syntax of the command line, and documents them."""

import difflib
import json
import numbers
import os
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _native

# An option's keyword, and its text. None restores the default.
Layer = tuple[tuple[str, str | None], ...]

# The library's description of each option, by keyword.
DESCRIPTORS: dict[str, dict[str, Any]] = json.loads(_native.describe_options())
# The keyword for each accepted spelling, which includes the keys of a project file.
KEYWORDS = {
    spelling: keyword
    for keyword, descriptor in DESCRIPTORS.items()
    for name in filter(None, (keyword, descriptor["alias"]))
    for spelling in (name, name.replace("_", "-"))
}


def format_options(
    options: Mapping[str, object], accepted: frozenset[str], function_name: str, images: dict[str, object]
) -> Layer:
    """Returns the text of each option. An image in memory is added to `images`, under the name that stands for it."""
    layer = []
    for name, value in options.items():
        keyword = KEYWORDS.get(name)
        if keyword is None or keyword not in accepted:
            matches = [] if keyword else difflib.get_close_matches(name, accepted, 1)
            advice = f"; did you mean {matches[0]!r}?" if matches else "; it does not apply here" if keyword else ""
            raise TypeError(f"{function_name}() got an unexpected keyword argument {name!r}{advice}")
        layer.append((keyword, None if value is None else format_value(keyword, value, images)))
    return tuple(layer)


def format_value(keyword: str, value: Any, images: dict[str, object]) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    descriptor = DESCRIPTORS[keyword]
    syntax = descriptor["value_name"]
    if descriptor["kind"] == "switch" and isinstance(value, int | np.integer) and value in (0, 1):
        value = bool(value)
    if syntax.startswith("RRGGBB"):
        return format_color(keyword, value)
    if "FILE" in syntax and not isinstance(value, numbers.Number):
        return register_image(keyword, value, images)
    if descriptor["kind"] == "path" or ("FILE" in syntax and isinstance(value, bool)):
        raise TypeError(f"{keyword}: expected {'an image' if 'FILE' in syntax else 'a path'}, got {value!r}")
    if descriptor["kind"] == "list" and isinstance(value, set | frozenset):
        value = sorted(value)
    if keyword == "pack" and is_sequence(value):
        return ",".join(format_packed_channel(index, channel, images) for index, channel in enumerate(value))
    if not is_sequence(value):
        return format_scalar(keyword, value)
    if "WxH" in syntax:
        return format_size(keyword, value)
    if keyword == "size":
        is_one_size = not isinstance(value, list) and all(isinstance(side, numbers.Number) for side in value)
        return ",".join(format_size(keyword, size) for size in ([value] if is_one_size else value))
    return ",".join(format_scalar(keyword, element) for element in value)


def is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)


def format_scalar(keyword: str, value: object) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, int | np.integer):
        return str(int(value))
    raise TypeError(f"{keyword}: expected a bool, a number, a str or a list of those, got {value!r}")


def format_size(keyword: str, size: Any) -> str:
    if not is_sequence(size):
        return format_scalar(keyword, size)
    if len(size) != 2 or any(isinstance(side, str) for side in size):
        raise ValueError(f"{keyword}: expected (width, height) in pixels, got {size!r}")
    return "x".join(format_scalar(keyword, side) for side in size)


def format_color(keyword: str, color: Any) -> str:
    """Takes 0xRRGGBB, (red, green, blue), or either with a tolerance in a list."""
    if isinstance(color, str):
        return color
    if isinstance(color, int | np.integer):
        return f"{color:06x}"
    if is_sequence(color) and len(color) == 2:
        return f"{format_color(keyword, color[0])},{format_scalar(keyword, color[1])}"
    if (
        is_sequence(color)
        and len(color) == 3
        and all(isinstance(code, int | np.integer) and 0 <= code <= 255 for code in color)
    ):
        return "".join(f"{code:02x}" for code in color)
    raise ValueError(f'{keyword}: expected "RRGGBB" or (red, green, blue) with integers from 0 to 255, got {color!r}')


def format_packed_channel(index: int, channel: Any, images: dict[str, object]) -> str:
    """Takes a name, a number, an image for its luma, or (image, channel)."""
    if isinstance(channel, str | numbers.Number):
        return format_scalar("pack", channel)
    image, name = channel if isinstance(channel, tuple) and len(channel) == 2 else (channel, "luma")
    if isinstance(image, str | os.PathLike):
        # The parser needs a separator before any comma in a path.
        return f"{os.path.join(os.curdir, image)}:{name}"
    return f"{register_image(f'pack[{index}]', image, images)}:{name}"


def register_image(keyword: str, image: object, images: dict[str, object]) -> str:
    name = f"<{keyword}>"
    images[name] = image
    return name


def document_options(docstring: str | None, keywords: Iterable[str]) -> str:
    """Appends the help of each option to the docstring of a method."""
    summary, _, body = (docstring or "").partition("\n")
    lines = [summary, textwrap.dedent(body).rstrip(), "", "Options:"]
    for keyword in filter(frozenset(keywords).__contains__, DESCRIPTORS):
        lines.append(f"    {keyword}: {DESCRIPTORS[keyword]['help']}")
    return "\n".join(lines)
