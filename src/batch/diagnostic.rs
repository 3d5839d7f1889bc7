//! Messages about a job that succeeded.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Conversion, SourceView, conversion};
use crate::generator::{Maps, Tilt};
use crate::settings::{
    GreenSource, Map, MapRequest, OutputSize, Resolved, Settings, Shaping, Storage, Strength, Style, green_from_name,
};
use crate::types::{Component, Format, Green, Hint, Layout, SampleType, Size};

/// A mean tilt outside this range usually indicates an unsuitable strength.
const EXPECTED_TILT_DEGREES: RangeInclusive<f64> = 2.0..=60.0;

/// A message about a job that succeeded. `Display` writes the text, and [`Self::list_hints`] gives related options.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Diagnostic {
    /// The maps were resampled to a whole number of blocks.
    Resampled {
        /// The input's size.
        input_size: Size,
        /// The size of the maps.
        output_size: Size,
        /// Whether the container and the preset allow partial blocks instead.
        can_keep_size: bool,
    },
    /// The requested size was rounded up to a whole number of blocks.
    SizeRounded {
        /// The requested size, in pixels.
        requested_size: Size,
        /// The size of the maps.
        output_size: Size,
        /// Whether the container and the preset allow partial blocks instead.
        can_keep_size: bool,
    },
    /// The heights that the minimum and the maximum code represent, which were measured from the input.
    HeightRange([f64; 2]),
    /// As [`Self::HeightRange`], after shaping changed the heights.
    ShapedHeightRange([f64; 2]),
    /// Without a preset, a DDS or KTX2 file stores roughness in red only, where some engines do not read it.
    RoughnessInRedOnly,
    /// A bevel was requested, but the input has no holes to form an outline.
    BevelWithoutOutline,
    /// The detail map's green could not be detected, and this one was assumed.
    DetailGreenAssumed(Green),
    /// The normals are nearly flat or very steep.
    ExtremeTilt {
        /// The mean tilt.
        mean_degrees: f64,
        /// The strength along x and y, in pixels, that gives a moderate tilt.
        suggested_strength: [f64; 2],
        /// For a georeferenced terrain, the scale that does so. Unlike a strength, it keeps each texel's ground size.
        suggested_scale: Option<f64>,
    },
    /// The input is a picture that this style suits: see [`GenerationReport::suggested_style`](super::GenerationReport).
    StyleSuggested(Style),
    /// The color key matches no texel.
    ColorKeyAbsent,
    /// Every slope is zero, so no strength can be suggested.
    Flat,
    /// The input is a normal map, and was converted.
    Converted(Conversion),
    /// The input is a normal map, so options for heights, such as the strength, had no effect.
    HeightOptionsIgnored,
    /// The output's swizzle omits a data channel of the input normal map.
    ChannelDropped(Component),
    /// An output's explicit file name or name pattern implies the opposite green.
    MisleadingName {
        /// The output's path.
        path: PathBuf,
        /// The green that the output stores.
        green: Green,
    },
}

