//! Measures how the tangents of a material's meshes relate to the axes of a texture.
//!
//! glTF's green points up the image only if the bitangent does. Stored tangents may point down, or belong to another
//! UV set, and `KHR_texture_transform` rotates and mirrors the image without them.

use std::array;
use std::collections::BTreeMap;

use serde_json::Value;

use super::accessor::Accessor;
use super::json::{get_elements, get_referenced, select_values, to_index};
use super::materials::{Slot, TEXTURE_TRANSFORM};
use super::model::Model;

/// The triangles that are sampled from each primitive.
const MAX_SAMPLE_COUNT: usize = 256;
/// The cosine of 45°. A tangent at a larger angle to the u axis does not follow it.
const MIN_ALIGNMENT: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// The values of a primitive's `mode`.
const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

/// Maps x and y of a green-up normal to the tangent and the bitangent. It is orthogonal.
pub type FrameMatrix = [[f64; 2]; 2];
pub const IDENTITY: FrameMatrix = [[1.0, 0.0], [0.0, 1.0]];

/// The tangents of a triangle, relative to one untransformed UV set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tangents {
    /// They are compressed.
    Unreadable,
    /// The tangent does not follow the u axis.
    Unaligned,
    /// Whether the tangent points towards decreasing u, and whether the bitangent points towards increasing v.
    Stored([bool; 2]),
    /// The renderer derives them from the UVs.
    Derived,
}

/// The tangent space of one slot, on most of its triangles.
#[derive(Debug, Clone, Copy)]
pub struct TangentFrame {
    /// `None`: the tangents do not follow the slot's UV set.
    pub matrix: Option<FrameMatrix>,
    /// Whether every renderer is known to read green as up the image.
    pub is_standard: bool,
    /// Whether some primitive has the slot's UV set, or no primitive has the material.
    pub has_coordinates: bool,
}

/// The primitives of each material, also as a variant.
pub fn group_primitives(document: &Value) -> BTreeMap<usize, Vec<&Value>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (_, primitive) in select_values(document, "/meshes/*/primitives/*") {
        let variants = get_elements(&primitive["extensions"]["KHR_materials_variants"]["mappings"]);
        for material in variants.iter().chain([primitive]).filter_map(|object| to_index(&object["material"])) {
            groups.entry(material).or_default().push(primitive);
        }
    }
    groups
}

impl TangentFrame {
    /// `primitives` are those of the slot's material.
    pub fn measure(model: &Model, slot: &Slot, primitives: &[&Value]) -> Self {
        let info = slot.get_info(&model.document);
        let transform = &info["extensions"][TEXTURE_TRANSFORM];
        let uv_set = to_index(&transform["texCoord"]).or(to_index(&info["texCoord"])).unwrap_or(0);
        let uv_attribute = format!("TEXCOORD_{uv_set}");
        let has_coordinates = |primitive: &&&Value| primitive["attributes"].get(&uv_attribute).is_some();

        let mut weights = BTreeMap::<Tangents, f64>::new();
        for primitive in primitives.iter().filter(has_coordinates) {
            let samples = sample_tangents(model, primitive, &uv_attribute).unwrap_or(vec![Tangents::Unreadable]);
            let positions = get_referenced(&model.document, "accessors", &primitive["attributes"]["POSITION"]);
            let weight = positions["count"].as_f64().unwrap_or(1.0) / samples.len() as f64;
            samples.into_iter().for_each(|tangents| *weights.entry(tangents).or_default() += weight);
        }
        let majority = weights.into_iter().max_by(|first, second| first.1.total_cmp(&second.1));
        let tangents = majority.map_or(Tangents::Derived, |(tangents, _)| tangents);

        let is_mirrored: [bool; 2] =
            array::from_fn(|axis| transform["scale"][axis].as_f64().is_some_and(|scale| scale < 0.0));
        let (sine, cosine) = libm::sincos(transform["rotation"].as_f64().unwrap_or(0.0));
        let compute_matrix = |is_reversed: [bool; 2]| -> FrameMatrix {
            let [x_sign, y_sign] =
                array::from_fn(|axis| if is_reversed[axis] == is_mirrored[axis] { 1.0 } else { -1.0 });
            [[x_sign * cosine, x_sign * sine], [-y_sign * sine, y_sign * cosine]]
        };
        let (matrix, is_standard) = match tangents {
            // Some renderers derive tangents from the transformed UVs, and others from the stored ones.
            Tangents::Derived => (Some(IDENTITY), is_mirrored == [false; 2]),
            Tangents::Stored(is_reversed) => {
                let matrix = compute_matrix(is_reversed);
                (Some(matrix), matrix[0][0].min(matrix[1][1]) > MIN_ALIGNMENT)
            }
            Tangents::Unreadable => (Some(compute_matrix([false; 2])), false),
            Tangents::Unaligned => (None, false),
        };
        let has_coordinates = primitives.is_empty() || primitives.iter().any(|primitive| has_coordinates(&primitive));
        Self { matrix, is_standard, has_coordinates }
    }
}

