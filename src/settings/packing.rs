//! The channel layout of a greyscale map.

use crate::types::{Component, GreyComponent, Swizzle};

/// What an engine must sample in red, green, blue and alpha. `None`: it ignores the channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packing(pub [Option<GreyComponent>; 4]);

impl Packing {
    /// The value in red, which every format stores.
    pub const RED: Self = Self([Some(GreyComponent::Value), None, None, None]);

    /// The swizzle that makes a block encoder weight the channels of a packed map equally. These components have the
    /// same error weight, and no unit disk constraint.
    pub fn select_packed_swizzle(channel_count: usize) -> Swizzle {
        use Component::{Alpha, Height, Z};
        match channel_count {
            2 => Swizzle::from_components([Z, Height]),
            3 => Swizzle::from_components([Z, Height, Alpha]),
            _ => Swizzle::from_components([Z, Height, Alpha, Alpha]),
        }
    }

    /// The contents of a texel with `channel_count` channels. An ignored colour channel repeats the value, so that the
    /// map looks grey in a viewer.
    pub fn list_components(self, channel_count: usize) -> Vec<GreyComponent> {
        let defaults = [GreyComponent::Value, GreyComponent::Value, GreyComponent::Value, GreyComponent::One];
        (0..channel_count).map(|channel| self.0[channel].unwrap_or(defaults[channel])).collect()
    }

    /// Whether a format with `channel_count` channels provides every channel that the engine reads. `replicates_grey`:
    /// one channel is sampled as red, green and blue, as from an image file, and not only as red, as from a GPU format.
    pub fn fits(self, channel_count: usize, replicates_grey: bool) -> bool {
        let missing_colour = if replicates_grey { self.list_components(1)[0] } else { GreyComponent::Zero };
        let missing = [missing_colour, missing_colour, missing_colour, GreyComponent::One];
        (channel_count..4).all(|channel| self.0[channel].is_none_or(|expected| expected == missing[channel]))
    }

    /// The swizzle that makes a block encoder weight only the channel in which the engine reads the value.
    pub fn to_encoder_swizzle(self) -> Swizzle {
        let is_read = |component| matches!(component, Some(GreyComponent::Value | GreyComponent::Inverse));
        let [r, g, b, a] = self.0.map(|component| if is_read(component) { Component::Height } else { Component::Zero });
        if self.0[3].is_some() { Swizzle::from_components([r, g, b, a]) } else { Swizzle::from_components([r, g, b]) }
    }
}
