//! Detects the padding of a normal map: the texels that hold no vector.

use super::decoder::{NormalDecoder, Transfer, compute_length_error};
use super::sample::TexelSample;
use crate::settings::Encoding;
use crate::stages::find_padding::is_padding;
use crate::types::{Component, ImageView};

/// A length error that filtering and compression rarely cause.
const MAX_LENGTH_ERROR: f32 = 0.15;

/// What the sampled texels of a normal map show about its padding.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::analysis) struct Padding {
    /// Whether any texel is padding by its color.
    pub is_present: bool,
    /// Whether alpha 0 hides texels that hold arbitrary colors, so that alpha is coverage.
    pub is_masked: bool,
}

impl Padding {
    pub fn measure(image: ImageView, encoding: Encoding) -> Self {
        let sample = TexelSample::new(image);
        let Some(decoder) = NormalDecoder::from_swizzle(encoding.swizzle, Transfer::from_encoding(encoding)) else {
            return Self::default();
        };
        // Indexed by transparency, then by whether the length is wrong.
        let (mut counts, mut is_present) = ([[0u32; 2]; 2], sample.has_non_finite_texels);
        for point in &sample.points {
            let normal = decoder.decode_normal(point.texel);
            if is_padding(normal) {
                is_present = true;
            } else {
                counts[usize::from(point.texel[3] <= 0.0)]
                    [usize::from(compute_length_error(normal) > MAX_LENGTH_ERROR)] += 1;
            }
        }
        let [[visible_valid, visible_invalid], [hidden_valid, hidden_invalid]] = counts;
        let has_spare_alpha = matches!(encoding.swizzle.components().get(3), None | Some(Component::Alpha));
        Self {
            is_present,
            is_masked: has_spare_alpha && hidden_invalid > hidden_valid && visible_valid > 9 * visible_invalid,
        }
    }
}
