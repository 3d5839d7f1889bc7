//! The tangent frames and the seams of the meshes. `state/tests/viewport.rs` tests the pictures.

use std::collections::HashMap;

use super::Shape;
use super::mesh::{Mesh, Vertex, cross};

fn subtract(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn compute_cosine(a: [f32; 3], b: [f32; 3]) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// The triangles that are not collapsed at a pole.
fn list_triangles(mesh: &Mesh) -> Vec<[Vertex; 3]> {
    let triangles = mesh.indices.as_chunks().0.iter().map(|indices| indices.map(|index| mesh.vertices[index as usize]));
    triangles
        .filter(|[a, b, c]| a.position != b.position && b.position != c.position && c.position != a.position)
        .collect()
}

#[test]
fn tangent_frames_follow_the_texture_coordinates() {
    for (shape, name) in Shape::ALL {
        for [a, b, c] in list_triangles(&Mesh::new(shape, 2.0, false)) {
            let edges = [b, c].map(|vertex| subtract(vertex.position, a.position));
            let [[u1, v1], [u2, v2]] = [b, c].map(|vertex| [vertex.uv[0] - a.uv[0], vertex.uv[1] - a.uv[1]]);
            let determinant = u1 * v2 - u2 * v1;
            let right = [0, 1, 2].map(|axis| (v2 * edges[0][axis] - v1 * edges[1][axis]) / determinant);
            let up = [0, 1, 2].map(|axis| (u2 * edges[0][axis] - u1 * edges[1][axis]) / determinant);
            assert!(compute_cosine(cross(edges[0], edges[1]), a.normal) > 0.99, "{name}: winding");
            assert!(compute_cosine(right, a.tangent) > 0.99, "{name}: tangent");
            assert!(compute_cosine(up, cross(a.normal, a.tangent)) > 0.99, "{name}: bitangent");
        }
    }
}

#[test]
fn closed_shapes_stay_watertight_under_displacement() {
    for (shape, name) in Shape::ALL.into_iter().filter(|&(shape, _)| shape != Shape::Plane) {
        // Vertices with equal keys are displaced equally, by any height map. Adding 0 turns -0 into 0.
        let create_key = |Vertex { position, normal, uv, displacement_weight, .. }: Vertex| {
            let [u, v] = uv.map(|coord| coord.rem_euclid(1.0));
            let offset = if displacement_weight == 0.0 {
                [0.0; 3]
            } else {
                [u, v, dot(normal, [1.0, 2.0, 4.0]) * displacement_weight]
            };
            [position, offset].map(|vector| vector.map(|value| (value + 0.0).to_bits()))
        };
        let mut balances = HashMap::new();
        for [a, b, c] in list_triangles(&Mesh::new(shape, 1.0, shape == Shape::Cube))
            .into_iter()
            .map(|triangle| triangle.map(create_key))
        {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *balances.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
            }
        }
        assert_eq!(balances.values().filter(|&&balance| balance != 0).count(), 0, "{name}: open edges");
    }
}
