//! Detects whether the rows of a tile set are numbered from the top or from the bottom, by comparing tile borders.

use std::collections::HashMap;

use crate::settings::TileOrigin;
use crate::types::{ImageView, Size};

/// The maximum number of columns that are compared per border.
const MAX_COLUMN_COUNT: u32 = 128;

/// Samples of a tile's top border and bottom border. Each is a value, and its distance to the value one row inward.
pub(super) struct BorderSamples([Vec<[f32; 2]>; 2]);

impl BorderSamples {
    pub fn new(image: ImageView) -> Self {
        let Size { width, height } = image.size();
        let channels = image.layout().channels;
        let colour_count = channels.count() - usize::from(channels.has_alpha());
        let sample_border = |(y, inner_y): (u32, u32)| {
            let columns = (0..width).step_by(width.div_ceil(MAX_COLUMN_COUNT) as usize);
            let pairs =
                columns.flat_map(|x| image.texel(x, y).into_iter().zip(image.texel(x, inner_y)).take(colour_count));
            pairs.map(|(value, inner)| [value, (value - inner).abs()]).collect()
        };
        Self([(0, 1.min(height - 1)), (height - 1, height.saturating_sub(2))].map(sample_border))
    }
}

/// For each sample, whether the step from the bottom of `upper` to the top of `lower` resembles the steps beside it.
fn list_continuity<'a>(upper: &'a BorderSamples, lower: &'a BorderSamples) -> impl Iterator<Item = Option<bool>> + 'a {
    upper.0[1].iter().zip(&lower.0[0]).map(|([above, step_above], [below, step_below])| {
        Some((above - below).abs().partial_cmp(&(2.0 * (step_above + step_below)))?.is_le())
    })
}

/// Returns [`TileOrigin::Bottom`] only if that order is significantly more continuous.
pub(super) fn detect_origin(tile_coords: &[[i32; 2]], borders: &[BorderSamples]) -> TileOrigin {
    let borders: HashMap<_, _> = tile_coords.iter().map(|coord| coord.map(i64::from)).zip(borders).collect();
    let (mut top_votes, mut bottom_votes) = (0u64, 0u64);
    for (&[x, y], tile) in &borders {
        let Some(next) = borders.get(&[x, y + 1]) else { continue };
        for continuity in list_continuity(tile, next).zip(list_continuity(next, tile)) {
            top_votes += u64::from(continuity == (Some(true), Some(false)));
            bottom_votes += u64::from(continuity == (Some(false), Some(true)));
        }
    }
    // By chance, the difference has a standard deviation of the square root of the sum.
    let is_significant =
        bottom_votes > 2 * top_votes && bottom_votes - top_votes > 2 * (bottom_votes + top_votes).isqrt();
    if is_significant { TileOrigin::Bottom } else { TileOrigin::Top }
}
