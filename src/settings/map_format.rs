//! Selects the format of each map from the storage options, the input's depth, the container and the preset.

use super::{Compression, Export, Map, Packing, Resolved, Settings, Storage, StoredMap};
use crate::types::{
    BlockFormat, Channels, Container, Depth, Error, Format, FormatError, Hint, Layout, Result, SampleType, Size,
    Swizzle,
};

/// A size that every container and engine supports.
const BLOCK_SIZE: Size = Size::new(4, 4);

/// What the format of a map depends on, besides the [`Storage`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct MapRequest {
    map: Map,
    /// The swizzle of a normal map.
    swizzle: Swizzle,
    /// The channel count of a packed map, or 1.
    channel_count: usize,
    /// The sample type that loses none of the input's precision: `F32` for heights in their own units.
    source_sample: SampleType,
    size: Size,
}

impl MapRequest {
    /// A request that fails only if the options are invalid for every image.
    pub fn for_any_image(map: Map, settings: &Settings) -> Self {
        let (swizzle, channel_count) =
            (settings.swizzle.unwrap_or(Swizzle::XYZ), map.list_channels(&settings.pack).len());
        Self { map, swizzle, channel_count, source_sample: SampleType::U8, size: BLOCK_SIZE }
    }

    /// A request for `map` of an input. The size is not validated, because the input may be a cell or a whole tile set.
    pub fn new(map: Map, settings: &Settings, resolved: &Resolved) -> Self {
        let copies_samples = map == Map::Height || (map == Map::Normal && resolved.input.encoding().is_some());
        let source_sample = match resolved.layout.sample {
            _ if map == Map::Height && resolved.range.is_some() => SampleType::F32,
            _ if map == Map::Height && resolved.stretches_heights() => SampleType::U16,
            SampleType::U16 | SampleType::I16 | SampleType::F32 if copies_samples => SampleType::U16,
            _ => SampleType::U8,
        };
        Self { source_sample, swizzle: resolved.swizzle, ..Self::for_any_image(map, settings) }
    }

    /// Also validates the size of the output, which is `size` before it is rounded to whole blocks.
    pub fn with_size(self, size: Size) -> Self {
        Self { size, ..self }
    }
}

impl Storage {
    /// The format of a map. Fails if [`Self::export`] is set, and its container or its engine supports no format that
    /// the options allow.
    pub(crate) fn select_map_format(&self, request: MapRequest) -> Result<Format> {
        self.find_map_format(request).map_err(|mut error| {
            if let (Error::Format(error), Some(export)) = (&mut error, self.export)
                && let Some(hints) = error.get_hints_mut()
            {
                *hints = export.list_alternatives(request);
            }
            error
        })
    }

    /// The channel layout of a greyscale map.
    pub(crate) fn get_packing(&self, map: Map) -> Packing {
        self.export.and_then(|export| export.preset).map_or(Packing::RED, |preset| preset.get_packing(map))
    }

    /// As [`Self::select_map_format`], without hints.
    fn find_map_format(&self, request: MapRequest) -> Result<Format> {
        let default_depth = if request.source_sample == SampleType::U8 { Depth::Eight } else { Depth::Sixteen };
        let candidates = match request.map {
            Map::Normal | Map::Preview => vec![self.select_normal_format(request.swizzle, default_depth)?],
            Map::Orm | Map::Mask | Map::Packed => self.list_packed_formats(request.channel_count),
            _ => self.list_grey_formats(request, self.depth.unwrap_or(default_depth)),
        };
        // The format does not depend on the size, so that all cells and tiles of a surface have the same one.
        let is_supported = |&format: &Format| self.validate_format(request.with_size(BLOCK_SIZE), format).is_ok();
        let format = candidates.iter().copied().find(is_supported).unwrap_or(candidates[0]);
        self.validate_format(request, format).map(|()| format)
    }

    /// The formats that provide a greyscale map's [`Packing`], the preferred one first. There is at least one.
    fn list_grey_formats(&self, request: MapRequest, depth: Depth) -> Vec<Format> {
        use BlockFormat::{Astc4x4, Bc1, Bc3, Bc4, EacR11, EacRg11, Uastc};
        let has_floats = self.floats && self.is_plain_image() && request.source_sample == SampleType::F32;
        let sample = if has_floats { SampleType::F32 } else { depth.to_sample_type() };
        let plain = [Channels::Grey, Channels::Rgb, Channels::Rgba].map(|channels| Layout::new(channels, sample));
        let (blocks, plain): (&[_], &[_]) = match self.compression {
            Compression::None => (&[], &plain),
            _ if depth == Depth::Sixteen => (&[], &plain),
            // The four levels of a colour block would terrace a displaced surface.
            Compression::Auto if request.map == Map::Height => (&[Bc4], &plain),
            // A GPU with these formats may lack every other one.
            Compression::Blocks(EacR11 | EacRg11) => (&[EacR11], &plain),
            Compression::Blocks(format @ (Astc4x4 | Uastc)) => (&[format], &[]),
            Compression::Blocks(format) if format.channel_count() > 2 => (&[Bc4, format, Bc3], &[]),
            // Never BC5, because Bevy reads a texture of two channels as roughness and metallic.
            Compression::Auto | Compression::Blocks(_) => (&[Bc4, Bc1, Bc3], &[]),
        };
        let is_image_file = self.export.is_some_and(|export| !export.container.is_gpu_texture());
        let formats = blocks.iter().copied().map(Format::Blocks).chain(plain.iter().copied().map(Format::Plain));
        formats.filter(|format| self.get_packing(request.map).fits(format.channel_count(), is_image_file)).collect()
    }