/// Classifies evenly spaced triangles, except degenerate ones. `None` if an accessor cannot be read.
fn sample_tangents(model: &Model, primitive: &Value, uv_attribute: &str) -> Option<Vec<Tangents>> {
    let attributes = &primitive["attributes"];
    // Without normals, the specification ignores stored tangents.
    if attributes.get("TANGENT").is_none() || attributes.get("NORMAL").is_none() {
        return Some(vec![Tangents::Derived]);
    }
    let open_attribute = |name: &str, component_count| Accessor::new(model, &attributes[name], component_count);
    let (positions, uvs) = (open_attribute("POSITION", 3)?, open_attribute(uv_attribute, 2)?);
    let (normals, tangents) = (open_attribute("NORMAL", 3)?, open_attribute("TANGENT", 4)?);
    let indices = match primitive.get("indices") {
        Some(index) => Some(Accessor::new(model, index, 1)?),
        None => None,
    };
    let corner_count = indices.as_ref().unwrap_or(&positions).count;
    let (triangle_count, get_corners): (_, fn(usize) -> [usize; 3]) = match to_index(&primitive["mode"]) {
        None | Some(TRIANGLES) => (corner_count / 3, |index| [3 * index, 3 * index + 1, 3 * index + 2]),
        Some(TRIANGLE_STRIP) => (corner_count.saturating_sub(2), |index| [index, index + 1, index + 2]),
        Some(TRIANGLE_FAN) => (corner_count.saturating_sub(2), |index| [index + 1, index + 2, 0]),
        Some(_) => return Some(Vec::new()),
    };
    let get_vertex = |corner| match &indices {
        Some(indices) => indices.read_element(corner).map(|[vertex]| vertex as usize),
        None => Some(corner),
    };
    let classify_triangle = |triangle| {
        let [first, second, third] = get_corners(triangle).map(get_vertex);
        let [first, second, third] = [first?, second?, third?];
        classify_tangent(
            [positions.read_element(first)?, positions.read_element(second)?, positions.read_element(third)?],
            [uvs.read_element(first)?, uvs.read_element(second)?, uvs.read_element(third)?],
            normals.read_element(first)?,
            tangents.read_element(first)?,
        )
    };
    let step = triangle_count.div_ceil(MAX_SAMPLE_COUNT).max(1);
    Some((0..triangle_count).step_by(step).filter_map(classify_triangle).collect())
}

/// `normal` and `tangent` belong to one corner. `None` if the triangle is degenerate.
fn classify_tangent(
    positions: [[f64; 3]; 3],
    uvs: [[f64; 2]; 3],
    normal: [f64; 3],
    [x, y, z, handedness]: [f64; 4],
) -> Option<Tangents> {
    let [[u1, v1], [u2, v2]] = [1, 2].map(|corner| [0, 1].map(|axis| uvs[corner][axis] - uvs[0][axis]));
    let determinant = u1 * v2 - u2 * v1;
    let combine_edges = |first_weight: f64, second_weight: f64| {
        let get_edge = |corner: usize, axis: usize| positions[corner][axis] - positions[0][axis];
        array::from_fn(|axis| (first_weight * get_edge(1, axis) + second_weight * get_edge(2, axis)) / determinant)
    };
    let (u_direction, v_direction) = (combine_edges(v2, -v1), combine_edges(-u2, u1));
    let tangent = [x, y, z];
    let bitangent = array::from_fn(|axis| {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        handedness * (normal[next] * tangent[last] - normal[last] * tangent[next])
    });
    let cosines = [compute_cosine(tangent, u_direction), -compute_cosine(bitangent, v_direction)];
    match cosines {
        _ if !cosines.iter().all(|cosine| cosine.is_finite()) => None,
        [u_cosine, _] if u_cosine.abs() < MIN_ALIGNMENT => Some(Tangents::Unaligned),
        _ => Some(Tangents::Stored(cosines.map(|cosine| cosine < 0.0))),
    }
}

fn compute_cosine(first: [f64; 3], second: [f64; 3]) -> f64 {
    let dot = |left: [f64; 3], right: [f64; 3]| left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
    dot(first, second) / libm::sqrt(dot(first, first) * dot(second, second))
}
