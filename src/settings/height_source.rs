//! The channels of an image that hold its height.

use crate::settings::{Channel, ColorRange};
use crate::types::{Channels, InputError, SampleType};

/// Describes how a texel's channels give a height or a hole.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HeightSource {
    pub channels: Channels,
    pub channel: Channel,
    pub invert: bool,
    /// Whether alpha 0 marks a hole.
    pub is_masked: bool,
    /// The nodata sample value, which marks a hole.
    pub no_data: Option<f32>,
    /// A negative height. It and all lower heights are undeclared nodata values, which mark holes.
    pub max_fill_value: Option<f32>,
    /// The color that marks a hole, for unsigned samples.
    pub color_key: Option<ColorRange>,
}

impl HeightSource {
    /// Selects one channel, with no inversion, mask or nodata value.
    pub fn from_channel(channels: Channels, channel: Channel) -> Self {
        Self {
            channels,
            channel,
            invert: false,
            is_masked: false,
            no_data: None,
            max_fill_value: None,
            color_key: None,
        }
    }

    /// Whether heights are in their own units, and so have a range, instead of being fractions of white.
    pub fn has_height_units(&self, sample: SampleType) -> bool {
        sample.max_code().is_none() || self.channel.get_elevation_encoding().is_some()
    }

    /// Fails if an image of these channels and `sample` lacks the selected channel.
    pub fn validate_channel(&self, sample: SampleType) -> Result<(), InputError> {
        let is_8_bit_rgb = matches!(self.channels, Channels::Rgb | Channels::Rgba) && sample == SampleType::U8;
        let channel = match self.channel {
            Channel::Terrarium | Channel::TerrainRgb if !is_8_bit_rgb => "8-bit RGB",
            _ if self.get_channel_weights() != [0.0; 4] => return Ok(()),
            Channel::Alpha => "alpha",
            _ => "blue",
        };
        Err(InputError::HeightChannelMissing { channel })
    }

    /// Returns the weight of each stored channel in the height. Luma uses Rec. 709. All are 0 if the image lacks the
    /// selected channel. An encoded elevation replaces the first channel.
    pub fn get_channel_weights(&self) -> [f64; 4] {
        let select_channel = |index| std::array::from_fn(|channel| f64::from(u8::from(channel == index)));
        match (self.channels, self.channel) {
            (channels, Channel::Alpha) if channels.has_alpha() => select_channel(channels.count() - 1),
            (_, Channel::Alpha) | (Channels::Rg, Channel::Blue) => [0.0; 4],
            (Channels::Grey | Channels::GreyAlpha, _)
            | (_, Channel::Red | Channel::Terrarium | Channel::TerrainRgb) => select_channel(0),
            (_, Channel::Green) => select_channel(1),
            (_, Channel::Blue) => select_channel(2),
            (Channels::Rg, Channel::Luma) => [0.2126, 0.7152, 0.0, 0.0],
            (_, Channel::Luma) => [0.2126, 0.7152, 0.0722, 0.0],
        }
    }
}
