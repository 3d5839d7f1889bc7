//! Jobs in memory give the program's bytes.

use normalsmith::batch::{Diagnostic, EncodedFiles, Import, MemoryInput, MemoryJob, OptionKeys, records};
use normalsmith::io::{self, Container, WriteOptions};
use normalsmith::{
    Channels, Generator, Image, ImageView, JobConfig, LayerShape, LayeredTexture, LevelBuffer, Map, MapBuffer, Options,
    SampleType, Size, Statistics,
};

use super::CliFixture;
use crate::support::{create_cpu_generator, create_terrain, generate_on_cpu, list_other_generators};

const PADDING: u8 = 0xA5;
/// The names of the linked inputs. They do not exist in the tests' working directory.
const LINKED_NAMES: [&str; 2] = ["detail.png", "base.png"];

fn parse_config(arguments: &str) -> JobConfig {
    let mut config = JobConfig::default();
    for option in arguments.split("--").skip(1) {
        let (key, value) = option.trim().split_once(' ').unwrap_or((option.trim(), "true"));
        config.set_option(key, value).unwrap();
    }
    config
}

fn create_job(arguments: &str) -> MemoryJob {
    MemoryJob::new(&parse_config(arguments)).unwrap()
}

fn create_generator() -> Generator {
    create_cpu_generator(Options::default())
}

fn create_fixture() -> CliFixture {
    let fixture = CliFixture::new();
    for name in ["wall.png", "detail.png", "base.png"] {
        let seed = u32::from(name.as_bytes()[0]);
        fixture.write_png(name, Size::new(30, 18), Channels::Grey, |x, y, _| (x * y + seed * x / 16) as u8);
    }
    fixture
}

/// Runs the program on `name`, and asserts that `input` gives the same files and the same record.
#[track_caller]
fn assert_same_files(fixture: &CliFixture, name: &str, input: MemoryInput, arguments: &str) {
    let record = fixture.run_json(&format!("{name} {arguments} --overwrite --backend cpu"));
    let contents = LINKED_NAMES.map(|name| fixture.read_file(name));
    let linked_inputs = [0, 1].map(|index| MemoryInput::from_bytes(LINKED_NAMES[index], &contents[index]));
    let job = MemoryJob::with_linked_inputs(&parse_config(arguments), &linked_inputs).unwrap();
    let EncodedFiles { files, report, .. } =
        job.with_statistics(Statistics::Full).encode(&create_generator(), input).unwrap();

    let names: serde_json::Value = files.iter().map(|file| file.name.to_str()).collect();
    assert_eq!(names, record["outputs"], "{arguments}");
    for file in files {
        assert!(file.bytes == fixture.read_file(&file.name), "{arguments}: {} differs", file.name.display());
    }
    for (key, value) in records::build_generation_record(&report, &OptionKeys).as_object().unwrap() {
        match key.as_str() {
            // The program renders their hints as flags.
            "notes" => assert_eq!(report.diagnostics.len(), record[key].as_array().unwrap().len(), "{arguments}"),
            _ => assert_eq!(*value, record[key], "{arguments}: {key}"),
        }
    }
}

#[test]
fn encoded_files_equal_the_programs() {
    let fixture = create_fixture();
    let (bytes, image) = (fixture.read_file("wall.png"), fixture.decode_file("wall.png").image);
    for arguments in [
        "",
        "--ext tga --green down",
        "--ext tiff --maps normal,height",
        "--ext exr --maps normal,height",
        "--ext astc --quality fast",
        "--ext ktx2 --zstd --size 50%,16x16 --maps normal,ao",
        "--ext dds --preset unreal --name T_{stem}_{suffix} --maps normal,orm",
        "--output result_dx.ktx2 --preset bevy",
        "--blend detail.png --maps normal,orm --metallic base.png --roughness-base base.png",
        "--pack height,1-ao,base.png:r",
    ] {
        assert_same_files(&fixture, "wall.png", MemoryInput::from_bytes("wall.png", &bytes), arguments);
        assert_same_files(&fixture, "wall.png", MemoryInput::from(&image).with_name("wall.png"), arguments);
    }
}

