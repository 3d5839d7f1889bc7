//! Sets of defaults for photos, sprites and pixel art.

use std::borrow::Cow;

use super::{Cavity, Detail, Length, Levels, Occlusion, Resolved, Settings, Shape, Shaping, Strength};

/// A set of defaults that suits one kind of picture at any resolution.
///
/// ```
/// use normalsmith::{Settings, Style};
///
/// let settings = Settings { blur: 0.0.into(), ..Style::Photo.to_settings() };
/// assert!(settings.check().is_ok());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// A photo or a painted texture, with the [learned shape](Shape::Learned). Lengths scale with the image's width.
    Photo,
    /// Shapes on transparency, which are rounded off. Lengths scale with the thickness of the shapes.
    Sprite,
    /// Pixel art, also if it was enlarged. Lengths scale with the size of one drawn pixel.
    PixelArt,
}

/// The width of an image in which one unit of a style's lengths is nominally one pixel.
const NOMINAL_WIDTH: f64 = 256.0;

/// A length of `unit_count` units, which [`Settings::fit_style`] converts to pixels.
fn create_length(unit_count: f64) -> Length {
    Length::Percent(unit_count * 100.0 / NOMINAL_WIDTH)
}

impl Style {
    /// Every style.
    pub const ALL: [Self; 3] = [Self::Photo, Self::Sprite, Self::PixelArt];

    /// The value name of the `style` option.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Photo => "photo",
            Self::Sprite => "sprite",
            Self::PixelArt => "pixel-art",
        }
    }

    /// The default settings of this style. A field that the caller then changes is used as given.
    pub fn to_settings(self) -> Settings {
        let shape = if self == Self::Photo { Shape::Learned } else { Shape::Luma };
        let mut settings = Settings { style: Some(self), shape, ..Settings::default() };
        let Settings { shaping, cavity, roughness, occlusion, .. } = &mut settings;
        let (strength, blur) = match self {
            Self::Photo => {
                shaping.levels = Some(Levels::Auto { max_gain: 3.0 });
                shaping.detail = Some(Detail { fine: 0.15, medium: 1.0, large: 3.5 });
                *cavity = Cavity { radius: create_length(3.0), gain: Some(2.0) };
                (occlusion.radius, occlusion.depth) = (create_length(15.0), Some(3.0));
                occlusion.blur = create_length(1.25);
                roughness.radius = create_length(1.0);
                (5.0, 0.15)
            }
            Self::Sprite => {
                (shaping.bevel, shaping.bevel_blur) = (Some(create_length(44.0)), create_length(5.0));
                *cavity = Cavity { radius: create_length(3.0), gain: Some(1.0) };
                (occlusion.radius, occlusion.depth) = (create_length(15.0), Some(1.0));
                (10.0, 1.0)
            }
            Self::PixelArt => {
                shaping.levels = Some(Levels::Auto { max_gain: 3.0 });
                (shaping.bevel, shaping.bevel_blur) = (Some(create_length(2.5)), create_length(0.6));
                *cavity = Cavity { radius: create_length(1.5), gain: Some(1.0) };
                (occlusion.radius, occlusion.depth) = (create_length(3.0), Some(2.0));
                roughness.radius = create_length(0.6);
                (2.25, 0.6)
            }
        };
        Settings { strength: create_length(strength).into(), blur: create_length(blur), ..settings }
    }
}

impl Settings {
    /// Adapts each value that is still the default of [`Self::style`] to the input: a length is scaled by
    /// [`Resolved::style_unit`] up to its option's maximum, and a step that cannot apply is disabled.
    pub(crate) fn fit_style(&self, resolved: &Resolved) -> Cow<'_, Self> {
        let Some(style) = self.style else { return Cow::Borrowed(self) };
        let (defaults, mut fitted) = (style.to_settings(), Self { style: None, ..self.clone() });
        let is_picture = resolved.input.encoding().is_none();
        let unit = resolved.style_unit.unwrap_or(f64::from(resolved.surface_width) / NOMINAL_WIDTH);
        let fit_length = |length: &mut Length, default: Length, max_pixels: f64| {
            if *length == default && matches!(default, Length::Percent(_)) {
                *length = (default.to_pixels(NOMINAL_WIDTH as u32) * unit).min(max_pixels).into();
            }
        };
        let is_learned = self.has_learned_shape() && is_picture;
        fitted.shape = if is_learned { Shape::Learned } else { Shape::Luma };
        // A stored or a learned surface needs none of the corrections that turn luma into a plausible height.
        let shaping = &mut fitted.shaping;
        if !is_picture || is_learned {
            shaping.levels.take_if(|levels| Some(*levels) == defaults.shaping.levels);
            shaping.detail.take_if(|detail| Some(*detail) == defaults.shaping.detail);
        }
        // A tightly cropped sprite ends at the border, unless an addressing mode says that it continues.
        let is_bounded = resolved.has_holes && self.edge == [None; 2] && !shaping.seamless;
        shaping.bevel_border |= style == Style::Sprite && is_bounded && shaping.bevel == defaults.shaping.bevel;
        let has_outline = is_picture && (resolved.has_holes || shaping.bevel_border);
        shaping.bevel.take_if(|bevel| !has_outline && Some(*bevel) == defaults.shaping.bevel);
        if let Some((bevel, default)) = shaping.bevel.as_mut().zip(defaults.shaping.bevel) {
            fit_length(bevel, default, Shaping::MAX_BEVEL);
        }
        fit_length(&mut shaping.bevel_blur, defaults.shaping.bevel_blur, Self::MAX_BLUR);
        fit_length(&mut fitted.blur, defaults.blur, if is_picture && !is_learned { Self::MAX_BLUR } else { 0.0 });
        fit_length(&mut fitted.cavity.radius, defaults.cavity.radius, Self::MAX_BLUR);
        fit_length(&mut fitted.roughness.radius, defaults.roughness.radius, Self::MAX_BLUR);
        fit_length(&mut fitted.occlusion.radius, defaults.occlusion.radius, Occlusion::MAX_RADIUS);
        fit_length(&mut fitted.occlusion.blur, defaults.occlusion.blur, Self::MAX_BLUR);
        if is_learned && fitted.strength == defaults.strength {
            fitted.strength = Shape::NATURAL_STRENGTH.into();
        } else if let (Strength::Axes(lengths), Strength::Axes([default, _])) =
            (&mut fitted.strength, defaults.strength)
        {
            lengths.iter_mut().for_each(|length| fit_length(length, default, Strength::MAX));
        }
        Cow::Owned(fitted)
    }
}
