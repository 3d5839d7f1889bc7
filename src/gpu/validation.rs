//! Validates every shader with naga, and compares each stage's Rust parameters with its WGSL struct.

#![cfg(test)]

use std::collections::BTreeSet;

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{self, ArraySize, Handle, Module, ScalarKind, Type, TypeInner};

use super::compose::{PipelineKey, to_struct_name};
use super::surface::TexelFormat;
use super::template::MAX_INVOCATION_COUNT;
use crate::graph::{Kernel, Program};
use crate::planner::Plan;
use crate::settings::{Alpha, Compression, Map, Resolved, Settings, Statistics, Storage};
use crate::stages::list_shader_files;
use crate::types::{Channels, Depth, Layout, SampleType, Size, Swizzle};

fn create_shaping() -> crate::settings::Shaping {
    let image = crate::types::Image::new(Size::new(1, 1), Channels::Grey, vec![0u8]).unwrap();
    crate::settings::Shaping {
        deterrace: Some(crate::settings::Step::OneCode),
        levels: Some(crate::settings::Levels::Range([0.1, 0.8])),
        lower_color: "8090a0,20".parse().ok(),
        seamless: true,
        bevel: Some(3.0.into()),
        blend: crate::settings::Blend::new(image, crate::settings::Input::default()).ok(),
        ..Default::default()
    }
}

/// Programs that together contain every stage.
fn build_programs() -> Vec<Program> {
    let plain = Settings { statistics: Statistics::Full, ..Settings::default() };
    let mips = Storage { mips: true, depth: Some(Depth::Sixteen), compression: Compression::None, ..Storage::TEXTURE };
    let eac = Storage { compression: Compression::Blocks(crate::types::BlockFormat::EacRg11), ..Storage::TEXTURE };
    let map = crate::types::Image::new(Size::new(2, 1), Channels::Grey, vec![0u8, 255]).unwrap().into();
    let everything = Settings {
        maps: [Map::ALL, &[Map::Mask, Map::Preview]].concat(),
        range: Some([0.0, 9.0]),
        animation: Some(crate::settings::Animation { map, time: 0.3 }),
        storage: Storage { floats: true, ..Storage::default() },
        ..plain.clone()
    };
    let astc = Storage { compression: Compression::Blocks(crate::types::BlockFormat::Astc4x4), ..Storage::default() };
    let shape = crate::settings::TexelShape { width: 1.0, height: 2.0, shear: 0.5 };
    let terrain = crate::settings::Terrain::from_texel_shapes(Size::new(1, 1), &[shape]).ok();
    let resized = Storage { size: Some(Size::new(20, 40).into()), ..Storage::default() };
    let sprite = crate::types::Image::new(Size::new(1, 1), Channels::Rgba, vec![0u8; 4]).unwrap();
    let albedo = crate::settings::Albedo::new(sprite, Some(Alpha::Mask)).ok();
    let lighting = crate::settings::Lighting { albedo, ..Default::default() };
    let [bc7, uastc] = [crate::types::BlockFormat::Bc7, crate::types::BlockFormat::Uastc]
        .map(|format| Storage { compression: Compression::Blocks(format), ..Storage::default() });
    let jobs = [
        (SampleType::U8, Settings { storage: bc7, ..plain.clone() }),
        (SampleType::U8, Settings { storage: uastc, ..plain.clone() }),
        (SampleType::U8, Settings { maps: vec![Map::Preview], lighting, storage: resized, ..plain.clone() }),
        (SampleType::F32, Settings { maps: vec![Map::Normal, Map::Height], storage: resized, ..plain.clone() }),
        (SampleType::U16, Settings { maps: Map::ALL.to_vec(), terrain, ..plain.clone() }),
        (SampleType::F32, everything),
        (SampleType::U8, Settings { maps: vec![Map::Normal, Map::Roughness], ..plain.clone() }),
        (SampleType::U8, Settings { cells: Some(Size::new(12, 31)), ..plain.clone() }),
        (SampleType::U8, Settings { shape: crate::settings::Shape::Learned, ..plain.clone() }),
        (SampleType::U8, Settings { blur: 2.0.into(), ..Settings::default() }),
        (SampleType::U16, Settings { blur: 4.0.into(), storage: mips, ..Settings::default() }),
        (SampleType::U8, Settings { blur: 5.0.into(), ..Settings::default() }),
        (SampleType::U8, Settings { shaping: create_shaping(), alpha: Some(Alpha::Mask), ..plain.clone() }),
        (SampleType::U8, Settings { input: crate::settings::Kind::Normal.into(), scale: 2.0, ..plain.clone() }),
        (
            SampleType::U8,
            Settings { input: crate::settings::Kind::Normal.into(), maps: vec![Map::Height], ..plain.clone() },
        ),
        (SampleType::U8, Settings { storage: Storage::TEXTURE, ..plain.clone() }),
        (SampleType::U8, Settings { storage: eac, ..plain.clone() }),
        (SampleType::U8, Settings { swizzle: Some(Swizzle::DXT5NM), storage: Storage::TEXTURE, ..plain.clone() }),
        (SampleType::F32, Settings { blur: 9.0.into(), alpha: Some(Alpha::Mask), ..plain.clone() }),
        (SampleType::U8, Settings { storage: astc, ..plain.clone() }),
        (SampleType::U16, Settings { swizzle: Some(Swizzle::XY), storage: mips, ..plain.clone() }),
        (SampleType::I16, Settings { swizzle: "xyha".parse().ok(), storage: mips, ..plain.clone() }),
    ];
    let build_program = |(sample, settings): (SampleType, Settings)| {
        let resolved =
            Resolved::resolve_without_pixels(Size::new(48, 31), Layout::new(Channels::Rgba, sample), &settings)
                .unwrap();
        if let Some(grid) = crate::settings::CellGrid::new(resolved.size, &settings).unwrap() {
            return resolved.plan_atlas(&settings, grid, None).unwrap().unwrap().program;
        }
        Plan::new(&settings, &Resolved { has_gaps: sample == SampleType::F32, ..resolved }).unwrap().program
    };
    jobs.into_iter().map(build_program).flat_map(|program| [program.to_unfused(), program]).collect()
}

