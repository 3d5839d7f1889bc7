//! Decodes ETC1S, whose BasisLZ stream depends on codebooks elsewhere in the file.

use std::io::{Read, Seek};

use basisu::{DecodeFlags, Error, TargetFormat, Transcoder};

use crate::io::FileErrorKind;
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::input_stream::InputStream;
use crate::types::{Channels, LayerShape, Layout, SampleType, Size};

/// Returns a function that decodes a layer of level 0 to RGBA, given its index. Its first call reads all of `input`.
pub fn create_layer_decoder(
    mut input: InputStream,
    size: Size,
    shape: LayerShape,
) -> impl FnMut(u32) -> Result<DecodeBuffer, FileErrorKind> {
    let mut file = Vec::new();
    move |index| {
        if file.is_empty() {
            input.rewind()?;
            input.read_to_end(&mut file)?;
        }
        // Unlike the transcoder's allocation, this one can fail without aborting.
        let mut buffer = DecodeBuffer::new(size, Layout::new(Channels::Rgba, SampleType::U8))?;
        let (element, face) = (index / shape.face_count(), index % shape.face_count());
        let texels = Transcoder::new(&file)
            .and_then(|transcoder| {
                transcoder.transcode_image(0, element, face, TargetFormat::Rgba32, DecodeFlags::NONE)
            })
            .map_err(|error| match error {
                Error::VideoRequiresState => FileErrorKind::unsupported("ETC1S video"),
                _ => FileErrorKind::corrupt("invalid BasisLZ data"),
            })?;
        texels.as_slice().read_exact(buffer.bytes_mut())?;
        Ok(buffer)
    }
}