#[test]
fn name_gives_green_and_raw_format() {
    let fixture = create_fixture();
    fixture.write_png("flat_dx.png", Size::new(8, 8), Channels::Rgb, |_, _, channel| [128, 140, 254][channel]);
    fixture.write_file("dem.r16", Vec::from_iter((0..256u16).flat_map(|index| (index * 99).to_le_bytes())));
    for name in ["flat_dx.png", "dem.r16"] {
        assert_same_files(&fixture, name, MemoryInput::from_bytes(name, &fixture.read_file(name)), "");
    }
    let decoded = fixture.decode_file("flat_dx.png");
    assert_same_files(&fixture, "flat_dx.png", MemoryInput::from(&decoded.image).with_name("flat_dx.png"), "");
    assert_same_files(&fixture, "flat_dx.png", MemoryInput::from_decoded("flat_dx.png", decoded), "");
}

#[test]
fn sidecar_gives_the_georeference() {
    let fixture = create_fixture();
    let grid = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n1 2 3\n4 6 9\n";
    let projection = "Projection UTM\nZone 33\nDatum WGS84\nUnits METERS\n";
    fixture.write_file("dem.asc", grid);
    fixture.write_file("dem.prj", projection);
    let input = MemoryInput::from_bytes("dem.asc", grid.as_bytes());
    let (arguments, with_sidecar) =
        ("--ext tiff --maps normal,height", input.clone().with_sidecar("dem.prj", projection.as_bytes()));
    assert_same_files(&fixture, "dem.asc", with_sidecar, arguments);

    // The sidecar beside a file of that name is not read.
    let encoded = create_job(arguments).encode(&create_generator(), input.with_name(fixture.resolve_path("dem.asc")));
    assert!(encoded.unwrap().files[0].bytes != fixture.read_file("dem_normal.tif"));
}

#[test]
fn cube_map_keeps_its_layers() {
    let fixture = create_fixture();
    let settings = normalsmith::Settings { maps: vec![Map::Height], ..Default::default() };
    let face = generate_on_cpu(&create_terrain(16, 16, SampleType::U8), &settings).textures.remove(0).1;
    let shape = LayerShape { array_length: None, is_cube_map: true };
    let options = WriteOptions { container: Container::Dds, ..WriteOptions::default() };
    io::write_layers(fixture.resolve_path("sky.dds"), &LayeredTexture { shape, layers: vec![&face; 6] }, &options)
        .unwrap();
    let bytes = fixture.read_file("sky.dds");
    let input = MemoryInput::from_bytes("sky.dds", &bytes);
    assert_same_files(&fixture, "sky.dds", input.clone(), "--ext ktx2 --size 16,8 --maps normal,height");
    let (actual_shape, inspections) = Import::default().inspect(&create_generator(), input.clone()).unwrap();
    assert_eq!((actual_shape, inspections.len()), (shape, 6));
    assert!(create_job("").generate(&create_generator(), input).unwrap_err().to_string().starts_with("sky.dds: "));
}

