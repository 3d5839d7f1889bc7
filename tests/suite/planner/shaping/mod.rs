//! De-terracing, the detail equaliser, bevels and detail maps: accuracy against float64, and backend parity.

mod bevel;
mod blend;
mod corrections;
mod detail;
mod deterrace;
mod height_layer;
mod style;

use fastrand::Rng;
use normalsmith::{
    Alpha, Blend, Channels, Depth, Detail, Edge, Image, Kind, Layout, Length, SampleType, Settings, Shaping, Size,
    Statistics, Step, Storage, Strength, Swizzle,
};

use crate::model::{self, Field};
use crate::support::{
    EDGES, assert_backend_parity, compute_max_difference, create_image, create_random_image, create_terrain,
    generate_on_cpu, read_codes, sample_hills,
};

/// Settings for uncompressed 16-bit normals.
fn create_settings(shaping: Shaping, strength: f64, edge: [Edge; 2]) -> Settings {
    Settings {
        shaping,
        strength: strength.into(),
        edge: edge.map(Some),
        swizzle: Some(Swizzle::XYZ),
        storage: Storage { depth: Some(Depth::Sixteen), ..Storage::default() },
        ..Settings::default()
    }
}

/// The maximum difference, in 16-bit codes, between a job's normals and `expected`.
fn measure_max_error(image: &Image, settings: &Settings, expected: &[[f64; 3]]) -> u16 {
    compute_max_difference(
        &read_codes(generate_on_cpu(image, settings).normal(), 0),
        &model::encode_normals(expected, 65535.0),
    )
}

/// The 16-bit codes of a job's heights.
fn generate_height_codes(image: &Image, settings: &Settings) -> Vec<u16> {
    let settings = Settings { swizzle: "xyh".parse().ok(), ..settings.clone() };
    read_codes(generate_on_cpu(image, &settings).normal(), 0).chunks(3).map(|texel| texel[2]).collect()
}

/// Hills with a round hole, a slit and an isolated transparent texel. Only the slit touches a border.
fn create_sprite(size: Size, sample: SampleType) -> Image {
    let is_transparent = |x: u32, y: u32| f64::from(x).hypot(f64::from(y) - 30.0) < 4.0 && y > 28 || (x, y) == (9, 2);
    let is_in_round_hole = |x: u32, y: u32| (f64::from(x) - 52.3).hypot(f64::from(y) - 41.0) < 11.0;
    create_image(size, Layout::new(Channels::GreyAlpha, sample), |x, y, channel| match channel {
        0 => sample_hills(x, y, 0),
        _ => f64::from(!is_transparent(x, y) && !is_in_round_hole(x, y)),
    })
}

/// The heights of an image whose alpha, if it has one, is coverage.
fn read_masked_heights(image: &Image, edge: [Edge; 2]) -> Field {
    let heights = Field::from_image(image, edge);
    heights.map_coords(
        |x, y| if image.view().texel(x as u32, y as u32)[3] == 0.0 { f64::NAN } else { heights.sample(x, y) },
    )
}

fn create_random_shaping(rng: &mut Rng, step_mask: u64) -> Shaping {
    let choose_gain = |rng: &mut Rng| [0.0, 8.0, 8.0 * rng.f64()][rng.usize(..3)];
    let (size, layout) = (Size::new(rng.u32(1..70), rng.u32(1..40)), Layout::new(Channels::Rgb, SampleType::U8));
    let kind = if rng.bool() { Kind::Height } else { Kind::Normal };
    let mut blend = Blend::new(create_random_image(rng, size, layout), kind.into()).unwrap();
    blend.repeat = [(); 2].map(|()| [1, 2, rng.u32(1..=Blend::MAX_REPEAT)][rng.usize(..3)]);
    Shaping {
        deterrace: (step_mask & 1 != 0).then(|| Step::Stored(10f64.powf(rng.f64() * 7.0 - 1.0))),
        detail: (step_mask & 2 != 0).then(|| Detail {
            fine: choose_gain(rng),
            medium: choose_gain(rng),
            large: choose_gain(rng),
        }),
        bevel: (step_mask & 4 != 0).then(|| (70.0 * rng.f64() * rng.f64()).into()),
        bevel_border: rng.bool(),
        bevel_blur: [0.0, 1.5][rng.usize(..2)].into(),
        blend: (step_mask & 8 != 0).then_some(blend),
        ..Shaping::default()
    }
}

