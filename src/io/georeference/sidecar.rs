//! The parts of a georeference that are outside the file's content: in its name, or in a sidecar file beside it.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Band, Georeference, Transform, prj};
use crate::io::formats::hgt;
use crate::io::{Decoded, FileError, FileErrorKind, FileStore, Sidecars};
use crate::types::TerrainError;

/// GDAL's sidecar file may hold histograms.
const MAX_SIDECAR_BYTES: u64 = 1 << 20;

/// Completes the georeference of `decoded`, which was read from `path`.
pub(crate) fn complete_georeference(decoded: Decoded, path: &Path, store: FileStore) -> Result<Decoded, FileError> {
    let Some(georeference) = &decoded.metadata.georeference else { return Ok(decoded) };
    let completed = if georeference.ground_scale() == Err(TerrainError::MissingTilePosition) {
        hgt::create_georeference(&path.file_name().unwrap_or_default().to_string_lossy(), georeference.size())
    } else {
        apply_sidecars(georeference, path, store)?
    };
    Ok(match completed {
        None => decoded,
        completed => Decoded { metadata: decoded.metadata.with_georeference(completed), ..decoded },
    })
}

/// Applies a `.prj` file, and the `.aux.xml` file in which GDAL stores what a format cannot. Returns `None` if they
/// add nothing.
fn apply_sidecars(
    georeference: &Georeference,
    path: &Path,
    store: FileStore,
) -> Result<Option<Georeference>, FileError> {
    let sidecars = Sidecars::new(path);
    let xml = read_sidecar([sidecars.metadata], store)?.unwrap_or_default();
    let (mut tags, band) = (georeference.tags().clone(), georeference.band());
    if tags.key_directory.is_empty() && Transform::from_tags(&tags).is_some() {
        let prj_text = read_sidecar(sidecars.projections, store)?;
        if let Some(text) = prj_text.as_deref().or(find_element(&xml, "SRS", "")) {
            prj::write_keys(text, &mut tags);
        }
    }
    let band_xml = find_element(&xml, "PAMRasterBand", &format!(r#" band="{}""#, u32::from(band.index) + 1));
    let find_value = |name| find_element(band_xml?, name, "");
    let parse_value = |name| find_value(name).map(|text| text.parse().unwrap_or(f64::NAN));
    let band = Band {
        scale: parse_value("Scale").unwrap_or(band.scale),
        offset: parse_value("Offset").unwrap_or(band.offset),
        unit_name: find_value("UnitType").map(str::to_owned).or(band.unit_name.clone()),
        index: band.index,
    };
    let is_changed = tags != *georeference.tags() || band != *georeference.band();
    Ok(is_changed.then(|| Georeference::new(tags, band, georeference.size())))
}

/// The content of the first XML element with this `name`, whose attributes start with `attributes`.
fn find_element<'a>(xml: &'a str, name: &str, attributes: &str) -> Option<&'a str> {
    let (_, content) = xml.split_once(&format!("<{name}{attributes}"))?.1.split_once('>')?;
    Some(content.split_once(&format!("</{name}>"))?.0.trim()).filter(|content| !content.is_empty())
}

/// The text of the first of `paths` that exists, unless it is blank.
fn read_sidecar(paths: impl IntoIterator<Item = PathBuf>, store: FileStore) -> Result<Option<String>, FileError> {
    let Some(path) = paths.into_iter().find(|path| store.is_file(path)) else { return Ok(None) };
    let mut bytes = Vec::new();
    let result = store.open_stream(&path).and_then(|file| file.take(MAX_SIDECAR_BYTES).read_to_end(&mut bytes));
    result.map_err(|error| FileErrorKind::Read(error).with_path(&path))?;
    // The text is ASCII apart from names. This also removes a byte order mark, and the zeros of UTF-16.
    let text: String = bytes.into_iter().filter(|byte| (1..0x80).contains(byte)).map(char::from).collect();
    Ok(Some(text).filter(|text| !text.trim().is_empty()))
}
