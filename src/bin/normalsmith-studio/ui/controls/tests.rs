//! Runs the settings panel without a window.

use std::task::Waker;

use eframe::egui::{Context, FullOutput, RawInput, Rect, Shape, Vec2, pos2, vec2};
use normalsmith::config::{JobConfig, OptionDescriptor, OptionGroup};
use normalsmith::{Generator, Map, Options, Style};

use super::{PathPicker, View, theme};
use crate::state::Workspace;

/// The options that have no control, with the reason.
const OPTIONS_WITHOUT_CONTROL: [(&str, &str); 5] = [
    ("base", "mirrors a tree of inputs"),
    ("materials", "groups several input files"),
    ("in-place", "the studio never replaces an input"),
    ("max-pixels", "the studio's own limit is lower"),
    ("output", "the Directory row sets it, with a tooltip of its own"),
];
const GROUPS_WITHOUT_CONTROL: [(OptionGroup, &str); 3] = [
    (OptionGroup::TileSets, "they join several input files"),
    (OptionGroup::Device, "they never change a result"),
    (OptionGroup::Lighting, "the viewport has its own light, and no export is lit"),
];

/// Runs the panel for a few frames. Returns the painted texts with their bounds, and the options after it.
fn run_panel(config: &JobConfig, window_size: Vec2, opens_everything: bool) -> (Vec<(String, Rect)>, JobConfig) {
    let (context, waker) = (Context::default(), Waker::noop());
    theme::apply(&context);
    context.memory_mut(|memory| memory.set_everything_is_visible(opens_everything));
    let mut workspace = Workspace::new(Generator::new(&Options::default()).unwrap(), waker.clone(), None, Vec::new());
    let studio = workspace.active_mut();
    studio.job_state.config = config.clone();
    let resolved = studio.generator.resolve(&*studio.document.image, &studio.build_preview_settings(Map::Normal)).ok();
    let (mut view, mut picker, mut texts) = (View::default(), PathPicker::new(waker.clone()), Vec::new());
    for _ in 0..3 {
        let screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), window_size));
        let FullOutput { shapes, mut textures_delta, .. } =
            context.run_ui(RawInput { screen_rect, ..RawInput::default() }, |ui| {
                theme::apply_control_size(ui);
                super::show(ui, &mut workspace, resolved, &mut view, &mut picker);
            });
        textures_delta.clear();
        texts = Vec::from_iter(shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect())),
            _ => None,
        }));
    }
    (texts, workspace.active().job_state.config.clone())
}

/// Options that reveal the controls which depend on another option.
fn list_revealing_configs() -> [JobConfig; 2] {
    [
        serde_json::json!({ "cells": 64, "bevel": 4, "blend": "detail.png", "range": "0,1", "pack": "ao,0.5,a.png:g", "levels": "0.2,0.7" }),
        serde_json::json!({ "ext": "ktx2", "span": 100, "relief": 3, "deterrace": 2, "color-key": "ff00ff,9", "input-faults": "gamma" }),
    ]
    .map(|options| serde_json::from_value(options).unwrap())
}

#[test]
fn every_option_has_a_control_or_a_reason() {
    let panels = list_revealing_configs().map(|config| run_panel(&config, vec2(1280.0, 6000.0), true).0);
    // The tooltip of a control is the help of its option.
    let has_control = |option: &OptionDescriptor| panels.iter().flatten().any(|(text, _)| text.contains(option.help));
    let has_reason = |option: &OptionDescriptor| {
        OPTIONS_WITHOUT_CONTROL.iter().any(|(key, _)| *key == option.key)
            || GROUPS_WITHOUT_CONTROL.iter().any(|(group, _)| *group == option.group)
    };
    let missing = JobConfig::list_descriptors().iter().filter(|option| !has_control(option) && !has_reason(option));
    assert_eq!(Vec::from_iter(missing.map(|option| option.key)), [""; 0]);
}

#[test]
fn showing_the_controls_changes_no_option() {
    let styled_configs =
        Style::ALL.map(|style| serde_json::from_value(serde_json::json!({ "style": style.name() })).unwrap());
    for config in list_revealing_configs().into_iter().chain(styled_configs) {
        assert_eq!(run_panel(&config, vec2(1280.0, 6000.0), true).1, config);
    }
}

#[test]
fn main_controls_fit_small_windows() {
    for (window_size, labels) in [
        (vec2(1280.0, 600.0), &["Pixel art", "Auto strength", "DirectX", "PBR material", "Export 1 file"][..]),
        (vec2(360.0, 640.0), &["Pixel art", "Auto strength", "Seamless", "Export"]),
    ] {
        let (texts, window) =
            (run_panel(&JobConfig::default(), window_size, false).0, Rect::from_min_size(pos2(0.0, 0.0), window_size));
        for label in labels {
            assert!(
                texts.iter().any(|(text, bounds)| text == label && window.contains_rect(*bounds)),
                "{label} in {window_size}"
            );
        }
    }
}
