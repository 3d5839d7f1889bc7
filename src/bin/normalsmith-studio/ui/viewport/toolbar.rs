//! The two bars above the canvas: what is shown, and the tool.

use std::ops::RangeInclusive;

use eframe::egui::scroll_area::ScrollBarVisibility;
use eframe::egui::{Button, ComboBox, DragValue, ScrollArea, Slider, Ui};
use normalsmith::config::OptionEnum;
use normalsmith::{BlockFormat, Compression, Map};

use super::{MAIN_TABS, Reference, Tab, View};
use crate::render::{Model, Shape};
use crate::state::{Brush, BrushMode, LayerKind, PreviewCompression, PreviewState, Studio};

const MAX_TILE_COUNT: u32 = 16;
/// As a fraction of a tile's width.
const MAX_DISPLACEMENT: f32 = 0.25;

/// Each mode's label and tooltip.
const BRUSH_MODES: [(BrushMode, &str, &str); 10] = [
    (BrushMode::Raise, "Raise", "Hold Shift to lower"),
    (BrushMode::Lower, "Lower", "Hold Shift to raise"),
    (BrushMode::Smooth, "Smooth", "Even out the surface"),
    (BrushMode::Flatten, "Flatten", "Level the surface to the height at the start of the stroke"),
    (BrushMode::Erase, "Erase", "Restore the unpainted height"),
    (BrushMode::Flow, "Flow", "Paint a wave that travels along the stroke"),
    (BrushMode::Amplitude, "Amplitude", "Paint how strongly the surface pulses"),
    (BrushMode::Frequency, "Frequency", "Paint how fast a moving area pulses"),
    (BrushMode::Phase, "Phase", "Paint when a moving area pulses"),
    (BrushMode::EraseMotion, "Erase", "Stop the motion"),
];

const REFERENCES: [(Option<Reference>, &str, &str); 5] = [
    (None, "Off", "Show only the result"),
    (Some(Reference::Pinned), "Pinned settings", "Keep the current result on the left while you change the settings"),
    (Some(Reference::Source), "Source", "Show the input without maps on the left (S)"),
    (Some(Reference::Uncompressed), "Uncompressed", "Show the result before compression on the left"),
    (Some(Reference::Lit), "Lit", "Show the lit material beside a map"),
];

/// One row, which scrolls if the window is too narrow for it.
fn show_bar(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    // A touch screen has no hover that would reveal the scroll bar, and with it that there is more.
    ui.spacing_mut().scroll.dormant_handle_opacity = 0.6;
    ui.style_mut().always_scroll_the_only_direction = true;
    let area = ScrollArea::horizontal().auto_shrink([false, true]);
    area.scroll_bar_visibility(ScrollBarVisibility::VisibleWhenNeeded).show(ui, |ui| ui.horizontal(add_contents));
}

/// A labelled slider without a number. It is logarithmic if `range` excludes 0.
fn show_slider(ui: &mut Ui, (label, tooltip): (&str, &str), value: &mut f32, range: RangeInclusive<f32>) {
    let (tooltip, is_logarithmic) = (format!("{tooltip}: {value:.2}"), *range.start() > 0.0);
    ui.label(label).on_hover_text(&tooltip);
    ui.add(Slider::new(value, range).logarithmic(is_logarithmic).show_value(false)).on_hover_text(tooltip);
}

fn get_format_label(format: BlockFormat) -> Option<&'static str> {
    Compression::CHOICES.iter().find(|choice| choice.0 == Compression::Blocks(format)).map(|choice| choice.1.label)
}

impl View {
    pub fn show_view_bar(&mut self, ui: &mut Ui, studio: &Studio, preview: &PreviewState) {
        show_bar(ui, |ui| {
            self.show_tabs(ui, studio);
            ui.separator();
            self.show_reference_menu(ui, studio);
            self.show_compression_menu(ui, preview);
        });
    }

