//! Styles and corrections in an engine job.

use normalsmith::engine::Binding;
use normalsmith::{Channels, Layout, Levels, Map, Rect, SampleType, Settings, Shape, Shaping, Size, Style};

use super::fixture::for_each_device;
use crate::support::{create_image, sample_hills};

fn create_picture(seed: u64) -> normalsmith::Image {
    create_image(Size::new(60, 44), Layout::new(Channels::Rgb, SampleType::U8), |x, y, channel| {
        sample_hills(x, y, channel as u64 + if x < 3 && y < 3 { seed } else { 0 })
    })
}

#[test]
fn styled_job_matches_cpu() {
    let mut settings = Settings { color_key: "5a6450,12".parse().ok(), ..Style::Photo.to_settings() };
    settings.shaping.lower_color = Some([160; 3].into());
    for_each_device(|fixture| {
        let mut bound = fixture.bind_job(&create_picture(0), &settings, None);
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &create_picture(0), &settings);
    });
}

#[test]
fn learned_job_reruns_network_only_for_new_texels() {
    let mut settings = Settings { shape: Shape::Learned, ..Settings::default() };
    for_each_device(|fixture| {
        let (mut bound, rect) = (fixture.bind_job(&create_picture(0), &settings, None), Rect::new(0, 0, 3, 3));
        assert!(fixture.run_job(&mut bound.job).dispatches > 20);
        settings.strength = (2.0 * settings.strength.to_pixels(1)[0]).into();
        bound.job.update(&settings).unwrap();
        assert_eq!(fixture.run_job(&mut bound.job).dispatches, 1);
        fixture.assert_targets_match_cpu(&bound, &create_picture(0), &settings);

        fixture.pipelines.write_source(&bound.source, &create_picture(5), rect).unwrap();
        bound.job.invalidate(rect);
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &create_picture(5), &settings);
    });
}

#[test]
fn seamless_job_matches_cpu_after_border_update() {
    let settings = Settings { shaping: Shaping { seamless: true, ..Shaping::default() }, ..Settings::default() };
    for_each_device(|fixture| {
        let (mut bound, rect) = (fixture.bind_job(&create_picture(0), &settings, None), Rect::new(0, 0, 3, 3));
        fixture.run_job(&mut bound.job);
        fixture.pipelines.write_source(&bound.source, &create_picture(5), rect).unwrap();
        bound.job.invalidate(rect);
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &create_picture(5), &settings);
    });
}

#[test]
fn automatic_levels_require_resolved_source() {
    let settings =
        Settings { shaping: Shaping { levels: Some(Levels::AUTO), ..Shaping::default() }, ..Settings::default() };
    for_each_device(|fixture| {
        let source = fixture.pipelines.create_source(&create_picture(0)).unwrap();
        let error = fixture.pipelines.create_target(&Binding::new(&source), Map::Normal, &settings).unwrap_err();
        assert_eq!(error.get_option(), Some("levels"));
    });
}
