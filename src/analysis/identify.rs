//! Combines the explicit input options, the file's hints and pixel detection into an [`Identity`].

use super::detect::Detector;
use crate::settings::{Content, Encoding, Faults, GreenSource, Identity, Input, Kind, NamedContent};
use crate::types::{Channels, Component, ImageView, InputError, Layout, Result, SampleType, Swizzle};

impl Input {
    /// Classifies `image` as a job does. Fails if the image contradicts these options or its file name, if it holds
    /// object-space normals, or if its y-axis convention is unknown and [`Self::unknown_green`] is `None`.
    pub fn identify(&self, image: ImageView) -> Result<Identity> {
        validate_identity(self.classify_image(image, false)?)
    }

    /// Like [`Self::identify`], but accepts object-space normals and a misleading name. If `may_negate_x`, the texels
    /// do not decide the green.
    pub(crate) fn classify_image(&self, image: ImageView, may_negate_x: bool) -> Result<Identity> {
        let layout = image.layout();
        let content = if self.may_be_normal_map(layout) { self.detect_content(image)? } else { Content::Height };
        match content {
            Content::Normal(detected) => {
                self.resolve_encoding(Encoding { green: detected.green.filter(|_| !may_negate_x), ..detected }, layout)
            }
            content => Ok(self.identify_picture(content)),
        }
    }

    fn detect_content(&self, image: ImageView) -> Result<Content> {
        let (channels, detector) = (image.layout().channels, Detector::new(image, self.hints.orientation));
        if let Some(swizzle) = self.swizzle {
            self.validate_swizzle()?;
            // A greyscale image stays a height map despite a swizzle that was set for a whole directory.
            let needs_color = !matches!(swizzle.components(), [_, _, _, Component::X | Component::Y]);
            if self.kind.is_none() && needs_color && detector.is_grey() {
                return Ok(Content::Height);
            }
            return Ok(Content::Normal(detector.complete_encoding(fit_swizzle(swizzle, channels)?)));
        }
        // Editors keep metadata, so it may describe texels that were replaced since.
        if let Some(encoding) = self.fit_metadata_swizzle(channels).and_then(|swizzle| detector.verify_swizzle(swizzle))
        {
            return Ok(Content::Normal(encoding));
        }
        let content = match (self.kind, self.hints.file_name_content) {
            (Some(_), _) => Content::Normal(detector.guess_encoding()),
            (None, Some(NamedContent::ObjectSpace)) if !detector.is_grey() => Content::ObjectSpace,
            (None, named_content) => {
                // Pictures are not stored in two color channels, nor as the two channels of `rrrg`.
                let may_be_rrrg = self.hints.prefers_rrrg && channels.has_alpha() && detector.is_grey();
                detector.detect_content(named_content.is_some() || channels == Channels::Rg || may_be_rrrg)
            }
        };
        let is_gggr = matches!(content, Content::Normal(Encoding { swizzle: Swizzle::GGGR, .. }));
        let rrrg = (is_gggr && self.hints.prefers_rrrg).then(|| detector.verify_swizzle(Swizzle::RRRG));
        Ok(rrrg.flatten().map_or(content, Content::Normal))
    }

    /// Returns the identity of `content`, which is not a tangent-space normal map.
    fn identify_picture(&self, content: Content) -> Identity {
        let name_disputed = match (self.hints.file_name_content, content) {
            (None, _) | (_, Content::ObjectSpace) | (Some(NamedContent::NormalUnlessGrey), Content::Height) => false,
            _ => self.kind.is_none(),
        };
        Identity { name_disputed, ..Identity::from_content(content) }
    }

    /// Returns the identity that these options imply without pixel access.
    pub(super) fn assume_identity(&self, layout: Layout) -> Result<Identity> {
        if !self.may_be_normal_map(layout) {
            return validate_identity(self.identify_picture(Content::Height));
        }
        self.validate_swizzle()?;
        let swizzle = match self.swizzle.or(self.fit_metadata_swizzle(layout.channels)) {
            None if self.kind.is_none() => return Ok(Identity::from_content(Content::Height)),
            swizzle => swizzle.unwrap_or(Swizzle::XYZ),
        };
        self.resolve_encoding(Encoding { swizzle, green: None, faults: Faults::NONE, signed: false }, layout)
    }

