//! The self-test: a fixed set of small jobs that covers every stage that a single image can use.

use std::sync::Arc;

use super::{Difference, Generator};
use crate::settings::{
    Albedo, Alpha, Animation, Blend, Channel, Compression, Detail, Faults, Input, Kernel, Kind, Lighting, Map,
    Roughness, RoughnessBase, Settings, Shape, Shaping, Statistics, Step, Storage, Terrain, TexelShape,
};
use crate::types::{BlockFormat, Channels, Depth, Edge, Green, Image, Quality, Result, Size, Swizzle};

/// Larger than one workgroup along both axes, and not a multiple of any workgroup, vector or block size.
const SIZE: Size = Size::new(75, 53);

impl Generator {
    /// Runs [`Self::first_difference`] against `other` on built-in images and settings.
    pub fn self_test(&self, other: &Self) -> Result<Option<Difference>> {
        let compare_job =
            |(settings, image): &(Settings, Image)| self.first_difference(other, image, settings).transpose();
        list_jobs()?.iter().find_map(compare_job).transpose()
    }
}

fn list_jobs() -> Result<Vec<(Settings, Image)>> {
    let images = create_images()?;
    let [_, color, sprite, elevations] = &images;
    let sprite_jobs = list_conversion_settings()
        .into_iter()
        .chain([create_shaping_settings(color.clone())?])
        .map(|settings| (settings, sprite.clone()));
    let albedo = Albedo::new(sprite.clone(), Some(Alpha::Ignore))?;
    let jobs = list_height_settings(&Arc::new(sprite.clone()), albedo).into_iter().zip(images.iter().cloned().cycle());
    let jobs = jobs.chain(list_astc_jobs(sprite));
    let resized_preview = Settings {
        maps: vec![Map::Preview],
        lighting: Lighting { albedo: Some(Albedo::new(sprite.clone(), Some(Alpha::Mask))?), ..Lighting::default() },
        storage: Storage { size: Some(Size::new(40, 30).into()), ..Storage::default() },
        ..Settings::default()
    };
    let learned = Settings { shape: Shape::Learned, input: Kind::Height.into(), ..Settings::default() };
    let jobs = jobs.chain([(resized_preview, images[0].clone()), (learned, color.clone())]);
    let storage = Storage { compression: Compression::Blocks(BlockFormat::EacRg11), ..Storage::TEXTURE };
    let eac = Settings { maps: vec![Map::Normal, Map::Height], strength: 40.0.into(), storage, ..Settings::default() };
    let jobs = jobs.chain([(eac, images[0].clone())]);
    let atlas = Settings { cells: Some(Size::new(13, 9)), cell_margin: 1, cell_spacing: 2, ..Settings::default() };
    let jobs = jobs.chain([(atlas, color.clone())]).chain(list_mode_search_jobs(sprite));
    Ok(jobs.chain(sprite_jobs).chain(list_fused_jobs(color)?).chain(list_terrain_jobs(elevations, sprite)?).collect())
}

/// Jobs for BC7 and UASTC: opaque, with alpha, and steep enough for the unit disk constraint.
fn list_mode_search_jobs(sprite: &Image) -> impl Iterator<Item = (Settings, Image)> {
    [(BlockFormat::Bc7, Swizzle::XYZA), (BlockFormat::Uastc, Swizzle::XYZ), (BlockFormat::Uastc, Swizzle::RRRG)]
        .into_iter()
        .map(|(format, swizzle)| {
            let storage = Storage { compression: Compression::Blocks(format), ..Storage::default() };
            (Settings { swizzle: Some(swizzle), strength: 40.0.into(), storage, ..Settings::default() }, sprite.clone())
        })
}

/// Jobs for texels of varying shape, and for RGB-encoded elevations.
fn list_terrain_jobs(elevations: &Image, tile: &Image) -> Result<[(Settings, Image); 2]> {
    let shapes = [0.2, 0.7, 1.0, 1.4].map(|width| TexelShape { width, height: 1.5 - width / 2.0, shear: 0.6 - width });
    let terrain = Some(Terrain::from_texel_shapes(Size::new(2, 2), &shapes)?);
    Ok([
        (Settings { maps: vec![Map::Normal, Map::Occlusion], terrain, ..Settings::default() }, elevations.clone()),
        (Settings { channel: Channel::Terrarium, strength: 1e-4.into(), ..Settings::default() }, tile.clone()),
    ])
}

