//! A color with a tolerance, which selects texels of a picture.

use std::fmt;
use std::str::FromStr;

use crate::types::{Error, Result, SettingError};

/// The texels that are close to a color. Parses from `"ff00ff"`, `"#ff00ff"`, `"ff00ff,24"` or `"ff00ff,10%"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColorRange {
    /// Red, green and blue, as stored 8-bit codes.
    pub color: [u8; 3],
    /// The largest distance that matches, in 8-bit codes. `None`: analysis fits it to the image.
    pub tolerance: Option<u8>,
}

impl ColorRange {
    /// The text syntax, for error messages.
    pub(super) const SYNTAX: &str =
        "RRGGBB in hexadecimal, and optionally a comma and a tolerance of 0 to 255 or 0% to 100%";
}

impl From<[u8; 3]> for ColorRange {
    fn from(color: [u8; 3]) -> Self {
        Self { color, tolerance: None }
    }
}

fn parse_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let is_valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let [_, color @ ..] = u32::from_str_radix(digits, 16).ok().filter(|_| is_valid)?.to_be_bytes();
    Some(color)
}

/// Parses codes or a percentage. A number below one code is a fraction of white.
fn parse_tolerance(text: &str) -> Option<u8> {
    let codes = match text.strip_suffix('%') {
        Some(percent) => percent.trim_end().parse::<f64>().ok()? * 255.0 / 100.0,
        None => text.parse().ok().map(|number: f64| if number < 1.0 { number * 255.0 } else { number })?,
    };
    (0.0..=255.0).contains(&codes).then(|| libm::round(codes) as u8)
}

impl FromStr for ColorRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = match text.split_once(',') {
            None => parse_color(text.trim()).map(Self::from),
            Some((color, tolerance)) => (parse_color(color.trim()).zip(parse_tolerance(tolerance.trim())))
                .map(|(color, tolerance)| Self { color, tolerance: Some(tolerance) }),
        };
        let create_error =
            || SettingError::InvalidSyntax { option: "color", text: text.into(), expected: Self::SYNTAX };
        range.ok_or_else(|| create_error().into())
    }
}

impl fmt::Display for ColorRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.color.iter().try_for_each(|code| write!(f, "{code:02x}"))?;
        self.tolerance.iter().try_for_each(|tolerance| write!(f, ",{tolerance}"))
    }
}
