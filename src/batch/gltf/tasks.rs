//! Groups the slots of a model's materials into tasks, so that each image is processed once.

use serde_json::Value;

use super::json::select_values;
use super::materials::{Slot, Sources, list_slots, list_sources};
use super::model::Model;
use super::report::TextureNote;
use super::tangents::{FrameMatrix, TangentFrame, group_primitives};
use crate::settings::Alpha;
use crate::types::Edge;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operation {
    /// The slots are normal textures.
    Convert,
    /// The slots are base colors, whose materials get a normal texture.
    Generate {
        alpha: Alpha,
        matrix: FrameMatrix,
    },
    Skip(TextureNote),
}

/// One operation on one set of images.
#[derive(Debug)]
pub struct TextureTask {
    pub operation: Operation,
    pub sources: Sources,
    /// At least one.
    pub slots: Vec<Slot>,
    /// The addressing modes on which the samplers of all slots agree.
    pub edges: [Option<Edge>; 2],
    /// The tangent space of the first slot. It is standard only if that of every slot is.
    pub frame: TangentFrame,
}

/// The tasks for every normal texture and, if `generates`, for the base color of each material without one.
pub fn list_tasks(model: &Model, generates: bool) -> Vec<TextureTask> {
    let document = &model.document;
    let (primitives, all_slots, mut tasks) = (group_primitives(document), list_slots(document), Vec::new());
    for slots in all_slots.chunk_by(|first, second| first.material == second.material) {
        let material = &document["materials"][slots[0].material];
        let primitives = primitives.get(&slots[0].material).map_or(&[][..], Vec::as_slice);
        let needs_normals = generates && material.get("normalTexture").is_none();
        let base_color = slots.iter().rfind(|slot| needs_normals && slot.is_base_color());
        for slot in slots.iter().filter(|slot| slot.is_normal()).chain(base_color) {
            let (sources, edges) = (list_sources(slot.get_texture(document)), slot.get_edges(document));
            let frame = TangentFrame::measure(model, slot, primitives);
            let operation = match slot.is_normal() {
                _ if sources.is_empty() => Operation::Skip(TextureNote::NoImage),
                true => Operation::Convert,
                false => select_generation(document, slot, frame).unwrap_or_else(Operation::Skip),
            };
            add_task(&mut tasks, TextureTask { operation, sources, slots: vec![slot.clone()], edges, frame });
        }
    }
    tasks
}

fn add_task(tasks: &mut Vec<TextureTask>, task: TextureTask) {
    let is_same_work = |other: &&mut TextureTask| other.operation == task.operation && other.sources == task.sources;
    let Some(existing) = tasks.iter_mut().find(is_same_work) else { return tasks.push(task) };
    existing.edges = [0, 1].map(|axis| task.edges[axis].filter(|&edge| existing.edges[axis] == Some(edge)));
    existing.frame.is_standard &= task.frame.is_standard;
    existing.slots.extend(task.slots);
}

fn select_generation(document: &Value, base_color: &Slot, frame: TangentFrame) -> Result<Operation, TextureNote> {
    let material = &document["materials"][base_color.material];
    let targets = select_values(document, "/animations/*/channels/*/target/extensions/KHR_animation_pointer/pointer");
    let is_animated =
        targets.iter().filter_map(|(_, target)| target.as_str()).any(|target| target.starts_with(&base_color.pointer));
    let obstacles = [
        (material["extensions"].get("KHR_materials_unlit").is_some(), TextureNote::Unlit),
        (!frame.has_coordinates, TextureNote::NoCoordinates),
        (is_animated, TextureNote::AnimatedTransform),
    ];
    if let Some((_, note)) = obstacles.into_iter().find(|&(applies, _)| applies) {
        return Err(note);
    }
    let is_opaque = !matches!(material["alphaMode"].as_str(), Some("MASK" | "BLEND"));
    let matrix = frame.matrix.ok_or(TextureNote::UnalignedTangents)?;
    Ok(Operation::Generate { alpha: if is_opaque { Alpha::Ignore } else { Alpha::Mask }, matrix })
}