/// Jobs for ASTC: one with the unit disk constraint and a grey map, and one with four channels.
fn list_astc_jobs(sprite: &Image) -> [(Settings, Image); 2] {
    let storage = Storage { compression: Compression::Blocks(BlockFormat::Astc4x4), ..Storage::default() };
    [(Swizzle::RRRG, vec![Map::Normal, Map::Height]), (Swizzle::XYZA, vec![Map::Normal])].map(|(swizzle, maps)| {
        let settings = Settings { swizzle: Some(swizzle), maps, strength: 40.0.into(), storage, ..Settings::default() };
        (settings, sprite.clone())
    })
}

/// Jobs for the remaining kernels: fused blurs, narrow roughness, the mipmaps of an image with even sides, and resizing.
fn list_fused_jobs(color: &Image) -> Result<[(Settings, Image); 5]> {
    let codes = (0..160 * 48 * 3u32).map(|index| (index.wrapping_mul(index) >> 7) as u8).collect::<Vec<_>>();
    let even_sized = Image::new(Size::new(160, 48), Channels::Rgb, codes)?;
    let with_blur = |sigma: f64| Settings { blur: sigma.into(), input: Kind::Height.into(), ..Settings::default() };
    let mips = Storage { compression: Compression::None, ..Storage::TEXTURE };
    let resized = Storage { size: Some(Size::new(67, 61).into()), ..Storage::default() };
    Ok([
        (Settings { storage: mips, edge: [Some(Edge::Extend); 2], ..with_blur(2.0) }, even_sized.clone()),
        (Settings { maps: vec![Map::Roughness], ..with_blur(0.0) }, even_sized.clone()),
        (Settings { edge: [Some(Edge::Wrap), Some(Edge::Mirror)], ..with_blur(3.5) }, color.clone()),
        (
            Settings { maps: vec![Map::Normal, Map::Height], no_data: Some(0.0), storage: resized, ..with_blur(0.0) },
            even_sized.clone(),
        ),
        (with_blur(5.0), even_sized),
    ])
}

fn create_images() -> Result<[Image; 4]> {
    // A hash of the sample index, whose amplitude decreases with y, gives slopes of every magnitude.
    let generate_noise = |channels: Channels| {
        let count = SIZE.area() as u32 * channels.count() as u32;
        (0..count).map(move |index| {
            (index.wrapping_mul(index).wrapping_mul(0x9e37_79b1) >> 16 >> (12 * index / count)) as u16
        })
    };
    let generate_bytes = |channels| generate_noise(channels).map(|code| code as u8).collect::<Vec<_>>();
    let elevations = generate_noise(Channels::Grey)
        .map(|code| if code % 31 == 0 { f32::NAN } else { f32::from(code) / 512.0 - 40.0 });
    Ok([
        Image::new(SIZE, Channels::Grey, generate_bytes(Channels::Grey))?,
        Image::new(SIZE, Channels::Rgb, generate_noise(Channels::Rgb).collect::<Vec<_>>())?,
        Image::new(SIZE, Channels::Rgba, generate_bytes(Channels::Rgba))?,
        Image::new(SIZE, Channels::Grey, elevations.collect::<Vec<_>>())?,
    ])
}

fn list_conversion_settings() -> [Settings; 4] {
    let create_settings = |swizzle, faults| {
        let input =
            Input { swizzle: Some(swizzle), green: Some(Green::Down), faults: Some(faults), ..Input::default() };
        Settings { input, ..Settings::default() }
    };
    [
        Settings { scale: 0.7, ..create_settings(Swizzle::XYZ, Faults { gamma: true, ..Faults::NONE }) },
        create_settings(Swizzle::XYZ, Faults { inverse_gamma: true, ..Faults::NONE }),
        create_settings(Swizzle::XYZ, Faults { darkened: true, ..Faults::NONE }),
        Settings { maps: vec![Map::Normal, Map::Height], ..create_settings(Swizzle::DXT5NM, Faults::NONE) },
    ]
}

