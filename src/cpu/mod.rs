//! The CPU executor. Threads take bands of rows, and stream each through all the passes while it is in cache.

pub(crate) mod interleave;
mod plane;
mod schedule;
mod stream;

use std::convert::Infallible;

use rayon::prelude::*;

use crate::graph::{Executor, InputPlane, PlaneId, Program, RequiredRegions, Sink, partition};
use crate::simd::{InstructionSet, Vectors};
use crate::types::{Result, Span, X, Y};

/// The widest tile. Longer rows push a blur's taps out of the L2 cache, and shorter ones defeat the prefetcher.
const MAX_TILE_WIDTH: u32 = 4096;
/// The tallest band, which bounds the size of a schedule.
const MAX_BAND_HEIGHT: u32 = 8192;
/// Fewer texels than this per thread take less time than waking the thread.
const MIN_TEXELS_PER_THREAD: u64 = 1 << 15;
/// The cost of the texels that [`MIN_TEXELS_PER_THREAD`] counts, with a margin. Costlier ones count as several.
const LIGHT_TEXEL_COST_NS: f64 = 2.0;
/// Several bands per thread balance the load if one thread is descheduled.
const BANDS_PER_THREAD: u32 = 4;
/// Minimum ratio of a band's height to the overlap rows that both neighbours compute, for those extra bands.
const MIN_BAND_TO_OVERLAP_RATIO: u32 = 24;
/// Budget for the row buffers of all threads. Only a stage that reads hundreds of rows approaches it.
const ROW_BUFFER_BUDGET_BYTES: usize = 160 << 20;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cpu {
    pub instructions: InstructionSet,
    tile_size: Option<u32>,
}

impl Cpu {
    pub fn new(vectors: Vectors, tile_size: Option<u32>) -> Self {
        Self { instructions: InstructionSet::detect(vectors), tile_size }
    }

    /// The number of threads to use for this many texels.
    pub fn select_thread_count(texels: u64) -> u32 {
        match texels / MIN_TEXELS_PER_THREAD {
            0 | 1 => 1,
            max_count => max_count.min(rayon::current_num_threads() as u64) as u32,
        }
    }
}

/// The dependencies of one row of `sinks`: about a stream's working set, and the overlap of neighbouring bands.
fn compute_row_dependencies(program: &Program, input_planes: &[InputPlane], sinks: &[Sink]) -> RequiredRegions {
    let get_middle_row = |sink: &Sink| {
        let y = sink.spans[Y].start.midpoint(sink.spans[Y].end);
        (sink.plane, Span::to_rect([sink.spans[X], Span::new(y, y + 1)]))
    };
    let inputs: Vec<_> = input_planes.iter().map(|&(plane, _)| plane).collect();
    program.compute_required_regions(sinks.iter().map(get_middle_row), &inputs)
}

/// An upper bound on a stream's row buffers, if each band is split into `column_count` tiles.
fn count_row_buffer_bytes(program: &Program, row_dependencies: &RequiredRegions, column_count: u32) -> usize {
    let count_plane_bytes = |id: PlaneId| {
        let [columns, rows] = &row_dependencies.regions[id.0].0;
        columns.count().div_ceil(column_count as usize)
            * rows.count()
            * program.get_descriptor(id).texel.channels
            * size_of::<i32>()
    };
    program.passes.iter().map(|pass| count_plane_bytes(pass.output)).sum()
}

impl Executor for Cpu {
    fn run(&self, program: &Program, input_planes: &[InputPlane], sinks: Vec<Sink>) -> Result<()> {
        let required = partition::compute_required_regions(program, input_planes, &sinks);
        let [width, height] = required.extent();
        let light_texel_count = (program.estimate_region_cost_ns(&required, input_planes) / LIGHT_TEXEL_COST_NS) as u64;
        let column_count = width.div_ceil(self.tile_size.unwrap_or(MAX_TILE_WIDTH).min(MAX_TILE_WIDTH));
        let min_band_count = height.div_ceil(self.tile_size.unwrap_or(MAX_BAND_HEIGHT).min(MAX_BAND_HEIGHT));
        let execute_band = |mut band: Vec<Sink>| {
            let Ok(()) = partition::for_each_tile::<Infallible>(&mut band, [column_count, 1], |tile| {
                stream::execute_tile(program, input_planes, tile, self.instructions);
                Ok(())
            });
        };
        match Self::select_thread_count(light_texel_count.max(u64::from(width) * u64::from(height))) {
            1 => partition::split_into_bands(sinks, min_band_count).for_each(execute_band),
            threads => {
                let row_dependencies = compute_row_dependencies(program, input_planes, &sinks);
                let max_concurrent_bands = (ROW_BUFFER_BUDGET_BYTES
                    / count_row_buffer_bytes(program, &row_dependencies, column_count).max(1))
                .max(1);
                let threads = threads.min(max_concurrent_bands.try_into().unwrap_or(u32::MAX));
                let bands_per_thread =
                    height / (threads * MIN_BAND_TO_OVERLAP_RATIO * row_dependencies.extent()[Y].max(1));
                let band_count =
                    (threads * bands_per_thread.clamp(1, BANDS_PER_THREAD)).max(min_band_count).min(height);
                // Bands that rayon does not split apart run one after another.
                let bands_per_task = (band_count as usize).div_ceil(max_concurrent_bands);
                let bands: Vec<_> = partition::split_into_bands(sinks, band_count).collect();
                bands.into_par_iter().with_min_len(bands_per_task).with_max_len(bands_per_task).for_each(execute_band);
            }
        }
        Ok(())
    }

    fn can_hold_all_planes(&self, _program: &Program) -> bool {
        false
    }
}