impl Diagnostic {
    /// Alternative changes of options that address the message, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::Resampled { can_keep_size, .. } | Self::SizeRounded { can_keep_size, .. } => {
                can_keep_size.then(|| Hint::new("keep-size")).into_iter().collect()
            }
            Self::HeightRange(_) => vec![Hint::new("range")],
            Self::ShapedHeightRange(_) => Vec::new(),
            Self::RoughnessInRedOnly => vec![Hint::new("preset")],
            Self::BevelWithoutOutline => {
                vec![Hint::with_value("alpha", "mask"), Hint::new("no-data"), Hint::new("bevel-border")]
            }
            Self::DetailGreenAssumed(_) => vec![Hint::new("blend-green")],
            Self::ExtremeTilt { suggested_scale: Some(scale), .. } => vec![Hint::with_value("scale", scale)],
            Self::ExtremeTilt { suggested_strength: [x, y], .. } => {
                vec![Hint::with_value("strength", if x == y { x.to_string() } else { format!("{x},{y}") })]
            }
            Self::StyleSuggested(Style::Photo) => {
                vec![Hint::with_value("style", Style::Photo.name()), Hint::with_value("shape", "learned")]
            }
            Self::StyleSuggested(style) => vec![Hint::with_value("style", style.name())],
            Self::ColorKeyAbsent => vec![Hint::new("color-key")],
            Self::Flat => vec![Hint::new("strength"), Hint::new("channel")],
            Self::Converted(conversion) => conversion.list_hints(),
            Self::HeightOptionsIgnored => vec![Hint::new("scale"), Hint::with_value("input", "height")],
            Self::ChannelDropped(Component::Alpha) => vec![Hint::with_value("swizzle", "xyza")],
            Self::ChannelDropped(_) => vec![Hint::with_value("swizzle", "xyzh")],
            Self::MisleadingName { .. } => vec![Hint::new("output"), Hint::new("name")],
        }
    }

    pub(super) fn collect_all(source: &SourceView, maps: &Maps) -> Vec<Self> {
        let mut diagnostics = conversion::collect_diagnostics(source, &maps.resolved);
        diagnostics.extend(diagnose_shaping(&source.settings.fit_style(&maps.resolved).shaping, &maps.resolved));
        diagnostics.extend(maps.resolved.color_key.filter(|_| !maps.resolved.has_holes).map(|_| Self::ColorKeyAbsent));
        diagnostics.extend(diagnose_resampling(source, source.settings.storage.size, maps));
        diagnostics.extend(diagnose_roughness(source, maps));
        diagnostics.extend(diagnose_height_range(source, maps));
        diagnostics.extend(diagnose_tilt(source, maps));
        diagnostics
    }

    /// [`Self::MisleadingName`], if `path` stores a normal map and its name contradicts `green`.
    pub(super) fn from_output_name(path: &Path, map: Map, green: Green) -> Option<Self> {
        let implied_green = green_from_name(&path.file_stem()?.to_string_lossy())?;
        (map == Map::Normal && implied_green != green).then(|| Self::MisleadingName { path: path.to_owned(), green })
    }
}

fn diagnose_shaping(shaping: &Shaping, resolved: &Resolved) -> impl Iterator<Item = Diagnostic> {
    let lacks_outline = shaping.bevel.is_some() && shaping.get_active_bevel(resolved).is_none();
    let assumed_green = (shaping.blend.as_ref().map(|blend| blend.resolved().input))
        .filter(|identity| identity.green_source == Some(GreenSource::Assumed))
        .and_then(|identity| identity.encoding()?.green);
    let bevel_diagnostic = lacks_outline.then_some(Diagnostic::BevelWithoutOutline);
    bevel_diagnostic.into_iter().chain(assumed_green.map(Diagnostic::DetailGreenAssumed))
}

fn diagnose_roughness(source: &SourceView, maps: &Maps) -> Option<Diagnostic> {
    let export = source.settings.storage.export?;
    let is_generic_texture = export.preset.is_none() && export.container.is_gpu_texture();
    (is_generic_texture && maps.get(Map::Roughness)?.format.channel_count() == 1)
        .then_some(Diagnostic::RoughnessInRedOnly)
}

/// Reports `maps` that are larger than `size`, or than the input if that is `None`.
pub(super) fn diagnose_resampling(source: &SourceView, size: Option<OutputSize>, maps: &Maps) -> Option<Diagnostic> {
    let storage = Storage { size, keep_size: true, ..source.settings.storage };
    let requested_size = storage.compute_requested_size(maps.resolved.size);
    let output_size = maps.textures.iter().map(|(_, texture)| texture.size()).find(|&size| size != requested_size)?;
    let can_keep_size = maps.textures.iter().all(|&(map, _)| {
        storage
            .select_map_format(MapRequest::new(map, &source.settings, &maps.resolved).with_size(requested_size))
            .is_ok()
    });
    Some(match size {
        Some(_) => Diagnostic::SizeRounded { requested_size, output_size, can_keep_size },
        None => Diagnostic::Resampled { input_size: requested_size, output_size, can_keep_size },
    })
}

