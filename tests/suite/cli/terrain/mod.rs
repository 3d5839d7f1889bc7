//! Georeferenced terrain files.

mod formats;
mod ground_scale;
mod mutations;
mod outputs;
mod samples;
mod tile_sets;

use std::io::Cursor;

use normalsmith::{Samples, Size};
use tiff::encoder::colortype::{ColorType, Gray32Float};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use super::CliFixture;

const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// The keys of WGS 84 / UTM zone 32N, and of WGS 84.
const UTM: &[[u16; 2]] = &[[1024, 1], [3072, 32632]];
const GEOGRAPHIC: &[[u16; 2]] = &[[1024, 2], [2048, 4326]];

/// The tags of a GeoTIFF.
#[derive(Clone)]
struct GeoTiff {
    size: Size,
    short_keys: Vec<[u16; 2]>,
    double_keys: Vec<(u16, f64)>,
    double_tags: Vec<(Tag, Vec<f64>)>,
    text_tags: Vec<(Tag, String)>,
    orientation: u16,
}

impl GeoTiff {
    /// An 8×8 north-up grid of square texels, whose top-left corner is at `origin`.
    fn new(keys: &[[u16; 2]], texel_size: f64, [x, y]: [f64; 2]) -> Self {
        Self {
            size: Size::new(8, 8),
            short_keys: keys.to_vec(),
            double_keys: Vec::new(),
            double_tags: vec![
                (Tag::ModelPixelScaleTag, vec![texel_size, texel_size, 0.0]),
                (Tag::ModelTiepointTag, vec![0.0, 0.0, 0.0, x, y, 0.0]),
            ],
            text_tags: Vec::new(),
            orientation: 1,
        }
    }

    /// Texels of 10 m on the central meridian of a UTM zone, with further `keys`.
    fn new_utm(keys: &[[u16; 2]]) -> Self {
        Self::new(&[UTM, keys].concat(), 10.0, [500_000.0, 4_000_000.0])
    }

    fn with_size(self, width: u32, height: u32) -> Self {
        Self { size: Size::new(width, height), ..self }
    }

    fn with_double_keys(self, keys: &[(u16, f64)]) -> Self {
        Self { double_keys: keys.to_vec(), ..self }
    }

    fn with_text(mut self, tag: Tag, text: &str) -> Self {
        self.text_tags.push((tag, text.to_owned()));
        self
    }

    /// Adds GDAL's metadata from the role and the text of each item of the first band.
    fn with_band_items(self, items: &[(&str, &str)]) -> Self {
        let items = items.iter().map(|(role, text)| format!(r#"<Item sample="0" role="{role}">{text}</Item>"#));
        self.with_text(GDAL_METADATA, &format!("<GDALMetadata>{}</GDALMetadata>", items.collect::<String>()))
    }

    fn encode<C: ColorType>(&self, get_height: impl Fn(u32, u32) -> C::Inner) -> Vec<u8>
    where
        [C::Inner]: TiffValue,
    {
        let (mut file, Size { width, height }) = (Cursor::new(Vec::new()), self.size);
        let mut encoder = TiffEncoder::new(&mut file).unwrap();
        let mut image = encoder.new_image::<C>(width, height).unwrap();
        let directory = image.encoder();
        let mut entries: Vec<_> = self.short_keys.iter().map(|&[key, value]| [key, 0, 1, value]).collect();
        entries.extend((0..).zip(&self.double_keys).map(|(offset, &(key, _))| [key, 34736, 1, offset]));
        entries.sort();
        if !entries.is_empty() {
            let keys = [&[1, 1, 1, entries.len() as u16], entries.as_flattened()].concat();
            directory.write_tag::<&[u16]>(Tag::GeoKeyDirectoryTag, &keys).unwrap();
        }
        let params = (Tag::GeoDoubleParamsTag, self.double_keys.iter().map(|&(_, value)| value).collect());
        for (tag, values) in self.double_tags.iter().chain([&params]).filter(|(_, values)| !values.is_empty()) {
            directory.write_tag::<&[f64]>(*tag, values).unwrap();
        }
        self.text_tags.iter().for_each(|(tag, text)| directory.write_tag(*tag, text.as_str()).unwrap());
        directory.write_tag(Tag::Orientation, self.orientation).unwrap();
        let heights: Vec<_> = (0..width * height).map(|index| get_height(index % width, index / width)).collect();
        image.write_data(&heights).unwrap();
        file.into_inner()
    }

    /// Encodes floats that rise by 5 per column and 2 per row.
    fn encode_ramp(&self) -> Vec<u8> {
        self.encode::<Gray32Float>(|x, y| (500 + 5 * x + 2 * y) as f32)
    }

    /// Creates a directory with the ramp in `dem.tif`.
    fn create_fixture(&self) -> CliFixture {
        let fixture = CliFixture::new();
        fixture.write_file("dem.tif", self.encode_ramp());
        fixture
    }
}

/// Runs the program, and returns the slopes to the right and downward of each texel, by row.
#[track_caller]
fn generate_slopes(fixture: &CliFixture, arguments: &str) -> Vec<Vec<[f64; 2]>> {
    fixture.run(&format!("{arguments} -o slopes.png --bits 16"));
    let image = fixture.decode_file("slopes.png").image;
    let Samples::U16(codes) = image.samples() else { panic!("expected 16-bit samples") };
    let to_slopes = |texel: &[u16; 3]| {
        let [x, y, z] = texel.map(|code| f64::from(code) - 32767.5);
        [-x / z, y / z]
    };
    codes.as_chunks().0.chunks(image.size().width as usize).map(|row| row.iter().map(to_slopes).collect()).collect()
}

/// The tolerance is 0.1%, and covers the 16-bit codes.
#[track_caller]
fn assert_slopes_close(actual: [f64; 2], expected: [f64; 2]) {
    let tolerance = 1e-3 * expected[0].hypot(expected[1]) + 5e-5;
    assert!((0..2).all(|axis| (actual[axis] - expected[axis]).abs() < tolerance), "{actual:?} for {expected:?}");
}

/// Asserts that the central texel of the ramp in `input` is `expected` stored units wide and high.
#[track_caller]
fn assert_texel_size(fixture: &CliFixture, input: &str, expected: [f64; 2]) {
    let slopes = generate_slopes(fixture, input);
    assert_slopes_close(slopes[slopes.len() / 2][slopes[0].len() / 2], [5.0 / expected[0], 2.0 / expected[1]]);
}

/// The metres per degree of longitude and of latitude on WGS 84.
fn compute_degree_lengths(latitude: f64) -> [f64; 2] {
    let (sin, cos) = latitude.to_radians().sin_cos();
    let denominator = 1.0 - 0.006_694_38 * sin * sin;
    [cos, (1.0 - 0.006_694_38) / denominator].map(|factor| 111_319.49 * factor / denominator.sqrt())
}
