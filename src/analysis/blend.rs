//! Analyzes a detail map.

use std::sync::Arc;

use crate::settings::{Blend, Input, Resolved, Settings};
use crate::simd::{InstructionSet, Vectors};
use crate::types::{Image, InputError, Result};

impl Blend {
    /// Analyzes `image` once, like a job's input. A normal map is repaired and converted to the job's y-axis
    /// convention. Any other image is a height map: its normals come from its luma, with each job's strength and
    /// kernel.
    pub fn new(image: impl Into<Arc<Image>>, input: Input) -> Result<Self> {
        let image: Arc<Image> = image.into();
        let size = image.size();
        if size.width.max(size.height) > Self::MAX_SIDE {
            return Err(InputError::DetailMapTooLarge { size, max_side: Self::MAX_SIDE }.into());
        }
        let settings = Settings { input, ..Settings::default() };
        let instructions = InstructionSet::detect(Vectors::Widest);
        let resolved = Resolved::resolve_region(&image.view(), size.into(), &settings, instructions)?;
        Ok(Self { repeat: [1; 2], image, resolved, path: None })
    }
}
