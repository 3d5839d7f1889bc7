//! Coordinate systems in well-known text (WKT): OGC's versions 1 and 2, and Esri's.

use super::crs::{CoordinateSystem, DEGREE, SystemKind, compute_semi_minor_axis, create_projection};
use crate::types::TerrainError;

/// Bounds the recursion of the parser.
const MAX_NODE_COUNT: usize = 200;
const VERTICAL_KEYWORDS: &[&str] = &["VERTCS", "VERT_CS", "VERTCRS"];
const GEOGRAPHIC_KEYWORDS: &[&str] = &["GEOGCS", "GEOGCRS", "GEODCRS"];
const PROJECTED_KEYWORDS: &[&str] = &["PROJCS", "PROJCRS"];

/// The first node with one of `keywords`, from the keyword to its closing bracket.
fn find_node<'a>(text: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let start = keywords.iter().filter_map(|keyword| text.find(&format!("{keyword}["))).min()?;
    let mut depth = 0;
    let length = text[start..].find(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == ']' && depth == 0
    })?;
    Some(&text[start..=start + length])
}

/// The numbers that follow the name of a node.
fn iter_numbers(node: &str) -> impl Iterator<Item = f64> {
    node.splitn(3, '"').nth(2).unwrap_or("").split([',', ']']).skip(1).map_while(|number| number.trim().parse().ok())
}

/// The size of the last unit in `node`, which is that of its axes.
fn find_axis_unit(node: &str) -> Option<f64> {
    iter_numbers(&node[node.rfind("UNIT[")?..]).next()
}

/// The unit of the vertical system in metres, which is negative for depths.
pub fn find_vertical_unit(text: &str) -> Option<f64> {
    let node = find_node(text, VERTICAL_KEYWORDS)?;
    let compact_node = node.to_ascii_lowercase().replace(' ', "");
    let is_depth = compact_node.contains(",down") || compact_node.contains(r#""direction",-1"#);
    find_axis_unit(node).map(|unit| if is_depth { -unit } else { unit })
}

/// The EPSG code of the horizontal system and whether it is projected, if the text ends with one.
pub fn find_horizontal_code(text: &str) -> Option<(u16, bool)> {
    let projected_node = find_node(text, PROJECTED_KEYWORDS);
    let (_, code) = projected_node.or_else(|| find_node(text, GEOGRAPHIC_KEYWORDS))?.rsplit_once(r#"["EPSG","#)?;
    Some((code.strip_suffix("]]")?.trim_matches(['"', ' ']).parse().ok()?, projected_node.is_some()))
}

/// Parses the horizontal part of a system.
pub fn parse_system(text: &str) -> Result<CoordinateSystem, TerrainError> {
    let create_error = || TerrainError::UnsupportedSystem { definition: text.chars().take(60).collect() };
    if let Some(node) = find_node(text, &["LOCAL_CS", "ENGCRS"]) {
        return Ok(CoordinateSystem::new_planar(find_axis_unit(node)));
    }
    let ellipsoid_node = find_node(text, &["SPHEROID", "ELLIPSOID"]).ok_or_else(create_error)?;
    let [major, inverse_flattening] = iter_numbers(ellipsoid_node).collect::<Vec<_>>()[..] else {
        return Err(create_error());
    };
    let ellipsoid = [major, compute_semi_minor_axis(major, inverse_flattening)]
        .map(|axis| axis * find_axis_unit(ellipsoid_node).unwrap_or(1.0));
    let Some(node) = find_node(text, PROJECTED_KEYWORDS) else {
        let node = find_node(text, GEOGRAPHIC_KEYWORDS).ok_or_else(create_error)?;
        // The last unit of a three-dimensional system is that of its heights.
        let angular_unit = find_node(node, &["ANGLEUNIT"]).and_then(find_axis_unit).or_else(|| find_axis_unit(node));
        return Ok(CoordinateSystem { kind: SystemKind::Geographic, unit: angular_unit.or(Some(DEGREE)), ellipsoid });
    };
    let definition = (node.matches(['[', '(']).count() <= MAX_NODE_COUNT)
        .then(|| proj4wkt::wkt_to_projstring(node).ok())
        .flatten()
        .ok_or_else(create_error)?;
    let is_datum_term = |term: &&str| ["+towgs84", "+nadgrids", "+datum"].iter().any(|name| term.starts_with(name));
    let terms: Vec<_> = definition.split_whitespace().filter(|term| !is_datum_term(term)).collect();
    Ok(CoordinateSystem { kind: create_projection(&terms.join(" "))?, unit: find_axis_unit(node), ellipsoid })
}
