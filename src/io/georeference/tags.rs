//! The GeoTIFF tags, and the keys in their directory.

/// The IDs of GeoKeys, and their special values.
pub mod keys {
    pub const MODEL_TYPE: u16 = 1024;
    pub const RASTER_TYPE: u16 = 1025;
    pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
    pub const DATUM: u16 = 2050;
    pub const ELLIPSOID_UNIT: u16 = 2052;
    pub const ELLIPSOID_UNIT_SIZE: u16 = 2053;
    pub const ANGULAR_UNIT: u16 = 2054;
    pub const ANGULAR_UNIT_SIZE: u16 = 2055;
    pub const ELLIPSOID: u16 = 2056;
    pub const SEMI_MAJOR_AXIS: u16 = 2057;
    pub const SEMI_MINOR_AXIS: u16 = 2058;
    pub const INVERSE_FLATTENING: u16 = 2059;
    pub const PROJECTED_SYSTEM: u16 = 3072;
    pub const PROJECTED_CITATION: u16 = 3073;
    pub const CONVERSION: u16 = 3074;
    pub const PROJECTION_METHOD: u16 = 3075;
    pub const LINEAR_UNIT: u16 = 3076;
    pub const LINEAR_UNIT_SIZE: u16 = 3077;
    pub const VERTICAL_SYSTEM: u16 = 4096;
    pub const VERTICAL_UNIT: u16 = 4099;

    /// Values of [`MODEL_TYPE`].
    pub const MODEL_PROJECTED: u16 = 1;
    pub const MODEL_GEOGRAPHIC: u16 = 2;
    /// Values of [`RASTER_TYPE`]: texel (0, 0) starts at raster coordinate (0, 0), or is centred on it.
    pub const PIXEL_IS_AREA: u16 = 1;
    pub const PIXEL_IS_POINT: u16 = 2;
    /// In place of a code: other keys define the object.
    pub const USER_DEFINED: u16 = 32767;
}

/// The tags that hold the values of keys.
const DOUBLE_PARAMS_TAG: u16 = 34736;
const ASCII_PARAMS_TAG: u16 = 34737;
/// GDAL stores a system that keys cannot express as WKT, after this prefix in a citation.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// The values of the GeoTIFF tags. An absent tag is empty.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct GeoTags {
    pub pixel_scale: Vec<f64>,
    /// Groups of raster i, j, k and model x, y, z.
    pub tiepoints: Vec<f64>,
    /// A 4×4 matrix in row-major order.
    pub transformation: Vec<f64>,
    /// A header, then for each key: its ID, the tag that holds its value or 0, a count, and the value or its offset.
    pub key_directory: Vec<u16>,
    pub double_params: Vec<f64>,
    /// ASCII only.
    pub ascii_params: String,
}

impl GeoTags {
    fn find_entry(&self, key: u16, tag: u16) -> Option<[u16; 4]> {
        self.key_directory.as_chunks().0.iter().skip(1).find(|entry| entry[..2] == [key, tag]).copied()
    }

    /// The value of an integer key. 0 means undefined.
    pub fn find_short(&self, key: u16) -> Option<u16> {
        self.find_entry(key, 0).map(|entry| entry[3]).filter(|&value| value != 0)
    }

    /// The value of a key that holds a code, unless it is user-defined.
    pub fn find_code(&self, key: u16) -> Option<u16> {
        self.find_short(key).filter(|&code| code != keys::USER_DEFINED)
    }

    pub fn find_double(&self, key: u16) -> Option<f64> {
        self.double_params.get(usize::from(self.find_entry(key, DOUBLE_PARAMS_TAG)?[3])).copied()
    }

    /// Whether the grid has a position, and not only a texel size.
    pub fn has_position(&self) -> bool {
        !self.tiepoints.is_empty() || !self.transformation.is_empty()
    }

    /// The WKT in a citation.
    pub fn find_wkt(&self) -> Option<&str> {
        self.ascii_params.split_once(WKT_PREFIX)?.1.split('|').next()
    }

    /// Replaces the directory by integer keys, and a citation with `wkt`.
    pub fn set_keys(&mut self, values: &[(u16, u16)], wkt: Option<&str>) {
        let mut entries: Vec<_> = values.iter().map(|&(key, value)| [key, 0, 1, value]).collect();
        let replace_invalid =
            |character: char| if character.is_ascii_graphic() && character != '|' { character } else { ' ' };
        let citation = wkt.map(|wkt| format!("{WKT_PREFIX}{}|", wkt.chars().map(replace_invalid).collect::<String>()));
        self.ascii_params = citation.unwrap_or_default();
        if wkt.is_some() {
            let length = self.ascii_params.len().try_into().unwrap_or(u16::MAX);
            entries.push([keys::PROJECTED_CITATION, ASCII_PARAMS_TAG, length, 0]);
        }
        entries.sort_unstable();
        // Revision 1.1, in which GDAL reads the vertical keys.
        self.key_directory = [&[1, 1, 1, entries.len() as u16], entries.as_flattened()].concat();
    }

    /// The scale and offset from a stored value to model z, if the tags define them.
    pub fn find_z_mapping(&self) -> Option<[f64; 2]> {
        match (&self.pixel_scale[..], &self.tiepoints[..]) {
            ([_, _, scale, ..], [_, _, k, _, _, z, ..]) => Some([*scale, z - k * scale]),
            ([_, _, scale, ..], _) => Some([*scale, 0.0]),
            _ => self.transformation.get(10..12)?.try_into().ok(),
        }
        .filter(|&[scale, _]| scale != 0.0)
    }

    pub fn clear_z_mapping(&mut self) {
        self.pixel_scale.iter_mut().skip(2).for_each(|scale| *scale = 0.0);
        self.tiepoints.iter_mut().skip(2).step_by(3).for_each(|z| *z = 0.0);
        self.transformation.iter_mut().skip(8).take(4).for_each(|coefficient| *coefficient = 0.0);
    }
}
