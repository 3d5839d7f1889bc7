//! The diagnostics for an input that is a normal map.

use std::fmt;

use super::{Diagnostic, SourceView};
use crate::settings::{Encoding, Identity, Resolved, Settings};
use crate::types::{Component, Hint, Swizzle};

/// The detected encoding of a normal map, and the corrections that were applied. `Display` writes a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conversion {
    /// The detected encoding.
    pub input: Identity,
    /// Whether y was negated.
    pub is_green_flipped: bool,
    /// Whether x and y may be swapped: the green is undetected, and old AMD tools wrote this file type as `yx`.
    pub may_be_y_first: bool,
}

impl Conversion {
    pub(super) fn list_hints(&self) -> Vec<Hint> {
        let green_hint = self.input.known_green().is_none().then(|| Hint::new("input-green"));
        let swizzle_hint = self.may_be_y_first.then(|| Hint::with_value("input-swizzle", Swizzle::YX));
        green_hint.into_iter().chain(swizzle_hint).collect()
    }
}

/// Empty unless the input is a normal map.
pub(super) fn collect_diagnostics(
    SourceView { settings, metadata, .. }: &SourceView,
    resolved: &Resolved,
) -> Vec<Diagnostic> {
    let (input, output_swizzle) = (resolved.input, resolved.swizzle);
    let Some(Encoding { swizzle, green, .. }) = input.encoding() else { return Vec::new() };
    let may_be_y_first = metadata.is_unmarked_ati2 && input.known_green().is_none() && settings.input.swizzle.is_none();
    let conversion = Conversion { input, is_green_flipped: green != Some(settings.green), may_be_y_first };
    let mut diagnostics = vec![Diagnostic::Converted(conversion)];
    diagnostics.extend(has_height_options(settings).then_some(Diagnostic::HeightOptionsIgnored));

    let is_stored_as_alpha =
        |component| swizzle.position(component) == Some(3) && output_swizzle.contains(Component::Alpha);
    let is_dropped = |&component: &Component| {
        swizzle.contains(component) && !output_swizzle.contains(component) && !is_stored_as_alpha(component)
    };
    let dropped_components = [Component::Height, Component::Alpha].into_iter().filter(is_dropped);
    diagnostics.extend(dropped_components.map(Diagnostic::ChannelDropped));
    diagnostics
}

/// Whether a setting that affects only heights differs from its default.
fn has_height_options(settings: &Settings) -> bool {
    let get_height_options = |settings: &Settings| (settings.channel, settings.kernel);
    let defaults = Settings::default();
    // The strength also applies to a detail map that is a height map.
    let is_strength_ignored = settings.shaping.blend.is_none() && settings.strength != defaults.strength;
    is_strength_ignored || get_height_options(settings) != get_height_options(&defaults)
}

impl fmt::Display for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "detected a {}", self.input)?;
        let Some(Encoding { green, faults, .. }) = self.input.encoding() else { return Ok(()) };
        if let (None, Some(assumed_green)) = (self.input.known_green(), green) {
            write!(f, " (assumed {})", assumed_green.name())?;
        }
        let clauses = [
            (self.is_green_flipped, "flipped green"),
            (faults.gamma, "removed the sRGB curve"),
            (faults.inverse_gamma, "removed the inverse sRGB curve"),
            (faults.darkened, "restored the brightness"),
            (faults.full_range_z, "repaired z"),
            (self.may_be_y_first, "x and y are swapped if an old AMD tool wrote the file"),
        ];
        clauses.iter().filter(|(applies, _)| *applies).try_for_each(|(_, clause)| write!(f, "; {clause}"))
    }
}
