//! Application state and logic, independent of the UI toolkit.

mod animation_player;
mod color_texture;
mod command;
mod document;
mod export;
mod hints;
mod history;
mod job_state;
mod linked_file;
mod message;
mod option_labels;
mod option_sets;
mod paint;
mod preview_maps;
mod preview_renderer;
mod preview_settings;
mod preview_state;
mod project;
mod save;
mod session;
mod studio;
#[cfg(test)]
mod tests;
mod tuning;
mod workspace;

pub use animation_player::AnimationPlayer;
pub use color_texture::ColorTexture;
pub use document::Document;
#[cfg(target_family = "wasm")]
pub use hints::append_hints;
pub use hints::format_error;
pub use job_state::JobState;
pub use linked_file::{LinkedContent, LinkedFile};
pub use message::Message;
pub use option_labels::{get_label, sections};
pub use option_sets::{list_material_maps, round_significant, select_maps};
pub use paint::{Brush, BrushMode, LayerFile, LayerKind, PaintLayers, RevisionId};
pub use preview_maps::{COMPRESSION_FEATURES, RenderCost};
pub use preview_renderer::PaneMaps;
pub use preview_settings::{JobSnapshot, PaneContent, PaneRequest, PreviewCompression};
pub use preview_state::PreviewState;
pub use save::{SaveJob, SavedFiles};
pub use studio::{ConfirmationChoice, DestructiveAction, Studio};
pub use workspace::Workspace;