    fn show_tabs(&mut self, ui: &mut Ui, studio: &Studio) {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (tab, label, key) in MAIN_TABS {
            if ui.selectable_label(self.tab == tab, label).on_hover_text(format!("Key {}", key.name())).clicked() {
                self.select_tab(tab);
            }
        }
        let is_offered = |map| match map {
            Map::Packed => !studio.job_state.config.pack.is_empty(),
            _ => map != Map::Preview && MAIN_TABS.iter().all(|main| main.0 != Tab::Map(map)),
        };
        let choices =
            Map::CHOICES.iter().filter(|choice| is_offered(choice.0)).map(|(map, name)| (Tab::Map(*map), name.label));
        let selected_label = choices.clone().find(|choice| choice.0 == self.tab).map(|choice| choice.1);
        ComboBox::from_id_salt("maps").width(0.0).selected_text(selected_label.unwrap_or("More")).show_ui(ui, |ui| {
            for (tab, label) in choices {
                if ui.selectable_label(self.tab == tab, label).clicked() {
                    self.select_tab(tab);
                }
            }
        });
        ui.spacing_mut().item_spacing.x = 6.0;
    }

    fn show_reference_menu(&mut self, ui: &mut Ui, studio: &Studio) {
        let active = self.get_active_reference();
        let label = REFERENCES[1..].iter().find(|choice| choice.0 == active).map(|choice| format!("A/B: {}", choice.1));
        let menu = ComboBox::from_id_salt("reference").width(0.0).selected_text(label.as_deref().unwrap_or("Compare"));
        let add_contents = |ui: &mut Ui| {
            for (reference, label, tooltip) in REFERENCES {
                if ui.selectable_label(active == reference, label).on_hover_text(tooltip).clicked() {
                    self.select_reference(reference, studio);
                }
            }
        };
        menu.show_ui(ui, add_contents).response.on_hover_text("Wipe between the result and a reference");
    }

    fn show_compression_menu(&mut self, ui: &mut Ui, preview: &PreviewState) {
        let maps = preview.panes.first().filter(|_| self.compression != PreviewCompression::Off);
        let format_label = maps.and_then(|maps| get_format_label(maps.normal_format?));
        let menu = ComboBox::from_id_salt("compression").width(0.0).height(400.0);
        let add_contents = |ui: &mut Ui| {
            ui.selectable_value(&mut self.compression, PreviewCompression::Off, "Uncompressed");
            ui.selectable_value(&mut self.compression, PreviewCompression::Export, "As exported")
                .on_hover_text("With the export's size, compression and mipmaps, or those of KTX2 if it has none");
            ui.separator();
            for &format in BlockFormat::ALL.iter().filter(|format| format.channel_count() > 1) {
                let label = get_format_label(format).unwrap_or(format.name());
                ui.selectable_value(&mut self.compression, PreviewCompression::Format(format), label);
            }
        };
        let response = menu.selected_text(format_label.unwrap_or("Compression")).show_ui(ui, add_contents).response;
        response.on_hover_text("Preview the maps after block compression. It does not change the export.");
        let level_count =
            maps.and_then(|maps| maps.textures.first()).map_or(1, |stored| stored.texture.mip_level_count());
        if level_count > 1 {
            let field = DragValue::new(&mut self.mip_level).range(0..=level_count - 1).speed(0.05).prefix("Mip ");
            ui.add(field).on_hover_text("The finest mipmap level to show. Drag or type.");
        }
    }

    pub fn show_tool_bar(&mut self, ui: &mut Ui, studio: &mut Studio) {
        show_bar(ui, |ui| {
            let tools = [
                (None, "View", "Move the light and the camera (L)"),
                (Some(LayerKind::Height), "Paint", "Paint height on a layer over the image (B)"),
                (Some(LayerKind::Animation), "Animate", "Paint pulsing and flowing motion (M)"),
            ];
            for (layer, label, tooltip) in tools {
                if ui.selectable_label(self.paint_layer == layer, label).on_hover_text(tooltip).clicked() {
                    self.select_paint_layer(layer);
                }
            }
            ui.separator();
            ui.spacing_mut().slider_width = 64.0;
            match (self.paint_layer, self.tab) {
                (Some(layer), _) => self.show_brush_controls(ui, layer),
                (None, Tab::Model) => self.show_model_controls(ui),
                (None, _) => self.show_image_controls(ui),
            }
            let player = &mut studio.animation_player;
            if player.is_enabled && self.shows_material() {
                player.is_playing ^= ui.button(if player.is_playing { "Pause" } else { "Play" }).clicked();
            }
        });
    }

