//! The syntax of the option `pack`, and its effect on the option `maps`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::JobConfig;
use super::value_types::{Enum, ValueType};
use crate::settings::packed_channel::get_channel_name;
use crate::settings::{ChannelSource, Map, PackedChannel};
use crate::types::SettingError;

const INVERSION_PREFIX: &str = "1-";
const SYNTAX: &str = "a grey map (height, cavity, roughness, ao, curvature, smoothness, metallic), 1-NAME, a number \
    from 0 to 1, or FILE:CHANNEL with r, g, b, a or luma";

/// Two to four comma-separated channels.
pub(super) struct ChannelList;

/// `None` if `text` is not a complete channel.
fn parse_channel(option: &'static str, text: &str) -> Option<PackedChannel<PathBuf>> {
    let text = text.trim();
    let (text, is_inverted) = text.strip_prefix(INVERSION_PREFIX).map_or((text, false), |source| (source, true));
    // The last colon, because a Windows path has one after its drive.
    let source = match text.rsplit_once(':') {
        Some(("", _)) => return None,
        Some((path, channel)) => ChannelSource::Texture(path.into(), Enum.parse(option, channel.as_ref()).ok()?),
        None => match Enum.parse(option, text.as_ref()) {
            Ok(map) => ChannelSource::Map(map),
            Err(_) => ChannelSource::Constant(text.parse().ok()?),
        },
    };
    Some(PackedChannel { source, is_inverted })
}

fn format_channel(PackedChannel { source, is_inverted }: &PackedChannel<PathBuf>) -> OsString {
    let mut text = OsString::from(if *is_inverted { INVERSION_PREFIX } else { "" });
    match source {
        ChannelSource::Map(map) => text.push(map.name()),
        ChannelSource::Constant(value) => text.push(value.to_string()),
        ChannelSource::Texture(path, channel) => {
            let is_ambiguous = !is_inverted && path.to_string_lossy().starts_with(INVERSION_PREFIX);
            text.push(if is_ambiguous { Path::new(".").join(path) } else { path.clone() });
            text.push(format!(":{}", get_channel_name(*channel)));
        }
    }
    text
}

impl ValueType<Vec<PackedChannel<PathBuf>>> for ChannelList {
    fn parse(&self, option: &'static str, text: &OsStr) -> Result<Vec<PackedChannel<PathBuf>>, SettingError> {
        let text = text.to_string_lossy();
        let (mut channels, mut start) = (Vec::new(), 0);
        for end in text.match_indices(',').map(|(offset, _)| offset).chain([text.len()]) {
            let element = &text[start..end];
            match parse_channel(option, element) {
                Some(channel) => {
                    channels.push(channel);
                    start = end + 1;
                }
                // The comma is a part of a path.
                None if element.contains(['/', '\\']) && end < text.len() => {}
                None => return Err(SettingError::InvalidSyntax { option, text: element.to_owned(), expected: SYNTAX }),
            }
        }
        Ok(channels)
    }

    fn format(&self, channels: &Vec<PackedChannel<PathBuf>>) -> Option<OsString> {
        (!channels.is_empty()).then(|| channels.iter().map(format_channel).collect::<Vec<_>>().join(OsStr::new(",")))
    }

    fn validate(
        &self,
        _option: &'static str,
        channels: &Vec<PackedChannel<PathBuf>>,
        _width: Option<u32>,
    ) -> Result<(), SettingError> {
        PackedChannel::validate_list(channels)
    }
}

impl JobConfig {
    /// The maps that the job writes. `pack` adds [`Map::Packed`] to `maps`, or replaces it if it has its default.
    pub fn list_maps(&self) -> Vec<Map> {
        match self.maps[..] {
            _ if self.pack.is_empty() || self.maps.contains(&Map::Packed) => self.maps.clone(),
            [Map::Normal] => vec![Map::Packed],
            _ => [&self.maps[..], &[Map::Packed]].concat(),
        }
    }

    /// As [`Settings::uses_map`](crate::Settings::uses_map).
    pub fn uses_map(&self, map: Map) -> bool {
        self.list_maps().iter().any(|output| output.has_source(map, &self.pack))
    }

    /// Marks `maps` as specified, so that `pack` does not replace it even if it equals the default.
    pub(super) fn retain_specified_maps(&mut self) {
        if !self.pack.is_empty() && self.maps == [Map::Normal] {
            self.maps.push(Map::Packed);
        }
    }
}
