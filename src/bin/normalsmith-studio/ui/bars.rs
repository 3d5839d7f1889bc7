//! The bars at the bottom of the window: command line and status.

use eframe::egui::{Button, Label, RichText, Ui};
use normalsmith::{Edge, Resolved};

use super::theme;
use super::widgets::{lay_out_from_left, lay_out_from_right};
use crate::state::{Message, PreviewState, RenderCost, Studio, format_error};

pub fn show_command_bar(ui: &mut Ui, studio: &mut Studio) {
    let command_line = studio.format_command_line();
    let unavailable_reason = match &studio.document {
        document if document.is_on_disk() => None,
        document if document.is_sample() => Some("The command needs the sample as a file."),
        _ => Some("The command needs the painting as a file."),
    };
    let add_contents = |ui: &mut Ui| {
        if let Some(unavailable_reason) = unavailable_reason {
            if ui.button("Save").clicked() {
                studio.save();
            }
            ui.weak(unavailable_reason);
        } else if ui.add_enabled(command_line.is_ok(), Button::new("Copy command")).clicked() {
            command_line.iter().for_each(|command_line| ui.ctx().copy_text(command_line.clone()));
            studio.message = Some(Message::Success("Copied. It writes the same bytes as Export.".to_owned()));
        }
        let text = match &command_line {
            Ok(command_line) if unavailable_reason.is_some() => RichText::new(command_line).monospace().weak(),
            Ok(command_line) => RichText::new(command_line).monospace().strong(),
            Err(error) => RichText::new(format_error(error)).color(theme::ERROR),
        };
        lay_out_from_left(ui, |ui| _ = ui.add(Label::new(text).truncate()));
    };
    ui.horizontal(|ui| lay_out_from_right(ui, add_contents));
}

pub fn show_status_bar(ui: &mut Ui, activity: Option<&str>, preview: &PreviewState, adapter_name: &str) {
    let add_contents = |ui: &mut Ui| {
        if let Some((cost, time)) = preview.cost {
            let milliseconds = time.as_secs_f64() * 1000.0;
            let (text, tooltip) = match cost {
                RenderCost::Gpu(work) => (
                    format!(
                        "{milliseconds:.1} ms  ·  {} invocations  ·  {adapter_name}",
                        format_count(work.invocations)
                    ),
                    "Time from submit to completion of the last update. Only the affected passes and regions ran.",
                ),
                RenderCost::Generator(_) => (
                    format!("{milliseconds:.1} ms"),
                    "These maps are generated in full on each change, outside the window's GPU.",
                ),
            };
            ui.weak(text).on_hover_text(tooltip);
        }
        lay_out_from_left(ui, |ui| {
            if let Some(activity) = activity {
                ui.spinner();
                ui.label(activity);
            }
            ui.add(
                Label::new(RichText::new(preview.resolved.map(describe_analysis).unwrap_or_default()).weak())
                    .truncate(),
            );
        });
    };
    ui.spacing_mut().interact_size.y = 14.0;
    ui.horizontal(|ui| lay_out_from_right(ui, add_contents));
}

fn format_count(count: u64) -> String {
    match count {
        0..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{}k", count / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

/// Formats the image's size, bit depth, detected content and tiling.
fn describe_analysis(Resolved { size, layout, input, edge, .. }: Resolved) -> String {
    let tiling = match edge.map(|edge| edge == Edge::Wrap) {
        [true, true] => "wraps in x and y",
        [true, false] => "wraps in x",
        [false, true] => "wraps in y",
        [false, false] => "does not wrap",
    };
    format!("{} × {}  ·  {}-bit  ·  {input}  ·  {tiling}", size.width, size.height, 8 * layout.sample.bytes())
}
