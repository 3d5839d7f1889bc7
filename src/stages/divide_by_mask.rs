//! The last step of a normalised convolution, which blurs around holes: blur(value × mask) / blur(mask).
//!
//! The inputs are those two blurs and the original plane, whose holes are preserved.

use super::prelude::*;
use super::premultiply_mask::MASK_BITS;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DivideByMask {
    /// The margin that [`PremultiplyMask`](super::premultiply_mask::PremultiplyMask) added.
    margin: [i32; 2],
    padding: [i32; 2],
}

impl DivideByMask {
    pub fn new(margin: [i32; 2]) -> Self {
        Self { margin, padding: [0; 2] }
    }
}

impl Stage for DivideByMask {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "divide_by_mask",
            sources: wgsl!("stages/divide_by_mask"),
            access: AccessPattern::Area([32, 4]),
        }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        output.translate(if input < 2 { self.margin[axis] } else { 0 })
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [values, masks, originals] = [0, 1, 2].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let (original, mask) = (originals.load(x), masks.load(x));
                let divisor = mask.max(1);
                let mean = divide_rounded(values.load(x).max(divisor * -4).min(divisor * 5), divisor, MASK_BITS);
                // Where the mask is small, the division amplifies the blurs' rounding error of about 8 units. A change
                // within that error is discarded, so that a flat sprite stays exactly flat.
                let is_rounding_noise = multiply_fraction((mean - original).abs(), mask << 5).simd_le(4);
                [(is_rounding_noise | original.simd_eq(HOLE)).select(original, mean)]
            },
        );
    }
}
