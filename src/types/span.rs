//! Intervals of texels along one axis, and the regions and windows that are built from them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::types::{Edge, Rect, Size};

/// The index of the horizontal axis in pairs.
pub(crate) const X: usize = 0;
/// The index of the vertical axis in pairs.
pub(crate) const Y: usize = 1;

/// Columns or rows from `start` up to `end`. They may lie outside a plane, where its edge rule fills them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: i32,
    pub end: i32,
}

impl Span {
    pub const fn new(start: i32, end: i32) -> Self {
        Self { start, end }
    }

    pub const fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub const fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub const fn range(self) -> Range<i32> {
        self.start..self.end
    }

    /// With `margin` more texels at each end.
    pub const fn expand(self, margin: i32) -> Self {
        Self::new(self.start - margin, self.end + margin)
    }

    pub const fn translate(self, offset: i32) -> Self {
        Self::new(self.start + offset, self.end + offset)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    /// Consecutive parts of at most `length` texels.
    pub fn chunks(self, length: usize) -> impl Iterator<Item = Self> {
        self.range().step_by(length).map(move |start| Self::new(start, self.end.min(start + length as i32)))
    }

    /// Two spans in `0..side` that cover every texel that this one addresses under `edge`. Either may be empty.
    pub fn apply_edge(self, side: i32, edge: Edge) -> [Self; 2] {
        let empty = Self::new(0, 0);
        if edge == Edge::Wrap {
            let start = self.start.rem_euclid(side);
            let end = start + (self.len() as i32).min(side);
            return [Self::new(start, end.min(side)), Self::new(0, end - side)];
        }
        let last = side - 1;
        let (mut low, mut high) = (self.start.clamp(0, last), (self.end - 1).clamp(0, last));
        if edge != Edge::Clamp {
            high = high.max(-self.start).min(last);
            low = low.min(2 * last + 1 - self.end).max(0);
        }
        [Self::new(low, high + 1), empty]
    }

    /// Part `index` of `count` nearly equal parts. It may be empty.
    pub fn get_partition(self, index: u32, count: u32) -> Self {
        let compute_boundary =
            |index: u32| self.start + (self.len() as u64 * u64::from(index) / u64::from(count)) as i32;
        Self::new(compute_boundary(index), compute_boundary(index + 1))
    }

    /// The rectangle of some columns and rows inside a plane.
    pub fn to_rect([x, y]: [Self; 2]) -> Rect {
        Rect::new(x.start as u32, y.start as u32, x.len() as u32, y.len() as u32)
    }

    /// The columns and the rows of a rectangle.
    pub fn from_rect(rect: Rect) -> [Self; 2] {
        [(rect.x, rect.size.width), (rect.y, rect.size.height)]
            .map(|(start, length)| Self::new(start as i32, (start + length) as i32))
    }
}

/// A set of coordinates, as sorted spans that neither overlap nor touch. A range that wraps around has two.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Spans(SmallVec<Span, 2>);

impl Spans {
    pub fn insert(&mut self, mut new: Span) {
        if new.is_empty() {
            return;
        }
        self.0.retain(|old| {
            let is_disjoint = old.end < new.start || new.end < old.start;
            if !is_disjoint {
                new = Span::new(old.start.min(new.start), old.end.max(new.end));
            }
            is_disjoint
        });
        let index = self.0.partition_point(|old| old.start < new.start);
        self.0.insert(index, new);
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> + Clone + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The total number of texels.
    pub fn count(&self) -> usize {
        self.iter().map(Span::len).sum()
    }

    /// The shortest span that covers the set on a cyclic axis of `side` texels. Its end may exceed `side`.
    pub fn compute_cyclic_hull(&self, side: i32) -> Span {
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else { return Span::new(0, 0) };
        let wrapped = self.0.array_windows().map(|[left, right]| Span::new(right.start, left.end + side));
        [Span::new(first.start, last.end)].into_iter().chain(wrapped).min_by_key(|span| span.len()).unwrap_or(*first)
    }
}

impl Extend<Span> for Spans {
    fn extend<I: IntoIterator<Item = Span>>(&mut self, spans: I) {
        spans.into_iter().for_each(|span| self.insert(span));
    }
}

/// The product of a set of columns and a set of rows: up to four rectangles where a tile's margin wraps at a corner.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Region(pub [Spans; 2]);

impl Region {
    pub fn is_empty(&self) -> bool {
        self.0.iter().any(Spans::is_empty)
    }

    pub fn insert(&mut self, rect: Rect) {
        if rect.size.area() > 0 {
            self.0.iter_mut().zip(Span::from_rect(rect)).for_each(|(spans, span)| spans.insert(span));
        }
    }

    /// The smallest window that holds it, in a plane of this size.
    pub fn compute_window(&self, plane: Size) -> Window {
        let spans = [X, Y].map(|axis| self.0[axis].compute_cyclic_hull(plane.sides()[axis] as i32));
        Window { origin: spans.map(|span| span.start), size: spans.map(|span| span.len() as u32).into(), plane }
    }
}

/// The part of a plane that is in memory. It may wrap around the right or bottom border.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    /// The plane's texel that is stored first.
    pub origin: [i32; 2],
    pub size: Size,
    /// The size of the whole plane.
    pub plane: Size,
}

impl Window {
    pub fn from_size(plane: Size) -> Self {
        Self { origin: [0; 2], size: plane, plane }
    }

    pub fn from_rect(rect: Rect, plane: Size) -> Self {
        Self { origin: [rect.x as i32, rect.y as i32], size: rect.size, plane }
    }

    /// The storage index of the plane's column or row `coord`.
    #[inline]
    pub fn index(&self, axis: usize, coord: i32) -> usize {
        let offset = coord - self.origin[axis];
        (if offset < 0 { offset + self.plane.sides()[axis] as i32 } else { offset }) as usize
    }

    /// The one to four rectangles of the plane that it holds.
    pub fn list_rects(&self) -> Vec<Rect> {
        let [columns, rows] = [X, Y].map(|axis| {
            let span = Span::new(0, self.size.sides()[axis] as i32).translate(self.origin[axis]);
            span.apply_edge(self.plane.sides()[axis] as i32, Edge::Wrap).into_iter().filter(|span| !span.is_empty())
        });
        rows.flat_map(|y| columns.clone().map(move |x| Span::to_rect([x, y]))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folded_span_covers_every_addressed_texel() {
        for edge in [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Extend] {
            for (side, start, length) in (1..7)
                .flat_map(|side| (-15..15).flat_map(move |start| (1..20).map(move |length| (side, start, length))))
            {
                let span = Span::new(start, start + length);
                let is_covered = |index| span.apply_edge(side, edge).iter().any(|part| part.range().contains(&index));
                for folded in span.range().map(|coord| edge.map_coord(coord, side)) {
                    assert!(
                        is_covered(folded.index) && folded.pivot.is_none_or(is_covered),
                        "{edge} {span:?} of {side}"
                    );
                }
            }
        }
    }

    #[test]
    fn cyclic_hull_wraps_when_shorter() {
        let mut spans = Spans::default();
        spans.extend([Span::new(95, 100), Span::new(0, 6), Span::new(6, 10)]);
        assert_eq!(spans.compute_cyclic_hull(100), Span::new(95, 110));
        assert_eq!(spans.compute_cyclic_hull(1000), Span::new(0, 100));
    }
}
