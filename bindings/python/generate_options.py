#!/usr/bin/env python3
"""Rewrites python/normalsmith/_options.py from the option descriptors of the importable normalsmith module."""

import textwrap
from pathlib import Path
from typing import Any

from normalsmith._keywords import DESCRIPTORS

OUTPUT_PATH = Path(__file__).resolve().parent / "python/normalsmith/_options.py"
LINE_LENGTH = 120
HEADER = '''"""The keyword arguments of each function. generate_options.py writes this file from the library's option table."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from ._images import ImageLike, StrPath

# fmt: off
'''
# Each TypedDict and its bases.
CLASSES = {
    "InspectOptions": "TypedDict",
    "CompareOptions": "InspectOptions",
    "ResizeOptions": "CompareOptions",
    "PreviewOptions": "ResizeOptions",
    "GenerateOptions": "ResizeOptions",
    "EncodeOptions": "GenerateOptions",
    "ConvertOptions": "EncodeOptions",
    "GeneratorOptions": "ConvertOptions, PreviewOptions",
}
CLASS_BY_GROUP = {
    **dict.fromkeys(["Decoding", "Device"], "InspectOptions"),
    **dict.fromkeys(["Surface", "Height", "Shaping", "Conversion"], "CompareOptions"),
    "Lighting": "PreviewOptions",
    **dict.fromkeys(["Maps", "Storage"], "GenerateOptions"),
    **dict.fromkeys(["Outputs", "TileSets"], "ConvertOptions"),
}
# The options that differ from their group. `output` is a parameter of its own.
CLASS_BY_KEYWORD = {
    "output": None,
    "quality": "CompareOptions",
    "size": "ResizeOptions",
    **dict.fromkeys(["compress", "zstd", "no_zstd", "no_mips", "keep_size"], "EncodeOptions"),
    "materials": "ConvertOptions",
}


def format_type(keyword: str, descriptor: dict[str, Any]) -> str:
    kind, syntax = descriptor["kind"], descriptor["value_name"]
    if kind == "switch":
        return "bool"
    if "FILE" in syntax:
        return "ImageLike" if kind == "path" else "float | ImageLike"
    if kind == "path":
        return "StrPath"
    if keyword == "pack":
        return "str | Sequence[float | ImageLike | tuple[ImageLike, str]]"
    if choices := descriptor["choices"]:
        if kind == "list" or "," in syntax:
            return "str | Sequence[str]"
        return f"Literal[{', '.join(name if name.isdigit() else repr(name) for name in choices)}]".replace("'", '"')
    if syntax in {"S", "TEXT", "PATTERN"}:
        return "str"
    if keyword == "size" or syntax.startswith("RRGGBB"):
        return "int | str | Sequence[int | str | Sequence[int]]"
    return "float | str | Sequence[float | str]" if "," in syntax or "WxH" in syntax else "float | str"


def format_member(keyword: str, descriptor: dict[str, Any]) -> str:
    sentences = [f"{descriptor['help']}.", descriptor["details"]]
    if descriptor["choices"] and "Literal" not in format_type(keyword, descriptor):
        sentences.append(f"Values: {', '.join(descriptor['choices'])}.")
    if descriptor["range"]:
        sentences.append("Range: {:g} to {:g}.".format(*descriptor["range"]))
    if descriptor["default"]:
        sentences.append(f"Default: {descriptor['default']}.")
    text = f'"""{" ".join(filter(None, sentences))}"""'
    docstring = textwrap.fill(text, LINE_LENGTH, initial_indent="    ", subsequent_indent="    ")
    members = f"    {keyword}: {format_type(keyword, descriptor)} | None\n{docstring}\n"
    if alias := descriptor["alias"]:
        members += f'    {alias}: {format_type(keyword, descriptor)} | None\n    """Another name for `{keyword}`."""\n'
    return members


def format_module() -> str:
    members = dict.fromkeys(CLASSES, "")
    for keyword, descriptor in DESCRIPTORS.items():
        if class_name := CLASS_BY_KEYWORD.get(keyword, CLASS_BY_GROUP[descriptor["group"]]):
            members[class_name] += format_member(keyword, descriptor)
    classes = [
        f"class {name}({bases}, total=False):\n{members[name] or '    pass' + chr(10)}"
        for name, bases in CLASSES.items()
    ]
    return "\n\n".join([HEADER, *classes])


if __name__ == "__main__":
    OUTPUT_PATH.write_text(format_module(), encoding="utf-8")
