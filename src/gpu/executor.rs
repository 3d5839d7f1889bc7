//! The GPU executor, which owns its device. Upload, compute and readback of different tiles overlap.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use super::adapter::{Adapter, select_adapter};
use super::blocking::{DeviceLossMonitor, request_device};
use super::copy_baseline::measure_copy_time;
use super::pipelines::Pipelines;
use super::pool::{Lease, WorkspacePool};
use super::request::{Tile, TileRequest, subdivide_tile};
use super::timestamps::DeviceTimes;
use super::workspace::PendingTile;
use crate::graph::{Executor, InputPlane, Program, Sink, partition};
use crate::settings::Options;
use crate::simd::InstructionSet;
use crate::types::{DeviceError, Result, Size, Span, X, Y};

/// The maximum side of a tile in texels, unless `Options::tile_size` is set.
const DEFAULT_TILE_SIZE: u32 = 2048;
/// Budget for the textures and staging buffers of all tiles, on a device that shares system memory.
const SHARED_BUDGET_BYTES: u64 = 160 << 20;
/// The budget on a discrete GPU. Staging buffers, which use system memory, are at most half of it.
const DISCRETE_BUDGET_BYTES: u64 = 448 << 20;
/// Tiles between upload and readback, over all threads.
const MAX_PENDING_TILES: usize = 8;
/// A thread copies one tile while the device computes the other.
const MAX_PENDING_TILES_PER_THREAD: usize = 2;

#[derive(Debug)]
pub(crate) struct Gpu {
    pub adapter: Adapter,
    pipelines: Pipelines,
    instructions: InstructionSet,
    loss_monitor: DeviceLossMonitor,
    tile_size: u32,
    pool: WorkspacePool,
    /// `Some` while a job is timed.
    times: Mutex<Option<DeviceTimes>>,
    /// Simulates an allocation failure for larger tiles.
    #[cfg(test)]
    free_bytes: Mutex<u64>,
}

#[cfg(test)]
impl Gpu {
    pub fn set_free_bytes(&self, free_bytes: u64) {
        *self.free_bytes.lock().unwrap() = free_bytes;
    }

    pub fn destroy_device(&self) {
        self.pipelines.device.destroy();
    }
}

impl Gpu {
    pub fn open(options: &Options) -> Result<Self> {
        Self::from_adapter(&select_adapter(options.adapter.as_deref())?, options)
    }

    pub fn from_adapter(adapter: &wgpu::Adapter, options: &Options) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("normalsmith"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = request_device(adapter, &descriptor)?;
        let info = adapter.get_info();
        let is_discrete = info.device_type == wgpu::DeviceType::DiscreteGpu;
        // GL has one context, and wgpu panics if a thread has to wait long for it.
        let max_pending_tiles = if info.backend == wgpu::Backend::Gl { 1 } else { MAX_PENDING_TILES };
        Ok(Self {
            adapter: Adapter::from_wgpu(adapter),
            pipelines: Pipelines::new(&device, &queue),
            instructions: InstructionSet::detect(options.vectors),
            loss_monitor: DeviceLossMonitor::new(&device),
            tile_size: options.tile_size.map_or(DEFAULT_TILE_SIZE, Into::into),
            pool: WorkspacePool::new(
                if is_discrete { DISCRETE_BUDGET_BYTES } else { SHARED_BUDGET_BYTES },
                max_pending_tiles,
            ),
            times: Mutex::default(),
            #[cfg(test)]
            free_bytes: u64::MAX.into(),
        })
    }

    /// Runs `job`, and returns its GPU durations if the device supports timestamp queries.
    pub fn time_job<T>(&self, job: impl FnOnce() -> T) -> (T, Option<DeviceTimes>) {
        let has_timestamps = self.pipelines.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        *self.lock_times() = has_timestamps.then(DeviceTimes::default);
        (job(), self.lock_times().take())
    }

    /// The time to copy an RGBA8 texture of this size.
    pub fn measure_copy_time(&self, size: Size) -> Result<Duration> {
        Ok(measure_copy_time(&self.pipelines, size)?)
    }

    fn lock_times(&self) -> MutexGuard<'_, Option<DeviceTimes>> {
        self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether `request` is within the memory budget and the device's limits.
    fn is_within_limits(&self, request: &TileRequest) -> bool {
        let limits = &self.pipelines.limits;
        let mut sides = request.textures.iter().flat_map(|texture| texture.window.size.sides());
        request.count_bytes() <= self.pool.get_budget_bytes()
            && request.upload_bytes.max(request.readback_bytes) <= limits.max_buffer_size
            && sides.all(|side| side <= limits.max_texture_dimension_2d)
    }

