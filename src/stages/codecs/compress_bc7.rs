//! The encoder stage of BC7.

use super::bc7;
use super::block::{BlockParameters, Effort, WORKGROUP_SIZE, map_block_span};
use super::modes::{ModeSearch, Partition};

use crate::stages::prelude::*;
use crate::types::{BlockFormat, Quality, Swizzle};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CompressBc7 {
    block: BlockParameters,
    search: ModeSearch,
}

impl CompressBc7 {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(quality: Quality, swizzle: Option<Swizzle>) -> Self {
        let block = BlockParameters::new(BlockFormat::Bc7, &Effort::from(quality), swizzle);
        let search = ModeSearch::new(&bc7::list_modes(quality, swizzle), Partition::list_bc7(), quality, swizzle);
        Self { block, search }
    }
}

impl Stage for CompressBc7 {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "compress_bc7",
            sources: wgsl!(
                "codecs/texels",
                "codecs/palette",
                "codecs/unit_disk",
                "codecs/block",
                "codecs/levels",
                "codecs/modes/quantiser",
                "codecs/modes/partitions",
                "codecs/modes/line",
                "codecs/modes/search",
                "codecs/modes/bits",
                "codecs/compress_bc7"
            ),
            access: AccessPattern::Area(WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        map_block_span(output)
    }

    fn estimate_cost_ns(&self) -> f64 {
        self.search.estimate_cost_ns()
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        self.block.encode_packed_row(
            simd,
            row,
            #[inline(always)]
            |codes, is_in_row| {
                let blocks = self.search.search_blocks(simd, *codes, self.block.get_disk_channels(), is_in_row);
                bc7::pack_blocks(&self.search, &blocks)
            },
        );
    }
}
