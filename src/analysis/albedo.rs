//! Analyzes the preview's albedo texture.

use std::sync::Arc;

use crate::settings::{Albedo, Alpha, AnalysisKey, Kind, Resolved, Settings};
use crate::simd::{InstructionSet, Vectors};
use crate::types::{Image, Result};

impl Albedo {
    /// Analyzes `image` once. Its alpha is coverage under [`Alpha::Mask`] and gloss under [`Alpha::Ignore`]; `None`
    /// decides as [`Settings::alpha`] does for an input.
    pub fn new(image: impl Into<Arc<Image>>, alpha: Option<Alpha>) -> Result<Self> {
        let image: Arc<Image> = image.into();
        if !image.layout().channels.has_alpha() {
            return Ok(Self { image, alpha: None });
        }
        let key = AnalysisKey::new(&Settings { input: Kind::Height.into(), alpha, ..Settings::default() });
        let resolved = Resolved::analyze_image(&image.view(), &key, InstructionSet::detect(Vectors::Widest))?;
        let is_opaque = resolved.swizzle.components().len() < 4;
        Ok(Self { image, alpha: Some(resolved.alpha).filter(|&alpha| alpha == Alpha::Ignore || !is_opaque) })
    }
}
