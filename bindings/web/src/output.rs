//! Copies results to JavaScript, in the shapes that `lib/types.d.ts` declares.

use js_sys::{Array, Float32Array, Int16Array, JSON, Object, Reflect, Uint8Array, Uint16Array};
use normalsmith::batch::records::build_generation_record;
use normalsmith::batch::{EncodedFiles, GeneratedMaps, GenerationReport, OptionKeys};
use normalsmith::config::OptionEnum;
use normalsmith::{Compression, Format, Level, SampleType, Texture};
use wasm_bindgen::JsValue;

fn create_object<const COUNT: usize>(properties: [(&str, JsValue); COUNT]) -> JsValue {
    let object = Object::new().into();
    for (key, value) in properties {
        Reflect::set(&object, &key.into(), &value).expect("a new object is extensible");
    }
    object
}

pub fn convert_record(record: &serde_json::Value) -> JsValue {
    JSON::parse(&record.to_string()).expect("the text is JSON")
}

fn convert_report(report: &GenerationReport) -> JsValue {
    convert_record(&build_generation_record(report, &OptionKeys))
}

fn convert_level(level: &Level, format: Format) -> JsValue {
    let bytes = Uint8Array::from(&level.bytes[..]);
    let data = match format {
        Format::Plain(layout) => match layout.sample {
            SampleType::U8 => bytes.into(),
            SampleType::U16 => Uint16Array::new(&bytes.buffer()).into(),
            SampleType::I16 => Int16Array::new(&bytes.buffer()).into(),
            SampleType::F32 => Float32Array::new(&bytes.buffer()).into(),
        },
        Format::Blocks(_) => bytes.into(),
    };
    create_object([("width", level.size.width.into()), ("height", level.size.height.into()), ("data", data)])
}

fn convert_texture(Texture { format, levels }: &Texture) -> JsValue {
    let compression = match *format {
        Format::Plain(_) => Compression::None,
        Format::Blocks(format) => Compression::Blocks(format),
    };
    create_object([
        ("channels", format.channel_count().into()),
        ("compression", compression.get_value_name().map(|name| name.name).into()),
        ("levels", levels.iter().map(|level| convert_level(level, *format)).collect::<Array>().into()),
    ])
}

pub fn convert_maps(generated: &GeneratedMaps) -> JsValue {
    let maps = generated.maps.iter().map(|map| {
        create_object([
            ("map", map.map.name().into()),
            ("size", map.size.map(|size| size.to_string()).into()),
            ("layers", map.layers.iter().map(convert_texture).collect::<Array>().into()),
        ])
    });
    create_object([("maps", maps.collect::<Array>().into()), ("report", convert_report(&generated.report))])
}

pub fn convert_files(encoded: &EncodedFiles) -> JsValue {
    let files = encoded.files.iter().map(|file| {
        create_object([
            ("name", file.name.to_string_lossy().as_ref().into()),
            ("map", file.map.name().into()),
            ("data", Uint8Array::from(&file.bytes[..]).into()),
        ])
    });
    create_object([("files", files.collect::<Array>().into()), ("report", convert_report(&encoded.report))])
}
