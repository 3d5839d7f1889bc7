//! [`SettingError`].

use std::path::PathBuf;

use super::Hint;
use crate::types::{BlockFormat, Container, Size, Swizzle};

/// An option is out of range, or conflicts with another. Each `option` field is a key in kebab-case.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message defines its fields")]
pub enum SettingError {
    /// No option has this key.
    #[error("unknown option `{key}`")]
    UnknownOption { key: String },
    /// The text of a value does not parse.
    #[error("invalid {option}: expected {expected}, got `{text}`")]
    InvalidSyntax { option: &'static str, text: String, expected: &'static str },
    /// The text is not a value name of an enumerated option.
    #[error("invalid {option}: expected one of {}, got `{text}`", allowed.join(", "))]
    UnknownValueName { option: &'static str, text: String, allowed: Vec<&'static str> },
    /// A comma-separated value has the wrong number of elements.
    #[error("invalid {option}: expected {} comma-separated values, got {count}", format_counts(*min_count, *max_count))]
    WrongValueCount { option: &'static str, count: usize, min_count: usize, max_count: usize },
    /// A number is outside `min..=max`, or is NaN.
    #[error("invalid {option}: expected a value between {min} and {max}, got {value}")]
    OutOfRange { option: &'static str, value: f64, min: f64, max: f64 },
    /// A number is zero, negative or not finite.
    #[error("invalid {option}: expected a finite value greater than 0, got {value}")]
    NotPositive { option: &'static str, value: f64 },
    /// A length in pixels is outside `0..=max_pixels`.
    #[error("invalid {option}: expected between 0 and {max_pixels} pixels, got {pixels}")]
    LengthOutOfRange { option: &'static str, pixels: f64, max_pixels: f64 },
    /// A percentage of the image width is outside `0..=max_pixels`. `width` is `None` until an image is known.
    #[error(
        "invalid {option}: expected between 0 and {max_pixels} pixels, got {percent}% of {}",
        width.map_or("the image width".to_owned(), |width| format!("{width} pixels"))
    )]
    PercentOutOfRange { option: &'static str, percent: f64, width: Option<u32>, max_pixels: f64 },
    /// An option is set without the one that it depends on.
    #[error("{option} requires {required}")]
    MissingOption { option: &'static str, required: &'static str },
    /// Two mutually exclusive options are set.
    #[error("{option} cannot be used with {other}")]
    ConflictingOptions { option: &'static str, other: &'static str },
    /// The operating system cannot start the requested number of threads.
    #[error("invalid threads: cannot create the thread pool: {cause}")]
    ThreadPool { cause: String },
    /// The list of maps is empty.
    #[error("invalid maps: expected at least one map")]
    NoMaps,
    /// The texture of the packed channel at `index` lacks the selected channel.
    #[error("invalid pack: the texture of value {} has no channel `{channel}`", index + 1)]
    MissingTextureChannel { index: usize, channel: &'static str },
    /// The materials of the preset's engine have no input for `map`, and take `replacement` instead.
    #[error("invalid maps: preset {preset} reads the {replacement} map, and would misread the {map} map")]
    MapMisread { preset: &'static str, map: &'static str, replacement: &'static str },
    /// The height range is empty or reversed, or exceeds ±1e30.
    #[error("invalid range: expected low < high within ±1e30, got low={low}, high={high}")]
    InvalidHeightRange { low: f64, high: f64 },
    /// The strength that `span` and `relief` give is outside `0..=max_strength` pixels.
    #[error(
        "invalid relief: expected a strength between 0 and {max_strength} pixels, got {strength} from \
         relief={relief}, span={span}"
    )]
    ReliefOutOfRange { span: f64, relief: f64, strength: f64, max_strength: f64 },
    /// The light's azimuth or elevation is out of range.
    #[error(
        "invalid light: expected an azimuth within ±1e9 and an elevation between 0 and 90 degrees, got \
         azimuth={azimuth}, elevation={elevation}"
    )]
    InvalidLightDirection { azimuth: f64, elevation: f64 },
    /// The input's swizzle lacks x or y.
    #[error("invalid input-swizzle: expected both x and y, got `{swizzle}`")]
    IncompleteInputSwizzle { swizzle: Swizzle },
    /// The surface is too wide for the detail equalizer.
    #[error("invalid detail: the surface is {width} pixels wide and the maximum is {max_width}; split it into parts")]
    SurfaceTooWide { width: u32, max_width: u32 },
    /// Block compression was requested with 16 bits per channel.
    #[error("invalid compress: block compression stores 8 bits per channel, got bits=16")]
    CompressedSixteenBits,
    /// The block format cannot store the swizzle. `alternative` can.
    #[error("invalid compress: {} has too few channels for swizzle `{swizzle}`", format.name())]
    TooFewChannels { format: BlockFormat, swizzle: Swizzle, alternative: BlockFormat },
    /// The extension of an output file is not that of a container.
    #[error(
        "invalid output: `{}` must end in one of {}, or in / for a directory",
        path.display(),
        Container::ALL.map(Container::extension).join(", ")
    )]
    UnknownOutputExtension { path: PathBuf },
    /// Several maps were requested with one output file.
    #[error("invalid output: a file stores one map, got {map_count} maps; end the path in / for a directory")]
    SeveralMapsInOneFile { map_count: usize },
    /// Several sizes were requested with one output file.
    #[error("invalid output: a file stores one size, got {size_count} sizes; end the path in / for a directory")]
    SeveralSizesInOneFile { size_count: usize },
    /// Several sizes were requested for a `job` that has only one.
    #[error("invalid size: expected one size for {job}, got {size_count}")]
    SeveralSizes { job: &'static str, size_count: usize },
    /// A job in memory has an option that applies only to files on disk.
    #[error("invalid {option}: it applies only to files on disk, and not to an input in memory")]
    RequiresFiles { option: &'static str },
    /// The requested size exceeds the limits.
    #[error("invalid size: expected at most {max_side} pixels per side and {max_pixel_count} in total, got {size}")]
    OutputTooLarge { size: Size, max_side: u32, max_pixel_count: u64 },
    /// Several frames were requested with an output file that is not an animation format.
    #[error("invalid output: frames need a directory, which ends in /, or a .gif or .apng file, got `{}`", path.display())]
    SeveralFramesInOneFile { path: PathBuf },
    /// An animation file was requested for frames that are not lit previews.
    #[error("invalid output: a .gif or .apng file stores only lit frames, and normal maps need a directory")]
    UnlitAnimationFile,
    /// The name pattern has braces around something other than a placeholder.
    #[error("invalid name: expected only `stem`, `map`, `size` or `suffix` in braces, got `{pattern}`")]
    UnknownPlaceholder { pattern: String },
    /// The name pattern is empty, absolute or a directory.
    #[error("invalid name: expected a relative file name such as {{stem}}_{{map}}, got `{pattern}`")]
    PatternNotFileName { pattern: String },
    /// The name pattern ends in the extension of a container.
    #[error("invalid name: expected a pattern without an extension, got `{pattern}`")]
    PatternHasExtension { pattern: String, container: Container },
    /// The name pattern gives several maps the same name.
    #[error("invalid name: several maps need the placeholder {{map}}, got `{pattern}`")]
    MissingMapPlaceholder { pattern: String },
    /// An input is outside the directory whose tree is mirrored.
    #[error("invalid base: {} is not below {}", input.display(), base.display())]
    InputOutsideBase { input: PathBuf, base: PathBuf },
    /// A glob does not parse.
    #[error("invalid {option}: cannot parse the glob `{glob}`: {reason}")]
    InvalidGlob { option: &'static str, glob: String, reason: String },
}

fn format_counts(min_count: usize, max_count: usize) -> String {
    let conjunction = if min_count + 1 == max_count { "or" } else { "to" };
    if min_count == max_count { min_count.to_string() } else { format!("{min_count} {conjunction} {max_count}") }
}

impl SettingError {
    pub(super) fn get_option(&self) -> Option<&'static str> {
        match self {
            Self::UnknownOption { .. } => None,
            Self::InvalidSyntax { option, .. }
            | Self::UnknownValueName { option, .. }
            | Self::WrongValueCount { option, .. }
            | Self::OutOfRange { option, .. }
            | Self::NotPositive { option, .. }
            | Self::LengthOutOfRange { option, .. }
            | Self::PercentOutOfRange { option, .. }
            | Self::MissingOption { option, .. }
            | Self::ConflictingOptions { option, .. }
            | Self::RequiresFiles { option }
            | Self::InvalidGlob { option, .. } => Some(option),
            Self::ThreadPool { .. } => Some("threads"),
            Self::SeveralSizes { .. } | Self::OutputTooLarge { .. } => Some("size"),
            Self::NoMaps | Self::MapMisread { .. } => Some("maps"),
            Self::MissingTextureChannel { .. } => Some("pack"),
            Self::InvalidHeightRange { .. } => Some("range"),
            Self::ReliefOutOfRange { .. } => Some("relief"),
            Self::InvalidLightDirection { .. } => Some("light"),
            Self::IncompleteInputSwizzle { .. } => Some("input-swizzle"),
            Self::SurfaceTooWide { .. } => Some("detail"),
            Self::CompressedSixteenBits | Self::TooFewChannels { .. } => Some("compress"),
            Self::UnknownOutputExtension { .. }
            | Self::SeveralMapsInOneFile { .. }
            | Self::SeveralSizesInOneFile { .. }
            | Self::SeveralFramesInOneFile { .. }
            | Self::UnlitAnimationFile => Some("output"),
            Self::UnknownPlaceholder { .. }
            | Self::PatternNotFileName { .. }
            | Self::PatternHasExtension { .. }
            | Self::MissingMapPlaceholder { .. } => Some("name"),
            Self::InputOutsideBase { .. } => Some("base"),
        }
    }

    pub(super) fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::MissingOption { required, .. } => vec![Hint::new(required)],
            Self::MapMisread { replacement, .. } => vec![Hint::with_value("maps", replacement)],
            Self::UnlitAnimationFile => vec![Hint::new("lit")],
            Self::PatternNotFileName { .. } => vec![Hint::with_value("output", "DIR/")],
            Self::PatternHasExtension { container, .. } => vec![Hint::with_value("ext", container.extension())],
            Self::CompressedSixteenBits => vec![Hint::with_value("compress", "none"), Hint::with_value("bits", 8)],
            Self::TooFewChannels { alternative, .. } => {
                vec![Hint::with_value("compress", alternative.name())]
            }
            _ => Vec::new(),
        }
    }
}
