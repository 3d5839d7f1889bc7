//! The brush, and its effect on one texel.

use normalsmith::HeightLayer;

use super::LayerKind;

/// Blue spans two cycles.
const CODES_PER_CYCLE: f32 = 127.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrushMode {
    Raise,
    Lower,
    /// Blends the surface toward a blur of itself.
    Smooth,
    /// Blends the surface toward its height at the stroke's start point.
    Flatten,
    /// Restores the unpainted height.
    Erase,
    /// Paints a wave that travels along the stroke.
    Flow,
    Amplitude,
    Frequency,
    Phase,
    /// Restores amplitude 0.
    EraseMotion,
}

impl BrushMode {
    pub fn get_layer(self) -> LayerKind {
        match self {
            Self::Raise | Self::Lower | Self::Smooth | Self::Flatten | Self::Erase => LayerKind::Height,
            Self::Flow | Self::Amplitude | Self::Frequency | Self::Phase | Self::EraseMotion => LayerKind::Animation,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Brush {
    pub mode: BrushMode,
    /// In texels.
    pub radius: f32,
    /// Fraction of the radius that has full weight, 0 to 1.
    pub hardness: f32,
    /// Height change of one stroke, as a fraction of the radius, so that every size is equally steep.
    pub depth: f32,
    /// Of [`BrushMode::Amplitude`], 0 to 1.
    pub amplitude: f32,
    /// In cycles per second, up to [`Self::MAX_FREQUENCY`].
    pub frequency: f32,
    /// In cycles, 0 to 1.
    pub phase: f32,
    /// The distance between the crests of a flow, in radii.
    pub wavelength: f32,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            mode: BrushMode::Raise,
            radius: 20.0,
            hardness: 0.0,
            depth: 0.4,
            amplitude: 1.0,
            frequency: 1.0,
            phase: 0.5,
            wavelength: 3.0,
        }
    }
}

impl Brush {
    pub const MAX_RADIUS: f32 = 512.0;
    /// Cycles per second at green code 255.
    pub const MAX_FREQUENCY: f32 = 2.5;

    /// Smoothstep falloff, 0 to 1, at `distance` texels. A slope discontinuity would be visible in the normals.
    pub(super) fn compute_weight(&self, distance: f32) -> f32 {
        let t = ((self.radius - distance) / (self.radius * (1.0 - self.hardness)).max(1.0)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }

    /// The new code of the height layer. `target_offset` is the distance to the target of [`BrushMode::Smooth`] or
    /// [`BrushMode::Flatten`], in pixels.
    pub(super) fn blend_height(&self, code: u16, weight: f32, target_offset: f32) -> u16 {
        let codes_per_pixel = f32::from(HeightLayer::CODES_PER_PIXEL);
        // A larger change would be clipped to a plateau.
        let depth_codes =
            (self.depth * self.radius * codes_per_pixel).min(f32::from(u16::MAX - HeightLayer::ZERO_CODE));
        let change = match self.mode {
            BrushMode::Raise => depth_codes,
            BrushMode::Lower => -depth_codes,
            BrushMode::Erase => f32::from(HeightLayer::ZERO_CODE) - f32::from(code),
            _ => target_offset * codes_per_pixel,
        };
        (f32::from(code) + weight * change).round() as u16
    }

    /// The new codes of the animation map. `arc_length` is the texel's distance along the stroke.
    pub(super) fn blend_motion(&self, codes: [u8; 3], weight: f32, arc_length: f32) -> [u8; 3] {
        let [amplitude, frequency, phase] = codes.map(f32::from);
        let blend_amplitude = |target: f32| amplitude + weight * (255.0 * target - amplitude);
        // Texels with different frequencies drift apart, so a frequency is never blended.
        let select_frequency =
            |weight| if weight >= 0.5 { 255.0 * self.frequency / Self::MAX_FREQUENCY } else { frequency };
        let blend_phase = |cycles: f32, weight: f32| {
            let difference = cycles - phase / CODES_PER_CYCLE;
            (phase + weight * (difference - difference.round()) * CODES_PER_CYCLE).rem_euclid(255.0)
        };
        let values = match self.mode {
            BrushMode::Flow => {
                // The share of the motion that is new: all of it, where the surface was still.
                let share = weight / (weight + (1.0 - weight) * amplitude / 255.0);
                let cycles = arc_length / (self.wavelength * self.radius);
                [blend_amplitude(1.0), select_frequency(share), blend_phase(cycles, share)]
            }
            BrushMode::Amplitude => [blend_amplitude(self.amplitude), frequency, phase],
            BrushMode::Frequency => [amplitude, select_frequency(weight), phase],
            BrushMode::Phase => [amplitude, frequency, blend_phase(self.phase, weight)],
            _ => [blend_amplitude(0.0), frequency, phase],
        };
        values.map(|value| value.round() as u8)
    }
}
