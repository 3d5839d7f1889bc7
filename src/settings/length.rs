//! Distances in pixels, or relative to the image.

use std::fmt;
use std::str::FromStr;

use super::validation::validate_positive;
use crate::types::{Error, Result, SettingError};

/// A distance. Parses from `"2.5"`, `"2.5px"` or `"1%"`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Length {
    /// In pixels.
    Pixels(f64),
    /// As a percentage of the image width, which gives the same appearance at every resolution.
    Percent(f64),
}

impl Length {
    /// The text syntax, for error messages.
    pub(super) const SYNTAX: &str = "pixels (2.5) or a percentage of the width (1%)";

    /// The distance in an image that is `width` pixels wide.
    pub fn to_pixels(self, width: u32) -> f64 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Percent(percent) => percent * f64::from(width) / 100.0,
        }
    }

    /// Fails unless it is 0 to `max_pixels`. Until the image `width` is known, a percentage refers to 1 pixel.
    pub(crate) fn validate(
        self,
        option: &'static str,
        max_pixels: f64,
        width: Option<u32>,
    ) -> Result<(), SettingError> {
        match self {
            _ if (0.0..=max_pixels).contains(&self.to_pixels(width.unwrap_or(1))) => Ok(()),
            Self::Pixels(pixels) => Err(SettingError::LengthOutOfRange { option, pixels, max_pixels }),
            Self::Percent(percent) => Err(SettingError::PercentOutOfRange { option, percent, width, max_pixels }),
        }
    }
}

impl From<f64> for Length {
    fn from(pixels: f64) -> Self {
        Self::Pixels(pixels)
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pixels(pixels) => write!(f, "{pixels}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        match text.strip_suffix('%') {
            Some(percent) => percent.trim_end().parse().map(Self::Percent),
            None => text.strip_suffix("px").unwrap_or(text).trim_end().parse().map(Self::Pixels),
        }
        .map_err(|_| SettingError::InvalidSyntax { option: "length", text: text.into(), expected: Self::SYNTAX }.into())
    }
}

/// The height scale: the height in pixels of white, or of one unit of a float or signed sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strength {
    /// For slopes along x and along y. They differ when texels are not square.
    Axes([Length; 2]),
    /// The image is `span` wide and white is `relief` high, in the same world units.
    Terrain {
        /// The image's width.
        span: f64,
        /// The height of white.
        relief: f64,
    },
}

impl Strength {
    /// The maximum strength, in pixels.
    pub const MAX: f64 = 100_000.0;
    /// The default strength, in pixels.
    pub const DEFAULT_PIXELS: f64 = 6.0;

    /// The strength along x and y in an image that is `width` pixels wide.
    pub fn to_pixels(self, width: u32) -> [f64; 2] {
        match self {
            Self::Axes(lengths) => lengths.map(|length| length.to_pixels(width)),
            Self::Terrain { span, relief } => [relief * f64::from(width) / span; 2],
        }
    }

    pub(super) fn validate(self, width: Option<u32>) -> Result<(), SettingError> {
        match self {
            Self::Axes(lengths) => lengths.iter().try_for_each(|length| length.validate("strength", Self::MAX, width)),
            Self::Terrain { span, relief } => {
                validate_positive("span", span)?;
                match self.to_pixels(width.unwrap_or(1)) {
                    [strength, _] if relief >= 0.0 && strength <= Self::MAX => Ok(()),
                    [strength, _] => {
                        Err(SettingError::ReliefOutOfRange { span, relief, strength, max_strength: Self::MAX })
                    }
                }
            }
        }
    }
}

impl From<Length> for Strength {
    fn from(length: Length) -> Self {
        Self::Axes([length; 2])
    }
}

impl From<f64> for Strength {
    fn from(pixels: f64) -> Self {
        Length::Pixels(pixels).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn length_parses_one_optional_unit() {
        for text in ["2", "2px", " 2 px "] {
            assert_eq!(text.parse(), Ok(Length::Pixels(2.0)));
        }
        assert_eq!("1 %".parse(), Ok(Length::Percent(1.0)));
        assert!("2pxpx".parse::<Length>().is_err());
    }
}
