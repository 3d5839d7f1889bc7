//! Distinguishes normal maps from other images, and detects a normal map's encoding, from a bounded sample of texels.
//!
//! The arithmetic is IEEE basic operations and `libm`, in a fixed order, so every platform gives the same result.

mod channels;
mod classifier;
mod curl;
mod decoder;
mod distribution;
mod encoding;
mod padding;
mod prefilter;
mod sample;
mod tile;
mod transfer;

use std::cell::OnceCell;

use crate::settings::{Content, Encoding};
use crate::types::{Channels, ImageView, Orientation, Swizzle};
pub(super) use padding::Padding;
use sample::{TexelSample, TransparentTexels};

/// Classifies the content of an image.
///
/// ```
/// use normalsmith::{Channels, Content, ImageView, Size, Swizzle, detect};
///
/// let flat = ImageView::new(Size::new(1, 1), Channels::Rgb, &[128u8, 128, 255])?;
/// assert!(matches!(detect(flat), Content::Normal(encoding) if encoding.swizzle == Swizzle::XYZ));
/// # Ok::<(), normalsmith::Error>(())
/// ```
pub fn detect(image: ImageView) -> Content {
    Detector::new(image, Orientation::default()).detect_content(false)
}

/// Returns the most likely encoding of an image that is known to be a normal map. An explicit `swizzle` is kept.
pub fn detect_encoding(image: ImageView, swizzle: Option<Swizzle>) -> Encoding {
    let detector = Detector::new(image, Orientation::default());
    swizzle.map_or_else(|| detector.guess_encoding(), |swizzle| detector.complete_encoding(swizzle))
}

/// An image, which is sampled on first use.
pub(super) struct Detector<'a> {
    image: ImageView<'a>,
    orientation: Orientation,
    sample: OnceCell<TexelSample<'a>>,
}

impl<'a> Detector<'a> {
    /// Encodings describe the image as it was before `orientation` was applied to its texels.
    pub fn new(image: ImageView<'a>, orientation: Orientation) -> Self {
        Self { image, orientation, sample: OnceCell::new() }
    }

    /// If `expects_normals`, as for a file that is named as a normal map, weaker evidence is sufficient.
    pub fn detect_content(&self, expects_normals: bool) -> Content {
        if self.image.layout().channels == Channels::Grey {
            return Content::Height;
        }
        if !expects_normals && prefilter::is_obvious_color_image(self.image) {
            return Content::Color;
        }
        let sample = self.get_sample();
        let find_expected = || expects_normals.then(|| encoding::find_expected_encoding(sample)).flatten();
        match encoding::find_encoding(sample).or_else(find_expected) {
            Some(encoding) => Content::Normal(encoding),
            None if sample.is_grey(TransparentTexels::Ignored) => Content::Height,
            None if encoding::is_object_space(sample) => Content::ObjectSpace,
            None => Content::Color,
        }
    }

    /// The most likely encoding of an image that is known to be a normal map.
    pub fn guess_encoding(&self) -> Encoding {
        let sample = self.get_sample();
        (encoding::find_encoding(sample).or_else(|| encoding::find_expected_encoding(sample)))
            .unwrap_or_else(|| self.complete_encoding(encoding::guess_swizzle(sample)))
    }

    /// Detects the green, the faults and the signedness for a known `swizzle`.
    pub fn complete_encoding(&self, swizzle: Swizzle) -> Encoding {
        encoding::complete_encoding(self.get_sample(), swizzle)
    }

    /// As [`Self::complete_encoding`], but `None` if the texels contradict `swizzle`.
    pub fn verify_swizzle(&self, swizzle: Swizzle) -> Option<Encoding> {
        encoding::verify_swizzle(self.get_sample(), swizzle)
    }

    /// Whether red, green and blue are equal in the sampled texels, regardless of alpha.
    pub fn is_grey(&self) -> bool {
        self.get_sample().is_grey(TransparentTexels::Included)
    }

    fn get_sample(&self) -> &TexelSample<'a> {
        self.sample.get_or_init(|| TexelSample { orientation: self.orientation, ..TexelSample::new(self.image) })
    }
}