    fn show_model_controls(&mut self, ui: &mut Ui) {
        for (shape, label) in Shape::ALL {
            if ui.selectable_label(self.model.shape == shape, label).clicked() {
                self.model.shape = shape;
                self.fit_cameras();
            }
        }
        ui.separator();
        ui.spacing_mut().slider_width = 90.0;
        let Model { tile_count, displacement, .. } = &mut self.model;
        ui.label("Tiling");
        ui.add(Slider::new(tile_count, 1..=MAX_TILE_COUNT).logarithmic(true).show_value(false))
            .on_hover_text(format!("Repeats of the image: {tile_count} (T)"));
        let label = ("Displace", "Move the surface by the height map, as a fraction of the image's width");
        show_slider(ui, label, displacement, 0.0..=MAX_DISPLACEMENT);
        if ui.button("Reset view").on_hover_text("F, or double-click").clicked() {
            self.fit_cameras();
        }
    }

    fn show_image_controls(&mut self, ui: &mut Ui) {
        let tiled = ui.selectable_label(self.is_tiled, "3×3").on_hover_text("Tile the image to check for seams (T)");
        if tiled.clicked() {
            self.set_tiled(!self.is_tiled);
        }
        if ui.selectable_label(self.camera.is_fitted, "Fit").on_hover_text("Fit the image to the window (F)").clicked()
        {
            self.camera.fit();
        }
        let one_to_one = 1.0 / ui.pixels_per_point();
        let zoom = Button::new(format!("{:.0}%", 100.0 * self.camera.zoom / one_to_one)).min_size([52.0, 0.0].into());
        if ui.add(zoom).on_hover_text("Zoom to one texel per pixel. Scroll to zoom.").clicked() {
            self.camera.zoom_to(one_to_one, None);
        }
        ui.separator();
        match self.tab {
            Tab::Map(map) if !map.is_grey() => {
                for (channel, label) in [(None, "RGB"), (Some(0), "R"), (Some(1), "G"), (Some(2), "B"), (Some(3), "A")]
                {
                    ui.selectable_value(&mut self.channel, channel, label);
                }
            }
            Tab::Lit => _ = ui.weak("The light follows the pointer, and a click pins it."),
            _ => _ = ui.weak("Drag to pan, and scroll to zoom."),
        }
    }

    fn show_brush_controls(&mut self, ui: &mut Ui, layer: LayerKind) {
        let brush = &mut self.brush;
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 6.0;
        for (mode, label, tooltip) in BRUSH_MODES.into_iter().filter(|choice| choice.0.get_layer() == layer) {
            ui.selectable_value(&mut brush.mode, mode, label).on_hover_text(tooltip);
        }
        self.brush_modes[layer as usize] = brush.mode;
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.separator();
        show_slider(ui, ("Size", "Brush radius in texels ([ and ])"), &mut brush.radius, 1.0..=Brush::MAX_RADIUS);
        let speed = ("Speed", "Cycles per second");
        match brush.mode {
            BrushMode::Raise | BrushMode::Lower => {
                show_slider(ui, ("Depth", "Height of one stroke, in radii"), &mut brush.depth, 0.02..=2.0);
            }
            BrushMode::Flow => {
                show_slider(ui, speed, &mut brush.frequency, 0.0..=Brush::MAX_FREQUENCY);
                return show_slider(
                    ui,
                    ("Wave", "Distance between crests, in radii"),
                    &mut brush.wavelength,
                    0.5..=20.0,
                );
            }
            BrushMode::Amplitude => show_slider(ui, ("Amount", "Amplitude"), &mut brush.amplitude, 0.0..=1.0),
            BrushMode::Frequency => show_slider(ui, speed, &mut brush.frequency, 0.0..=Brush::MAX_FREQUENCY),
            BrushMode::Phase => show_slider(ui, ("Delay", "Phase, in cycles"), &mut brush.phase, 0.0..=1.0),
            _ => {}
        }
        show_slider(ui, ("Hard", "The fraction of the radius at full strength"), &mut brush.hardness, 0.0..=1.0);
    }
}
