//! Blinn-Phong shading, as RGB codes: albedo × (ambient + (1 − ambient) × n·l) + gloss × n·l × (n·h)^shininess.
//!
//! The inputs are the unit normals, and red, green, blue and gloss as levels. Lighting is computed on squared colours,
//! which approximates sRGB decoding.

use super::prelude::*;
use crate::settings::{Alpha, Lighting};
use crate::types::Depth;

/// The ambient term is 2^−`AMBIENT_SHIFT`.
const AMBIENT_SHIFT: u32 = 4;
const DEFAULT_ALBEDO: f64 = 0.85;
const DEFAULT_GLOSS: f64 = 0.4;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Light {
    /// The unit vector towards the light, in Q30.
    light_direction: [i32; 3],
    shininess: u32,
    /// The unit half vector between the light and the viewer, in Q30.
    half_vector: [i32; 3],
    bits: u32,
    /// Constant red, green, blue and gloss levels. −1 selects the corresponding input plane instead.
    material: [i32; 4],
}

impl Light {
    pub fn new(lighting: &Lighting, depth: Depth) -> Self {
        let (sin_azimuth, cos_azimuth) = libm::sincos(lighting.azimuth.to_radians());
        let compute_direction = |elevation: f64| {
            let (sin_elevation, cos_elevation) = libm::sincos(elevation.to_radians());
            [cos_azimuth * cos_elevation, sin_azimuth * cos_elevation, sin_elevation]
                .map(|component| libm::round(libm::ldexp(component, 30)) as i32)
        };
        let has_gloss_channel = lighting.albedo.as_ref().is_some_and(|albedo| albedo.alpha == Some(Alpha::Ignore));
        let colour = if lighting.albedo.is_some() { -1 } else { grey_to_level(DEFAULT_ALBEDO) };
        Self {
            light_direction: compute_direction(lighting.elevation),
            shininess: lighting.shininess,
            half_vector: compute_direction(lighting.elevation.midpoint(90.0)),
            bits: depth as u32,
            material: [colour, colour, colour, if has_gloss_channel { -1 } else { grey_to_level(DEFAULT_GLOSS) }],
        }
    }

    /// `cosine` to the power of `shininess`, by repeated squaring.
    #[inline(always)]
    fn compute_specular_power<S: Simd>(&self, cosine: Lanes<S>) -> Lanes<S> {
        let mut power = cosine;
        for bit in (0..self.shininess.ilog2()).rev() {
            power = multiply_fraction(power, power);
            if (self.shininess >> bit) & 1 == 1 {
                power = multiply_fraction(power, cosine);
            }
        }
        power
    }

    /// Loads one material channel as a Q30 fraction.
    #[inline(always)]
    fn load_material<S: Simd>(&self, simd: S, channel: usize, line: Line<S>, x: usize) -> Lanes<S> {
        level_to_fraction(if self.material[channel] < 0 { line.load(x) } else { splat(simd, self.material[channel]) })
    }
}

/// max(`normal` · `direction`, 0), in Q30.
#[inline(always)]
fn compute_clamped_cosine<S: Simd>(simd: S, normal: [Lanes<S>; 3], direction: [i32; 3]) -> Lanes<S> {
    let mut cosine = splat(simd, 0);
    for (component, direction_component) in normal.into_iter().zip(direction) {
        cosine += multiply_fraction(splat(simd, direction_component), component << 9);
    }
    cosine.clamp(0, 1 << 29) << 1
}

impl Stage for Light {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "light", sources: wgsl!("stages/light"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        1.5
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        let lines = [1, 2, 3, 4].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let normal = [x_line.load(x), y_line.load(x), z_line.load(x)];
                let n_dot_l = compute_clamped_cosine(simd, normal, self.light_direction);
                let diffuse = n_dot_l - (n_dot_l >> AMBIENT_SHIFT) + (1 << (30 - AMBIENT_SHIFT));
                let gloss = multiply_fraction(self.load_material(simd, 3, lines[3], x), n_dot_l);
                let specular = multiply_fraction(
                    gloss,
                    self.compute_specular_power(compute_clamped_cosine(simd, normal, self.half_vector)),
                );
                let mut codes = normal;
                for (channel, code) in codes.iter_mut().enumerate() {
                    let albedo = self.load_material(simd, channel, lines[channel], x);
                    let diffuse_colour = multiply_fraction(multiply_fraction(albedo, albedo), diffuse);
                    let root = compute_sqrt(diffuse_colour + specular.min(-diffuse_colour + (1 << 30)), 10) << 8;
                    *code = (root - (root >> self.bits) + (1 << (27 - self.bits))) >> (28 - self.bits);
                }
                codes
            },
        );
    }
}
