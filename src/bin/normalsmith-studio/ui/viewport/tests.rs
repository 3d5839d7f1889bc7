//! Gestures on the 3D view.

use eframe::egui::{
    Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Sense, TouchDeviceId, TouchId, TouchPhase, pos2,
    vec2,
};

use super::View;

/// Runs one frame for each list of events on a canvas of 400×400 points, and returns the view and the light.
fn replay_events(frames: Vec<Vec<Event>>) -> (View, [f64; 2]) {
    let (context, mut view, mut light) = (Context::default(), View::default(), [135.0, 30.0]);
    let canvas = Rect::from_min_size(Pos2::ZERO, vec2(400.0, 400.0));
    for events in [Vec::new()].into_iter().chain(frames) {
        let mut output = context.run_ui(RawInput { screen_rect: Some(canvas), events, ..RawInput::default() }, |ui| {
            let response = ui.allocate_rect(canvas, Sense::CLICK | Sense::DRAG);
            view.navigate(ui, &response, canvas, &mut light);
        });
        output.textures_delta.clear();
    }
    (view, light)
}

fn create_press(pos: Pos2, button: PointerButton) -> Vec<Event> {
    vec![Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed: true, modifiers: Modifiers::NONE }]
}

/// Drags from the center to the right.
fn replay_drag(button: PointerButton) -> (View, [f64; 2]) {
    let moves = [250.0, 300.0].map(|x| vec![Event::PointerMoved(pos2(x, 200.0))]);
    replay_events([create_press(pos2(200.0, 200.0), button)].into_iter().chain(moves).collect())
}

#[test]
fn each_button_moves_its_own_target() {
    let (view, light) = replay_drag(PointerButton::Primary);
    assert!(view.model.rotation[0] > 0.3 && view.model.pan == [0.0; 2] && light == [135.0, 30.0]);
    let (view, _) = replay_drag(PointerButton::Middle);
    assert!(view.model.pan[0] > 0.2 && view.model.rotation == [0.0; 2]);
    let (view, light) = replay_drag(PointerButton::Secondary);
    assert!(light == [0.0, 48.0] && view.model.rotation == [0.0; 2], "{light:?}");
}

#[test]
fn pinch_zooms_without_turning() {
    let create_touches = |phase, distance: f32| {
        let create_touch = |(id, sign): (u64, f32)| Event::Touch {
            device_id: TouchDeviceId(0),
            id: TouchId(id),
            phase,
            pos: pos2(200.0 + sign * distance, 200.0),
            force: None,
        };
        // The first finger is also the pointer.
        let pointer = Event::PointerMoved(pos2(200.0 - distance, 200.0));
        [(0, -1.0), (1, 1.0)].map(create_touch).into_iter().chain([pointer]).collect::<Vec<_>>()
    };
    let (view, _) = replay_events(vec![
        create_press(pos2(150.0, 200.0), PointerButton::Primary),
        create_touches(TouchPhase::Start, 50.0),
        create_touches(TouchPhase::Move, 50.0),
        create_touches(TouchPhase::Move, 100.0),
    ]);
    assert_eq!((view.model.zoom, view.model.rotation), (2.0, [0.0; 2]));
}
