//! Converts or generates one normal texture, in memory.

use std::io::Cursor;
use std::path::Path;

use super::error::{ModelErrorKind, Result};
use super::image_format::{ImageFormat, SourceKind};
use super::job::ModelJob;
use super::materials::Sources;
use super::model::Model;
use super::report::{TextureAction, TextureNote, TextureReport};
use super::tangents::{FrameMatrix, IDENTITY};
use super::tasks::{Operation, TextureTask};
use crate::batch::{Diagnostic, GenerationReport, Source};
use crate::generator::{Generator, Maps};
use crate::io::{self, Decoded, Decoder, FileErrorKind, ReadOptions, WriteOptions};
use crate::settings::{
    Compression, Content, Export, Faults, GreenSource, Input, Kind, NamedContent, Settings, Storage,
};
use crate::types::{BlockFormat, Channels, Container, Depth, Error, Green, Image, ImageView, Size, Swizzle};

pub const UASTC: Compression = Compression::Blocks(BlockFormat::Uastc);

/// The image that a texture has after a task.
pub enum OutputImage {
    /// The index of an image that needs no change.
    Existing(usize),
    Encoded(Vec<u8>),
}

pub struct TextureResult {
    pub report: TextureReport,
    /// The texture's new images. Empty if it is unchanged.
    pub images: Vec<(SourceKind, OutputImage)>,
    /// The y-axis convention of those images.
    pub green: Green,
}

impl Model {
    /// The image of a texture that has the most texels, and its size. A fallback is often smaller than the others.
    pub(super) fn select_image(&self, sources: &Sources, options: &ReadOptions) -> (usize, Size) {
        let read_size = |&(_, image): &(SourceKind, usize)| {
            let bytes = self.read_image(image).ok()?;
            Some((image, Decoder::new(Cursor::new(&*bytes), options).ok()?.size()))
        };
        let largest = sources.iter().rev().filter_map(read_size).max_by_key(|(_, size)| size.area());
        largest.unwrap_or((sources.first().map_or(0, |source| source.1), Size::new(1, 1)))
    }

    /// Decodes an image as a glTF loader does, which ignores its EXIF orientation.
    pub(super) fn load_source(&self, image: usize, options: &ReadOptions, settings: &Settings) -> Result<Source> {
        let options = ReadOptions { auto_orient: false, band: None, ..*options };
        let Decoded { image: pixels, metadata } = io::decode(Cursor::new(&*self.read_image(image)?), &options)
            .map_err(|cause| self.wrap_image_error(image, cause))?;
        let name = Path::new(&self.find_image_stem(image).unwrap_or_default()).with_added_extension("png");
        let input = Input { hints: metadata.hints(&name), ..settings.input };
        Ok(Source {
            path: self.path.clone(),
            image: pixels,
            metadata,
            settings: Settings { input, ..settings.clone() },
        })
    }

    pub(super) fn wrap_image_error(&self, image: usize, cause: FileErrorKind) -> ModelErrorKind {
        ModelErrorKind::Resource { label: self.format_label(&format!("/images/{image}")), cause: cause.into() }
    }

    pub(super) fn wrap_texture_error(&self, image: usize, cause: Error) -> ModelErrorKind {
        ModelErrorKind::Texture { label: self.format_label(&format!("/images/{image}")), cause: cause.into() }
    }
}

/// Marks `input` as the content of a normal slot, which is as strong a declaration as a file name.
pub fn expect_normals(input: &mut Input) {
    if input.hints.file_name_content != Some(NamedContent::ObjectSpace) {
        input.hints.file_name_content = Some(NamedContent::NormalUnlessGrey);
    }
}

/// One task in progress.
pub struct TextureProcessor<'a> {
    pub job: &'a ModelJob,
    pub generator: &'a Generator,
    pub model: &'a Model,
    pub task: &'a TextureTask,
    /// The index of the input image.
    pub image: usize,
    /// See [`ModelJob::compute_salt`].
    pub salt: u32,
}

