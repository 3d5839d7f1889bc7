//! Edits the bytes of a model's buffers, and keeps every byte range that refers to them valid.
//!
//! Buffer views are never renumbered, because an unknown extension may hold their indices.

use std::ops::Range;

use serde_json::{Value, json};

use super::container::ALIGNMENT_BYTES;
use super::json::{count_references, find_objects, get_elements, push_element, remove_member, to_index};
use super::model::Model;

/// The data of one buffer.
pub struct Buffer {
    /// `None`: it is at a URL, or an extension supplies it.
    pub bytes: Option<Vec<u8>>,
    pub is_modified: bool,
    /// The ranges of the images that were replaced.
    released_ranges: Vec<Range<usize>>,
}

impl Buffer {
    pub fn new(bytes: Option<Vec<u8>>) -> Self {
        Self { bytes, is_modified: false, released_ranges: Vec::new() }
    }

    /// Appends `data` at an aligned offset, and returns that offset.
    fn append_bytes(&mut self, data: &[u8]) -> usize {
        let bytes = self.bytes.get_or_insert_default();
        let offset = bytes.len().next_multiple_of(ALIGNMENT_BYTES);
        bytes.resize(offset, 0);
        bytes.extend_from_slice(data);
        self.is_modified = true;
        offset
    }

    /// Removes the released ranges that overlap none of `used_ranges`. Returns each removed range, in ascending order.
    /// Their lengths are multiples of the alignment.
    fn remove_released_bytes(&mut self, used_ranges: &[Range<usize>]) -> Vec<Range<usize>> {
        let (mut released_ranges, mut removed_ranges) = (std::mem::take(&mut self.released_ranges), Vec::new());
        let Some(bytes) = self.bytes.as_mut().filter(|_| !released_ranges.is_empty()) else { return removed_ranges };
        let is_unused =
            |range: &Range<usize>| used_ranges.iter().all(|used| used.end <= range.start || range.end <= used.start);
        released_ranges.retain(is_unused);
        released_ranges.sort_by_key(|range| range.start);
        for range in released_ranges {
            let start = range.start.max(removed_ranges.last().map_or(0, |previous| previous.end));
            let padded_end = range.end.next_multiple_of(ALIGNMENT_BYTES).min(bytes.len());
            let end = if is_unused(&(range.start..padded_end)) { padded_end } else { range.end }.max(start);
            bytes[start..end].fill(0);
            removed_ranges.push(start..end - (end - start) % ALIGNMENT_BYTES);
        }
        let mut length = removed_ranges.first().map_or(bytes.len(), |range| range.start);
        for (index, range) in removed_ranges.iter().enumerate() {
            let retained_end = removed_ranges.get(index + 1).map_or(bytes.len(), |next| next.start);
            bytes.copy_within(range.end..retained_end, length);
            length += retained_end - range.end;
        }
        bytes.truncate(length);
        removed_ranges
    }
}

/// The bytes of a buffer view, or of an extension with the same properties, such as `EXT_meshopt_compression`.
#[derive(Debug, Clone)]
pub struct ByteRange {
    pub buffer: usize,
    pub bytes: Range<usize>,
}

impl ByteRange {
    /// `None` unless `object` describes a range within a buffer of `document`.
    pub fn from_json(object: &Value, document: &Value) -> Option<Self> {
        let (buffer, start) = (to_index(&object["buffer"])?, object.get("byteOffset").map_or(Some(0), to_index)?);
        let end = start.checked_add(to_index(&object["byteLength"])?)?;
        (end <= to_index(&document["buffers"][buffer]["byteLength"])?).then_some(Self { buffer, bytes: start..end })
    }
}

impl Model {
    pub(super) fn get_bytes(&self, range: &ByteRange) -> Option<&[u8]> {
        self.buffers[range.buffer].bytes.as_ref()?.get(range.bytes.clone())
    }

    /// Every byte range in the document, with the pointer of its object.
    fn list_byte_ranges(&self) -> Vec<(String, ByteRange)> {
        let objects = find_objects(&self.document, |object| object.contains_key("buffer")).into_iter();
        objects.filter_map(|(pointer, object)| Some((pointer, ByteRange::from_json(object, &self.document)?))).collect()
    }

    fn move_byte_range(&mut self, pointer: &str, range: &ByteRange, buffer: usize, offset: usize) {
        let object = self.document.pointer_mut(pointer).expect("the pointer is from this document");
        if buffer != range.buffer {
            object["buffer"] = buffer.into();
        }
        if offset != range.bytes.start {
            object["byteOffset"] = offset.into();
        }
    }

