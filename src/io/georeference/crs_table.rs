//! Lookups in the table of EPSG objects that `scripts/generate_crs_table.py` writes.

const TABLE: &str = include_str!("crs_table.tsv");
/// Added to the code of a conversion in the `projection` lines.
const CONVERSION_CODE_OFFSET: u32 = 100_000;

/// The value and the codes of each line of `property`.
fn iter_entries(property: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().filter_map(move |line| line.strip_prefix(property)?.strip_prefix('\t')?.split_once('\t'))
}

fn find_value(property: &str, code: u32) -> Option<&'static str> {
    let contains_code = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse().is_ok_and(|first| code >= first) && last.parse().is_ok_and(|last| code <= last)
    };
    iter_entries(property).find(|(_, ranges)| ranges.split(' ').any(contains_code)).map(|(value, _)| value)
}

/// The size of a unit, in metres or radians. `property` is `linear-unit` or `angular-unit` for the code of a unit, and
/// `crs-linear-unit`, `crs-angular-unit` or `crs-vertical-unit` for that of a system. The unit of a depth is negative.
pub fn find_unit(property: &str, code: u16) -> Option<f64> {
    find_value(property, code.into())?.parse().ok()
}

/// The length of the linear unit that has this lowercase EPSG name, in metres.
pub fn find_named_unit(name: &str) -> Option<f64> {
    let (_, code) = iter_entries("unit-name").find(|&(value, _)| value == name)?;
    find_unit("linear-unit", code.parse().ok()?)
}

/// The semi-major and semi-minor axis, in metres. `property` is `ellipsoid`, `datum-ellipsoid` or `crs-ellipsoid`.
pub fn find_ellipsoid(property: &str, code: u16) -> Option<[f64; 2]> {
    let (major, minor) = find_value(property, code.into())?.split_once(' ')?;
    Some([major.parse().ok()?, minor.parse().ok()?])
}

/// The PROJ parameters of a projected system, without plus signs, the ellipsoid and the unit.
pub fn find_system_projection(code: u16) -> Option<&'static str> {
    find_value("projection", code.into())
}

/// As [`find_system_projection`], for the code of a conversion.
pub fn find_conversion_projection(code: u16) -> Option<&'static str> {
    find_value("projection", u32::from(code) + CONVERSION_CODE_OFFSET)
}
