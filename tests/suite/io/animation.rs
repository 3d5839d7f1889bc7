//! GIF and APNG encoding.

use std::fs;
use std::io::Cursor;

use normalsmith::io::{AnimationFormat, AnimationTiming, FileError, FileErrorKind};
use normalsmith::{Error, Format, FormatError, Hint, Size, Texture};

use super::RGB8;

const SIZE: Size = Size::new(64, 48);
const TIMING: AnimationTiming = AnimationTiming { frame_count: 3, fps: 25.0 };

/// A static gradient from black, whose right half gets bluer with each frame.
fn render_frame(index: u32) -> Texture {
    let mut frame = Texture::new(Format::Plain(RGB8), SIZE, 1);
    for (texel_index, texel) in (0..).zip(frame.levels[0].bytes.as_chunks_mut().0) {
        let (x, y) = (texel_index % SIZE.width, texel_index / SIZE.width);
        *texel = [3 * x, 3 * y, if x < SIZE.width / 2 { 0 } else { 60 * index }].map(|value| value as u8);
    }
    frame
}

fn encode_animation(format: AnimationFormat) -> Vec<u8> {
    let mut file = Vec::new();
    format.encode::<FileErrorKind>(&mut file, TIMING, |index| Ok(render_frame(index))).unwrap();
    file
}

#[test]
fn animation_encode_matches_write() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("animation");
    for format in [AnimationFormat::Gif, AnimationFormat::Apng] {
        format.write::<FileError>(&path, TIMING, true, |index| Ok(render_frame(index))).unwrap();
        assert!(fs::read(&path).unwrap() == encode_animation(format), "{format:?}");
    }
}

#[test]
fn gif_frames_composite_to_quantized_input() {
    let mut decoder = gif::Decoder::new(Cursor::new(encode_animation(AnimationFormat::Gif))).unwrap();
    let palette = decoder.global_palette().unwrap().as_chunks::<3>().0.to_vec();
    let mut displayed = vec![[0; 3]; SIZE.area() as usize];
    for index in 0..TIMING.frame_count {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let mut changed_count = 0;
        for (texel, &colour) in displayed.iter_mut().zip(&*frame.buffer) {
            if Some(colour) != frame.transparent {
                *texel = palette[usize::from(colour)];
                changed_count += 1;
            }
        }
        assert_eq!(changed_count, if index == 0 { SIZE.area() } else { SIZE.area() / 2 }, "frame {index}");
        let expected = render_frame(index);
        let errors = displayed.as_flattened().iter().zip(expected.bytes()).map(|(left, &right)| left.abs_diff(right));
        let mean_error = errors.map(f64::from).sum::<f64>() / expected.bytes().len() as f64;
        assert!(mean_error < 5.0, "frame {index} has a mean error of {mean_error}");
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}

#[test]
fn mismatched_frame_fails_without_creating_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("animation");
    let render_growing = |index| Ok(Texture::new(Format::Plain(RGB8), Size::new(4 + index, 4), 1));
    let error = AnimationFormat::Apng.write::<FileError>(&path, TIMING, false, render_growing).unwrap_err();
    assert!(matches!(error.kind, FileErrorKind::Unstorable(Error::Format(FormatError::InvalidFrame { .. }))));
    assert!(!path.exists());
}

#[test]
fn gif_rejects_high_frame_rate_with_hint() {
    let timing = AnimationTiming { fps: 60.0, ..TIMING };
    let error = timing.validate(Some(AnimationFormat::Gif)).unwrap_err();
    assert_eq!((error.get_option(), error.list_hints()), (Some("fps"), vec![Hint::with_value("fps", 50)]));
    assert!(timing.validate(Some(AnimationFormat::Apng)).is_ok());
}
