//! A detail map that is blended over the normals.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::validation::validate_range;
use crate::settings::Resolved;
use crate::types::{Image, SettingError};

/// A detail map, blended over the normals by reoriented normal mapping. Clones share the image.
///
/// It is sampled bilinearly, and scaled to cover the surface [`Self::repeat`] times.
#[derive(Debug, Clone, PartialEq)]
pub struct Blend {
    /// The repeat count along x and y, each 1 to [`Self::MAX_REPEAT`]. Default: 1.
    pub repeat: [u32; 2],
    pub(crate) image: Arc<Image>,
    pub(crate) resolved: Resolved,
    pub(crate) path: Option<PathBuf>,
}

impl Blend {
    /// The maximum repeat count along an axis.
    pub const MAX_REPEAT: u32 = 256;
    /// The maximum width and height of a detail map, in pixels: wgpu's default texture size limit.
    pub const MAX_SIDE: u32 = 8192;
    pub(super) const REPEAT_RANGE: RangeInclusive<u32> = 1..=Self::MAX_REPEAT;

    /// The results of analyzing the detail map.
    pub fn resolved(&self) -> &Resolved {
        &self.resolved
    }

    /// The file that it was loaded from, which a batch never overwrites.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(super) fn validate_repeat(&self) -> Result<(), SettingError> {
        self.repeat.into_iter().try_for_each(|count| validate_range("blend-repeat", count, Self::REPEAT_RANGE))
    }
}
