//! The fused CPU kernel: gradient, normalisation, encoding and packing in one loop that calls the stages' own
//! functions.

use std::any::Any;

use fearless_simd::prelude::*;

use crate::simd::{InstructionSet, vectorised};
use crate::stages::direction::scale_vector;
use crate::stages::encode::Encode;
use crate::stages::gradient::Gradient;
use crate::stages::gradient_to_normal::GradientToNormal;
use crate::stages::narrow::encode::NarrowEncode;
use crate::stages::narrow::gradient::NarrowGradient;
use crate::stages::narrow::gradient_to_normal::NarrowGradientToNormal;
use crate::stages::narrow::{NARROW_LANES, NarrowLanes};
use crate::stages::words::{PixelRow, store_channels, store_words, write_groups};
use crate::stages::{AnyStage, InputRows, LANES, LOOKAHEAD, OutputRow, SoftwarePipeline, inline_closure};
use crate::types::Texel;

/// The number of steps of a pass that a [`FusedNormal`] replaces.
pub(crate) const FUSED_STEP_COUNT: usize = 3;

type NarrowStages = (NarrowGradient, NarrowGradientToNormal, NarrowEncode);
type WideStages = (Gradient, GradientToNormal, Encode);

/// Computes the codes of x, y and z from three rows of heights.
#[derive(Clone, Copy)]
pub(crate) enum FusedNormal {
    Narrow(NarrowStages),
    Wide(WideStages),
}

impl FusedNormal {
    /// Returns the fused kernel if `stages` starts with a gradient, a gradient-to-normal and an encode stage.
    pub fn match_stages<'a>(mut stages: impl Iterator<Item = &'a dyn AnyStage>) -> Option<Self> {
        fn downcast<T: Any + Copy>(stage: &dyn AnyStage) -> Option<T> {
            (stage as &dyn Any).downcast_ref().copied()
        }
        let (gradient, normal, encode) = (stages.next()?, stages.next()?, stages.next()?);
        let match_narrow_stages = || Some(Self::Narrow((downcast(gradient)?, downcast(normal)?, downcast(encode)?)));
        match_narrow_stages().or_else(|| Some(Self::Wide((downcast(gradient)?, downcast(normal)?, downcast(encode)?))))
    }

    /// Writes the codes to `row`, for subsequent steps.
    pub fn fill_row(self, instruction_set: InstructionSet, row: OutputRow) {
        match self {
            Self::Narrow(stages) => vectorised!(instruction_set, simd => fill_narrow(simd, stages, row)),
            Self::Wide(stages) => vectorised!(instruction_set, simd => fill_wide(simd, stages, row)),
        }
    }

    /// Packs the codes into `pixels`, whose format is `texel`.
    pub fn write_pixels(
        self,
        instruction_set: InstructionSet,
        heights: InputRows,
        texel: Texel,
        pixels: PixelRow<&mut [u8]>,
    ) {
        match (self, texel.channel_bytes()) {
            (Self::Narrow(stages), _) => {
                vectorised!(instruction_set, simd => write_narrow(simd, stages, heights, pixels))
            }
            (Self::Wide(stages), 1) => {
                vectorised!(instruction_set, simd => write_wide::<_, 1>(simd, stages, heights, pixels))
            }
            (Self::Wide(stages), _) => {
                vectorised!(instruction_set, simd => write_wide::<_, 2>(simd, stages, heights, pixels))
            }
        }
    }
}

#[inline(always)]
fn encode_narrow<S: Simd>(
    simd: S,
    (_, to_normal, encode): &NarrowStages,
    vector_and_scale: [NarrowLanes<S>; 4],
) -> [NarrowLanes<S>; 3] {
    let [x, y, z] = to_normal.scale_vector(simd, vector_and_scale);
    [encode.encode_component(x), encode.encode_component(y), encode.encode_component(z)]
}

#[inline(always)]
fn fill_narrow<S: Simd>(simd: S, stages @ (gradient, to_normal, _): NarrowStages, mut row: OutputRow) {
    let compute_differences = gradient.bind_input(simd, row.inputs[0], row.texel_count + LOOKAHEAD * NARROW_LANES);
    let prepare_normalisation = inline_closure!(|index| to_normal.prepare_normalisation(compute_differences(index)));
    let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
    row.fill_widened(
        #[inline(always)]
        |index| encode_narrow(simd, &stages, pipeline.advance(index, prepare_normalisation)),
    );
}

#[inline(always)]
fn write_narrow<S: Simd>(
    simd: S,
    stages @ (gradient, to_normal, _): NarrowStages,
    heights: InputRows,
    pixels: PixelRow<&mut [u8]>,
) {
    let compute_differences = gradient.bind_input(simd, heights, pixels.bytes.len() / 3 + LOOKAHEAD * NARROW_LANES);
    let prepare_normalisation = inline_closure!(|index| to_normal.prepare_normalisation(compute_differences(index)));
    let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
    write_groups(
        pixels,
        3,
        NARROW_LANES,
        #[inline(always)]
        |index, group| {
            let [x, y, z] = encode_narrow(simd, &stages, pipeline.advance(index, prepare_normalisation));
            let (first, second) = (x | (y << 8)).interleave(z);
            store_words(simd, [first.bitcast(); 4], group, 3);
            store_words(simd, [second.bitcast(); 4], &mut group[3 * LANES..], 3);
        },
    );
}

#[inline(always)]
fn fill_wide<S: Simd>(simd: S, (gradient, to_normal, encode): WideStages, mut row: OutputRow) {
    let taps = gradient.bind_input(simd, row.inputs[0], row.texel_count + LOOKAHEAD * LANES);
    let prepare_normalisation =
        inline_closure!(|index| to_normal.prepare_normalisation(simd, taps.compute_differences(index * LANES)));
    let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
    row.fill(
        #[inline(always)]
        |column| encode.encode_normal(scale_vector(pipeline.advance(column / LANES, prepare_normalisation))),
    );
}

#[inline(always)]
fn write_wide<S: Simd, const CHANNEL_BYTES: usize>(
    simd: S,
    (gradient, to_normal, encode): WideStages,
    heights: InputRows,
    pixels: PixelRow<&mut [u8]>,
) {
    let taps = gradient.bind_input(simd, heights, pixels.bytes.len() / (3 * CHANNEL_BYTES) + LOOKAHEAD * LANES);
    let prepare_normalisation =
        inline_closure!(|index| to_normal.prepare_normalisation(simd, taps.compute_differences(index * LANES)));
    let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
    write_groups(
        pixels,
        3 * CHANNEL_BYTES,
        LANES,
        #[inline(always)]
        |index, group| {
            store_channels(
                simd,
                &encode.encode_normal(scale_vector(pipeline.advance(index, prepare_normalisation))),
                CHANNEL_BYTES,
                group,
            )
        },
    );
}
