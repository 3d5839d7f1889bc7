from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeAlias, final

from numpy.typing import NDArray

from ._images import Samples

__all__ = [
    "Config",
    "Job",
    "Report",
    "Runtime",
    "__version__",
    "describe_options",
    "list_driver_variables",
    "run_command",
]

_Source: TypeAlias = Samples | str | bytes

__version__: str

@final
class Config:
    def __new__(cls, layers: Sequence[Sequence[tuple[str, str | None]]], is_preview: bool) -> Self: ...
    @property
    def device_key(self) -> str: ...
    @property
    def linked_paths(self) -> list[str]: ...
    @property
    def max_pixels(self) -> int: ...
    @property
    def map_names(self) -> list[str]: ...

@final
class Runtime:
    def __new__(cls, config: Config) -> Self: ...

@final
class Report:
    def format_json(self) -> str: ...

@final
class Job:
    def __new__(cls, config: Config, runtime: Runtime, images: Mapping[str, _Source]) -> Self: ...
    def generate(
        self, image: _Source, targets: dict[str, NDArray[Any]]
    ) -> tuple[dict[str, NDArray[Any]], Report, list[str]]: ...
    def encode(self, image: _Source) -> tuple[dict[str, bytes], Report, list[str]]: ...
    def convert(
        self, paths: list[str], recursive: bool, include: list[str], exclude: list[str]
    ) -> tuple[list[str], list[Exception], list[str]]: ...
    def inspect(self, image: _Source) -> str: ...
    def compare(self, first: _Source, second: _Source) -> str: ...
    def compare_formats(self, image: _Source) -> str: ...

def describe_options() -> str: ...
def list_driver_variables() -> list[tuple[str, str]]: ...
def run_command(arguments: list[str]) -> int: ...
