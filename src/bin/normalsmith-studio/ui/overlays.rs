//! Overlays on the canvas: messages and confirmation dialogs.

use eframe::egui::{
    Align, Align2, Area, Color32, Context, Id, Key, Label, Layout, Modal, Order, Rect, RichText, ScrollArea, Ui, vec2,
};

use super::theme;
use crate::state::{ConfirmationChoice, DestructiveAction, Message, PreviewState, SaveJob, Studio};

const SUCCESS_TIMEOUT_SECONDS: f64 = 6.0;

pub fn show(ui: &Ui, canvas: Rect, studio: &mut Studio, preview: &PreviewState) {
    let context = ui.ctx();
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        show_card(context, canvas, Align2::CENTER_CENTER, theme::ACCENT, "Drop the files to open them", false);
    } else if let Some(error) = preview.error.as_ref().filter(|_| !studio.tuning.is_running()) {
        show_card(context, canvas, Align2::CENTER_CENTER, theme::ERROR, error, false);
    }
    if has_expired(context, studio.message.as_ref()) {
        studio.message = None;
    }
    if let Some(message) = &studio.message {
        let (text, color) = match message {
            Message::Success(text) | Message::Warning(text) => (text, theme::ACCENT),
            Message::Error(text) => (text, theme::ERROR),
        };
        let is_escape_pressed =
            studio.unconfirmed_action().is_none() && ui.input(|input| input.key_pressed(Key::Escape));
        if show_card(context, canvas, Align2::CENTER_BOTTOM, color, text, true) || is_escape_pressed {
            studio.message = None;
        }
    }
    if let Some(choice) = studio.unconfirmed_action().and_then(|action| show_confirmation(context, action, studio)) {
        studio.resolve_confirmation(choice);
    }
}

/// Only a success message expires, after [`SUCCESS_TIMEOUT_SECONDS`].
fn has_expired(context: &Context, message: Option<&Message>) -> bool {
    let (id, now) = (Id::unique("message"), context.input(|input| input.time));
    let stored = context.data_mut(|data| data.remove_temp::<(String, f64)>(id));
    let Some(Message::Success(text)) = message else { return false };
    let deadline = stored.filter(|stored| stored.0 == *text).map_or(now + SUCCESS_TIMEOUT_SECONDS, |stored| stored.1);
    context.data_mut(|data| _ = data.insert_temp(id, (text.clone(), deadline)));
    context.request_repaint_after_secs((deadline - now).max(0.0) as f32);
    now >= deadline
}

/// Returns whether the user dismissed the card.
fn show_card(
    context: &Context,
    canvas: Rect,
    anchor: Align2,
    color: Color32,
    text: &str,
    is_dismissible: bool,
) -> bool {
    let area = Area::new(Id::unique(("card", is_dismissible, text))).order(Order::Middle).pivot(anchor);
    let add_contents = |ui: &mut Ui| {
        ui.vertical(|ui| {
            ui.set_max_width((canvas.width() - 96.0).clamp(120.0, 640.0));
            show_long_text(ui, RichText::new(text).strong(), 0.5 * canvas.height());
        });
        is_dismissible && ui.button("×").on_hover_text("Esc").clicked()
    };
    let area = area.fixed_pos(anchor.pos_in_rect(&canvas.shrink(16.0))).default_width(canvas.width());
    area.show(context, |ui| theme::create_card_frame(color).show(ui, |ui| ui.horizontal(add_contents).inner).inner)
        .inner
}

fn show_long_text(ui: &mut Ui, text: RichText, max_height: f32) {
    let scroll_area = ScrollArea::vertical().min_scrolled_height(max_height).max_height(max_height);
    scroll_area.show(ui, |ui| ui.add(Label::new(text).wrap()));
}

/// Shows the modal dialog. Enter selects the non-destructive choice, and Escape cancels.
fn show_confirmation(context: &Context, action: &DestructiveAction, studio: &Studio) -> Option<ConfirmationChoice> {
    let name = studio.document.file_name();
    let path = SaveJob::new(&studio.job_state.config, &studio.document).format_paths();
    let unsaved_text = format!("The image has unsaved strokes. Saving writes {path}.");
    let (title, text, labels) = match action {
        DestructiveAction::Close => {
            (format!("Close {name}?"), unsaved_text, ["Save and close", "Discard and close", "Cancel"])
        }
        DestructiveAction::Open(_) => (
            format!("{name} changed on disk"),
            unsaved_text,
            ["Save and reload", "Discard and reload", "Keep painting"],
        ),
        DestructiveAction::Overwrite(files) => {
            let title = if files.len() == 1 { "The output file exists" } else { "The output files exist" };
            let paths: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
            (title.to_owned(), paths.join("\n"), ["Skip existing", "Overwrite", "Cancel"])
        }
    };
    let [preserve, discard, cancel] = labels;
    let modal = Modal::new(Id::unique("confirmation"))
        .frame(theme::create_card_frame(theme::ACCENT).inner_margin(18))
        .show(context, |ui| {
            let width = (context.content_rect().width() - 52.0).min(420.0);
            ui.set_width(width);
            ui.heading(RichText::new(title).strong());
            show_long_text(ui, text.into(), 0.4 * context.content_rect().height());
            ui.add_space(10.0);
            ui.allocate_ui_with_layout(vec2(width, 24.0), Layout::right_to_left(Align::Center), |ui| {
                let buttons = [
                    (ui.add(theme::create_primary_button(preserve)), ConfirmationChoice::Preserve),
                    (ui.button(discard), ConfirmationChoice::Discard),
                    (ui.button(cancel), ConfirmationChoice::Cancel),
                ];
                buttons.into_iter().find_map(|(button, choice)| button.clicked().then_some(choice))
            })
            .inner
        });
    let enter_choice = context.input(|input| input.key_pressed(Key::Enter)).then_some(ConfirmationChoice::Preserve);
    modal.inner.or(enter_choice).or(modal.should_close().then_some(ConfirmationChoice::Cancel))
}
