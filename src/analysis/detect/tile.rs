//! Measures the mixed derivatives in one square tile of an image.

use std::array::from_fn;
use std::ops::Add;

use super::decoder::NormalDecoder;
use super::sample::{TexelSample, read_texel};
use crate::types::{Orientation, SampleType};

/// The texels that are read along each side of a tile.
pub(super) const TILE_SIZE: usize = 16;

/// A tile is measured at full, half and quarter resolution. Downsampling averages out JPEG and block compression
/// errors.
pub(super) const LEVEL_COUNT: usize = 3;

/// Weighted sums over cells of 2×2 slopes, whose mixed derivatives are a and b. A cell contributes at most 1, so that
/// seams cannot dominate. An axis-aligned edge contributes 0.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct DerivativeSums {
    /// Σ 2ab.
    pub product: f32,
    /// Σ (2ab)².
    pub product_squared: f32,
    /// Σ (a² + b²).
    pub energy: f32,
}

impl Add for DerivativeSums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            product: self.product + other.product,
            product_squared: self.product_squared + other.product_squared,
            energy: self.energy + other.energy,
        }
    }
}

/// Measures the tile at `origin` whose texels are `stride` apart. For each level, returns the sums as decoded and with
/// x and y swapped.
pub(super) fn measure_tile(
    sample: &TexelSample,
    decoder: NormalDecoder,
    origin: [u32; 2],
    stride: u32,
) -> [[DerivativeSums; 2]; LEVEL_COUNT] {
    // The slope of one code. 16-bit and float samples are often widened from 8 to 12 bits.
    let quantization_step = if sample.sample_type() == SampleType::U8 { 2.0 / 255.0 } else { 2.0 / 4095.0 };
    let full = Slopes::read_tile(sample, decoder, origin, stride);
    let half: Slopes<{ TILE_SIZE / 2 }> = full.downsample();
    let quarter: Slopes<{ TILE_SIZE / 4 }> = half.downsample();
    let levels = [
        full.sum_derivatives(quantization_step),
        half.sum_derivatives(quantization_step / 2.0),
        quarter.sum_derivatives(quantization_step / 4.0),
    ];
    // The sums describe the stored image: a transposition exchanges the two orders, and each flip negates a derivative.
    let Orientation { is_transposed, flips: [flip_x, flip_y] } = sample.orientation;
    levels.map(|[a, b]| {
        let sums = if is_transposed { [b, a] } else { [a, b] };
        sums.map(|sums| DerivativeSums { product: if flip_x == flip_y { sums.product } else { -sums.product }, ..sums })
    })
}

/// The rows of x slopes, then of y slopes. Padding and texels outside the image are NaN.
struct Slopes<const N: usize>([[[f32; N]; N]; 2]);

impl Slopes<TILE_SIZE> {
    fn read_tile(sample: &TexelSample, decoder: NormalDecoder, [left, top]: [u32; 2], stride: u32) -> Self {
        let size = sample.image.size();
        let mut slopes = [[[f32::NAN; TILE_SIZE]; TILE_SIZE]; 2];
        for (row, y) in (top..size.height).step_by(stride as usize).take(TILE_SIZE).enumerate() {
            for (column, x) in (left..size.width).step_by(stride as usize).take(TILE_SIZE).enumerate() {
                let texel = read_texel(&sample.image, [x, y]);
                if !decoder.is_padding(texel) {
                    let [x, y, z] = decoder.decode_normal(texel);
                    // Above a tilt of 78°, the error in z dominates the slope.
                    let z = z.max(0.2);
                    (slopes[0][row][column], slopes[1][row][column]) = (x / z, y / z);
                }
            }
        }
        Self(slopes)
    }
}

impl<const N: usize> Slopes<N> {
    fn downsample<const HALF: usize>(&self) -> Slopes<HALF> {
        Slopes(self.0.each_ref().map(|rows| {
            from_fn(|row| {
                let sums: [f32; N] = from_fn(|column| rows[2 * row][column] + rows[2 * row + 1][column]);
                from_fn(|column| (sums[2 * column] + sums[2 * column + 1]) / 4.0)
            })
        }))
    }

    /// Skips the cells whose slopes change by at most `quantization_step`.
    fn sum_derivatives(&self, quantization_step: f32) -> [DerivativeSums; 2] {
        let noise_floor = 4.0 * quantization_step * quantization_step;
        // One sum per column, so that the loop vectorizes without reordering any addition.
        let mut sums = [[[0.0f32; N]; 3]; 2];
        for row in 0..N - 1 {
            let [[x_along_x, x_along_y], [y_along_x, y_along_y]] =
                self.0.each_ref().map(|rows| compute_derivatives(&rows[row], &rows[row + 1]));
            for column in 0..N {
                let pairs = [[x_along_y[column], y_along_x[column]], [y_along_y[column], x_along_x[column]]];
                let energies = pairs.map(|[a, b]| a * a + b * b);
                let total_energy = energies[0] + energies[1];
                let is_valid = total_energy > noise_floor && total_energy < f32::MAX;
                let weight = 1.0 / (total_energy + noise_floor);
                for (order, [a, b]) in pairs.into_iter().enumerate() {
                    let product = if is_valid { 2.0 * a * b * weight } else { 0.0 };
                    sums[order][0][column] += product;
                    sums[order][1][column] += product * product;
                    sums[order][2][column] += if is_valid { energies[order] * weight } else { 0.0 };
                }
            }
        }
        sums.map(|sums| {
            let [product, product_squared, energy] = sums.map(|columns| columns.iter().sum());
            DerivativeSums { product, product_squared, energy }
        })
    }
}

/// Returns the finite differences along x and along y in each cell between two rows. The last column is 0.
#[inline]
fn compute_derivatives<const N: usize>(above: &[f32; N], below: &[f32; N]) -> [[f32; N]; 2] {
    let [mut along_x, mut along_y] = [[0.0; N]; 2];
    for column in 0..N - 1 {
        let [a, b, c, d] = [above[column], above[column + 1], below[column], below[column + 1]];
        (along_x[column], along_y[column]) = ((b - a) + (d - c), (c - a) + (d - b));
    }
    [along_x, along_y]
}
