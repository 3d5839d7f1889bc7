//! Where a program's source planes come from.

use super::{InputPlane, Pixels};
use crate::graph::PlaneId;
use crate::types::{ImageView, Layout, Result, Size, Window};

/// The source planes of a program.
pub(crate) trait Source {
    /// The approximate size to request per fetch, or `None` if the whole source is in memory.
    fn preferred_fetch_size(&self) -> Option<Size>;

    /// Returns pixels that cover at least `windows`.
    fn fetch(&self, windows: &[(PlaneId, Window)]) -> Result<Vec<InputPlane<'_>>>;
}

/// An input image, which need not be in memory.
pub(crate) trait ImageSource: Source {
    fn size(&self) -> Size;

    fn layout(&self) -> Layout;

    /// Whether parts of it are missing, as in a sparse tile set.
    fn has_gaps(&self) -> bool {
        false
    }

    /// If it has gaps, one byte per texel of the window: 0 in a gap, and 1 elsewhere.
    fn fetch_coverage(&self, _window: Window) -> Option<Pixels<'static>> {
        None
    }

    /// Returns pixels that cover at least `window`.
    fn fetch_pixels(&self, window: Window) -> Result<Pixels<'_>>;
}

impl Source for ImageView<'_> {
    fn preferred_fetch_size(&self) -> Option<Size> {
        None
    }

    fn fetch(&self, windows: &[(PlaneId, Window)]) -> Result<Vec<InputPlane<'_>>> {
        Ok(windows.iter().map(|&(plane, _)| (plane, Pixels::from(*self))).collect())
    }
}

impl ImageSource for ImageView<'_> {
    fn size(&self) -> Size {
        self.size()
    }

    fn layout(&self) -> Layout {
        self.layout()
    }

    fn fetch_pixels(&self, _window: Window) -> Result<Pixels<'_>> {
        Ok(Pixels::from(*self))
    }
}
