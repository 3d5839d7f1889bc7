//! The brushes, the layers' files, and undo.

use std::fs;

use normalsmith::{Channels, HeightLayer, Image, Map, Size};

use super::{StudioFixture, get_sample_path};
use crate::state::{Brush, BrushMode, LayerKind};

const SIZE: Size = Size::new(100, 70);

/// A hard brush that raises by 3 pixels.
fn create_brush(mode: BrushMode) -> Brush {
    Brush { mode, radius: 6.0, depth: 0.5, hardness: 1.0, ..Brush::default() }
}

fn create_fixture(compute_height: impl Fn(u32, u32) -> u8) -> StudioFixture {
    let samples: Vec<_> = (0..7000).map(|index| compute_height(index % 100, index / 100)).collect();
    StudioFixture::with_image(Image::new(SIZE, Channels::Grey, samples).unwrap())
}

/// The height layer at a texel, in pixels.
fn get_offset(fixture: &StudioFixture, (x, y): (u32, u32)) -> f32 {
    let code = fixture.clone_layer(LayerKind::Height).unwrap().view().texel(x, y)[0] * 65535.0;
    (code.round() - f32::from(HeightLayer::ZERO_CODE)) / f32::from(HeightLayer::CODES_PER_PIXEL)
}

fn get_motion(fixture: &StudioFixture, x: usize, y: u32) -> [u8; 3] {
    fixture.clone_layer(LayerKind::Animation).unwrap().view().row(y).as_chunks().0[x]
}

fn generate_normals(fixture: &StudioFixture) -> Image {
    let studio = &fixture.studio;
    let maps = studio.generator.generate(&*studio.document.image, &studio.build_preview_settings(Map::Normal)).unwrap();
    normalsmith::io::decode_blocks(maps.normal()).unwrap()
}

/// The largest distance of x or y from flat along `columns` of row `y`, in 8-bit codes.
fn measure_max_tilt(normals: &Image, columns: std::ops::Range<u32>, y: u32) -> f32 {
    let components = columns.flat_map(|x| normals.view().texel(x, y).into_iter().take(2));
    components.map(|value| (255.0 * value - 127.5).abs()).fold(0.0, f32::max)
}

#[test]
fn stroke_wraps_and_does_not_accumulate() {
    let mut fixture = create_fixture(|_, _| 100);
    fixture.paint_stroke(create_brush(BrushMode::Raise), &[[80.0, 2.0], [1.0, 2.0], [80.0, 2.0], [1.0, 2.0]]);
    let offsets = [(40, 2), (64, 2), (98, 2), (40, 68), (40, 9), (90, 2)].map(|coord| get_offset(&fixture, coord));
    assert_eq!(offsets, [3.0, 3.0, 3.0, 3.0, 0.0, 0.0]);
}

#[test]
fn painting_keeps_the_input_and_erasing_restores_the_height() {
    let mut fixture = StudioFixture::with_noise_image();
    let input = fixture.clone_image();
    fixture.paint_stroke(create_brush(BrushMode::Raise), &[[20.0, 20.0]]);
    fixture.paint_stroke(create_brush(BrushMode::Lower), &[[50.0, 20.0], [70.0, 20.0]]);
    fixture.paint_stroke(create_brush(BrushMode::Erase), &[[70.0, 20.0]]);
    assert_eq!([(20, 20), (50, 20), (70, 20)].map(|coord| get_offset(&fixture, coord)), [3.0, -3.0, 0.0]);
    assert!(fixture.clone_image() == input);
}

#[test]
fn raised_stroke_is_a_smooth_ridge_even_if_the_height_is_inverted() {
    let mut fixture = create_fixture(|_, _| 255);
    fixture.config().invert = true;
    // Uneven steps, as a pointer makes them.
    let coords: Vec<_> = [5.0, 6.0, 9.0, 30.0, 31.0, 55.0, 56.0, 57.0, 95.0].map(|x| [x, 35.0]).into();
    fixture.paint_stroke(Brush::default(), &coords);
    let normals = generate_normals(&fixture);
    let [above, below] = [25, 44].map(|y| normals.view().texel(50, y));
    assert!(above[1] > 0.7 && below[1] < 0.3, "{above:?} {below:?}");
    assert!((30..70).all(|x| normals.view().texel(x, 25) == above));
}

#[test]
fn flatten_levels_a_slope_and_smooth_removes_noise() {
    let brush = |mode| Brush { radius: 16.0, ..create_brush(mode) };
    let slope: fn(u32, u32) -> u8 = |x, _| 2 * x as u8;
    for (mode, compute_height) in
        [(BrushMode::Flatten, slope), (BrushMode::Smooth, |x, y| 90 + 20 * ((x / 2 + y / 2) % 2) as u8)]
    {
        let mut fixture = create_fixture(compute_height);
        fixture.config().set_explicit_strength(Some(40.0.into()));
        assert!(measure_max_tilt(&generate_normals(&fixture), 40..60, 35) > 30.0);
        fixture.paint_stroke(brush(mode), &[[30.0, 35.0], [70.0, 35.0]]);
        let tilt = measure_max_tilt(&generate_normals(&fixture), 40..60, 35);
        assert!(tilt < 2.0, "{mode:?}: {tilt}");
    }
}

