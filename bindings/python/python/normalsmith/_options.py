"""The keyword arguments of each function. generate_options.py writes this file from the library's option table."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from ._images import ImageLike, StrPath

# fmt: off


class InspectOptions(TypedDict, total=False):
    raw_size: float | str | Sequence[float | str] | None
    """Dimensions of a .raw, .r16 or .r32 file. Default: inferred."""
    raw_type: Literal["u8", "u16", "i16", "f32"] | None
    """Sample type of a raw file. Default: inferred."""
    raw_big_endian: bool | None
    """Read the samples of a raw file as big-endian."""
    no_auto_orient: bool | None
    """Ignore the EXIF orientation."""
    max_pixels: float | str | None
    """Maximum pixel count of an input; a larger image is rejected from its header. Default: 2147483648."""
    backend: Literal["auto", "cpu", "gpu"] | None
    """Compute backend; `auto` uses a hardware GPU where it is faster, and `gpu` accepts any adapter. Default: auto, or
    gpu if an adapter is specified."""
    adapter: str | None
    """Use the GPU adapter whose description contains this text."""
    threads: float | str | None
    """Maximum number of CPU threads. Default: one per core."""
    tile_size: float | str | None
    """Maximum width and height that are processed at once, in pixels."""
    vectors: Literal["baseline", "avx2", "widest"] | None
    """Widest SIMD instruction set that the CPU backend may use. Default: widest."""


class CompareOptions(InspectOptions, total=False):
    style: Literal["photo", "sprite", "pixel-art"] | None
    """Defaults for a kind of picture. It sets the strength, the shaping and the parameters of the other maps, for any
    resolution. Explicit options take precedence."""
    strength: float | str | Sequence[float | str] | None
    """Height of white above black, in pixels or as in 1%. A percentage is relative to the image width. Two values are
    for x and y. The ground scale of a terrain file replaces the default. Range: 0 to 100000. Default: 6."""
    span: float | str | None
    """Width of the terrain in world units; with `relief`, it replaces `strength`."""
    relief: float | str | None
    """Height of white, in the units of `span`."""
    blur: float | str | None
    """Standard deviation of a Gaussian blur, in pixels. Range: 0 to 256. Default: 0."""
    kernel: Literal["scharr", "sobel", "prewitt", "central"] | None
    """Gradient kernel. Default: scharr."""
    edge: str | Sequence[str] | None
    """Border mode. How texels past the borders are addressed. Two values are for x and y. `auto` selects `wrap` on an
    axis that tiles seamlessly, else `extend`. Values: auto, wrap, clamp, mirror, extend. Default: auto."""
    cells: float | str | Sequence[float | str] | None
    """Cell size of an atlas, in pixels; each cell is processed as a separate image."""
    cell_margin: float | str | None
    """Pixels between the borders of an atlas and its cells. Range: 0 to 65535. Default: 0."""
    cell_spacing: float | str | None
    """Pixels between adjacent cells of an atlas. Range: 0 to 65535. Default: 0."""
    shape: Literal["luma", "learned"] | None
    """Source of a picture's surface. With `luma`, brightness is height. With `learned`, a built-in network predicts the
    relief of a photo, and the strength does not depend on the resolution. Default: luma."""
    channel: Literal["luma", "r", "red", "g", "green", "b", "blue", "a", "alpha", "terrarium", "terrain-rgb"] | None
    """Channel that stores the height. `terrarium` and `terrain-rgb` decode the RGB of those elevation tiles to metres.
    Default: luma."""
    invert: bool | None
    """Invert the height, so that dark is high."""
    alpha: Literal["auto", "mask", "ignore"] | None
    """Whether alpha 0 marks a hole (mask) or alpha is unrelated data (ignore). Default: auto."""
    no_data: float | str | None
    """Nodata value: the stored sample that marks a hole. Default: from the file's metadata."""
    color_key: int | str | Sequence[int | str | Sequence[int]] | None
    """Color that marks a hole, such as a sprite's background. The tolerance is in 8-bit codes. By default it is 0, or
    fitted to the noise of lossy compression."""
    range: float | str | Sequence[float | str] | None
    """Range of float or signed heights that an integer output channel spans. Default: minimum to maximum."""
    deterrace: float | str | None
    """Remove the quantization terraces of a coarse height map, preserving its edges. The value is the height of one
    terrace, in stored units. Without a value it is one integer code."""
    levels: float | str | Sequence[float | str] | None
    """Heights to stretch to black and white; `auto` clips 0.5% of the texels at each end. LO and HI are 0 to 1, stored
    codes, or float heights. `auto,4` stretches by a factor of at most 4."""
    lower_color: int | str | Sequence[int | str | Sequence[int]] | None
    """Color to lower below every other, such as mortar, whatever its brightness. The tolerance is in 8-bit codes. By
    default it is fitted to the image."""
    seamless: bool | None
    """Remove the step between opposite borders, so that every map tiles."""
    detail: float | str | Sequence[float | str] | None
    """Gains of three frequency bands of the height; 1,1,0 removes a photo's uneven lighting. Range: 0 to 8."""
    bevel: float | str | None
    """Radius of a rounded bevel along a sprite's transparent texels, in pixels. Range: 0 to 512."""
    bevel_border: bool | None
    """Also bevel along the borders of the image or cell, for a tightly cropped sprite."""
    bevel_blur: float | str | None
    """Standard deviation of a blur of the bevel only, which softens ridges from a jagged outline. Range: 0 to 256.
    Default: 0."""
    height_layer: ImageLike | None
    """Image of height offsets to add to the surface, as the studio paints them. It has the input's size. Grey 128 adds
    nothing, and each 8-bit code adds one pixel, whatever the strength."""
    blend: ImageLike | None
    """Detail map to blend over the result: a normal map, or a height map at the same strength."""
    blend_repeat: float | str | Sequence[float | str] | None
    """Repeat count of the detail map; two values are for x and y. Range: 1 to 256. Default: 1."""
    blend_input: Literal["auto", "height", "normal"] | None
    """Content type of the detail map. Default: auto."""
    blend_green: Literal["up", "gl", "opengl", "down", "dx", "directx"] | None
    """Y-axis convention of the detail map: up (OpenGL) or down (DirectX). Default: detected."""
    input: Literal["auto", "height", "normal"] | None
    """Content type of the input. Normals are generated from a height map or a photo. A normal map is converted.
    Default: auto."""
    input_swizzle: str | None
    """Channel layout of an input normal map, in the syntax of `swizzle`. Default: detected."""
    input_green: Literal["up", "gl", "opengl", "down", "dx", "directx"] | None
    """Y-axis convention of an input normal map: up (OpenGL) or down (DirectX). Default: from its pixels, metadata or
    file name."""
    unknown_green: Literal["fail", "up", "gl", "opengl", "down", "dx", "directx"] | None
    """Y-axis convention to assume when detection is inconclusive. Default: up."""
    input_faults: str | Sequence[str] | None
    """Encoding faults to repair in an input normal map. Values: gamma, inverse-gamma, darkened, full-range-z, not-unit,
    none. Default: detected."""
    scale: float | str | None
    """Multiplier for the slopes. Range: 0 to 1000. Default: 1."""
    z_factor: float | str | None
    """Another name for `scale`."""
    renormalize: bool | None
    """Normalize to unit length where the codes would otherwise be copied unchanged."""
    quality: Literal["fast", "normal", "best"] | None
    """Effort level of block and lossless compression. Default: normal."""


