//! [`Job`]: incremental updates from one source texture to its targets.

use std::collections::HashMap;
use std::sync::Arc;

use super::aliasing::Aliases;
use super::dirty::DirtyRegion;
use super::layout::JobLayout;
use super::pack::record_packed_copies;
use super::schedule::Schedule;
use super::variants::plan_slider_range;
use super::{Binding, Pipelines, Readback, Work};
use crate::gpu::recorder::{Dispatch, Recorder};
use crate::gpu::resource_cache::ResourceCache;
use crate::gpu::surface::get_texture_size;
use crate::gpu::template::MAX_INVOCATION_COUNT;
use crate::settings::{Map, Resolved, Settings};
use crate::types::{DeviceError, Rect, Result, Size};

/// Recordings of one job per submit. Queue writes all precede the submit, so each needs its own range of uniforms.
const MAX_RECORDINGS_PER_SUBMIT: u64 = 4;

/// Keeps the maps of one source texture up to date. [`Pipelines::bind`] creates it.
///
/// It keeps the heights and the maps, and recomputes only the texels that a change affects.
#[derive(Debug)]
pub struct Job {
    pipelines: Pipelines,
    binding: Binding,
    /// Only grows, so that returning to earlier settings allocates nothing.
    cache: ResourceCache,
    aliases: Aliases,
    /// For the latest settings.
    schedule: Arc<Schedule>,
    /// The schedule of the last recording.
    recorded_schedule: Option<Arc<Schedule>>,
    /// The source texels that have changed since the last recording.
    source_region: DirtyRegion,
    recording_count: u64,
}

impl Pipelines {
    /// Validates the textures against `settings`, compiles the pipelines and allocates the intermediate textures.
    pub fn bind(&self, binding: &Binding, settings: &Settings) -> Result<Job> {
        self.validate_limits()?;
        binding.validate_distinct_textures()?;
        let (mut cache, mut aliases) = Default::default();
        let layouts = plan_slider_range(self, binding, settings)?;
        let schedule = self.prepare_layouts(binding, &mut cache, &mut aliases, layouts)?;
        Ok(Job {
            pipelines: self.clone(),
            binding: binding.clone(),
            cache,
            aliases,
            schedule,
            recorded_schedule: None,
            source_region: DirtyRegion::default(),
            recording_count: 0,
        })
    }

    fn validate_limits(&self) -> Result<(), DeviceError> {
        let required = wgpu::Limits {
            max_compute_invocations_per_workgroup: MAX_INVOCATION_COUNT,
            ..wgpu::Limits::downlevel_defaults()
        };
        macro_rules! validate_limit {
            ($limit:ident) => {
                let (limit, actual) = (stringify!($limit), self.limits.$limit);
                if actual < required.$limit {
                    return Err(DeviceError::LimitTooLow { limit, actual, required: required.$limit });
                }
            };
        }
        validate_limit!(max_compute_invocations_per_workgroup);
        validate_limit!(max_compute_workgroup_storage_size);
        validate_limit!(max_storage_textures_per_shader_stage);
        Ok(())
    }

    /// Fills `cache` with the resources of all `layouts`, and returns the schedule of the last.
    fn prepare_layouts(
        &self,
        binding: &Binding,
        cache: &mut ResourceCache,
        aliases: &mut Aliases,
        mut layouts: Vec<JobLayout>,
    ) -> Result<Arc<Schedule>> {
        aliases.assign_textures(&mut layouts);
        // Reserved before anything is bound, because growing a resource invalidates its bind groups.
        let mut sizes = HashMap::new();
        for (key, size) in layouts.iter().flat_map(JobLayout::iter_cached_textures) {
            sizes.entry(key).and_modify(|max_size: &mut Size| *max_size = max_size.component_max(size)).or_insert(size);
        }
        sizes.into_iter().for_each(|(key, size)| cache.reserve_texture(&self.device, key, size));
        let uniform_bytes = layouts.iter().map(|layout| layout.count_uniform_bytes(self)).max().unwrap_or(0);
        cache.reserve_uniform_buffer(&self.device, MAX_RECORDINGS_PER_SUBMIT * uniform_bytes);
        cache.reserve_pack_buffer(&self.device, layouts.iter().map(JobLayout::count_pack_bytes).max().unwrap_or(0));
        let schedules = layouts.into_iter().map(|layout| Schedule::new(layout, self, binding, cache));
        schedules.reduce(Result::and).expect("`layouts` is not empty").map(Arc::new)
    }
}

impl Job {
    /// Changes the settings for the next [`Self::record`]. After an error the previous settings remain.
    ///
    /// Numeric changes create no resource, for blurs up to [`Binding::largest_blur`]. A setting that adds a stage, such
    /// as another map or a wider blur, creates that stage's resources on first use, unless [`Self::prepare`] has.
    pub fn update(&mut self, settings: &Settings) -> Result<()> {
        let layout = JobLayout::new(&self.pipelines, &self.binding, settings)?;
        self.schedule =
            self.pipelines.prepare_layouts(&self.binding, &mut self.cache, &mut self.aliases, vec![layout])?;
        Ok(())
    }

