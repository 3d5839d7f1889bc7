//! Output sizes.

use normalsmith::{
    Albedo, Channels, Depth, Edge, Image, Input, Kind, Layout, Map, Options, OutputSize, SampleType, Settings, Size,
    Storage, Texture, TileSet,
};

use crate::support::{
    EDGES, assert_backend_parity, compute_max_difference, create_cpu_generator, create_grey, create_image,
    create_terrain, expect_error, generate_on_cpu, read_codes, sample_hills,
};

fn with_size(text: &str, settings: &Settings) -> Settings {
    Settings { storage: Storage { size: Some(text.parse().unwrap()), ..settings.storage }, ..settings.clone() }
}

fn create_settings(maps: &[Map], edge: Edge) -> Settings {
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    Settings { maps: maps.to_vec(), edge: [Some(edge); 2], strength: 20.0.into(), storage, ..Settings::default() }
}

fn read_floats(texture: &Texture) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(texture.bytes())
}

/// The float64 model of one axis, for ratios up to 32.
fn resize_line(values: &[f64], output_count: u32, edge: Edge) -> Vec<f64> {
    let (count, ratio) = (values.len() as i64, values.len() as f64 / f64::from(output_count));
    let sample = |index: i64| {
        let (border, phase) = (index.clamp(0, count - 1), index.rem_euclid(2 * count));
        match edge {
            Edge::Wrap => values[index.rem_euclid(count) as usize],
            Edge::Mirror => values[phase.min(2 * count - 1 - phase) as usize],
            Edge::Extend => 2.0 * values[border as usize] - values[(2 * border - index).clamp(0, count - 1) as usize],
            _ => values[border as usize],
        }
    };
    let integrate_kernel = |distance: f64| {
        let tail = match ratio > 1.0 {
            true => (1.0 - distance.abs() / ratio).max(0.0).powi(2) / 2.0,
            false => (0.5 - distance.abs()).max(0.0),
        };
        if distance < 0.0 { tail } else { 1.0 - tail }
    };
    let filter = |coord: u32| {
        let centre = (f64::from(coord) + 0.5) * ratio;
        let compute_weight =
            |index: i64| integrate_kernel((index + 1) as f64 - centre) - integrate_kernel(index as f64 - centre);
        (-40..count + 40).map(|index| compute_weight(index) * sample(index)).sum()
    };
    (0..output_count).map(filter).collect()
}

/// Resizes `values`, whose rows have `width` texels.
fn resize_plane(values: &[f64], width: usize, size: Size, edge: Edge) -> Vec<f64> {
    let rows: Vec<_> = values.chunks(width).map(|row| resize_line(row, size.width, edge)).collect();
    let resize_column = |x| resize_line(&Vec::from_iter(rows.iter().map(|row: &Vec<f64>| row[x])), size.height, edge);
    let columns: Vec<_> = (0..size.width as usize).map(resize_column).collect();
    (0..size.height as usize).flat_map(|y| columns.iter().map(move |column| column[y])).collect()
}

#[test]
fn size_parses_and_keeps_the_aspect_ratio() {
    for (text, expected) in [
        ("100", [100, 33]),
        ("2k", [2048, 683]),
        ("1K", [1024, 341]),
        ("12.5%", [38, 13]),
        ("7x9", [7, 9]),
        ("1", [1, 1]),
    ] {
        let size: OutputSize = text.parse().unwrap();
        assert_eq!((size.to_pixels(Size::new(300, 100)), size.to_string()), (expected.into(), text.to_owned()));
    }
    for text in ["", "k", "-4", "1.5", "0x4", "half"] {
        assert!(text.parse::<OutputSize>().is_err(), "{text}");
    }
    let image = create_terrain(8, 8, SampleType::U8);
    for text in ["0", "0%", "-5%", "nan%", "65k", "65536", "40000x40000", "1e12%"] {
        let message = expect_error(&image, &with_size(text, &Settings::default())).to_string();
        assert!(message.starts_with("invalid size"), "{text}: {message}");
    }
}

