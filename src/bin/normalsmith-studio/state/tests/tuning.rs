//! Styles and the automatic strength.

use normalsmith::{Map, Settings, Statistics, Style, Tilt};

use super::get_sample_path;
use super::workspace::WorkspaceFixture;

#[test]
fn style_is_suggested_for_pictures_only() {
    let mut fixture = WorkspaceFixture::with_images(&[]);
    for (name, expected) in [("bricks.png", true), ("mushroom.png", true), ("hills.png", false)] {
        fixture.workspace.open(vec![get_sample_path(name)]);
        fixture.wait_until_idle();
        let style = fixture.workspace.active().tuning.suggested_style;
        assert_eq!((style.is_some(), style == Some(Style::Photo)), (expected, name == "bricks.png"), "{name}");
    }
}

#[test]
fn selecting_a_style_resets_only_the_options_that_it_supplies() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    fixture.set_options("strength=90 blur=0 detail=2,2,2 invert=true");
    fixture.workspace.active_mut().select_style(Some(Style::Photo));
    assert_eq!(fixture.config().to_arguments(), ["--style", "photo", "--invert"]);
}

#[test]
fn automatic_strength_gives_a_moderate_tilt() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    fixture.export();
    for (name, options) in [
        ("a.pgm", "strength=900"),
        ("a.pgm", "strength=0.1%,0.2% scale=3"),
        ("a.pgm", "strength=0 scale=0"),
        ("a.pgm", "span=100 relief=0.1"),
        ("a_normal.png", "scale=9"),
    ] {
        fixture.open(&[name]);
        fixture.set_options(options);
        fixture.workspace.active_mut().fit_strength();
        fixture.wait_until_idle();
        let studio = fixture.workspace.active();
        let settings = Settings { statistics: Statistics::Full, ..studio.build_preview_settings(Map::Normal) };
        let tilt = studio.generator.generate(&*studio.document.image, &settings).unwrap().tilt.unwrap();
        assert!((tilt.mean_degrees - Tilt::MODERATE_DEGREES).abs() < 1.0, "{options}: {tilt:?}");
    }
}

#[test]
fn automatic_strength_reports_a_flat_image() {
    let mut fixture = WorkspaceFixture::with_images(&[]);
    fixture.write_file("flat.pgm", [b"P5 8 8 255\n".as_slice(), &[90; 64]].concat());
    fixture.open(&["flat.pgm"]);
    fixture.workspace.active_mut().fit_strength();
    fixture.wait_until_idle();
    assert!(fixture.get_message_text().contains("flat") && fixture.config().strength.is_none());
}
