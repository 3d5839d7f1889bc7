//! SRTM tiles, Esri ASCII grids and sidecar files.

use super::outputs::open_tiff;
use super::*;

pub const ESRI_WEB_MERCATOR: &str = r#"PROJCS["WGS_1984_Web_Mercator_Auxiliary_Sphere",GEOGCS["GCS_WGS_1984",
    DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],
    UNIT["Degree",0.0174532925199433]],PROJECTION["Mercator_Auxiliary_Sphere"],PARAMETER["False_Easting",0.0],
    PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",0.0],PARAMETER["Standard_Parallel_1",0.0],
    PARAMETER["Auxiliary_Sphere_Type",0.0],UNIT["Meter",1.0]],
    VERTCS["NAVD_1988",VDATUM["North_American_Vertical_Datum_1988"],PARAMETER["Direction",1.0],UNIT["Foot",0.3048]]"#;
const ESRI_MOON: &str = r#"GEOGCS["GCS_Moon_2000",DATUM["D_Moon_2000",SPHEROID["Moon_2000_IAU_IAG",1737400.0,0.0]],
    PRIMEM["Reference_Meridian",0.0],UNIT["Degree",0.0174532925199433]]"#;
const OGC_WGS_84: &str = r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563,
    AUTHORITY["EPSG","7030"]]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]"#;
pub const ARC_INFO_UTM: &str = "Projection    UTM\nZone   10\nDatum  NAD83\nZunits FEET\nUnits  METERS\nParameters\n";

/// An 8×8 grid that rises by 5 per column and 2 per row. `position` is the rest of its header.
pub fn format_grid(position: &str) -> String {
    let format_row = |y| (0..8).map(|x| format!(" {}.0", 500 + 5 * x + 2 * y)).collect::<String>() + "\n";
    format!("ncols 8\nnrows 8\n{position}\n{}", (0..8).map(format_row).collect::<String>())
}

fn create_grid_fixture(position: &str) -> CliFixture {
    let fixture = CliFixture::new();
    fixture.write_file("dem.asc", format_grid(position));
    fixture
}

/// A tile of 121×121 samples that rise by 5 per column and 2 per row, with a void at the first.
pub fn encode_tile() -> Vec<u8> {
    let get_height = |index: i16| if index == 0 { i16::MIN } else { 5 * (index % 121) + 2 * (index / 121) - 47 };
    (0..121 * 121).flat_map(|index| get_height(index).to_be_bytes()).collect()
}

#[test]
fn srtm_name_gives_position_and_scale() {
    for (name, corner) in [("N60E010.hgt", [10.0, 61.0]), ("s34w071.SRTMGL3.HGT", [-71.0, -33.0])] {
        let fixture = CliFixture::new();
        fixture.write_file(name, encode_tile());
        assert_texel_size(&fixture, name, compute_degree_lengths(corner[1] - 0.5).map(|length| length / 120.0));
        fixture.run(&format!("{name} --maps height -o out.tif"));
        assert_eq!(open_tiff(&fixture, "out.tif").get_tag_f64_vec(Tag::ModelTiepointTag).unwrap()[3..5], corner);
        let output = fixture.decode_file("out.tif");
        assert_eq!(output.metadata.texel_size, fixture.decode_file(name).metadata.texel_size);
        assert!(matches!(output.image.samples(), Samples::F32(heights) if heights[0].is_nan() && heights[1] == -42.0));
    }
}

#[test]
fn invalid_srtm_tile_names_the_cause() {
    let fixture = CliFixture::new();
    fixture.write_file("alps.hgt", encode_tile());
    fixture.run_with_status(1, "alps.hgt").assert_stderr_contains("N45E006.hgt").assert_stderr_contains("--strength");
    assert_texel_size(&fixture, "alps.hgt --strength 0.1", [10.0; 2]);
    fixture.write_file("N00E000.hgt", &encode_tile()[..9000]);
    fixture.run_with_status(1, "N00E000.hgt").assert_stderr_contains("9000 bytes are not an SRTM tile");
}

