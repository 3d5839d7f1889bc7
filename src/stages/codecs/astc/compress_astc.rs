//! The encoder stage of ASTC 4×4: the effort of each quality, and the role of each channel.

use super::super::block::{self, ALPHA, BlockParameters, WORKGROUP_SIZE, find_channel, map_block_span};
use super::super::texels::Texels;
use super::search::encode_block;
use super::{ChannelRoles, Effort, Encoder, MAX_ERROR_WEIGHT};
use crate::stages::prelude::*;
use crate::types::{BlockFormat, Component, Quality, Swizzle};

const GREEN: usize = 1;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CompressAstc {
    block: BlockParameters,
    encoder: Encoder,
}

impl CompressAstc {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(quality: Quality, swizzle: Option<Swizzle>) -> Self {
        let mut block = BlockParameters::new(BlockFormat::Astc4x4, &block::Effort::from(quality), swizzle);
        let mut roles = ChannelRoles {
            error_weights: [MAX_ERROR_WEIGHT; 4],
            disk_channels: block.get_disk_channels(),
            z_channel: None,
            is_grey: false,
            has_xy_in_red_green: false,
        };
        if let Some(swizzle) =
            swizzle.filter(|swizzle| swizzle.contains(Component::X) || swizzle.contains(Component::Y))
        {
            let components = swizzle.components();
            roles.error_weights = [0, 1, 2, 3].map(|channel| get_error_weight(components.get(channel)));
            roles.has_xy_in_red_green =
                matches!(components, [Component::X, Component::Y, ..] | [Component::Y, Component::X, ..]);
            roles.z_channel = find_channel(swizzle, Component::Z, 4);
            if let (Some(disk_channels), &[red, green, blue, _]) = (&mut roles.disk_channels, components)
                && red == green
                && green == blue
            {
                // Luminance is read from green, as a shader does, and is encoded as red.
                block.sources[..ALPHA].fill(GREEN as i32);
                *disk_channels = disk_channels.map(|channel| if channel == ALPHA { ALPHA } else { 0 });
                roles.is_grey = true;
            }
        }
        Self { block, encoder: Encoder::new(select_effort(quality), &roles) }
    }
}

fn select_effort(quality: Quality) -> Effort {
    let fast = Effort { trial_count: 1, seed_count: 1, pass_count: 1, ..Effort::zeroed() };
    // The target is 4 squared codes per block.
    let normal = Effort {
        trial_count: 2,
        posterised_trial_count: 4,
        seed_count: 4,
        max_uniformity: 32,
        target_error: 4 * 16 * MAX_ERROR_WEIGHT,
        ..fast
    };
    match quality {
        Quality::Fast => fast,
        Quality::Normal => normal,
        Quality::Best => {
            Effort { trial_count: 6, seed_count: 16, pass_count: 2, max_uniformity: 65, target_error: 0, ..normal }
        }
    }
}

/// The error weight of a channel of a normal map. That of z is its minimum.
fn get_error_weight(component: Option<&Component>) -> i32 {
    match component {
        Some(Component::X | Component::Y) => MAX_ERROR_WEIGHT,
        Some(Component::Height | Component::Alpha) => MAX_ERROR_WEIGHT / 2,
        _ => 1,
    }
}

impl Stage for CompressAstc {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "compress_astc",
            sources: wgsl!(
                "codecs/texels",
                "codecs/palette",
                "codecs/unit_disk",
                "codecs/block",
                "codecs/levels",
                "codecs/astc/modes",
                "codecs/astc/analysis",
                "codecs/astc/distances",
                "codecs/astc/weights",
                "codecs/astc/endpoints",
                "codecs/astc/unit_disk",
                "codecs/astc/search",
                "codecs/astc/pack",
                "codecs/astc/partitions",
                "codecs/astc/compress_astc"
            ),
            access: AccessPattern::Area(WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        map_block_span(output)
    }

    fn estimate_cost_ns(&self) -> f64 {
        self.encoder.estimate_cost_ns()
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        self.block.encode_packed_row(
            simd,
            row,
            #[inline(always)]
            |codes: &[Texels<S>; 4], is_in_row| {
                let mut blocks = [0; 16];
                for (index, words) in encode_block(simd, &self.encoder, codes, is_in_row).into_iter().enumerate() {
                    for (block, &word) in blocks.iter_mut().zip(words.as_slice()) {
                        *block |= u128::from(word as u32) << (32 * index);
                    }
                }
                blocks
            },
        );
    }
}
