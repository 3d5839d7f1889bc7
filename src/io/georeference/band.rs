//! The meaning of a grid's stored values: their scale, offset and unit.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::{GeoTags, crs_table, keys, wkt};
use crate::types::TerrainError;

/// GeoTIFF 1.0 lists ellipsoids and datums among its vertical systems. They imply no unit.
const LEGACY_VERTICAL_CODES: RangeInclusive<u16> = 5001..=5106;
/// Every variant of the foot and of the metre, in metres. Heights without a unit share such a unit with their grid.
const FOOT_RANGE: RangeInclusive<f64> = 0.304..=0.305;
const METRE_RANGE: RangeInclusive<f64> = 0.999..=1.001;

/// A stored value s represents `offset` + `scale` × s, in the unit of heights.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Band {
    pub scale: f64,
    pub offset: f64,
    /// GDAL's free-text name of the unit.
    pub unit_name: Option<String>,
    /// The zero-based index of the band in its file.
    pub index: u16,
}

impl Default for Band {
    fn default() -> Self {
        Self { scale: 1.0, offset: 0.0, unit_name: None, index: 0 }
    }
}

impl Band {
    /// Reads the band at `band_index` from GDAL's XML metadata. As in GDAL, that overrides the z mapping of `tags`.
    pub fn from_gdal_metadata(xml: &str, band_index: u16, tags: &GeoTags) -> Self {
        // An item is `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
        let find_item = |role: &str| {
            let attributes = [format!(r#"role="{role}""#), format!(r#"sample="{band_index}""#)];
            let mut items = xml.split("<Item").filter_map(|item| item.split_once('>'));
            let (_, text) = items.find(|(tag, _)| attributes.iter().all(|attribute| tag.contains(attribute)))?;
            Some(text.split('<').next()?.trim()).filter(|text| !text.is_empty())
        };
        let parse_item = |role| find_item(role).map(|text| text.parse().unwrap_or(f64::NAN));
        // Some writers repeat the horizontal scale as the z scale of a grid that has no vertical system.
        let has_vertical_system = tags.find_short(keys::VERTICAL_SYSTEM).is_some();
        let is_meaningful = |[scale, _]: &[f64; 2]| has_vertical_system || tags.pixel_scale.first() != Some(scale);
        let [scale, offset] = match (parse_item("scale"), parse_item("offset")) {
            (None, None) => tags.find_z_mapping().filter(is_meaningful).unwrap_or([1.0, 0.0]),
            (scale, offset) => [scale.unwrap_or(1.0), offset.unwrap_or(0.0)],
        };
        Self { scale, offset, unit_name: find_item("unittype").map(str::to_owned), index: band_index }
    }

    /// GDAL's XML metadata for the first band, or `None` if every value is the default.
    pub fn format_gdal_metadata(&self) -> Option<String> {
        let mut items = Vec::from_iter(self.unit_name.clone().map(|name| ("unittype", name)));
        if [self.scale, self.offset] != [1.0, 0.0] {
            items.extend([("offset", self.offset.to_string()), ("scale", self.scale.to_string())]);
        }
        let mut xml = String::new();
        for (role, text) in &items {
            _ = write!(xml, r#"<Item name="{}" sample="0" role="{role}">{text}</Item>"#, role.to_ascii_uppercase());
        }
        (!items.is_empty()).then(|| format!("<GDALMetadata>{xml}</GDALMetadata>"))
    }

    /// The length of the unit of heights in metres, which is negative for depths. `grid_unit_metres` is the unit of the
    /// grid, if it is known.
    pub fn find_unit_metres(&self, tags: &GeoTags, grid_unit_metres: Option<f64>) -> Result<f64, TerrainError> {
        let is_metre = |unit: f64| METRE_RANGE.contains(&unit.abs());
        match (self.find_stated_unit(tags)?, grid_unit_metres) {
            (Some(unit_metres), None) if !is_metre(unit_metres) => {
                Err(TerrainError::MissingUnit { stated: "height", unit_metres: unit_metres.abs(), missing: "grid" })
            }
            (None, Some(unit_metres)) if !is_metre(unit_metres) && !FOOT_RANGE.contains(&unit_metres) => {
                Err(TerrainError::MissingUnit { stated: "grid", unit_metres, missing: "height" })
            }
            (stated_unit, _) => Ok(stated_unit.or(grid_unit_metres).unwrap_or(1.0)),
        }
    }

    /// The most specific source decides: the band's unit, the unit key, and then the vertical system.
    fn find_stated_unit(&self, tags: &GeoTags) -> Result<Option<f64>, TerrainError> {
        let system_codes = [keys::VERTICAL_SYSTEM, keys::PROJECTED_SYSTEM, keys::GEOGRAPHIC_SYSTEM];
        let system_unit = (system_codes.into_iter())
            .find_map(|key| crs_table::find_unit("crs-vertical-unit", tags.find_code(key)?))
            .or_else(|| wkt::find_vertical_unit(tags.find_wkt()?));
        let unit_name = self.unit_name.as_deref().filter(|name| !is_placeholder_name(name));
        let unit = match (unit_name.and_then(parse_unit_name), tags.find_code(keys::VERTICAL_UNIT)) {
            (Some(unit), _) => Some(unit),
            (None, Some(code)) => Some(
                crs_table::find_unit("linear-unit", code)
                    .ok_or(TerrainError::UnknownCode { object: "vertical unit", code })?,
            ),
            (None, None) => None,
        };
        if let Some(unit) = unit.map(|unit| unit.copysign(system_unit.unwrap_or(1.0))).or(system_unit) {
            return Ok(Some(unit));
        }
        match (unit_name, tags.find_code(keys::VERTICAL_SYSTEM), tags.find_short(keys::VERTICAL_UNIT)) {
            (Some(name), _, _) => Err(TerrainError::UnknownHeightUnit { name: name.to_owned() }),
            (_, Some(code), _) if !LEGACY_VERTICAL_CODES.contains(&code) => {
                Err(TerrainError::UnknownCode { object: "vertical system", code })
            }
            // No key can give the size of a user-defined vertical unit.
            (_, _, Some(code)) => Err(TerrainError::UnknownCode { object: "vertical unit", code }),
            _ => Ok(None),
        }
    }
}

fn is_placeholder_name(name: &str) -> bool {
    ["unknown", "unspecified", "none", "elevation", "height"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

/// The length of a unit in metres, from its EPSG name, its symbol, or a phrase such as `meters above sea level`.
fn parse_unit_name(name: &str) -> Option<f64> {
    let name = name.to_lowercase().replace("meter", "metre").replace("metres", "metre").replace("feet", "foot");
    let words: Vec<_> =
        name.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_foot = words.iter().any(|word| ["ft", "foot", "ftus", "usft"].contains(word));
    let is_survey = words.iter().any(|word| ["us", "survey", "ftus", "usft"].contains(word));
    crs_table::find_named_unit(&name).or_else(|| match *words.first()? {
        _ if is_foot => crs_table::find_named_unit(if is_survey { "us survey foot" } else { "foot" }),
        // A number makes it a multiple, and a slash a rate.
        _ if name.contains(|character: char| character.is_ascii_digit() || character == '/') => None,
        "km" => Some(1000.0),
        "m" | "masl" => Some(1.0),
        "dm" | "decimetre" => Some(0.1),
        "cm" => Some(0.01),
        "mm" => Some(0.001),
        "in" | "inch" | "inches" => Some(0.0254),
        word => crs_table::find_named_unit(word.trim_end_matches('s')),
    })
}
