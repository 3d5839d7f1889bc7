//! [`Readback`]: an asynchronous copy of a map to memory.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Mutex, PoisonError};

use super::schedule::Schedule;
use crate::gpu::surface::Surface;
use crate::gpu::transfer::BufferReadback;
use crate::graph::Sink;
use crate::planner::OutputMap;
use crate::settings::Map;
use crate::types::{DeviceError, Rect, Result, Span, Texture, TextureError, TextureRole};

/// Texels or blocks per readback buffer, which keeps it within wgpu's default limits.
const MAX_TEXELS_PER_BUFFER: u32 = 1 << 22;

/// A map that [`Job::read_back`](super::Job::read_back) is copying to memory.
#[derive(Debug)]
pub struct Readback {
    output: OutputMap,
    /// Bands of rows, each with its mip level.
    bands: Vec<(usize, Rect, BufferReadback)>,
    /// Whether each band's buffer could be mapped. The lock makes it `Sync`, as an engine's resources must be.
    map_results: Mutex<Receiver<bool>>,
    mapped_count: usize,
}

impl Readback {
    /// The output for `map`, and the surface of each of its mip levels.
    pub(super) fn find_surfaces(schedule: &Schedule, map: Map) -> Result<(OutputMap, Vec<Surface>), TextureError> {
        let output = schedule.layout.maps.iter().find(|output| output.map == map);
        let output = output.ok_or(TextureError::MapNotGenerated { map: map.name() })?;
        let surfaces: Vec<_> = output.levels.iter().filter_map(|plane| schedule.surfaces[plane.0].clone()).collect();
        if surfaces.iter().any(|surface| !surface.texture.usage().contains(wgpu::TextureUsages::COPY_SRC)) {
            return Err(TextureError::MissingUsage { role: TextureRole::Target(map.name()), usage: "COPY_SRC" });
        }
        Ok((output.clone(), surfaces))
    }

    pub(super) fn new(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        output: OutputMap,
        surfaces: &[Surface],
    ) -> Self {
        let ((sender, map_results), mut bands) = (mpsc::channel(), Vec::new());
        for (level, surface) in surfaces.iter().enumerate() {
            let [columns, rows] = Span::from_rect(surface.window.size.into());
            for rect in
                rows.chunks(MAX_TEXELS_PER_BUFFER as usize / columns.len()).map(|rows| Span::to_rect([columns, rows]))
            {
                let (readback, sender) = (BufferReadback::new(device, encoder, surface, rect), sender.clone());
                let on_mapped = move |result: Result<(), _>| sender.send(result.is_ok()).unwrap_or_default();
                encoder.map_buffer_on_submit(&readback.buffer, wgpu::MapMode::Read, .., on_mapped);
                bands.push((level, rect, readback));
            }
        }
        Self { output, bands, map_results: map_results.into(), mapped_count: 0 }
    }

    /// The map, or `None` until the device has finished it. It never blocks.
    ///
    /// wgpu notices finished work whenever its queue is submitted to or its device is polled.
    pub fn try_get(&mut self) -> Result<Option<Texture>> {
        while self.mapped_count < self.bands.len() {
            match self.map_results.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv() {
                Ok(true) => self.mapped_count += 1,
                Err(TryRecvError::Empty) => return Ok(None),
                Ok(false) | Err(TryRecvError::Disconnected) => return Err(DeviceError::ReadbackAborted.into()),
            }
        }
        let OutputMap { format, size, ref levels, .. } = self.output;
        let mut texture = Texture::new(format, size, levels.len() as u32);
        for &(level, rect, ref readback) in &self.bands {
            let row_bytes = rect.size.width as usize * format.element_bytes();
            let bytes = &mut texture.levels[level].bytes[rect.y as usize * row_bytes..]
                [..rect.size.height as usize * row_bytes];
            readback.copy_to_sink(&mut Sink::from_packed_bytes(levels[level], rect, bytes))?;
        }
        Ok(Some(texture))
    }
}
