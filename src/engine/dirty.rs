//! Dirty regions, and their propagation between a pass's inputs and its output.

use crate::graph::{Kernel, Pass, PlaneId, Program};
use crate::types::{Edge, Rect, Size, Span, Spans, X, Y};

/// Rectangles per dirty region, which also bounds the dispatches of a kernel.
pub(super) const MAX_RECT_COUNT: usize = 8;
/// If a pass reads more periods of a repeating input than this, its whole output is dirty.
const MAX_PERIOD_COUNT: i64 = 64;

/// Rectangles that cover at least the out-of-date texels of a plane. They may overlap.
#[derive(Debug, Clone, Default)]
pub(super) struct DirtyRegion(Vec<Rect>);

/// The extra texels that merging `a` and `b` into their bounding rectangle would compute.
fn compute_merge_cost(a: Rect, b: Rect) -> i64 {
    a.union(b).size.area() as i64 - (a.size.area() + b.size.area()) as i64
}

impl DirtyRegion {
    pub fn from_size(size: Size) -> Self {
        Self(vec![size.into()])
    }

    pub fn rects(&self) -> &[Rect] {
        &self.0
    }

    /// Adds `rect`, then merges the cheapest pair while that is free or there are too many rectangles.
    pub fn insert(&mut self, rect: Rect) {
        self.0.push(rect);
        loop {
            let pairs = (0..self.0.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
            match pairs.map(|(a, b)| (compute_merge_cost(self.0[a], self.0[b]), a, b)).min() {
                Some((cost, earlier, later)) if cost <= 0 || self.0.len() > MAX_RECT_COUNT => {
                    self.0[earlier] = self.0[earlier].union(self.0[later]);
                    self.0.swap_remove(later);
                }
                _ => return,
            }
        }
    }

    /// The region of `kernel`'s first mip level that covers the regions of all its outputs.
    pub fn from_kernel<'a>(kernel: &Kernel, get_region: impl Fn(PlaneId) -> &'a Self) -> Self {
        let mut dirty = Self::default();
        for &(plane, level) in &kernel.outputs {
            get_region(plane).0.iter().for_each(|&rect| dirty.insert(kernel.scale_to_first_level(rect, level)));
        }
        dirty
    }

    /// The same texels `level` mip levels down, in a plane of `size`. Every bound must be a multiple of 2^`level`.
    pub fn scale_to_level(&self, level: u32, size: Size) -> Self {
        let scale_rect = |&rect: &Rect| {
            let (spans, bounds) = (Span::from_rect(rect), Span::from_rect(size.into()));
            let scale_span = |axis: usize| Span::new(spans[axis].start >> level, spans[axis].end >> level);
            Span::to_rect([X, Y].map(|axis| scale_span(axis).intersection(bounds[axis])))
        };
        Self(self.0.iter().map(scale_rect).collect())
    }

    /// Adds to the `regions` of the inputs of `pass` the texels that the region of its output reads.
    pub fn insert_reads(program: &Program, pass: &Pass, regions: &mut [Self]) {
        let (upstream, downstream) = regions.split_at_mut(pass.output.0);
        for (index, &input) in pass.inputs.iter().enumerate() {
            let descriptor = program.get_descriptor(input);
            for spans in downstream[0].0.iter().map(|&rect| Span::from_rect(rect)) {
                let [columns, rows] = [X, Y].map(|axis| {
                    let read = pass.map_input_span(index, axis, spans[axis]);
                    read.apply_edge(descriptor.side(axis), descriptor.edge[axis])
                        .into_iter()
                        .filter(|span| !span.is_empty())
                });
                rows.for_each(|y| columns.clone().for_each(|x| upstream[input.0].insert(Span::to_rect([x, y]))));
            }
        }
    }

    /// The region that `pass` must recompute. `regions` is indexed by plane.
    pub fn from_pass(program: &Program, pass: &Pass, regions: &[Self]) -> Self {
        let (output, mut dirty) = (program.get_descriptor(pass.output), Self::default());
        for (index, &input) in pass.inputs.iter().enumerate() {
            let descriptor = program.get_descriptor(input);
            for dirty_span in regions[input.0].0.iter().map(|&rect| Span::from_rect(rect)) {
                let [columns, rows] = [X, Y].map(|axis| {
                    let map_span = |span| pass.map_input_span(index, axis, span);
                    find_dependent_spans(
                        dirty_span[axis],
                        descriptor.side(axis),
                        descriptor.edge[axis],
                        output.side(axis),
                        map_span,
                    )
                });
                rows.iter().for_each(|y| columns.iter().for_each(|x| dirty.insert(Span::to_rect([x, y]))));
            }
        }
        dirty
    }
}

