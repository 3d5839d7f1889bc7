//! Compares the file codecs with the libraries that could replace them, as Markdown tables.
//!
//!     cargo bench --no-default-features --features io --bench files [-- IMAGE...]
//!
//! Everything runs in memory on one thread. A time is the minimum thread CPU time of alternating runs, so other load on
//! the machine has little effect.

mod codecs;
mod deflate;
mod inputs;

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

const RUN_COUNT: usize = 9;

fn main() {
    // `cargo bench` passes `--bench`.
    let paths: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let inputs =
        if paths.is_empty() { inputs::generate_inputs() } else { paths.iter().map(inputs::load_input).collect() };
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        codecs::compare_encoders(&inputs);
        codecs::compare_png_decoders(&inputs);
        deflate::compare_backends(&inputs);
        deflate::compare_literal_inflaters(&inputs);
    });
}

fn print_heading(title: &str, peer: &str) {
    println!("\n## {title}\n");
    println!("| Input | Case | normalsmith, ms | {peer}, ms | Speedup | Peer's size ÷ normalsmith's |");
    println!("|---|---|--:|--:|--:|--:|");
}

/// Times both implementations and prints a table row. Each returns the length of its output, in bytes.
fn compare_pair(
    input_name: &str,
    case_name: &str,
    mut run_own: impl FnMut() -> usize,
    mut run_peer: impl FnMut() -> usize,
) {
    let mut results = [(Duration::MAX, 0); 2];
    for _ in 0..RUN_COUNT {
        let implementations: [&mut dyn FnMut() -> usize; 2] = [&mut run_own, &mut run_peer];
        for (run, (min_time, output_bytes)) in implementations.into_iter().zip(&mut results) {
            let start = ThreadTime::now();
            *output_bytes = black_box(run());
            *min_time = start.elapsed().min(*min_time);
        }
    }
    let [own_ms, peer_ms] = results.map(|(time, _)| time.as_secs_f64() * 1e3);
    let (speedup, size_ratio) = (peer_ms / own_ms, results[1].1 as f64 / results[0].1 as f64);
    println!("| {input_name} | {case_name} | {own_ms:.2} | {peer_ms:.2} | {speedup:.2} | {size_ratio:.2} |");
}
