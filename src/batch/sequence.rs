//! Writes the frames of an animation, as numbered files or as one GIF or APNG file.

use std::path::{Path, PathBuf};

use super::overwriting::OverwriteRules;
use super::{Destination, GenerationReport, InputFile, Job, OutputFile, Outputs, TaskError, TaskReport, WriteOutcome};
use crate::generator::{Generator, Maps};
use crate::io::{self, AnimationFormat, AnimationTiming};
use crate::settings::Map;
use crate::types::{Result, SettingError};

/// One input, and the planned outputs of its frames. The job's `Animation::time` is the time of frame 0.
#[derive(Debug, Clone, PartialEq)]
pub struct FrameSequence {
    input: PathBuf,
    /// Each file to write, with the index of its first frame.
    targets: Vec<(u32, OutputFile)>,
    /// The outputs that are skipped because they exist.
    pub skipped_outputs: Vec<PathBuf>,
    timing: AnimationTiming,
    /// `None`: each frame is a numbered file.
    animation_format: Option<AnimationFormat>,
}

impl FrameSequence {
    /// The animation format that `destination` selects, or `None` for numbered files. A stream is APNG. Fails if it
    /// cannot store frames of `map` with this timing.
    pub fn select_format(
        destination: &Destination,
        map: Map,
        timing: AnimationTiming,
    ) -> Result<Option<AnimationFormat>> {
        let format = match destination {
            Destination::File(path) if io::is_descriptor(path) => Some(AnimationFormat::Apng),
            Destination::File(path) => Some(
                AnimationFormat::from_path(path)
                    .ok_or_else(|| SettingError::SeveralFramesInOneFile { path: path.clone() })?,
            ),
            Destination::Beside | Destination::Directory(_) => None,
        };
        if format.is_some() && map != Map::Preview {
            return Err(SettingError::UnlitAnimationFile.into());
        }
        timing.validate(format)?;
        Ok(format)
    }

    /// Derives the output paths for the job's first map, from `<stem>_<map>_0000` upward, and applies the overwrite
    /// policy to all of them. It writes nothing.
    pub fn plan(job: &Job, input: &Path, timing: AnimationTiming, outputs: &Outputs) -> Result<Self, TaskError> {
        let wrap_error = |error| TaskError::Job { input: input.to_owned(), error };
        job.settings.check().map_err(wrap_error)?;
        job.require_single_size("an animation").map_err(wrap_error)?;
        let map = job.settings.maps[0];
        let animation_format = Self::select_format(&outputs.destination, map, timing).map_err(wrap_error)?;
        let input_file = InputFile { path: input.to_owned(), scan_root: None };
        let path = outputs.derive_path(&input_file, map, job.settings.storage.size, job).map_err(wrap_error)?;
        let paths: Vec<_> = match animation_format {
            Some(_) => vec![path],
            None => (0..timing.frame_count).map(|index| append_frame_index(&path, index, timing.frame_count)).collect(),
        };
        let rules = OverwriteRules::new(job, outputs, [input].into_iter().collect());
        let (mut targets, mut skipped_outputs) = (Vec::new(), Vec::new());
        for (frame_index, path) in (0..).zip(paths) {
            match rules.resolve_target(&input_file, map, path.clone())? {
                Some(target) => targets.push((frame_index, target)),
                None => skipped_outputs.push(path),
            }
        }
        Ok(Self { input: input_file.path, targets, skipped_outputs, timing, animation_format })
    }

    /// The files to write.
    pub fn iter_targets(&self) -> impl Iterator<Item = &OutputFile> {
        self.targets.iter().map(|(_, target)| target)
    }

    /// Loads the input once, then generates and writes each frame. It calls `on_frame` with each frame's index.
    pub fn run(
        &self,
        generator: &Generator,
        job: &Job,
        mut on_frame: impl FnMut(u32),
    ) -> Result<TaskReport, TaskError> {
        let (source, map) = (job.import.load(&self.input, &job.settings)?, job.settings.maps[0]);
        let mut report = None;
        let mut generate_frame = |frame_index: u32| -> Result<Maps, TaskError> {
            let mut settings = source.settings.clone();
            if let Some(animation) = &mut settings.animation {
                animation.time += f64::from(frame_index) / self.timing.fps;
            }
            let maps = generator.generate(&source.image, &settings).map_err(|error| source.wrap_error(error))?;
            report.get_or_insert_with(|| GenerationReport::new(&source.view(), &maps));
            on_frame(frame_index);
            Ok(maps)
        };
        let mut task_report = TaskReport { skipped_outputs: self.skipped_outputs.clone(), ..TaskReport::default() };
        for (frame_index, target) in &self.targets {
            let Some(format) = self.animation_format else {
                let maps = generate_frame(*frame_index)?;
                let outcome =
                    job.write_georeferenced_map(&maps, map, target, source.derive_georeference(&maps, map))?;
                task_report.add_output(&target.path, outcome);
                continue;
            };
            target.create_parent_directories()?;
            format.write(&target.path, self.timing, target.on_conflict.is_replacing(), |frame_index| {
                generate_frame(frame_index).map(|mut maps| maps.textures.remove(0).1)
            })?;
            task_report.add_output(&target.path, WriteOutcome::Written);
        }
        Ok(TaskReport { generation: report, ..task_report })
    }
}

/// Zero-pads the index to at least four digits, and to enough that `frame_count` names sort in order.
fn append_frame_index(path: &Path, frame_index: u32, frame_count: u32) -> PathBuf {
    let digit_count = (frame_count - 1).max(1000).ilog10() as usize + 1;
    let mut file_name = path.file_stem().unwrap_or_default().to_owned();
    file_name.push(format!("_{frame_index:0digit_count$}."));
    file_name.push(path.extension().unwrap_or_default());
    path.with_file_name(file_name)
}
