//! Measures texels on the ellipsoid, by finite differences of their positions.

use super::crs::{CoordinateSystem, SystemKind};
use super::{GroundScale, Transform};
use crate::settings::{Terrain, TexelShape};
use crate::types::{Size, TerrainError, X, Y};

/// Half of the distance between the two points of a finite difference, in radians of arc.
const DIFFERENCE_RADIANS: f64 = 1e-4;
/// The spacing of the measured texels, in radians of arc. Interpolation between them has an error of about 10^−5.
const NODE_SPACING_RADIANS: f64 = 0.01;
const MAX_NODE_COUNT: u32 = 128;
/// The distances of a projection are used unchanged if its scale is this close to 1 everywhere, as within a UTM zone.
/// That moves a normal by at most 1/8 of an 8-bit code.
const MAX_IGNORED_DISTORTION: f64 = 0.0025;
/// Texels whose sizes differ by less than this fraction are treated as equal.
const MAX_IGNORED_VARIATION: f64 = 1e-4;
/// The bounds of a texel's extent relative to the central texel's. It is 0 at a pole, and infinite at a horizon.
const RELATIVE_EXTENT_BOUNDS: [f64; 2] = [1e-6, 64.0];
/// Measurements are rounded to this many bits, because the last bits of a projection depend on the platform's math
/// library.
const MEASUREMENT_BITS: i32 = 18;

/// The width, height and shear of a texel in metres, as in [`TexelShape`].
type Shape = [f64; 3];

/// `height_metres` is the height of one stored unit, and is negative for depths.
pub fn measure_ground_scale(
    system: &CoordinateSystem,
    transform: &Transform,
    size: Size,
    height_metres: f64,
) -> Result<GroundScale, TerrainError> {
    let unit = system.unit.unwrap_or(1.0);
    let model_shape = decompose_steps(transform.steps.map(|[x, y]| [x * unit, y * unit, 0.0]));
    let (grid_size, shapes, centre) = match system.kind {
        SystemKind::Planar => (Size::new(1, 1), vec![model_shape], model_shape),
        SystemKind::Geographic => measure_grid(system, transform, size).ok_or(TerrainError::InvalidGrid)?,
        SystemKind::Projected(_) => measure_grid(system, transform, size)
            .filter(|(_, shapes, _)| {
                !shapes.iter().all(|shape| is_similar(shape, &model_shape, MAX_IGNORED_DISTORTION))
            })
            .unwrap_or((Size::new(1, 1), vec![model_shape], model_shape)),
    };
    let texel_size = [centre[X], centre[Y]].map(|extent| extent / height_metres.abs());
    if !texel_size.iter().all(|extent| extent.is_normal()) {
        return Err(TerrainError::InvalidGrid);
    }

    let mut terrain = Terrain::default();
    if !shapes.iter().all(|shape| is_similar(shape, &[centre[X], centre[Y], 0.0], MAX_IGNORED_VARIATION)) {
        let [min, max] = RELATIVE_EXTENT_BOUNDS;
        let to_relative = |[width, height, shear]: Shape| TexelShape {
            width: (width / centre[X]).clamp(min, max),
            height: (height / centre[Y]).clamp(min, max),
            shear: (shear / centre[Y]).clamp(-max, max),
        };
        let shapes: Vec<_> = shapes.into_iter().map(to_relative).collect();
        terrain = Terrain::from_texel_shapes(grid_size, &shapes).map_err(|_| TerrainError::InvalidGrid)?;
    }
    Ok(GroundScale { texel_size, terrain, is_depth: height_metres < 0.0 })
}

/// Whether the first and the last line along each axis are neighbours on the ground.
pub fn find_wrapped_axes(system: &CoordinateSystem, transform: &Transform, size: Size) -> [bool; 2] {
    let sides = size.sides().map(f64::from);
    [X, Y].map(|axis| {
        let is_closed_at = |fraction: f64| {
            let locate_texel = |coord: f64| {
                let mut texel = sides.map(|side| side * fraction);
                texel[axis] = coord;
                system.locate_point(transform.to_model(texel))
            };
            let (start, next, end) = (locate_texel(0.0)?, locate_texel(0.25)?, locate_texel(sides[axis])?);
            Some(compute_length(subtract(end, start)) < compute_length(subtract(next, start)))
        };
        [0.3, 0.6].into_iter().all(|fraction| is_closed_at(fraction) == Some(true))
    })
}

