//! The stages of the graph. Each module holds one stage's parameters and CPU implementation. Its WGSL implementation is
//! the file of the same name in `shaders/stages/`.
//!
//! Terms that the stages share. A *level* is a fixed-point grey value from 0 to [`FULL_SCALE`](fixed::FULL_SCALE). A
//! *code* is a stored 8-bit or 16-bit sample. A *hole* is a nodata texel, with the value [`HOLE`](crate::types::HOLE).
//! Q*n* is fixed point with *n* fraction bits.

pub(crate) mod animate;
pub(crate) mod apply_coverage;
pub(crate) mod bevel;
pub(crate) mod blur;
pub(crate) mod cavity;
pub(crate) mod clamp_to_unit_disk;
pub(crate) mod codecs;
pub(crate) mod column_distance;
pub(crate) mod copy_cells;
pub(crate) mod curvature;
pub(crate) mod deterrace;
pub(crate) mod direction;
pub(crate) mod divide_by_coverage;
pub(crate) mod divide_by_mask;
pub(crate) mod downsample;
pub(crate) mod encode;
pub(crate) mod far_horizons;
pub(crate) mod fill_padding;
pub(crate) mod find_padding;
pub(crate) mod fixed;
pub(crate) mod float_height;
pub(crate) mod fused;
pub(crate) mod gradient;
pub(crate) mod gradient_to_normal;
pub(crate) mod ground_normal;
pub(crate) mod ground_occlusion;
pub(crate) mod height;
pub(crate) mod horizon;
pub(crate) mod integrate;
pub(crate) mod learned;
pub(crate) mod light;
pub(crate) mod lower_matches;
pub(crate) mod match_color;
pub(crate) mod mip;
pub(crate) mod narrow;
pub(crate) mod normal_deviation;
pub(crate) mod normalise;
pub(crate) mod occlusion;
pub(crate) mod pack_channels;
mod pipeline;
pub(crate) mod premultiply_alpha;
pub(crate) mod premultiply_mask;
pub(crate) mod quantise;
pub(crate) mod reduce_bounds;
pub(crate) mod reduce_surface;
pub(crate) mod remap_levels;
pub(crate) mod remove_seam;
pub(crate) mod reorient;
pub(crate) mod repair;
pub(crate) mod resample;
pub(crate) mod resize;
mod row;
pub(crate) mod seam_step;
pub(crate) mod stretch;
pub(crate) mod sum_weighted;
pub(crate) mod swizzle;
pub(crate) mod tilt;
pub(crate) mod to_float;
pub(crate) mod toksvig;
pub(crate) mod unpack;
pub(crate) mod upsample;
pub(crate) mod words;

use std::any::Any;
use std::fmt::Debug;

use fearless_simd::Simd;
pub(crate) use pipeline::{LOOKAHEAD, SoftwarePipeline, inline_closure};
pub(crate) use row::{
    ChunkedLine, InputRows, LANES, Lanes, Line, OutputRow, RowBuffer, build_array, is_single_register_vector,
    reserve_aligned,
};

use crate::simd::{InstructionSet, vectorised};
use crate::types::Span;

/// Imports that every stage module needs.
mod prelude {
    pub(super) use bytemuck::{Pod, Zeroable};
    pub(super) use fearless_simd::prelude::*;

    pub(super) use super::fixed::*;
    pub(super) use super::{
        AccessPattern, ChunkedLine, InputRows, LANES, LOOKAHEAD, Lanes, Line, OutputRow, Shader, Stage, Stencil,
        build_array, reserve_aligned,
    };
    pub(super) use super::{SoftwarePipeline, inline_closure, wgsl};
    pub(super) use crate::types::HOLE;
    pub(super) use crate::types::{Span, X, Y};
}

/// Includes the source of WGSL files, given as paths in `shaders/` without the extension. A build without a GPU
/// backend omits them.
macro_rules! wgsl {
    ($($name:literal),*) => {
        cfg_select! {
            any(gpu, test) => { &[$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),*] }
            _ => { &[] }
        }
    };
}
pub(crate) use wgsl;

/// The input texels that a stage reads for one output texel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AccessPattern {
    /// Only the texel at the same coordinate, so the stage can be fused with its predecessor. The WGSL signature is `fn
    /// name(first: vec4i, second: vec4i, ..., stage: Name) -> vec4i`.
    Texel,
    /// The texels that [`Stage::map_input_span`] returns. The payload is the workgroup size. The WGSL signature is `fn
    /// name(coord: vec2i, stage: Name) -> vec4i`, and the function calls `input0(coord)`, `input1(coord)` and so on.
    /// Every invocation runs it, even outside the plane, so it may use barriers.
    Area([u32; 2]),
}