/// Asserts that unaligned, padded buffers receive the rows of `MemoryJob::generate`, and nothing else.
#[track_caller]
fn assert_buffers_match(generator: &Generator, image: &Image, arguments: &str) {
    let job = create_job(arguments);
    let (expected, layouts) =
        (job.generate(generator, image).unwrap(), job.describe_maps(generator, image.view()).unwrap());
    let pad_levels = |map| {
        let texture = expected.get(map).unwrap();
        Vec::from_iter(texture.levels.iter().map(|level| {
            let row_bytes = level.bytes.len() / texture.format.compute_grid_size(level.size).height as usize;
            let rows = level.bytes.chunks(row_bytes).collect::<Vec<_>>().join(&[PADDING; 3][..]);
            (row_bytes + 3, [&[PADDING], &rows[..]].concat())
        }))
    };
    // The last of several maps has no buffer.
    let buffered = &layouts[..(layouts.len() - 1).max(1)];
    let expected_memory = Vec::from_iter(buffered.iter().map(|layout| pad_levels(layout.map)));
    let mut memory = expected_memory.clone();
    memory.iter_mut().flatten().for_each(|(_, bytes)| bytes.fill(PADDING));
    let mut buffers = Vec::from_iter(buffered.iter().zip(&mut memory).rev().map(|(layout, levels)| {
        assert_eq!(layout.level_count as usize, levels.len());
        let levels = levels.iter_mut().map(|(stride, bytes)| LevelBuffer { stride: *stride, bytes: &mut bytes[1..] });
        MapBuffer { map: layout.map, format: layout.format, size: layout.size, levels: levels.collect() }
    }));
    let actual = job.generate_into(generator, image.view(), &mut buffers).unwrap();
    assert!(memory == expected_memory, "{arguments}");
    assert_eq!((&actual.maps[..], actual.report), (&expected.maps[buffered.len()..], expected.report), "{arguments}");
}

#[test]
fn buffers_receive_the_maps() {
    let (image, cpu) = (create_terrain(44, 18, SampleType::F32), create_generator());
    let other_generators = list_other_generators().iter().map(|(_, generator)| generator);
    for generator in other_generators.take(2).chain([&cpu]) {
        for arguments in ["", "--maps normal,height,ao --ext tiff --bits 16", "--ext dds --maps normal,height,ao"] {
            assert_buffers_match(generator, &image, arguments);
        }
    }
    for arguments in [
        "--maps height,normal --ext exr --size 50%",
        "--cells 11x9 --maps normal,height,ao",
        "--cells 11x9 --ext dds --compress none",
        "--cells 20x16 --cell-margin 1 --cell-spacing 2",
    ] {
        assert_buffers_match(&cpu, &image, arguments);
    }
    for format in ["bc1", "bc3", "bc7", "astc", "eac", "uastc"] {
        assert_buffers_match(&cpu, &image, &format!("--ext ktx2 --quality fast --compress {format}"));
    }
}

#[test]
fn invalid_buffer_is_rejected() {
    let (image, generator, job) = (create_terrain(4, 2, SampleType::U8), create_generator(), create_job(""));
    let layout = job.describe_maps(&generator, image.view()).unwrap()[0];
    for (map, size, stride, byte_count, expected) in [
        (Map::Normal, Size::new(2, 4), 12, 48, "normal map: expected 4x2 Rgb U8, got 2x4 Rgb U8"),
        (Map::Normal, layout.size, 11, 48, "expected at least 12 bytes, got 11"),
        (Map::Normal, layout.size, 12, 23, "expected 24 bytes, got 23"),
        (Map::Normal, layout.size, usize::MAX, 48, "buffer too short"),
        (Map::Height, layout.size, 12, 48, "the height map is not among the job's maps"),
    ] {
        let mut bytes = vec![PADDING; byte_count];
        let buffer =
            MapBuffer { map, format: layout.format, size, levels: vec![LevelBuffer { stride, bytes: &mut bytes }] };
        let message = job.generate_into(&generator, image.view(), &mut [buffer]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert!(bytes.iter().all(|&byte| byte == PADDING));
    }
}

#[test]
fn invalid_job_is_rejected() {
    for option in ["tileset", "materials", "in-place"] {
        let message = MemoryJob::new(&parse_config(&format!("--{option}"))).unwrap_err().to_string();
        assert!(message.starts_with(&format!("invalid {option}: ")), "{message}");
    }
    let (image, generator) = (ImageView::new(Size::new(2, 2), Channels::Grey, &[0u8; 4]).unwrap(), create_generator());
    assert!(create_job("--max-pixels 3").generate(&generator, image).is_err());
    assert!(create_job("--maps normal,ao --output one.png").encode(&generator, image).is_err());
    assert!(create_job("--size 2,4").describe_maps(&generator, image).is_err());
    assert_eq!(create_job("").generate(&generator, image).unwrap().report.diagnostics, [Diagnostic::Flat]);
}
