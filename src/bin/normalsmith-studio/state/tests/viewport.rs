//! Pictures of the viewport, rendered without a window.

use normalsmith::config::NumberOrPath;
use normalsmith::{BlockFormat, Channels, Green, Image, Map, Size, Swizzle};

use super::StudioFixture;
use super::preview::PreviewFixture;
use crate::render::{Content, Material, Model, Pane, Projection, Scene, SceneRenderer, Shape};
use crate::state::{PaneContent, PreviewCompression};

/// The side of the test images and of the pictures.
const SIDE: u32 = 64;
const FLAT: Projection = Projection::Flat { origin: [0.0; 2], size: [SIDE as f32; 2], is_tiled: false };

struct ViewportFixture {
    harness: PreviewFixture,
    renderer: SceneRenderer,
    compression: PreviewCompression,
    light: [f64; 2],
    min_mip_level: u32,
}

struct Picture(Vec<u8>);

impl Picture {
    /// The color at an offset to the right and down from the center.
    fn get_color(&self, [x, y]: [i32; 2]) -> [u8; 3] {
        let index = (SIDE as i32 / 2 + y) * SIDE as i32 + SIDE as i32 / 2 + x;
        self.0[4 * index as usize..][..3].try_into().unwrap()
    }

    fn compute_mean_difference(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / self.0.len() as f64
    }
}

fn create_image<const N: usize>(channels: Channels, compute_texel: impl Fn(f32, f32) -> [u8; N]) -> Image {
    let to_offset = |coord: u32| coord as f32 + 0.5 - SIDE as f32 / 2.0;
    let samples = (0..SIDE * SIDE).flat_map(|index| compute_texel(to_offset(index % SIDE), to_offset(index / SIDE)));
    Image::new(Size::new(SIDE, SIDE), channels, samples.collect::<Vec<_>>()).unwrap()
}

/// A smooth bump in the middle.
fn create_bump() -> Image {
    create_image(Channels::Grey, |x, y| [(255.0 * (-(x * x + y * y) / 200.0).exp()) as u8])
}

/// `shape` with the middle of a tile facing the camera.
fn face_camera(shape: Shape, displacement: f32) -> Projection {
    Projection::Perspective {
        model: Model { rotation: [0.0; 2], displacement, ..Model::new(shape) },
        aspect_ratio: 1.0,
    }
}

impl ViewportFixture {
    fn new(image: Image) -> Self {
        let mut harness = PreviewFixture::new(StudioFixture::with_image(image));
        harness.fixture.config().set_explicit_strength(Some(10.0.into()));
        let renderer = SceneRenderer::new(&harness.device, &harness.queue);
        Self { harness, renderer, compression: PreviewCompression::Off, light: [135.0, 30.0], min_mip_level: 0 }
    }

    fn draw_content(&mut self, projection: Projection, content: Content) -> Picture {
        let view = self.renderer.render(Scene {
            size: [SIDE; 2],
            pixels_per_point: 1.0,
            projection,
            light: self.light,
            min_mip_level: self.min_mip_level,
            panes: vec![Pane { columns: 0..SIDE, content }],
            texture_revision: self.harness.preview.revision,
        });
        Picture(self.harness.read_level(view.texture(), 0))
    }

    fn draw_material(&mut self, projection: Projection, has_normals: bool) -> Picture {
        let is_displaced = matches!(projection, Projection::Perspective { model, .. } if model.displacement > 0.0);
        self.harness.render(PaneContent::Material { is_displaced }, self.compression);
        let (source, maps) = (&self.harness.preview.source, self.harness.preview.panes.first());
        let mut maps = maps.cloned();
        maps.iter_mut().for_each(|maps| maps.textures.retain(|stored| has_normals || stored.map != Map::Normal));
        let material = Material {
            color: source.clone().filter(|source| source.has_color),
            coverage: source.clone().filter(|source| source.has_coverage),
            maps,
        };
        self.draw_content(projection, Content::Material(Box::new(material)))
    }

