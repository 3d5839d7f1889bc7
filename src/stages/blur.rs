//! A separable Gaussian blur along one axis, for a single-channel plane without holes.

use fearless_simd::i16x32;

use super::prelude::*;
use crate::types::Size;

/// The largest sigma that this stage supports. Larger blurs run on a downsampled plane.
pub(crate) const MAX_SIGMA: f64 = 4.0;
/// The kernel radius, in standard deviations. At 3, a step edge 100 pixels high has an error of more than one code.
const CUTOFF_SIGMAS: f64 = 3.5;
/// The radius at [`MAX_SIGMA`].
pub(crate) const MAX_RADIUS: i32 = (CUTOFF_SIGMAS * MAX_SIGMA) as i32;
pub(super) const MAX_TAPS: usize = 16;
/// The maximum number of taps that the compiler unrolls in one loop.
pub(super) const MAX_UNROLLED_TAPS: usize = 8;

/// Whether `size` is large enough that, at any radius, at most one tap of a pair lies outside the plane.
pub(crate) fn is_wider_than_blur(size: Size) -> bool {
    size.width.min(size.height) > 2 * MAX_RADIUS as u32
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Blur {
    /// The weight of the tap pair at each distance. The centre tap pairs with itself. The weights add up to 2^15.
    pub(super) weights: [i32; MAX_TAPS],
    pub(super) axis: i32,
    pub(super) radius: i32,
    padding: [i32; 2],
}

impl Blur {
    /// The workgroup size for each axis. It is elongated along the blur axis, so that invocations share more taps.
    pub const WORKGROUPS: [[u32; 2]; 2] = [[64, 2], [8, 16]];

    /// The largest sigma whose kernel radius is `radius`.
    #[cfg(gpu)]
    pub fn compute_max_sigma(radius: i32) -> f64 {
        (f64::from(radius) / CUTOFF_SIGMAS).next_down()
    }

    /// The stages for x and y, or `None` if `sigma` is too small to have an effect.
    pub fn for_both_axes(sigma: f64) -> Option<[Self; 2]> {
        let radius = libm::ceil(CUTOFF_SIGMAS * sigma) as usize;
        let gaussian: Vec<f64> = (1..=radius).map(|tap| libm::exp(-0.5 * libm::pow(tap as f64 / sigma, 2.0))).collect();
        let total = 0.5 + gaussian.iter().sum::<f64>();
        // Rounds the cumulative sum from the outermost tap inward, so that rounding errors do not accumulate in the
        // centre.
        let (mut weights, mut cumulative_fraction, mut cumulative_weight) = ([0; MAX_TAPS], 0.0, 0);
        for tap in (1..=radius).rev() {
            cumulative_fraction += gaussian[tap - 1] / total;
            weights[tap] = libm::round(cumulative_fraction * 32768.0) as i32 - cumulative_weight;
            cumulative_weight += weights[tap];
        }
        weights[0] = 32768 - cumulative_weight;
        let for_axis = |axis| Self { weights, axis: axis as i32, radius: radius as i32, padding: [0; 2] };
        (cumulative_weight > 0).then(|| [X, Y].map(for_axis))
    }

    pub fn radius(&self) -> i32 {
        self.radius
    }

    /// The input line at `offset` texels along the blur axis from the start of the input region.
    #[inline(always)]
    fn get_tap_line<'a, S: Simd>(
        &self,
        simd: S,
        input: InputRows<'a>,
        offset: usize,
        texel_count: usize,
    ) -> ChunkedLine<'a, S> {
        let column_offset = if self.axis as usize == X { offset } else { 0 };
        ChunkedLine::new(simd, &input.get_values(offset - column_offset, 0)[column_offset..], texel_count)
    }

    /// Returns a function that adds, at a given column, the `TAP_COUNT` tap pairs from distance `first_distance`
    /// outward. `TAP_COUNT` is a constant of at most [`MAX_UNROLLED_TAPS`], so the loop unrolls and has no bounds
    /// checks.
    #[inline(always)]
    fn bind_taps<'a, S: Simd, const TAP_COUNT: usize>(
        &self,
        simd: S,
        row: &OutputRow<'a>,
        first_distance: usize,
    ) -> impl Fn(WeightedSum<S>, usize) -> WeightedSum<S> + use<'a, S, TAP_COUNT> {
        let (input, texel_count, radius) = (row.inputs[0], row.texel_count, self.radius as usize);
        let pairs: [_; TAP_COUNT] = build_array(
            #[inline(always)]
            |tap| {
                let before = self.get_tap_line(simd, input, radius - first_distance - tap, texel_count);
                [
                    before,
                    if first_distance + tap == 0 {
                        before
                    } else {
                        self.get_tap_line(simd, input, radius + first_distance + tap, texel_count)
                    },
                ]
            },
        );
        let weights: [_; TAP_COUNT] = build_array(
            #[inline(always)]
            |tap| {
                [splat(simd, self.weights[first_distance + tap]), splat(simd, self.weights[first_distance + tap] << 16)]
            },
        );
        #[inline(always)]
        move |mut sum, x| {
            for ([before, after], [weight, shifted_weight]) in pairs.iter().zip(&weights) {
                let value = before.load(x) + after.load(x);
                sum.wrapped += value * *weight;
                // (value >> 16) × weight, in one instruction.
                sum.high += value.bitcast::<i16x32<S>>().pairwise_dot_product(shifted_weight.bitcast::<i16x32<S>>());
            }
            sum
        }
    }

    #[inline(always)]
    fn convolve<S: Simd>(
        &self,
        simd: S,
        mut row: OutputRow,
        add_taps: impl Fn(WeightedSum<S>, usize) -> WeightedSum<S>,
    ) {
        row.fill(
            #[inline(always)]
            |x| [add_taps(WeightedSum { wrapped: splat(simd, 0), high: splat(simd, 0) }, x).round()],
        );
    }
}