    /// The formats that store at least `channel_count` channels, from 2 to 4. The preferred one is first.
    fn list_packed_formats(&self, channel_count: usize) -> Vec<Format> {
        use BlockFormat::{Astc4x4, Bc1, Bc3, Bc5, EacR11, EacRg11, Uastc};
        let depth = self.depth.unwrap_or(Depth::Eight);
        let plain = [Channels::Rg, Channels::Rgb, Channels::Rgba]
            .map(|channels| Format::Plain(Layout::new(channels, depth.to_sample_type())));
        let formats = match self.compression {
            Compression::None => plain,
            _ if depth == Depth::Sixteen => plain,
            Compression::Auto => [Bc5, Bc1, Bc3].map(Format::Blocks),
            // A GPU with these formats may lack every other one.
            Compression::Blocks(EacR11 | EacRg11) => [Format::Blocks(EacRg11), plain[1], plain[2]],
            Compression::Blocks(format @ (Astc4x4 | Uastc)) => [Format::Blocks(format); 3],
            // The option also applies to the normal map, so a format with too few channels is not an error.
            Compression::Blocks(format) => [format, Bc1, Bc3].map(Format::Blocks),
        };
        formats.into_iter().filter(|format| format.channel_count() >= channel_count).collect()
    }

    fn validate_format(&self, MapRequest { map, swizzle, size, .. }: MapRequest, format: Format) -> Result<()> {
        let Some(Export { container, preset, .. }) = self.export else { return Ok(()) };
        if matches!(container, Container::Tga | Container::Astc)
            && self.depth.is_none()
            && Depth::from_format(format) == Depth::Sixteen
        {
            return Err(FormatError::DepthLoss { container, map: map.name(), hints: Vec::new() }.into());
        }
        let size = self.align_to_blocks(format, size);
        container.validate_format(format, size)?;
        preset.map_or(Ok(()), |preset| preset.validate_map(StoredMap { map, container, format, size }, swizzle))
    }
}

impl Export {
    /// The changes of one option that make `request` succeed.
    fn list_alternatives(self, request: MapRequest) -> Vec<Hint> {
        use BlockFormat::{Bc1, Bc3, Bc5, Uastc};
        use Container::{Dds, Ktx2, Png};
        let is_valid = |export: &Self| {
            let storage = export.resolve_storage();
            let swizzle = export.resolve_swizzle(storage.compression).unwrap_or(request.swizzle);
            storage.find_map_format(MapRequest { swizzle, ..request }).is_ok()
        };
        let find_valid = |changes: Vec<(Hint, Self)>| changes.into_iter().find(|(_, export)| is_valid(export));
        let change_container =
            |container: Container| (Hint::with_value("ext", container.extension()), Self { container, ..self });
        let change_compression =
            |name, compression| (Hint::with_value("compress", name), Self { compression: Some(compression), ..self });
        let blocks =
            [Bc5, Bc3, Bc1, Uastc].into_iter().filter(|format| format.channel_count() >= request.channel_count);
        let blocks = blocks.map(|format| change_compression(format.name(), Compression::Blocks(format)));
        let default_swizzle = Self { swizzle: None, ..self }.resolve_swizzle(self.resolve_storage().compression);
        let change_swizzle = |swizzle| (Hint::with_value("swizzle", swizzle), Self { swizzle: Some(swizzle), ..self });

        // Each group contributes its first valid change.
        let groups = [
            default_swizzle.map(change_swizzle).into_iter().collect(),
            [Ktx2, Dds].map(change_container).into(),
            vec![change_container(Png)],
            blocks.collect(),
            vec![change_compression("none", Compression::None)],
            vec![(Hint::with_value("bits", 8), Self { depth: Some(Depth::Eight), ..self })],
        ];
        let hints: Vec<_> = groups.into_iter().filter_map(find_valid).map(|(hint, _)| hint).collect();
        // If several options must change, PNG is the first step: every engine loads it.
        if hints.is_empty() { vec![change_container(Png).0] } else { hints }
    }
}
