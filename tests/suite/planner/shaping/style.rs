//! Styles: precedence of explicit options, independence of the resolution, and the suggestion.

use normalsmith::{
    Channels, Image, JobConfig, Kind, Layout, Length, Map, Options, SampleType, Settings, Shape, Size, Statistics,
    Style,
};
use serde_json::{Value, json};

use crate::support::{assert_backend_parity, create_cpu_generator, create_image, generate_on_cpu, sample_hills};

fn parse_config(value: Value) -> JobConfig {
    serde_json::from_value(value).unwrap()
}

/// A 16-pixel picture with four colors, enlarged by `factor`.
fn create_pixel_art(factor: u32) -> Image {
    create_image(Size::new(16 * factor, 16 * factor), Layout::new(Channels::Rgb, SampleType::U8), |x, y, channel| {
        (4.0 * sample_hills(3 * (x / factor), 3 * (y / factor), 0)).round() * [0.25, 0.15, 0.05][channel]
    })
}

/// A row of `count` textured discs, each in a square of `side` texels.
fn create_discs(side: u32, count: u32, channels: Channels) -> Image {
    create_image(Size::new(side * count, side), Layout::new(channels, SampleType::U8), |x, y, channel| {
        let [u, v] = [x % side, y].map(|coord| (f64::from(coord) + 0.5) / f64::from(side) - 0.5);
        if channel == 3 {
            (u.hypot(v) < 0.4).into()
        } else {
            [0.6, 0.4, 0.2][channel] + 0.2 * (19.0 * u).sin() * (13.0 * v).cos()
        }
    })
}

fn measure_tilt(image: &Image, style: Style) -> f64 {
    let settings = Settings { statistics: Statistics::Full, shape: Shape::Luma, ..style.to_settings() };
    generate_on_cpu(image, &settings).tilt.unwrap().mean_degrees
}

#[test]
fn style_option_equals_library_style() {
    for style in Style::ALL {
        assert_eq!(parse_config(json!({ "style": style.name() })).to_base_settings(), style.to_settings());
    }
}

#[test]
fn explicit_plain_default_overrides_style() {
    let config = parse_config(json!({ "style": "sprite", "blur": 0, "strength": 6, "ao-radius": 32 }));
    let mut expected = Settings { blur: 0.0.into(), strength: 6.0.into(), ..Style::Sprite.to_settings() };
    expected.occlusion.radius = Length::Pixels(32.0);
    assert_eq!(config.to_base_settings(), expected);
    assert_eq!(parse_config(serde_json::to_value(&config).unwrap()).to_base_settings(), expected);
    assert_eq!(config.to_arguments(), ["--style", "sprite", "--strength", "6", "--blur", "0"]);

    // The order of the layers does not matter, and null restores the style's value.
    let mut layered = parse_config(json!({ "blur": 0 }));
    layered.set_option("style", "sprite").unwrap();
    assert_eq!(layered.to_base_settings().blur, Length::Pixels(0.0));
    layered.apply_layer(&serde_json::from_value(json!({ "blur": null })).unwrap());
    assert_eq!(layered.to_base_settings(), Style::Sprite.to_settings());
}

#[test]
fn style_tilt_is_independent_of_resolution() {
    for (style, small, large) in [
        (Style::Photo, create_discs(128, 1, Channels::Rgb), create_discs(384, 1, Channels::Rgb)),
        (Style::Sprite, create_discs(64, 1, Channels::Rgba), create_discs(128, 4, Channels::Rgba)),
        (Style::PixelArt, create_pixel_art(1), create_pixel_art(8)),
    ] {
        let [expected, actual] = [&small, &large].map(|image| measure_tilt(image, style));
        assert!(expected > 5.0 && (actual / expected - 1.0).abs() < 0.25, "{style:?}: {expected} and {actual}");
        assert_backend_parity(&small, &Settings { shape: Shape::Luma, ..style.to_settings() });
    }
}

#[test]
fn style_lengths_stay_within_limits_on_wide_image() {
    let image = create_image(Size::new(40000, 1), Layout::new(Channels::Rgb, SampleType::U8), |_, _, _| 0.5);
    for style in Style::ALL {
        let settings = Settings { maps: Map::ALL.to_vec(), ..style.to_settings() };
        create_cpu_generator(Options::default()).resolve(&image, &settings).unwrap();
    }
}

#[test]
fn style_leaves_normal_map_unchanged() {
    let image = Image::new(Size::new(2, 1), Channels::Rgb, vec![115u8, 128, 254, 128, 140, 254]).unwrap();
    let convert = |settings| generate_on_cpu(&image, &Settings { input: Kind::Normal.into(), ..settings }).textures;
    assert!(Style::ALL.iter().all(|style| convert(style.to_settings()) == convert(Settings::default())));
}

#[test]
fn suggestion_matches_content() {
    let suggest_style = |image: &Image, settings: &Settings| {
        Style::suggest(
            image.view(),
            settings,
            &create_cpu_generator(Options::default()).resolve(image, settings).unwrap(),
        )
    };
    let grey =
        create_image(Size::new(64, 64), Layout::new(Channels::Rgb, SampleType::U8), |x, y, _| sample_hills(x, y, 0));
    for (image, expected) in [
        (create_discs(90, 1, Channels::Rgb), Some(Style::Photo)),
        (create_discs(90, 1, Channels::Rgba), Some(Style::Sprite)),
        (create_pixel_art(1), Some(Style::PixelArt)),
        (create_pixel_art(8), Some(Style::PixelArt)),
        (grey, None),
    ] {
        assert_eq!(suggest_style(&image, &Settings::default()), expected);
        assert_eq!(suggest_style(&image, &Style::Photo.to_settings()), None);
    }
}
