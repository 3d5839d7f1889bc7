//! JPEG XL decoding: the first frame.

use std::io::BufReader;

use image::metadata::Orientation;
use jxl::api::{
    Endianness, Event, ExtraChannel, JxlBitDepth, JxlColorType, JxlDataFormat, JxlDecoder, JxlDecoderOptions,
    JxlOutputBuffer, JxlParallelRunner, JxlParallelRunnerFun, JxlPixelFormat, ProfileLevel,
};
use rayon::prelude::*;

use crate::io::FileErrorKind;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::input_stream::InputStream;
use crate::types::{Channels, Layout, SampleType};

/// The decoder limits the samples of each frame, which may have this many channels at the largest permitted size.
const MAX_SAMPLES_PER_PIXEL: u64 = 16;

pub fn read_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut decoder_options = JxlDecoderOptions::default();
    decoder_options.adjust_orientation = false;
    decoder_options.render_spot_colors = false;
    decoder_options.high_precision = true;
    decoder_options.max_profile_level = ProfileLevel::Main10;
    let sample_limit = options.max_pixels.saturating_mul(MAX_SAMPLES_PER_PIXEL);
    decoder_options.sample_limit = usize::try_from(sample_limit).ok();
    let (mut decoder, mut input) = (JxlDecoder::new(decoder_options), BufReader::new(input));
    process_input(&mut decoder, &mut input, None).map_err(|error| match error {
        ProcessError::Decoder(jxl::error::Error::ImageSizeTooLarge(width, height)) => {
            let [width, height] = [width, height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
            options.validate_size(width, height).err().unwrap_or_else(|| FileErrorKind::corrupt("too many channels"))
        }
        other => other.into(),
    })?;
    let info = decoder.basic_info().ok_or(FileErrorKind::Truncated)?.clone();
    let [width, height] = [info.size.0, info.size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    let size = options.validate_size(width, height)?;
    if info.extra_channels.iter().any(|channel| channel.ec_type == ExtraChannel::Black) {
        return Err(FileErrorKind::unsupported("CMYK JPEG XL"));
    }

    let alpha = info.extra_channels.iter().find(|channel| channel.ec_type == ExtraChannel::Alpha);
    let is_premultiplied = alpha.is_some_and(|channel| channel.alpha_associated);
    let is_grey = decoder.embedded_color_profile().is_some_and(|profile| profile.channels() == 1);
    let (channels, color_type) = match (is_grey, alpha.is_some()) {
        (true, false) => (Channels::Grey, JxlColorType::Grayscale),
        (true, true) => (Channels::GreyAlpha, JxlColorType::GrayscaleAlpha),
        (false, false) => (Channels::Rgb, JxlColorType::Rgb),
        (false, true) => (Channels::Rgba, JxlColorType::Rgba),
    };
    // The decoder dithers 8-bit output, which would roughen flat areas, so that is rounded from 16 bits.
    let endianness = Endianness::native();
    let (sample, data_format) = match info.bit_depth {
        JxlBitDepth::Int { bits_per_sample: ..=16 } => {
            (SampleType::U16, JxlDataFormat::U16 { endianness, bit_depth: 16 })
        }
        _ => (SampleType::F32, JxlDataFormat::F32 { endianness }),
    };
    let is_8_bit = matches!(info.bit_depth, JxlBitDepth::Int { bits_per_sample: 1 | 2 | 4 | 8 });
    let extra_channel_format = vec![None; info.extra_channels.len()];
    let format = JxlPixelFormat { color_type, color_data_format: Some(data_format), extra_channel_format };
    decoder.set_pixel_format(format).map_err(ProcessError::Decoder)?;

    let decode_samples = move || {
        let mut buffer = DecodeBuffer::new(size, Layout::new(channels, sample))?;
        let row_bytes = buffer.row_bytes();
        let mut outputs = [JxlOutputBuffer::new(buffer.bytes_mut(), size.height as usize, row_bytes)];
        loop {
            match process_input(&mut decoder, &mut input, Some(&mut outputs)) {
                Ok(Event::FrameComplete { .. }) => break,
                Ok(_) => {}
                // The decoder rejects some 32-bit streams that libjxl writes and reads.
                Err(ProcessError::Decoder(error)) if info.bit_depth.bits_per_sample() == 32 => {
                    return Err(FileErrorKind::unsupported(format!(
                        "this 32-bit JPEG XL, unless it is corrupt: {error}"
                    )));
                }
                Err(error) => return Err(error.into()),
            }
        }
        let buffer = if is_8_bit { round_to_8_bits(buffer)? } else { buffer };
        Ok(StoredImage { is_premultiplied, ..buffer.into() })
    };
    Ok(PendingDecode::new(size, decode_samples).with_orientation(Orientation::from_exif(info.orientation as u8)))
}

enum ProcessError {
    Decoder(jxl::error::Error),
    EndOfInput,
}

impl From<ProcessError> for FileErrorKind {
    fn from(error: ProcessError) -> Self {
        match error {
            ProcessError::Decoder(error) => Self::corrupt(error),
            ProcessError::EndOfInput => Self::Truncated,
        }
    }
}

/// Runs the decoder to its next event.
fn process_input(
    decoder: &mut JxlDecoder,
    input: &mut BufReader<InputStream>,
    outputs: Option<&mut [JxlOutputBuffer]>,
) -> Result<Event, ProcessError> {
    match decoder.process(input, outputs, Some(&mut RayonRunner)).map_err(ProcessError::Decoder)? {
        Event::NeedMoreInput { .. } | Event::Complete => Err(ProcessError::EndOfInput),
        event => Ok(event),
    }
}

fn round_to_8_bits(mut buffer: DecodeBuffer) -> Result<DecodeBuffer, FileErrorKind> {
    let mut output = DecodeBuffer::new(buffer.size, Layout { sample: SampleType::U8, ..buffer.layout })?;
    for (code, &sample) in output.bytes_mut().iter_mut().zip(bytemuck::cast_slice::<_, u16>(buffer.bytes_mut())) {
        *code = ((u32::from(sample) + 128) / 257) as u8;
    }
    Ok(output)
}

struct RayonRunner;

impl JxlParallelRunner for RayonRunner {
    fn run(&mut self, task_count: usize, run_task: &JxlParallelRunnerFun<'_>) -> jxl::error::Result<()> {
        (0..task_count).into_par_iter().try_for_each(run_task)
    }

    fn num_threads(&self) -> usize {
        rayon::current_num_threads()
    }
}