fn parse_modules(program: &Program) -> impl Iterator<Item = (Kernel, Module)> {
    program.fuse(|_| true, &program.outputs).into_iter().map(|kernel| {
        let get_format = |id| match program.graph[id].inputs() {
            [] => TexelFormat::for_upload(program.get_descriptor(id).texel),
            _ => TexelFormat::for_storage(program.get_descriptor(id).texel),
        };
        let source = PipelineKey::new(program, &kernel, get_format).generate_wgsl();
        let module =
            naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let result = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
        result.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let invocation_count: u32 = module.entry_points[0].workgroup_size.iter().product();
        assert!(invocation_count <= MAX_INVOCATION_COUNT, "{}", program.format_label(&kernel));
        (kernel, module)
    })
}

/// Appends the field names and values of `bytes`, interpreted as the WGSL type `ty`.
fn decode_wgsl_fields(module: &Module, ty: Handle<Type>, bytes: &[u8], words: &mut Vec<String>) {
    let format_scalar = |kind, bytes: &[u8]| match kind {
        ScalarKind::Sint => bytemuck::pod_read_unaligned::<i32>(&bytes[..4]).to_string(),
        ScalarKind::Uint => bytemuck::pod_read_unaligned::<u32>(&bytes[..4]).to_string(),
        _ => format!("{:?}", bytemuck::pod_read_unaligned::<f32>(&bytes[..4])),
    };
    match &module.types[ty].inner {
        TypeInner::Scalar(scalar) => words.push(format_scalar(scalar.kind, bytes)),
        TypeInner::Vector { size, scalar } => {
            words.extend(bytes.chunks(4).take(*size as usize).map(|bytes| format_scalar(scalar.kind, bytes)))
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            (0..count.get())
                .for_each(|index| decode_wgsl_fields(module, *base, &bytes[(index * stride) as usize..], words));
        }
        TypeInner::Struct { members, .. } => {
            // A stage without parameters declares padding, because WGSL has no empty struct.
            for member in members.iter().filter(|member| member.name.as_deref() != Some("padding")) {
                words.extend(member.name.clone());
                decode_wgsl_fields(module, member.ty, &bytes[member.offset as usize..], words);
            }
        }
        other => panic!("{other:?} is not a parameter type"),
    }
}

/// The field names and values in a stage's `Debug` text, without type names and padding.
fn parse_debug_fields(text: &str) -> Vec<String> {
    let words = text.split([' ', ',', ':', '[', ']', '{', '}', '(', ')']).filter(|word| !word.is_empty());
    let mut in_padding = false;
    let fields = words.filter(|word| !word.starts_with(char::is_uppercase)).filter(|word| {
        in_padding = if word.starts_with(char::is_alphabetic) { *word == "padding" } else { in_padding };
        !in_padding
    });
    fields.map(str::to_owned).collect()
}

#[test]
fn shaders_validate_and_match_rust_parameter_layout() {
    let mut used_sources = BTreeSet::<&str>::new();
    for program in build_programs() {
        for (kernel, module) in parse_modules(&program) {
            for stage in program.iter_steps(&kernel).map(|step| &step.stage) {
                let (name, bytes) = (to_struct_name(stage.shader().name), stage.parameters());
                let (ty, declared) = module.types.iter().find(|(_, ty)| ty.name.as_ref() == Some(&name)).unwrap();
                assert_eq!(declared.inner.size(module.to_ctx()).next_multiple_of(16) as usize, bytes.len(), "{name}");
                let mut wgsl_fields = Vec::new();
                decode_wgsl_fields(&module, ty, bytes, &mut wgsl_fields);
                assert_eq!(wgsl_fields, parse_debug_fields(&format!("{stage:?}")), "{name}");
                used_sources.extend(stage.shader().sources);
            }
        }
    }
    for (path, text) in list_shader_files() {
        assert!(used_sources.contains(&*text), "no job in `build_programs` runs {}", path.display());
    }
}
