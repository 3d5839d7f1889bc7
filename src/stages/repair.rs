//! Converts unpacked components to a normal with green up: undoes a transfer function, remaps or reconstructs z,
//! and turns the vector with its texel.

use super::prelude::*;
use crate::settings::{Encoding, Faults};
use crate::types::{Component, Green, Orientation};

const TRANSFER_LINEAR: i32 = 0;
const TRANSFER_SRGB: i32 = 1;
const TRANSFER_INVERSE_SRGB: i32 = 2;
const TRANSFER_DARKENED: i32 = 3;

const Z_STORED: i32 = 0;
const Z_FULL_RANGE: i32 = 1;
const Z_MISSING: i32 = 2;

/// The end of the sRGB curve's linear segment, 0.04045, and its slope, 1 / 12.92, in Q30.
const SRGB_THRESHOLD: i32 = 43_432_857;
const SRGB_SLOPE: i32 = 83_106_952;
/// Q28 coefficients, highest power first, of the polynomial that interpolates ((v + 0.055) / 1.055)^2.4 at the
/// Chebyshev nodes between `SRGB_THRESHOLD` and 1. Its error is at most 0.07 of a 16-bit code.
const SRGB_COEFFICIENTS: [i32; 9] =
    [-16_538_828, 83_694_021, -185_551_608, 243_017_422, -225_842_157, 229_279_983, 130_705_434, 9_440_763, 230_362];
/// As above, for the inverse: 0.0031308, and 12.92 / 16.
const LINEAR_THRESHOLD: i32 = 3_361_671;
const LINEAR_SLOPE: i32 = 867_046_523;
/// As above, for 1.055 v^(1 / 2.4) − 0.055 as a function of v^¼. Its error is at most 0.14 of a 16-bit code.
const LINEAR_COEFFICIENTS: [i32; 7] =
    [16_571_677, -78_986_499, 166_699_031, -221_534_418, 363_615_327, 38_106_631, -16_036_069];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Repair {
    transfer: i32,
    z_encoding: i32,
    /// 1 or −1, which multiply x and y after the optional exchange.
    signs: [i32; 2],
    is_transposed: i32,
    padding: [i32; 3],
}

impl Repair {
    /// `orientation` is the transform that the texels have undergone since they were stored. `invert` turns bumps into
    /// dents.
    pub fn new(Encoding { swizzle, green, faults, .. }: Encoding, orientation: Orientation, invert: bool) -> Self {
        let has_z = swizzle.contains(Component::Z);
        let transfer = match faults {
            Faults { gamma: true, .. } => TRANSFER_SRGB,
            Faults { inverse_gamma: true, .. } => TRANSFER_INVERSE_SRGB,
            Faults { darkened: true, .. } if has_z => TRANSFER_DARKENED,
            _ => TRANSFER_LINEAR,
        };
        let z_encoding = match has_z {
            true if faults.full_range_z => Z_FULL_RANGE,
            true => Z_STORED,
            false => Z_MISSING,
        };
        // Rows run downward and y upward, so a transposition maps (x, y) to (−y, −x).
        let is_green_down = green == Some(Green::Down);
        let negations = if orientation.is_transposed { [!is_green_down, true] } else { [false, is_green_down] };
        let signs = [X, Y].map(|axis| if negations[axis] ^ orientation.flips[axis] ^ invert { -1 } else { 1 });
        Self { transfer, z_encoding, signs, is_transposed: orientation.is_transposed.into(), padding: [0; 3] }
    }
}

/// Evaluates a polynomial at three Q30 `values`. They are interleaved, because each step depends on the previous one.
#[inline(always)]
fn evaluate_polynomial<S: Simd, const N: usize>(
    simd: S,
    coefficients: [i32; N],
    values: [Lanes<S>; 3],
) -> [Lanes<S>; 3] {
    let mut sums = [splat(simd, coefficients[0]); 3];
    for coefficient in &coefficients[1..] {
        for axis in 0..3 {
            sums[axis] = multiply_fraction(sums[axis], values[axis]) + *coefficient;
        }
    }
    sums
}

