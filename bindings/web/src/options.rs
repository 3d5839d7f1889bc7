//! The options, whose keys have `_` for `-`.

use std::ffi::OsStr;

use normalsmith::config::{ConfigLayer, JobConfig, OptionDescriptor, OptionGroup};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::Failure;

/// Whether the option means anything for one input, on one thread, without a file system.
fn is_supported(descriptor: &OptionDescriptor) -> bool {
    match descriptor.group {
        OptionGroup::Outputs => ["output", "name", "size"].contains(&descriptor.key),
        OptionGroup::TileSets | OptionGroup::Device => false,
        _ => descriptor.key != "materials",
    }
}

/// Parses alternating keys and values.
pub fn parse_options(keys_and_values: &[String]) -> Result<JobConfig, Failure> {
    let mut layer = ConfigLayer::default();
    for [key, text] in keys_and_values.as_chunks().0 {
        match JobConfig::find_descriptor(&key.replace('_', "-")) {
            Ok(descriptor) if is_supported(descriptor) => {
                layer.insert_option(descriptor.key, Some(OsStr::new(text)))?
            }
            Ok(_) => return Err(Failure(format!("the option `{key}` is not available in WebAssembly"))),
            Err(_) => {
                return Err(Failure(format!("unknown option `{key}`; names are in snake_case, as in `input_green`")));
            }
        }
    }
    Ok(layer.into())
}

/// The supported options as a JSON array, from which the build generates their TypeScript declarations.
#[wasm_bindgen(js_name = describeOptions)]
pub fn describe_options() -> String {
    let descriptors = JobConfig::list_descriptors().iter().filter(|descriptor| is_supported(descriptor));
    let describe_option = |descriptor: &OptionDescriptor| {
        let names = descriptor.choices.iter().flat_map(|choice| [&[choice.name], choice.aliases].concat());
        json!({
            "keys": std::iter::once(descriptor.key).chain(descriptor.alias).collect::<Value>(),
            "kind": format!("{:?}", descriptor.kind),
            "valueName": descriptor.value_name,
            "choices": names.collect::<Value>(),
            "help": format!("{}. {}", descriptor.help, descriptor.details).trim_end(),
            "defaultHelp": descriptor.default_help,
        })
    };
    descriptors.map(describe_option).collect::<Value>().to_string()
}
