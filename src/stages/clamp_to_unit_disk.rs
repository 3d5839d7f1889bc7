//! Clamps the codes of x and y so that x² + y² ≤ 1, because some engines reconstruct z with an unclamped square root.
//!
//! It operates on doubled codes, 2 × code − `max_code`. These are odd, and the disk's radius is `max_code`.

use super::prelude::*;
use crate::types::Depth;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ClampToUnitDisk {
    max_code: i32,
    padding: [i32; 3],
}

impl ClampToUnitDisk {
    pub fn new(depth: Depth) -> Self {
        Self { max_code: depth.max_code(), padding: [0; 3] }
    }

    /// Clamps the lanes whose bit is set in `outside_mask`.
    #[cold]
    fn clamp_lanes(&self, [mut x, mut y]: [[i32; LANES]; 2], outside_mask: u64) -> [[i32; LANES]; 2] {
        for lane in (0..LANES).filter(|lane| outside_mask >> lane & 1 == 1) {
            [x[lane], y[lane]] = self.clamp_codes([x[lane], y[lane]]);
        }
        [x, y]
    }

    fn clamp_codes(&self, codes: [i32; 2]) -> [i32; 2] {
        let doubled = codes.map(|code| 2 * code.clamp(0, self.max_code) - self.max_code);
        let magnitudes = project_onto_disk(doubled.map(i32::unsigned_abs), self.max_code as u32);
        [X, Y].map(|axis| (doubled[axis].signum() * magnitudes[axis] as i32 + self.max_code) >> 1)
    }
}

/// Scales the smaller magnitude by `radius` / length, in whole codes, then sets the larger to the maximum that fits in
/// the disk.
fn project_onto_disk([x, y]: [u32; 2], radius: u32) -> [u32; 2] {
    let smaller = x.min(y);
    let norm = 2 * (((x * x) >> 2) + ((y * y) >> 2)).isqrt().max(1);
    let scaled_smaller = smaller - ((smaller * norm.saturating_sub(radius) / norm) & !1);
    let larger = ((radius * radius - scaled_smaller * scaled_smaller).isqrt() - 1) | 1;
    if x < y { [scaled_smaller, larger] } else { [larger, scaled_smaller] }
}

impl Stage for ClampToUnitDisk {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "clamp_to_unit_disk",
            sources: wgsl!("stages/clamp_to_unit_disk"),
            access: AccessPattern::Texel,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [red, green] = row.inputs[0].get_channels(simd);
        row.fill(
            #[inline(always)]
            |column| {
                let (x, y) = (red.load(column), green.load(column));
                let doubled = [x + x - self.max_code, y + y - self.max_code];
                let max_x_square = splat(simd, self.max_code.wrapping_pow(2)) - doubled[Y] * doubled[Y];
                let outside_mask = (doubled[X] * doubled[X]).cast_unsigned().simd_gt(max_x_square.cast_unsigned());
                if !outside_mask.any_true() {
                    return [x, y];
                }
                let [x, y] = self.clamp_lanes([x.to_array(), y.to_array()], outside_mask.to_bitmask());
                [Lanes::from_slice(simd, &x), Lanes::from_slice(simd, &y)]
            },
        );
    }
}
