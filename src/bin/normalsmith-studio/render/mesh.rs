//! The meshes of the 3D shapes. x points right, y up and z towards the camera, and each shape about fills a unit sphere.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};

/// The tiles around a sphere or a cylinder. With an odd count, the middle of a tile faces the camera.
const TILES_PER_TURN: f32 = 3.0;
/// The width of the band in which displacement fades out towards an edge, as a fraction of the face.
const FADE_WIDTH: f32 = 0.06;
const PLANE_HALF_SIDE: f32 = 0.88;
const CUBE_HALF_SIDE: f32 = 0.58;
const CYLINDER_RADIUS: f32 = 0.68;
const CYLINDER_HALF_HEIGHT: f32 = 0.72;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Sphere,
    Cube,
    Cylinder,
    Plane,
}

impl Shape {
    pub const ALL: [(Self, &str); 4] =
        [(Self::Sphere, "Sphere"), (Self::Cube, "Cube"), (Self::Cylinder, "Cylinder"), (Self::Plane, "Plane")];

    /// The value of `Model::rotation` that shows the shape best.
    pub fn get_initial_rotation(self) -> [f32; 2] {
        match self {
            Self::Sphere => [0.0, 0.0],
            Self::Cube => [-0.6, 0.42],
            Self::Cylinder => [0.0, 0.35],
            Self::Plane => [-0.3, -0.5],
        }
    }
}

/// `Vertex` in `scene.wgsl`. `normal × tangent` points up in the image, where v decreases.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// The direction in which u increases.
    pub tangent: [f32; 3],
    pub uv: [f32; 2],
    /// The factor of the displacement. It is 0 where faces or the rows of a pole meet, which would otherwise crack.
    pub displacement_weight: f32,
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// Counter-clockwise triangles.
    pub indices: Vec<u32>,
    /// The length that one unit of u covers.
    pub tile_width: f32,
    /// The distance between adjacent vertices.
    pub vertex_spacing: f32,
}