/// Returns the size of a grid of nodes over the image, their shapes, and the shape at the centre. `None` if no node is
/// in the domain of the system.
fn measure_grid(system: &CoordinateSystem, transform: &Transform, size: Size) -> Option<(Size, Vec<Shape>, Shape)> {
    let radius = if matches!(system.kind, SystemKind::Geographic) { 1.0 } else { system.ellipsoid[0] };
    let texel_radians = transform.steps.map(|[x, y]| libm::hypot(x, y) * system.unit.unwrap_or(1.0) / radius);
    let sides = size.sides();
    let node_counts = [X, Y].map(|axis| {
        let node_count = libm::ceil(f64::from(sides[axis]) * texel_radians[axis] / NODE_SPACING_RADIANS) as u32;
        node_count.clamp(2, MAX_NODE_COUNT).min(sides[axis])
    });
    let measure_texel = |texel: [f64; 2]| {
        let measure_step = |axis: usize| {
            let offset = DIFFERENCE_RADIANS / texel_radians[axis];
            let [before, after] = [-offset, offset].map(|offset| {
                let mut point = texel;
                point[axis] += offset;
                system.locate_point(transform.to_model(point))
            });
            Some(subtract(after?, before?).map(|difference| difference / (2.0 * offset)))
        };
        let shape = decompose_steps([measure_step(X)?, measure_step(Y)?]);
        let is_valid = shape.iter().all(|extent| extent.is_finite()) && shape[Y] > 0.0;
        is_valid.then(|| round_shape(shape))
    };
    let measure_row = |row: u32| {
        let to_texel =
            |axis: usize, index: u32| (f64::from(index) + 0.5) * f64::from(sides[axis]) / f64::from(node_counts[axis]);
        fill_gaps((0..node_counts[X]).map(|column| measure_texel([to_texel(X, column), to_texel(Y, row)])).collect())
    };
    let shapes = fill_gaps((0..node_counts[Y]).map(measure_row).collect())?.concat();
    let centre = measure_texel(sides.map(|side| f64::from(side) / 2.0)).unwrap_or(shapes[shapes.len() / 2]);
    Some((node_counts.into(), shapes, centre))
}

/// Replaces each `None` by the nearest value. Returns `None` if there is no value.
fn fill_gaps<T: Clone>(values: Vec<Option<T>>) -> Option<Vec<T>> {
    let find_nearest = |index: usize| {
        let mut indices = (0..values.len()).flat_map(|distance| [index + distance, index.wrapping_sub(distance)]);
        indices.find_map(|index| values.get(index)?.clone())
    };
    (0..values.len()).map(find_nearest).collect()
}

/// The shape of the parallelogram that the steps to the next column and to the next row span.
fn decompose_steps([column_step, row_step]: [[f64; 3]; 2]) -> Shape {
    let width = compute_length(column_step);
    let direction = column_step.map(|component| component / width);
    let shear = (0..3).map(|axis| direction[axis] * row_step[axis]).sum::<f64>();
    [width, compute_length(subtract(row_step, direction.map(|component| component * shear))), shear]
}

fn round_shape([width, height, shear]: Shape) -> Shape {
    [(width, width), (height, height), (shear, height)].map(|(value, magnitude)| {
        let exponent = libm::frexp(magnitude).1 - MEASUREMENT_BITS;
        libm::ldexp(libm::round(libm::ldexp(value, -exponent)), exponent)
    })
}

fn is_similar(shape: &Shape, reference: &Shape, tolerance: f64) -> bool {
    (0..3).all(|index| (shape[index] - reference[index]).abs() <= tolerance * reference[index.min(Y)])
}

fn subtract(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

fn compute_length([x, y, z]: [f64; 3]) -> f64 {
    libm::hypot(libm::hypot(x, y), z)
}