    /// Asserts that the bump is brighter than a flat surface on the side of the light, and darker on the other.
    fn assert_bump_faces_light(&mut self, projection: Projection, description: &str) {
        for (azimuth, offset) in [(0.0, [7, 0]), (90.0, [0, -7]), (180.0, [-7, 0]), (270.0, [0, 7])] {
            self.light = [azimuth, 30.0];
            let [bumpy, flat] = [true, false].map(|has_normals| self.draw_material(projection, has_normals));
            let [near_gain, far_gain] = [offset, offset.map(|coord| -coord)]
                .map(|offset| i32::from(bumpy.get_color(offset)[1]) - i32::from(flat.get_color(offset)[1]));
            assert!(near_gain > 8 && far_gain < -8, "{description} at azimuth {azimuth}: {near_gain}, {far_gain}");
        }
    }
}

#[test]
fn bumps_read_as_bumps_on_every_shape_in_every_encoding() {
    let mut viewport = ViewportFixture::new(create_bump());
    // Occlusion would darken both sides of the bump, and a highlight would hide its shading.
    let config = viewport.harness.fixture.config();
    (config.ao_depth, config.roughness_base) = (Some(0.0), NumberOrPath::Number(1.0));
    let projections = Shape::ALL.map(|(shape, name)| (face_camera(shape, 0.0), name));
    for green in [Green::Up, Green::Down] {
        viewport.harness.fixture.config().green = Some(green);
        for (projection, name) in projections.into_iter().chain([(FLAT, "flat")]) {
            viewport.assert_bump_faces_light(projection, &format!("{name}, {green:?}"));
        }
    }
    let swizzles = [Swizzle::XY, Swizzle::YX, Swizzle::XYZA, "xyzh".parse().unwrap()];
    for (index, swizzle) in swizzles.into_iter().chain(Swizzle::NAMED.map(|named| named.1)).enumerate() {
        for green in [Green::Up, Green::Down] {
            let config = viewport.harness.fixture.config();
            (config.swizzle, config.green, config.flip_x) = (Some(swizzle), Some(green), index % 2 == 1);
            viewport.assert_bump_faces_light(projections[index % 4].0, &format!("{swizzle}, {green:?}"));
        }
    }
}

#[test]
fn every_block_format_resembles_the_uncompressed_material_at_each_mip_level() {
    let mut viewport = ViewportFixture::new(create_bump());
    viewport.harness.fixture.config().quality = normalsmith::Quality::Fast;
    let draw_levels = |viewport: &mut ViewportFixture| {
        [0, 3].map(|level| {
            viewport.min_mip_level = level;
            viewport.draw_material(FLAT, true)
        })
    };
    let expected = draw_levels(&mut viewport);
    assert!(expected[0].compute_mean_difference(&expected[1]) > 2.0);
    // The device has no compression features, so these are decoded on the CPU.
    for &format in BlockFormat::ALL.iter().filter(|format| format.channel_count() > 1) {
        viewport.compression = PreviewCompression::Format(format);
        let actual = draw_levels(&mut viewport);
        let differences = [0, 1].map(|index| actual[index].compute_mean_difference(&expected[index]));
        assert!(differences[0] > 0.0 && differences[0] < 2.0 && differences[1] < 6.0, "{format:?}: {differences:?}");
        assert_eq!(viewport.harness.preview.panes[0].normal_format, Some(format));
    }
}

#[test]
fn sampled_blocks_resemble_decoded_blocks() {
    let mut viewport = ViewportFixture::new(create_bump());
    viewport.compression = PreviewCompression::Export;
    let decoded = viewport.draw_material(FLAT, true);
    viewport.harness = PreviewFixture::with_features(viewport.harness.fixture, crate::state::COMPRESSION_FEATURES);
    viewport.renderer = SceneRenderer::new(&viewport.harness.device, &viewport.harness.queue);
    assert!(viewport.draw_material(FLAT, true).compute_mean_difference(&decoded) < 0.5);
}

