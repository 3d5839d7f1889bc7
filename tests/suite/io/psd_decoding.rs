//! The merged image of PSD and PSB files.

use normalsmith::Channels;
use normalsmith::io::{FileErrorKind, ReadOptions};

use super::{create_image, read_as_file, read_bytes, try_read_bytes};

/// A document of one row.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    is_large: bool,
    is_rle: bool,
    bits: u16,
    mode: u16,
    /// The big-endian samples of each channel.
    planes: &'a [&'a [u8]],
    has_merged_image: bool,
    /// Negative if the first extra channel is transparency.
    layer_count: i16,
}

const GREY: Document = Document {
    is_large: false,
    is_rle: false,
    bits: 8,
    mode: 1,
    planes: &[&[1, 2]],
    has_merged_image: true,
    layer_count: 0,
};
/// Grey 100 at alphas of 1, 0.2 and 0, composited over white.
const SPRITE: Document = Document { planes: &[&[100, 224, 255], &[255, 51, 0]], layer_count: -1, ..GREY };
const DEEP_SPRITE: Document = Document { bits: 16, planes: &[&[0xcd, 0x94], &[0x33, 0x33]], ..SPRITE };

impl Document<'_> {
    fn encode(self) -> Vec<u8> {
        let prefix_length =
            |length_bytes: usize, body: &[u8]| [&(body.len() as u64).to_be_bytes()[8 - length_bytes..], body].concat();
        let length_bytes = if self.is_large { 8 } else { 4 };
        let width = (8 * self.planes[0].len()) as u16 / self.bits;
        let header =
            [1 + u16::from(self.is_large), 0, 0, 0, self.planes.len() as u16, 0, 1, 0, width, self.bits, self.mode];
        // A named resource of odd length precedes the version info.
        let resources = [
            b"8BIM\x03\xe8\x02ab\0\0\0\0\x01x\08BIM\x04\x21\0\0\0\0\0\x06\0\0\0\x01".as_slice(),
            &[self.has_merged_image.into(), 0],
        ];
        let layer_list = prefix_length(length_bytes, &self.layer_count.to_be_bytes());
        let layers = match self.bits {
            8 => layer_list,
            _ => [&vec![0; length_bytes + 4][..], b"8BIMPatt\0\0\0\x02ab\0\08BIMLr16", &layer_list].concat(),
        };
        let samples = if self.is_rle {
            // A no-op, and then one literal run.
            let rows: Vec<_> =
                self.planes.iter().map(|plane| [&[128, plane.len() as u8 - 1], *plane].concat()).collect();
            let lengths = rows.iter().flat_map(|row| (row.len() as u64).to_be_bytes()[8 - length_bytes / 2..].to_vec());
            lengths.chain(rows.concat()).collect()
        } else {
            self.planes.concat()
        };
        let sections = [vec![0; 4], prefix_length(4, &resources.concat()), prefix_length(length_bytes, &layers)];
        [b"8BPS", header.map(u16::to_be_bytes).as_flattened(), &sections.concat(), &[0, self.is_rle.into()], &samples]
            .concat()
    }
}

pub fn create_psd_files() -> [Vec<u8>; 2] {
    [SPRITE, Document { is_large: true, is_rle: true, ..DEEP_SPRITE }].map(Document::encode)
}

#[test]
fn psd_planes_interleave_at_every_depth() {
    let float = (-2.5f32).to_be_bytes();
    for (is_large, is_rle) in [(false, false), (false, true), (true, false), (true, true)] {
        let decode = |bits, mode, planes: &[&[u8]]| {
            read_bytes(&Document { is_large, is_rle, bits, mode, planes, ..GREY }.encode()).image
        };
        assert_eq!(
            decode(8, 3, &[&[1, 4], &[2, 5], &[3, 6]]),
            create_image(2, Channels::Rgb, vec![1u8, 2, 3, 4, 5, 6])
        );
        assert_eq!(decode(16, 1, &[&[1, 2]]), create_image(1, Channels::Grey, vec![0x102u16]));
        assert_eq!(decode(32, 1, &[&float]), create_image(1, Channels::Grey, vec![-2.5f32]));
        assert_eq!(decode(8, 1, &[&[1], &[2], &[3]]), create_image(1, Channels::GreyAlpha, vec![1u8, 2]));
    }
}

#[test]
fn psd_transparency_removes_white_matte() {
    let decoded = read_bytes(&SPRITE.encode());
    assert_eq!(decoded.image, create_image(3, Channels::GreyAlpha, vec![100u8, 255, 100, 51, 255, 0]));
    assert!(!decoded.metadata.is_alpha_data);
    for is_large in [false, true] {
        let decoded = read_bytes(&Document { is_large, ..DEEP_SPRITE }.encode());
        assert_eq!(decoded.image, create_image(1, Channels::GreyAlpha, vec![1000u16, 0x3333]));
    }
    let options = ReadOptions { unpremultiply: false, ..ReadOptions::default() };
    let stored = read_as_file("sprite", &SPRITE.encode(), &options).unwrap().image;
    assert_eq!(stored, create_image(3, Channels::GreyAlpha, vec![100u8, 255, 224, 51, 255, 0]));
}

#[test]
fn psd_without_matte_preserves_colours() {
    let decoded = read_bytes(&Document { planes: &[&[100, 224], &[51, 51]], ..SPRITE }.encode());
    assert_eq!(decoded.image, create_image(2, Channels::GreyAlpha, vec![100u8, 51, 224, 51]));
}

#[test]
fn psd_extra_channel_is_data() {
    let decoded = read_bytes(&Document { layer_count: 1, ..SPRITE }.encode());
    assert_eq!(decoded.image, create_image(3, Channels::GreyAlpha, vec![100u8, 255, 224, 51, 255, 0]));
    assert!(decoded.metadata.is_alpha_data);
}

#[test]
fn unusable_psd_error_names_cause() {
    let error = try_read_bytes(&Document { has_merged_image: false, ..SPRITE }.encode()).unwrap_err();
    assert!(matches!(error.kind, FileErrorKind::MissingMergedImage), "{error}");
    assert!(try_read_bytes(&Document { mode: 9, ..GREY }.encode()).unwrap_err().to_string().contains("Lab mode"));
}
