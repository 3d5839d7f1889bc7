//! The ground scale of a GeoTIFF: units, ellipsoids, projections and transforms.

use serde_json::json;
use tiff::encoder::colortype::{Gray16, Gray32Float};
use tiff::tags::Tag;

use super::*;

#[track_caller]
fn assert_square_texel(file: &GeoTiff, expected: f64) {
    assert_texel_size(&file.create_fixture(), "dem.tif", [expected; 2]);
}

#[test]
fn epsg_codes_give_horizontal_and_vertical_units() {
    let create_file = |keys: &[[u16; 2]], origin| GeoTiff::new(&[&[[1024, 1]], keys].concat(), 10.0, origin);
    let long_island = [1_000_000.0, 200_000.0];
    assert_square_texel(&create_file(&[[3072, 2263]], long_island), 10.0);
    assert_square_texel(&create_file(&[[3072, 2263], [4096, 5703]], long_island), 10.0 * SURVEY_FOOT);
    assert_square_texel(&create_file(&[[3072, 2263], [4096, 5703], [4099, 9003]], long_island), 10.0);
    // A compound system in feet, and a system in Clarke's links.
    assert_square_texel(&create_file(&[[3072, 8767]], long_island), 10.0);
    assert_square_texel(&create_file(&[[3072, 30200], [4099, 9001]], [430_000.0, 325_000.0]), 2.011_662);
    assert_square_texel(&GeoTiff::new_utm(&[[4096, 6360]]), 10.0 / SURVEY_FOOT);
    // GeoTIFF 1.0's code for NAVD88.
    assert_square_texel(&GeoTiff::new_utm(&[[4096, 5103]]), 10.0);
    let user_unit = create_file(&[[3072, 32767], [3076, 32767], [4099, 9001]], [0.0; 2]);
    assert_square_texel(&user_unit.with_double_keys(&[(3077, 2.5)]), 25.0);
}

#[test]
fn band_unit_names_are_parsed() {
    let names = [("Meters", 1.0), ("cm", 0.01), ("US survey foot", SURVEY_FOOT), ("feet", 0.3048), ("m a.s.l.", 1.0)];
    for (name, metres) in names.into_iter().chain([("unknown", 1.0), ("fathoms", 1.8288)]) {
        assert_square_texel(&GeoTiff::new_utm(&[]).with_band_items(&[("unittype", name)]), 10.0 / metres);
    }
}

#[test]
fn band_scale_overrides_z_scale() {
    let mut file = GeoTiff::new_utm(&[[4096, 5703]]);
    file.double_tags[0].1[2] = 0.1;
    assert_square_texel(&file, 100.0);
    assert_square_texel(&file.with_band_items(&[("scale", "0.5")]), 20.0);

    let other_band = r#"<Item name="SCALE" sample="1" role="scale">0.5</Item>"#;
    assert_square_texel(&GeoTiff::new_utm(&[]).with_text(GDAL_METADATA, other_band), 10.0);
    let mut repeated_scale = GeoTiff::new_utm(&[]);
    repeated_scale.double_tags[0].1[2] = 10.0;
    assert_square_texel(&repeated_scale, 10.0);
}

#[test]
fn depths_and_negative_scales_point_downward() {
    assert_square_texel(&GeoTiff::new_utm(&[[4096, 5715]]), -10.0);
    assert_square_texel(&GeoTiff::new_utm(&[]).with_band_items(&[("scale", "-2")]), -5.0);
}

#[test]
fn ellipsoid_and_angular_unit_scale_a_geographic_grid() {
    let create_file = |keys: &[[u16; 2]]| GeoTiff::new(&[&[[1024, 2]], keys].concat(), 1e-4, [10.0, 0.0]);
    let to_metres = |radius: f64| radius * 1e-4f64.to_radians();
    let moon = create_file(&[[2048, 32767]]).with_double_keys(&[(2057, 1_737_400.0), (2058, 1_737_400.0)]);
    assert_square_texel(&moon, to_metres(1_737_400.0));
    let mars = create_file(&[[2048, 32767]]).with_double_keys(&[(2057, 3_396_190.0), (2059, 169.894)]);
    let meridian_radius = 3_376_200f64.powi(2) / 3_396_190.0;
    assert_texel_size(&mars.create_fixture(), "dem.tif", [3_396_190.0, meridian_radius].map(to_metres));
    // The authalic sphere of GRS 1980.
    assert_square_texel(&create_file(&[[2056, 7048]]), to_metres(6_371_007.0));
    // NTF (Paris) is in grads.
    let expected = compute_degree_lengths(0.0).map(|length| length * 0.9e-4);
    assert_texel_size(&create_file(&[[2048, 4807]]).create_fixture(), "dem.tif", expected);
}

