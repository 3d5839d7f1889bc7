//! GPU timestamp queries: the duration of a recording, and of each kernel.

use std::time::Duration;

use wgpu::BufferUsages;

use super::transfer::create_readback_buffer;
use super::version::get_mapped_range;
use crate::types::DeviceError;

/// Durations summed over all recordings of a job.
#[derive(Debug, Clone, Default)]
pub(crate) struct DeviceTimes {
    /// From each recording's first timestamp to its last, so the barriers between kernels count.
    pub total: Duration,
    /// Each kernel's label, and the time from the end of the previous kernel to its own end.
    pub kernels: Vec<(String, Duration)>,
}

/// The queries of one recording: kernel i writes its start to query 2i, and its end to the next. The last query
/// marks the start of the recording.
pub(crate) struct Timestamps {
    labels: Vec<String>,
    queries: wgpu::QuerySet,
    resolve_buffer: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Timestamps {
    pub fn new(device: &wgpu::Device, labels: &[String]) -> Self {
        let (label, count) = (Some("timestamps"), 2 * labels.len() as u32 + 1);
        let (size, usage) = (u64::from(count * wgpu::QUERY_SIZE), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        Self {
            labels: labels.to_vec(),
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Timestamp,
                count,
            }),
            resolve_buffer: device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size,
                usage,
                mapped_at_creation: false,
            }),
            readback: create_readback_buffer(device, size),
        }
    }

    pub fn get_writes(&self, kernel_index: usize) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * kernel_index as u32),
            end_of_pass_write_index: Some(2 * kernel_index as u32 + 1),
        }
    }

    /// Records a timestamp in an empty pass. Mesa's software Vulkan samples the clock only at the next flush, so the
    /// first kernel's own start may be sampled after its dispatch.
    pub fn record_start(&self, encoder: &mut wgpu::CommandEncoder) {
        let writes =
            wgpu::ComputePassTimestampWrites { end_of_pass_write_index: None, ..self.get_writes(self.labels.len()) };
        encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("start"), timestamp_writes: Some(writes) });
    }

    pub fn record_resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..2 * self.labels.len() as u32 + 1, &self.resolve_buffer, 0);
        encoder.copy_buffer_to_buffer(&self.resolve_buffer, 0, &self.readback, 0, self.resolve_buffer.size());
    }

    /// The buffer that must be mapped for [`Self::accumulate_times`].
    pub fn readback_buffer(&self) -> &wgpu::Buffer {
        &self.readback
    }

    pub fn accumulate_times(&self, times: &mut DeviceTimes, ns_per_tick: f32) -> Result<(), DeviceError> {
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&get_mapped_range(&self.readback)?);
        // A driver may leave the timestamp of an empty pass at 0.
        let start = ticks.last().copied().filter(|&start| start > 0);
        let mut previous_end = start.map_or(ticks[0], |start| start.min(ticks[0]));
        for (label, &[_, end]) in self.labels.iter().zip(ticks.as_chunks().0) {
            let time = Duration::from_nanos((end.saturating_sub(previous_end) as f64 * f64::from(ns_per_tick)) as u64);
            previous_end = previous_end.max(end);
            times.total += time;
            match times.kernels.iter_mut().find(|(name, _)| name == label) {
                Some((_, total)) => *total += time,
                None => times.kernels.push((label.clone(), time)),
            }
        }
        Ok(())
    }
}
