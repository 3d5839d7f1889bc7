//! The arguments that select input files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use normalsmith::batch::Inputs;
use normalsmith::io::is_stdin;

use crate::cli::file_list::read_file_list;
use crate::cli::setup::UsageError;

#[derive(clap::Args)]
pub struct InputArgs {
    /// Image files, directories to scan, or - for stdin
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    /// Scan subdirectories too
    #[arg(short, long)]
    recursive: bool,
    /// Read more input paths from a file, one per line; - is stdin
    #[arg(long, value_name = "LIST", help_heading = "Inputs", hide_short_help = true)]
    files_from: Option<PathBuf>,
    /// In a scan, accept only files that match this glob; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = "Inputs", hide_short_help = true)]
    include: Vec<String>,
    /// In a scan, skip files and directories that match this glob; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = "Inputs", hide_short_help = true)]
    exclude: Vec<String>,
}

impl InputArgs {
    /// Reads the list of `--files-from`, if there is one.
    pub fn into_inputs(self) -> Result<Inputs> {
        let Self { mut paths, recursive, files_from, include, exclude } = self;
        if let Some(list_path) = files_from {
            if is_stdin(&list_path) && paths.iter().any(|path| is_stdin(path)) {
                return Err(UsageError("stdin cannot supply both an image and --files-from".to_owned()).into());
            }
            let listed_paths = load_file_list(&list_path);
            paths.extend(
                listed_paths.map_err(|error| anyhow!("{}: cannot read the list: {error}", list_path.display()))?,
            );
            ensure!(!paths.is_empty(), "{}: the list is empty; expected one path per line", list_path.display());
        }
        Ok(Inputs { paths, recursive, include, exclude })
    }
}

fn load_file_list(path: &Path) -> io::Result<Vec<PathBuf>> {
    if is_stdin(path) { read_file_list(io::stdin()) } else { read_file_list(File::open(path)?) }
}
