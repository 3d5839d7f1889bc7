//! Tests whether x and y are the gradient of a height field, and detects the y-axis convention.
//!
//! A height field's mixed derivatives are equal, so its gradient has no curl: the x slope changes along y as the
//! y slope changes along x. The two changes have opposite signs with green up (OpenGL), equal signs with green down
//! (DirectX), and are uncorrelated in other images.

use std::cmp::Reverse;

use super::distribution::NormalDistribution;
use super::sample::TexelSample;
use super::tile::{DerivativeSums, LEVEL_COUNT, TILE_SIZE, measure_tile};
use crate::types::Green;

/// Each texel stride, and the number of tiles that one round reads with it. Large strides detect smooth maps.
const STRIDES: [(u32, usize); 3] = [(1, 16), (4, 6), (16, 2)];

/// Sampling stops earlier once the result is clear.
const MAX_ROUND_COUNT: usize = 4;

impl DerivativeSums {
    /// Returns the convention that the sums support, if their correlation exceeds `min_correlation` and their distance
    /// from chance exceeds `min_z_score` standard deviations.
    fn infer_green(&self, min_correlation: f32, min_z_score: f32) -> Option<Green> {
        let threshold = (min_correlation * self.energy).max(min_z_score * self.product_squared.sqrt()).max(1.0);
        (self.product.abs() > threshold).then_some(if self.product < 0.0 { Green::Up } else { Green::Down })
    }
}

/// Which of a decoder's two channels holds x.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum AxisOrder {
    AsDecoded,
    Swapped,
}

/// The sums at one scale, indexed by [`AxisOrder`].
#[derive(Debug, Clone, Copy, Default)]
struct ScaleSums([DerivativeSums; 2]);

impl ScaleSums {
    /// Approximates the number of cells in which the slopes change.
    fn estimate_cell_count(&self) -> f32 {
        self.0[0].energy + self.0[1].energy
    }

    fn compute_curl_ratio(&self, order: AxisOrder) -> f32 {
        let sums = self.0[order as usize];
        (sums.energy - sums.product.abs()) / self.estimate_cell_count()
    }
}

/// The mixed-derivative sums of sampled tiles, by stride and by level.
#[derive(Debug, Default)]
pub(super) struct CurlStatistics {
    scales: [[ScaleSums; LEVEL_COUNT]; STRIDES.len()],
}

impl CurlStatistics {
    pub fn new(sample: &TexelSample, normals: &NormalDistribution) -> Self {
        // Axis-aligned edges have no mixed derivatives, so texels where both x and y are far from their mean come
        // first.
        let mut candidates: Vec<_> = (normals.iter_normals().zip(&normals.points))
            .map(|([x, y, _], point)| {
                let [x, y] = [x - normals.mean[0], y - normals.mean[1]].map(f32::abs);
                (Reverse((x.min(y) + x.max(y) / 16.0).to_bits()), point.coord)
            })
            .collect();
        candidates.sort_unstable();

        let size = sample.image.size();
        let mut statistics = Self::default();
        // For each stride, the distinct origins of the tiles that contain the candidates.
        let mut tile_origins = STRIDES.map(|(stride, _)| {
            let tile_extent = stride * TILE_SIZE as u32;
            let fits_image = stride == 1 || size.width.min(size.height) >= tile_extent / 2;
            let mut visited = Vec::new();
            candidates.iter().take_while(move |_| fits_image).filter_map(move |(_, coord)| {
                let origin = coord.map(|coord| coord - coord % tile_extent);
                (!visited.contains(&origin)).then(|| visited.push(origin)).map(|()| origin)
            })
        });
        for _ in 0..MAX_ROUND_COUNT {
            for ((&(stride, tile_count), origins), scales) in
                STRIDES.iter().zip(&mut tile_origins).zip(&mut statistics.scales)
            {
                for origin in origins.take(tile_count) {
                    for (scale, sums) in scales.iter_mut().zip(measure_tile(sample, normals.decoder, origin, stride)) {
                        scale.0 = [scale.0[0] + sums[0], scale.0[1] + sums[1]];
                    }
                }
            }
            if statistics.scales[0].iter().flat_map(|scale| &scale.0).any(|sums| sums.infer_green(0.5, 12.0).is_some())
            {
                break;
            }
        }
        statistics
    }

    /// Returns the fraction of the derivative energy that is curl, at the scale where it is smallest: 0 for a height
    /// field, 1/2 for two independent channels. `None` if the slopes are almost constant.
    pub fn find_min_ratio(&self, order: AxisOrder) -> Option<f32> {
        let scales = self.scales.as_flattened();
        let min_cell_count =
            scales.iter().map(ScaleSums::estimate_cell_count).fold(0.0, f32::max).clamp(64.0, 160.0) / 4.0;
        let populated_scales = scales.iter().filter(|scale| scale.estimate_cell_count() >= min_cell_count);
        populated_scales.map(|scale| scale.compute_curl_ratio(order)).reduce(f32::min)
    }

    /// Returns the order that fits a height field. The wrong order still has a correlation of 1/3, so
    /// [`AxisOrder::Swapped`] needs a much smaller curl ratio.
    pub fn detect_axis_order(&self) -> AxisOrder {
        if let Some(decoded_ratio) = self.find_min_ratio(AxisOrder::AsDecoded)
            && let Some(swapped_ratio) = self.find_min_ratio(AxisOrder::Swapped)
            && decoded_ratio > 2.0 * swapped_ratio + 0.05
            && self.detect_green(AxisOrder::Swapped).is_some()
        {
            return AxisOrder::Swapped;
        }
        AxisOrder::AsDecoded
    }

    /// Returns the convention that one scale supports significantly, unless another scale contradicts it.
    pub fn detect_green(&self, order: AxisOrder) -> Option<Green> {
        let sums_by_stride = self.scales.map(|scales| scales.map(|scale| scale.0[order as usize]));
        let infer_significant = |sums: &DerivativeSums| sums.infer_green(0.4, 5.0).or(sums.infer_green(0.2, 8.0));
        let (stride_index, green) = (sums_by_stride.iter().enumerate())
            .find_map(|(index, levels)| Some((index, levels.iter().find_map(infer_significant)?)))?;
        // A large stride can alias a fine pattern into its mirror image, so it cannot override a near-perfect fit.
        let is_certain = sums_by_stride[stride_index].iter().any(|sums| sums.infer_green(0.6, 12.0).is_some());
        let stride_count = if is_certain { stride_index + 1 } else { STRIDES.len() };
        let is_contradicted = sums_by_stride[..stride_count].iter().enumerate().any(|(index, levels)| {
            let min_correlation = if index < stride_index { 0.05 } else { 0.15 };
            levels.iter().any(|sums| sums.infer_green(min_correlation, 4.0).is_some_and(|other| other != green))
        });
        (!is_contradicted).then_some(green)
    }
}