    /// Like [`Self::update`], and also replaces [`Binding::resolved`].
    ///
    /// Resolve again when the source has new nodata texels or heights out of range, and when the settings'
    /// [`AnalysisKey`](crate::settings::AnalysisKey) changes.
    pub fn update_resolved(&mut self, settings: &Settings, resolved: &Resolved) -> Result<()> {
        let previous = self.binding.resolved.replace(*resolved);
        self.update(settings).inspect_err(|_| self.binding.resolved = previous)
    }

    /// Creates the resources that an update to `settings` would, up to the largest blur, without applying them.
    pub fn prepare(&mut self, settings: &Settings) -> Result<()> {
        let mut layouts = plan_slider_range(&self.pipelines, &self.binding, settings)?;
        layouts.push(self.schedule.layout.clone());
        self.schedule = self.pipelines.prepare_layouts(&self.binding, &mut self.cache, &mut self.aliases, layouts)?;
        Ok(())
    }

    /// Marks `rect` of the source as changed. It is clipped to the source.
    pub fn invalidate(&mut self, rect: Rect) {
        let source_size = get_texture_size(&self.binding.source);
        let width = rect.size.width.min(source_size.width.saturating_sub(rect.x));
        let height = rect.size.height.min(source_size.height.saturating_sub(rect.y));
        if width > 0 && height > 0 {
            self.source_region.insert(Rect::new(rect.x, rect.y, width, height));
        }
    }

    /// Makes the next recording recompute everything. Call it when the whole source has changed, other code has
    /// written to a target, or an encoder was dropped without being submitted.
    pub fn invalidate_all(&mut self) {
        self.source_region = DirtyRegion::from_size(get_texture_size(&self.binding.source));
        self.recorded_schedule = None;
    }

    /// Records the work that brings the targets up to date, if any. It creates no resource and never blocks.
    ///
    /// Submit every recording, in order. One submit can hold any number of jobs, and up to four recordings of each.
    /// Their settings may differ in anything but the images that they contain.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> Work {
        let (schedule, previous) = (&*self.schedule, self.recorded_schedule.as_deref());
        let regions =
            schedule.compute_dirty_regions(&self.pipelines.queue, previous, &std::mem::take(&mut self.source_region));
        let mut dispatches = Vec::new();
        for (region, invocation) in schedule.compute_dispatch_regions(&regions).iter().zip(&schedule.invocations) {
            dispatches.extend(region.rects().iter().map(|&rect| Dispatch::new(invocation, rect)));
        }
        let (packed_copies, direct_copies): (Vec<_>, Vec<_>) =
            schedule.list_pending_copies(previous, &regions).into_iter().partition(|(copy, _)| copy.packing.is_some());
        dispatches.extend(direct_copies.into_iter().map(|(copy, rect)| Dispatch::new(&copy.invocation, rect)));

        let uniform_buffer = self.cache.uniform_buffer();
        let range_index = self.recording_count % MAX_RECORDINGS_PER_SUBMIT;
        let uniform_offset = range_index * (uniform_buffer.size() / MAX_RECORDINGS_PER_SUBMIT);
        let mut recorder = Recorder::new(encoder, &self.pipelines, uniform_offset);
        recorder
            .record_pass(&wgpu::ComputePassDescriptor { label: Some("normalsmith"), ..Default::default() }, dispatches);
        if !packed_copies.is_empty() {
            record_packed_copies(&mut recorder, self.cache.pack_buffer(), &packed_copies);
        }
        let work = recorder.finish(uniform_buffer);
        self.recording_count += u64::from(work.dispatches > 0);
        self.recorded_schedule = Some(Arc::clone(&self.schedule));
        work
    }

    /// Brings the targets up to date, and starts a copy of `map` to memory, in the layout that
    /// [`generate`](crate::generator::generate) returns. It creates the readback buffers. A target with
    /// `STORAGE_BINDING` usage also needs `COPY_SRC`.
    pub fn read_back(&mut self, encoder: &mut wgpu::CommandEncoder, map: Map) -> Result<Readback> {
        let (output, surfaces) = Readback::find_surfaces(&self.schedule, map)?;
        self.record(encoder);
        Ok(Readback::new(&self.pipelines.device, encoder, output, &surfaces))
    }

    /// The values that the job uses for the automatic settings.
    pub fn resolved(&self) -> &Resolved {
        &self.schedule.layout.resolved
    }

    /// The bytes of device memory in the job's own textures and buffers.
    pub fn memory(&self) -> u64 {
        self.cache.count_bytes()
    }
}
