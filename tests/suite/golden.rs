//! The bytes of every map, block format, shaping option and conversion, which every platform must give.
//!
//! A change that moves them says so in the changelog. `NORMALSMITH_BLESS=1` rewrites `golden.tsv`.

use std::sync::Arc;

use normalsmith::{
    Albedo, Alpha, Animation, Blend, BlockFormat, Channel, Channels, Compression, Depth, Detail, Edge, Faults, Green,
    Image, Input, Kernel, Kind, Layout, Map, Quality, RoughnessBase, SampleType, Settings, Shaping, Size, Statistics,
    Step, Storage, Swizzle,
};

use crate::support::{create_grey, create_image, create_terrain, generate_on_cpu, sample_hills};

const SIZE: Size = Size::new(131, 77);
const MIPS: Storage = Storage { compression: Compression::None, ..Storage::TEXTURE };
const DEEP_MIPS: Storage = Storage { depth: Some(Depth::Sixteen), ..MIPS };

/// Jobs by name, with their inputs.
#[derive(Default)]
struct Cases(Vec<(String, Image, Settings)>);

impl Cases {
    /// Adds the default settings, as `change` leaves them.
    fn add(&mut self, name: impl ToString, image: &Image, change: impl FnOnce(&mut Settings)) {
        let mut settings = Settings::default();
        change(&mut settings);
        self.0.push((name.to_string(), image.clone(), settings));
    }
}

fn create_colour(size: Size, channels: Channels) -> Image {
    create_image(size, Layout::new(channels, SampleType::U8), |x, y, channel| sample_hills(x, y, channel as u64))
}

fn create_sprite() -> Image {
    let sample_value = |x, y, channel| {
        if channel == 3 { f64::from(sample_hills(x, y, 3) > 0.3) } else { sample_hills(x, y, channel as u64) }
    };
    create_image(SIZE, Layout::new(Channels::Rgba, SampleType::U8), sample_value)
}

fn create_float_terrain() -> Image {
    create_grey(SIZE, SampleType::F32, |x, y| {
        if sample_hills(x, y, 4) < 0.2 { f64::NAN } else { 80.0 * sample_hills(x, y, 1) - 9.0 }
    })
}

fn add_normal_cases(cases: &mut Cases) {
    let [shallow, deep] =
        [SampleType::U8, SampleType::U16].map(|sample| create_terrain(SIZE.width, SIZE.height, sample));
    let (colour, floats) = (create_colour(SIZE, Channels::Rgb), create_float_terrain());
    for (name, image) in [("grey", &shallow), ("colour", &colour), ("16-bit", &deep), ("sprite", &create_sprite())] {
        for sigma in [0.0, 2.0, 17.0] {
            cases.add(format!("normal {name} blur {sigma}"), image, |settings| settings.blur = sigma.into());
        }
    }
    for edge in [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Extend] {
        cases.add(format!("edge {edge}"), &shallow, |settings| {
            (settings.edge, settings.blur) = ([Some(edge); 2], 1.0.into())
        });
    }
    for kernel in [Kernel::Sobel, Kernel::Prewitt, Kernel::Central] {
        cases.add(format!("kernel {kernel:?}"), &shallow, |settings| settings.kernel = kernel);
    }
    for swizzle in ["xy", "hy0x", "xyza", "dxt5nm"] {
        cases.add(format!("swizzle {swizzle}"), &create_sprite(), |settings| settings.swizzle = swizzle.parse().ok());
    }
    for (name, storage) in [("8-bit", MIPS), ("16-bit", DEEP_MIPS)] {
        cases.add(format!("mips {name}"), &shallow, |settings| settings.storage = storage);
    }
    let signed = create_grey(SIZE, SampleType::I16, |x, y| (900.0 * sample_hills(x, y, 2) - 400.0).round());
    cases.add("signed", &signed, |settings| (settings.strength, settings.no_data) = (0.02.into(), Some(0.0)));
    cases.add("float", &floats, |settings| (settings.strength, settings.blur) = (0.5.into(), 5.0.into()));
    cases.add("steep", &shallow, |settings| settings.strength = 900.0.into());
    cases.add("green down inverted", &colour, |settings| (settings.green, settings.invert) = (Green::Down, true));
    cases.add("channel blue", &colour, |settings| settings.channel = Channel::Blue);
    cases.add("cells", &create_terrain(96, 64, SampleType::U8), |settings| {
        (settings.cells, settings.storage) = (Some(Size::new(32, 32)), MIPS)
    });
    cases.add("statistics", &deep, |settings| settings.statistics = Statistics::Full);
}

