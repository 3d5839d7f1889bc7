//! Builds the textures and models that a `normalsmith.toml` describes, and rebuilds only what has changed.
//!
//! ```no_run
//! use normalsmith::Generator;
//! use normalsmith::batch::project::{BuildEvent, BuildOptions, Outcome, Project};
//!
//! let project = Project::read("normalsmith.toml")?;
//! let generator = Generator::new(&project.to_config().to_options())?;
//! let summary = project.build(&generator, &BuildOptions::default(), |event| {
//!     if let BuildEvent::Input(_, Outcome::Failed(error)) = event {
//!         eprintln!("{error}");
//!     }
//! })?;
//! println!("{} built, {} unchanged", summary.built_count, summary.unchanged_count);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod config_file;
mod depfile;
mod editing;
mod error;
mod freshness;
mod globs;
mod hashes;
mod keys;
mod manifest;
mod orphans;
mod plan;
mod project_file;
mod publisher;
mod report;
mod runner;
mod scan;
mod schema;
mod shard;

pub use build::BuildOptions;
pub use config_file::{parse_config_file, read_config_file};
pub use error::{BuildError, ConfigFileError, ConfigFileErrorKind};
pub use project_file::Project;
pub use report::{BuildEvent, BuildSummary, Outcome, StaleReason};
pub use shard::Shard;
