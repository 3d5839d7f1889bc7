//! Checks the parity of two generators, stage by stage.

use std::fmt;

use super::Generator;
use crate::graph::{Driver, InputPlane, Program};
use crate::planner::Plan;
use crate::settings::Settings;
use crate::types::{ImageView, Result};

/// The first texel at which two generators differ.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The label of the stage that wrote the texel.
    pub stage: String,
    /// Whether the stage ran in a fused pass, as in a job. If so, all unfused stages matched.
    pub fused: bool,
    /// The texel's column and row.
    pub texel: [u32; 2],
    /// The expected channel values, from the first generator's unfused run, then the actual ones. Both are unsigned.
    pub values: [Vec<u32>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { stage, fused, texel: [x, y], values: [expected, actual] } = self;
        let suffix = if *fused { " (fused)" } else { "" };
        write!(f, "stage `{stage}`{suffix} differs at {x},{y}: expected {expected:?}, got {actual:?}")
    }
}

impl Generator {
    /// Runs a job on both generators, first with one pass per stage and then fused, and compares every plane with this
    /// generator's unfused result. All planes stay in memory, so use small images. Of an atlas, it compares each
    /// stage of the first cell, and then the maps.
    pub fn first_difference<'a>(
        &self,
        other: &Self,
        image: impl Into<ImageView<'a>>,
        settings: &Settings,
    ) -> Result<Option<Difference>> {
        let image = image.into();
        let resolved = self.resolve(image, settings)?;
        let Plan { program, .. } = Plan::new(&settings.crop_height_layer(resolved.size.into())?, &resolved)?;
        let difference =
            self.compare_programs(other, image.crop(resolved.size.into())?, &program.to_unfused(), &program)?;
        match (difference, self.plan_atlas(image, settings)?) {
            // The texels between the cells of its other planes are unspecified.
            (None, Some(Plan { program, .. })) => {
                self.compare_programs(other, image, &Program { is_fused: false, ..program.clone() }, &program)
            }
            (difference, _) => Ok(difference),
        }
    }

    /// The outputs of `unfused_program` must include those of `fused_program`.
    fn compare_programs(
        &self,
        other: &Self,
        image: ImageView,
        unfused_program: &Program,
        fused_program: &Program,
    ) -> Result<Option<Difference>> {
        let expected_planes = self.compute_output_planes(unfused_program, image)?;
        let runs = [(other, unfused_program, false), (other, fused_program, true), (self, fused_program, true)];
        for (generator, program, fused) in runs {
            for (plane, actual) in &generator.compute_output_planes(program, image)? {
                let (_, expected) =
                    expected_planes.iter().find(|(id, _)| id == plane).expect("an unfused program outputs every plane");
                let Some(offset) = expected.bytes.iter().zip(&*actual.bytes).position(|(a, b)| a != b) else {
                    continue;
                };
                let (descriptor, index) = (program.get_descriptor(*plane), offset / expected.texel_bytes);
                let decode_channel =
                    |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
                let values = [expected, actual].map(|pixels| {
                    let texel = &pixels.bytes[index * pixels.texel_bytes..][..pixels.texel_bytes];
                    texel.chunks(descriptor.texel.channel_bytes()).map(decode_channel).collect()
                });
                let width = descriptor.size.width as usize;
                let texel = [(index % width) as u32, (index / width) as u32];
                return Ok(Some(Difference { stage: program.graph[*plane].label.clone(), fused, texel, values }));
            }
        }
        Ok(None)
    }

    /// Computes every output plane of `program` in full.
    fn compute_output_planes(&self, program: &Program, image: ImageView) -> Result<Vec<InputPlane<'static>>> {
        let mut planes: Vec<_> = program.outputs.iter().map(|&plane| program.allocate_plane(plane)).collect();
        self.run_on_pool(|| {
            self.backends.run(program, |executor| {
                let sinks = planes.iter_mut().map(|(plane, pixels)| pixels.create_plane_sink(*plane));
                Driver::new(program, executor, &image).fill_sinks(sinks.collect())
            })
        })?;
        Ok(planes)
    }
}