/// Calls `convolve` on a blur with the result of `bind_taps`, specialised so that the tap count is a constant.
macro_rules! dispatch_radius {
    ($blur:ident, $simd:ident, $row:ident) => {
        dispatch_radius!($blur, $simd, $row; 1 2 3 4 5 6 7; 8 9 10 11 12 13 14)
    };
    ($blur:ident, $simd:ident, $row:ident; $($short:literal)*; $($long:literal)*) => {{
        use $crate::stages::blur::MAX_UNROLLED_TAPS;
        match $blur.radius {
            $($short => {
                let add_taps = $blur.bind_taps::<S, { $short + 1 }>($simd, &$row, 0);
                $blur.convolve($simd, $row, add_taps)
            })*
            $($long => {
                let add_near_taps = $blur.bind_taps::<S, MAX_UNROLLED_TAPS>($simd, &$row, 0);
                let add_far_taps =
                    $blur.bind_taps::<S, { $long + 1 - MAX_UNROLLED_TAPS }>($simd, &$row, MAX_UNROLLED_TAPS);
                $blur.convolve($simd, $row, #[inline(always)] |sum, x| add_far_taps(add_near_taps(sum, x), x))
            })*
            radius => unreachable!("radius {radius} exceeds MAX_RADIUS"),
        }
    }};
}
pub(super) use dispatch_radius;

impl Stage for Blur {
    fn shader(&self) -> &'static Shader {
        match self.axis as usize {
            X => &Shader {
                name: "blur",
                sources: wgsl!("stages/blur"),
                access: AccessPattern::Area(Self::WORKGROUPS[X]),
            },
            _ => &Shader {
                name: "blur",
                sources: wgsl!("stages/blur"),
                access: AccessPattern::Area(Self::WORKGROUPS[Y]),
            },
        }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        output.expand(if axis == self.axis as usize { self.radius } else { 0 })
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    fn stencil(&self) -> Option<Stencil> {
        Some(Stencil::Blur { axis: self.axis as usize, radius: self.radius })
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1 * f64::from(self.radius)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        dispatch_radius!(self, simd, row);
    }
}
