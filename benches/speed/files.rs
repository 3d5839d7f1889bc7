//! Times the whole CLI process, from PNG input files to output files.

use std::process::Command;

use normalsmith::io::{self, WriteOptions};
use normalsmith::{Format, Level, Size, Texture};

use crate::{Args, cases, measure_min_time, print_heading, print_row};

const OUTPUT_OPTIONS: [&str; 7] = [
    "--ext png",
    "--ext tga",
    "--ext tif",
    "--ext exr",
    "--ext dds",
    "--ext ktx2",
    "--maps normal,height,cavity,roughness,ao",
];

/// Prints a row for each of [`OUTPUT_OPTIONS`]. `get_file_count` gives the number of input files of a size.
pub fn print_table(title: &str, args: &Args, get_file_count: impl Fn(Size) -> u64) -> anyhow::Result<()> {
    let temp_directory = tempfile::tempdir()?;
    let get_input_directory = |size: Size| temp_directory.path().join(size.to_string());
    for size in args.iter_sizes() {
        let image = cases::create_grey(size);
        let bytes = (0..size.height).flat_map(|y| image.view().row(y)).copied().collect();
        let texture = Texture { format: Format::Plain(image.layout()), levels: vec![Level { size, bytes }] };
        std::fs::create_dir(get_input_directory(size))?;
        for index in 0..get_file_count(size) {
            io::write(get_input_directory(size).join(format!("{index}.png")), &texture, &WriteOptions::default())?;
        }
    }
    print_heading(title, args.iter_sizes().map(|size| format!("{} × {}²", get_file_count(size), size.width)));
    for options in OUTPUT_OPTIONS.into_iter().filter(|options| options.contains(&args.only)) {
        let measure_cell = |size: Size| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_normalsmith"));
            command.current_dir(temp_directory.path()).arg(get_input_directory(size)).args([
                "-o",
                "out/",
                "--overwrite",
                "--quiet",
            ]);
            command.args(options.split(' '));
            Some((
                measure_min_time(|| assert!(command.status().is_ok_and(|status| status.success()))),
                get_file_count(size) * size.area(),
            ))
        };
        print_row(&format!("`{options}`"), args.iter_sizes().map(measure_cell));
    }
    Ok(())
}
