//! The objects that the program prints under `--json`, for any front end to serialize.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::gltf::TextureInspection;
use super::{GenerationReport, HintSyntax, SkipReason, TaskReport};
use crate::generator::{Comparison, FormatCost, Inspection};
use crate::settings::{Alpha, Content, GreenSource, Style};
use crate::types::LayerShape;

/// `record`, preceded by the member `input`.
pub fn prepend_input(input: &Path, record: Value) -> Value {
    merge_objects([json!({ "input": input.to_string_lossy() }), record])
}

/// The value of the JSON key `backend` for a job that ran on this adapter.
pub fn get_backend_name(adapter: Option<&str>) -> &'static str {
    if adapter.is_some() { "gpu" } else { "cpu" }
}

/// JSON strings are Unicode, so invalid bytes in a path become U+FFFD.
fn to_json_array(paths: &[PathBuf]) -> Value {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}

/// The record of an input whose maps are not generated: `input`, `outputs`, `kept` and, with a reason, `skipped`.
pub fn build_paths_record(
    input: &Path,
    outputs: &[PathBuf],
    skipped_outputs: &[PathBuf],
    skip_reason: Option<&SkipReason>,
) -> Value {
    let [outputs, kept] = [outputs, skipped_outputs].map(to_json_array);
    let mut object = json!({ "input": input.to_string_lossy(), "outputs": outputs, "kept": kept });
    if let Some(reason) = skip_reason {
        object["skipped"] = reason.to_string().into();
    }
    object
}

/// The record of one input of the main job. `syntax` renders the hints of its `notes`.
pub fn build_task_record(input: &Path, outcome: &TaskReport, syntax: &impl HintSyntax) -> Value {
    let mut object =
        build_paths_record(input, &outcome.outputs, &outcome.skipped_outputs, outcome.skip_reason.as_ref());
    object["unchanged"] = to_json_array(&outcome.unchanged_outputs);
    merge_objects(
        [object].into_iter().chain(outcome.generation.as_ref().map(|report| build_generation_record(report, syntax))),
    )
}

/// The members of all `objects`. Other values are ignored.
pub fn merge_objects(objects: impl IntoIterator<Item = Value>) -> Value {
    let get_members = |object| if let Value::Object(members) = object { Some(members) } else { None };
    Value::Object(objects.into_iter().filter_map(get_members).flatten().collect())
}

/// The part of [`build_task_record`] that names no file.
pub fn build_generation_record(report: &GenerationReport, syntax: &impl HintSyntax) -> Value {
    let GenerationReport { resolved, tilt, adapter, .. } = report;
    let encoding = resolved.input.encoding();
    json!({
        "kind": if encoding.is_some() { "normal" } else { "height" },
        "width": resolved.size.width,
        "height": resolved.size.height,
        "backend": get_backend_name(adapter.as_deref()),
        "adapter": adapter,
        "edge": resolved.edge.map(|edge| edge.to_string()),
        "strength": encoding.is_none().then_some(resolved.strength),
        "range": resolved.range,
        "swizzle": resolved.swizzle.to_string(),
        "input_swizzle": encoding.map(|encoding| encoding.swizzle.to_string()),
        "input_green": encoding.and_then(|encoding| encoding.green).map(|green| green.name()),
        "green_source": resolved.input.green_source.map(GreenSource::name),
        "faults": encoding.map(|encoding| encoding.faults.iter_names().collect::<Value>()),
        "relief_pixels": report.relief_pixels,
        "suggested_style": report.suggested_style.map(Style::name),
        "mean_z": tilt.map(|tilt| tilt.mean_z),
        "mean_tilt_degrees": tilt.map(|tilt| tilt.mean_degrees),
        "max_tilt_degrees": tilt.map(|tilt| tilt.max_degrees),
        "notes": report.diagnostics.iter().map(|diagnostic| syntax.format_diagnostic(diagnostic)).collect::<Value>(),
    })
}

/// The record of `inspect` for one image, without `input`.
pub fn build_inspection_record(inspection: &Inspection) -> Value {
    let identity = inspection.identity;
    let object = json!({
        "kind": match identity.content {
            Content::Normal(_) => "normal",
            Content::Height => "height",
            _ => "color",
        },
        "width": inspection.size.width,
        "height": inspection.size.height,
        "channels": inspection.layout.channels.count(),
        "bits": 8 * inspection.layout.sample.bytes(),
        "tiles": inspection.tiles,
        "alpha": inspection.alpha.map(|alpha| if alpha == Alpha::Mask { "mask" } else { "data" }),
    });
    let kind_fields = match identity.encoding().zip(inspection.tilt) {
        Some((encoding, tilt)) => json!({
            "swizzle": encoding.swizzle.to_string(),
            "signed": encoding.signed,
            "green": identity.known_green().map_or("unknown", |green| green.name()),
            "green_source": identity.known_green().and(identity.green_source).map(|source| source.name()),
            "green_disputed": identity.green_disputed,
            "faults": encoding.faults.iter_names().collect::<Value>(),
            "mean_z": tilt.mean_z,
            "mean_tilt_degrees": tilt.mean_degrees,
            "max_tilt_degrees": tilt.max_degrees,
        }),
        None => json!({
            "range": inspection.range,
            "object_space": identity.content == Content::ObjectSpace,
            "name_disputed": identity.name_disputed,
        }),
    };
    merge_objects([object, kind_fields])
}

/// As [`build_inspection_record`], for the layer `index` of a file. Only an array or a cube map has the layer's members.
pub fn build_layer_record(inspection: &Inspection, shape: LayerShape, index: usize) -> Value {
    let layer = json!({ "layer": index, "layer_count": shape.layer_count(), "cube_map": shape.is_cube_map });
    merge_objects([
        build_inspection_record(inspection),
        if shape == LayerShape::default() { Value::Null } else { layer },
    ])
}

/// As [`build_inspection_record`], for a texture of a glTF model.
pub fn build_texture_record(inspection: &Inspection, texture: &TextureInspection) -> Value {
    let TextureInspection { texture, image, label, slots, .. } = texture;
    let fields = json!({ "texture": texture, "image": image, "label": label, "slots": slots });
    merge_objects([build_inspection_record(inspection), fields])
}

/// The record of `compare`, without `input` and `other`.
pub fn build_comparison_record(comparison: &Comparison) -> Value {
    json!({ "mean_degrees": comparison.mean_degrees, "max_degrees": comparison.max_degrees, "psnr": comparison.psnr })
}

/// The record of one block format in `compare`, without `input`.
pub fn build_format_record(cost: &FormatCost) -> Value {
    let fields = json!({ "format": cost.name, "bits_per_texel": cost.format.block_bytes() / 2 });
    merge_objects([fields, build_comparison_record(&cost.error)])
}