fn add_map_cases(cases: &mut Cases) {
    let (plain, overlay) = (
        create_terrain(SIZE.width, SIZE.height, SampleType::U8),
        Arc::new(create_colour(Size::new(40, 30), Channels::Rgba)),
    );
    for map in [Map::Height, Map::Cavity, Map::Roughness, Map::Occlusion, Map::Preview] {
        cases.add(format!("map {map}"), &plain, |settings| settings.maps = vec![map]);
        cases.add(format!("map {map} sprite mips"), &create_sprite(), |settings| {
            (settings.maps, settings.storage) = (vec![map], DEEP_MIPS);
        });
    }
    cases.add("float height map", &create_float_terrain(), |settings| {
        (settings.maps, settings.storage.floats) = (vec![Map::Height], true)
    });
    cases.add("roughness base", &plain, |settings| {
        (settings.maps, settings.roughness.base) = (vec![Map::Roughness], RoughnessBase::Texture(Arc::clone(&overlay)));
    });
    cases.add("animation and albedo", &plain, |settings| {
        settings.maps = vec![Map::Normal, Map::Preview];
        settings.animation = Some(Animation { map: Arc::clone(&overlay), time: 1.3 });
        settings.lighting.albedo = Some(Albedo::new(Arc::clone(&overlay), Some(Alpha::Ignore)).unwrap());
    });
}

fn add_block_cases(cases: &mut Cases) {
    use BlockFormat::{Astc4x4, Bc1, Bc2, Bc3, Bc4, Bc5, Bc7, EacR11, EacRg11, Uastc};
    let formats = [(Bc1, "xyz"), (Bc2, "xyza"), (Bc3, "dxt5nm"), (Bc3, "xyzh"), (Bc4, "xyz"), (Bc5, "xy")];
    let rgba_formats = [Bc7, Astc4x4, Uastc].map(|format| ["xyz", "rrrg", "xyzh"].map(|swizzle| (format, swizzle)));
    for ((format, swizzle), quality) in formats
        .into_iter()
        .chain([(EacR11, "xyz"), (EacRg11, "xy")])
        .chain(rgba_formats.into_iter().flatten())
        .flat_map(|format| [Quality::Fast, Quality::Normal, Quality::Best].map(|quality| (format, quality)))
    {
        cases.add(format!("blocks {format:?} {swizzle} {quality:?}"), &create_sprite(), |settings| {
            let (compression, map) = match format {
                Bc4 => (Compression::Auto, Map::Height),
                EacR11 => (Compression::Blocks(EacRg11), Map::Height),
                _ => (Compression::Blocks(format), Map::Normal),
            };
            settings.storage =
                Storage { compression, quality, keep_size: quality == Quality::Fast, ..Storage::TEXTURE };
            (settings.maps, settings.swizzle, settings.strength) = (vec![map], swizzle.parse().ok(), 90.0.into());
        });
    }
}

