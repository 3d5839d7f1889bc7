//! PNG row filters, which replace each byte by its residual from a prediction. TIFF's horizontal predictor is `Sub`.

use fearless_simd::{Level, dispatch};

/// A predictor. The discriminant is the filter type byte that precedes a row in a PNG.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Sub = 1,
    Up = 2,
    Average = 3,
    Paeth = 4,
}

/// The inputs for filtering one row.
#[derive(Clone, Copy)]
pub struct FilterRow<'a> {
    pub bytes: &'a [u8],
    /// The row above; zeros for the first.
    pub above: &'a [u8],
    pub texel_bytes: usize,
}

impl FilterRow<'_> {
    /// Writes the residuals to `out`, which has the length of the row.
    pub fn apply_filter(self, filter: Filter, out: &mut [u8]) {
        dispatch!(Level::new(), _simd => match filter {
            Filter::Sub => self.subtract_prediction(out, |left, _, _| left),
            Filter::Up => self.subtract_prediction(out, |_, above, _| above),
            Filter::Average => self.subtract_prediction(out, |left, above, _| (left & above) + ((left ^ above) >> 1)),
            Filter::Paeth => self.subtract_prediction(out, predict_paeth),
        });
    }

    /// The filter with the smallest sum of absolute residuals. `scratch` has the length of the row.
    pub fn select_filter(self, scratch: &mut [u8]) -> Filter {
        // Paeth wins ties, such as on a flat row, because it compresses the strip's non-flat rows best.
        let filters = [Filter::Paeth, Filter::Average, Filter::Up, Filter::Sub];
        let best = filters.into_iter().min_by_key(|&filter| {
            self.apply_filter(filter, scratch);
            dispatch!(Level::new(), _simd => sum_absolute_residuals(scratch))
        });
        best.unwrap_or(Filter::Paeth)
    }

    #[inline(always)]
    fn subtract_prediction(self, out: &mut [u8], predict: impl Fn(u8, u8, u8) -> u8) {
        let Self { bytes, above, texel_bytes } = self;
        let (first, rest) = out.split_at_mut(texel_bytes);
        for (out, (&byte, &above)) in first.iter_mut().zip(bytes.iter().zip(above)) {
            *out = byte.wrapping_sub(predict(0, above, 0));
        }
        let (current, previous) = (bytes[texel_bytes..].iter().zip(&above[texel_bytes..]), bytes.iter().zip(above));
        for (out, ((&byte, &above), (&left, &corner))) in rest.iter_mut().zip(current.zip(previous)) {
            *out = byte.wrapping_sub(predict(left, above, corner));
        }
    }
}

/// The neighbour nearest to `left + above - corner`. It uses only 8-bit arithmetic, for the most SIMD lanes.
#[inline(always)]
fn predict_paeth(left: u8, above: u8, corner: u8) -> u8 {
    let (left_distance, above_distance) = (above.abs_diff(corner), left.abs_diff(corner));
    // If both differences have the same sign, the corner's distance is their sum and is never the smallest.
    let corner_distance =
        if (above < corner) == (left < corner) { u8::MAX } else { left_distance.abs_diff(above_distance) };
    let nearer_side = if left_distance <= above_distance { left } else { above };
    if left_distance.min(above_distance) <= corner_distance { nearer_side } else { corner }
}

#[inline(always)]
fn sum_absolute_residuals(residuals: &[u8]) -> u64 {
    let mut total = 0;
    for chunk in residuals.chunks(1 << 16) {
        let add_magnitude = |sum: u32, &byte: &u8| sum.wrapping_add(byte.cast_signed().unsigned_abs().into());
        total += u64::from(chunk.iter().fold(0, add_magnitude));
    }
    total
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_matches_specification_for_all_inputs() {
        for [left, above, corner, _] in (0..1u32 << 24).map(u32::to_le_bytes) {
            let estimate = i32::from(left) + i32::from(above) - i32::from(corner);
            let nearest = [left, above, corner].into_iter().min_by_key(|&byte| estimate.abs_diff(byte.into()));
            assert_eq!(Some(super::predict_paeth(left, above, corner)), nearest);
        }
    }
}
