//! Esri ASCII grids: a header of keywords and values, then the heights in row-major order from the top.

use std::collections::HashMap;
use std::io::BufRead;

use crate::io::decode::{PendingDecode, StoredImage};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::georeference::{Band, GeoTags, Transform};
use crate::io::input_stream::InputStream;
use crate::io::{FileErrorKind, Georeference, Metadata, ReadOptions};
use crate::types::{Channels, Layout, SampleType, Size};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const KEYWORDS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];
/// Longer than the lowest `f64` in full decimal notation, which occurs as a nodata value.
const MAX_TOKEN_BYTES: usize = 400;
const MAX_HEADER_ENTRY_COUNT: usize = 32;

/// Whether `prefix` starts with a keyword of the header.
pub fn has_signature(prefix: &[u8]) -> bool {
    let text = prefix.strip_prefix(BYTE_ORDER_MARK).unwrap_or(prefix).trim_ascii_start();
    let word = text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    KEYWORDS.iter().any(|keyword| word.eq_ignore_ascii_case(keyword.as_bytes()))
}

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let length_bytes = input.length();
    if input.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        input.consume(BYTE_ORDER_MARK.len());
    }
    let mut tokens = Tokenizer { input, token: Vec::new() };
    let header = Header::read(&mut tokens)?;
    let size = options.validate_size(header.get_count("ncols")?, header.get_count("nrows")?)?;
    // Each value takes a digit and a separator.
    if size.area() > length_bytes / 2 {
        return Err(FileErrorKind::Truncated);
    }
    let georeference = header.create_georeference(size)?;
    let no_data = header.0.get("nodata_value").map(|&value| value as f32);
    Ok(PendingDecode::new(size, move || {
        let mut buffer = DecodeBuffer::new(size, Layout::new(Channels::Grey, SampleType::F32))?;
        for height in bytemuck::cast_slice_mut::<_, f32>(buffer.bytes_mut()) {
            let value = tokens.parse_number()? as f32;
            *height = if Some(value) == no_data { f32::NAN } else { value };
            tokens.advance()?;
        }
        if !tokens.token.is_empty() {
            return Err(FileErrorKind::corrupt(format!("the grid has more values than its size {size}")));
        }
        Ok(StoredImage { metadata: Metadata::default().with_georeference(Some(georeference)), ..buffer.into() })
    }))
}

/// The numeric values of the header, by lowercase keyword.
struct Header(HashMap<String, f64>);

impl Header {
    /// Leaves `tokens` at the first height.
    fn read(tokens: &mut Tokenizer) -> Result<Self, FileErrorKind> {
        let mut values = HashMap::new();
        for _ in 0..MAX_HEADER_ENTRY_COUNT {
            tokens.advance()?;
            if !tokens.token.first().is_some_and(u8::is_ascii_alphabetic) || tokens.parse_number().is_ok() {
                return Ok(Self(values));
            }
            let keyword = String::from_utf8_lossy(&tokens.token).to_lowercase().replace("centre", "center");
            let keyword = if keyword == "nodata" { "nodata_value".to_owned() } else { keyword };
            tokens.advance()?;
            if KEYWORDS.contains(&keyword.as_str()) {
                values.insert(keyword, tokens.parse_number()?);
            }
        }
        Err(FileErrorKind::corrupt(format!("the header has over {MAX_HEADER_ENTRY_COUNT} entries")))
    }

    fn get_count(&self, keyword: &str) -> Result<u32, FileErrorKind> {
        let count = self.0.get(keyword).filter(|&&count| f64::from(count as u32) == count);
        count.map(|&count| count as u32).ok_or_else(|| FileErrorKind::corrupt(format!("expected an integer {keyword}")))
    }

    fn create_georeference(&self, size: Size) -> Result<Georeference, FileErrorKind> {
        let get_step = |keyword: &str| {
            let step = self.0.get(keyword).or(self.0.get("cellsize")).filter(|&&step| step > 0.0 && step.is_finite());
            step.copied().ok_or_else(|| FileErrorKind::corrupt(format!("expected a positive cellsize or {keyword}")))
        };
        let get_lower_bound = |axis: char, step: f64| {
            let centre = self.0.get(&format!("{axis}llcenter")).map(|centre| centre - step / 2.0);
            self.0.get(&format!("{axis}llcorner")).copied().or(centre).unwrap_or(0.0)
        };
        let (dx, dy) = (get_step("dx")?, get_step("dy")?);
        let origin = [get_lower_bound('x', dx), get_lower_bound('y', dy) + dy * f64::from(size.height)];
        let mut tags = GeoTags::default();
        Transform { origin, steps: [[dx, 0.0], [0.0, -dy]] }.write_to_tags(&mut tags);
        Ok(Georeference::new(tags, Band::default(), size))
    }
}

/// Splits a stream at whitespace and control characters.
struct Tokenizer<'a> {
    input: InputStream<'a>,
    /// The current token. It is empty at the end of the stream.
    token: Vec<u8>,
}

impl Tokenizer<'_> {
    fn advance(&mut self) -> Result<(), FileErrorKind> {
        self.token.clear();
        loop {
            let bytes = self.input.fill_buf()?;
            let start = if self.token.is_empty() { bytes.iter().take_while(|&&byte| byte <= b' ').count() } else { 0 };
            let end = start + bytes[start..].iter().take_while(|&&byte| byte > b' ').count();
            let is_complete = end < bytes.len() || bytes.is_empty();
            // Some locales have a decimal comma.
            self.token.extend(bytes[start..end].iter().map(|&byte| if byte == b',' { b'.' } else { byte }));
            self.input.consume(end);
            if self.token.len() > MAX_TOKEN_BYTES {
                return Err(FileErrorKind::corrupt(format!("a value is longer than {MAX_TOKEN_BYTES} bytes")));
            }
            if is_complete {
                return Ok(());
            }
        }
    }

    fn parse_number(&self) -> Result<f64, FileErrorKind> {
        let text = String::from_utf8_lossy(&self.token);
        text.parse().or_else(|_| match &*text.to_ascii_lowercase() {
            "" => Err(FileErrorKind::Truncated),
            // The missing values of GRASS and R, and NaN as old Microsoft runtimes print it.
            "*" | "null" | "na" | "1.#qnan" | "-1.#qnan" | "-1.#ind" => Ok(f64::NAN),
            _ => Err(FileErrorKind::corrupt(format!("expected a number, got {text:?}"))),
        })
    }
}
