//! The distance from each texel to the nearest hole in the same column, up to `max_distance`.
//!
//! It runs as two passes of about √`max_distance` taps in each direction. The first finds nearby holes, and the second
//! reads the first's distances at a stride.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ColumnDistance {
    /// The distance between taps, in rows.
    stride: i32,
    tap_count: i32,
    max_distance: i32,
    /// The first pass reads heights. The second reads the first's distances, and writes their squares.
    is_first_pass: i32,
}

impl ColumnDistance {
    /// The two passes, for distances of up to `radius`.
    pub fn create_passes(radius: f64) -> [Self; 2] {
        let max_distance = (libm::ceil(radius) as i32).max(1);
        let stride = max_distance.isqrt();
        [
            Self { stride: 1, tap_count: stride - 1, max_distance, is_first_pass: 1 },
            Self { stride, tap_count: (max_distance - 1) / stride, max_distance, is_first_pass: 0 },
        ]
    }
}

impl Stage for ColumnDistance {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "column_distance",
            sources: wgsl!("stages/column_distance"),
            access: AccessPattern::Area([32, 4]),
        }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        output.expand(if axis == Y { self.tap_count * self.stride } else { 0 })
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.05 * f64::from(self.tap_count + 1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let (length, centre) = (row.texel_count.next_multiple_of(LANES), self.tap_count * self.stride);
        let distances = &mut row.output.channel_mut(0)[row.offset..][..length];
        distances.fill(self.max_distance);
        for row_offset in (0..=self.tap_count).map(|tap| tap * self.stride) {
            let above = row.inputs[0].get_values((centre - row_offset) as usize, 0).as_chunks::<LANES>().0;
            let below = row.inputs[0].get_values((centre + row_offset) as usize, 0).as_chunks::<LANES>().0;
            for (distances, (above, below)) in
                distances.as_chunks_mut::<LANES>().0.iter_mut().zip(above.iter().zip(below))
            {
                let mut tap_distance = Lanes::from_slice(simd, above).min(Lanes::from_slice(simd, below));
                if self.is_first_pass != 0 {
                    tap_distance = tap_distance.simd_eq(HOLE).select(splat(simd, 0), splat(simd, self.max_distance));
                }
                let min_distance = Lanes::from_slice(simd, distances).min(tap_distance + row_offset);
                let is_last_tap = self.is_first_pass == 0 && row_offset == centre;
                let output = if is_last_tap { min_distance * min_distance } else { min_distance };
                output.store_slice(distances);
            }
        }
    }
}
