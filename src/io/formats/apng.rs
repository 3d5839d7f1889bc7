//! APNG encoding.

use std::io::{self, Write};

use crate::io::animation::{AnimationTiming, FrameSource, count_channels};

pub fn encode(output: &mut dyn Write, timing: AnimationTiming, render_frame: FrameSource) -> io::Result<()> {
    let first_frame = render_frame(0)?;
    let mut encoder = png::Encoder::new(output, first_frame.size().width, first_frame.size().height);
    encoder.set_color(if count_channels(&first_frame) == 4 { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(timing.frame_count, 0)?;
    encoder.set_frame_delay(100, libm::round(100.0 * timing.fps) as u16)?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(first_frame.bytes())?;
    drop(first_frame);
    for index in 1..timing.frame_count {
        writer.write_image_data(render_frame(index)?.bytes())?;
    }
    Ok(writer.finish()?)
}
