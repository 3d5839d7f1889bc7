//! Derives the settings of each pane of the viewport from the job.

use anyhow::Result;
use normalsmith::io::Container;
use normalsmith::{BlockFormat, Compression, Depth, Export, Lighting, Map, Settings, Storage};

use super::Studio;

/// How the previewed maps are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PreviewCompression {
    /// Uncompressed, at the input's size.
    Off,
    /// As the export, or as a KTX2 export if that is not compressed.
    Export,
    Format(BlockFormat),
}

/// The maps that a pane shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PaneContent {
    Material { is_displaced: bool },
    Map(Map),
}

/// The jobs of one pane.
#[derive(Debug, Clone)]
pub struct PaneRequest {
    pub settings: Settings,
    /// A job of its own, because displacement needs 16 bits and the other maps have 8. It derives from `settings`.
    pub height_settings: Option<Settings>,
}

impl PartialEq for PaneRequest {
    /// Compares the nodata value as bits, because it is often NaN, and a request must equal itself.
    fn eq(&self, other: &Self) -> bool {
        let create_key = |Self { settings, height_settings }: &Self| {
            (
                Settings { no_data: None, ..settings.clone() },
                settings.no_data.map(f32::to_bits),
                height_settings.is_some(),
            )
        };
        create_key(self) == create_key(other)
    }
}

impl PaneRequest {
    /// The same maps, size and mipmaps, without block compression.
    pub fn to_uncompressed(&self) -> Self {
        let mut request = self.clone();
        request.settings.storage.compression = Compression::None;
        request
    }
}

/// Everything that determines the maps, which the user can pin for a comparison.
#[derive(Debug, Clone)]
pub struct JobSnapshot {
    settings: Settings,
    export: Export,
    exported_maps: Vec<Map>,
}

impl JobSnapshot {
    pub fn new(studio: &Studio) -> Self {
        let config = &studio.job_state.config;
        // The viewport lights the maps itself, so moving the light reruns no job.
        let settings = Settings { lighting: Lighting::default(), ..studio.build_preview_settings(Map::Normal) };
        Self { settings, export: config.to_export(), exported_maps: config.maps.clone() }
    }

    /// This snapshot with the animation of `other`, so that both sides of a comparison move together.
    pub fn with_animation_of(&self, other: &Self) -> Self {
        let settings = Settings { animation: other.settings.animation.clone(), ..self.settings.clone() };
        Self { settings, ..self.clone() }
    }

    pub fn build_request(&self, content: PaneContent, compression: PreviewCompression) -> Result<PaneRequest> {
        let mut settings = self.apply_compression(compression)?;
        match content {
            // Exports are not animated.
            PaneContent::Map(map) => (settings.maps, settings.animation) = (vec![map], None),
            PaneContent::Material { .. } if compression == PreviewCompression::Off => {
                (settings.maps, settings.storage.mips) = (vec![Map::Normal, Map::Orm], true);
            }
            // Channels that are compressed together affect each other, so they are packed as in the export.
            PaneContent::Material { .. } => {
                let packed = [Map::Orm, Map::Mask].into_iter().find(|map| self.exported_maps.contains(map));
                let separate = [Map::Occlusion, Map::Roughness, Map::Metallic];
                settings.maps =
                    [&[Map::Normal][..], packed.as_ref().map_or(&separate[..], std::slice::from_ref)].concat();
            }
        }
        let height_settings = (content == PaneContent::Material { is_displaced: true }).then(|| Settings {
            maps: vec![Map::Height],
            storage: Storage { depth: Some(Depth::Sixteen), mips: true, ..Storage::default() },
            animation: None,
            ..self.settings.clone()
        });
        Ok(PaneRequest { settings, height_settings })
    }

    fn apply_compression(&self, compression: PreviewCompression) -> Result<Settings> {
        let green = Some(self.settings.green);
        let ktx2 = Export { container: Container::Ktx2, preset: None, green, depth: None, zstd: None, ..self.export };
        let apply_export = |export: Export| export.apply(self.settings.clone());
        let settings = match compression {
            PreviewCompression::Off => return Ok(self.settings.clone()),
            PreviewCompression::Export => match apply_export(self.export) {
                Ok(settings) if settings.storage.compression != Compression::None => settings,
                _ => apply_export(Export { compression: None, ..ktx2 })?,
            },
            PreviewCompression::Format(format) => {
                apply_export(Export { compression: Some(Compression::Blocks(format)), ..ktx2 })?
            }
        };
        // Without the preset's packing, each grey map is in red.
        let storage = Storage { depth: Some(Depth::Eight), floats: false, export: None, ..settings.storage };
        Ok(Settings { storage, ..settings })
    }
}
