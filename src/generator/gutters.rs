//! Fills the gutters of an atlas whose cells are computed one at a time.

use crate::analysis::compute_gutter_texels;
use crate::graph::{Driver, Executor, InputPlane, Program};
use crate::planner::{GutterTexels, Plan, plan_alpha};
use crate::settings::{Resolved, Settings};
use crate::types::{ImageView, Rect, Result};

/// The content of the split planes in the gutters: a flat, black surface with the source's alpha.
pub(super) struct Gutters<'a> {
    image: ImageView<'a>,
    storage_plan: &'a Plan,
    texels: GutterTexels,
    alpha_program: Program,
}

impl<'a> Gutters<'a> {
    pub fn new(image: ImageView<'a>, settings: &Settings, resolved: &Resolved, storage_plan: &'a Plan) -> Result<Self> {
        let texels = compute_gutter_texels(settings, resolved, storage_plan)?;
        Ok(Self { image, storage_plan, texels, alpha_program: plan_alpha(settings, resolved) })
    }

    /// Fills `rect` of each split plane, which is all of its window. The cells then overwrite their parts.
    pub fn fill_planes(&self, executor: &dyn Executor, planes: &mut [InputPlane], rect: Rect) -> Result<()> {
        for ((plane, pixels), values) in planes.iter_mut().zip(&self.texels) {
            let Some(values) = values else {
                let sink = pixels.create_sink(self.alpha_program.outputs[0], rect);
                Driver::new(&self.alpha_program, executor, &self.image).fill_sinks(vec![sink])?;
                continue;
            };
            let texel = self.storage_plan.program.get_descriptor(*plane).texel;
            let samples = values[..texel.channels].iter().map(|value| value.to_le_bytes());
            let bytes: Vec<_> = samples.flat_map(|bytes| bytes.into_iter().take(texel.channel_bytes())).collect();
            pixels.bytes.to_mut().chunks_exact_mut(bytes.len()).for_each(|texel| texel.copy_from_slice(&bytes));
        }
        Ok(())
    }
}
