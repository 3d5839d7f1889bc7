//! GIF encoding. All frames share one palette, so static regions do not flicker and are stored once.

use std::io::{self, Write};
use std::mem;

use color_quant::NeuQuant;
use rayon::prelude::*;

use crate::io::animation::{AnimationTiming, FrameSource, count_channels};
use crate::types::Size;

/// Viewers lengthen a frame delay that is shorter than 2 centiseconds.
pub const MAX_FPS: f64 = 50.0;
pub const MAX_SIDE: u32 = u16::MAX as u32;

/// The palette is fitted to this many evenly spaced frames, and to this many texels of each.
const PALETTE_FRAME_COUNT: u32 = 4;
const PALETTE_TEXEL_COUNT: usize = 1 << 15;
/// The palette index of a transparent texel, or without alpha of an unchanged one. The colours use the lower indices.
const TRANSPARENT_INDEX: u8 = 255;

pub fn encode(output: &mut dyn Write, timing: AnimationTiming, render_frame: FrameSource) -> io::Result<()> {
    let (palette, size) = fit_palette(timing, render_frame)?;
    let [width, height] = size.sides().map(|side| side as u16);
    let mut encoder = gif::Encoder::new(output, width, height, &palette.color_map_rgb()).map_err(convert_error)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(convert_error)?;
    // Delays are whole centiseconds. Rounding the start times prevents the error from accumulating.
    let compute_start_cs = |index: u32| libm::round(100.0 * f64::from(index) / timing.fps);
    let mut displayed_indices = vec![TRANSPARENT_INDEX; size.area() as usize];
    for index in 0..timing.frame_count {
        let texture = render_frame(index)?;
        let has_alpha = count_channels(&texture) == 4;
        let texels = texture.bytes().par_chunks_exact(count_channels(&texture));
        let indices = texels.zip(&mut displayed_indices).map(|(texel, displayed)| {
            let colour = palette.index_of(&[texel[0], texel[1], texel[2], 255]) as u8;
            let is_omitted = if has_alpha { texel[3] < 128 } else { mem::replace(displayed, colour) == colour };
            if is_omitted { TRANSPARENT_INDEX } else { colour }
        });
        let indices: Vec<u8> = indices.collect();
        let mut frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(TRANSPARENT_INDEX));
        frame.delay = (compute_start_cs(index + 1) - compute_start_cs(index)) as u16;
        frame.dispose = if has_alpha { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep };
        encoder.write_frame(&frame).map_err(convert_error)?;
    }
    encoder.into_inner().map(drop).map_err(convert_error)
}

/// Returns the palette and the frame size.
fn fit_palette(timing: AnimationTiming, render_frame: FrameSource) -> io::Result<(NeuQuant, Size)> {
    let (mut colours, mut size) = (Vec::new(), Size::new(0, 0));
    for step in 0..PALETTE_FRAME_COUNT {
        let texture = render_frame(step * timing.frame_count / PALETTE_FRAME_COUNT)?;
        let (bytes, texel_count) = (texture.bytes(), texture.size().area());
        // A large prime stride spreads the samples over both rows and columns.
        let sample_texel =
            |index: usize| &bytes[(index as u64 * 2_654_435_761 % texel_count) as usize * count_channels(&texture)..];
        let samples = (0..PALETTE_TEXEL_COUNT).map(sample_texel);
        colours.extend(samples.flat_map(|texel| [texel[0], texel[1], texel[2], 255]));
        size = texture.size();
    }
    Ok((NeuQuant::new(1, TRANSPARENT_INDEX.into(), &colours), size))
}

fn convert_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