#[test]
fn projection_scale_applies() {
    let [east, north] = compute_degree_lengths(60.0);
    let northing = 6_378_137.0 * 75f64.to_radians().tan().ln();
    let web_mercator = GeoTiff::new(&[[1024, 1], [3072, 3857]], 20.0, [1e6, northing]).create_fixture();
    assert_texel_size(&web_mercator, "dem.tif", [east, north / 2.0].map(|length| 20.0 * length / 111_319.49));
    // The scale of Antarctic Polar Stereographic at the pole.
    assert_square_texel(&GeoTiff::new(&[[1024, 1], [3072, 3031]], 10.0, [-40.0, 40.0]), 10.0 / 0.972_769);

    let create_on_sphere = |method: u16, keys: &[(u16, f64)], origin| {
        let file = GeoTiff::new(&[[1024, 1], [3072, 32767], [3075, method], [3076, 9001]], 10.0, origin);
        file.with_double_keys(&[&[(2057, 1e6), (2058, 1e6)], keys].concat())
    };
    let equirectangular = create_on_sphere(17, &[(3078, 30.0)], [0.0, 1e6 * 60f64.to_radians()]);
    assert_texel_size(&equirectangular.create_fixture(), "dem.tif", [5.0 / 30f64.to_radians().cos(), 10.0]);
    assert_square_texel(&create_on_sphere(7, &[(3078, 60.0)], [0.0; 2]), 20.0);
    assert_square_texel(&create_on_sphere(1, &[(3092, 0.8), (3082, 7e5)], [7e5, 0.0]), 12.5);
    // Half a radius from the pole, the scale is 1 + 1/16.
    assert_square_texel(&create_on_sphere(15, &[(3081, -90.0)], [3e5, 4e5]), 10.0 / 1.0625);
}

#[test]
fn geographic_grid_is_scaled_row_by_row() {
    let file = GeoTiff::new(GEOGRAPHIC, 0.5, [0.0, 90.0]).with_size(5, 360);
    let fixture = CliFixture::new();
    fixture.write_file("dem.tif", file.encode::<Gray32Float>(|x, y| (1000 * x + 3000 * y) as f32));
    for (y, row) in generate_slopes(&fixture, "dem.tif").iter().enumerate().take(358).skip(2) {
        let [east, north] = compute_degree_lengths(90.0 - 0.5 * (y as f64 + 0.5));
        assert_slopes_close(row[2], [2000.0 / east, 6000.0 / north]);
    }
}

#[test]
fn polar_grid_is_scaled_along_both_axes() {
    let file = GeoTiff::new(&[[1024, 1], [3075, 15], [3076, 9001]], 2e4, [-4e5, 4e5]).with_size(40, 40);
    let file = file.with_double_keys(&[(2057, 1e6), (3081, 90.0)]);
    let fixture = CliFixture::new();
    fixture.write_file("dem.tif", file.encode::<Gray32Float>(|x, y| (10_000 * x + 4000 * y) as f32));
    let slopes = generate_slopes(&fixture, "dem.tif");
    for [x, y] in [[0, 0], [20, 20], [39, 20], [20, 5]] {
        let distance = (x as f64 - 19.5).hypot(y as f64 - 19.5) * 0.02;
        assert_slopes_close(slopes[y][x], [0.5, 0.2].map(|slope| slope * (1.0 + distance * distance / 4.0)));
    }
}

