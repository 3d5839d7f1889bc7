//! Prepares a normalised convolution: outputs either a plane's values or its mask, with 0 in the holes. The
//! `divide_by_mask` stage divides the blurs of the two.

use super::prelude::*;

/// Fraction bits in the mask.
pub(crate) const MASK_BITS: u32 = 24;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PremultiplyMask {
    /// Texels added on each side with the input's edge mode. `extend` depends on the holes, so it cannot be applied
    /// later.
    margin: [i32; 2],
    outputs_values: i32,
    padding: i32,
}

impl PremultiplyMask {
    pub fn for_values(margin: [i32; 2]) -> Self {
        Self { margin, outputs_values: 1, padding: 0 }
    }

    pub fn for_mask(margin: [i32; 2]) -> Self {
        Self { margin, outputs_values: 0, padding: 0 }
    }
}

impl Stage for PremultiplyMask {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "premultiply_mask",
            sources: wgsl!("stages/premultiply_mask"),
            access: AccessPattern::Area([32, 4]),
        }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        output.translate(-self.margin[axis])
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let line = row.inputs[0].get_line(simd, 0, 0);
        row.fill(
            #[inline(always)]
            |x| {
                let value = line.load(x);
                let output = if self.outputs_values != 0 { value } else { splat(simd, 1 << MASK_BITS) };
                [value.simd_eq(HOLE).select(splat(simd, 0), output)]
            },
        );
    }
}
