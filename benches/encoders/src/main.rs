//! Prints the single-threaded speed, and the error in x and y, of each block encoder on the given RGB normal maps.
//!
//! Usage: `encoders [--avx2] MAP...`. `--avx2` limits normalsmith to AVX2.

#[path = "../../../tests/suite/stages/codecs/decode.rs"]
mod decode;
mod encoder;
mod map;
#[path = "../../../tests/suite/stages/codecs/optimum.rs"]
mod optimum;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use dds::CompressionQuality;
use normalsmith::{Backend, BlockFormat, Component, Generator, Options, Quality, Swizzle, Vectors};

use crate::encoder::Encoder;
use crate::map::{Map, is_outside_disk};
use crate::optimum::Optimum;

/// The CPU time for which each encoding is repeated. The fastest run is reported.
const MIN_MEASUREMENT_TIME: Duration = Duration::from_millis(5);
const LAYOUTS: [(BlockFormat, &str); 6] = [
    (BlockFormat::Bc5, "xy"),
    (BlockFormat::Bc3, "1y0x"),
    (BlockFormat::Bc3, "yyyx"),
    (BlockFormat::Bc3, "1yzx"),
    (BlockFormat::Bc3, "hy0x"),
    (BlockFormat::Bc1, "xyz1"),
];

/// One encoder's result on one map.
struct Measurement {
    time: Duration,
    /// The sum of squared errors, in 8-bit codes.
    error: f64,
    /// The number of texels with x² + y² > 1.
    outside_count: usize,
}

fn main() -> Result<()> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args_os().skip(1).partition(|argument| argument == "--avx2");
    ensure!(!paths.is_empty(), "usage: encoders [--avx2] MAP...");
    let maps = paths.iter().map(|path| Map::read(Path::new(path))).collect::<Result<Vec<_>>>()?;
    let optimum = Optimum::new();
    let compute_min_error =
        |map: &Map| (0..2).map(|axis| optimum.compute_min_error(map.size, |index| map.texels[index][axis])).sum();
    let min_errors: Vec<f64> = maps.iter().map(compute_min_error).collect();

    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let vectors = if flags.is_empty() { Vectors::Widest } else { Vectors::Avx2 };
    let generator = Generator::new(&Options { backend: Backend::Cpu, vectors, ..Options::default() })?;

    let texel_count: usize = maps.iter().map(|map| map.texels.len()).sum();
    println!("{} maps, {texel_count} texels. Error is in dB above the optimal BC5 encoding.\n", maps.len());
    println!("| Format | Encoder | Mpx/s | dB, all maps | dB, median map | Texels outside the unit disk |");
    println!("|---|---|---|---|---|---|");
    for (format, swizzle_name) in LAYOUTS {
        for encoder in list_encoders(&generator, format) {
            let swizzle = swizzle_name.parse()?;
            let measurements =
                maps.iter().map(|map| measure_encoder(encoder, format, swizzle, map)).collect::<Result<Vec<_>>>()?;
            println!(
                "| {format:?} {swizzle_name:4} | {encoder:18} | {} |",
                format_summary(&measurements, &min_errors, texel_count)
            );
        }
    }
    Ok(())
}

fn list_encoders(generator: &Generator, format: BlockFormat) -> Vec<Encoder<'_>> {
    let mut encoders = Vec::from(
        [Quality::Fast, Quality::Normal, Quality::Best].map(|quality| Encoder::Normalsmith(generator, quality)),
    );
    encoders.push(Encoder::Dds(CompressionQuality::Normal));
    if format == BlockFormat::Bc5 {
        encoders.extend([Encoder::Dds(CompressionQuality::High), Encoder::Intel]);
    }
    encoders
}

fn measure_encoder(encoder: Encoder, format: BlockFormat, swizzle: Swizzle, map: &Map) -> Result<Measurement> {
    let input_swizzle = encoder.get_input_swizzle(swizzle);
    let (codes, loop_start) = (map.apply_swizzle(input_swizzle), ThreadTime::now());
    let (mut time, mut blocks) = (Duration::MAX, Vec::new());
    while loop_start.elapsed() < MIN_MEASUREMENT_TIME || blocks.is_empty() {
        let start = ThreadTime::now();
        blocks = encoder.encode(format, input_swizzle, map.size, &codes)?;
        time = time.min(start.elapsed());
    }
    // In every layout here, y is in green.
    let x_channel = swizzle.position(Component::X).expect("every swizzle in LAYOUTS contains x");
    let mut measurement = Measurement { time, error: 0.0, outside_count: 0 };
    for (decoded, &[x, y, _]) in decode::decode_unrounded(format, map.size, &blocks).iter().zip(&map.texels) {
        measurement.error +=
            f64::from((decoded[x_channel] - f32::from(x)).powi(2) + (decoded[1] - f32::from(y)).powi(2));
        measurement.outside_count += usize::from(is_outside_disk(decoded[x_channel], decoded[1]));
    }
    Ok(measurement)
}

fn format_summary(measurements: &[Measurement], min_errors: &[f64], texel_count: usize) -> String {
    let to_decibels =
        |error: f64, min_error: f64| if error == min_error { 0.0 } else { 10.0 * (error / min_error).log10() };
    let mut per_map_db: Vec<_> = measurements
        .iter()
        .zip(min_errors)
        .map(|(measurement, &min_error)| to_decibels(measurement.error, min_error))
        .collect();
    per_map_db.sort_by(f64::total_cmp);
    let total_db = to_decibels(measurements.iter().map(|measurement| measurement.error).sum(), min_errors.iter().sum());
    let megapixels_per_second = texel_count as f64
        / 1e6
        / measurements.iter().map(|measurement| measurement.time).sum::<Duration>().as_secs_f64();
    let outside_count: usize = measurements.iter().map(|measurement| measurement.outside_count).sum();
    format!(
        "{megapixels_per_second:6.1} | {total_db:6.3} | {:6.3} | {outside_count:5}",
        per_map_db[per_map_db.len() / 2]
    )
}