/// The extra WGSL functions of an area stage that take its taps as arguments, for fused kernels to call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(gpu), allow(dead_code, reason = "only GPU kernel fusion uses it"))]
pub(crate) enum Stencil {
    /// `name_add_pair(sum, pair, weight)` and `name_finish(sum, stage)`.
    Blur { axis: usize, radius: i32 },
    /// `name_from_taps(taps, stage)`.
    Gradient,
    /// `name_of_quad(quad)`, if both sides of the input are even.
    Mip,
}

/// The WGSL implementation of a stage.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    /// The function name. The parameter struct has the same name in CamelCase.
    pub name: &'static str,
    /// The sources that it requires in addition to `shaders/common/`.
    pub sources: &'static [&'static str],
    pub access: AccessPattern,
}

/// A stage's parameters, which are also its uniform block: `#[repr(C)]`, and a multiple of 16 bytes.
///
/// Only constructors convert floats to integers. They use `libm`, whose results are identical on every platform.
pub(crate) trait Stage: bytemuck::Pod + Debug + Send + Sync {
    fn shader(&self) -> &'static Shader;

    /// Maps a span of output columns or rows to the span of `input` that it depends on. Both bounds must be monotonic
    /// in those of `output`. Strips, tiles and dirty regions are all derived from this.
    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        output
    }

    /// The smallest shift of the output that does nothing but shift the inputs, in texels. `None` if the stage depends
    /// on its position in other ways, so that it cannot compute several cells of an atlas at once.
    fn get_period(&self) -> Option<i32> {
        (self.shader().access == AccessPattern::Texel).then_some(1)
    }

    /// The stencil form of an area stage, if fused GPU kernels can call it.
    fn stencil(&self) -> Option<Stencil> {
        None
    }

    /// Whether [`Self::run`] reads its only input, an image, directly from [`InputRows::pixels`], without a deinterleaved
    /// row.
    fn reads_pixels(&self) -> bool {
        false
    }

    /// Estimated time per output texel on one CPU core, in nanoseconds. Used only for backend selection.
    fn estimate_cost_ns(&self) -> f64 {
        0.2
    }

    /// The CPU implementation: computes a segment of one row. It and all its callees must be `#[inline(always)]`, so
    /// that they are compiled for each instruction set.
    fn run<S: Simd>(&self, simd: S, row: OutputRow);
}

/// A type-erased [`Stage`].
pub(crate) trait AnyStage: Any + Debug + Send + Sync {
    fn shader(&self) -> &'static Shader;
    fn parameters(&self) -> &[u8];
    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span;
    fn get_period(&self) -> Option<i32>;
    #[cfg_attr(not(gpu), expect(dead_code, reason = "only GPU kernel fusion uses it"))]
    fn stencil(&self) -> Option<Stencil>;
    fn reads_pixels(&self) -> bool;
    fn estimate_cost_ns(&self) -> f64;
    fn run(&self, instruction_set: InstructionSet, row: OutputRow);
}

impl<T: Stage> AnyStage for T {
    fn shader(&self) -> &'static Shader {
        Stage::shader(self)
    }

    fn parameters(&self) -> &[u8] {
        const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(16)) };
        bytemuck::bytes_of(self)
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        Stage::map_input_span(self, input, axis, output)
    }

    fn get_period(&self) -> Option<i32> {
        Stage::get_period(self)
    }

    fn stencil(&self) -> Option<Stencil> {
        Stage::stencil(self)
    }

    fn reads_pixels(&self) -> bool {
        Stage::reads_pixels(self)
    }

    fn estimate_cost_ns(&self) -> f64 {
        Stage::estimate_cost_ns(self)
    }

    fn run(&self, instruction_set: InstructionSet, row: OutputRow) {
        // Runs on a copy, so the compiler knows that stores to the row cannot alias the parameters.
        vectorised!(instruction_set, simd => Stage::run(&{ *self }, simd, row));
    }
}

/// Lists the path and the source of every stage's WGSL file, recursively.
#[cfg(test)]
pub(crate) fn list_shader_files() -> Vec<(std::path::PathBuf, String)> {
    let (mut paths, mut files) = (vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_file() {
            files.push((path.clone(), std::fs::read_to_string(path).unwrap()));
        } else if !["common", "engine", "fused"].iter().any(|directory| path.ends_with(directory)) {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    files
}
