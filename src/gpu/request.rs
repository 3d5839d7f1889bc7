//! The resources and the work that one tile requires: textures, kernels, dispatches and readbacks.

use super::resource_cache::TextureKey;
use super::surface::TexelFormat;
use super::transfer::count_staging_bytes;
use crate::graph::{Kernel, PlaneId, Program};
use crate::types::{Rect, Span, Window, X, Y};

/// For each sink of a job, its plane and its columns and rows within one tile. The spans may be empty.
pub(super) type Tile = Vec<(PlaneId, [Span; 2])>;

/// A texture that holds `window` of `plane`.
pub(super) struct TextureRequest {
    pub plane: PlaneId,
    pub window: Window,
    pub key: TextureKey,
}

/// A non-empty rectangle of `plane` to copy to a sink.
pub(super) struct ReadbackRequest {
    pub sink_index: usize,
    pub plane: PlaneId,
    pub rect: Rect,
}

pub(super) struct TileRequest {
    pub textures: Vec<TextureRequest>,
    pub kernels: Vec<Kernel>,
    pub readbacks: Vec<ReadbackRequest>,
    /// The maximum column count and row count over all planes.
    pub extent: [u32; 2],
    pub upload_bytes: u64,
    pub readback_bytes: u64,
}

impl TileRequest {
    /// The planes in `inputs` are uploaded instead of computed.
    pub fn new(program: &Program, inputs: &[PlaneId], tile: &Tile) -> Self {
        let readbacks: Vec<_> = (tile.iter().enumerate())
            .filter(|(_, (_, spans))| spans.iter().all(|span| !span.is_empty()))
            .map(|(sink_index, &(plane, spans))| ReadbackRequest { sink_index, plane, rect: Span::to_rect(spans) })
            .collect();
        let required =
            program.compute_required_regions(readbacks.iter().map(|readback| (readback.plane, readback.rect)), inputs);
        let outputs: Vec<_> = readbacks.iter().map(|readback| readback.plane).collect();
        let kernels = program.fuse(|plane| !required.regions[plane.0].is_empty() && !inputs.contains(&plane), &outputs);

        let is_bound = |plane: &PlaneId| {
            kernels
                .iter()
                .any(|kernel| kernel.inputs.contains(plane) || kernel.outputs.iter().any(|(output, _)| output == plane))
        };
        let request_texture = |plane: PlaneId| TextureRequest {
            plane,
            window: required.regions[plane.0].compute_window(program.get_descriptor(plane).size),
            key: TextureKey::new(program, plane, inputs.contains(&plane)),
        };
        let textures: Vec<_> = program.graph.ids().filter(is_bound).map(request_texture).collect();
        let uploads = textures.iter().filter(|texture| inputs.contains(&texture.plane));
        let upload_bytes = uploads.map(|texture| count_staging_bytes(texture.key.format, texture.window.size)).sum();
        let count_readback_bytes = |ReadbackRequest { plane, rect, .. }: &ReadbackRequest| {
            count_staging_bytes(TexelFormat::for_storage(program.get_descriptor(*plane).texel), rect.size)
        };
        let readback_bytes = readbacks.iter().map(count_readback_bytes).sum();
        Self { textures, kernels, readbacks, extent: required.extent(), upload_bytes, readback_bytes }
    }

    /// The memory in its textures and staging buffers.
    pub fn count_bytes(&self) -> u64 {
        let texture_bytes: u64 =
            self.textures.iter().map(|texture| texture.key.format.count_bytes(texture.window.size)).sum();
        texture_bytes + self.upload_bytes + self.readback_bytes
    }

    /// The rectangles of `kernel`'s first mip level that cover the windows of all its outputs.
    pub fn list_dispatches(&self, kernel: &Kernel) -> Vec<Rect> {
        let mut rects = Vec::new();
        for &(plane, level) in &kernel.outputs {
            let texture =
                self.textures.iter().find(|texture| texture.plane == plane).expect("every output has a texture");
            rects.extend(texture.window.list_rects().into_iter().map(|rect| kernel.scale_to_first_level(rect, level)));
        }
        // Unless a window wraps, the levels of one tile nearly coincide, so one dispatch covers them.
        if rects.len() == kernel.outputs.len() {
            rects.into_iter().reduce(Rect::union).into_iter().collect()
        } else {
            rects
        }
    }
}

/// The part of `tile` at `tile_coord`, in a grid of `counts` columns and rows.
pub(super) fn subdivide_tile(tile: &Tile, tile_coord: [u32; 2], counts: [u32; 2]) -> Tile {
    let subdivide = |spans: [Span; 2]| [X, Y].map(|axis| spans[axis].get_partition(tile_coord[axis], counts[axis]));
    tile.iter().map(|&(plane, spans)| (plane, subdivide(spans))).collect()
}
