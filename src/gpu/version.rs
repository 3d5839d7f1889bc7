//! The API differences between wgpu 29, 30 and 31.

use super::surface::to_extent;
use crate::types::{DeviceError, Size};

/// Describes a 2D texture with one layer.
pub(crate) fn describe_texture(
    label: &str,
    size: Size,
    mip_level_count: u32,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: to_extent(size),
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(wgpu = "31")]
        texture_binding_view_dimension: None,
    }
}

/// The whole of a buffer that is mapped for reading.
pub(super) fn get_mapped_range(buffer: &wgpu::Buffer) -> Result<wgpu::BufferView, DeviceError> {
    cfg_select! {
        wgpu = "29" => Ok(buffer.get_mapped_range(..)),
        _ => buffer.get_mapped_range(..).map_err(DeviceError::from_driver),
    }
}

/// The whole of a buffer that is mapped for writing.
pub(super) fn get_mapped_range_mut(buffer: &wgpu::Buffer) -> Result<wgpu::BufferViewMut, DeviceError> {
    cfg_select! {
        wgpu = "29" => Ok(buffer.get_mapped_range_mut(..)),
        _ => buffer.get_mapped_range_mut(..).map_err(DeviceError::from_driver),
    }
}

/// Converts the result of `Queue::submit`, which is an `Option` since wgpu 31.
pub(super) fn into_submission_index(index: impl Into<Option<wgpu::SubmissionIndex>>) -> Option<wgpu::SubmissionIndex> {
    index.into()
}
