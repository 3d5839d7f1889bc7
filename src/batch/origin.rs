//! Classifies an existing file: an output of an earlier run, or a source that must not be lost.

use std::path::Path;

use super::Job;
use super::map_names::is_normal_map_name;
use crate::generator::Generator;
use crate::io::{self, Container, FileErrorKind, Provenance, WriteOptions};
use crate::settings::{Backend, Content, Export, Input, Map, Options, Settings};

impl Job {
    /// Whether the file at `path`, which has the name of `map` of `source`, is an unmodified output.
    pub(super) fn is_generated(&self, path: &Path, source: &Path, map: Map) -> bool {
        // A height map may be the only copy of a source, so its name and container are not enough.
        match if map == Map::Height { io::read_provenance(path) } else { self.read_provenance(path) } {
            Provenance::Generated => true,
            Provenance::Unlabelled if map != Map::Normal || Container::from_path(path) == Some(Container::Astc) => {
                self.is_reproducible(path, source, map).unwrap_or(false)
            }
            Provenance::Unlabelled | Provenance::Foreign => false,
        }
    }

    /// As [`io::read_provenance`]. An `.astc` file cannot have a label, so it counts as an output if the job writes those.
    pub(super) fn read_provenance(&self, path: &Path) -> Provenance {
        let is_astc_output = self.container == Container::Astc && Container::from_path(path) == Some(Container::Astc);
        if is_astc_output { Provenance::Generated } else { io::read_provenance(path) }
    }

    /// Whether generating `map` from `source`, with the job's settings or the defaults, gives the bytes at `path`.
    /// Nothing else identifies an `.astc` file, or a grey map that was written before those had a label.
    fn is_reproducible(&self, path: &Path, source: &Path, map: Map) -> Option<bool> {
        let container = Container::from_path(path)?;
        // This also fails for a pipe, which the task itself has to read.
        let [size, source_size] = [path, source].map(|path| io::read_size(path, &self.import.read).ok());
        if size? != source_size? && !container.is_gpu_texture() {
            return Some(false);
        }
        let job_settings = Settings { maps: vec![map], ..self.settings.clone() };
        let apply_export = |settings| Export { container, ..Export::default() }.apply(settings).ok();
        let mut candidates = vec![
            if container == self.container { job_settings } else { apply_export(job_settings)? },
            apply_export(Settings { maps: vec![map], statistics: self.settings.statistics, ..Settings::default() })?,
        ];
        candidates.dedup();
        let generator = Generator::new(&Options { backend: Backend::Cpu, ..Options::default() }).ok()?;
        let reproduce = |settings: &Settings| {
            let source = self.import.load(source, settings).ok()?;
            let maps = generator.generate(&source.image, &source.settings).ok()?;
            let options = WriteOptions { container, quality: settings.storage.quality, ..WriteOptions::default() };
            io::has_same_bytes(path, &maps.get(map)?.into(), &options).ok()
        };
        Some(candidates.iter().any(|settings| reproduce(settings) == Some(true)))
    }

    /// Whether the file at `path`, where `map` would be written, holds a height map or a photo.
    pub(super) fn is_picture(&self, path: &Path, map: Map) -> bool {
        if map == Map::Height {
            let error = io::read_size(path, &self.import.get_linked_read_options()).err().map(|error| error.kind);
            return !matches!(
                error,
                Some(FileErrorKind::Empty | FileErrorKind::UnknownFormat | FileErrorKind::NotAFile)
            );
        }
        let Ok(image) = self.import.load_texture(path) else { return false };
        match Input::default().classify_image(image.view(), false).map(|identity| identity.content) {
            Ok(Content::Height) => true,
            Ok(Content::Color) => !is_normal_map_name(path),
            _ => false,
        }
    }
}
