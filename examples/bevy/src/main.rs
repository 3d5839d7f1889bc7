//! Renders three bumps offscreen, and asserts that each is lit from the light's direction, the upper left.
//!
//! The first normal map is generated on the GPU in every frame. The other two are BC5 files, which `.ci/bevy` writes
//! before it runs this example.
//!
//! Three metal quads follow. The first has a minified ORM map of ridges, and must look like the second, which has the
//! Toksvig roughness of those ridges, and unlike the third, which has their base roughness.

mod relief;

use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::image::ImageLoaderSettings;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::render::view::Tonemapping;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::window::ExitCondition;
use relief::Relief;

/// Width and height of each bump, in texels and in rendered pixels.
const BUMP_SIZE: u32 = 128;
const NORMAL_MAP_FILES: [&str; 2] = ["bump_normal.ktx2", "bump_normal.dds"];
/// The strength increases from 0 to `FINAL_STRENGTH` over this many frames.
const FRAME_COUNT: u32 = 30;
/// Equals the strength that `.ci/bevy` uses for the files.
const FINAL_STRENGTH: f64 = 30.0;
/// The bumps and the metal quads.
const QUAD_COUNT: u32 = 6;
/// The base roughness and the slope of the ridges that `.ci/bevy` writes.
const BASE_ROUGHNESS: f32 = 0.4;
const RIDGE_SLOPE: f32 = 0.4;

#[derive(Resource)]
struct SceneImages {
    render_target: Handle<Image>,
    file_maps: [Handle<Image>; 2],
    orm_map: Handle<Image>,
}

fn main() -> AppExit {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(AssetPlugin { file_path: "target/assets".into(), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
    App::new()
        .add_plugins((plugins, ScheduleRunnerPlugin::run_loop(Duration::from_millis(16)), relief::plugin))
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, animate_strength)
        .run()
}

fn spawn_scene(mut commands: Commands, assets: Res<AssetServer>, mut images: ResMut<Assets<Image>>) -> Result {
    let mut normals = Image::new_target_texture(BUMP_SIZE, BUMP_SIZE, TextureFormat::Rgba8Unorm, None);
    normals.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
    let normals = images.add(normals);
    let disable_srgb = |settings: &mut ImageLoaderSettings| settings.is_srgb = false;
    let file_maps: [Handle<Image>; 2] =
        NORMAL_MAP_FILES.map(|name| assets.load_builder().with_settings(disable_srgb).load(name));

    let quad = assets.add(Mesh::from(Rectangle::new(1.0, 1.0)).with_generated_tangents()?);
    for (x, map) in [(-2.5, &normals), (-1.5, &file_maps[0]), (-0.5, &file_maps[1])] {
        let material =
            StandardMaterial { normal_map_texture: Some(map.clone()), perceptual_roughness: 1.0, ..default() };
        commands.spawn((Mesh3d(quad.clone()), MeshMaterial3d(assets.add(material)), Transform::from_xyz(x, 0.0, 0.0)));
    }
    let orm_map: Handle<Image> = assets.load_builder().with_settings(disable_srgb).load("ridges_orm.ktx2");
    let minified_roughness = (BASE_ROUGHNESS.powi(4) + 2.0 * (RIDGE_SLOPE.hypot(1.0) - 1.0)).powf(0.25);
    for (x, perceptual_roughness, metallic_roughness_texture) in
        [(0.5, 1.0, Some(orm_map.clone())), (1.5, minified_roughness, None), (2.5, BASE_ROUGHNESS, None)]
    {
        let material =
            StandardMaterial { metallic: 1.0, perceptual_roughness, metallic_roughness_texture, ..default() };
        commands.spawn((Mesh3d(quad.clone()), MeshMaterial3d(assets.add(material)), Transform::from_xyz(x, 0.0, 0.0)));
    }
    let light = DirectionalLight { illuminance: 2500.0, ..default() };
    commands.spawn((light, Transform::from_xyz(-1.0, 1.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));

    let render_target =
        images.add(Image::new_target_texture(QUAD_COUNT * BUMP_SIZE, BUMP_SIZE, TextureFormat::Rgba8UnormSrgb, None));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 1.0 };
    commands.spawn((
        Camera3d::default(),
        RenderTarget::from(render_target.clone()),
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }),
        Tonemapping::Linear,
        Transform::from_xyz(0.0, 0.0, 2.0),
    ));
    commands.insert_resource(Relief { heights: assets.load("bump.png"), normals, settings: default() });
    commands.insert_resource(SceneImages { render_target, file_maps, orm_map });
    Ok(())
}

fn animate_strength(
    mut commands: Commands,
    mut relief: ResMut<Relief>,
    (scene, assets): (Res<SceneImages>, Res<AssetServer>),
    mut frame_index: Local<u32>,
) {
    let load_states =
        || scene.file_maps.iter().chain([&relief.heights, &scene.orm_map]).map(|image| assets.load_state(image));
    assert!(
        !load_states().any(|state| state.is_failed()),
        "failed to load an asset; run .ci/bevy to generate the assets"
    );
    *frame_index += u32::from(load_states().all(|state| state.is_loaded()));
    relief.settings.strength =
        (FINAL_STRENGTH * f64::from(FRAME_COUNT.min(*frame_index)) / f64::from(FRAME_COUNT)).into();
    if *frame_index == FRAME_COUNT {
        commands
            .spawn(Screenshot::image(scene.render_target.clone()))
            .observe(save_to_disk("target/bumps.png"))
            .observe(verify_screenshot);
    }
}

fn verify_screenshot(
    screenshot: On<ScreenshotCaptured>,
    scene: Res<SceneImages>,
    images: Res<Assets<Image>>,
    mut exit: MessageWriter<AppExit>,
) {
    for handle in &scene.file_maps {
        let descriptor = &images.get(handle).expect("the asset is loaded").texture_descriptor;
        assert_eq!((descriptor.format, descriptor.mip_level_count), (TextureFormat::Bc5RgUnorm, BUMP_SIZE.ilog2() + 1));
    }
    // Luminance of a bump's left, right, upper and lower slope.
    let sample_slopes = |bump_index: u32| {
        [(1, 2), (3, 2), (2, 1), (2, 3)].map(|(x, y)| {
            screenshot
                .image
                .get_color_at(bump_index * BUMP_SIZE + x * BUMP_SIZE / 4, y * BUMP_SIZE / 4)
                .expect("the pixel is in bounds")
                .luminance()
        })
    };
    for (bump_index, name) in (0..).zip(["generated on Bevy's device"].iter().chain(&NORMAL_MAP_FILES)) {
        let luminances @ [left, right, upper, lower] = sample_slopes(bump_index);
        println!("{name}: left {left:.2}, right {right:.2}, upper {upper:.2}, lower {lower:.2}");
        assert!(left > 2.0 * right && upper > 2.0 * lower, "{name} is lit from the wrong side");
        assert!(
            luminances.iter().zip(sample_slopes(0)).all(|(actual, expected)| (actual - expected).abs() < 0.02),
            "{name} differs in luminance from the generated map by 0.02 or more"
        );
    }
    let [mapped, minified, base] = [3, 4, 5].map(|quad_index| sample_slopes(quad_index)[0]);
    println!("ORM map {mapped:.3}, Toksvig roughness {minified:.3}, base roughness {base:.3}");
    assert!((mapped - minified).abs() < 0.25 * (base - minified).abs(), "the ORM map lacks the Toksvig roughness");
    exit.write(AppExit::Success);
}
