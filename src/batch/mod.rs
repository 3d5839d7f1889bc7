//! Generates maps from image files and writes them to files, for one input or for whole directories.
//!
//! A [`Job`] holds the parameters that apply to each file. [`Inputs`] and [`Outputs`] select the files, and
//! [`Batch::plan`] pairs them before anything is written. A [`project`] rebuilds only what has changed. A [`MemoryJob`]
//! gives the same results without files.
//!
//! ```no_run
//! use normalsmith::batch::{Batch, Destination, Import, Inputs, Job, Outputs};
//! use normalsmith::io::Container;
//! use normalsmith::{Export, Generator, Options, Preset, Settings};
//!
//! let export = Export { container: Container::Ktx2, preset: Some(Preset::Bevy), ..Export::default() };
//! let job = Job::new(Import::default(), Settings::default(), &export)?;
//! let inputs = Inputs { paths: vec!["art".into()], recursive: true, ..Inputs::default() };
//! let outputs = Outputs { destination: Destination::Directory("assets".into()), ..Outputs::default() };
//!
//! let generator = Generator::new(&Options::default())?;
//! Batch::plan(&job, &inputs, &outputs)?.run(&generator, &job, |input, outcome| {
//!     if let Err(error) = outcome {
//!         eprintln!("{}: {error}", input.display());
//!     }
//! });
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod comparison;
mod config;
mod conversion;
mod diagnostic;
mod error;
mod file_identity;
mod file_job;
mod generation;
pub mod gltf;
mod hint_syntax;
mod import;
mod inputs;
mod job;
mod layers;
mod map_names;
mod materials;
mod memory_input;
mod memory_job;
mod origin;
mod outputs;
mod overwriting;
mod plan;
mod previous_outputs;
pub mod project;
pub mod records;
mod report;
mod schedule;
mod selection;
mod sequence;
mod task;
mod template;
mod terrain;
mod tile_sets;

pub use conversion::Conversion;
pub use diagnostic::Diagnostic;
pub use error::{BatchError, TaskError};
pub use generation::{GeneratedMap, GeneratedMaps};
pub use hint_syntax::{HintSyntax, OptionKeys};
use import::SourceView;
pub use import::{Import, Source};
pub use inputs::{Inputs, SkippedFiles};
pub use job::Job;
pub use layers::LayeredSource;
pub use materials::{SuppliedMap, SuppliedTexture};
pub use memory_input::MemoryInput;
pub use memory_job::{EncodedFile, EncodedFiles, MemoryJob};
pub use outputs::{ConflictAction, Destination, OutputFile, Outputs, OverwritePolicy};
pub use plan::{Batch, TaskResult, convert_files};
pub use report::GenerationReport;
pub use selection::SkipReason;
pub use task::{FileTask, Target, TaskReport, WriteOutcome};
pub use template::NameTemplate;
// Only the programs use these.
#[doc(hidden)]
pub use {
    error::list_error_hints,
    file_identity::ProtectedFiles,
    inputs::{InputFile, ScanResult},
    schedule::for_each_file,
    sequence::FrameSequence,
};

pub use crate::settings::Export;
