//! Standalone block compression, for an image that already holds its final codes.

use super::Generator;
use crate::graph::{Driver, Program, Sink};
use crate::settings::{Compression, Storage};
use crate::types::{BlockFormat, Depth, Format, ImageError, ImageView, Quality, Result, SampleType, Swizzle, Texture};

impl Generator {
    /// Compresses an 8-bit image, without other processing, into a texture of one level. Partial blocks repeat the last texel.
    ///
    /// `swizzle` describes the image's channels, or is `None` for a grey map. It sets the error weight of each channel.
    /// If z is not stored, x² + y² ≤ 1 is enforced in every decoded texel.
    ///
    /// ```
    /// use normalsmith::{BlockFormat, Channels, Generator, ImageView, Options, Quality, Size, Swizzle};
    ///
    /// let flat = ImageView::new(Size::new(8, 8), Channels::Rg, &[128u8; 128])?;
    /// let generator = Generator::new(&Options::default())?;
    /// let texture = generator.encode_blocks(flat, BlockFormat::Bc5, Quality::Normal, Some(Swizzle::XY))?;
    /// assert_eq!(texture.bytes().len(), 4 * 16);
    /// # Ok::<(), normalsmith::Error>(())
    /// ```
    pub fn encode_blocks<'a>(
        &self,
        image: impl Into<ImageView<'a>>,
        format: BlockFormat,
        quality: Quality,
        swizzle: Option<Swizzle>,
    ) -> Result<Texture> {
        let image = image.into();
        let layout = image.layout();
        let min_channel_count = swizzle.map_or(1, |swizzle| swizzle.components().len());
        if layout.sample != SampleType::U8 || layout.channels.count() < min_channel_count {
            return Err(ImageError::InvalidBlockSource { min_channel_count, layout }.into());
        }
        if let Some(swizzle) = swizzle {
            // Fails if `format` has too few channels for `swizzle`.
            let storage = Storage { compression: Compression::Blocks(format), ..Storage::default() };
            storage.select_normal_format(swizzle, Depth::Eight)?;
        }
        let program = Program::for_compression(image.size(), layout, format, quality, swizzle)?;
        let (plane, mut texture) = (program.outputs[0], Texture::new(Format::Blocks(format), image.size(), 1));
        self.run_on_pool(|| {
            self.backends.run(&program, |executor| {
                let sink = Sink::from_packed_bytes(
                    plane,
                    program.get_descriptor(plane).size.into(),
                    &mut texture.levels[0].bytes,
                );
                Driver::new(&program, executor, &image).fill_sinks(vec![sink])
            })
        })?;
        Ok(texture)
    }
}