fn add_shaping_cases(cases: &mut Cases) {
    let mut blend = Blend::new(create_colour(Size::new(24, 20), Channels::Rgb), Kind::Height.into()).unwrap();
    blend.repeat = [3, 2];
    let bevel = Shaping { bevel: Some(6.0.into()), ..Shaping::default() };
    let shapings = [
        ("deterrace", Shaping { deterrace: Some(Step::OneCode), ..Shaping::default() }),
        ("detail", Shaping { detail: Some(Detail { fine: 0.3, medium: 3.0, large: 0.5 }), ..Shaping::default() }),
        ("bevel blurred with border", Shaping { bevel_blur: 1.5.into(), bevel_border: true, ..bevel.clone() }),
        ("bevel", bevel),
        ("blend", Shaping { blend: Some(blend), ..Shaping::default() }),
    ];
    for (name, shaping) in shapings {
        cases.add(format!("shaping {name}"), &create_sprite(), |settings| {
            (settings.maps, settings.shaping, settings.alpha) =
                (vec![Map::Normal, Map::Height], shaping, Some(Alpha::Mask));
        });
    }
    for (name, image) in [("sprite", create_sprite()), ("photo", create_colour(Size::new(330, 250), Channels::Rgb))] {
        cases.add(format!("learned {name}"), &image, |settings| {
            (settings.maps, settings.shape) = (vec![Map::Normal, Map::Height], normalsmith::Shape::Learned);
        });
    }
}

fn add_conversion_cases(cases: &mut Cases) {
    let create_normal_map = |swizzle| {
        let settings = Settings { swizzle: Some(swizzle), strength: 20.0.into(), ..Settings::default() };
        let maps = generate_on_cpu(&create_terrain(SIZE.width, SIZE.height, SampleType::U16), &settings);
        Image::new(SIZE, maps.normal().view().unwrap().layout().channels, maps.normal().bytes().to_vec()).unwrap()
    };
    let normals = create_normal_map(Swizzle::XYZ);
    cases.add("convert flipped", &normals, |settings| settings.green = Green::Down);
    cases.add("convert dxt5nm", &create_normal_map(Swizzle::DXT5NM), |_| {});
    cases.add("convert renormalized", &normals, |settings| settings.renormalize = true);
    cases.add("convert scaled", &normals, |settings| settings.scale = 2.5);
    cases.add("convert to blocks", &normals, |settings| settings.storage = Storage::TEXTURE);
    cases.add("convert to roughness", &normals, |settings| settings.maps = vec![Map::Roughness]);
    for (name, faults) in Faults::NAMED {
        cases.add(format!("convert {name}"), &normals, |settings| {
            settings.input = Input { faults: Some(faults), ..Kind::Normal.into() };
            settings.swizzle = faults.not_unit.then_some(Swizzle::XY);
        });
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn compute_hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[test]
fn outputs_match_golden_hashes() {
    let mut cases = Cases::default();
    for add_cases in [add_normal_cases, add_map_cases, add_block_cases, add_shaping_cases, add_conversion_cases] {
        add_cases(&mut cases);
    }
    let format_line = |(name, image, settings): &(String, Image, Settings)| {
        let maps = generate_on_cpu(image, settings);
        let levels = maps.textures.iter().flat_map(|(_, texture)| &texture.levels);
        let tilt = maps.tilt.into_iter().flat_map(|tilt| [tilt.mean_z, tilt.mean_degrees, tilt.max_degrees]);
        let bytes = levels.flat_map(|level| level.bytes.iter().copied()).chain(tilt.flat_map(f64::to_le_bytes));
        format!("{name}\t{:016x}", compute_hash(bytes))
    };
    let actual: Vec<_> = cases.0.iter().map(format_line).collect();
    if std::env::var_os("NORMALSMITH_BLESS").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/golden.tsv");
        return std::fs::write(path, actual.join("\n") + "\n").unwrap();
    }
    let expected: Vec<_> = include_str!("golden.tsv").lines().collect();
    let changed: Vec<_> = actual.iter().filter(|line| !expected.contains(&line.as_str())).collect();
    assert!(changed.is_empty() && actual.len() == expected.len(), "{changed:#?}");
}
