//! The encoder stage of UASTC LDR 4×4.

use super::block::{BlockParameters, Effort, WORKGROUP_SIZE, map_block_span};
use super::modes::{ModeSearch, Partition};
use super::uastc;
use super::uastc_hints::HintSearch;
use crate::stages::prelude::*;
use crate::types::{BlockFormat, Quality, Swizzle};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CompressUastc {
    block: BlockParameters,
    search: ModeSearch,
    hints: HintSearch,
}

impl CompressUastc {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(quality: Quality, swizzle: Option<Swizzle>) -> Self {
        let block = BlockParameters::new(BlockFormat::Uastc, &Effort::from(quality), swizzle);
        let search = ModeSearch::new(&uastc::list_modes(quality, swizzle), Partition::list_uastc(), quality, swizzle);
        Self { block, search, hints: HintSearch::new(quality, search.options.weights) }
    }
}

impl Stage for CompressUastc {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "compress_uastc",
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
                "codecs/uastc_hints",
                "codecs/compress_uastc"
            ),
            access: AccessPattern::Area(WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        map_block_span(output)
    }

    fn estimate_cost_ns(&self) -> f64 {
        100.0 + self.search.estimate_cost_ns()
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        self.block.encode_packed_row(
            simd,
            row,
            #[inline(always)]
            |codes, is_in_row| {
                let blocks = self.search.search_blocks(simd, *codes, self.block.get_disk_channels(), is_in_row);
                uastc::pack_blocks(simd, &self.search, &self.hints, &blocks)
            },
        );
    }
}
