"""The public functions, as methods of `Generator`."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._images import ImageLike, Samples, StrPath, convert_image
from ._keywords import document_options, format_options
from ._options import (
    CompareOptions,
    ConvertOptions,
    EncodeOptions,
    GenerateOptions,
    GeneratorOptions,
    InspectOptions,
    PreviewOptions,
)
from ._results import Maps, NormalsmithWarning, Record

Function = TypeVar("Function", bound=Callable[..., object])

# Limits of a generator's caches. A full cache is cleared.
MAX_JOB_COUNT, MAX_RUNTIME_COUNT = 64, 4
# The keywords of each method, by its name.
ACCEPTED_KEYWORDS: dict[str, frozenset[str]] = {}


def accept_options(options_type: Any) -> Callable[[Function], Function]:
    """Registers the keys of a TypedDict as the keywords of a method, and lists them in its docstring."""

    def register_method(method: Function) -> Function:
        keywords = ACCEPTED_KEYWORDS[method.__name__] = options_type.__optional_keys__
        method.__doc__ = document_options(method.__doc__, keywords)
        return method

    return register_method


@dataclass(frozen=True, slots=True)
class PreparedJob:
    native: _native.Job
    max_pixels: int
    map_names: list[str]


class Generator:
    """Runs any number of jobs, from any number of threads, on one device and one thread pool."""

    __module__ = "normalsmith"

    @accept_options(GeneratorOptions)
    def __init__(self, **options: Unpack[GeneratorOptions]) -> None:
        """Takes the defaults for each call, such as `backend`, `threads` or `preset`."""
        self._options = options
        self._images: dict[str, object] = {}
        self._defaults = format_options(options, ACCEPTED_KEYWORDS["__init__"], "Generator", self._images)
        self._jobs: dict[object, PreparedJob] = {}
        self._runtimes: dict[str, _native.Runtime] = {}
        # An invalid value and a missing GPU are reported here, and not by the first call.
        _native.Config([self._defaults], is_preview=False)
        self._prepare_job("inspect", {})

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), **self._options), ()

    def __repr__(self) -> str:
        return f"Generator({', '.join(f'{keyword}={value!r}' for keyword, value in self._options.items())})"

    @accept_options(GenerateOptions)
    def generate(
        self,
        image: ImageLike,
        *,
        out: NDArray[Any] | Mapping[str, NDArray[Any]] | None = None,
        **options: Unpack[GenerateOptions],
    ) -> Maps[NDArray[Any]]:
        """Returns an array for each of `maps`, from a height map, a photo or a normal map.

        An array has the shape (height, width, channels), or (height, width) if it is grey, with the top row first. Its
        samples are those of the file that `convert` writes: uint8, uint16, or float32 with `ext="exr"`.

        `out` receives the results in place of new arrays. It is an earlier result, any dict of arrays, or for a single
        map an array. Each must have the shape and the dtype of its map.
        """
        job = self._prepare_job("generate", options)
        source = convert_image(image, "image", job.max_pixels)
        targets = {} if out is None else collect_targets(out, job.map_names)
        arrays, report, messages = job.native.generate(source, targets if is_disjoint(targets, source) else {})
        if targets:
            store_results(arrays, targets)
        emit_warnings(messages)
        return Maps(arrays, report.format_json)

    @accept_options(EncodeOptions)
    def encode(self, image: ImageLike, **options: Unpack[EncodeOptions]) -> Maps[bytes]:
        """Returns the content of the file that `convert` would write for each of `maps`, in the format `ext`."""
        job = self._prepare_job("encode", options)
        files, report, messages = job.native.encode(convert_image(image, "image", job.max_pixels))
        emit_warnings(messages)
        return Maps(files, report.format_json)

    @accept_options(PreviewOptions)
    def preview(self, image: ImageLike, **options: Unpack[PreviewOptions]) -> NDArray[np.uint8]:
        """Returns a lit picture of the surface."""
        job = self._prepare_job("preview", options)
        arrays, _, messages = job.native.generate(convert_image(image, "image", job.max_pixels), {})
        emit_warnings(messages)
        return arrays.popitem()[1]

    @accept_options(ConvertOptions)
    def convert(
        self,
        source: StrPath | Iterable[StrPath],
        output: StrPath | None = None,
        *,
        recursive: bool = False,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        **options: Unpack[ConvertOptions],
    ) -> Record:
        """Reads files and writes their maps, as the command does, with its rules for existing files.

        `output` is a file, or a directory if it is an existing one, ends in `/`, or is a Path without an extension.
        By default maps are written beside each input.
        A scan of a directory takes the globs `include` and `exclude`, and descends if `recursive` is true.

        For one file it returns the command's `--json` object. For a directory or a list it returns `outputs`, all
        written paths, and `records`, the object of each input. One bad input does not stop the others: their
        errors are raised at the end, in an ExceptionGroup.
        """
        paths = list_paths(source)
        job = self._prepare_job("convert", options, output)
        globs = [[globs] if isinstance(globs, str) else list(globs) for globs in (include, exclude)]
        results, errors, messages = job.native.convert(paths, recursive, globs[0], globs[1])
        emit_warnings(messages)
        records: list[Record] = [json.loads(result) for result in results]
        if isinstance(source, str | os.PathLike) and not os.path.isdir(source):
            if errors:
                raise errors[0]
            return records[0]
        if errors:
            raise ExceptionGroup(f"{len(errors)} of {len(errors) + len(records)} inputs failed", errors)
        return {"outputs": [path for record in records for path in record["outputs"]], "records": records}

    @accept_options(InspectOptions)
    def inspect(self, image: ImageLike, **options: Unpack[InspectOptions]) -> Record:
        """Identifies an image: its `kind`, `width`, `height` and `tiles`, and a normal map's `green` and `faults`.

        It returns the object of `normalsmith inspect --json`. For a texture array or a cube map that is the object of
        the first layer, with the object of every layer in `layers`.
        """
        job = self._prepare_job("inspect", options)
        layers: list[Record] = json.loads(job.native.inspect(convert_image(image, "image", job.max_pixels)))
        return {**layers[0], "layers": layers} if "layer" in layers[0] else layers[0]

    @accept_options(CompareOptions)
    def compare(self, first: ImageLike, second: ImageLike, **options: Unpack[CompareOptions]) -> Record:
        """Measures the error between two normal maps: `mean_degrees`, `max_degrees`, and `psnr` or None if equal.

        Either may be a height map, whose normals are generated with the options.
        """
        job = self._prepare_job("compare", options)
        sources = convert_image(first, "first", job.max_pixels), convert_image(second, "second", job.max_pixels)
        record: Record = json.loads(job.native.compare(*sources))
        return record

    @accept_options(CompareOptions)
    def compare_formats(self, image: ImageLike, **options: Unpack[CompareOptions]) -> list[Record]:
        """Measures the error of each block compression `format` on an image's normals, as `compare` does."""
        job = self._prepare_job("compare_formats", options)
        records: list[Record] = json.loads(job.native.compare_formats(convert_image(image, "image", job.max_pixels)))
        return records

    def _prepare_job(
        self, method_name: str, options: Mapping[str, object], output: StrPath | None = None
    ) -> PreparedJob:
        """Returns the job for the defaults and `options`."""
        # Equal values of different types, such as True and 1, may differ in meaning.
        key: tuple[object, ...] = (method_name, output, *options.items(), *map(type, options.values()))
        try:
            job = self._jobs.get(key)
        except TypeError:
            job, key = None, ()
        if job:
            return job
        accepted, images = ACCEPTED_KEYWORDS[method_name], self._images.copy()
        layer = format_options(options, accepted, method_name, images)
        # A value such as a list is unhashable, so its text identifies the job.
        if not key and (job := self._jobs.get(key := (method_name, layer, output is None))):
            return job
        defaults = [option for option in self._defaults if option[0] in accepted]
        destination = [] if output is None else [("output", format_output(output))]
        config = _native.Config([defaults, layer, destination], is_preview=method_name == "preview")
        runtime = self._runtimes.get(config.device_key)
        if runtime is None:
            runtime = _native.Runtime(config)
            insert_bounded(self._runtimes, config.device_key, runtime, MAX_RUNTIME_COUNT)
        paths = config.linked_paths
        linked = {path: convert_image(images[path], path, config.max_pixels) for path in paths if path in images}
        job = PreparedJob(_native.Job(config, runtime, linked), config.max_pixels, config.map_names)
        # A linked image may change between calls, and the output path may become a directory.
        if output is None and not paths:
            insert_bounded(self._jobs, key, job, MAX_JOB_COUNT)
        return job