pub fn cross([ax, ay, az]: [f32; 3], [bx, by, bz]: [f32; 3]) -> [f32; 3] {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

/// Rises smoothly from 0 at both ends of 0..=1.
fn fade_ends(fraction: f32) -> f32 {
    let t = (fraction.min(1.0 - fraction) / FADE_WIDTH).min(1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The sine and the cosine of the angle from +z. Both ends of a turn give the same bits, which closes the seam.
fn compute_longitude(fraction: f32) -> (f32, f32) {
    ((fraction.fract() - 0.5) * TAU).sin_cos()
}

impl Mesh {
    /// Texels are square for an image of `aspect_ratio`. `is_dense` subdivides the faces for displacement.
    pub fn new(shape: Shape, aspect_ratio: f32, is_dense: bool) -> Self {
        let mut mesh = Self::default();
        let select_count = |coarse: u32, dense: u32| if is_dense { dense } else { coarse };
        match shape {
            Shape::Sphere => mesh.add_sphere(select_count(48, 256), aspect_ratio),
            Shape::Cube => mesh.add_cube(select_count(1, 160), aspect_ratio),
            Shape::Cylinder => mesh.add_cylinder(select_count(96, 480), aspect_ratio),
            Shape::Plane => mesh.add_plane(select_count(1, 384), aspect_ratio),
        }
        mesh
    }

    /// Adds a grid of quads. `create_vertex` takes fractions that run right and down, as seen from outside.
    fn add_grid(&mut self, [column_count, row_count]: [u32; 2], create_vertex: impl Fn(f32, f32) -> Vertex) {
        let (first_index, stride) = (self.vertices.len() as u32, column_count + 1);
        for row in 0..=row_count {
            let t = row as f32 / row_count as f32;
            self.vertices.extend((0..stride).map(|column| create_vertex(column as f32 / column_count as f32, t)));
        }
        for corner in (0..row_count).flat_map(|row| (0..column_count).map(move |column| row * stride + column)) {
            self.indices.extend([0, stride, 1, 1, stride, stride + 1].map(|offset| first_index + corner + offset));
        }
    }

    fn add_plane(&mut self, quad_count: u32, aspect_ratio: f32) {
        let [width, height] = [aspect_ratio, 1.0 / aspect_ratio].map(|ratio| 2.0 * PLANE_HALF_SIDE * ratio.min(1.0));
        (self.tile_width, self.vertex_spacing) = (width, width.max(height) / quad_count as f32);
        self.add_grid([quad_count; 2], |s, t| Vertex {
            position: [(s - 0.5) * width, (0.5 - t) * height, 0.0],
            normal: [0.0, 0.0, 1.0],
            tangent: [1.0, 0.0, 0.0],
            uv: [s, t],
            displacement_weight: 1.0,
        });
    }

    fn add_cube(&mut self, quad_count: u32, aspect_ratio: f32) {
        (self.tile_width, self.vertex_spacing) = (2.0 * CUBE_HALF_SIDE, 2.0 * CUBE_HALF_SIDE / quad_count as f32);
        // A function of the rounded index, so that a shared edge has the same bits from either direction.
        let to_signed =
            |fraction: f32| (2.0 * (fraction * quad_count as f32).round() - quad_count as f32) / quad_count as f32;
        for sign in [1.0, -1.0] {
            let faces = [
                ([0.0, 0.0, sign], [sign, 0.0, 0.0]),
                ([sign, 0.0, 0.0], [0.0, 0.0, -sign]),
                ([0.0, sign, 0.0], [1.0, 0.0, 0.0]),
            ];
            for (normal, tangent) in faces {
                let up = cross(normal, tangent);
                self.add_grid([quad_count; 2], |s, t| Vertex {
                    position: [0, 1, 2].map(|axis| {
                        CUBE_HALF_SIDE * (normal[axis] + tangent[axis] * to_signed(s) - up[axis] * to_signed(t))
                    }),
                    normal,
                    tangent,
                    uv: [s, (t - 0.5) * aspect_ratio + 0.5],
                    displacement_weight: fade_ends(s) * fade_ends(t),
                });
            }
        }
    }

    fn add_sphere(&mut self, row_count: u32, aspect_ratio: f32) {
        (self.tile_width, self.vertex_spacing) = (TAU / TILES_PER_TURN, PI / row_count as f32);
        self.add_grid([2 * row_count, row_count], |s, t| {
            let ((sine, cosine), radius) = (compute_longitude(s), (t.min(1.0 - t) * PI).sin());
            let normal = [sine * radius, (t * PI).cos(), cosine * radius];
            Vertex {
                position: normal,
                normal,
                tangent: [cosine, 0.0, -sine],
                uv: [(s - 0.5) * TILES_PER_TURN + 0.5, (t - 0.5) * TILES_PER_TURN / 2.0 * aspect_ratio + 0.5],
                // Texels narrow towards the poles, where their full height would make spikes.
                displacement_weight: radius,
            }
        });
    }

    fn add_cylinder(&mut self, column_count: u32, aspect_ratio: f32) {
        let tile_width = TAU * CYLINDER_RADIUS / TILES_PER_TURN;
        (self.tile_width, self.vertex_spacing) = (tile_width, TAU * CYLINDER_RADIUS / column_count as f32);
        self.add_grid([column_count, column_count / 3], |s, t| {
            let ((sine, cosine), y) = (compute_longitude(s), (1.0 - 2.0 * t) * CYLINDER_HALF_HEIGHT);
            Vertex {
                position: [sine * CYLINDER_RADIUS, y, cosine * CYLINDER_RADIUS],
                normal: [sine, 0.0, cosine],
                tangent: [cosine, 0.0, -sine],
                uv: [(s - 0.5) * TILES_PER_TURN + 0.5, 0.5 - y / tile_width * aspect_ratio],
                displacement_weight: fade_ends(t),
            }
        });
        for sign in [1.0, -1.0] {
            self.add_grid([column_count, column_count / 6], |s, t| {
                let ((sine, cosine), fraction) = (compute_longitude(s), if sign > 0.0 { t } else { 1.0 - t });
                let [x, z] = [sine, cosine].map(|factor| factor * (fraction * CYLINDER_RADIUS));
                Vertex {
                    position: [x, sign * CYLINDER_HALF_HEIGHT, z],
                    normal: [0.0, sign, 0.0],
                    tangent: [1.0, 0.0, 0.0],
                    uv: [0.5 + x / tile_width, 0.5 + sign * z / tile_width * aspect_ratio],
                    displacement_weight: fade_ends(0.5 + fraction / 2.0),
                }
            });
        }
    }
}
