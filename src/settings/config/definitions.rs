//! The option table: each option's key, help, type, range and default. `macros.rs` documents the syntax.

use std::num::NonZero;
use std::path::PathBuf;

use super::macros::{define_options, option_key};
use super::pack::ChannelList;
use super::structured_values::{DetailGains, FaultList, HeightRange, LevelBounds, MapList, SizeList, TerraceStep};
use super::value_types::{
    Array, Dimensions, Enum, Extension, FilePath, Number, NumberOrFile, Optional, OrNamedNone, Parsed, PerAxis, Pixels,
    Switch, ValueType,
};
use super::{ConfigLayer, NumberOrPath, OptionDescriptor, OptionGroup};
use crate::settings::{
    Alpha, Backend, Blend, Channel, ColorRange, Compression, Detail, Export, Faults, Kernel, Kind, Length, Levels,
    Lighting, Map, Metallic, Occlusion, Options, OutputSize, PackedChannel, Preset, Roughness, Settings, Shape,
    Shaping, Step, Strength, Style, TileOrigin,
};
use crate::simd::Vectors;
use crate::types::{Container, Depth, Edge, Green, Quality, SampleType, SettingError, Size, Swizzle};

const OPTIONAL_NUMBER: Optional<Parsed> = Optional(Parsed("a number"));
const OPTIONAL_COUNT: Optional<Parsed> = Optional(Parsed("a positive integer"));
const OPTIONAL_SIZE: Optional<Dimensions> = Optional(Dimensions);
const OPTIONAL_SWIZZLE: Optional<Parsed> =
    Optional(Parsed("two to four of x y z h a 0 1, or one of dxt5nm, gggr, xgxr, ogxr, xgbr, rrrg"));
const OPTIONAL_COLOR: Optional<Parsed> = Optional(Parsed(ColorRange::SYNTAX));
const ENUM_OR_AUTO: OrNamedNone = OrNamedNone("auto", "Auto");
const BLUR_SIGMA: Pixels = Pixels(Settings::MAX_BLUR);