/// Covers every combination of the four shaping steps. `NORMALSMITH_CASES` sets the number of cases.
#[test]
fn random_jobs_match_on_all_backends() {
    for seed in 1..std::env::var("NORMALSMITH_CASES").map_or(16, |cases| cases.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let choose_side = |rng: &mut Rng| [rng.u32(1..4), rng.u32(4..130), rng.u32(40..130), 64][rng.usize(..4)];
        let (size, sample) =
            (Size::new(choose_side(rng), choose_side(rng)), [SampleType::U8, SampleType::U16, SampleType::F32]);
        let choose_strength = |rng: &mut Rng| Length::Pixels([0.0, 6.0, 6.0, 1e5][rng.usize(..4)]);
        let edge = [(); 2].map(|()| rng.choice(EDGES).unwrap());
        let settings = Settings {
            input: Kind::Height.into(),
            alpha: Some(Alpha::Mask),
            strength: Strength::Axes([choose_strength(rng), choose_strength(rng)]),
            statistics: Statistics::Full,
            ..create_settings(create_random_shaping(rng, seed), 0.0, edge)
        };
        let layout = Layout::new(Channels::GreyAlpha, sample[rng.usize(..3)]);
        assert_backend_parity(&create_random_image(rng, size, layout), &settings);
    }
}

#[test]
fn atlas_cells_are_shaped_independently() {
    let cell = Size::new(70, 56);
    let (cell_image, layout) = (create_sprite(cell, SampleType::U8), Layout::new(Channels::GreyAlpha, SampleType::U8));
    let atlas = create_image(Size::new(140, 112), layout, |x, y, channel| {
        cell_image.view().texel(x % 70, y % 56)[3 * channel].into()
    });
    let settings = create_settings(create_random_shaping(&mut Rng::with_seed(1), 15), 6.0, [Edge::Extend; 2]);
    let (expected, joined) =
        (generate_on_cpu(&cell_image, &settings), generate_on_cpu(&atlas, &Settings { cells: Some(cell), ..settings }));
    for (x, y) in [(0, 0), (70, 56)] {
        let actual = joined.normal().view().unwrap().crop(normalsmith::Rect { x, y, size: cell }).unwrap();
        assert!((0..cell.height).all(|row| actual.row(row) == expected.normal().view().unwrap().row(row)));
    }
}

#[test]
fn invalid_shaping_reports_option() {
    let get_rejected_option = |image: &Image, shaping: Shaping, kind: Kind| {
        let settings = Settings { shaping, input: kind.into(), ..Settings::default() };
        normalsmith::generate(image, &settings).unwrap_err().get_option()
    };
    let with_deterrace = |step| Shaping { deterrace: Some(step), ..Shaping::default() };
    let with_detail = |large| Shaping { detail: Some(Detail { fine: 1.0, medium: 1.0, large }), ..Shaping::default() };
    let with_bevel = |radius| Shaping { bevel: Some(radius), ..Shaping::default() };
    let (small, wide) =
        (create_terrain(8, 8, SampleType::U8), create_terrain(Detail::MAX_WIDTH + 1, 1, SampleType::U8));
    let mut blend = Blend::new(small.clone(), Kind::Height.into()).unwrap();
    blend.repeat = [1, 0];
    for (image, shaping, option) in [
        (&create_terrain(8, 8, SampleType::F32), with_deterrace(Step::OneCode), "deterrace"),
        (&small, with_deterrace(Step::Stored(0.0)), "deterrace"),
        (&small, with_detail(8.1), "detail"),
        (&small, with_detail(f64::NAN), "detail"),
        (&wide, with_detail(1.0), "detail"),
        (&small, with_bevel(Length::Pixels(-1.0)), "bevel"),
        (&wide, with_bevel(Length::Percent(1.0)), "bevel"),
        (&small, Shaping { blend: Some(blend), ..Shaping::default() }, "blend-repeat"),
    ] {
        assert_eq!(get_rejected_option(image, shaping, Kind::Height), Some(option));
    }
    let normals = Image::new(Size::new(1, 1), Channels::Rgb, vec![128u8, 128, 255]).unwrap();
    assert_eq!(get_rejected_option(&normals, with_deterrace(Step::OneCode), Kind::Normal), Some("deterrace"));
    assert_eq!(Blend::new(wide, Kind::Height.into()).unwrap_err().get_option(), Some("blend"));
}
