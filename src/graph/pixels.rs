//! The memory that executors read from and write to.

use std::borrow::Cow;

use crate::graph::{PlaneId, Program};
use crate::types::{ImageView, Rect, Span, Window, X, Y};

/// A window of a plane, as rows of interleaved channels.
#[derive(Debug, Clone)]
pub(crate) struct Pixels<'a> {
    pub window: Window,
    pub texel_bytes: usize,
    /// Bytes from one row to the next.
    pub stride: usize,
    pub bytes: Cow<'a, [u8]>,
}

impl Pixels<'_> {
    pub fn zeroed(window: Window, texel_bytes: usize) -> Self {
        let stride = window.size.width as usize * texel_bytes;
        Self {
            window,
            texel_bytes,
            stride,
            bytes: crate::types::memory::allocate_zeroed(stride.saturating_mul(window.size.height as usize)).into(),
        }
    }

    pub fn as_borrowed(&self) -> Pixels<'_> {
        Pixels { bytes: Cow::Borrowed(&self.bytes), ..*self }
    }

    /// The bytes of `columns` of row `y`, in plane coordinates.
    #[inline]
    pub fn row(&self, columns: Span, y: i32) -> &[u8] {
        &self.bytes[self.compute_offset(columns.start, y)..][..columns.len() * self.texel_bytes]
    }

    /// The bytes from texel (`x`, `y`) to the end, in plane coordinates.
    pub fn get_bytes_from(&self, x: i32, y: i32) -> &[u8] {
        &self.bytes[self.compute_offset(x, y)..]
    }

    /// A sink for `rect`, which must lie in the window.
    pub fn create_sink(&mut self, plane: PlaneId, rect: Rect) -> Sink<'_> {
        let spans = Span::from_rect(rect);
        let start = self.compute_offset(spans[X].start, spans[Y].start);
        Sink {
            plane,
            spans,
            texel_bytes: self.texel_bytes,
            stride: self.stride,
            bytes: &mut self.bytes.to_mut()[start..],
        }
    }

    /// A sink for the whole plane, which the window must cover.
    pub fn create_plane_sink(&mut self, plane: PlaneId) -> Sink<'_> {
        self.create_sink(plane, self.window.plane.into())
    }

    #[inline]
    fn compute_offset(&self, x: i32, y: i32) -> usize {
        self.window.index(Y, y) * self.stride + self.window.index(X, x) * self.texel_bytes
    }
}

impl<'a> From<ImageView<'a>> for Pixels<'a> {
    fn from(image: ImageView<'a>) -> Self {
        let (stride, bytes) = image.as_raw_parts();
        Self {
            window: Window::from_size(image.size()),
            texel_bytes: image.layout().texel_bytes(),
            stride,
            bytes: bytes.into(),
        }
    }
}

/// A plane that an executor reads from memory instead of computing it.
pub(crate) type InputPlane<'a> = (PlaneId, Pixels<'a>);

impl Program {
    /// Allocates zeroed memory for all of `plane`.
    pub fn allocate_plane(&self, plane: PlaneId) -> InputPlane<'static> {
        let descriptor = self.get_descriptor(plane);
        (plane, Pixels::zeroed(Window::from_size(descriptor.size), descriptor.texel.bytes()))
    }
}

/// A requested rectangle of a plane, and the memory that receives it.
#[derive(Debug)]
pub(crate) struct Sink<'a> {
    pub plane: PlaneId,
    /// Its columns and rows.
    pub spans: [Span; 2],
    pub texel_bytes: usize,
    /// Bytes from one row to the next.
    pub stride: usize,
    /// Starts at its first texel.
    pub bytes: &'a mut [u8],
}

impl<'a> Sink<'a> {
    /// `bytes` holds rows without padding.
    pub fn from_packed_bytes(plane: PlaneId, rect: Rect, bytes: &'a mut [u8]) -> Self {
        let stride = bytes.len() / rect.size.height as usize;
        Self { plane, spans: Span::from_rect(rect), texel_bytes: stride / rect.size.width as usize, stride, bytes }
    }

    pub fn get_requested_rect(&self) -> (PlaneId, Rect) {
        (self.plane, Span::to_rect(self.spans))
    }

    /// The bytes of `columns` of row `y`, in plane coordinates.
    #[inline]
    pub fn row(&mut self, columns: Span, y: i32) -> &mut [u8] {
        let start = self.compute_offset(columns.start, y);
        &mut self.bytes[start..][..columns.len() * self.texel_bytes]
    }

    /// The intersection with `spans`, or `None` if that is empty.
    pub fn crop(&mut self, spans: [Span; 2]) -> Option<Sink<'_>> {
        let spans = [X, Y].map(|axis| spans[axis].intersection(self.spans[axis]));
        if spans.iter().any(|span| span.is_empty()) {
            return None;
        }
        let start = self.compute_offset(spans[X].start, spans[Y].start);
        Some(Sink { spans, bytes: &mut self.bytes[start..], ..*self })
    }

    /// Splits off the rows above `y`.
    pub fn split_off_rows(&mut self, y: i32) -> Self {
        let rows = Span::new(self.spans[Y].start, y);
        let split_index = (rows.len() * self.stride).min(self.bytes.len());
        let (above, below) = std::mem::take(&mut self.bytes).split_at_mut(split_index);
        (self.spans[Y].start, self.bytes) = (y, below);
        Self { spans: [self.spans[X], rows], bytes: above, ..*self }
    }

    #[inline]
    fn compute_offset(&self, x: i32, y: i32) -> usize {
        (y - self.spans[Y].start) as usize * self.stride + (x - self.spans[X].start) as usize * self.texel_bytes
    }
}