impl TextureProcessor<'_> {
    pub fn run_task(&self) -> Result<TextureResult> {
        match self.task.operation {
            Operation::Skip(note) => Ok(self.create_result(TextureAction::Skipped, Some(note))),
            Operation::Convert => self.convert_normal_texture(),
            Operation::Generate { alpha, matrix } => {
                let mut source = self.load_source(&self.job.select_settings(true))?;
                source.settings.alpha.get_or_insert(alpha);
                self.generate_normal_texture(source, matrix, None)
            }
        }
    }

    fn create_result(&self, action: TextureAction, note: Option<TextureNote>) -> TextureResult {
        let slots: Vec<_> = self.task.slots.iter().map(|slot| slot.pointer.clone()).collect();
        let label = match self.task.sources.is_empty() {
            true => slots[0].clone(),
            false => self.model.format_label(&format!("/images/{}", self.image)),
        };
        let report = TextureReport { label, slots, action, generation: None, note };
        TextureResult { report, images: Vec::new(), green: Green::Up }
    }

    fn load_source(&self, settings: &Settings) -> Result<Source> {
        let edge = [0, 1].map(|axis| settings.edge[axis].or(self.task.edges[axis]));
        let options = self.job.base.import.get_read_options(settings);
        self.model.load_source(self.image, &options, &Settings { edge, ..settings.clone() })
    }

    fn convert_normal_texture(&self) -> Result<TextureResult> {
        if self.salt != 0 && io::has_checksum_in_bytes(&self.model.read_image(self.image)?, self.salt) {
            return Ok(self.create_result(TextureAction::Kept, None));
        }
        let mut source = self.load_source(&self.job.select_settings(false))?;
        expect_normals(&mut source.settings.input);
        let identity = source.settings.input.classify_image(source.image.view(), source.settings.flip_x);
        let identity = identity.map_err(|cause| self.model.wrap_texture_error(self.image, cause))?;
        match identity.content {
            Content::Normal(_) => {}
            Content::Height => {
                let matrix = self.task.frame.matrix.unwrap_or(IDENTITY);
                return self.generate_normal_texture(source, matrix, Some(TextureNote::BumpMap));
            }
            content => {
                return Ok(self.create_result(TextureAction::Skipped, Some(TextureNote::NotNormalMap(content.name()))));
            }
        }
        let retains_green = identity.known_green() == Some(Green::Down)
            && identity.green_source != Some(GreenSource::Flag)
            && !self.task.frame.is_standard;
        source.settings.green = if retains_green { Green::Down } else { Green::Up };
        let mut result = self.create_result(TextureAction::Kept, retains_green.then_some(TextureNote::GreenRetained));

        let plain_maps = self.generate_maps(&mut source, SourceKind::Core)?;
        let is_modified = !plain_maps.normal().view().is_ok_and(|view| has_same_colors(view, source.image.view()));
        let valid_sources = self.list_valid_sources()?;
        let is_valid = valid_sources.len() == self.task.sources.len();
        result.report.generation = Some(create_report(&source, &plain_maps));
        if !is_modified && is_valid && self.job.export.compression.is_none() {
            return Ok(result);
        }
        self.encode_images(source, Some(plain_maps), if is_modified { &[] } else { &valid_sources }, &mut result)?;
        let is_encoded = result.images.iter().any(|(_, image)| matches!(image, OutputImage::Encoded(_)));
        // A request for compression leaves the other encodings of a compressed texture, unless one is invalid.
        if is_encoded || !is_valid || result.images.len() < valid_sources.len() && !self.job.requests_uastc() {
            result.report.action = TextureAction::Converted;
        } else {
            result.images.clear();
        }
        Ok(result)
    }

    /// The task's images whose format suits the property that refers to them. ETC1S does not, if UASTC is requested.
    fn list_valid_sources(&self) -> Result<Sources> {
        let mut sources = Vec::new();
        for &(kind, image) in &self.task.sources {
            let format = ImageFormat::detect(&self.model.read_image(image)?);
            let format = format.filter(|&format| format != ImageFormat::Etc1s || !self.job.requests_uastc());
            sources.extend(format.filter(|format| format.get_source_kind() == kind).map(|_| (kind, image)));
        }
        Ok(sources)
    }

    fn generate_normal_texture(
        &self,
        mut source: Source,
        matrix: FrameMatrix,
        note: Option<TextureNote>,
    ) -> Result<TextureResult> {
        let mut result = self.create_result(TextureAction::Generated, note);
        (source.settings.input, source.settings.flip_x) = (Kind::Height.into(), false);
        let mut picture_report = None;
        if matrix != IDENTITY {
            let export = Export { depth: Some(Depth::Sixteen), swizzle: Some(Swizzle::XYZ), ..Export::default() };
            let maps = self.apply_export(&mut source, export)?;
            picture_report = Some(create_report(&source, &maps));
            source = transform_normals(source, &maps, matrix);
        }
        self.encode_images(source, None, &[], &mut result)?;
        result.report.generation = picture_report.or(result.report.generation);
        Ok(result)
    }

    /// A texture stays in Basis Universal, with or without a fallback, unless the job selects a compression.
    fn list_output_kinds(&self) -> Vec<SourceKind> {
        let has_kind = |kind| self.task.sources.iter().any(|source| source.0 == kind);
        let has_fallback = has_kind(SourceKind::Basis) && has_kind(SourceKind::Core);
        match self.job.export.compression {
            Some(Compression::None) => vec![SourceKind::Core],
            _ if has_fallback => vec![SourceKind::Core, SourceKind::Basis],
            None if !has_kind(SourceKind::Basis) => vec![SourceKind::Core],
            _ => vec![SourceKind::Basis],
        }
    }

    /// Adds each output image to `result`. Those of `current_sources` are up to date.
    fn encode_images(
        &self,
        mut source: Source,
        mut plain_maps: Option<Maps>,
        current_sources: &[(SourceKind, usize)],
        result: &mut TextureResult,
    ) -> Result<()> {
        result.green = source.settings.green;
        for kind in self.list_output_kinds() {
            if let Some(&(_, image)) = current_sources.iter().find(|source| source.0 == kind) {
                result.images.push((kind, OutputImage::Existing(image)));
                continue;
            }
            let maps = match plain_maps.take().filter(|_| kind == SourceKind::Core) {
                Some(maps) => maps,
                None => self.generate_maps(&mut source, kind)?,
            };
            let options = WriteOptions {
                container: if kind == SourceKind::Basis { Container::Ktx2 } else { Container::Png },
                quality: self.job.export.quality,
                zstd: self.job.export.zstd.filter(|_| kind == SourceKind::Basis),
                green: Some(source.settings.green),
                swizzle: Some(maps.resolved.swizzle),
                ..WriteOptions::default()
            };
            let bytes = io::encode_to_bytes_with_checksum(&maps.normal().into(), &options, self.salt);
            let bytes = bytes.map_err(|cause| self.model.wrap_image_error(self.image, cause))?;
            result.images.push((kind, OutputImage::Encoded(bytes)));
            result.report.generation = Some(create_report(&source, &maps));
        }
        Ok(())
    }

    /// The normal map as UASTC with mipmaps for [`SourceKind::Basis`], and otherwise as RGB.
    fn generate_maps(&self, source: &mut Source, kind: SourceKind) -> Result<Maps> {
        let Export { size, depth, quality, .. } = self.job.export;
        let export = Export { size, quality, swizzle: Some(Swizzle::XYZ), ..Export::default() };
        let export = match kind {
            SourceKind::Basis => Export { container: Container::Ktx2, compression: Some(UASTC), ..export },
            _ => Export { depth: depth.or(source.settings.storage.depth), ..export },
        };
        self.apply_export(source, export)
    }

    fn apply_export(&self, source: &mut Source, export: Export) -> Result<Maps> {
        let wrap_error = |cause| self.model.wrap_texture_error(self.image, cause);
        let export = Export { green: Some(source.settings.green), ..export };
        source.settings = export.apply(source.settings.clone()).map_err(wrap_error)?;
        self.generator.generate(&source.image, &source.settings).map_err(wrap_error)
    }
}

