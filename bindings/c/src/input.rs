//! Borrows the caller's input.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::ops::Range;
use std::path::Path;

use normalsmith::batch::MemoryInput;
use normalsmith::{Format, ImageView, Layout, Size};

use crate::error::{Failure, Result};
use crate::format::{NormalsmithFormat, find_format};
use crate::pointers::{borrow_array, borrow_os_str, require_pointer};
use crate::rows::Rows;

/// An input: texels, the content of an image file, or a path. Set the fields that do not apply to 0.
#[repr(C)]
pub struct NormalsmithInput {
    /// A file name, from which the names of encoded files derive. Its extension identifies raw samples, and a token
    /// such as `_dx` indicates a normal map's green. NULL is "image", except for NORMALSMITH_FORMAT_PATH.
    pub name: *const c_char,
    /// A NormalsmithFormat.
    pub format: u32,
    /// The size of the image, in texels.
    pub width: u32,
    pub height: u32,
    /// The distance between rows, in bytes. 0: no padding. Negative: the bottom row is first, and the rows are copied.
    pub stride: isize,
    /// The buffer's lowest address, at any alignment.
    pub data: *const c_void,
    /// The buffer's length. The last row needs no padding.
    pub byte_count: usize,
}

/// A validated [`NormalsmithInput`].
pub(crate) struct BorrowedInput<'a> {
    name: &'a Path,
    content: Content<'a>,
}

enum Content<'a> {
    File,
    Encoded(&'a [u8]),
    Texels { size: Size, layout: Layout, stride: usize, bytes: Cow<'a, [u8]> },
}

impl<'a> BorrowedInput<'a> {
    /// The pointers of `input` must be null or valid.
    pub unsafe fn new(input: Option<&'a NormalsmithInput>) -> Result<Self> {
        let &NormalsmithInput { name, format, width, height, stride, data, byte_count } =
            require_pointer(input, "input")?;
        let is_path = format == NormalsmithFormat::NORMALSMITH_FORMAT_PATH as u32;
        let name = if name.is_null() && !is_path { c"image".as_ptr() } else { name };
        // SAFETY: the caller guarantees it.
        let name = Path::new(unsafe { borrow_os_str(name, "name") }?);
        // SAFETY: the caller guarantees it, and `length` is at most `byte_count`.
        let borrow_data = |length| unsafe { borrow_array(data.cast::<u8>(), length, "data") };
        if is_path {
            return Ok(Self { name, content: Content::File });
        }
        if format == NormalsmithFormat::NORMALSMITH_FORMAT_ENCODED as u32 {
            return Ok(Self { name, content: Content::Encoded(borrow_data(byte_count)?) });
        }
        let Format::Plain(layout) = find_format(format)? else {
            let message = format!("invalid format: expected uncompressed texels, got the block format {format}");
            return Err(Failure::from_argument(message));
        };
        let size = Size::new(width, height);
        let rows = Rows::new(Format::Plain(layout), size, stride, data, byte_count)?;
        let (stride, bytes) = match borrow_data(rows.byte_count)? {
            bytes if rows.is_bottom_up => (width as usize * layout.texel_bytes(), rows.copy_reversed(bytes).into()),
            bytes => (rows.stride, bytes.into()),
        };
        Ok(Self { name, content: Content::Texels { size, layout, stride, bytes } })
    }

    pub fn to_memory_input(&self) -> Result<MemoryInput<'_>> {
        Ok(match &self.content {
            Content::File => MemoryInput::from_path(self.name),
            Content::Encoded(bytes) => MemoryInput::from_bytes(self.name, bytes),
            Content::Texels { size, layout, stride, bytes } => {
                MemoryInput::from_image(ImageView::with_stride(*size, *layout, *stride, bytes)?).with_name(self.name)
            }
        })
    }

    /// The addresses that a job reads.
    pub fn compute_address_range(&self) -> Range<usize> {
        let bytes: &[u8] = match &self.content {
            Content::File => return 0..0,
            Content::Encoded(bytes) => bytes,
            Content::Texels { bytes, .. } => bytes,
        };
        bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len()
    }
}
