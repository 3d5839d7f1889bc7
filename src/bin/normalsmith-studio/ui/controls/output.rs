//! The export controls: the engine, the maps, their size and format, and the export buttons.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Align, Button, Label, Layout, PopupCloseBehavior, RichText, Ui, vec2};
use normalsmith::config::OptionEnum;
use normalsmith::{Green, Map, OutputSize, Preset};

use super::Controls;
use super::option_widgets::{get_row_label, list_enum_choices};
use crate::platform::{DialogMode, HAS_FILE_SYSTEM};
use crate::state::{Workspace, format_error, get_label, list_material_maps, select_maps};
use crate::ui::{theme, widgets};

const COMMON_SIZES: [&str; 7] = ["256", "512", "1k", "2k", "4k", "8k", "50%"];

/// A menu that stays open while its checkboxes are toggled.
fn show_checkbox_menu(ui: &mut Ui, text: &str, add_contents: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new(text).config(config).ui(ui, add_contents);
}

impl Controls<'_> {
    pub(super) fn show_export(&mut self, ui: &mut Ui) {
        widgets::show_row(ui, get_row_label("preset"), |ui| self.show_engine(ui));
        widgets::show_row(ui, get_row_label("maps"), |ui| self.show_maps(ui));
        self.show_sizes_and_format(ui);
        if HAS_FILE_SYSTEM {
            self.show_output_directory(ui);
        }
        match self.studio.list_outputs() {
            Ok(outputs) => {
                let names = outputs.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
                ui.add(Label::new(RichText::new(Vec::from_iter(names).join(", ")).weak()).truncate());
                self.show_export_buttons(ui, outputs.len());
            }
            Err(error) => widgets::show_error(ui, Some(format_error(&error))),
        }
    }

    /// The preset, and beside it the y-axis convention, which follows the preset until it is overridden.
    fn show_engine(&mut self, ui: &mut Ui) {
        let config = self.config();
        let (mut preset, preset_green) = (config.preset, config.preset.map(Preset::green).unwrap_or_default());
        widgets::lay_out_from_right(ui, |ui| {
            for (green, text) in [(Green::Down, "DirectX"), (Green::Up, "OpenGL")] {
                let button = Button::new(text).selected(config.green.unwrap_or(preset_green) == green);
                if ui.add(button).on_hover_text(get_row_label("green").1).clicked() {
                    config.green = (green != preset_green).then_some(green);
                }
            }
            widgets::show_choices(ui, "preset", &mut preset, &list_enum_choices("Any engine"));
        });
        if preset != config.preset {
            let is_material = config.maps == list_material_maps(config);
            (config.preset, config.green) = (preset, None);
            if is_material {
                config.maps = list_material_maps(config);
            }
        }
    }

    fn show_maps(&mut self, ui: &mut Ui) {
        let config = self.config();
        let mut maps = config.list_maps();
        let material_tooltip = "Normal, height, and ambient occlusion, roughness and metallic packed for the engine";
        let map_sets = [
            ("Normal", "Only the normal map", vec![Map::Normal]),
            ("PBR material", material_tooltip, list_material_maps(config)),
        ];
        for (text, tooltip, map_set) in map_sets {
            if ui.add(Button::new(text).selected(maps == map_set)).on_hover_text(tooltip).clicked() {
                maps = map_set;
            }
        }
        show_checkbox_menu(ui, "Choose…", |ui| {
            for &(map, name) in Map::CHOICES {
                if ui.checkbox(&mut maps.contains(&map), name.label).changed() {
                    let choices = Map::CHOICES.iter().map(|choice| choice.0);
                    maps = choices.filter(|choice| maps.contains(choice) != (*choice == map)).collect();
                }
            }
        });
        if maps != config.list_maps() {
            select_maps(config, maps);
        }
    }

    fn show_sizes_and_format(&mut self, ui: &mut Ui) {
        let current_text = self.format_option("size");
        let add_contents = |ui: &mut Ui| {
            let mut typed_text = None;
            widgets::lay_out_from_right(ui, |ui| {
                show_checkbox_menu(ui, "Choose…", |ui| show_size_checkboxes(ui, &mut self.config().size));
                typed_text = widgets::show_text_field(ui, &current_text, "original");
            });
            typed_text
        };
        let typed_text = widgets::show_row(ui, get_row_label("size"), add_contents);
        self.commit_option(ui, "size", typed_text);
        self.show_option(ui, "ext");
    }

    /// The `output` option, restricted to directories.
    fn show_output_directory(&mut self, ui: &mut Ui) {
        let placeholder = if self.studio.document.is_sample() { "the working directory" } else { "next to the image" };
        let (label, mut directory) = ((get_label("output"), "Output directory"), self.config().output.clone());
        self.picker.show_path_row(ui, label, (DialogMode::OpenDirectory, "Export to"), &mut directory, placeholder);
        self.studio.job_state.set_output_directory(directory);
    }

    fn show_export_buttons(&mut self, ui: &mut Ui, file_count: usize) {
        let verb = if HAS_FILE_SYSTEM { "Export" } else { "Download" };
        let height = ui.spacing().interact_size.y + 8.0;
        let add_buttons = |ui: &mut Ui| {
            if self.image_count > 1 {
                let actions: [(_, _, fn(&mut Workspace)); 2] = [
                    (format!("{verb} all"), "Every open image, each with its own settings", Workspace::export_all),
                    (
                        "Apply to all".to_owned(),
                        "Give every open image these settings",
                        Workspace::apply_options_to_all,
                    ),
                ];
                for (text, tooltip, action) in actions {
                    if ui.add(Button::new(text).min_size(vec2(0.0, height))).on_hover_text(tooltip).clicked() {
                        self.workspace_action = Some(action);
                    }
                }
            }
            let text = format!("{verb} {file_count} file{}", if file_count == 1 { "" } else { "s" });
            let response = ui.add_sized(vec2(ui.available_width(), height), theme::create_primary_button(&text));
            if response.on_hover_text("Ctrl+E").clicked() {
                self.studio.export();
            }
        };
        let layout = Layout::right_to_left(Align::Center);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), height), layout, add_buttons);
    }
}

fn show_size_checkboxes(ui: &mut Ui, sizes: &mut Vec<OutputSize>) {
    for text in COMMON_SIZES {
        let size: OutputSize = text.parse().expect("the common sizes are valid");
        if ui.checkbox(&mut sizes.contains(&size), text).changed()
            && sizes.extract_if(.., |other| *other == size).count() == 0
        {
            sizes.push(size);
        }
    }
}