fn diagnose_height_range(source: &SourceView, maps: &Maps) -> Option<Diagnostic> {
    let stores_height_codes = maps.textures.iter().any(|(map, texture)| match map {
        Map::Normal => maps.resolved.swizzle.contains(Component::Height),
        Map::Height => !matches!(texture.format, Format::Plain(Layout { sample: SampleType::F32, .. })),
        Map::Packed => map.has_source(Map::Height, &source.settings.pack),
        _ => false,
    });
    if !stores_height_codes {
        return None;
    }
    let measured_range = source.compute_height_range(&maps.resolved).filter(|_| source.settings.range.is_none());
    let shaped_range = maps.resolved.compute_shaped_range(&source.settings);
    shaped_range.map(Diagnostic::ShapedHeightRange).or(measured_range.map(Diagnostic::HeightRange))
}

fn diagnose_tilt(SourceView { settings, metadata, .. }: &SourceView, maps: &Maps) -> Option<Diagnostic> {
    let (resolved, mean_degrees) = (&maps.resolved, maps.tilt?.mean_degrees);
    let strength = resolved.strength.map(|scaled_strength| scaled_strength / settings.scale);
    // The slopes of a normal map, a bevel, a height layer or a detail map are not proportional to the strength.
    let is_proportional = resolved.input.encoding().is_none()
        && settings.shaping.get_active_bevel(resolved).is_none()
        && settings.shaping.height_layer.is_none()
        && settings.shaping.blend.is_none();
    let uses_slopes = settings.uses_slopes();
    let is_explicitly_flat = settings.scale == 0.0 || strength == [0.0; 2];
    if !is_proportional || !uses_slopes || is_explicitly_flat || EXPECTED_TILT_DEGREES.contains(&mean_degrees) {
        return None;
    }
    if mean_degrees == 0.0 {
        return Some(Diagnostic::Flat);
    }
    let factor = maps.tilt?.estimate_slope_factor();
    let suggested_strength = strength.map(|pixels| round_to_two_digits(pixels * factor).min(Strength::MAX));
    let scale = round_to_two_digits(settings.scale * factor).min(Settings::MAX_SCALE);
    let suggested_scale = (settings.terrain.is_some() && metadata.texel_size.is_some()).then_some(scale);
    Some(Diagnostic::ExtremeTilt { mean_degrees, suggested_strength, suggested_scale })
}

/// Rounds to two significant decimal digits.
fn round_to_two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Resampled { input_size, output_size, .. } => {
                write!(
                    f,
                    "resampled from {input_size} to {output_size}, because block compression needs multiples of 4"
                )
            }
            Self::SizeRounded { requested_size, output_size, .. } => write!(
                f,
                "rounded the size {requested_size} up to {output_size}, because block compression needs multiples of 4"
            ),
            Self::HeightRange([low, high]) => write!(f, "stored heights span {low} to {high}"),
            Self::ShapedHeightRange([low, high]) => write!(f, "shaped heights are stored from {low:.4} to {high:.4}"),
            Self::RoughnessInRedOnly => {
                f.write_str("roughness is stored in red only, but three.js, Bevy and Torque3D read it from green")
            }
            Self::BevelWithoutOutline => {
                f.write_str("the bevel had no effect, because no texel is a hole (transparent or nodata)")
            }
            Self::DetailGreenAssumed(green) => write!(f, "assumed green {} for the detail map", green.name()),
            Self::ExtremeTilt { mean_degrees, .. } => {
                let description = if *mean_degrees < Tilt::MODERATE_DEGREES { "nearly flat" } else { "very steep" };
                write!(f, "the normals are {description} (mean tilt {mean_degrees:.2}°)")
            }
            Self::StyleSuggested(_) => {
                f.write_str("the input is a color picture, and its brightness was used as the height")
            }
            Self::ColorKeyAbsent => f.write_str("no texel matches the color key within its tolerance"),
            Self::Flat => {
                f.write_str("the normals are flat: the strength is too low, or the height channel is constant")
            }
            Self::Converted(conversion) => conversion.fmt(f),
            Self::HeightOptionsIgnored => {
                f.write_str("options for heights, such as strength and channel, have no effect on a normal map")
            }
            Self::ChannelDropped(Component::Alpha) => f.write_str("the output omits the input's alpha"),
            Self::ChannelDropped(_) => f.write_str("the output omits the input's height or data channel"),
            Self::MisleadingName { path, green } => {
                write!(f, "{} is green {}, but its name implies the opposite", path.display(), green.name())
            }
        }
    }
}
