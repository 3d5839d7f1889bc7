"""Normal maps from height maps and photos, with the same bytes from every GPU and CPU.

    normals = normalsmith.generate(heights, strength=12, blur=1.5)["normal"]
    normalsmith.convert("wall.png", "wall.ktx2", preset="bevy")
    normalsmith.inspect("rock_n.dds")["green"]

An image is a NumPy array, a Pillow image, a path, or the bytes of a file. Keywords are the options of the
`normalsmith` command, with `_` for `-`. The functions are the methods of one shared `Generator`.
"""

from ._native import __version__

__all__ = [
    "Generator",
    "Maps",
    "NormalsmithWarning",
    "__version__",
    "compare",
    "compare_formats",
    "convert",
    "encode",
    "generate",
    "inspect",
    "preview",
]


# The API is imported on first use, because NumPy would triple the start-up time of the command.
def __getattr__(name):
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _generator

    value = globals()[name] = getattr(_generator, name)
    return value


def __dir__():
    return sorted({*globals(), *__all__})
