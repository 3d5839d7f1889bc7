//! The JSON Schema of the project file, from which an editor completes and checks its keys.

use serde_json::{Map, Value, json};

use super::Project;
use super::project_file::is_global_option;
use crate::settings::config::{JobConfig, OptionDescriptor, ValueKind};

fn describe_option(descriptor: &OptionDescriptor) -> Value {
    let default = descriptor.default_help.as_ref().map(|text| format!(" Default: {text}.")).unwrap_or_default();
    let details = if descriptor.details.is_empty() { String::new() } else { format!(" {}", descriptor.details) };
    let mut schema = json!({ "description": format!("{}.{details}{default}", descriptor.help) });
    schema["type"] = match descriptor.kind {
        ValueKind::Switch => json!("boolean"),
        ValueKind::SwitchOrScalar => json!(["boolean", "number", "string"]),
        _ => json!(["string", "number", "array"]),
    };
    if let Some(range) = &descriptor.range {
        (schema["minimum"], schema["maximum"]) = ((*range.start()).into(), (*range.end()).into());
    }
    // Not `enum`, because the names have aliases, ignore case and combine with commas.
    if !descriptor.choices.is_empty() {
        schema["examples"] = descriptor.choices.iter().map(|choice| choice.name).collect();
        schema["items"] = json!({ "examples": schema["examples"] });
    }
    schema
}

fn describe_table(is_defaults: bool) -> Value {
    let describe_strings =
        |text| json!({ "description": text, "type": ["array", "string"], "items": { "type": "string" } });
    let descriptors = JobConfig::list_descriptors().iter();
    let descriptors = descriptors
        .filter(|descriptor| Project::accepts_option(descriptor) && (is_defaults || !is_global_option(descriptor)));
    let keys = descriptors
        .flat_map(|descriptor| descriptor.alias.into_iter().chain([descriptor.key]).map(move |key| (key, descriptor)));
    let mut properties =
        Value::Object(Map::from_iter(keys.map(|(key, descriptor)| (key.to_owned(), describe_option(descriptor)))));
    properties["exclude"] = describe_strings("Globs of the files to omit.");
    properties["reset"] = describe_strings("Options to return to their defaults, whatever earlier tables set.");
    properties["allow-directory"] =
        describe_strings("Directories, besides its own, below which a model may refer to files.");
    properties["generate"] =
        json!({ "description": "Generate the normal textures that a model lacks.", "type": "boolean" });
    let mut schema = json!({ "type": "object", "additionalProperties": false, "properties": properties });
    if !is_defaults {
        schema["properties"]["include"] =
            describe_strings("Globs of the files that the rule applies to, relative to this file.");
        schema["required"] = json!(["include"]);
    }
    schema
}

impl Project {
    /// The name of the schema file that [`Self::STARTER`] refers to.
    pub const SCHEMA_FILE_NAME: &str = "normalsmith.schema.json";

    /// The JSON Schema of a project file, as text.
    pub fn format_schema() -> String {
        let defaults = describe_table(true);
        let schema = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": Self::FILE_NAME,
            "type": "object",
            "additionalProperties": false,
            "required": ["rule"],
            "properties": {
                "output": { "description": "The directory below which the outputs mirror the inputs. Default: out.", "type": "string" },
                "materials": defaults["properties"]["materials"],
                "defaults": defaults,
                "rule": { "type": "array", "items": describe_table(false) },
            },
        });
        format!("{schema:#}\n")
    }
}
