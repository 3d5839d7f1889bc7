//! Seeded mutations of terrain files: each gives an error or a valid scale, and never a panic.

use fastrand::Rng;
use normalsmith::io::{self, Decoded, Decoder, FileErrorKind, ReadOptions};

use super::formats::{ARC_INFO_UTM, ESRI_WEB_MERCATOR, encode_tile, format_grid};
use super::*;

const CASE_COUNT: u64 = 300;
const EXTREME_NUMBERS: [f64; 9] = [0.0, -1.0, 90.0, -90.0, 1e-300, 1e300, 5e9, f64::NAN, f64::INFINITY];

/// Returns whether the file has a ground scale.
fn validate_result(result: Result<Decoded, FileErrorKind>, seed: u64) -> bool {
    assert!(!matches!(result, Err(FileErrorKind::DecoderPanic)), "seed {seed}");
    let texel_size = result.ok().and_then(|decoded| decoded.metadata.texel_size);
    assert!(texel_size.iter().flatten().all(|&extent| extent.is_normal() && extent > 0.0), "seed {seed}");
    texel_size.is_some()
}

/// Asserts that the mutations reach both outcomes.
#[track_caller]
fn run_cases(mut is_accepted: impl FnMut(&mut Rng, u64) -> bool) {
    let accepted_count = (0..CASE_COUNT).filter(|&seed| is_accepted(&mut Rng::with_seed(seed), seed)).count() as u64;
    assert!((5..CASE_COUNT - 5).contains(&accepted_count), "{accepted_count}");
}

fn mutate_bytes(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..3) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..6));
        match rng.u8(..8) {
            0 => bytes.truncate(start),
            1..4 => drop(bytes.splice(start..end, format!("{:e}", rng.choice(EXTREME_NUMBERS).unwrap()).into_bytes())),
            4 => drop(bytes.splice(start..end, rng.choice(*b"[]\", \n"))),
            _ => bytes[start..end].iter_mut().for_each(|byte| *byte = rng.u8(..)),
        }
    }
    bytes
}

fn decode_bytes(bytes: Vec<u8>, extension: &str) -> Result<Decoded, FileErrorKind> {
    Decoder::with_extension(Cursor::new(bytes), extension, &ReadOptions::default())?.decode()
}

#[test]
fn mutated_ascii_grid_never_panics() {
    let text = format_grid("xllcorner 10\nyllcorner 60\ncellsize 0.001\nNODATA_value -9999");
    run_cases(|rng, seed| validate_result(decode_bytes(mutate_bytes(rng, text.as_bytes()), "asc"), seed));
}

#[test]
fn mutated_prj_never_panics() {
    let fixture = CliFixture::new();
    fixture.write_file("dem.asc", format_grid("cellsize 10"));
    let read_grid = || io::read(fixture.resolve_path("dem.asc"), &ReadOptions::default()).map_err(|error| error.kind);
    run_cases(|rng, seed| {
        let text = rng.choice([ESRI_WEB_MERCATOR, ESRI_WEB_MERCATOR, ARC_INFO_UTM]).unwrap();
        fixture.write_file("dem.prj", mutate_bytes(rng, text.as_bytes()));
        validate_result(read_grid(), seed)
    });
    let nested_nodes = format!("{}1{},PROJECTION", "A[".repeat(100_000), "]".repeat(100_000));
    fixture.write_file("dem.prj", ESRI_WEB_MERCATOR.replace("PROJECTION", &nested_nodes));
    assert!(!validate_result(read_grid(), 0));
}

#[test]
fn mutated_srtm_tile_never_panics() {
    let (fixture, tile) = (CliFixture::new(), encode_tile());
    run_cases(|rng, seed| {
        let name = format!("{}{:02}é{:03}.hgt", rng.choice(['N', 's', '9']).unwrap(), rng.u8(..100), rng.u8(..));
        let name = if rng.u8(..4) == 0 { name } else { name.replace('é', "W") };
        fixture.write_file(&name, mutate_bytes(rng, &tile));
        validate_result(io::read(fixture.resolve_path(name), &ReadOptions::default()).map_err(|error| error.kind), seed)
    });
}

#[test]
fn mutated_geotiff_keys_never_panic() {
    run_cases(|rng, seed| {
        let keys = [[1024, rng.u16(1..3)], [3075, rng.u16(1..29)], [3076, 9001]];
        let mut file = GeoTiff::new(&keys, rng.choice([1e-3, 30.0, 2e4]).unwrap(), [20.0, 50.0]);
        file.double_keys = [3078, 3079, 3081, 3094].map(|key| (key, 80.0 * rng.f64())).into();
        for _ in 0..rng.usize(..4) {
            let number = rng.choice(EXTREME_NUMBERS).unwrap();
            let key = rng.choice([1024, 2048, 2054, 3072, 3074, 3078, 3088, 4096]).unwrap() + rng.u16(..6);
            let values = &mut file.double_tags[rng.usize(..2)].1;
            match rng.u8(..5) {
                0 => file.short_keys.push([key, rng.u16(2000..10_000)]),
                1 | 2 => file.double_keys.insert(0, (key, number)),
                3 => values.truncate(rng.usize(..6)),
                _ => values.iter_mut().skip(rng.usize(..5)).take(1).for_each(|value| *value = number),
            }
        }
        let bytes = file.encode_ramp();
        validate_result(decode_bytes(mutate_bytes(rng, &bytes), ""), seed);
        validate_result(decode_bytes(bytes, ""), seed)
    });
}