    /// Fills `sinks` in a grid of `counts` tiles, halving each tile that exceeds the limits.
    /// It must not call into rayon, because a stolen task could deadlock on the leases that this thread holds.
    fn execute_band(
        &self,
        program: &Program,
        input_planes: &[InputPlane],
        sinks: &mut [Sink],
        counts: [u32; 2],
    ) -> Result<(), DeviceError> {
        let band: Tile = sinks.iter().map(|sink| (sink.plane, sink.spans)).collect();
        let coords = (0..counts[Y]).flat_map(|y| (0..counts[X]).map(move |x| [x, y]));
        let mut tiles: Vec<_> = coords.rev().map(|coord| subdivide_tile(&band, coord, counts)).collect();
        let (inputs, mut pending): (Vec<_>, _) =
            (input_planes.iter().map(|&(plane, _)| plane).collect(), VecDeque::new());
        while let Some(tile) = tiles.pop() {
            let request = TileRequest::new(program, &inputs, &tile);
            if request.readbacks.is_empty() {
                continue;
            }
            if !self.is_within_limits(&request) {
                tiles.extend(halve_tile(&tile, &request).ok_or(DeviceError::OutOfMemory)?);
                continue;
            }
            let mut lease = loop {
                let may_submit = pending.len() < MAX_PENDING_TILES_PER_THREAD;
                match may_submit.then(|| self.pool.acquire(request.count_bytes(), pending.is_empty())).flatten() {
                    Some(lease) => break lease,
                    None => self.finish_tile(pending.pop_front().expect("a thread without a lease waits"), sinks)?,
                }
            };
            match self.submit_tile(&mut lease, program, input_planes, &request) {
                Ok(submitted) => pending.push_back((lease, submitted)),
                Err(DeviceError::OutOfMemory) => {
                    self.pool.reduce_budget(request.count_bytes())?;
                    tiles.push(tile);
                }
                Err(error) => return Err(error),
            }
        }
        pending.into_iter().try_for_each(|tile| self.finish_tile(tile, sinks))
    }

    fn submit_tile(
        &self,
        lease: &mut Lease,
        program: &Program,
        input_planes: &[InputPlane],
        request: &TileRequest,
    ) -> Result<PendingTile, DeviceError> {
        #[cfg(test)]
        if request.count_bytes() > *self.free_bytes.lock().unwrap() {
            return Err(DeviceError::OutOfMemory);
        }
        let (context, is_timed) = ((&self.pipelines, self.instructions), self.lock_times().is_some());
        let result = lease.workspace.submit_tile(context, (program, input_planes), request, is_timed);
        result.map_err(|error| self.loss_monitor.find_root_cause(&self.pipelines.device, error))
    }

    fn finish_tile(&self, (lease, tile): (Lease, PendingTile), sinks: &mut [Sink]) -> Result<(), DeviceError> {
        let result = lease.workspace.finish_tile((&self.pipelines, self.instructions), &tile, sinks);
        result.map_err(|error| self.loss_monitor.find_root_cause(&self.pipelines.device, error))?;
        if let Some((timestamps, times)) = tile.timestamps.zip(self.lock_times().as_mut()) {
            timestamps.accumulate_times(times, self.pipelines.queue.get_timestamp_period())?;
        }
        lease.recycle();
        Ok(())
    }
}

/// The halves of `tile` along its longer axis, in reverse order, or `None` if it is one texel of each sink.
fn halve_tile(tile: &Tile, request: &TileRequest) -> Option<[Tile; 2]> {
    let is_divisible = |&axis: &usize| request.readbacks.iter().any(|readback| readback.rect.size.sides()[axis] > 1);
    let axis = [X, Y].into_iter().filter(is_divisible).max_by_key(|&axis| request.extent[axis])?;
    let step = [X, Y].map(|other| u32::from(other == axis));
    Some([step, [0; 2]].map(|coord| subdivide_tile(tile, coord, step.map(|step| step + 1))))
}

impl Executor for Gpu {
    fn run(&self, program: &Program, input_planes: &[InputPlane], mut sinks: Vec<Sink>) -> Result<()> {
        let counts = partition::compute_required_regions(program, input_planes, &sinks)
            .extent()
            .map(|extent| extent.div_ceil(self.tile_size));
        if counts[Y] == 1 {
            return Ok(self.execute_band(program, input_planes, &mut sinks, counts)?);
        }
        let band_count = counts[Y].min(rayon::current_num_threads().min(MAX_PENDING_TILES) as u32);
        let (bands, counts): (Vec<_>, _) =
            (partition::split_into_bands(sinks, band_count).collect(), [counts[X], counts[Y].div_ceil(band_count)]);
        Ok(bands
            .into_par_iter()
            .try_for_each(|mut band| self.execute_band(program, input_planes, &mut band, counts))?)
    }

    fn adapter(&self) -> Option<String> {
        Some(self.adapter.to_string())
    }

    fn can_hold_all_planes(&self, program: &Program) -> bool {
        let whole_planes =
            program.outputs.iter().map(|&plane| (plane, Span::from_rect(program.get_descriptor(plane).size.into())));
        let inputs: Vec<_> = program.graph.ids().filter(|&id| program.graph[id].inputs().is_empty()).collect();
        let request = TileRequest::new(program, &inputs, &whole_planes.collect());
        request.extent.iter().all(|&extent| extent <= self.tile_size) && self.is_within_limits(&request)
    }
}