#[test]
fn every_packing_gives_the_same_material() {
    let mut viewport = ViewportFixture::new(create_bump());
    let config = viewport.harness.fixture.config();
    (config.metallic, config.roughness_base) = (NumberOrPath::Number(0.9), NumberOrPath::Number(0.3));
    let expected = viewport.draw_material(FLAT, true);
    viewport.compression = PreviewCompression::Format(BlockFormat::Astc4x4);
    for map in [Map::Normal, Map::Orm, Map::Mask] {
        viewport.harness.fixture.config().maps = vec![map];
        let difference = viewport.draw_material(FLAT, true).compute_mean_difference(&expected);
        assert!(difference < 3.0, "{map}: {difference}");
    }
}

#[test]
fn roughness_spreads_the_highlight_and_metal_tints_it() {
    let mut viewport = ViewportFixture::new(create_image(Channels::Rgb, |_, _| [200, 60, 20]));
    viewport.light = [0.0, 90.0];
    let [glossy, rough, metal] = [(0.3, 0.0), (1.0, 0.0), (0.7, 1.0)].map(|(roughness, metallic)| {
        let config = viewport.harness.fixture.config();
        (config.roughness_base, config.metallic) = (NumberOrPath::Number(roughness), NumberOrPath::Number(metallic));
        viewport.draw_material(face_camera(Shape::Sphere, 0.0), true)
    });
    let get_blue = |picture: &Picture, offset| i32::from(picture.get_color(offset)[2]);
    assert!(get_blue(&glossy, [0, 0]) > get_blue(&glossy, [-10, 10]) + 100);
    assert!(get_blue(&rough, [0, 0]) < get_blue(&rough, [-10, 10]) + 30);
    assert!(metal.get_color([0, 0])[0] > 200 && get_blue(&metal, [0, 0]) < 70, "{:?}", metal.get_color([0, 0]));
}

#[test]
fn source_shows_its_codes_and_a_lit_surface_keeps_its_color() {
    let image = create_image(Channels::Rgb, |x, y| [(4.0 * (x + 32.0)) as u8, (y + 32.0) as u8, 77]);
    let mut viewport = ViewportFixture::new(image.clone());
    viewport.harness.fixture.config().set_explicit_strength(Some(0.0.into()));
    let (lit, source) = (viewport.draw_material(FLAT, true), viewport.harness.preview.source.clone().unwrap());
    let picture = viewport.draw_content(FLAT, Content::Source(source));
    let expected = (0..SIDE).flat_map(|y| image.view().row(y).chunks(3));
    assert!(
        picture
            .0
            .chunks(4)
            .zip(expected)
            .all(|(actual, expected)| (0..3).all(|index| actual[index].abs_diff(expected[index]) <= 1))
    );
    let [actual, expected] = [&lit, &picture].map(|picture| picture.get_color([10, 30]));
    assert!((0..3).all(|index| actual[index].abs_diff(expected[index]) < 16), "{actual:?} for {expected:?}");
}

#[test]
fn sprite_lies_on_a_checkerboard() {
    let sprite =
        create_image(Channels::Rgba, |x, y| if x.hypot(y) < 14.0 { [220, 40, 40, 255] } else { [0, 255, 0, 0] });
    let mut viewport = ViewportFixture::new(sprite);
    for projection in [FLAT, face_camera(Shape::Plane, 0.0)] {
        let picture = viewport.draw_material(projection, true);
        let [center, first, second] = [[0, 0], [-17, -17], [-7, -17]].map(|offset| picture.get_color(offset));
        assert!(center[0] > 2 * center[1] && first != second && first[0] == first[1] && second[0] == second[1]);
        assert!(picture.0.chunks(4).all(|color| color[1] <= color[0]), "the transparent green must not bleed");
    }
}

#[test]
fn displacement_raises_the_bump_out_of_the_outline() {
    let mut viewport = ViewportFixture::new(create_bump());
    let [plain, displaced] = [0.0, 0.25].map(|displacement| {
        // The bump is on the right rim, facing the light.
        let model = Model {
            rotation: [std::f32::consts::FRAC_PI_2, 0.0],
            zoom: 0.8,
            displacement,
            ..Model::new(Shape::Sphere)
        };
        viewport.light = [0.0, 30.0];
        viewport.draw_material(Projection::Perspective { model, aspect_ratio: 1.0 }, true).get_color([24, 0])[0]
    });
    assert!(plain < 50 && displaced > 100, "{plain} {displaced}");
}
