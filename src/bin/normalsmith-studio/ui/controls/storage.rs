//! The encoding and the names of the output files.

use eframe::egui::Ui;
use normalsmith::io::Container;

use super::Controls;
use super::option_widgets::get_descriptor;
use crate::platform::HAS_FILE_SYSTEM;
use crate::state::get_label;
use crate::ui::widgets;

impl Controls<'_> {
    pub(super) fn show_storage(&mut self, ui: &mut Ui) {
        for key in ["swizzle", "bits", "compress", "quality", "flip-x"] {
            self.show_option(ui, key);
        }
        let container = self.config().ext;
        let switches = [
            ("no-mips", container.supports_mipmaps()),
            ("keep-size", container.is_gpu_texture()),
            ("zstd", container == Container::Ktx2),
            ("no-zstd", container == Container::Ktx2),
        ];
        for (key, is_applicable) in switches {
            let is_set = !get_descriptor(key).is_default(self.config());
            ui.add_enabled_ui(is_applicable || is_set, |ui| self.show_option(ui, key));
        }
    }

    pub(super) fn show_files(&mut self, ui: &mut Ui) {
        self.show_option(ui, "name");
        widgets::show_caption(ui, "T_{stem}_{suffix} gives the names of Unreal Engine, such as T_Rock_N.");
        if !HAS_FILE_SYSTEM {
            return;
        }
        let config = self.config();
        let mut switches = [config.overwrite, config.skip_existing];
        let choices = [
            ([false, false], "Ask"),
            ([true, false], get_label("overwrite")),
            ([false, true], get_label("skip-existing")),
        ];
        let tooltip =
            ["overwrite", "skip-existing"].map(|key| format!("{}: {}", get_label(key), get_descriptor(key).help));
        widgets::show_combo_box(ui, ("If file exists", &tooltip.join("\n")), &mut switches, &choices);
        [config.overwrite, config.skip_existing] = switches;
    }
}