define_options! {
    Outputs {
        /// Output file or directory
        ///
        /// It is a directory if it is an existing one or ends in /. An existing output file is replaced. Missing
        /// directories are created. - is stdout, in the format of `ext`.
        output: Option<PathBuf> as Optional(FilePath) => default(None),
        [with_value_name("PATH"), with_default_help("beside the input"), mark_common()];
        /// Pattern for derived file names, with the placeholders {stem}, {map} and {size}
        ///
        /// {suffix} is the suffix of the map in Unreal Engine: `T_{stem}_{suffix}` gives `T_Rock_N` and `T_Rock_ORM`.
        name: String as Parsed("a pattern") => default("{stem}_{map}".to_owned()), [with_value_name("PATTERN")];
        /// Output size: WxH, the longer side as in 1024 or 2k, or a percentage
        ///
        /// Slopes are preserved. With several sizes, all come from one decode, and derived names end in _{size}.
        size: Vec<OutputSize> as SizeList => default(Vec::new()),
        [with_value_name("SIZE[,SIZE]"), with_default_help("the input's")];
        /// Mirror the tree below this directory in the output directory, for named and listed files too
        base: Option<PathBuf> as Optional(FilePath) => default(None), [with_value_name("DIR"), require("output")];
        /// Replace existing files that have a derived name
        ///
        /// Inputs are never replaced, nor are height maps that normalsmith did not write or that were edited since.
        overwrite: bool as Switch => default(false), [conflict_with("skip-existing"), mark_common()];
        /// Skip outputs that exist, and generate only the missing ones
        skip_existing: bool as Switch => default(false), [];
        /// Let a converted normal map replace its input
        ///
        /// Repeating the command leaves the file unchanged.
        in_place: bool as Switch => default(false), [conflict_with("tileset")];
    }
    Surface {
        /// Defaults for a kind of picture
        ///
        /// It sets the strength, the shaping and the parameters of the other maps, for any resolution. Explicit options
        /// take precedence.
        style: Option<Style> as Optional(Enum) => settings.style, [with_value_name("NAME"), mark_common()];
        /// Height of white above black, in pixels or as in 1%
        ///
        /// A percentage is relative to the image width. Two values are for x and y. The ground scale of a terrain file
        /// replaces the default.
        strength: Option<[Length; 2]> as Optional(PerAxis(Pixels(Strength::MAX))) => default(None),
        [with_value_name("PX[,PX]"), with_default_help(Strength::DEFAULT_PIXELS), mark_common()];
        /// Width of the terrain in world units; with `relief`, it replaces `strength`
        span: Option<f64> as OPTIONAL_NUMBER => default(None),
        [with_value_name("L"), require("relief"), conflict_with("strength")];
        /// Height of white, in the units of `span`
        relief: Option<f64> as OPTIONAL_NUMBER => default(None),
        [with_value_name("H"), require("span"), conflict_with("strength")];
        /// Standard deviation of a Gaussian blur, in pixels
        blur: Length as BLUR_SIGMA => settings.blur, [with_value_name("SIGMA"), mark_common()];
        /// Gradient kernel
        kernel: Kernel as Enum => settings.kernel, [with_value_name("K")];
        /// Border mode
        ///
        /// How texels past the borders are addressed. Two values are for x and y. `auto` selects `wrap` on an axis that
        /// tiles seamlessly, else `extend`.
        edge: [Option<Edge>; 2] as PerAxis(ENUM_OR_AUTO) => settings.edge,
        [with_value_name("MODE[,MODE]"), mark_common()];
        /// Cell size of an atlas, in pixels; each cell is processed as a separate image
        cells: Option<Size> as OPTIONAL_SIZE => settings.cells, [with_value_name("N|WxH")];
        /// Pixels between the borders of an atlas and its cells
        cell_margin: u32 as Number(0..=u32::from(u16::MAX)) => settings.cell_margin,
        [with_value_name("PX"), require("cells")];
        /// Pixels between adjacent cells of an atlas
        cell_spacing: u32 as Number(0..=u32::from(u16::MAX)) => settings.cell_spacing,
        [with_value_name("PX"), require("cells")];
    }
    Height {
        /// Source of a picture's surface
        ///
        /// With `luma`, brightness is height. With `learned`, a built-in network predicts the relief of a photo, and the
        /// strength does not depend on the resolution.
        shape: Shape as Enum => settings.shape, [with_value_name("SOURCE")];
        /// Channel that stores the height
        ///
        /// `terrarium` and `terrain-rgb` decode the RGB of those elevation tiles to metres.
        channel: Channel as Enum => settings.channel, [with_value_name("C")];
        /// Invert the height, so that dark is high
        invert: bool as Switch => settings.invert, [];
        /// Whether alpha 0 marks a hole (mask) or alpha is unrelated data (ignore)
        alpha: Option<Alpha> as ENUM_OR_AUTO => settings.alpha, [with_value_name("MODE")];
        /// Nodata value: the stored sample that marks a hole
        no_data: Option<f32> as OPTIONAL_NUMBER => settings.no_data,
        [with_value_name("VALUE"), with_default_help("from the file's metadata")];
        /// Color that marks a hole, such as a sprite's background
        ///
        /// The tolerance is in 8-bit codes. By default it is 0, or fitted to the noise of lossy compression.
        color_key: Option<ColorRange> as OPTIONAL_COLOR => settings.color_key, [with_value_name("RRGGBB[,TOLERANCE]")];
        /// Range of float or signed heights that an integer output channel spans
        range: Option<[f64; 2]> as Optional(HeightRange) => settings.range,
        [with_value_name("LO,HI"), with_default_help("minimum to maximum")];
    }
    Shaping {
        /// Remove the quantization terraces of a coarse height map, preserving its edges
        ///
        /// The value is the height of one terrace, in stored units. Without a value it is one integer code.
        deterrace: Option<Step> as TerraceStep => settings.shaping.deterrace, [with_value_name("STEP")];
        /// Heights to stretch to black and white; `auto` clips 0.5% of the texels at each end
        ///
        /// LO and HI are 0 to 1, stored codes, or float heights. `auto,4` stretches by a factor of at most 4.
        levels: Option<Levels> as Optional(LevelBounds) => settings.shaping.levels, [with_value_name("auto|LO,HI")];
        /// Color to lower below every other, such as mortar, whatever its brightness
        ///
        /// The tolerance is in 8-bit codes. By default it is fitted to the image.
        lower_color: Option<ColorRange> as OPTIONAL_COLOR => settings.shaping.lower_color,
        [with_value_name("RRGGBB[,TOLERANCE]")];
        /// Remove the step between opposite borders, so that every map tiles
        seamless: bool as Switch => settings.shaping.seamless, [];
        /// Gains of three frequency bands of the height; 1,1,0 removes a photo's uneven lighting
        detail: Option<Detail> as Optional(DetailGains) => settings.shaping.detail,
        [with_value_name("FINE,MEDIUM,LARGE")];
        /// Radius of a rounded bevel along a sprite's transparent texels, in pixels
        bevel: Option<Length> as Optional(Pixels(Shaping::MAX_BEVEL)) => settings.shaping.bevel,
        [with_value_name("PX")];
        /// Also bevel along the borders of the image or cell, for a tightly cropped sprite
        bevel_border: bool as Switch => settings.shaping.bevel_border, [require("bevel")];
        /// Standard deviation of a blur of the bevel only, which softens ridges from a jagged outline
        bevel_blur: Length as BLUR_SIGMA => settings.shaping.bevel_blur, [with_value_name("SIGMA"), require("bevel")];
        /// Image of height offsets to add to the surface, as the studio paints them
        ///
        /// It has the input's size. Grey 128 adds nothing, and each 8-bit code adds one pixel, whatever the strength.
        height_layer: Option<PathBuf> as Optional(FilePath) => default(None), [with_value_name("FILE")];
        /// Detail map to blend over the result: a normal map, or a height map at the same strength
        blend: Option<PathBuf> as Optional(FilePath) => default(None), [with_value_name("FILE")];
        /// Repeat count of the detail map; two values are for x and y
        blend_repeat: [u32; 2] as PerAxis(Number(Blend::REPEAT_RANGE)) => default([1; 2]),
        [with_value_name("N[,N]"), require("blend")];
        /// Content type of the detail map
        blend_input: Option<Kind> as ENUM_OR_AUTO => default(None), [with_value_name("KIND"), require("blend")];
        /// Y-axis convention of the detail map: up (OpenGL) or down (DirectX)
        blend_green: Option<Green> as Optional(Enum) => default(None),
        [with_value_name("DIR"), with_default_help("detected"), require("blend")];
    }
    Conversion {
        /// Content type of the input
        ///
        /// Normals are generated from a height map or a photo. A normal map is converted.
        input: Option<Kind> as ENUM_OR_AUTO => settings.input.kind, [with_value_name("KIND")];
        /// Channel layout of an input normal map, in the syntax of `swizzle`
        input_swizzle: Option<Swizzle> as OPTIONAL_SWIZZLE => settings.input.swizzle,
        [with_value_name("S"), with_default_help("detected")];
        /// Y-axis convention of an input normal map: up (OpenGL) or down (DirectX)
        input_green: Option<Green> as Optional(Enum) => settings.input.green,
        [with_value_name("DIR"), with_default_help("from its pixels, metadata or file name")];
        /// Y-axis convention to assume when detection is inconclusive
        unknown_green: Option<Green> as OrNamedNone("fail", "Fail") => settings.input.unknown_green,
        [with_value_name("DIR")];
        /// Encoding faults to repair in an input normal map
        input_faults: Option<Faults> as Optional(FaultList) => settings.input.faults,
        [with_value_name("LIST"), with_default_help("detected")];
        /// Multiplier for the slopes
        scale: f64 as Number(0.0..=Settings::MAX_SCALE) => settings.scale, [with_value_name("F"), with_alias("z-factor")];
        /// Normalize to unit length where the codes would otherwise be copied unchanged
        renormalize: bool as Switch => settings.renormalize, [];
    }
    Decoding {
        /// Dimensions of a .raw, .r16 or .r32 file
        raw_size: Option<Size> as OPTIONAL_SIZE => default(None), [with_value_name("WxH"), with_default_help("inferred")];
        /// Sample type of a raw file
        raw_type: Option<SampleType> as Optional(Enum) => default(None),
        [with_value_name("TYPE"), with_default_help("inferred")];
        /// Read the samples of a raw file as big-endian
        raw_big_endian: bool as Switch => default(false), [];
        /// Ignore the EXIF orientation
        no_auto_orient: bool as Switch => default(false), [];
        /// Maximum pixel count of an input; a larger image is rejected from its header
        max_pixels: u64 as Parsed("a non-negative integer") => default(1 << 31), [with_value_name("N")];
    }
    Maps {
        /// Output maps
        ///
        /// All are generated from one decode of the input. `ao` is ambient occlusion. `orm` packs ao, roughness and
        /// metallic, and `mask` is the mask map of Unity. `all` is every map that is not packed.
        maps: Vec<Map> as MapList => settings.maps, [with_value_name("LIST"), mark_common()];
        /// Treat files such as Rock_Color, Rock_Displacement and Rock_NormalGL as one material, Rock
        ///
        /// Each map comes from its best source, and a supplied roughness, ambient occlusion or metallic map is used.
        materials: bool as Switch => default(false), [conflict_with("tileset")];
        /// Channels of the map `packed`, from red to alpha
        ///
        /// Each is a grey map, a number from 0 to 1, or FILE:CHANNEL with r, g, b, a or luma. The prefix 1- inverts it,
        /// as in `height,1-ao,0,gloss.png:g`. Without `maps`, only this map is written.
        pack: Vec<PackedChannel<PathBuf>> as ChannelList => default(Vec::new()), [with_value_name("A,B[,C[,D]]")];
        /// Metallic value: a constant, or a texture file
        metallic: NumberOrPath as NumberOrFile(Metallic::RANGE) => default(NumberOrPath::Number(Metallic::DEFAULT_VALUE)),
        [with_value_name("F|FILE"), restrict_to_map(Map::Metallic)];
        /// Standard deviation of the blur of the normals that curvature is measured from
        curvature_radius: Length as BLUR_SIGMA => settings.curvature.radius,
        [with_value_name("SIGMA"), restrict_to_map(Map::Curvature)];
        /// Contrast of the curvature map
        curvature_gain: f64 as Number(0.0..=1e6) => settings.curvature.gain,
        [with_value_name("F"), restrict_to_map(Map::Curvature)];
        /// Standard deviation of the blur that cavity depth is measured from
        cavity_radius: Length as BLUR_SIGMA => settings.cavity.radius,
        [with_value_name("SIGMA"), restrict_to_map(Map::Cavity)];
        /// Darkening of the cavity map per unit of depth
        cavity_gain: Option<f64> as Optional(Number(0.0..=1e6)) => settings.cavity.gain,
        [with_value_name("F"), with_default_help("4, or fitted to a terrain"), restrict_to_map(Map::Cavity)];
        /// Standard deviation of the neighborhood whose normal variance adds roughness
        roughness_radius: Length as BLUR_SIGMA => settings.roughness.radius,
        [with_value_name("SIGMA"), restrict_to_map(Map::Roughness)];
        /// Roughness of a flat surface: a constant, or a texture file
        roughness_base: NumberOrPath as NumberOrFile(Roughness::BASE_RANGE)
            => default(NumberOrPath::Number(Roughness::DEFAULT_BASE)),
        [with_value_name("F|FILE"), restrict_to_map(Map::Roughness)];
        /// Horizon search radius of ambient occlusion, in pixels
        ao_radius: Length as Pixels(Occlusion::MAX_RADIUS) => settings.occlusion.radius,
        [with_value_name("PX"), restrict_to_map(Map::Occlusion)];
        /// Height multiplier for ambient occlusion, applied on top of the strength
        ao_depth: Option<f64> as Optional(Number(0.0..=1e6)) => settings.occlusion.depth,
        [with_value_name("F"), with_default_help("4, or fitted to a terrain"), restrict_to_map(Map::Occlusion)];
        /// Standard deviation of a Gaussian blur of the surface, for ambient occlusion only
        ao_blur: Length as BLUR_SIGMA => settings.occlusion.blur,
        [with_value_name("SIGMA"), restrict_to_map(Map::Occlusion)];
    }
    Storage {
        /// Engine preset
        ///
        /// It stores each map in the channels and the format that the engine reads, and rejects what it would misread.
        preset: Option<Preset> as Optional(Enum) => export.preset, [with_value_name("NAME"), mark_common()];
        /// File format
        ///
        /// It applies to derived names. The extension of an output file takes precedence.
        ext: Container as Extension => export.container, [with_value_name("EXT"), mark_common()];
        /// Output y-axis convention: up (OpenGL) or down (DirectX)
        green: Option<Green> as Optional(Enum) => export.green,
        [with_value_name("DIR"), with_default_help(Green::default().name()), mark_common()];
        /// Negate x, so that red points left
        flip_x: bool as Switch => settings.flip_x, [];
        /// Channel layout of the normal map
        ///
        /// Two to four of x y z h a 0 1 for R, G, B and A, where h is the height and a is the input's alpha. Or one of
        /// dxt5nm, gggr, xgxr, ogxr, xgbr and rrrg.
        swizzle: Option<Swizzle> as OPTIONAL_SWIZZLE => export.swizzle,
        [with_value_name("S"), with_default_help(Swizzle::XYZ)];
        /// Bits per channel
        ///
        /// A height map, or an uncompressed conversion of a normal map, defaults to 16 if the input has more than 8.
        bits: Option<Depth> as Optional(Enum) => export.depth, [with_value_name("N"), with_default_help(8)];
        /// Block compression format in DDS and KTX2
        ///
        /// The bc formats are for desktop GPUs, and astc and eac for mobile ones. A loader transcodes uastc for either.
        compress: Option<Compression> as Optional(Enum) => export.compression,
        [with_value_name("F"), with_default_help("bc5, or bc3 for four channels")];
        /// Effort level of block and lossless compression
        quality: Quality as Enum => export.quality, [with_value_name("Q")];
        /// Supercompress KTX2 with Zstandard, which is the default for uastc
        zstd: bool as Switch => default(false), [conflict_with("no-zstd")];
        /// Do not supercompress uastc
        no_zstd: bool as Switch => default(false), [];
        /// Write no mipmaps to DDS and KTX2
        no_mips: bool as Switch => export.no_mips, [];
        /// Write partial blocks instead of resampling to a multiple of 4 pixels
        keep_size: bool as Switch => export.keep_size, [];
    }
    Lighting {
        /// Light direction in degrees; azimuth 0 is from the right and 90 is from the top
        light: [f64; 2] as Array(Parsed("a number")) => default(Lighting::DEFAULT_DIRECTION),
        [with_value_name("AZIMUTH,ELEVATION"), restrict_to_map(Map::Preview), mark_common()];
        /// Albedo texture; its alpha is coverage if it outlines a shape, else gloss
        albedo: Option<PathBuf> as Optional(FilePath) => default(None),
        [with_value_name("FILE"), restrict_to_map(Map::Preview), mark_common()];
        /// Specular exponent, an integer
        shininess: u32 as Number(1..=Lighting::MAX_SHININESS) => settings.lighting.shininess,
        [with_value_name("N"), restrict_to_map(Map::Preview)];
    }
    TileSets {
        /// Process the inputs named NAME_xX_yY as the tiles of one surface
        tileset: bool as Switch => default(false), [conflict_with("cells")];
        /// Number of rows or columns that adjacent tiles share
        tile_overlap: Option<u32> as Optional(Parsed("a non-negative integer")) => default(None),
        [with_value_name("N"), with_default_help("1 if all facing borders are equal, else 0"), require("tileset")];
        /// Row of tiles that has the lowest Y in its names
        tile_origin: Option<TileOrigin> as Optional(Enum) => default(None),
        [with_value_name("ROW"), with_default_help("from the georeference or the borders"), require("tileset")];
    }
    Device {
        /// Compute backend; `auto` uses a hardware GPU where it is faster, and `gpu` accepts any adapter
        backend: Option<Backend> as Optional(Enum) => default(None),
        [with_value_name("B"), with_default_help("auto, or gpu if an adapter is specified")];
        /// Use the GPU adapter whose description contains this text
        adapter: Option<String> as Optional(Parsed("text")) => options.adapter, [with_value_name("TEXT")];
        /// Maximum number of CPU threads
        threads: Option<NonZero<usize>> as OPTIONAL_COUNT => options.threads,
        [with_value_name("N"), with_default_help("one per core")];
        /// Maximum width and height that are processed at once, in pixels
        tile_size: Option<NonZero<u32>> as OPTIONAL_COUNT => options.tile_size, [with_value_name("N")];
        /// Widest SIMD instruction set that the CPU backend may use
        vectors: Vectors as Enum => options.vectors, [with_value_name("SET")];
    }
}
