//! Texture arrays and cube maps as inputs.

use normalsmith::io::{self, Container, DecodedLayers, ReadOptions, WriteOptions};
use normalsmith::{Channels, Depth, Format, LayerShape, LayeredTexture, Layout, SampleType, Size, Storage, Texture};

use super::CliFixture;
use crate::support::{create_terrain, generate_on_cpu};

const CUBE_MAP: LayerShape = LayerShape { array_length: None, is_cube_map: true };
const SIZE: Size = Size::new(32, 32);

fn write_layers(fixture: &CliFixture, name: &str, shape: LayerShape, layers: &[Texture]) {
    let path = fixture.resolve_path(name);
    let options = WriteOptions { container: Container::from_path(&path).unwrap(), ..WriteOptions::default() };
    io::write_layers(path, &LayeredTexture { shape, layers: layers.iter().collect() }, &options).unwrap();
}

fn write_array(fixture: &CliFixture, name: &str, layers: &[Texture]) {
    write_layers(fixture, name, LayerShape { array_length: Some(layers.len() as u32), is_cube_map: false }, layers);
}

fn read_layers(fixture: &CliFixture, name: &str) -> DecodedLayers {
    io::read_layers(fixture.resolve_path(name), &ReadOptions::default()).unwrap()
}

/// `get_texel` returns the bytes of the texel in a column.
fn create_layer(channels: Channels, sample: SampleType, get_texel: impl Fn(u8) -> Vec<u8>) -> Texture {
    let mut texture = Texture::new(Format::Plain(Layout::new(channels, sample)), SIZE, 1);
    texture.levels[0].bytes = (0..32).flat_map(get_texel).collect::<Vec<_>>().repeat(32);
    texture
}

fn create_ramps(count: u8) -> Vec<Texture> {
    (1..=count).map(|step| create_layer(Channels::Grey, SampleType::U8, |x| vec![x * step])).collect()
}

#[test]
fn each_layer_gets_the_maps_of_a_single_image() {
    let (fixture, layers) = (CliFixture::new(), create_ramps(3));
    write_array(&fixture, "array.dds", &layers);
    let command = "array.dds --maps normal,height --size 32x32,16x16 --ext ktx2 -o out/";
    fixture.run(command);
    for (index, layer) in layers.into_iter().enumerate() {
        write_layers(&fixture, &format!("{index}.dds"), LayerShape::default(), &[layer]);
        fixture.run(&command.replace("array", &index.to_string()));
        let names = fixture.list_files("out");
        let suffixes: Vec<_> = names.split(' ').filter_map(|name| Some(name.split_once("array")?.1)).collect();
        assert_eq!(suffixes.len(), 4);
        for suffix in suffixes {
            let actual = read_layers(&fixture, &format!("out/array{suffix}"));
            assert!(
                actual.layers.len() == 3
                    && actual.layers[index] == fixture.decode_file(&format!("out/{index}{suffix}"))
            );
        }
    }
    let report = fixture.run_json(command);
    assert_eq!(report["unchanged"], report["outputs"]);
}

#[test]
fn output_that_would_lose_layers_is_an_error() {
    let fixture = CliFixture::new();
    write_array(&fixture, "array.ktx2", &create_ramps(2));
    fixture.run_with_status(1, "array.ktx2").assert_stderr_contains("PNG cannot store an array of 2 layers");
    fixture
        .run_with_status(1, "array.ktx2 --ext ktx2 --preset threejs")
        .assert_stderr_contains("threejs cannot load an array");
    assert_eq!(fixture.list_files(""), "array.ktx2");
}

#[test]
fn ambiguous_layer_takes_the_green_of_the_others() {
    let fixture = CliFixture::new();
    let settings = normalsmith::Settings { green: normalsmith::Green::Down, ..Default::default() };
    let hills = generate_on_cpu(&create_terrain(32, 32, SampleType::U16), &settings).normal().clone();
    let slope = create_layer(Channels::Rgb, SampleType::U8, |_| vec![128, 140, 254]);
    write_array(&fixture, "array.dds", &[slope, hills]);
    fixture.run("array.dds -o out.dds --compress none");
    assert_eq!(read_layers(&fixture, "out.dds").layers[0].image.view().row(0)[..3], [128, 115, 254]);
}

#[test]
fn blank_layer_among_normal_maps_takes_their_depth() {
    let fixture = CliFixture::new();
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let settings = normalsmith::Settings { storage, ..Default::default() };
    let hills = generate_on_cpu(&create_terrain(32, 32, SampleType::U16), &settings).normal().clone();
    let blank = create_layer(Channels::Rgb, SampleType::U16, |_| vec![0; 6]);
    write_array(&fixture, "array.ktx2", &[blank, hills.clone()]);
    let output = fixture.run("array.ktx2 --ext ktx2 --compress none --maps normal,height,ao");
    assert!(!output.stderr.contains("flat"), "{}", output.stderr);
    let normals = read_layers(&fixture, "array_normal.ktx2").layers;
    assert_eq!(normals[0].image.view().row(0)[..6], [32768, 32768, u16::MAX].map(u16::to_ne_bytes).concat());
    assert_eq!(normals[1].image.view().texel(9, 9), hills.view().unwrap().texel(9, 9));
    assert_eq!(read_layers(&fixture, "array_ao.ktx2").layers[1].image.layout().sample, SampleType::U8);
}

#[test]
fn cube_map_faces_share_a_height_range() {
    let fixture = CliFixture::new();
    let create_face = |face: u8| {
        create_layer(Channels::Grey, SampleType::F32, |x| (10.0 * f32::from(face + x / 31)).to_ne_bytes().into())
    };
    write_layers(&fixture, "planet.ktx2", CUBE_MAP, &[0, 1, 2, 3, 4, 5].map(create_face));
    fixture.run("planet.ktx2 --maps height -o out.dds").assert_stderr_contains("60");
    let output = read_layers(&fixture, "out.dds");
    let heights: Vec<_> = output.layers.iter().map(|face| (60.0 * face.image.view().texel(0, 0)[0]).round()).collect();
    assert_eq!((output.shape, heights), (CUBE_MAP, vec![0.0, 10.0, 20.0, 30.0, 40.0, 50.0]));
}

#[test]
fn inspect_reports_every_layer() {
    let fixture = CliFixture::with_ramps("wall.png");
    write_layers(&fixture, "sky.dds", CUBE_MAP, &create_ramps(6));
    let lines = fixture.run("inspect . --json").parse_json_lines();
    let layers: Vec<_> = lines.iter().map(|line| line["layer"].as_u64()).collect();
    assert_eq!(layers, [Some(0), Some(1), Some(2), Some(3), Some(4), Some(5), None]);
    assert!(lines[5]["layer_count"] == 6 && lines[5]["cube_map"] == true && lines[5]["kind"] == "height");
    let text = fixture.run("inspect .").stdout;
    assert!(text.contains("layer 5 of a cube map") && text.contains("2 files"), "{text}");
}
