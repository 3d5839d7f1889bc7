//! PFM, the portable float map: a text header, and then floats from the bottom row up.

use std::io::{Read, Seek, SeekFrom};

use crate::io::FileErrorKind;
use crate::io::decode::{PendingDecode, ReadOptions};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::endian::Endian;
use crate::io::input_stream::InputStream;
use crate::types::{Channels, Layout, SampleType};

/// Covers the four fields and a few lines of comments.
const MAX_HEADER_BYTES: u64 = 1024;

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut header = Vec::new();
    input.by_ref().take(MAX_HEADER_BYTES).read_to_end(&mut header)?;
    let mut remainder = &header[..];
    let create_error = || FileErrorKind::corrupt("invalid PFM header: expected a width, a height and a non-zero scale");
    let mut read_field = || take_field(&mut remainder).ok_or_else(create_error);
    let channels = if read_field()? == "PF" { Channels::Rgb } else { Channels::Grey };
    let (width, height, scale) = (read_field()?.parse(), read_field()?.parse(), read_field()?.parse::<f64>());
    // The sign of the scale is the byte order. Its magnitude is a unit, which is not applied.
    let (Ok(width), Ok(height), Ok(scale @ (..0.0 | f64::MIN_POSITIVE..))) = (width, height, scale) else {
        return Err(create_error());
    };
    let (size, layout) = (options.validate_size(width, height)?, Layout::new(channels, SampleType::F32));

    // One whitespace byte ends the header. A writer in text mode emits two, which the length reveals.
    let sample_bytes = size.area().saturating_mul(layout.texel_bytes() as u64);
    let mut offset = (header.len() - remainder.len()) as u64 + 1;
    if remainder.starts_with(b"\r\n") && input.length() > offset.saturating_add(sample_bytes) {
        offset += 1;
    }
    Ok(PendingDecode::new(size, move || {
        if input.length() < offset.saturating_add(sample_bytes) {
            return Err(FileErrorKind::Truncated);
        }
        let mut buffer = DecodeBuffer::new(size, layout)?;
        let row_bytes = buffer.row_bytes();
        input.seek(SeekFrom::Start(offset))?;
        buffer.bytes_mut().rchunks_exact_mut(row_bytes).try_for_each(|row| input.read_exact(row))?;
        buffer.convert_to_native_endian(if scale < 0.0 { Endian::Little } else { Endian::Big });
        Ok(buffer.into())
    }))
}

/// Advances `text` to the whitespace after its next field, past any comment lines.
fn take_field<'a>(text: &mut &'a [u8]) -> Option<&'a str> {
    *text = text.trim_ascii_start();
    while text.starts_with(b"#") {
        *text = text[text.iter().position(|&byte| byte == b'\n')?..].trim_ascii_start();
    }
    let field = text.split_off(..text.iter().position(u8::is_ascii_whitespace)?)?;
    str::from_utf8(field).ok()
}