    /// Applies these options to the result of an earlier analysis. The options of that analysis leave it unchanged.
    pub(super) fn override_identity(&self, analyzed: Identity, layout: Layout) -> Result<Identity> {
        if self.kind.is_some_and(|kind| (kind == Kind::Normal) != analyzed.encoding().is_some()) {
            return Err(InputError::KindChanged { resolved_content: analyzed.content.name() }.into());
        }
        let Some(encoding) = analyzed.encoding() else { return Ok(analyzed) };
        let swizzle = match (self.swizzle, encoding.swizzle) {
            // Analysis extends an explicit `xyz` if alpha holds data.
            (None, _) | (Some(Swizzle::XYZ), Swizzle::XYZA) => encoding.swizzle,
            (Some(explicit), _) => explicit,
        };
        let known_green = analyzed.known_green();
        let identity = self.resolve_encoding(Encoding { swizzle, green: known_green, ..encoding }, layout)?;
        Ok(match known_green.is_some() && identity.known_green() == known_green {
            true => Identity { content: identity.content, stores_heights: identity.stores_heights, ..analyzed },
            false => Identity { orientation: analyzed.orientation, ..identity },
        })
    }

    pub(super) fn may_be_normal_map(&self, layout: Layout) -> bool {
        self.kind.map_or(layout.channels != Channels::Grey, |kind| kind == Kind::Normal)
    }

    /// Returns the swizzle in the metadata, unless `channels` cannot hold it.
    fn fit_metadata_swizzle(&self, channels: Channels) -> Option<Swizzle> {
        fit_swizzle(self.hints.metadata_swizzle?, channels).ok()
    }

    /// Combines the `detected` encoding with the explicit options and the file's hints.
    fn resolve_encoding(&self, detected: Encoding, layout: Layout) -> Result<Identity> {
        let swizzle = fit_swizzle(detected.swizzle, layout.channels)?;
        let greens_by_priority = [
            (self.green, GreenSource::Flag),
            (detected.green, GreenSource::Pixels),
            (self.hints.metadata_green, GreenSource::Metadata),
            (self.hints.file_name_green, GreenSource::Name),
            (self.unknown_green, GreenSource::Assumed),
        ];
        let (green, source) = greens_by_priority
            .into_iter()
            .find_map(|(green, source)| Some((green?, source)))
            .ok_or(InputError::UnknownGreen)?;
        let declared_green = self.green.or(self.hints.metadata_green).or(self.hints.file_name_green);
        let signed = match layout.sample {
            SampleType::F32 => self.signed.unwrap_or(detected.signed),
            sample => sample == SampleType::I16,
        };
        let encoding = Encoding { swizzle, green: Some(green), faults: self.faults.unwrap_or(detected.faults), signed };
        // Data that was detected in blue is as often occlusion or roughness as height.
        let is_declared = [self.swizzle, self.hints.metadata_swizzle].contains(&Some(swizzle));
        Ok(Identity {
            stores_heights: swizzle.position(Component::Height).is_some_and(|channel| channel != 2 || is_declared),
            green_source: Some(source),
            green_disputed: detected.green.zip(declared_green).is_some_and(|(detected, declared)| detected != declared),
            orientation: self.hints.orientation,
            ..Identity::from_content(Content::Normal(encoding))
        })
    }
}

/// Fails if a job can neither convert the input nor treat it as a height map.
pub(super) fn validate_identity(identity: Identity) -> Result<Identity> {
    match identity.content {
        Content::ObjectSpace => Err(InputError::ObjectSpaceNormals.into()),
        content if identity.name_disputed => Err(InputError::MisnamedNormalMap { content: content.name() }.into()),
        _ => Ok(identity),
    }
}

/// Truncates `swizzle` to the image's `channels`. Fails unless x and y remain, in separate channels.
fn fit_swizzle(swizzle: Swizzle, channels: Channels) -> Result<Swizzle> {
    match [Component::X, Component::Y].map(|component| swizzle.find_stored_channel(component, channels)) {
        [Some(x), Some(y)] if x != y => Ok(swizzle.truncate(if channels.has_alpha() { 4 } else { channels.count() })),
        [Some(_), Some(_)] => Err(InputError::SwizzleOnGreyscale { swizzle }.into()),
        _ => Err(InputError::SwizzleChannelMissing { swizzle, channels }.into()),
    }
}
