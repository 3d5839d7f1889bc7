//! The options of a job, defined once for every front end.
//!
//! A [`JobConfig`] holds a typed value for each option. Its keys are the program's long options, and
//! [`OptionDescriptor`] describes each one. A [`ConfigLayer`] holds only the options that one source specifies.
//!
//! ```
//! use normalsmith::config::{ConfigLayer, JobConfig};
//!
//! let mut config: JobConfig = serde_json::from_str(r#"{ "strength": "1%", "edge": "wrap,clamp", "invert": true }"#)?;
//! let overrides: ConfigLayer = serde_json::from_str(r#"{ "strength": 12, "invert": false }"#)?;
//! config.apply_layer(&overrides);
//!
//! assert_eq!(config.to_settings()?.strength, 12.0.into());
//! assert_eq!(config.to_arguments(), ["--strength", "12", "--edge", "wrap,clamp"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod choices;
mod conversion;
mod definitions;
mod descriptor;
mod layer;
mod macros;
mod pack;
mod paths;
mod serialization;
mod structured_values;
mod style;
mod value_types;

pub use choices::{OptionEnum, ValueName};
pub use definitions::JobConfig;
pub(super) use definitions::validate_settings_fields;
pub use descriptor::{OptionDescriptor, OptionGroup, ValueKind};
pub use layer::ConfigLayer;
#[cfg(feature = "io")]
pub(crate) use serialization::RawValue;
pub use value_types::NumberOrPath;