#[test]
fn flow_travels_along_the_stroke() {
    for direction in [1, -1] {
        let mut fixture = create_fixture(|_, y| 3 * y as u8);
        fixture.config().set_explicit_strength(Some(80.0.into()));
        let brush = Brush { wavelength: 4.0, frequency: 1.0, ..create_brush(BrushMode::Flow) };
        fixture.paint_stroke(brush, &[-40, -10, 15, 40].map(|offset| [(50 + direction * offset) as f32, 35.0]));
        assert_eq!((&get_motion(&fixture, 50, 35)[..2], get_motion(&fixture, 50, 10)), (&[255, 102][..], [0, 102, 0]));
        let [first, second] = [0.0, 0.25].map(|time| {
            fixture.studio.animation_player.time = time;
            generate_normals(&fixture)
        });
        // A quarter of a cycle moves the wave by a quarter of its length of 24 texels.
        let get_green = |normals: &Image, x: i32| normals.view().texel(x as u32, 35)[1];
        assert!((25..75).all(|x| (get_green(&first, x) - get_green(&second, x + 6 * direction)).abs() < 0.02));
        assert!((25..75).any(|x| (get_green(&first, x) - get_green(&second, x)).abs() > 0.1));
    }
}

#[test]
fn each_motion_brush_paints_only_its_channel() {
    let mut fixture = create_fixture(|_, _| 100);
    let steps = [
        (BrushMode::Amplitude, [153, 102, 0]),
        (BrushMode::Frequency, [153, 204, 0]),
        (BrushMode::Phase, [153, 204, 32]),
        (BrushMode::EraseMotion, [0, 204, 32]),
    ];
    for (mode, expected) in steps {
        fixture
            .paint_stroke(Brush { amplitude: 0.6, frequency: 2.0, phase: 0.25, ..create_brush(mode) }, &[[20.0, 20.0]]);
        assert_eq!(get_motion(&fixture, 20, 20), expected);
    }
}

#[test]
fn loaded_animation_map_is_stretched_by_the_first_stroke_and_saved_to_a_new_file() {
    let mut fixture = StudioFixture::with_noise_image();
    let path = fixture.join_path("ripple.png");
    fs::copy(get_sample_path("ripple.png"), &path).unwrap();
    fixture.studio.load_layer(LayerKind::Animation, Some(&path));
    fixture.wait_until_idle();
    let expected = fixture.clone_layer(LayerKind::Animation).unwrap().view().texel(0, 0)[1];
    fixture.paint_stroke(create_brush(BrushMode::Flow), &[[50.0, 30.0], [80.0, 30.0]]);
    assert!((f32::from(get_motion(&fixture, 0, 0)[1]) - 255.0 * expected).abs() < 1.0);
    fixture.studio.save();
    fixture.wait_until_idle();
    let saved = normalsmith::batch::Import::default().load_texture(fixture.join_path("noise_animation.png")).unwrap();
    assert!(Some(&*saved) == fixture.clone_layer(LayerKind::Animation).as_ref() && saved.size() == Size::new(128, 64));
    assert!(fs::read(path).unwrap() == fs::read(get_sample_path("ripple.png")).unwrap());
}

#[test]
fn layer_file_never_replaces_unsaved_strokes() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fixture.paint_test_stroke();
    fixture.studio.save();
    fixture.wait_until_idle();
    fixture.paint_test_stroke();
    let (painted, path) = (fixture.clone_layer(LayerKind::Height), fixture.join_path("hills_layer.png"));
    fixture.studio.load_layer(LayerKind::Height, None);
    assert!(fixture.expect_error_message().contains("unsaved strokes"));
    fs::copy(get_sample_path("hills.png"), &path).unwrap();
    fixture.wait_until(|studio| studio.document.layers.get_path(LayerKind::Height).is_none());
    assert!(fixture.clone_layer(LayerKind::Height) == painted);
    fixture.studio.save();
    fixture.wait_until_idle();
    assert_eq!(
        fixture.studio.document.layers.get_path(LayerKind::Height),
        Some(fixture.join_path("hills_layer_2.png"))
    );
}

#[test]
fn height_layer_option_loads_the_layer_or_reports_its_size() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fixture.config().height_layer = Some(get_sample_path("wall.png"));
    fixture.wait_until_idle();
    assert!(fixture.expect_error_message().contains("expected the input's size"), "{}", fixture.expect_error_message());
    fixture.config().height_layer = Some(get_sample_path("hills.png"));
    fixture.wait_until_idle();
    assert!(fixture.studio.format_command_line().unwrap().contains("--height-layer"));
    assert!(fixture.clone_layer(LayerKind::Height).is_some() && !fixture.studio.document.needs_saving());
}

#[test]
fn undo_and_redo_restore_every_revision_of_both_layers() {
    let mut fixture = StudioFixture::with_noise_image();
    let clone_layers = |fixture: &StudioFixture| LayerKind::ALL.map(|kind| fixture.clone_layer(kind));
    let mut revisions = vec![clone_layers(&fixture)];
    for mode in [BrushMode::Raise, BrushMode::Flow, BrushMode::Smooth] {
        fixture.paint_stroke(create_brush(mode), &[[5.0, 5.0], [250.0, 200.0]]);
        revisions.push(clone_layers(&fixture));
    }
    fixture.drag_brush(Brush::default(), &[[60.0, 9.0], [90.0, 9.0]]);
    fixture.studio.document.layers.cancel_stroke();
    assert!(clone_layers(&fixture) == revisions[3]);
    assert!(revisions.windows(2).all(|pair| pair[0] != pair[1]));
    for index in [2, 1, 0, 0] {
        fixture.studio.undo();
        assert!(clone_layers(&fixture) == revisions[index]);
    }
    assert!(!fixture.studio.document.needs_saving());
    for revision in &revisions[1..3] {
        fixture.studio.redo();
        assert!(clone_layers(&fixture) == *revision);
    }
    fixture.paint_test_stroke();
    assert!(!fixture.studio.can_redo());
}