/// The output coordinates in `0..output_side` that read `dirty_span` of an input with this `side` and `edge` rule.
fn find_dependent_spans(
    dirty_span: Span,
    side: i32,
    edge: Edge,
    output_side: i32,
    map_span: impl Fn(Span) -> Span,
) -> Spans {
    let map_texel = |coord| map_span(Span::new(coord, coord + 1));
    let find_readers = |alias: Span| {
        Span::new(
            find_first(output_side, |coord| map_texel(coord).end > alias.start),
            find_first(output_side, |coord| map_texel(coord).start >= alias.end),
        )
    };
    let mut spans = Spans::default();
    spans.extend(
        list_aliases(dirty_span, side, edge, map_span(Span::new(0, output_side))).into_iter().map(find_readers),
    );
    spans
}

/// Binary search for the first index in `0..count` where the monotonic `predicate` is true, or `count`.
fn find_first(count: i32, predicate: impl Fn(i32) -> bool) -> i32 {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        if predicate(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

/// The coordinates in `bounds` whose values depend on `span` under an edge rule: the inverse of [`Edge::fold`].
fn list_aliases(span: Span, side: i32, edge: Edge, bounds: Span) -> Vec<Span> {
    let last = side - 1;
    let mut aliases = vec![span];
    if matches!(edge, Edge::Wrap | Edge::Mirror) {
        let is_mirrored = edge == Edge::Mirror;
        let period = if is_mirrored { 2 * side } else { side };
        let periods = bounds.start.div_euclid(period)..=bounds.end.div_euclid(period);
        if i64::from(*periods.end()) - i64::from(*periods.start()) > MAX_PERIOD_COUNT {
            return vec![bounds];
        }
        aliases.extend(is_mirrored.then(|| Span::new(period - span.end, period - span.start)));
        aliases = periods.flat_map(|index| aliases.iter().map(move |span| span.translate(index * period))).collect();
    } else {
        let (before, after) = (Span::new(bounds.start, 0), Span::new(side, bounds.end));
        aliases.extend((span.start == 0).then_some(before).into_iter().chain((span.end == side).then_some(after)));
        if edge == Edge::Extend {
            // A reflection is clamped at the opposite border, so it repeats that border's texel.
            let start = if span.end == side { bounds.start } else { 1 - span.end };
            let end = if span.start == 0 { bounds.end } else { 2 * last + 1 - span.start };
            aliases.extend([Span::new(start, 1 - span.start), Span::new(2 * last + 1 - span.end, end)]);
        }
    }
    aliases.into_iter().map(|span| span.intersection(bounds)).filter(|span| !span.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_equal_the_coordinates_that_fold_into_the_span() {
        let bounds = Span::new(-20, 25);
        for edge in [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Extend] {
            for (side, start) in (1..8).flat_map(|side| (0..side).map(move |start| (side, start))) {
                for span in (start..side).map(|last| Span::new(start, last + 1)) {
                    let aliases = list_aliases(span, side, edge, bounds);
                    for coord in bounds.range() {
                        let (folded, is_dirty) = (edge.map_coord(coord, side), |index| span.range().contains(&index));
                        let is_dependent = is_dirty(folded.index) || folded.pivot.is_some_and(is_dirty);
                        let is_listed = aliases.iter().any(|alias| alias.range().contains(&coord));
                        assert_eq!(is_listed, is_dependent, "{coord} under {edge}, for {span:?} of {side}");
                    }
                }
            }
        }
    }

    #[test]
    fn insert_bounds_rect_count_and_covers_every_rect() {
        let rects: Vec<_> = (0..40).map(|index| Rect::new(index * 37 % 200, index * 91 % 300, 9, 5)).collect();
        let mut dirty = DirtyRegion::default();
        rects.iter().for_each(|&rect| dirty.insert(rect));
        assert!(dirty.rects().len() <= MAX_RECT_COUNT);
        assert!(rects.iter().all(|&rect| dirty.rects().iter().any(|&merged| merged.union(rect) == merged)));
    }
}
