//! Text files.

/// Decodes UTF-8, or the UTF-16 with a byte-order mark that Windows tools write. The mark is retained.
pub(crate) fn decode_unicode(bytes: &[u8]) -> Option<String> {
    let decode_utf16 =
        |from_bytes: fn([u8; 2]) -> u16| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(from_bytes));
    match bytes {
        [0xff, 0xfe, ..] => String::from_utf16(&decode_utf16(u16::from_le_bytes)).ok(),
        [0xfe, 0xff, ..] => String::from_utf16(&decode_utf16(u16::from_be_bytes)).ok(),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    }
}