/// Converts components to their stored values, in Q30.
#[inline(always)]
fn to_stored_values<S: Simd>([x, y, z]: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    [(x + UNIT) << 9, (y + UNIT) << 9, (z + UNIT) << 9]
}

/// Converts a Q28 stored value to its component.
#[inline(always)]
fn to_component<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    (((value + 64) >> 7) - UNIT).min(UNIT)
}

#[inline(always)]
fn decode_srgb<S: Simd>(simd: S, vector: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    let values = to_stored_values(vector);
    let mut powers = evaluate_polynomial(simd, SRGB_COEFFICIENTS, values);
    for axis in 0..3 {
        let linear_segment = multiply_fraction(values[axis] >> 2, splat(simd, SRGB_SLOPE));
        powers[axis] = to_component(values[axis].simd_gt(SRGB_THRESHOLD).select(powers[axis], linear_segment));
    }
    powers
}

#[inline(always)]
fn encode_srgb<S: Simd>(simd: S, vector: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    let values = to_stored_values(vector);
    let roots = build_array(
        #[inline(always)]
        |axis| compute_sqrt(compute_sqrt(values[axis], 10) << 10, 10) << 10,
    );
    let mut powers = evaluate_polynomial(simd, LINEAR_COEFFICIENTS, roots);
    for axis in 0..3 {
        let linear_segment = multiply_fraction(values[axis].min(LINEAR_THRESHOLD) << 2, splat(simd, LINEAR_SLOPE));
        powers[axis] = to_component(values[axis].simd_gt(LINEAR_THRESHOLD).select(powers[axis], linear_segment));
    }
    powers
}

/// For stored values c = k (n / 2 + 1/2), returns k n. |n| = 1 gives the gain: k = Σc − √((Σc)² − 2 Σc²).
#[inline(always)]
fn remove_gain<S: Simd>(vector: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    let [r, g, b] = to_stored_values(vector);
    // In Q28.
    let discriminant = multiply_fraction((g >> 1) - (r >> 2), r)
        + multiply_fraction((b >> 1) - (g >> 2), g)
        + multiply_fraction((r >> 1) - (b >> 2), b);
    let gain = (((r >> 9) + (g >> 9) + (b >> 9)) >> 1) - (compute_sqrt(discriminant.max(0), 10) << 1);
    build_array(
        #[inline(always)]
        |axis| (vector[axis] + UNIT - gain).clamp(-UNIT, UNIT),
    )
}

/// √(1 − x² − y²), or 0 outside the unit circle.
#[inline(always)]
fn reconstruct_z<S: Simd>(simd: S, x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    // UNIT² wraps to 0. Near the unit circle the float estimate suffers cancellation, but there the wrapped square is
    // exact.
    let wrapped = -(x * x + y * y);
    let square_estimate = -to_floats(x).mul_add(to_floats(x), to_floats(y) * to_floats(y)) + UNIT as f32 * UNIT as f32;
    let square = square_estimate.abs().simd_lt((1 << 30) as f32).select(to_floats(wrapped), square_estimate);
    square.simd_gt(0.0).select(correct_sqrt(square, wrapped), splat(simd, 0))
}

impl Stage for Repair {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "repair", sources: wgsl!("stages/repair"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.2 + f64::from(self.transfer != TRANSFER_LINEAR)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        row.fill(
            #[inline(always)]
            |column| {
                let stored = [x_line.load(column), y_line.load(column), z_line.load(column)];
                let [x, y, z] = match self.transfer {
                    TRANSFER_LINEAR => stored,
                    TRANSFER_SRGB => decode_srgb(simd, stored),
                    TRANSFER_INVERSE_SRGB => encode_srgb(simd, stored),
                    _ => remove_gain(stored),
                };
                let z = match self.z_encoding {
                    Z_FULL_RANGE => (z + (UNIT + 1)) >> 1,
                    Z_MISSING => reconstruct_z(simd, x, y),
                    _ => z,
                };
                let [x, y] = if self.is_transposed != 0 { [y, x] } else { [x, y] };
                [x * self.signs[X], y * self.signs[Y], z]
            },
        );
    }
}
