//! The minimum BC4 error, by exhaustive search of all 65,536 endpoint pairs. `benches/encoders` uses it too.

use normalsmith::Size;

use super::decode::build_bc4_palette;

/// The squared error of each code for each endpoint pair.
pub struct Optimum {
    /// Indexed by first endpoint, code and second endpoint.
    errors: Vec<[[f32; 256]; 256]>,
}

impl Optimum {
    pub fn new() -> Self {
        let mut errors = vec![[[0.0; 256]; 256]; 256];
        for (first, second) in (0..=255).flat_map(|first| (0..=255).map(move |second| (first, second))) {
            let values = build_bc4_palette(first, second);
            for (code, row) in errors[usize::from(first)].iter_mut().enumerate() {
                row[usize::from(second)] =
                    values.iter().map(|value| (value - code as f32).powi(2)).fold(f32::MAX, f32::min);
            }
        }
        Self { errors }
    }

    /// The minimum squared error of BC4 on one channel. The sides of `size` must be multiples of 4, and `get_code`
    /// takes a row-major texel index.
    pub fn compute_min_error(&self, size: Size, get_code: impl Fn(usize) -> u8) -> f64 {
        let width = size.width as usize;
        let block_origins = (0..size.area() as usize).step_by(4).filter(|index| (index / width).is_multiple_of(4));
        let load_block = |origin| std::array::from_fn(|texel| get_code(origin + texel / 4 * width + texel % 4));
        block_origins.map(|origin| f64::from(self.compute_block_error(load_block(origin)))).sum()
    }

    fn compute_block_error(&self, mut codes: [u8; 16]) -> f32 {
        codes.sort_unstable();
        let mut min_error = f32::MAX;
        // The likeliest endpoints and the extreme texels come first, so that most candidates are pruned early.
        for first in (0..=255).map(|offset: u8| codes[15].wrapping_add(offset)) {
            let mut sums = [0.0; 256];
            let can_improve = [0, 15, 8, 4, 12, 2, 14, 6, 10, 1, 13, 3, 11, 5, 9, 7].into_iter().all(|texel| {
                let errors = &self.errors[usize::from(first)][usize::from(codes[texel])];
                sums.iter_mut().zip(errors).for_each(|(sum, error)| *sum += error);
                sums.iter().fold(false, |any, &sum| any | (sum < min_error))
            });
            if can_improve {
                min_error = sums.into_iter().fold(min_error, f32::min);
            }
            if min_error == 0.0 {
                break;
            }
        }
        min_error
    }
}
