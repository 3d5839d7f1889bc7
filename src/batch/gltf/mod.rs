//! Repairs, generates and compresses the normal textures of a glTF 2.0 model, and keeps the rest of it.
//!
//! ```no_run
//! use normalsmith::batch::gltf::ModelJob;
//! use normalsmith::{Generator, JobConfig};
//!
//! let mut config = JobConfig::default();
//! config.set_option("compress", "uastc")?;
//! let mut job = ModelJob::from_config(&config)?;
//! job.generate = true;
//!
//! let generator = Generator::new(&config.to_options())?;
//! let plan = job.plan(&generator, "art/chair.gltf", "assets/chair.glb")?;
//! plan.write()?;
//! for texture in &plan.textures {
//!     println!("{}: {}", texture.label, texture.action.name());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accessor;
mod buffers;
mod container;
mod error;
mod image_format;
mod inspection;
mod job;
mod json;
mod layout;
mod materials;
mod model;
mod output_files;
mod report;
mod rewrite;
mod tangents;
mod tasks;
mod texture;
mod uri;

pub use error::{ModelError, ModelErrorKind};
pub use inspection::TextureInspection;
pub use job::{ModelJob, ModelPlan};
pub use model::Model;
pub use output_files::PlannedFile;
pub use report::{TextureAction, TextureNote, TextureReport};

pub use crate::io::is_model_path;
