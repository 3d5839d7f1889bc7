//! Decodes a texel to a normal under one candidate encoding.

use std::sync::LazyLock;

use super::sample::COMPRESSION_TOLERANCE;
use crate::settings::{Encoding, Faults};
use crate::stages::inline_closure;
use crate::types::{Component, Swizzle};

/// The function from a normal's component n to its stored value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Transfer {
    /// n / 2 + 1/2.
    Unorm,
    /// n / 2 + 1/2, then the sRGB curve.
    Srgb,
    /// n / 2 + 1/2, then the inverse of the sRGB curve.
    InverseSrgb,
    /// n / 2 + 1/2, times a gain that may vary between texels.
    Darkened,
    /// n / 2 + 1/2 for x and y, and n for z.
    FullRangeZ,
    /// n.
    Signed,
}

impl Transfer {
    pub fn from_encoding(Encoding { faults, signed, .. }: Encoding) -> Self {
        match faults {
            _ if signed => Self::Signed,
            Faults { gamma: true, .. } => Self::Srgb,
            Faults { inverse_gamma: true, .. } => Self::InverseSrgb,
            Faults { darkened: true, .. } => Self::Darkened,
            Faults { full_range_z: true, .. } => Self::FullRangeZ,
            _ => Self::Unorm,
        }
    }
}

/// A candidate encoding. `x`, `y` and `z` are channel indices, from red (0) to alpha (3).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct NormalDecoder {
    pub x: usize,
    pub y: usize,
    pub z: Option<usize>,
    pub transfer: Transfer,
}

/// The linear value of each 8-bit sRGB code.
static SRGB_TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| match code as f32 / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => libm::powf((value + 0.055) / 1.055, 2.4),
    })
});

/// The sRGB value of each quarter of an 8-bit linear code. The curve is steep near 0, so it needs more steps than its inverse.
static LINEAR_TO_SRGB: LazyLock<[f32; 1021]> = LazyLock::new(|| {
    std::array::from_fn(|code| match code as f32 / 1020.0 {
        value @ ..=0.003_130_8 => value * 12.92,
        value => 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055,
    })
});

impl NormalDecoder {
    pub const RGB: Self = Self { x: 0, y: 1, z: Some(2), transfer: Transfer::Unorm };
    pub const RG: Self = Self { z: None, ..Self::RGB };
    /// x in alpha and y in green, the two most precise channels of BC3.
    pub const AG: Self = Self { x: 3, ..Self::RG };

    /// `None` if `swizzle` lacks x or y.
    pub fn from_swizzle(swizzle: Swizzle, transfer: Transfer) -> Option<Self> {
        let [x, y, z] = [Component::X, Component::Y, Component::Z].map(|axis| swizzle.find_preferred_channel(axis));
        Some(Self { x: x?, y: y?, z, transfer })
    }

    pub const fn with_transfer(self, transfer: Transfer) -> Self {
        Self { transfer, ..self }
    }

    /// Returns the stored vector, not normalized. A missing z is reconstructed, as 0 outside the unit disk.
    #[inline(always)]
    pub fn decode_normal(self, texel: [f32; 4]) -> [f32; 3] {
        let decode_channel = inline_closure!(|channel| match self.transfer {
            Transfer::Unorm | Transfer::FullRangeZ => texel[channel] * 2.0 - 1.0,
            Transfer::Srgb => SRGB_TO_LINEAR[usize::from((texel[channel] * 255.0 + 0.5) as u8)] * 2.0 - 1.0,
            Transfer::InverseSrgb => LINEAR_TO_SRGB[((texel[channel] * 1020.0 + 0.5) as usize).min(1020)] * 2.0 - 1.0,
            Transfer::Darkened => texel[channel] / compute_gain(texel).max(1e-3) * 2.0 - 1.0,
            Transfer::Signed => texel[channel],
        });
        let (x, y) = (decode_channel(self.x), decode_channel(self.y));
        let z = match self.z {
            Some(channel) if self.transfer == Transfer::FullRangeZ => texel[channel],
            Some(channel) => decode_channel(channel),
            None => (1.0 - x * x - y * y).max(0.0).sqrt(),
        };
        [x, y, z]
    }

    /// Whether `texel` is black or white in the x and y channels, like the unused area of an atlas. No normal is.
    #[inline]
    pub fn is_padding(self, texel: [f32; 4]) -> bool {
        let (x, y) = (texel[self.x], texel[self.y]);
        if self.transfer == Transfer::Signed {
            return self.z.is_some_and(|z| [x, y, texel[z]] == [0.0; 3]);
        }
        let is_saturated = |value: f32| value <= COMPRESSION_TOLERANCE || value >= 1.0 - COMPRESSION_TOLERANCE;
        let z = self.z.map_or(y, |z| texel[z]);
        // With x in alpha, a black or white background may be opaque or transparent.
        is_saturated(x) && is_saturated(y) && (self.x == 3 || (x - y).abs().max((z - y).abs()) < 0.5)
    }
}

/// The k for which red, green and blue are k (n / 2 + 1/2), with |n| = 1.
#[inline]
pub(super) fn compute_gain([r, g, b, _]: [f32; 4]) -> f32 {
    r + g + b - (2.0 * (r * g + g * b + b * r) - (r * r + g * g + b * b)).max(0.0).sqrt()
}

/// Returns the distance of a vector's length from 1.
pub(super) fn compute_length_error([x, y, z]: [f32; 3]) -> f32 {
    ((x * x + y * y + z * z).sqrt() - 1.0).abs()
}
