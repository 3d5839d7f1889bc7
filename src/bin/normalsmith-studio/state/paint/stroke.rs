//! One drag of the brush: its smoothed path, and the texels that it covers.

use std::collections::HashMap;
use std::ops::Range;

use normalsmith::Rect;

use super::editable_image::{EditableImage, UNDO_TILE_SIZE};
use super::surface::HeightTarget;
use super::{Brush, LayerKind};

/// The minimum distance between the control points of the path, in radii. It filters the pointer's jitter.
const MIN_POINT_SPACING: f32 = 0.3;
/// The largest distance of a segment from the curve, in texels. A larger one shows as facets in the normals.
const CURVE_TOLERANCE: f32 = 0.02;
const MAX_SEGMENTS_PER_CURVE: f32 = 32.0;

type Point = [f32; 2];

fn interpolate([x0, y0]: Point, [x1, y1]: Point, t: f32) -> Point {
    [x0 + t * (x1 - x0), y0 + t * (y1 - y0)]
}

fn compute_distance([x0, y0]: Point, [x1, y1]: Point) -> f32 {
    ((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)).sqrt()
}

/// The distance from `point` to a line segment, and that of its projection onto the line from the segment's start.
fn project_onto_segment(point: Point, [from, to]: [Point; 2]) -> (f32, f32) {
    let length = compute_distance(from, to).max(f32::EPSILON);
    let along = ((point[0] - from[0]) * (to[0] - from[0]) + (point[1] - from[1]) * (to[1] - from[1])) / length;
    (compute_distance(point, interpolate(from, to, (along / length).clamp(0.0, 1.0))), along)
}

/// Each texel depends only on the nearest point of the path, so overlaps and pointer speed have no effect.
pub struct Stroke {
    brush: Brush,
    target: Option<HeightTarget>,
    /// Whether the stroke wraps around the image borders, in x and y.
    wrap_axes: [bool; 2],
    /// The end of the painted path, and its length in texels.
    path_end: Point,
    path_length: f32,
    /// The path is a quadratic B-spline, whose last control point this is.
    control_point: Point,
    pointer: Point,
    /// Per undo tile, each texel's distance from the painted path.
    distances: HashMap<Rect, Vec<f32>>,
}

impl Stroke {
    /// Starts a stroke at `coord`, in texels, without painting.
    pub fn new(brush: Brush, target: Option<HeightTarget>, coord: Point, wrap_axes: [bool; 2]) -> Self {
        let distances = HashMap::new();
        Self {
            brush,
            target,
            wrap_axes,
            path_end: coord,
            path_length: 0.0,
            control_point: coord,
            pointer: coord,
            distances,
        }
    }

    pub fn get_layer(&self) -> LayerKind {
        self.brush.mode.get_layer()
    }

    /// Paints the path to halfway between the last control point and `pointer`.
    pub fn extend(&mut self, image: &mut EditableImage, pointer: Point) {
        self.pointer = pointer;
        if compute_distance(self.control_point, pointer) >= MIN_POINT_SPACING * self.brush.radius {
            self.paint_curve(image, interpolate(self.control_point, pointer, 0.5));
            self.control_point = pointer;
        }
    }

    /// Paints the path up to the pointer. Before any movement, that is a dab.
    pub fn reach_pointer(&mut self, image: &mut EditableImage) {
        self.paint_curve(image, self.pointer);
    }

    fn paint_curve(&mut self, image: &mut EditableImage, end: Point) {
        let (start, control) = (self.path_end, self.control_point);
        let deviation = project_onto_segment(control, [start, end]).0 / 2.0;
        let segment_count = (deviation / CURVE_TOLERANCE).sqrt().clamp(1.0, MAX_SEGMENTS_PER_CURVE).ceil() as u32;
        for t in (1..=segment_count).map(|index| index as f32 / segment_count as f32) {
            self.paint_segment(image, interpolate(interpolate(start, control, t), interpolate(control, end, t), t));
        }
    }

    fn paint_segment(&mut self, image: &mut EditableImage, to: Point) {
        let (from, size) = (std::mem::replace(&mut self.path_end, to), image.image().size());
        let [columns, rows] = [(0, size.width), (1, size.height)].map(|(axis, extent)| {
            // With wrapping, a reach beyond the image size would visit every texel many times.
            let reach = self.brush.radius.min(extent as f32);
            let reach = if self.wrap_axes[axis] { reach } else { self.brush.radius };
            let (low, high) = (from[axis].min(to[axis]) - reach, from[axis].max(to[axis]) + reach);
            split_into_tile_spans(low.floor() as i32..high.ceil() as i32, extent as i32, self.wrap_axes[axis])
        });
        for (rows, offset_y) in &rows {
            for (columns, offset_x) in &columns {
                let region = Rect::new(columns.start, rows.start, columns.len() as u32, rows.len() as u32);
                self.paint_region(image, region, [from, to].map(|[x, y]| [x - offset_x, y - offset_y]));
            }
        }
        self.path_length += compute_distance(from, to);
    }

    /// Paints `segment` into `region`, which lies within one undo tile.
    fn paint_region(&mut self, image: &mut EditableImage, region: Rect, segment: [Point; 2]) {
        let Self { brush, target, distances, path_length, .. } = self;
        let corner = [region.x as f32, region.y as f32];
        if project_onto_segment(corner, segment).0 > brush.radius + 1.5 * UNDO_TILE_SIZE as f32 {
            return;
        }
        let create_distances = || vec![brush.radius; (UNDO_TILE_SIZE * UNDO_TILE_SIZE) as usize];
        let distances = distances.entry(image.find_tile(region.x, region.y)).or_insert_with(create_distances);
        let is_dab = segment[0] == segment[1];
        image.paint_region(region, |x, y, original, output| {
            let (distance, along) = project_onto_segment([x as f32 + 0.5, y as f32 + 0.5], segment);
            let min_distance = &mut distances[(y % UNDO_TILE_SIZE * UNDO_TILE_SIZE + x % UNDO_TILE_SIZE) as usize];
            let weight = if distance < *min_distance { brush.compute_weight(distance) } else { 0.0 };
            if weight == 0.0 {
                return;
            }
            // A dab has no direction, so the first segment paints over it.
            if !is_dab {
                *min_distance = distance;
            }
            if let Ok(&codes) = <&[u8; 3]>::try_from(original) {
                output.copy_from_slice(&brush.blend_motion(codes, weight, *path_length + along));
            } else {
                let target_offset = target.as_ref().map_or(0.0, |target| target.get_offset(x, y));
                let code = brush.blend_height(bytemuck::pod_read_unaligned(original), weight, target_offset);
                output.copy_from_slice(&code.to_ne_bytes());
            }
        });
    }
}

/// Splits `bounds` at tile borders. Returns each span in image coordinates, with the offset of its wrapped copy.
fn split_into_tile_spans(bounds: Range<i32>, extent: i32, is_wrapping: bool) -> Vec<(Range<u32>, f32)> {
    let (mut coord, end) =
        if is_wrapping { (bounds.start, bounds.end) } else { (bounds.start.max(0), bounds.end.min(extent)) };
    let mut spans = Vec::new();
    while coord < end {
        let start = coord.rem_euclid(extent);
        let length = (UNDO_TILE_SIZE as i32 - start % UNDO_TILE_SIZE as i32).min(extent - start).min(end - coord);
        spans.push((start as u32..(start + length) as u32, (coord - start) as f32));
        coord += length;
    }
    spans
}