fn list_height_settings(texture: &Arc<Image>, albedo: Albedo) -> [Settings; 8] {
    let create_masked_settings = || Settings { alpha: Some(Alpha::Mask), ..Settings::default() };
    let fix_edges = |x, y| [Some(x), Some(y)];
    let sixteen_bit = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let create_compressed_storage =
        |format, quality| Storage { compression: Compression::Blocks(format), quality, ..Storage::TEXTURE };
    [
        Settings { statistics: Statistics::Full, ..create_masked_settings() },
        Settings {
            blur: 1.5.into(),
            strength: 900.0.into(),
            edge: fix_edges(Edge::Wrap, Edge::Clamp),
            storage: sixteen_bit,
            ..create_masked_settings()
        },
        Settings {
            blur: 9.0.into(),
            kernel: Kernel::Sobel,
            edge: fix_edges(Edge::Mirror, Edge::Extend),
            ..create_masked_settings()
        },
        Settings {
            maps: Map::ALL.to_vec(),
            blur: 2.0.into(),
            invert: true,
            green: Green::Down,
            ..create_masked_settings()
        },
        Settings {
            maps: [Map::ALL, &[Map::Orm, Map::Mask]].concat(),
            storage: create_compressed_storage(BlockFormat::Bc5, Quality::Normal),
            ..create_masked_settings()
        },
        Settings {
            swizzle: Some(Swizzle::DXT5NM),
            storage: create_compressed_storage(BlockFormat::Bc3, Quality::Best),
            ..create_masked_settings()
        },
        Settings { storage: create_compressed_storage(BlockFormat::Bc1, Quality::Fast), ..create_masked_settings() },
        Settings {
            maps: vec![Map::Height, Map::Roughness, Map::Preview],
            roughness: Roughness { radius: 0.0.into(), base: RoughnessBase::Texture(Arc::clone(texture)) },
            animation: Some(Animation { map: Arc::clone(texture), time: 3600.3 }),
            lighting: Lighting { albedo: Some(albedo), shininess: 11, ..Lighting::default() },
            storage: Storage { floats: true, ..Storage::default() },
            ..create_masked_settings()
        },
    ]
}

fn create_shaping_settings(detail_map: Image) -> Result<Settings> {
    let shaping = Shaping {
        deterrace: Some(Step::OneCode),
        detail: Some(Detail { fine: 2.0, medium: 1.0, large: 0.5 }),
        levels: Some(crate::settings::Levels::AUTO),
        lower_color: Some("204060,60".parse()?),
        seamless: true,
        bevel: Some(6.0.into()),
        blend: Some(Blend::new(detail_map, Kind::Height.into())?),
        ..Shaping::default()
    };
    Ok(Settings { shaping, color_key: Some("c0c0c0,20".parse()?), alpha: Some(Alpha::Mask), ..Settings::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planner::Plan;
    use crate::settings::{Backend, Options};
    use crate::simd::Vectors;

    #[test]
    fn self_test_jobs_match_on_baseline_vectors() {
        let [widest, baseline] = [Vectors::Widest, Vectors::Baseline]
            .map(|vectors| Generator::new(&Options { backend: Backend::Cpu, vectors, ..Options::default() }).unwrap());
        assert_eq!(widest.self_test(&baseline).unwrap().map(|difference| difference.to_string()), None);
    }

    #[test]
    fn self_test_jobs_cover_every_shader() {
        let mut unused = crate::stages::list_shader_files();
        // Only a tile set with gaps needs `apply_coverage`.
        unused.retain(|(path, _)| !path.ends_with("apply_coverage.wgsl"));
        let generator = Generator::new(&Options::default()).unwrap();
        for (settings, image) in list_jobs().unwrap() {
            let plan_image = || Plan::new(&settings, &generator.resolve(&image, &settings).unwrap()).unwrap();
            let plan = generator.plan_atlas(image.view(), &settings).unwrap().unwrap_or_else(plan_image);
            for step in plan.program.passes.iter().flat_map(|pass| &pass.steps) {
                unused.retain(|(_, text)| !step.stage.shader().sources.contains(&text.as_str()));
            }
        }
        assert!(
            unused.is_empty(),
            "shaders without a job: {:?}",
            unused.iter().map(|file| &file.0).collect::<Vec<_>>()
        );
    }
}