#[test]
fn heights_and_normals_match_the_model() {
    let image = create_terrain(53, 40, SampleType::U16);
    for (edge, text) in EDGES.into_iter().flat_map(|edge| ["37x17", "3x40", "80x97", "20x61"].map(|text| (edge, text)))
    {
        let (settings, size) = (create_settings(&[Map::Normal, Map::Height], edge), text.parse().unwrap());
        let (full, resized) =
            (generate_on_cpu(&image, &settings), generate_on_cpu(&image, &with_size(text, &settings)));
        let to_code = |value: f64| value.round() as u16;
        let heights = Vec::from_iter(read_codes(&full.textures[1].1, 0).into_iter().map(f64::from));
        let expected = Vec::from_iter(resize_plane(&heights, 53, size, edge).into_iter().map(to_code));
        assert!(compute_max_difference(&read_codes(&resized.textures[1].1, 0), &expected) <= 2, "{edge} {text}");

        let (codes, vector_edge) =
            (read_codes(full.normal(), 0), if edge == Edge::Extend { Edge::Clamp } else { edge });
        let components = [0, 1, 2].map(|axis| {
            let values =
                Vec::from_iter(codes.iter().skip(axis).step_by(3).map(|&code| f64::from(code) / 32767.5 - 1.0));
            resize_plane(&values, 53, size, vector_edge)
        });
        let encode = |index: usize| {
            let vector = components.each_ref().map(|values| values[index]);
            let length = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
            vector.map(|value| to_code((value / length + 1.0) * 32767.5))
        };
        let expected = Vec::from_iter((0..size.area() as usize).flat_map(encode));
        assert!(compute_max_difference(&read_codes(resized.normal(), 0), &expected) <= 5, "{edge} {text}");
    }
}

#[test]
fn exact_halvings_equal_mip_levels() {
    for sample in [SampleType::U8, SampleType::U16] {
        let image = create_terrain(48, 40, sample);
        let settings = Settings { maps: Map::ALL.to_vec(), swizzle: "xyzh".parse().ok(), ..Settings::default() };
        let mips = generate_on_cpu(
            &image,
            &Settings { storage: Storage { mips: true, ..Storage::default() }, ..settings.clone() },
        );
        for (level, text) in [(0, "100%"), (1, "50%"), (2, "12")] {
            for (map, texture) in generate_on_cpu(&image, &with_size(text, &settings)).textures {
                assert_eq!(texture.levels[0], mips.get(map).unwrap().levels[level], "{map} {text}");
            }
        }
    }
}

#[test]
fn fine_stripes_become_roughness_without_aliasing() {
    let image = create_grey(Size::new(600, 4), SampleType::U8, |x, _| f64::from(x % 4 / 2) * 0.1);
    let mut settings =
        Settings { maps: vec![Map::Normal, Map::Roughness], edge: [Some(Edge::Wrap); 2], ..Settings::default() };
    settings.roughness.radius = 0.0.into();
    let base = generate_on_cpu(&image, &settings).textures[1].1.bytes()[0];
    for text in ["83", "7", "1"] {
        let maps = generate_on_cpu(&image, &with_size(text, &settings));
        assert!(maps.normal().bytes().iter().step_by(3).all(|code| code.abs_diff(128) <= 1), "{text}");
        assert!(maps.textures[1].1.bytes().iter().all(|&code| code > base + 20), "{text}");
    }
}

#[test]
fn float_heights_are_not_shifted_or_mixed_with_holes() {
    let storage = Storage { floats: true, ..Storage::default() };
    let settings = Settings { storage, ..create_settings(&[Map::Height], Edge::Extend) };
    let ramp = create_grey(Size::new(90, 60), SampleType::F32, |x, y| f64::from(500 + x + 2 * y));
    for (text, ratio) in [("36", 2.5), ("45", 2.0), ("225", 0.4)] {
        let maps = generate_on_cpu(&ramp, &with_size(text, &settings));
        let width = maps.textures[0].1.size().width as usize;
        for (index, height) in read_floats(&maps.textures[0].1).into_iter().enumerate() {
            let [x, y] = [index % width, index / width].map(|coord| (coord as f32 + 0.5) * ratio - 0.5);
            assert!((height - (500.0 + x + 2.0 * y)).abs() < 0.03, "{text}: {height} at {x}, {y}");
        }
    }
    let get_height = |x, y| {
        if x < 30 {
            f64::NAN
        } else if (x, y) == (89, 0) {
            0.0
        } else {
            700.0
        }
    };
    let plateau = create_grey(Size::new(90, 60), SampleType::F32, get_height);
    let heights = read_floats(&generate_on_cpu(&plateau, &with_size("36", &settings)).textures[0].1);
    let last_row = &heights[23 * 36..];
    assert!(last_row[..12].iter().all(|height| height.is_nan()), "{last_row:?}");
    assert!(last_row[12..].iter().all(|height| (height - 700.0).abs() < 1e-3), "{last_row:?}");
    assert_backend_parity(&plateau, &with_size("36", &settings));

    let codes = create_grey(Size::new(90, 4), SampleType::U16, |x, _| if x < 31 { 0.0 } else { 0.4 });
    let settings = Settings { no_data: Some(0.0), ..create_settings(&[Map::Height], Edge::Clamp) };
    let heights = read_codes(&generate_on_cpu(&codes, &with_size("36", &settings)).textures[0].1, 0);
    assert_eq!(heights[..36], [&[0; 12][..], &[26214; 24]].concat());
}