class ResizeOptions(CompareOptions, total=False):
    size: int | str | Sequence[int | str | Sequence[int]] | None
    """Output size: WxH, the longer side as in 1024 or 2k, or a percentage. Slopes are preserved. With several sizes,
    all come from one decode, and derived names end in _{size}. Default: the input's."""


class PreviewOptions(ResizeOptions, total=False):
    light: float | str | Sequence[float | str] | None
    """Light direction in degrees; azimuth 0 is from the right and 90 is from the top. Default: 135,30."""
    albedo: ImageLike | None
    """Albedo texture; its alpha is coverage if it outlines a shape, else gloss."""
    shininess: float | str | None
    """Specular exponent, an integer. Range: 1 to 4096. Default: 32."""


class GenerateOptions(ResizeOptions, total=False):
    maps: str | Sequence[str] | None
    """Output maps. All are generated from one decode of the input. `ao` is ambient occlusion. `orm` packs ao, roughness
    and metallic, and `mask` is the mask map of Unity. `all` is every map that is not packed. Values: normal, height,
    cavity, roughness, ao, curvature, smoothness, metallic, orm, mask, packed, all. Default: normal."""
    pack: str | Sequence[float | ImageLike | tuple[ImageLike, str]] | None
    """Channels of the map `packed`, from red to alpha. Each is a grey map, a number from 0 to 1, or FILE:CHANNEL with
    r, g, b, a or luma. The prefix 1- inverts it, as in `height,1-ao,0,gloss.png:g`. Without `maps`, only this map is
    written."""
    metallic: float | ImageLike | None
    """Metallic value: a constant, or a texture file. Range: 0 to 1. Default: 0."""
    curvature_radius: float | str | None
    """Standard deviation of the blur of the normals that curvature is measured from. Range: 0 to 256. Default: 1."""
    curvature_gain: float | str | None
    """Contrast of the curvature map. Range: 0 to 1e+06. Default: 2."""
    cavity_radius: float | str | None
    """Standard deviation of the blur that cavity depth is measured from. Range: 0 to 256. Default: 8."""
    cavity_gain: float | str | None
    """Darkening of the cavity map per unit of depth. Range: 0 to 1e+06. Default: 4, or fitted to a terrain."""
    roughness_radius: float | str | None
    """Standard deviation of the neighborhood whose normal variance adds roughness. Range: 0 to 256. Default: 2."""
    roughness_base: float | ImageLike | None
    """Roughness of a flat surface: a constant, or a texture file. Range: 0 to 1. Default: 0.5."""
    ao_radius: float | str | None
    """Horizon search radius of ambient occlusion, in pixels. Range: 0 to 256. Default: 32."""
    ao_depth: float | str | None
    """Height multiplier for ambient occlusion, applied on top of the strength. Range: 0 to 1e+06. Default: 4, or fitted
    to a terrain."""
    ao_blur: float | str | None
    """Standard deviation of a Gaussian blur of the surface, for ambient occlusion only. Range: 0 to 256. Default: 0."""
    preset: Literal["bevy", "blender", "gltf", "godot", "source", "threejs", "torque", "unity", "unity-runtime", "unreal"] | None
    """Engine preset. It stores each map in the channels and the format that the engine reads, and rejects what it would
    misread."""
    ext: Literal["png", "tga", "tif", "exr", "dds", "ktx2", "astc"] | None
    """File format. It applies to derived names. The extension of an output file takes precedence. Default: png."""
    green: Literal["up", "gl", "opengl", "down", "dx", "directx"] | None
    """Output y-axis convention: up (OpenGL) or down (DirectX). Default: up."""
    flip_x: bool | None
    """Negate x, so that red points left."""
    swizzle: str | None
    """Channel layout of the normal map. Two to four of x y z h a 0 1 for R, G, B and A, where h is the height and a is
    the input's alpha. Or one of dxt5nm, gggr, xgxr, ogxr, xgbr and rrrg. Default: xyz."""
    bits: Literal[8, 16] | None
    """Bits per channel. A height map, or an uncompressed conversion of a normal map, defaults to 16 if the input has
    more than 8. Default: 8."""


