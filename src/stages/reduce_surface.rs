//! One level of the max-height pyramid of ambient occlusion. Each texel covers 2 × 2 texels of its input.
//!
//! Channel 0 is their mean, from which horizons are seen. Channel 1 is their peak, which occludes: the maximum after
//! the local slope is removed. So a ridge of one texel keeps its height at every level, and a plane stays the same plane.

use super::horizon::HOLE_PEAK;
use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ReduceSurface {
    /// Output texel i covers input texel 2i − `margin` and the next.
    margin: i32,
    /// The input's channel of peaks.
    peak_channel: u32,
    padding: [i32; 2],
}

impl ReduceSurface {
    /// The first level, whose input is a plane of heights.
    pub fn from_heights(margin: i32) -> Self {
        Self { margin, peak_channel: 0, padding: [0; 2] }
    }

    /// Any later level.
    pub fn from_surface() -> Self {
        Self { margin: 0, peak_channel: 1, padding: [0; 2] }
    }
}

/// The mean of `b` and `c`, where a hole takes the highest of the four. So every texel that is interpolated for a
/// texel with a height has a height too.
#[inline(always)]
fn reduce_mean<S: Simd>([a, b, c, d]: [Lanes<S>; 4]) -> Lanes<S> {
    let highest = a.max(b).max(c).max(d);
    let (b, c) = (b.simd_eq(HOLE).select(highest, b), c.simd_eq(HOLE).select(highest, c));
    b + ((c - b) >> 1)
}

/// The higher of `b` and `c`, less half of the slope that all four share (the minmod limiter).
#[inline(always)]
fn reduce_peak<S: Simd>([a, b, c, d]: [Lanes<S>; 4]) -> Lanes<S> {
    let (a, b, c, d) = (a.max(HOLE_PEAK), b.max(HOLE_PEAK), c.max(HOLE_PEAK), d.max(HOLE_PEAK));
    let (ascent, descent) = ((b - a).min(c - b).min(d - c), (a - b).min(b - c).min(c - d));
    b.max(c) - (ascent.max(descent).max(0) >> 1)
}

/// Applies `reduce` to the columns and then to the rows of `input_channel`.
#[inline(always)]
fn reduce_channel<S: Simd>(
    simd: S,
    row: &mut OutputRow,
    [input_channel, output_channel]: [usize; 2],
    reduce: impl Fn([Lanes<S>; 4]) -> Lanes<S>,
) {
    let [a, b, c, d] = row.inputs[0].get_lines(simd, input_channel);
    row.fill_in_two_steps(
        output_channel,
        2 * row.texel_count + 2,
        #[inline(always)]
        |x| [reduce([a.load(x), b.load(x), c.load(x), d.load(x)])],
        #[inline(always)]
        |columns, x| {
            let line = Line::new(simd, &columns[2 * x..][..2 * LANES + 2]);
            let (a, b) = line.load(0).deinterleave(line.load(LANES));
            let (c, d) = line.load(2).deinterleave(line.load(LANES + 2));
            reduce([a, b, c, d])
        },
    );
}

impl Stage for ReduceSurface {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "reduce_surface",
            sources: wgsl!("stages/reduce_surface"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        Span::new(2 * output.start, 2 * output.end).expand(1).translate(-self.margin)
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    fn estimate_cost_ns(&self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        reduce_channel(
            simd,
            &mut row,
            [0, 0],
            #[inline(always)]
            |taps| reduce_mean(taps),
        );
        reduce_channel(
            simd,
            &mut row,
            [self.peak_channel as usize, 1],
            #[inline(always)]
            |taps| reduce_peak(taps),
        );
    }
}
