//! Premultiplied alpha: detection and removal.

use crate::io::decode_buffer::DecodeBuffer;
use crate::types::{Sample, SampleType};

/// Whether a float image is probably premultiplied: some texels are transparent, most are transparent or opaque, and no
/// colour exceeds `2 * peak * alpha`. This rejects unrelated data in alpha, heights replicated to all four channels,
/// and additive glow, which would dominate the range after division.
pub fn is_likely_premultiplied(buffer: &mut DecodeBuffer) -> bool {
    let (channels, alpha_index) = (buffer.layout.channels, buffer.layout.channels.count() - 1);
    let texels = bytemuck::cast_slice::<_, f32>(buffer.bytes_mut()).chunks_exact(alpha_index + 1);
    let count_alpha = |alpha| texels.clone().filter(|texel| texel[alpha_index] == alpha).count();
    let transparent_count = if channels.has_alpha() { count_alpha(0.0) } else { 0 };
    if transparent_count == 0 || 2 * (transparent_count + count_alpha(1.0)) <= texels.len() {
        return false;
    }
    let compute_magnitude = |texel: &[f32]| texel[..alpha_index].iter().fold(0.0, |max, colour| colour.abs().max(max));
    let peak = texels.clone().map(compute_magnitude).fold(0.0, f32::max);
    texels.into_iter().all(|texel| compute_magnitude(texel) <= 2.0 * peak * texel[alpha_index])
}

/// Divides the colours by alpha. Otherwise the height of a sprite's antialiased edge would fall to 0.
pub fn unpremultiply(buffer: &mut DecodeBuffer) {
    // The casts saturate, and adding 0.5 rounds to nearest.
    match buffer.layout.sample {
        _ if !buffer.layout.channels.has_alpha() => {}
        SampleType::U8 => divide_by_alpha(buffer, |ratio| (ratio * 255.0 + 0.5) as u8),
        SampleType::U16 => divide_by_alpha(buffer, |ratio| (ratio * 65535.0 + 0.5) as u16),
        SampleType::F32 => divide_by_alpha(buffer, |value| value),
        SampleType::I16 => {}
    }
}

fn divide_by_alpha<T: Sample>(buffer: &mut DecodeBuffer, quantize: impl Fn(f32) -> T) {
    let alpha_index = buffer.layout.channels.count() - 1;
    let samples: &mut [T] = bytemuck::cast_slice_mut(buffer.bytes_mut());
    for texel in samples.chunks_exact_mut(alpha_index + 1) {
        let alpha: f32 = texel[alpha_index].into();
        if alpha > 0.0 {
            texel[..alpha_index].iter_mut().for_each(|colour| *colour = quantize((*colour).into() / alpha));
        }
    }
}
