//! The settings that a job is prepared for, so that dragging a slider creates no pipeline or texture.

use super::layout::JobLayout;
use super::{Binding, Pipelines};
use crate::planner::{REPRESENTATIVE_STRENGTHS, list_representative_occlusion_radii, list_representative_sigmas};
use crate::settings::{Length, Map, RoughnessBase, Settings};
use crate::types::{Result, SampleType};

/// Layouts that together cover every strength, every occlusion radius, and every blur up to the binding's largest. That
/// of `settings` is last.
pub(super) fn plan_slider_range(
    pipelines: &Pipelines,
    binding: &Binding,
    settings: &Settings,
) -> Result<Vec<JobLayout>> {
    let current = JobLayout::new(pipelines, binding, settings)?;
    let mut variants = vary_blurs(binding, settings)?;
    // The occlusion radius selects only the depth of its pyramid, whose passes are independent of the blurs.
    variants.extend(list_representative_occlusion_radii().map(|radius| {
        let mut variant = settings.clone();
        variant.occlusion.radius = radius.into();
        variant
    }));
    // Only 8-bit heights select their kernels by strength and by base roughness.
    if current.resolved.layout.sample == SampleType::U8 && current.resolved.input.encoding().is_none() {
        let [narrow, wide] = REPRESENTATIVE_STRENGTHS;
        let has_base =
            settings.uses_map(Map::Roughness) && matches!(settings.roughness.base, RoughnessBase::Uniform(_));
        let precisions = [(narrow, 1.0), (wide, 1.0), (narrow, 0.0)];
        let vary_precision = |variant: Settings| {
            precisions[..if has_base { 3 } else { 2 }].iter().map(move |&(strength, base)| {
                let mut variant = Settings { strength: strength.into(), scale: 1.0, ..variant.clone() };
                if has_base {
                    variant.roughness.base = RoughnessBase::Uniform(base);
                }
                variant
            })
        };
        variants = variants.into_iter().flat_map(vary_precision).collect();
    }
    variants.iter().map(|variant| JobLayout::new(pipelines, binding, variant)).chain([Ok(current)]).collect()
}

/// The blurs that follow that of the heights, each with whether `settings` use it.
fn list_secondary_blurs(settings: &mut Settings) -> [(bool, &mut Length); 5] {
    let [has_cavity, has_roughness, has_curvature, has_occlusion] =
        [Map::Cavity, Map::Roughness, Map::Curvature, Map::Occlusion].map(|map| settings.uses_map(map));
    [
        (settings.shaping.bevel.is_some(), &mut settings.shaping.bevel_blur),
        (has_cavity, &mut settings.cavity.radius),
        (has_roughness, &mut settings.roughness.radius),
        (has_curvature, &mut settings.curvature.radius),
        (has_occlusion, &mut settings.occlusion.blur),
    ]
}

fn vary_blurs(binding: &Binding, settings: &Settings) -> Result<Vec<Settings>> {
    let Some(largest_blur) = binding.largest_blur else { return Ok(vec![settings.clone()]) };
    let width = binding.source.width();
    largest_blur.validate("largest_blur", Settings::MAX_BLUR, Some(width))?;
    let sigmas = list_representative_sigmas(largest_blur.to_pixels(width));
    // A secondary blur can share a pass with the height blur but not with another, so these vary together.
    let set_secondary_blurs = |&sigma: &f64| {
        let mut variant = settings.clone();
        list_secondary_blurs(&mut variant).into_iter().for_each(|(_, blur)| *blur = sigma.into());
        variant
    };
    let (secondary_variants, mut variants) = (sigmas.iter().map(set_secondary_blurs), Vec::new());
    for variant in secondary_variants.clone().chain([settings.clone()]) {
        let height_blurs = sigmas.iter().copied().map(Length::Pixels).chain([settings.blur]);
        variants.extend(height_blurs.map(|blur| Settings { blur, ..variant.clone() }));
    }
    // The result of one may be needed while another runs, and must then not share a texture with it. That result is
    // a different plane without a blur, with a narrow one, and with a pyramid.
    let result_sigmas = [0, 1.min(sigmas.len() - 1), sigmas.len() - 1].map(|index| sigmas[index]);
    let is_used = list_secondary_blurs(&mut settings.clone()).map(|(is_used, _)| is_used);
    let used_indices = Vec::from_iter((0..is_used.len()).filter(|&index| is_used[index]));
    for &index in used_indices.iter().filter(|_| used_indices.len() > 1) {
        for (mut variant, sigma) in
            result_sigmas.iter().flat_map(|&sigma| secondary_variants.clone().map(move |variant| (variant, sigma)))
        {
            *list_secondary_blurs(&mut variant)[index].1 = sigma.into();
            variants.push(variant);
        }
    }
    Ok(variants)
}
