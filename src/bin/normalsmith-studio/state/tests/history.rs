//! Options and strokes share one undo history.

use normalsmith::Map;

use super::workspace::WorkspaceFixture;
use crate::state::Studio;

#[test]
fn undo_and_redo_interleave_options_and_strokes() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    let render = |studio: &Studio| {
        studio
            .generator
            .generate(&*studio.document.image, &studio.build_preview_settings(Map::Normal))
            .unwrap()
            .textures
    };
    let mut states = vec![render(fixture.workspace.active())];
    let edits: [fn(&mut WorkspaceFixture); 4] = [
        |fixture| fixture.set_options("blur=2"),
        WorkspaceFixture::paint_stroke,
        |fixture| fixture.set_options("strength=30"),
        WorkspaceFixture::paint_stroke,
    ];
    for edit in edits {
        edit(&mut fixture);
        states.push(render(fixture.workspace.active()));
    }
    assert!(states.windows(2).all(|pair| pair[0] != pair[1]));
    let studio = fixture.workspace.active_mut();
    for expected in states.iter().rev().skip(1) {
        studio.undo();
        assert!(render(studio) == *expected);
    }
    assert!(!studio.can_undo());
    for expected in &states[1..] {
        studio.redo();
        assert!(render(studio) == *expected);
    }
    assert!(!studio.can_redo());
}

#[test]
fn drag_is_one_step_and_clears_redo() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    fixture.paint_stroke();
    fixture.workspace.active_mut().undo();
    for blur in [1.0, 2.0, 3.0] {
        fixture.config().blur = blur.into();
        fixture.workspace.poll();
    }
    let studio = fixture.workspace.active_mut();
    studio.commit_options();
    assert!(!studio.can_redo());
    studio.undo();
    assert!(studio.job_state.config.blur == 0.0.into() && !studio.can_undo());
}