/// The report of the main job, without what does not apply to a model.
fn create_report(source: &Source, maps: &Maps) -> GenerationReport {
    let mut report = GenerationReport::new(&source.view(), maps);
    report.diagnostics.retain(|diagnostic| !matches!(diagnostic, Diagnostic::ChannelDropped(_)));
    for diagnostic in &mut report.diagnostics {
        if let Diagnostic::Resampled { can_keep_size, .. } | Diagnostic::SizeRounded { can_keep_size, .. } = diagnostic
        {
            *can_keep_size = false;
        }
    }
    report
}

/// Whether `rgb` equals the red, green and blue of `other`. glTF ignores the alpha of a normal texture.
fn has_same_colors(rgb: ImageView, other: ImageView) -> bool {
    let (layout, other_layout) = (rgb.layout(), other.layout());
    let has_same_row = |y| {
        let mut pairs = rgb.row(y).chunks(layout.texel_bytes()).zip(other.row(y).chunks(other_layout.texel_bytes()));
        rgb.row(y) == other.row(y) || pairs.all(|(texel, other_texel)| other_texel.starts_with(texel))
    };
    rgb.size() == other.size() && layout.sample == other_layout.sample && (0..rgb.size().height).all(has_same_row)
}

/// Replaces a picture with its 16-bit normals `maps`, multiplied by `matrix`.
fn transform_normals(picture: Source, maps: &Maps, matrix: FrameMatrix) -> Source {
    /// The code of 0. Rotating about it keeps a flat normal exact.
    const ZERO_CODE: f64 = 32768.0;
    let mut codes: Vec<u16> = bytemuck::pod_collect_to_vec(maps.normal().bytes());
    for [x, y, _] in codes.as_chunks_mut().0 {
        let vector = [*x, *y].map(|code| f64::from(code) - ZERO_CODE);
        [*x, *y] = matrix.map(|row| libm::round(row[0] * vector[0] + row[1] * vector[1] + ZERO_CODE) as u16);
    }
    let image = Image::new(maps.normal().size(), Channels::Rgb, codes).expect("the size is that of the texture");
    let green = if matrix[0][0] * matrix[1][1] < matrix[0][1] * matrix[1][0] { Green::Down } else { Green::Up };
    let input =
        Input { swizzle: Some(Swizzle::XYZ), green: Some(green), faults: Some(Faults::NONE), ..Kind::Normal.into() };
    let (edge, statistics) = (maps.resolved.edge.map(Some), picture.settings.statistics);
    let storage = Storage { depth: Some(Depth::Eight), ..Storage::default() };
    Source { image, settings: Settings { input, green, edge, statistics, storage, ..Settings::default() }, ..picture }
}
