//! The source of a picture's surface.

use super::{Channel, Settings, Style};
use crate::types::{SettingError, Size};

/// How the surface of a picture is derived. A normal map's surface is always its own.
///
/// ```
/// use normalsmith::{Channels, ImageView, Settings, Shape, Size};
///
/// let photo = ImageView::new(Size::new(2, 1), Channels::Rgb, &[150u8, 70, 50, 200, 200, 190])?;
/// let maps = normalsmith::generate(photo, &Settings { shape: Shape::Learned, ..Settings::default() })?;
/// assert_eq!(maps.textures[0].1.size(), photo.size());
/// # Ok::<(), normalsmith::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Brightness is height, or the value of [`Settings::channel`].
    #[default]
    Luma,
    /// A built-in network predicts the surface of a photo, at a working size of about 256 × 256 texels.
    ///
    /// A strength in pixels counts working texels, so the slopes do not depend on the resolution. At
    /// [`Self::NATURAL_STRENGTH`] they are the predicted ones. The height map is stretched from black to white.
    Learned,
}

impl Shape {
    /// The strength at which the learned surface has its predicted slopes, in pixels.
    pub const NATURAL_STRENGTH: f64 = 5.0;
    /// Each side of the working size is a multiple of this, so that every level of the network can wrap.
    pub(crate) const SIDE_MULTIPLE: u32 = 16;
    /// The side of a square with the largest working area.
    const WORKING_SIDE: f64 = 256.0;
    const MAX_WORKING_SIDE: f64 = 1024.0;

    /// The ratio of the sides of a picture of `size` to those of its working size, before they are rounded.
    pub(crate) fn compute_enlargement(size: Size) -> f64 {
        let side_ratio = f64::from(size.width.max(size.height)) / Self::MAX_WORKING_SIDE;
        (libm::sqrt(size.area() as f64) / Self::WORKING_SIDE).max(side_ratio).max(1.0)
    }

    /// The size at which the network sees a picture of `size`.
    pub(crate) fn compute_working_size(size: Size) -> Size {
        let step = Self::compute_enlargement(size) * f64::from(Self::SIDE_MULTIPLE);
        size.map(|side| (libm::round(f64::from(side) / step) as u32).max(1) * Self::SIDE_MULTIPLE)
    }
}

impl Settings {
    /// Whether the network predicts a picture's surface. An explicit channel overrides the shape of the photo style.
    pub(crate) fn has_learned_shape(&self) -> bool {
        self.shape == Shape::Learned && self.channel == Channel::Luma
    }

    pub(super) fn validate_shape(&self) -> Result<(), SettingError> {
        match self.shape == Shape::Learned && !self.has_learned_shape() && self.style != Some(Style::Photo) {
            true => Err(SettingError::ConflictingOptions { option: "shape", other: "channel" }),
            false => Ok(()),
        }
    }
}