#[test]
fn padding_of_a_normal_map_has_no_weight() {
    let layout = Layout::new(Channels::Rgb, SampleType::U8);
    let image =
        create_image(Size::new(30, 9), layout, |x, _, channel| if x < 14 { 0.0 } else { [0.8, 0.6, 0.887][channel] });
    let input = Input {
        green: Some(normalsmith::Green::Up),
        swizzle: "xyz".parse().ok(),
        faults: Some(normalsmith::Faults::NONE),
        ..Kind::Normal.into()
    };
    let settings = Settings { input, edge: [Some(Edge::Clamp); 2], ..Settings::default() };
    let maps = generate_on_cpu(&image, &with_size("10", &settings));
    let texels = maps.normal().bytes().as_chunks::<3>().0;
    assert_eq!([texels[0], texels[4]], [[128, 128, 255], texels[9]]);
}

#[test]
fn transparent_albedo_has_no_weight_in_a_preview() {
    let (size, layout) = (Size::new(30, 9), Layout::new(Channels::Rgba, SampleType::U8));
    let albedo = create_image(size, layout, |x, _, channel| if x < 14 { 0.0 } else { [1.0, 0.5, 0.2, 1.0][channel] });
    let mut settings = with_size("10", &Settings { maps: vec![Map::Preview], ..Settings::default() });
    settings.edge = [Some(Edge::Clamp); 2];
    settings.lighting.albedo = Some(Albedo::new(albedo, Some(normalsmith::Alpha::Mask)).unwrap());
    let image = create_grey(size, SampleType::U8, |_, _| 0.5);
    let maps = generate_on_cpu(&image, &settings);
    let texels = maps.textures[0].1.bytes().as_chunks::<4>().0;
    assert_eq!(texels[4][..3], texels[9][..3]);
    assert!(texels[0][3] == 0 && (1..255).contains(&texels[4][3]), "{texels:?}");
    assert_backend_parity(&image, &settings);
}

#[test]
fn backends_agree() {
    let layout = Layout::new(Channels::Rgba, SampleType::U8);
    let image = create_image(Size::new(131, 70), layout, |x, y, channel| sample_hills(x, y, channel as u64));
    let settings = Settings { input: Kind::Height.into(), ..Settings::default() };
    for (edge, text) in EDGES.into_iter().zip(["50x33", "3x2", "150x20", "77x90"]) {
        assert_backend_parity(&image, &with_size(text, &Settings { edge: [Some(edge); 2], ..settings.clone() }));
    }
    let storage = Storage { mips: true, depth: Some(Depth::Sixteen), ..Storage::default() };
    assert_backend_parity(&image, &with_size("19", &Settings { storage, ..settings }));
}

#[test]
fn several_sizes_equal_separate_jobs() {
    let (image, generator) = (create_terrain(64, 48, SampleType::U8), create_cpu_generator(Options::default()));
    let mut plain = Settings { maps: [Map::ALL, &[Map::Preview]].concat(), ..Settings::default() };
    plain.lighting.albedo = Some(Albedo::new(image.clone(), None).unwrap());
    plain.statistics = normalsmith::Statistics::Full;
    let compressed = Settings { storage: Storage::TEXTURE, ..Settings::default() };
    for (settings, texts) in
        [(&plain, ["50%", "64", "25"]), (&plain, ["32", "50%", "90"]), (&compressed, ["32", "16", "25"])]
    {
        let results = generator.generate_sizes(&image, settings, &texts.map(|text| text.parse().ok())).unwrap();
        assert_eq!(results, texts.map(|text| generate_on_cpu(&image, &with_size(text, settings))));
        let expected_size = texts[0].parse::<OutputSize>().unwrap().to_pixels(image.size());
        assert!(results[0].textures.iter().all(|(_, texture)| texture.size() == expected_size));
    }
}

#[test]
fn tile_set_is_halved_or_refused() {
    let load_tile = |index: usize| -> normalsmith::Result<Image> {
        Ok(create_grey(Size::new(24, 16), SampleType::U16, |x, y| sample_hills(24 * index as u32 + x, y, 0)))
    };
    let (set, generator) =
        (TileSet::new(&[[0, 0], [1, 0]], None, load_tile).unwrap(), create_cpu_generator(Options::default()));
    let settings = with_size("50%", &create_settings(&[Map::Normal], Edge::Clamp));
    let (joined, mut tiles) = (generate_on_cpu(&create_terrain(48, 16, SampleType::U16), &settings), Vec::new());
    generator.generate_tiles(&set, &settings, &[0, 1], |_, maps| tiles.push(maps)).unwrap();
    for y in 0..8 {
        let rows = Vec::from_iter(tiles.iter().map(|maps| maps.normal().view().unwrap().row(y)));
        assert_eq!(rows.concat(), joined.normal().view().unwrap().row(y));
    }
    let error = generator.generate_tiles(&set, &with_size("10", &settings), &[0], |_, _| ()).unwrap_err();
    assert!(error.to_string().contains("24x16 to 10x7"), "{error}");
}
