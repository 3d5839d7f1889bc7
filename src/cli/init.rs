//! `init`: starts a project.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use normalsmith::batch::project::Project;
use normalsmith::io::write_atomically;

use crate::cli::console::Console;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The directory of the project [default: the current one]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    directory: Option<PathBuf>,
    /// Only print the JSON Schema of the project file
    #[arg(long, conflicts_with = "directory")]
    schema: bool,
}

pub fn run(args: Args, console: &mut Console) -> Result<()> {
    let (directory, schema) = (args.directory.unwrap_or_default(), Project::format_schema());
    if args.schema {
        console.write_stdout(schema.as_bytes());
        return Ok(());
    }
    let [path, schema_path] = [Project::FILE_NAME, Project::SCHEMA_FILE_NAME].map(|name| directory.join(name));
    if path.exists() {
        bail!("{}: the project file exists, and is kept", path.display());
    }
    // Writing the file reports a failure.
    _ = std::fs::create_dir_all(&directory);
    write_atomically(&path, false, |file| file.write_all(Project::STARTER.as_bytes()))?;
    if !schema_path.exists() {
        write_atomically(&schema_path, false, |file| file.write_all(schema.as_bytes()))?;
    }
    console.print_message(format_args!("wrote {}; edit its rules, and run `normalsmith build`", path.display()));
    Ok(())
}
