//! An invalid texture returns an error that names the fix. An uncaught wgpu error would panic.

use normalsmith::engine::Binding;
use normalsmith::wgpu::TextureFormat::*;
use normalsmith::wgpu::{self, Features, TextureUsages};
use normalsmith::{Alpha, Edge, Map, Result, SampleType, Settings, Size};

use super::fixture::{create_fixtures, for_each_device, resolve_on_cpu};
use crate::support::create_terrain;

const SIZE: Size = Size::new(16, 8);
const SAMPLED: TextureUsages = TextureUsages::TEXTURE_BINDING;
const STORAGE: TextureUsages = TextureUsages::STORAGE_BINDING;

#[track_caller]
fn assert_error_contains<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("expected an error").to_string();
    assert!(message.contains(expected), "`{expected}` is not in: {message}");
}

#[test]
fn bind_rejects_invalid_source() {
    for_each_device(|fixture| {
        let target = fixture.create_texture(SIZE, 1, Rgba8Unorm, STORAGE | SAMPLED);
        let bind =
            |binding: Binding, settings| fixture.pipelines.bind(&binding.target(Map::Normal, &target), &settings);
        let create_source = |format, usage| Binding::new(&fixture.create_texture(SIZE, 1, format, usage));
        let default_settings = Settings::default;
        assert_error_contains(
            bind(create_source(R8Unorm, TextureUsages::COPY_DST), default_settings()),
            "add `TEXTURE_BINDING`",
        );
        assert_error_contains(
            bind(create_source(Rgb10a2Unorm, SAMPLED), default_settings()),
            "is Rgb10a2Unorm; use R, Rg or Rgba",
        );
        assert_error_contains(bind(create_source(Depth32Float, SAMPLED), default_settings()), "is Depth32Float; use");
        assert_error_contains(
            bind(create_source(R32Float, SAMPLED), default_settings()),
            "set its lowest and highest height",
        );
        assert_error_contains(bind(Binding::new(&target), default_settings()), "a texture of its own");
        let mut atlas = Settings { cells: Some(Size::new(8, 8)), ..default_settings() };
        let resolved_atlas = resolve_on_cpu(&create_terrain(16, 8, SampleType::U8), &atlas);
        assert_error_contains(
            bind(create_source(R8Unorm, SAMPLED).resolved(&resolved_atlas), atlas.clone()),
            "detect_cell_edges",
        );
        atlas.shaping.seamless = true;
        assert_error_contains(bind(create_source(R8Unorm, SAMPLED), atlas), "each cell");
        assert_error_contains(
            bind(create_source(R8Unorm, SAMPLED).largest_blur(257.0), default_settings()),
            "largest_blur",
        );
        let resolved_16_bit = resolve_on_cpu(&create_terrain(16, 8, SampleType::U16), &default_settings());
        assert_error_contains(
            bind(create_source(R8Unorm, SAMPLED).resolved(&resolved_16_bit), default_settings()),
            "resolve the image that the texture holds",
        );
    });
}

#[test]
fn bind_rejects_invalid_target() {
    for_each_device(|fixture| {
        let (binding, settings) =
            (Binding::new(&fixture.create_texture(SIZE, 1, R8Unorm, SAMPLED)), Settings::default());
        let bind = |size, levels, format, usage| {
            let target = fixture.create_texture(size, levels, format, usage);
            fixture.pipelines.bind(&binding.clone().target(Map::Normal, &target), &settings)
        };
        assert_error_contains(fixture.pipelines.bind(&binding, &settings), "`Binding::target`");
        assert_error_contains(bind(Size::new(16, 9), 1, Rgba8Unorm, STORAGE), "is 16x9; expected 16x8");
        assert_error_contains(
            bind(SIZE, 1, Rg8Unorm, TextureUsages::COPY_DST),
            "is Rg8Unorm, but the settings produce Rgba8Unorm",
        );
        assert_error_contains(bind(SIZE, 1, Rgba16Float, STORAGE), "is Rgba16Float, but");
        assert_error_contains(bind(SIZE, 2, Rgba8Unorm, STORAGE), "set `storage.mips`");
        assert_error_contains(bind(SIZE, 1, Rgba8Unorm, SAMPLED), "add `STORAGE_BINDING`");
        assert_error_contains(bind(SIZE, 1, Rgba8UnormSrgb, SAMPLED), "add `COPY_DST`");

        let mut job = bind(SIZE, 1, Rgba8Unorm, STORAGE).unwrap();
        assert_error_contains(fixture.submit(|encoder| job.read_back(encoder, Map::Normal)), "add `COPY_SRC`");
    });
}

#[test]
fn device_with_128_invocations_runs_every_map() {
    let limits = wgpu::Limits {
        max_compute_invocations_per_workgroup: 128,
        max_compute_workgroup_size_x: 128,
        max_compute_workgroup_size_y: 128,
        ..Default::default()
    };
    let (image, settings) = (
        create_terrain(32, 32, SampleType::U8),
        Settings { maps: Map::ALL.to_vec(), blur: 1.0.into(), ..Settings::default() },
    );
    for fixture in create_fixtures(wgpu::Features::empty(), &limits) {
        let mut bound = fixture.bind_job(&image, &settings, None);
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &image, &settings);
    }
}

#[test]
fn bind_rejects_jobs_beyond_device_limits() {
    for fixture in
        create_fixtures(Features::empty(), &wgpu::Limits { max_texture_dimension_2d: 64, ..Default::default() })
    {
        assert_error_contains(
            fixture.pipelines.create_source(&create_terrain(65, 2, SampleType::U8)),
            "`max_texture_dimension_2d` is 64",
        );
        // The nodata mask has a margin.
        let (alpha, edge) = (Some(Alpha::Mask), [Some(Edge::Extend); 2]);
        let settings = Settings { alpha, edge, blur: 2.0.into(), ..Settings::default() };
        let [source, target] =
            [SAMPLED, STORAGE].map(|usage| fixture.create_texture(Size::new(64, 64), 1, Rgba8Unorm, usage));
        let binding = Binding::new(&source).target(Map::Normal, &target);
        assert_error_contains(
            fixture.pipelines.bind(&binding, &settings),
            "request a higher limit, or use a smaller source or blur",
        );
    }
    for fixture in create_fixtures(Features::empty(), &wgpu::Limits::downlevel_webgl2_defaults()) {
        let binding = Binding::new(&fixture.create_texture(SIZE, 1, R8Unorm, SAMPLED));
        assert_error_contains(fixture.pipelines.bind(&binding, &Settings::default()), "request at least 128");
    }
}
