//! Reads the elements of an uncompressed accessor.

use serde_json::Value;

use super::buffers::ByteRange;
use super::json::{get_referenced, to_index};
use super::model::Model;

/// The data of one accessor. Integers are not normalized, which changes no direction.
pub struct Accessor<'a> {
    pub count: usize,
    bytes: &'a [u8],
    stride_bytes: usize,
    component_bytes: usize,
    read_component: fn(&[u8]) -> Option<f64>,
}

impl<'a> Accessor<'a> {
    /// `None` if the data is sparse, compressed or not available.
    pub fn new(model: &'a Model, index: &Value, component_count: usize) -> Option<Self> {
        let accessor = Some(get_referenced(&model.document, "accessors", index))
            .filter(|accessor| accessor.get("sparse").is_none())?;
        let view = get_referenced(&model.document, "bufferViews", &accessor["bufferView"]);
        let bytes = model.get_bytes(&ByteRange::from_json(view, &model.document)?)?;
        let (component_bytes, read_component): (_, fn(&[u8]) -> _) = match to_index(&accessor["componentType"])? {
            5120 => (1, |bytes| Some(bytes.first()?.cast_signed().into())),
            5121 => (1, |bytes| Some((*bytes.first()?).into())),
            5122 => (2, |bytes| Some(i16::from_le_bytes(*bytes.first_chunk()?).into())),
            5123 => (2, |bytes| Some(u16::from_le_bytes(*bytes.first_chunk()?).into())),
            5125 => (4, |bytes| Some(u32::from_le_bytes(*bytes.first_chunk()?).into())),
            5126 => (4, |bytes| Some(f32::from_le_bytes(*bytes.first_chunk()?).into())),
            _ => return None,
        };
        Some(Self {
            count: to_index(&accessor["count"])?.min(bytes.len()),
            bytes: bytes.get(to_index(&accessor["byteOffset"]).unwrap_or(0)..)?,
            stride_bytes: to_index(&view["byteStride"]).unwrap_or(component_bytes * component_count),
            component_bytes,
            read_component,
        })
    }

    /// The first `N` components of an element. `None` if it is outside the buffer view.
    pub fn read_element<const N: usize>(&self, index: usize) -> Option<[f64; N]> {
        let (bytes, mut components) = (self.bytes.get(index.checked_mul(self.stride_bytes)?..)?, [0.0; N]);
        for (index, component) in components.iter_mut().enumerate() {
            *component = (self.read_component)(bytes.get(index * self.component_bytes..)?)?;
        }
        Some(components)
    }
}
