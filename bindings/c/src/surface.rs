//! The levels of generated maps, in the library's memory or in the caller's.

use std::ffi::{c_char, c_void};
use std::ops::Range;

use normalsmith::config::OptionEnum;
use normalsmith::{Format, LevelBuffer, Map, MapBuffer, Size};

use crate::error::{Failure, Result};
use crate::format::{find_format, find_format_number};
use crate::pointers::borrow_str;
use crate::rows::Rows;

/// One mipmap level of one layer of a map.
#[repr(C)]
pub struct NormalsmithSurface {
    /// The map's name in the option `maps`, such as "normal".
    pub map: *const c_char,
    /// The index in a texture array or a cube map, and otherwise 0.
    pub layer: u32,
    /// The mipmap level, from 0.
    pub level: u32,
    /// A NormalsmithFormat.
    pub format: u32,
    /// The size of this level, in texels.
    pub width: u32,
    pub height: u32,
    /// The distance between rows of texels or blocks, in bytes. A result's rows have no padding. In a caller's buffer,
    /// 0 means no padding, and a negative value puts the bottom row first, which block formats do not allow.
    pub stride: isize,
    /// The buffer's lowest address, at any alignment.
    pub data: *mut c_void,
    /// The buffer's length. The last row needs no padding.
    pub byte_count: usize,
}

impl NormalsmithSurface {
    /// Describes a level of layer 0 without padding or data.
    pub(crate) fn new(map: *const c_char, level: u32, format: Format, size: Size) -> Self {
        Self {
            map,
            layer: 0,
            level,
            format: find_format_number(format),
            width: size.width,
            height: size.height,
            stride: format.level_bytes(Size::new(size.width, 1)).cast_signed(),
            data: std::ptr::null_mut(),
            byte_count: format.level_bytes(size),
        }
    }
}

/// The caller's surfaces, grouped by map.
pub(crate) struct OutputBuffers<'a> {
    pub maps: Vec<MapBuffer<'a>>,
    /// Those of each level of each map.
    rows: Vec<Rows>,
}

impl<'a> OutputBuffers<'a> {
    /// The pointers of `surfaces` must be null or valid, and nothing else may access their data during `'a`. Fails if
    /// a surface overlaps another, or `input_range`.
    pub unsafe fn new(surfaces: &'a [NormalsmithSurface], input_range: Range<usize>) -> Result<Self> {
        let (mut buffers, mut used_ranges) = (Self { maps: Vec::new(), rows: Vec::new() }, vec![input_range]);
        for (index, surface) in surfaces.iter().enumerate() {
            // SAFETY: the caller guarantees it.
            unsafe { buffers.add_surface(surface, &mut used_ranges) }
                .map_err(|failure| Failure { message: format!("surface {index}: {}", failure.message), ..failure })?;
        }
        Ok(buffers)
    }

    unsafe fn add_surface(&mut self, surface: &NormalsmithSurface, used_ranges: &mut Vec<Range<usize>>) -> Result<()> {
        let &NormalsmithSurface { layer, level, width, height, stride, data, byte_count, .. } = surface;
        // SAFETY: the caller of `new` guarantees it.
        let map = find_map(unsafe { borrow_str(surface.map, "map") }?)?;
        let (format, size) = (find_format(surface.format)?, Size::new(width, height));
        let rows = Rows::new(format, size, stride, data, byte_count)?;
        let range = rows.compute_address_range(data);
        let reject = |message: String| Err(Failure::from_argument(message));
        if layer != 0 {
            return reject(format!("invalid layer: expected 0, got {layer}"));
        }
        if rows.is_bottom_up && matches!(format, Format::Blocks(_)) {
            return reject(format!("invalid stride: expected a positive value for a block format, got {stride}"));
        }
        if used_ranges.iter().any(|used| used.start < range.end && range.start < used.end) {
            return reject("invalid data: it overlaps the input or an earlier surface".to_owned());
        }
        if level == 0 {
            self.maps.push(MapBuffer { map, format, size, levels: Vec::new() });
        }
        let is_next_level = |buffer: &&mut MapBuffer| {
            (buffer.map, buffer.format, buffer.levels.len()) == (map, format, level as usize)
                && level < u32::BITS
                && buffer.size.get_mip_size(level) == size
        };
        let Some(buffer) = self.maps.last_mut().filter(is_next_level) else {
            return reject(format!(
                "invalid level {level}: it must follow the previous level of its map, in the same format and at half its size"
            ));
        };
        // SAFETY: the range is inside the caller's buffer, and disjoint from every other slice of the call.
        let bytes = unsafe { std::slice::from_raw_parts_mut(data.cast(), rows.byte_count) };
        buffer.levels.push(LevelBuffer { stride: rows.stride, bytes });
        used_ranges.push(range);
        self.rows.push(rows);
        Ok(())
    }

    /// Reverses the rows of each surface that has a negative stride.
    pub fn apply_row_order(self) {
        let levels = self.maps.into_iter().flat_map(|buffer| buffer.levels);
        levels.zip(self.rows).filter(|(_, rows)| rows.is_bottom_up).for_each(|(level, rows)| rows.reverse(level.bytes));
    }
}

fn find_map(name: &str) -> Result<Map> {
    let choice = Map::CHOICES.iter().find(|(_, choice)| choice.name == name || choice.aliases.contains(&name));
    choice.map(|&(map, _)| map).ok_or_else(|| Failure::from_argument(format!("invalid map: no map is named `{name}`")))
}
