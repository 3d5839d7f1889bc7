//! The job that the controls edit: its [`JobConfig`], and the decoded files that the options reference.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Waker;

use normalsmith::batch::Import;
use normalsmith::config::{JobConfig, NumberOrPath};
use normalsmith::{
    Albedo, Blend, ChannelSource, Depth, Image, Input, Map, Metallic, Preset, RoughnessBase, Settings, Storage,
};

use super::LinkedFile;

/// `Job::from_config` would read the linked files on every call, so they are cached here.
#[derive(Default)]
pub struct JobState {
    pub config: JobConfig,
    pub blend: LinkedFile<Blend>,
    /// The files of `roughness-base`, `metallic` and `pack`.
    pub textures: HashMap<PathBuf, LinkedFile<Arc<Image>>>,
    pub albedo: LinkedFile<Albedo>,
}

impl JobState {
    /// `None` writes next to the input.
    pub fn set_output_directory(&mut self, directory: Option<PathBuf>) {
        // The trailing separator marks the path as a directory before it exists.
        self.config.output = directory.map(|directory| directory.join(""));
    }

    /// Starts loading each linked file whose options or content changed, and collects finished loads.
    pub fn poll_linked_files(&mut self, waker: &Waker) {
        let (config, import) = (&self.config, &Import::from_config(&self.config));
        self.blend.poll(config.blend.as_deref(), import, config.to_blend_input(), waker);
        let texture_paths = list_texture_paths(config);
        self.textures.retain(|path, _| texture_paths.contains(path));
        for path in texture_paths {
            self.textures.entry(path.clone()).or_default().poll(Some(&path), import, Input::default(), waker);
        }
        self.albedo.poll(config.albedo.as_deref(), import, Input::default(), waker);
    }

    pub fn is_loading(&self) -> bool {
        self.blend.is_loading() || self.textures.values().any(LinkedFile::is_loading) || self.albedo.is_loading()
    }

    /// The paths that the options reference, which an export must not overwrite.
    pub fn list_linked_paths(&self) -> Vec<PathBuf> {
        let paths = [&self.config.blend, &self.config.albedo].into_iter().flatten().cloned();
        paths.chain(list_texture_paths(&self.config)).collect()
    }

    /// The error of the linked file at `path`, if it failed to load.
    pub fn find_load_error(&self, path: &Path) -> Option<&anyhow::Error> {
        let blend_error = self.blend.error().filter(|_| self.config.blend.as_deref() == Some(path));
        blend_error.or_else(|| self.textures.get(path)?.error())
    }

    /// The settings that render `map` with the export's Y-axis convention and swizzle, as one 8-bit mip level.
    pub fn build_preview_settings(&self, map: Map) -> Settings {
        let config = &self.config;
        // Invalid storage options block the export, but the preview still renders with the requested convention.
        let mut settings = config.to_settings().unwrap_or_else(|_| {
            let green = config.green.or(config.preset.map(Preset::green)).unwrap_or_default();
            Settings { green, swizzle: config.swizzle, ..config.to_base_settings() }
        });
        self.attach_linked_images(&mut settings);
        Settings { maps: vec![map], storage: Storage { depth: Some(Depth::Eight), ..Storage::default() }, ..settings }
    }

    fn attach_linked_images(&self, settings: &mut Settings) {
        if let Some(blend) = self.blend.content() {
            settings.shaping.blend.insert(blend.clone()).repeat = self.config.blend_repeat;
        }
        let find_texture = |path: &Path| self.textures.get(path)?.content().cloned();
        if let Some(base) = get_path(&self.config.roughness_base).and_then(find_texture) {
            settings.roughness.base = RoughnessBase::Texture(base);
        }
        if let Some(texture) = get_path(&self.config.metallic).and_then(find_texture) {
            settings.metallic = Metallic::Texture(texture);
        }
        for (target, channel) in settings.pack.iter_mut().zip(&self.config.pack) {
            if let ChannelSource::Texture(path, component) = &channel.source
                && let Some(texture) = find_texture(path)
            {
                target.source = ChannelSource::Texture(texture, *component);
            }
        }
    }
}

fn get_path(value: &NumberOrPath) -> Option<&Path> {
    match value {
        NumberOrPath::Path(path) => Some(path),
        NumberOrPath::Number(_) => None,
    }
}

/// The files of `roughness-base`, `metallic` and `pack`.
fn list_texture_paths(config: &JobConfig) -> Vec<PathBuf> {
    let packed_paths = config.pack.iter().filter_map(|channel| match &channel.source {
        ChannelSource::Texture(path, _) => Some(path.as_path()),
        _ => None,
    });
    let paths = [&config.roughness_base, &config.metallic].into_iter().filter_map(get_path);
    paths.chain(packed_paths).map(Path::to_owned).collect()
}
