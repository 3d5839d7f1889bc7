//! Looping animations: their timing, validation and output as GIF or APNG.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::formats::{apng, gif};
use super::output_stream::BUFFER_BYTES;
use super::{FileError, FileErrorKind, write_atomically};
use crate::types::{Channels, Format, FormatError, Layout, Result, SampleType, Size, Texture};

/// An animation file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AnimationFormat {
    /// 255 colours, at up to 50 frames per second.
    Gif,
    /// Lossless.
    Apng,
}

/// The length and frame rate of an animation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AnimationTiming {
    /// The frame count: 1 to [`Self::MAX_FRAME_COUNT`].
    pub frame_count: u32,
    /// Frames per second: 0.01 to 600.
    pub fps: f64,
}

/// Renders the validated frame with the given index.
pub type FrameSource<'a> = &'a mut dyn FnMut(u32) -> io::Result<Texture>;

impl AnimationTiming {
    /// The maximum frame count.
    pub const MAX_FRAME_COUNT: u32 = 100_000;

    /// Validates the ranges of both fields, and the frame rate limit of `format`.
    pub fn validate(self, format: Option<AnimationFormat>) -> Result<()> {
        let Self { frame_count: frames, fps } = self;
        crate::settings::validate_range("frames", frames.into(), 1.0..=Self::MAX_FRAME_COUNT.into())?;
        crate::settings::validate_range("fps", fps, 0.01..=600.0)?;
        if format == Some(AnimationFormat::Gif) && fps > gif::MAX_FPS {
            return Err(FormatError::GifFrameRateTooHigh { fps, max_fps: gif::MAX_FPS }.into());
        }
        Ok(())
    }
}

impl AnimationFormat {
    /// The format for the extension of `path` (case-insensitive).
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "apng" => Some(Self::Apng),
            _ => None,
        }
    }

    /// Encodes an animation to `writer`, with at most two frames in memory.
    ///
    /// `render_frame` returns the frame with the given index. All frames must be 8-bit RGB or RGBA, and alike in format and size. It is
    /// called for each index in order; for GIF, up to four frames are also rendered in advance to fit the palette.
    pub fn encode<E: From<FileErrorKind>>(
        self,
        mut writer: impl Write,
        timing: AnimationTiming,
        render_frame: impl FnMut(u32) -> Result<Texture, E>,
    ) -> Result<(), E> {
        self.run_encoder(timing, render_frame, E::from, |encode| {
            encode(&mut writer).map_err(|error| FileErrorKind::Write(error).into())
        })
    }

    /// Encodes an animation to a file, as [`Self::encode`] does to a stream, through [`write_atomically`].
    pub fn write<E: From<FileError>>(
        self,
        path: impl AsRef<Path>,
        timing: AnimationTiming,
        replace: bool,
        render_frame: impl FnMut(u32) -> Result<Texture, E>,
    ) -> Result<(), E> {
        let path = path.as_ref();
        let convert_error = |kind: FileErrorKind| kind.with_path(path).into();
        self.run_encoder(timing, render_frame, convert_error, |encode| {
            Ok(write_atomically(path, replace, |file| encode(file))?)
        })
    }

    /// Validates `timing`, and passes `with_writer` a function that encodes the animation to a writer. That function can
    /// return only `io::Error`, so the error of a failed frame is saved and replaces the result.
    fn run_encoder<E>(
        self,
        timing: AnimationTiming,
        mut render_frame: impl FnMut(u32) -> Result<Texture, E>,
        convert_error: impl Fn(FileErrorKind) -> E,
        with_writer: impl FnOnce(&mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<(), E>,
    ) -> Result<(), E> {
        let convert_error = |error| convert_error(FileErrorKind::Unstorable(error));
        timing.validate(Some(self)).map_err(convert_error)?;
        let (mut first_shape, mut frame_error) = (None, None);
        let mut render_validated = |index| {
            let result = render_frame(index).and_then(|frame| {
                self.validate_frame(&frame, *first_shape.get_or_insert((frame.format, frame.size())))
                    .map_err(convert_error)?;
                Ok(frame)
            });
            result.map_err(|error| {
                frame_error = Some(error);
                io::ErrorKind::Other.into()
            })
        };
        let result = with_writer(&mut |writer| {
            let output = &mut BufWriter::with_capacity(BUFFER_BYTES, writer);
            match self {
                Self::Gif => gif::encode(output, timing, &mut render_validated),
                Self::Apng => apng::encode(output, timing, &mut render_validated),
            }?;
            output.flush()
        });
        frame_error.map_or(result, Err)
    }

    fn validate_frame(self, frame: &Texture, (expected_format, expected_size): (Format, Size)) -> Result<()> {
        let (format, size) = (frame.format, frame.size());
        let is_supported = matches!(
            format,
            Format::Plain(Layout { channels: Channels::Rgb | Channels::Rgba, sample: SampleType::U8 })
        );
        if !is_supported || (format, size) != (expected_format, expected_size) {
            return Err(FormatError::InvalidFrame { format, size, expected_size }.into());
        }
        if self == Self::Gif && size.width.max(size.height) > gif::MAX_SIDE {
            return Err(FormatError::GifSideTooLong { size, max_side: gif::MAX_SIDE }.into());
        }
        frame.view().map(drop)
    }
}

/// The channel count of a validated frame: 3 or 4.
pub(super) fn count_channels(frame: &Texture) -> usize {
    frame.bytes().len() / frame.size().area() as usize
}
