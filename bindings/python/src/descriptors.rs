//! Exports the option table, from which Python derives its keywords, docstrings and type hints.

use normalsmith::config::{JobConfig, OptionDescriptor, ValueKind};
use pyo3::prelude::*;
use serde_json::{Value, json};

/// The Python keyword of an option.
pub fn to_keyword(key: &str) -> String {
    key.replace('-', "_")
}

/// A JSON object with the description of each option, by keyword.
#[pyfunction]
pub fn describe_options() -> String {
    let members = JobConfig::list_descriptors().iter().map(|option| (to_keyword(option.key), describe_option(option)));
    Value::Object(members.collect()).to_string()
}

fn describe_option(option: &OptionDescriptor) -> Value {
    let choices = option.choices.iter().flat_map(|choice| [&choice.name].into_iter().chain(choice.aliases));
    json!({
        "alias": option.alias.map(to_keyword),
        "group": format!("{:?}", option.group),
        "help": option.help,
        "details": option.details,
        "kind": match option.kind {
            ValueKind::Switch => "switch",
            ValueKind::List => "list",
            ValueKind::Path => "path",
            _ => "scalar",
        },
        "value_name": option.value_name,
        "default": option.default_help,
        "range": option.range.as_ref().map(|range| [range.start(), range.end()]),
        "choices": choices.copied().collect::<Value>(),
    })
}
