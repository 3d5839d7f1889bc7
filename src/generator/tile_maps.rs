//! Generates a tile set as one surface, and splits the result into one set of maps per tile.

use std::cell::RefCell;
use std::cmp::Reverse;

use super::maps::TiltSums;
use super::outputs::{ReliefOutput, allocate_split_planes, execute_plan};
use super::{Generator, Maps, OutputMemory, TileSet};
use crate::graph::{Driver, Executor, InputPlane, Pixels, PlaneId, Sink, Source};
use crate::planner::Plan;
use crate::settings::{Resolved, Settings, Statistics};
use crate::stages::tilt::Tilt;
use crate::types::{InputError, Rect, Result, Size, Span, Window};

/// The rows of a tile's split planes per fetch, as the input of mipmaps or block compression.
const FETCH_ROW_COUNT: u32 = 1024;

/// Supplies one tile's region of the surface's split planes to the mipmap and compression stages.
struct TileSource<'a, 'd> {
    surface_driver: RefCell<&'a mut Driver<'d>>,
    /// The surface plan's split planes, in the order of those of `tail_plan`.
    split_planes: &'a [PlaneId],
    /// The stages after the split planes.
    tail_plan: &'a Plan,
    tile_rect: Rect,
}

impl Generator {
    /// Generates the maps of the tiles at `tile_indices`, and calls `on_finished` with each tile's index and maps.
    ///
    /// Settings are resolved once for the whole surface, and percentages refer to its width. At level 0, the joined
    /// maps of the tiles equal the maps of the joined image. Mipmaps and block compression are per tile. A tile's tilt
    /// includes up to 15 rows and columns of its neighbors.
    pub fn generate_tiles(
        &self,
        set: &TileSet,
        settings: &Settings,
        tile_indices: &[usize],
        mut on_finished: impl FnMut(usize, Maps) + Send,
    ) -> Result<()> {
        if settings.cells.is_some() {
            return Err(InputError::CellsOnTileSet.into());
        }
        super::sizes::validate_tile_sizes(set, &settings.storage)?;
        // Sampled rows are too far apart for every tile to contain one.
        let statistics = if settings.statistics == Statistics::Off { Statistics::Off } else { Statistics::Full };
        let (settings, instructions) = (&Settings { statistics, ..settings.clone() }, self.backends.cpu.instructions);
        self.run_on_pool(|| {
            let resolved = Resolved::resolve_region(set, set.size().into(), settings, instructions)?;
            let plan = Plan::new(settings, &resolved)?;
            let surface_plan = if settings.storage.is_filtered() { plan.to_surface_plan(&plan) } else { plan };
            // A stack that pops in row-major order, so that neighbors are still in the tile cache.
            let mut pending = tile_indices.to_vec();
            pending.sort_by_key(|&index| Reverse((set.rects()[index].y, set.rects()[index].x)));
            // If the GPU fails, the CPU resumes at the failed tile.
            let generate_pending = |executor: &dyn Executor| {
                let mut driver = Driver::new(&surface_plan.program, executor, set);
                while let Some(&index) = pending.last() {
                    let maps =
                        generate_tile(&mut driver, executor, &surface_plan, settings, resolved, set.rects()[index])?;
                    on_finished(index, maps);
                    pending.pop();
                }
                Ok(())
            };
            self.backends.run(&surface_plan.program, generate_pending).map(drop)
        })
    }
}

fn generate_tile(
    driver: &mut Driver,
    executor: &dyn Executor,
    surface_plan: &Plan,
    settings: &Settings,
    resolved: Resolved,
    tile_rect: Rect,
) -> Result<Maps> {
    let resolved = Resolved { size: tile_rect.size, ..resolved };
    let tail_plan = &Plan::new_storage_plan(settings, &resolved)?;
    let mut memory = OutputMemory::default();
    memory.allocate(tail_plan)?;
    let patch_rect = Tilt::compute_patch_rect(tile_rect);
    let mut tilt_plane = surface_plan.tilt.map(|plane| {
        let window = Window::from_rect(patch_rect, surface_plan.program.get_descriptor(plane).size);
        (plane, Pixels::zeroed(window, size_of::<[i32; 4]>()))
    });

    let mut surface_sinks: Vec<Sink> =
        tilt_plane.iter_mut().map(|(plane, pixels)| pixels.create_sink(*plane, patch_rect)).collect();
    let mut relief = ReliefOutput::new(surface_plan);
    surface_sinks.extend(relief.create_sink());
    let map_sinks = memory.create_sinks(tail_plan);
    if !settings.storage.is_filtered() {
        let outputs = map_sinks.into_iter().zip(&surface_plan.program.outputs);
        surface_sinks.extend(outputs.map(|(sink, &plane)| Sink { plane, spans: Span::from_rect(tile_rect), ..sink }));
    } else {
        let split_planes = &surface_plan.find_matching_split_planes(tail_plan);
        let source = TileSource { surface_driver: RefCell::new(driver), split_planes, tail_plan, tile_rect };
        execute_plan(tail_plan, executor, &source, map_sinks)?;
    }
    driver.fill_sinks(surface_sinks)?;
    let tilt = tilt_plane.map(|(_, pixels)| TiltSums::from_patches(&pixels.bytes).into());
    Ok(Maps {
        textures: memory.textures,
        resolved,
        tilt,
        relief_pixels: relief.read_pixels(),
        adapter: executor.adapter(),
    })
}

impl Source for TileSource<'_, '_> {
    fn preferred_fetch_size(&self) -> Option<Size> {
        Some(Size::new(self.tile_rect.size.width, FETCH_ROW_COUNT))
    }

    fn fetch(&self, windows: &[(PlaneId, Window)]) -> Result<Vec<InputPlane<'_>>> {
        let (rect, mut input_planes) = allocate_split_planes(self.tail_plan, windows);
        let spans = Span::from_rect(Rect { x: self.tile_rect.x, y: self.tile_rect.y + rect.y, ..rect });
        let sinks = input_planes
            .iter_mut()
            .zip(self.split_planes)
            .map(|((_, pixels), &plane)| Sink { spans, ..pixels.create_sink(plane, rect) });
        self.surface_driver.borrow_mut().fill_sinks(sinks.collect())?;
        Ok(input_planes)
    }
}
