//! The requested size of the output maps.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use super::validation::{validate_positive, validate_range};
use crate::types::{Error, MAX_SIDE, Result, SettingError, Size};

/// The size that every map is resized to. It parses from `WxH`, `N`, `Nk` or `N%`.
///
/// ```
/// use normalsmith::{OutputSize, Size};
///
/// let size: OutputSize = "1k".parse()?;
/// assert_eq!(size.to_pixels(Size::new(3000, 1500)), Size::new(1024, 512));
/// # Ok::<(), normalsmith::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum OutputSize {
    /// This width and height, whatever the input's aspect ratio.
    Exact(Size),
    /// The longer side in pixels. The other side keeps the aspect ratio.
    LongerSide(u32),
    /// As [`Self::LongerSide`], written as `2k` or `2K`. File names keep that spelling.
    LongerSideK {
        /// The longer side, in units of 1024 pixels.
        count: u32,
        /// Whether the suffix is `K`.
        is_uppercase: bool,
    },
    /// A percentage of each side of the input.
    Percent(f64),
}

// Validation rejects a percentage that is NaN or zero, the only values whose equality differs from that of their bits.
impl Eq for OutputSize {}

impl Hash for OutputSize {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_string().hash(state);
    }
}

impl OutputSize {
    /// The maximum width or height. A percentage may give more, up to the longer side of the input.
    pub const MAX_SIDE: u32 = 1 << 16;
    /// The maximum pixel count: 32768². A size that depends on the input may give more, up to the input's.
    pub const MAX_PIXEL_COUNT: u64 = 1 << 30;
    pub(crate) const SYNTAX: &str = "WIDTHxHEIGHT, a longer side such as 1024 or 2k, or a percentage such as 50%";
    /// Replaces `%` in file names, where it would start an escape sequence in a URL.
    #[cfg(feature = "io")]
    const PERCENT_SUFFIX: &str = "pct";

    /// The size for an input of `input_size`. Each side is rounded to nearest, and is at least 1.
    pub fn to_pixels(self, input_size: Size) -> Size {
        let longer_side = f64::from(input_size.width.max(input_size.height));
        let (numerator, denominator) = match self {
            Self::Exact(size) => return size.map(|side| side.min(MAX_SIDE)),
            Self::LongerSide(side) => (side.into(), longer_side),
            Self::LongerSideK { count, .. } => (1024.0 * f64::from(count), longer_side),
            Self::Percent(percent) => (percent, 100.0),
        };
        input_size.map(|side| (libm::round(f64::from(side) * numerator / denominator) as u32).clamp(1, MAX_SIDE))
    }

    /// Whether both give the same size for every input, as `1k` and `1024` do.
    pub(crate) fn is_equivalent(self, other: Self) -> bool {
        let normalize = |size| match size {
            Self::LongerSideK { count, .. } => Self::LongerSide(count.saturating_mul(1024)),
            size => size,
        };
        normalize(self) == normalize(other)
    }

    /// Fails if the size is empty or exceeds the limits, which an input of `input_size` raises to its own size. Without
    /// an input, it validates what does not depend on one.
    pub(crate) fn validate(self, input_size: Option<Size>) -> Result<(), SettingError> {
        let validate_side = |side: f64| validate_range("size", side, 1.0..=Self::MAX_SIDE.into());
        match self {
            Self::Exact(size) => size.sides().into_iter().try_for_each(|side| validate_side(side.into())),
            Self::LongerSide(side) => validate_side(side.into()),
            Self::LongerSideK { count, .. } => validate_side(1024.0 * f64::from(count)),
            Self::Percent(percent) => validate_positive("size", percent),
        }?;
        let Some(input_size) = input_size.or(matches!(self, Self::Exact(_)).then_some(Size::new(1, 1))) else {
            return Ok(());
        };
        let size = self.to_pixels(input_size);
        let max_side = Self::MAX_SIDE.max(input_size.width).max(input_size.height);
        let max_pixel_count = Self::MAX_PIXEL_COUNT.max(input_size.area());
        if size.width.max(size.height) > max_side || size.area() > max_pixel_count {
            return Err(SettingError::OutputTooLarge { size, max_side, max_pixel_count });
        }
        Ok(())
    }

    /// The text of the placeholder `{size}`.
    #[cfg(feature = "io")]
    pub(crate) fn format_name(self) -> String {
        self.to_string().replace('%', Self::PERCENT_SUFFIX)
    }

    /// `stem` without a final `_{size}`, if it has one.
    #[cfg(feature = "io")]
    pub(crate) fn strip_name_suffix(stem: &str) -> Option<&str> {
        let (prefix, suffix) = stem.rsplit_once('_')?;
        suffix.replace(Self::PERCENT_SUFFIX, "%").parse::<Self>().is_ok().then_some(prefix)
    }
}

impl From<Size> for OutputSize {
    fn from(size: Size) -> Self {
        Self::Exact(size)
    }
}

impl FromStr for OutputSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let trimmed = text.trim();
        let size = if let Some(percent) = trimmed.strip_suffix('%') {
            percent.trim_end().parse().ok().map(Self::Percent)
        } else if let Some(count) = trimmed.strip_suffix(['k', 'K']) {
            count.parse().ok().map(|count| Self::LongerSideK { count, is_uppercase: trimmed.ends_with('K') })
        } else {
            trimmed.parse().ok().map(Self::LongerSide).or_else(|| trimmed.parse().ok().map(Self::Exact))
        };
        Ok(size.ok_or_else(|| SettingError::InvalidSyntax {
            option: "size",
            text: text.into(),
            expected: Self::SYNTAX,
        })?)
    }
}

impl fmt::Display for OutputSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Exact(size) => size.fmt(f),
            Self::LongerSide(side) => side.fmt(f),
            Self::LongerSideK { count, is_uppercase } => write!(f, "{count}{}", if is_uppercase { 'K' } else { 'k' }),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
