//! Times every feature through every interface, as Markdown tables of nanoseconds per texel.
//!
//!     cargo bench --bench speed -- --help

mod cases;
#[cfg(gpu)]
mod engine;
mod files;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use normalsmith::{Backend, Generator, Image, Options, Settings, Size, Vectors, io};

/// The minimum time for which each measurement is repeated.
const MIN_MEASUREMENT_TIME: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Interface {
    /// `generate`, including the allocation of its output
    Call,
    /// As `call`, on the CPU limited to AVX2
    Avx2,
    /// As `call`, on the GPU: upload, passes and readback
    Gpu,
    /// An engine job: a full update is recorded, submitted and waited for
    #[cfg(gpu)]
    Recorded,
    /// The CLI, from PNG to each container
    Program,
    /// The CLI on a directory of PNG files
    Batch,
}

#[derive(Parser)]
struct Args {
    /// The interfaces to measure
    #[arg(long, value_delimiter = ',', default_value = "call,program,batch")]
    through: Vec<Interface>,
    /// The side lengths of the square images, in texels
    #[arg(long, value_delimiter = ',', default_value = "64,256,1023,4096")]
    sides: Vec<u32>,
    /// Run only the cases whose names contain this text
    #[arg(long, default_value = "")]
    only: String,
    /// Image files to use for every case, instead of the synthetic images
    #[arg(long, num_args = 1..)]
    images: Vec<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The minimum time of at least two runs, after one warm-up run.
fn measure_min_time(mut run: impl FnMut()) -> Duration {
    run();
    let (loop_start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 2 || loop_start.elapsed() < MIN_MEASUREMENT_TIME {
        let start = Instant::now();
        run();
        times.push(start.elapsed());
    }
    times.into_iter().min().unwrap_or_default()
}

fn print_heading(title: &str, columns: impl Iterator<Item = String>) {
    let columns: Vec<_> = columns.collect();
    println!("\n| {title} | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
}

/// Each cell is a duration and a texel count, or `None` if the case does not support the input.
fn print_row(name: &str, cells: impl Iterator<Item = Option<(Duration, u64)>>) {
    let format_cell =
        |(time, texel_count): (Duration, u64)| format!("{:.2}", time.as_nanos() as f64 / texel_count as f64);
    println!("| {name} | {} |", cells.map(|cell| cell.map_or("–".into(), format_cell)).collect::<Vec<_>>().join(" | "));
}

impl Args {
    fn iter_sizes(&self) -> impl Iterator<Item = Size> {
        self.sides.iter().map(|&side| Size::new(side, side))
    }

    /// Prints a row for each case, and a column for each size or each of `--images`.
    fn print_table(&self, title: &str, measure: impl Fn(&Image, &Settings) -> Option<Duration>) -> anyhow::Result<()> {
        let read_image = |path| io::read(path, &io::ReadOptions::default()).map(|decoded| decoded.image);
        let loaded_images = self.images.iter().map(read_image).collect::<Result<Vec<_>, _>>()?;
        match loaded_images.is_empty() {
            true => print_heading(title, self.iter_sizes().map(|size| format!("{}²", size.width))),
            false => print_heading(
                title,
                self.images.iter().map(|path| path.file_name().unwrap_or_default().display().to_string()),
            ),
        }
        for case in cases::list_cases().into_iter().filter(|case| case.name.contains(&self.only)) {
            let measure_cell = |image: &Image| Some((measure(image, &case.settings)?, image.size().area()));
            match loaded_images.is_empty() {
                true => print_row(case.name, self.iter_sizes().map(|size| measure_cell(&(case.create_image)(size)))),
                false => print_row(case.name, loaded_images.iter().map(measure_cell)),
            }
        }
        Ok(())
    }

    fn print_generate_table(&self, title: &str, options: &Options) -> anyhow::Result<()> {
        let generator = Generator::new(options)?;
        self.print_table(title, |image, settings| {
            generator.generate(image, settings).ok()?;
            Some(measure_min_time(|| drop(generator.generate(image, settings))))
        })
    }
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let with_backend = |backend| Options { backend, ..Options::default() };
    for interface in &args.through {
        match interface {
            Interface::Call => args.print_generate_table("One call", &Options::default())?,
            Interface::Avx2 => args.print_generate_table(
                "One call, AVX2",
                &Options { vectors: Vectors::Avx2, ..with_backend(Backend::Cpu) },
            )?,
            Interface::Gpu => args.print_generate_table("One call, GPU", &with_backend(Backend::Gpu))?,
            #[cfg(gpu)]
            Interface::Recorded => {
                let device = engine::Device::open()?;
                args.print_table(&format!("Recorded on {}", device.name), |image, settings| {
                    device.measure_job(image, settings).ok()
                })?;
            }
            Interface::Program => files::print_table("The program", &args, |_| 1)?,
            Interface::Batch => files::print_table("A batch", &args, |size| ((1 << 25) / size.area()).clamp(2, 500))?,
        }
    }
    Ok(())
}