#[test]
fn rotated_south_up_and_sheared_grids_keep_image_axes() {
    let create_file = |[xx, xy, yx, yy]: [f64; 4]| {
        let matrix = [[xx, xy, 0.0, 5e5], [yx, yy, 0.0, 4e6], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat();
        GeoTiff { double_tags: vec![(Tag::ModelTransformationTag, matrix)], ..GeoTiff::new_utm(&[]) }
    };
    assert_texel_size(&create_file([6.0, 16.0, 8.0, -12.0]).create_fixture(), "dem.tif", [10.0, 20.0]);
    assert_square_texel(&create_file([10.0, 0.0, 0.0, 10.0]), 10.0);
    // Each row starts 8 m further east, which alone would raise it by 4.
    assert_slopes_close(
        generate_slopes(&create_file([10.0, 8.0, 0.0, -10.0]).create_fixture(), "dem.tif")[3][3],
        [0.5, -0.2],
    );

    let control_points = [[0.0, 0.0], [8.0, 0.0], [0.0, 8.0], [5.0, 7.0]]
        .map(|[column, row]| [column, row, 0.0, 5e5 + 10.0 * column, 4e6 - 20.0 * row, 0.0]);
    let file = GeoTiff { double_tags: vec![(Tag::ModelTiepointTag, control_points.concat())], ..GeoTiff::new_utm(&[]) };
    assert_texel_size(&file.create_fixture(), "dem.tif", [10.0, 20.0]);
}

#[test]
fn unknown_scale_fails_until_strength_is_passed() {
    let create_projected = |keys: &[[u16; 2]]| GeoTiff::new(&[&[[1024, 1]], keys].concat(), 10.0, [5e5, 4e6]);
    for (file, expected) in [
        (create_projected(&[[3072, 1234]]), "unknown projected system code 1234"),
        (create_projected(&[[3076, 32767]]), "unknown horizontal unit code 32767"),
        (create_projected(&[[3076, 9036]]), "the height unit is missing"),
        (create_projected(&[[4099, 9002]]), "the grid unit is missing"),
        (create_projected(&[[3075, 25]]), "unknown projection method code 25"),
        (create_projected(&[[3072, 54042]]), "unsupported coordinate system"),
        (GeoTiff::new_utm(&[[4096, 1234]]), "unknown vertical system code 1234"),
        (GeoTiff::new_utm(&[[4099, 9102]]), "unknown vertical unit code 9102"),
        (GeoTiff::new_utm(&[]).with_band_items(&[("unittype", "m/s")]), "unknown height unit \"m/s\""),
        (GeoTiff::new_utm(&[]).with_band_items(&[("scale", "0")]), "out of range"),
        (GeoTiff::new(GEOGRAPHIC, 10.0, [5e5, 4e6]), "out of range"),
        (GeoTiff::new(&[], 0.1, [10.0, 50.0]), "may be in degrees"),
    ] {
        let fixture = file.create_fixture();
        fixture.run_with_status(1, "dem.tif").assert_stderr_contains(expected).assert_stderr_contains("--strength");
        assert_eq!(fixture.list_files(""), "dem.tif");
        assert_texel_size(&fixture, "dem.tif --strength 0.1", [10.0; 2]);
        fixture.run("dem.tif --maps height,cavity");
    }
}

#[test]
fn z_factor_exaggerates_true_slopes() {
    assert_texel_size(&GeoTiff::new_utm(&[]).create_fixture(), "dem.tif --z-factor 2", [5.0; 2]);
}

#[test]
fn only_a_global_grid_wraps() {
    let create_global = |keys, side: f64| GeoTiff::new(keys, side / 8.0, [-side / 2.0, side / 4.0]).with_size(8, 4);
    for (file, wraps) in [
        (GeoTiff::new_utm(&[]), false),
        (create_global(GEOGRAPHIC, 320.0), false),
        (create_global(GEOGRAPHIC, 360.0), true),
        (create_global(&[[1024, 1], [3072, 3857]], 40_075_016.69), true),
    ] {
        let fixture = CliFixture::new();
        fixture.write_file("dem.tif", file.encode::<Gray16>(|x, y| ((x + y) % 2) as u16));
        assert_eq!(fixture.run_json("dem.tif")["edge"], json!([if wraps { "wrap" } else { "extend" }, "extend"]));
        assert_eq!(fixture.run_json("inspect dem.tif")["tiles"], json!([wraps, false]));
        assert_eq!(fixture.run_json("dem.tif -o out.png --edge clamp,wrap")["edge"], json!(["clamp", "wrap"]));
    }
}

#[test]
fn unsigned_terrain_gets_fitted_cavity() {
    let fixture = CliFixture::new();
    let get_height = |x: u32, y: u32| (800.0 * crate::support::sample_hills(x, y, 0)) as u16;
    fixture.write_file("dem.tif", GeoTiff::new_utm(&[]).with_size(64, 64).encode::<Gray16>(get_height));
    fixture.run("dem.tif --maps cavity");
    let Samples::U8(codes) = fixture.decode_file("dem_cavity.png").image.into_samples() else { panic!() };
    assert!((20..200).contains(codes.iter().min().unwrap()), "{:?}", codes.iter().min());
}
