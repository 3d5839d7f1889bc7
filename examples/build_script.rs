//! A Cargo `build.rs` that builds the package's `normalsmith.toml` into `OUT_DIR/textures`.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use normalsmith::Generator;
use normalsmith::batch::project::{BuildEvent, BuildOptions, Outcome, Project};
use normalsmith::config::ConfigLayer;

fn main() -> Result<(), Box<dyn Error>> {
    // A build script writes only below `OUT_DIR`.
    let out_directory = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR for a build script")?);
    let mut overrides = ConfigLayer::default();
    overrides.insert_option("output", Some(out_directory.join("textures").as_os_str()))?;
    let mut project = Project::read(Project::FILE_NAME)?;
    project.overrides.push(overrides);
    project.cache_directory = out_directory;

    let generator = Generator::new(&project.to_config().to_options())?;
    let summary = project.build(&generator, &BuildOptions { prune: true, ..BuildOptions::default() }, |event| {
        if let BuildEvent::Input(_, Outcome::Failed(error)) = event {
            println!("cargo::error={}", error.to_string().escape_debug());
        }
    })?;
    // Cargo watches a directory recursively, and the package's own may hold `target`.
    for path in summary.inputs.iter().chain(&summary.directories).filter_map(|path| path.to_str()) {
        if !path.is_empty() && !path.contains('\n') {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    Ok(())
}
