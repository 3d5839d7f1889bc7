from ._generator import Generator, compare, compare_formats, convert, encode, generate, inspect, preview
from ._native import __version__
from ._results import Maps, NormalsmithWarning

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
