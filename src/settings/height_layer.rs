//! A layer of height offsets over the surface.

use std::sync::Arc;

use super::Settings;
use crate::types::{Channels, Image, InputError, Layout, Rect, Result, SampleType, Samples, Size};

/// Height offsets that are added to the shaped surface, such as those painted in the studio. Clones share the image.
///
/// The offsets are in pixels, whatever the strength. The layer must have the input's size.
///
/// ```
/// use normalsmith::{Channels, HeightLayer, Image, Settings, Size};
///
/// let flat = Image::new(Size::new(4, 1), Channels::Grey, vec![0u8; 4])?;
/// let ramp = Image::new(flat.size(), Channels::Grey, vec![128u8, 129, 130, 131])?;
/// let mut settings = Settings::default();
/// settings.shaping.height_layer = Some(HeightLayer::new(ramp)?);
/// // One pixel of height per texel is a slope of 45 degrees.
/// assert_eq!(normalsmith::generate(&flat, &settings)?.normal().bytes()[3..6], [37, 128, 218]);
/// # Ok::<(), normalsmith::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct HeightLayer {
    image: Arc<Image>,
    /// The lowest and the highest code, which include [`Self::ZERO_CODE`].
    pub(crate) code_bounds: [u16; 2],
}

impl HeightLayer {
    /// The 16-bit codes per pixel of height, which is one 8-bit code.
    pub const CODES_PER_PIXEL: u16 = 257;
    /// The 16-bit code that leaves the height unchanged, which is the 8-bit code 128.
    pub const ZERO_CODE: u16 = 128 * Self::CODES_PER_PIXEL;

    /// Reads the offsets from the first channel of `image`, which alpha fades to zero. Fails unless the samples are
    /// unsigned integers.
    pub fn new(image: impl Into<Arc<Image>>) -> Result<Self> {
        let mut image: Arc<Image> = image.into();
        if image.layout().sample.max_code().is_none() {
            return Err(InputError::HeightLayerNotUnsigned.into());
        }
        if image.layout() != Layout::new(Channels::Grey, SampleType::U16) {
            let (view, size, zero) = (image.view(), image.size(), f64::from(Self::ZERO_CODE));
            let convert_texel = |x, y| {
                let [value, _, _, alpha] = view.texel(x, y).map(f64::from);
                libm::round(zero + (value * f64::from(u16::MAX) - zero) * alpha) as u16
            };
            let codes = (0..size.height).flat_map(|y| (0..size.width).map(move |x| convert_texel(x, y)));
            image = Arc::new(Image::new(size, Channels::Grey, codes.collect::<Vec<_>>())?);
        }
        let Samples::U16(codes) = image.samples() else { unreachable!("the image was converted to 16 bits") };
        let code_bounds = codes.iter().fold([Self::ZERO_CODE; 2], |[min, max], &code| [min.min(code), max.max(code)]);
        Ok(Self { image, code_bounds })
    }

    /// The offsets, as 16-bit grey codes.
    pub fn image(&self) -> &Arc<Image> {
        &self.image
    }

    /// Fails unless the layer has `input_size`.
    pub fn validate_size(&self, input_size: Size) -> Result<()> {
        match self.image.size() {
            size if size == input_size => Ok(()),
            size => Err(InputError::HeightLayerSizeMismatch { size, input_size }.into()),
        }
    }
}

impl Settings {
    /// The settings for `rect` of an atlas. The height layer keeps its bounds, so that all cells have one height range.
    pub(crate) fn crop_height_layer(&self, rect: Rect) -> Result<Self> {
        let mut settings = self.clone();
        if let Some(layer) = &mut settings.shaping.height_layer {
            let view = layer.image.view().crop(rect)?;
            let codes = (0..rect.size.height).flat_map(|y| bytemuck::cast_slice::<_, u16>(view.row(y))).copied();
            layer.image = Arc::new(Image::new(rect.size, Channels::Grey, codes.collect::<Vec<_>>())?);
        }
        Ok(settings)
    }
}