class EncodeOptions(GenerateOptions, total=False):
    compress: Literal["none", "bc1", "dxt1", "bc2", "dxt3", "bc3", "dxt5", "bc5", "ati2", "bc7", "astc", "eac", "uastc"] | None
    """Block compression format in DDS and KTX2. The bc formats are for desktop GPUs, and astc and eac for mobile ones.
    A loader transcodes uastc for either. Default: bc5, or bc3 for four channels."""
    zstd: bool | None
    """Supercompress KTX2 with Zstandard, which is the default for uastc."""
    no_zstd: bool | None
    """Do not supercompress uastc."""
    no_mips: bool | None
    """Write no mipmaps to DDS and KTX2."""
    keep_size: bool | None
    """Write partial blocks instead of resampling to a multiple of 4 pixels."""


class ConvertOptions(EncodeOptions, total=False):
    name: str | None
    """Pattern for derived file names, with the placeholders {stem}, {map} and {size}. {suffix} is the suffix of the map
    in Unreal Engine: `T_{stem}_{suffix}` gives `T_Rock_N` and `T_Rock_ORM`. Default: {stem}_{map}."""
    base: StrPath | None
    """Mirror the tree below this directory in the output directory, for named and listed files too."""
    overwrite: bool | None
    """Replace existing files that have a derived name. Inputs are never replaced, nor are height maps that normalsmith
    did not write or that were edited since."""
    skip_existing: bool | None
    """Skip outputs that exist, and generate only the missing ones."""
    in_place: bool | None
    """Let a converted normal map replace its input. Repeating the command leaves the file unchanged."""
    materials: bool | None
    """Treat files such as Rock_Color, Rock_Displacement and Rock_NormalGL as one material, Rock. Each map comes from
    its best source, and a supplied roughness, ambient occlusion or metallic map is used."""
    tileset: bool | None
    """Process the inputs named NAME_xX_yY as the tiles of one surface."""
    tile_overlap: float | str | None
    """Number of rows or columns that adjacent tiles share. Default: 1 if all facing borders are equal, else 0."""
    tile_origin: Literal["top", "bottom"] | None
    """Row of tiles that has the lowest Y in its names. Default: from the georeference or the borders."""


class GeneratorOptions(ConvertOptions, PreviewOptions, total=False):
    pass