#[test]
fn ascii_grid_variants_decode_identically() {
    let text = format_grid("xllcorner 500000\nyllcorner 4000000\ncellsize 10\nNODATA_value 505");
    let fixture = CliFixture::new();
    fixture.write_file("dem.asc", &text);
    fixture.run("dem.asc --maps height -o expected.tif");
    let mut expected = open_tiff(&fixture, "expected.tif");
    assert_eq!(expected.get_tag_f64_vec(Tag::ModelTiepointTag).unwrap()[3..5], [500_000.0, 4_000_080.0]);
    let Samples::F32(heights) = fixture.decode_file("expected.tif").image.into_samples() else { panic!() };
    assert!(heights[1].is_nan() && (heights[63] - 549.0).abs() < 1e-3);
    for variant in [
        format!("\u{feff}{}\x1a", text.to_uppercase().replace('\n', "\r\n")),
        text.replace(".0", ",0").replace(' ', "\t").trim_end().to_owned(),
        text.replace(".0 ", "e0\n"),
        text.replace("corner 500000", "center 500005").replace("corner 4000000", "center 4000005"),
        text.replace("cellsize 10", "dy 10\ndx 10\nbyteorder LSBFIRST"),
        text.replace("NODATA_value 505", "").replace("505.0", "nan"),
    ] {
        fixture.write_file("variant.txt", &variant);
        fixture.run("variant.txt --maps height -o actual.tif");
        assert_eq!(fixture.read_file("actual.tif"), fixture.read_file("expected.tif"), "{variant}");
    }
}

#[test]
fn invalid_ascii_grid_names_the_cause() {
    let text = format_grid("cellsize 10");
    for (variant, expected) in [
        (text.replace(" 549.0", ""), "truncated"),
        (text.replace("ncols 8", "ncols 40000"), "truncated"),
        (text.clone() + "7", "more values than its size 8x8"),
        (text.replace("510.0", "5l0"), "expected a number, got \"5l0\""),
        (text.replace("nrows 8", "nrows 8.5"), "expected an integer nrows"),
        (text.replace("cellsize 10", "dx 10"), "expected a positive cellsize or dy"),
    ] {
        let fixture = CliFixture::new();
        fixture.write_file("dem.asc", variant);
        fixture.run_with_status(1, "dem.asc").assert_stderr_contains(expected);
    }
}

#[test]
fn cell_size_without_prj_is_degrees_only_if_plainly_so() {
    let to_metres = |latitude, degrees: f64| compute_degree_lengths(latitude).map(|length| length * degrees);
    for (position, expected) in [
        ("xllcorner 10 yllcorner 60 cellsize 0.0001", to_metres(60.0, 1e-4)),
        ("xllcorner 0 yllcorner 0 cellsize 0.000277778", to_metres(0.0, 1.0 / 3600.0)),
        ("xllcorner 10 yllcorner 60 dx 2 dy 3", [2.0, 3.0]),
        ("xllcorner 500000 yllcorner 60 cellsize 5", [5.0; 2]),
    ] {
        assert_texel_size(&create_grid_fixture(position), "dem.asc", expected);
    }
    let ambiguous = create_grid_fixture("xllcorner 10 yllcorner 60 cellsize 0.05");
    ambiguous.run_with_status(1, "dem.asc").assert_stderr_contains("cell size 0.05 may be in degrees");
}

#[test]
fn prj_gives_the_system_and_reaches_tiff_output() {
    let degree_position = "xllcorner 0 yllcorner 0 cellsize 0.001";
    let mercator_metres = compute_degree_lengths(60.0).map(|length| 20.0 * length / 111_319.49);
    for (prj, position, expected) in [
        (ESRI_MOON, degree_position, [1737.4f64.to_radians(); 2]),
        (OGC_WGS_84, degree_position, compute_degree_lengths(0.0).map(|length| length / 1000.0)),
        (ARC_INFO_UTM, "xllcorner 500000 yllcorner 4000000 cellsize 10", [10.0 / SURVEY_FOOT; 2]),
        (
            ESRI_WEB_MERCATOR,
            "yllcorner 8399738 cellsize 20",
            [mercator_metres[0] / 0.3048, mercator_metres[1] / 0.6096],
        ),
    ] {
        let fixture = create_grid_fixture(position);
        fixture.write_file("dem.prj", prj);
        assert_texel_size(&fixture, "dem.asc", expected);
        fixture.run("dem.asc --maps height -o out.tif");
        assert_texel_size(&fixture, "out.tif", expected);
    }
    let fixture = create_grid_fixture("cellsize 10");
    fixture.write_file("dem.prj", "Projection ALBERS");
    fixture.run_with_status(1, "dem.asc").assert_stderr_contains("unsupported coordinate system");
}

#[test]
fn gdal_sidecar_gives_the_system_and_the_band_scale() {
    let fixture = GeoTiff::new(&[], 0.001, [0.0; 2]).create_fixture();
    let band = r#"<PAMRasterBand band="1"><UnitType>ft</UnitType><Scale>2</Scale></PAMRasterBand>"#;
    fixture.write_file("dem.tif.aux.xml", format!(r#"<PAMDataset><SRS a="1">{ESRI_MOON}</SRS>{band}</PAMDataset>"#));
    assert_texel_size(&fixture, "dem.tif", [1737.4f64.to_radians() / 0.6096; 2]);
}
