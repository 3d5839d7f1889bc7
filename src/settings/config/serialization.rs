//! The serde representation of a [`ConfigLayer`]: a map from keys to booleans, numbers, strings or arrays.

use std::ffi::OsStr;
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::ser::{self, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ConfigLayer, ValueKind};

/// A deserialized value, before it is parsed as an option's type.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a boolean, a number, a string or an array")]
pub(crate) enum RawValue {
    Boolean(bool),
    Integer(u64),
    Number(f64),
    Text(String),
    Array(Vec<Self>),
}

impl RawValue {
    /// Converts it to the syntax of the command line, in which commas separate the elements of an array.
    pub fn into_text(self) -> String {
        match self {
            Self::Boolean(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Number(value) => value.to_string(),
            Self::Text(text) => text,
            Self::Array(elements) => elements.into_iter().map(Self::into_text).collect::<Vec<_>>().join(","),
        }
    }
}

struct LayerVisitor;

impl<'de> Visitor<'de> for LayerVisitor {
    type Value = ConfigLayer;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map of options")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<ConfigLayer, A::Error> {
        let mut layer = ConfigLayer::default();
        while let Some((key, value)) = entries.next_entry::<String, Option<RawValue>>()? {
            let text = value.map(RawValue::into_text);
            layer.insert_option(&key, text.as_ref().map(OsStr::new)).map_err(de::Error::custom)?;
        }
        Ok(layer)
    }
}

impl<'de> Deserialize<'de> for ConfigLayer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(LayerVisitor)
    }
}

impl Serialize for ConfigLayer {
    /// Writes a switch as a boolean, an unset option as null, and any other value as a string.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = serializer.serialize_map(Some(self.specified_options.len()))?;
        for descriptor in &self.specified_options {
            let text = descriptor.format_value(&self.values).map(|text| text.into_string()).transpose();
            let text = text.map_err(|_| ser::Error::custom(format_args!("{} is not valid Unicode", descriptor.key)))?;
            match (descriptor.kind, text.as_deref().and_then(|text| text.parse::<bool>().ok())) {
                (ValueKind::Switch | ValueKind::SwitchOrScalar, Some(is_enabled)) => {
                    entries.serialize_entry(descriptor.key, &is_enabled)?;
                }
                _ => entries.serialize_entry(descriptor.key, &text)?,
            }
        }
        entries.end()
    }
}