def insert_bounded(cache: dict[Any, Any], key: object, value: object, max_count: int) -> None:
    if len(cache) >= max_count:
        cache.clear()
    cache[key] = value


def emit_warnings(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, NormalsmithWarning, stacklevel=3)


def format_output(output: StrPath) -> str:
    """pathlib drops a final separator, so a path object without an extension is a directory."""
    path = os.fsdecode(output)
    is_directory = not isinstance(output, str) and not os.path.splitext(path)[1] and not os.path.exists(path)
    return os.path.join(path, "") if is_directory else path


def list_paths(source: Any) -> list[str]:
    is_list = isinstance(source, Iterable) and not isinstance(source, str | bytes | os.PathLike | np.ndarray)
    paths = list(source) if is_list else [source]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"source: expected a path, got {type(path).__name__}; `encode` takes an image in memory")
    return [os.fsdecode(path) for path in paths]


def collect_targets(out: object, map_names: list[str]) -> dict[str, NDArray[Any]]:
    """Validates the argument `out`, and returns its arrays by map."""
    if isinstance(out, np.ndarray):
        if len(map_names) > 1:
            raise ValueError(f"out: expected a dict with an array for each of {map_names}, got one array")
        out = {map_names[0]: out}
    elif not isinstance(out, dict | Mapping):
        raise TypeError(f"out: expected an array or a dict of arrays, got {type(out).__name__}")
    for name, target in out.items():
        if name not in map_names:
            raise ValueError(f"out: unexpected key {name!r}; the generated maps are {map_names}")
        if not isinstance(target, np.ndarray):
            raise TypeError(f"out[{name!r}]: expected an array, got {type(target).__name__}")
        if not target.flags.writeable:
            raise ValueError(f"out[{name!r}]: the array is read-only")
    return dict(out)


def is_disjoint(targets: dict[str, NDArray[Any]], source: object) -> bool:
    """Whether the job can write the targets while it reads the source."""
    others = [source.buffer] if isinstance(source, Samples) else []
    for target in targets.values():
        for other in others:
            if np.may_share_memory(target, other):
                return False
        others.append(target)
    return True


def store_results(arrays: dict[str, Any], targets: dict[str, NDArray[Any]]) -> None:
    """Copies the results that the job could not write to their targets, and replaces them with the targets."""
    for name, target in targets.items():
        if (array := arrays[name]) is not None:
            if target.shape != array.shape:
                raise ValueError(f"out[{name!r}]: expected shape {array.shape}, got {target.shape}")
            if target.dtype.type is not array.dtype.type:
                raise TypeError(f"out[{name!r}]: expected dtype {array.dtype}, got {target.dtype}")
    for name, target in targets.items():
        if arrays[name] is not None:
            target[...] = arrays[name]
    arrays.update(targets)


shared_generator = Generator()
generate = shared_generator.generate
encode = shared_generator.encode
preview = shared_generator.preview
convert = shared_generator.convert
inspect = shared_generator.inspect
compare = shared_generator.compare
compare_formats = shared_generator.compare_formats
