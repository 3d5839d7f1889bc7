//! Playback state of the preview animation. Exports are never animated.

use std::sync::Arc;

use normalsmith::{Animation, Channels, Image, Size};

pub struct AnimationPlayer {
    pub is_enabled: bool,
    pub is_playing: bool,
    /// In seconds.
    pub time: f64,
    default_map: Arc<Image>,
}

impl Default for AnimationPlayer {
    fn default() -> Self {
        Self { is_enabled: false, is_playing: true, time: 0.0, default_map: Arc::new(create_ring_map()) }
    }
}

impl AnimationPlayer {
    pub fn is_advancing(&self) -> bool {
        self.is_enabled && self.is_playing
    }

    /// Without `map`, it plays concentric rings.
    pub fn build_animation(&self, map: Option<&Arc<Image>>) -> Option<Animation> {
        self.is_enabled.then(|| Animation { map: Arc::clone(map.unwrap_or(&self.default_map)), time: self.time })
    }
}

/// Concentric rings: full amplitude, a period of about 1.6 seconds, and a phase proportional to the radius.
fn create_ring_map() -> Image {
    const SIZE: u32 = 256;
    let compute_texel = |index: u32| {
        let [x, y] = [index % SIZE, index / SIZE].map(|coord| (coord as f32 + 0.5) / SIZE as f32 - 0.5);
        [u16::MAX, u16::MAX / 4, (x.hypot(y) * 2f32.sqrt() * f32::from(u16::MAX)) as u16]
    };
    let samples: Vec<u16> = (0..SIZE * SIZE).flat_map(compute_texel).collect();
    Image::new(Size::new(SIZE, SIZE), Channels::Rgb, samples).expect("there are three samples for each texel")
}
