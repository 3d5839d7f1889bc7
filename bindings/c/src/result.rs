//! The handle that owns whatever a call returns.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use normalsmith::MapLayout;
use normalsmith::batch::records::build_generation_record;
use normalsmith::batch::{Diagnostic, EncodedFiles, GeneratedMaps, GenerationReport, HintSyntax, OptionKeys};
use serde_json::Value;

use crate::pointers::to_c_string;
use crate::surface::NormalsmithSurface;

/// An encoded output file.
#[repr(C)]
pub struct NormalsmithFile {
    /// The path to which the program would write it, such as "wall_normal.png".
    pub name: *const c_char,
    /// The map that it stores, such as "normal".
    pub map: *const c_char,
    /// The content.
    pub data: *const c_void,
    pub byte_count: usize,
}

/// The surfaces, files, warnings and report of one call. Pointers into it are valid until it is destroyed.
#[derive(Default)]
pub struct NormalsmithResult {
    surfaces: Vec<NormalsmithSurface>,
    files: Vec<NormalsmithFile>,
    warnings: Vec<*const c_char>,
    json: CString,
    /// The allocations that the other fields point to.
    allocations: Vec<Vec<u8>>,
}

impl NormalsmithResult {
    pub(crate) fn from_json(json: &Value) -> Self {
        Self { json: to_c_string(json.to_string()), ..Self::default() }
    }

    fn from_report(report: &GenerationReport) -> Self {
        let mut result = Self::from_json(&build_generation_record(report, &OptionKeys));
        result.add_warnings("", report);
        result
    }

    pub(crate) fn from_layouts(layouts: &[MapLayout]) -> Self {
        let mut result = Self::from_json(&Value::Null);
        for layout in layouts {
            let map = result.store_text(layout.map.name());
            let describe_level =
                |level| NormalsmithSurface::new(map, level, layout.format, layout.size.get_mip_size(level));
            result.surfaces.extend((0..layout.level_count).map(describe_level));
        }
        result
    }

    pub(crate) fn from_maps(GeneratedMaps { maps, report, .. }: GeneratedMaps) -> Self {
        let mut result = Self::from_report(&report);
        for generated in maps {
            let map = result.store_text(generated.map.name());
            for (layer, texture) in (0..).zip(generated.layers) {
                for (index, level) in (0..).zip(texture.levels) {
                    let surface = NormalsmithSurface::new(map, index, texture.format, level.size);
                    let data = result.store_bytes(level.bytes);
                    result.surfaces.push(NormalsmithSurface { layer, data, ..surface });
                }
            }
        }
        result
    }

    pub(crate) fn from_files(EncodedFiles { files, report, .. }: EncodedFiles) -> Self {
        let mut result = Self::from_report(&report);
        for file in files {
            let (name, map) =
                (result.store_text(file.name.as_os_str().as_encoded_bytes()), result.store_text(file.map.name()));
            let (byte_count, data) = (file.bytes.len(), result.store_bytes(file.bytes));
            result.files.push(NormalsmithFile { name, map, data, byte_count });
        }
        result
    }

    pub(crate) fn add_warnings(&mut self, prefix: &str, report: &GenerationReport) {
        for diagnostic in report.diagnostics.iter().chain(&report.suggested_style.map(Diagnostic::StyleSuggested)) {
            let warning = self.store_text(format!("{prefix}{}", OptionKeys.format_diagnostic(diagnostic)));
            self.warnings.push(warning);
        }
    }

    fn store_bytes(&mut self, bytes: Vec<u8>) -> *mut c_void {
        self.allocations.push_mut(bytes).as_mut_ptr().cast()
    }

    fn store_text(&mut self, text: impl Into<Vec<u8>>) -> *const c_char {
        self.store_bytes(to_c_string(text).into_bytes_with_nul()).cast()
    }
}

fn export_array<T>(elements: Option<&Vec<T>>, count: Option<&mut MaybeUninit<usize>>) -> *const T {
    if let Some(count) = count {
        count.write(elements.map_or(0, Vec::len));
    }
    elements.filter(|elements| !elements.is_empty()).map_or(ptr::null(), Vec::as_ptr)
}

/// Returns the surfaces, ordered by size, map, layer and level, and stores their number in `count`. Like the other
/// getters, it accepts NULL for either argument, and returns NULL for an empty array.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_surfaces(
    result: Option<&NormalsmithResult>,
    count: Option<&mut MaybeUninit<usize>>,
) -> *const NormalsmithSurface {
    export_array(result.map(|result| &result.surfaces), count)
}

/// Returns the encoded files, ordered by size and map, and stores their number in `count`.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_files(
    result: Option<&NormalsmithResult>,
    count: Option<&mut MaybeUninit<usize>>,
) -> *const NormalsmithFile {
    export_array(result.map(|result| &result.files), count)
}

/// Returns the messages for the user, in UTF-8, and stores their number in `count`.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_warnings(
    result: Option<&NormalsmithResult>,
    count: Option<&mut MaybeUninit<usize>>,
) -> *const *const c_char {
    export_array(result.map(|result| &result.warnings), count)
}

/// Returns the report as JSON, with the keys of the program's `--json`. It is "null" if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_report_json(result: Option<&NormalsmithResult>) -> *const c_char {
    result.map_or(c"null", |result| &result.json).as_ptr()
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_destroy_result(result: Option<Box<NormalsmithResult>>) {
    drop(result);
}
