//! The channels of a custom packed map.

use std::path::PathBuf;

use eframe::egui::Ui;
use normalsmith::config::OptionEnum;
use normalsmith::{Channel, ChannelSource, Map, PackedChannel};

use super::Controls;
use super::option_widgets::get_row_label;
use crate::platform::DialogMode;
use crate::state::select_maps;
use crate::ui::widgets::{self, SliderRange};

/// Each channel's label, and the title of its file dialog.
const CHANNEL_LABELS: [(&str, &str); 4] = [
    ("Red", "Texture for red"),
    ("Green", "Texture for green"),
    ("Blue", "Texture for blue"),
    ("Alpha", "Texture for alpha"),
];
const MIN_CHANNEL_COUNT: usize = 2;
const TEXTURE_CHANNELS: [(Channel, &str); 5] = [
    (Channel::Luma, "Luma"),
    (Channel::Red, "Red"),
    (Channel::Green, "Green"),
    (Channel::Blue, "Blue"),
    (Channel::Alpha, "Alpha"),
];

#[derive(Clone, Copy, PartialEq)]
enum SourceKind {
    Unused,
    Map(Map),
    Constant,
    Texture,
}

impl Controls<'_> {
    pub(super) fn show_packing(&mut self, ui: &mut Ui) {
        let (mut maps, mut is_packed) = (self.config().list_maps(), !self.config().pack.is_empty());
        if widgets::show_checkbox(ui, get_row_label("pack"), &mut is_packed) {
            maps.retain(|map| *map != Map::Packed);
            maps.extend(is_packed.then_some(Map::Packed).or(maps.is_empty().then_some(Map::Normal)));
            select_maps(self.config(), maps);
        }
        if !is_packed {
            return widgets::show_caption(
                ui,
                "For a layout other than ORM or Unity's mask, which are listed under Maps.",
            );
        }
        let mut channels = self.config().pack.clone();
        // Only the last channel can be removed, and only the one after it added.
        for index in 0..CHANNEL_LABELS.len().min(channels.len() + 1) {
            let is_optional = index >= MIN_CHANNEL_COUNT && index + 1 >= channels.len();
            match self.show_packed_channel(ui, index, channels.get(index).cloned(), is_optional) {
                Some(channel) if index < channels.len() => channels[index] = channel,
                Some(channel) => channels.push(channel),
                None => channels.truncate(index),
            }
        }
        self.config().pack = channels;
    }

    /// Returns the edited channel, or `None` if it is unused.
    fn show_packed_channel(
        &mut self,
        ui: &mut Ui,
        index: usize,
        channel: Option<PackedChannel<PathBuf>>,
        is_optional: bool,
    ) -> Option<PackedChannel<PathBuf>> {
        let (label, dialog_title) = CHANNEL_LABELS[index];
        let (mut source, mut is_inverted) =
            channel.map_or((None, false), |channel| (Some(channel.source), channel.is_inverted));
        let previous_kind = match source {
            None => SourceKind::Unused,
            Some(ChannelSource::Map(map)) => SourceKind::Map(map),
            Some(ChannelSource::Constant(_)) => SourceKind::Constant,
            Some(ChannelSource::Texture(..)) => SourceKind::Texture,
        };
        let maps = Map::CHOICES.iter().filter(|(map, _)| map.is_grey());
        let mut choices = Vec::from_iter(maps.map(|&(map, name)| (SourceKind::Map(map), name.label)));
        choices.extend([(SourceKind::Constant, "Constant"), (SourceKind::Texture, "Texture file")]);
        choices.extend(is_optional.then_some((SourceKind::Unused, "Unused")));
        let mut kind = previous_kind;
        widgets::show_row(ui, (label, "The source of this channel"), |ui| {
            widgets::lay_out_from_right(ui, |ui| {
                widgets::show_checkbox(ui, ("Invert", "Store 1 minus the value"), &mut is_inverted);
                widgets::show_choices(ui, label, &mut kind, &choices);
            });
        });
        let dialog = (DialogMode::OpenFile, dialog_title);
        match kind {
            _ if kind == previous_kind => {}
            SourceKind::Unused => source = None,
            SourceKind::Map(map) => source = Some(ChannelSource::Map(map)),
            SourceKind::Constant => source = Some(ChannelSource::Constant(1.0)),
            SourceKind::Texture => self.picker.open_dialog(dialog, Some(&self.studio.document.path)),
        }
        if let Some(path) = self.picker.take_selection(dialog).pop() {
            source = Some(ChannelSource::Texture(path, Channel::Luma));
        }
        let mut source = source?;
        ui.push_id(label, |ui| match &mut source {
            ChannelSource::Map(_) => {}
            ChannelSource::Constant(value) => {
                widgets::show_slider(ui, ("", "The constant"), value, 1.0, SliderRange::linear(0.0, 1.0));
            }
            ChannelSource::Texture(path, component) => {
                widgets::show_caption(ui, &path.to_string_lossy());
                widgets::show_combo_box(ui, ("", "The channel of the file"), component, &TEXTURE_CHANNELS);
                self.show_load_error(ui, path);
            }
        });
        Some(PackedChannel { source, is_inverted })
    }
}