    fn update_buffer_length(&mut self, buffer: usize) {
        if let Buffer { bytes: Some(bytes), is_modified: true, .. } = &self.buffers[buffer] {
            self.document["buffers"][buffer]["byteLength"] = bytes.len().into();
        }
    }

    /// Appends `data` to a buffer, and returns the index of a new view of it.
    pub(super) fn add_buffer_view(&mut self, buffer: usize, data: &[u8]) -> usize {
        let view = push_element(&mut self.document, "bufferViews", json!({ "buffer": buffer }));
        self.set_view_data(view, buffer, data);
        view
    }

    fn set_view_data(&mut self, view: usize, buffer: usize, data: &[u8]) {
        let view = &mut self.document["bufferViews"][view];
        view["byteOffset"] = self.buffers[buffer].append_bytes(data).into();
        view["byteLength"] = data.len().into();
        self.update_buffer_length(buffer);
    }

    /// Replaces the data of an image that is stored in `range`. The image keeps its view, unless that is shared.
    pub(super) fn replace_image_view(&mut self, image: usize, range: ByteRange, data: &[u8]) {
        let view = to_index(&self.document["images"][image]["bufferView"]).expect("the image has a view");
        if count_references(&self.document, |key| key.contains("bufferview"))[&view] > 1 {
            self.document["images"][image]["bufferView"] = self.add_buffer_view(range.buffer, data).into();
        } else {
            self.set_view_data(view, range.buffer, data);
            self.buffers[range.buffer].released_ranges.push(range.bytes);
        }
    }

    /// Removes the bytes of replaced images. All other bytes stay, also those outside every view.
    pub(super) fn compact_buffers(&mut self) {
        let ranges = self.list_byte_ranges();
        for buffer in 0..self.buffers.len() {
            if !self.buffers[buffer].is_modified {
                continue;
            }
            let ranges = ranges.iter().filter(|(_, range)| range.buffer == buffer);
            let used_ranges: Vec<_> = ranges.clone().map(|(_, range)| range.bytes.clone()).collect();
            let removed_ranges = self.buffers[buffer].remove_released_bytes(&used_ranges);
            for (pointer, range) in ranges {
                let preceding_ranges = removed_ranges.iter().take_while(|removed| removed.end <= range.bytes.start);
                let offset = range.bytes.start - preceding_ranges.map(ExactSizeIterator::len).sum::<usize>();
                self.move_byte_range(pointer, range, buffer, offset);
            }
            self.update_buffer_length(buffer);
        }
    }

    /// Whether a buffer has data, and joining loses none of its properties. The first buffer keeps all of them.
    pub(super) fn is_joinable(&self, buffer: usize) -> bool {
        let is_plain = ["extensions", "extras"].iter().all(|key| self.document["buffers"][buffer].get(key).is_none());
        self.buffers[buffer].bytes.is_some() && (is_plain || buffer == 0)
    }

    /// Joins the joinable buffers into buffer 0, as GLB requires. That buffer is created if there is none.
    pub(super) fn join_buffers(&mut self) {
        let ranges = self.list_byte_ranges();
        let objects = get_elements(&self.document["buffers"]).iter().enumerate();
        let objects: Vec<_> = objects.map(|(index, object)| (object.clone(), self.is_joinable(index))).collect();
        let (mut joined_objects, mut joined_buffers) = (vec![None], vec![Buffer::new(Some(Vec::new()))]);
        // The new buffer and offset of each original buffer.
        let mut destinations = Vec::new();
        for ((object, is_joinable), buffer) in objects.into_iter().zip(std::mem::take(&mut self.buffers)) {
            match &buffer.bytes {
                Some(_) if is_joinable && joined_objects[0].is_none() => {
                    (joined_objects[0], joined_buffers[0]) = (Some(object), buffer);
                    destinations.push((0, 0));
                }
                Some(bytes) if is_joinable => destinations.push((0, joined_buffers[0].append_bytes(bytes))),
                _ => {
                    destinations.push((joined_buffers.len(), 0));
                    joined_objects.push(Some(object));
                    joined_buffers.push(buffer);
                }
            }
        }
        self.document["buffers"] = joined_objects.into_iter().map(|object| object.unwrap_or(json!({}))).collect();
        remove_member(&mut self.document["buffers"][0], "uri");
        self.buffers = joined_buffers;
        self.update_buffer_length(0);
        for (pointer, range) in ranges {
            let (buffer, base_offset) = destinations[range.buffer];
            self.move_byte_range(&pointer, &range, buffer, base_offset + range.bytes.start);
        }
    }
}
