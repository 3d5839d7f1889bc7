//! Allocates the outputs of a plan, and executes the plan into them.

use super::maps::TiltSums;
use crate::graph::{Driver, Executor, InputPlane, Pixels, PlaneId, Sink, Source};
use crate::planner::{Plan, ReliefPlane};
use crate::settings::Map;
use crate::types::{Format, ImageError, Rect, Result, Size, Texture, Window};

/// One texture for each map of a plan, in the plan's order.
pub(super) type MapTextures = Vec<(Map, Texture)>;

/// On a 32-bit target, fails unless the plan's outputs and materialized planes can be allocated together. A failed
/// allocation would abort, and there an ordinary job can exhaust the address space.
pub(super) fn validate_memory(Plan { program, .. }: &Plan) -> Result<()> {
    if usize::BITS > 32 {
        return Ok(());
    }
    let planes = program.graph.ids().filter(|id| program.outputs.contains(id) || program.graph[*id].is_materialized);
    let byte_counts: Vec<_> = planes
        .map(|id| program.get_descriptor(id))
        .map(|plane| plane.size.area() * plane.texel.bytes() as u64)
        .collect();
    let reserve_bytes = |&byte_count: &u64| {
        let mut buffer = Vec::<u8>::new();
        buffer.try_reserve_exact(byte_count.try_into().ok()?).ok().map(|()| buffer)
    };
    // Without `black_box`, the optimizer may remove allocations that are never used.
    let buffers: Option<Vec<_>> = std::hint::black_box(byte_counts.iter().map(reserve_bytes).collect());
    Ok(buffers.map(drop).ok_or(ImageError::OutOfMemory { required_bytes: byte_counts.iter().sum() })?)
}

/// Allocates a texture, or takes one from `reusable` whose format and level sizes match.
pub(super) fn allocate_texture(format: Format, size: Size, level_count: u32, reusable: &mut MapTextures) -> Texture {
    let required_levels =
        (0..level_count).map(|level| size.get_mip_size(level)).map(|size| (size, format.level_bytes(size)));
    let is_match = |(_, texture): &(_, Texture)| {
        let levels = texture.levels.iter().map(|level| (level.size, level.bytes.len()));
        texture.format == format && levels.eq(required_levels.clone())
    };
    let reused = reusable.iter().position(is_match).map(|index| reusable.swap_remove(index).1);
    reused.unwrap_or_else(|| Texture::new(format, size, level_count))
}

/// Creates a sink for each level of `texture`, which stores `planes`.
pub(super) fn create_level_sinks<'a>(
    plan: &Plan,
    planes: &[PlaneId],
    texture: &'a mut Texture,
) -> impl Iterator<Item = Sink<'a>> {
    planes.iter().zip(&mut texture.levels).map(|(&plane, level)| {
        Sink::from_packed_bytes(plane, plan.program.get_descriptor(plane).size.into(), &mut level.bytes)
    })
}

/// Fills `sinks`. Returns the tilt sums if the plan measures them.
pub(super) fn execute_plan(
    plan: &Plan,
    executor: &dyn Executor,
    source: &dyn Source,
    sinks: Vec<Sink>,
) -> Result<Option<TiltSums>> {
    let mut tilt_plane = plan.tilt.map(|plane| plan.program.allocate_plane(plane));
    let tilt_sink = tilt_plane.as_mut().map(|(plane, pixels)| pixels.create_plane_sink(*plane));
    Driver::new(&plan.program, executor, source).fill_sinks(sinks.into_iter().chain(tilt_sink).collect())?;
    Ok(tilt_plane.map(|(_, pixels)| TiltSums::from_patches(&pixels.bytes)))
}

/// The storage for a plan's [`ReliefPlane`], if it has one.
pub(super) struct ReliefOutput(Option<(ReliefPlane, Pixels<'static>)>);

impl ReliefOutput {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.relief.map(|relief| (relief, plan.program.allocate_plane(relief.plane).1)))
    }

    pub fn create_sink(&mut self) -> Option<Sink<'_>> {
        self.0.as_mut().map(|(relief, pixels)| pixels.create_plane_sink(relief.plane))
    }

    /// The relief in pixels, after the sink was filled. It is 0 if every texel is a hole.
    pub fn read_pixels(&self) -> Option<f64> {
        let (relief, pixels) = self.0.as_ref()?;
        let [min, max]: [i32; 2] = bytemuck::pod_read_unaligned(&pixels.bytes);
        Some(f64::from(max.saturating_sub(min).max(0)) * relief.pixels_per_level)
    }
}

/// Allocates the same full-width rows of every split plane of `plan`. The rows cover `windows`.
pub(super) fn allocate_split_planes(plan: &Plan, windows: &[(PlaneId, Window)]) -> (Rect, Vec<InputPlane<'static>>) {
    let size = plan.program.get_descriptor(plan.split_planes[0]).size;
    let rows =
        windows.iter().flat_map(|(_, window)| window.list_rects()).map(|rect| (rect.y, rect.y + rect.size.height));
    let (top, bottom) = rows.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0, 1));
    let rect = Rect::new(0, top, size.width, bottom - top);
    let allocate_plane = |&plane| {
        let texel_bytes = plan.program.get_descriptor(plane).texel.bytes();
        (plane, Pixels::zeroed(Window::from_rect(rect, size), texel_bytes))
    };
    (rect, plan.split_planes.iter().map(allocate_plane).collect())
}
