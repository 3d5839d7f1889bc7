//! Runs a batch whose inputs are the tiles of one or more surfaces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::file_identity::canonicalize_path;
use super::file_job::Publish;
use super::{Batch, FileTask, GeneratedMaps, GenerationReport, Job, Source, TaskError, TaskReport};
use crate::generator::{Generator, Maps, TileSet};
use crate::io::Metadata;
use crate::settings::{Settings, TileOrigin};
use crate::types::{Error, Image, ImageError, LayerShape, Rect, Result, Samples, TerrainError, Y};

/// The tiles that share a directory and a name. The three vectors are parallel.
#[derive(Default)]
struct TileGroup {
    inputs: Vec<PathBuf>,
    tile_coords: Vec<[i32; 2]>,
    /// `None` after a tile is reported. A tile without outputs is still loaded for its neighbours' borders.
    tasks: Vec<Option<FileTask>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Batch {
    /// As [`Self::run`], but the inputs named `<name>_x<X>_y<Y>` in one directory form one surface: see [`TileSet`].
    /// Without an `origin`, the georeference or the borders decide.
    ///
    /// A tile that cannot be loaded fails its whole set, because its neighbours' borders depend on it.
    pub fn run_tile_sets(
        self,
        generator: &Generator,
        job: &Job,
        origin: Option<TileOrigin>,
        overlap: Option<u32>,
        report: impl FnMut(&Path, Result<TaskReport, TaskError>) + Send,
    ) {
        self.run_tile_sets_with_publisher(generator, (job, None), origin, overlap, report);
    }

    pub(super) fn run_tile_sets_with_publisher(
        self,
        generator: &Generator,
        (job, publish): (&Job, Publish),
        origin: Option<TileOrigin>,
        overlap: Option<u32>,
        mut report: impl FnMut(&Path, Result<TaskReport, TaskError>) + Send,
    ) {
        let mut groups: BTreeMap<PathBuf, TileGroup> = BTreeMap::new();
        for (input, task) in self.tasks {
            let stem = input.file_stem().unwrap_or_default().to_string_lossy();
            let Some((name, tile_coord)) = TileSet::parse_tile_name(&stem) else {
                let report_skipped = |task: FileTask| match task.targets.is_empty() && task.skip_reason.is_some() {
                    true => job.run(generator, &task),
                    false => Err(TaskError::InvalidTileName(task.input)),
                };
                report(&input, task.and_then(report_skipped));
                continue;
            };
            let directory_key = canonicalize_path(&input.with_file_name("tiles"));
            let group = groups.entry(directory_key.join(name.to_lowercase())).or_default();
            group.tile_coords.push(tile_coord);
            group.tasks.push(match task {
                Ok(task) if !task.targets.is_empty() => Some(task),
                skipped_or_failed => {
                    report(&input, skipped_or_failed.and_then(|task| job.run(generator, &task)));
                    None
                }
            });
            group.inputs.push(input);
        }
        for mut group in groups.into_values().filter(|group| group.tasks.iter().any(Option::is_some)) {
            group.is_cancelled = Arc::clone(&self.is_cancelled);
            let load_error = OnceLock::new();
            let Err(error) = group.generate_tiles(generator, (job, publish), origin, overlap, &load_error, &mut report)
            else {
                continue;
            };
            for FileTask { input, .. } in group.tasks.into_iter().flatten() {
                let failure = match load_error.get() {
                    Some(cause) => TaskError::TileSet { input: input.clone(), cause: Arc::clone(cause) },
                    None => TaskError::Job { input: input.clone(), error: error.clone() },
                };
                report(&input, Err(failure));
            }
        }
    }
}

impl TileGroup {
    /// Generates, writes and reports each tile that has a task. If a tile cannot be loaded, `load_error` receives the
    /// cause, and the returned error only aborts the set.
    fn generate_tiles(
        &mut self,
        generator: &Generator,
        (job, publish): (&Job, Publish),
        origin: Option<TileOrigin>,
        overlap: Option<u32>,
        load_error: &OnceLock<Arc<TaskError>>,
        report: &mut (impl FnMut(&Path, Result<TaskReport, TaskError>) + Send),
    ) -> Result<()> {
        job.require_single_size("a tile set")?;
        let Self { inputs, tile_coords, tasks, is_cancelled } = self;
        let record_failure = |index: usize, failure: TaskError| {
            load_error.get_or_init(|| Arc::new(failure));
            Error::from(ImageError::TileChanged { index })
        };
        let load_source = |index: usize| {
            let source = match is_cancelled.load(Ordering::Relaxed) {
                true => Err(TaskError::Cancelled),
                false => job.import.load(&inputs[index], &job.settings),
            };
            source.map_err(|failure| record_failure(index, failure))
        };
        let first_tile = &load_source(0)?;
        let georeferences: Vec<_> = inputs.iter().map(|_| OnceLock::new()).collect();
        let load_tile = |index: usize| {
            let tile = if index == 0 { first_tile.clone() } else { load_source(index)? };
            georeferences[index].get_or_init(|| tile.metadata.georeference.clone());
            rebase_samples(&first_tile.metadata, tile).map_err(|failure| record_failure(index, failure))
        };
        let origin = match origin {
            None => find_georeferenced_origin(first_tile, tile_coords, load_source)?,
            origin => origin,
        };
        let tile_set = TileSet::with_origin(tile_coords, origin, overlap, load_tile)?;
        let settings = derive_surface_settings(job, first_tile, &tile_set);

        let requested_indices: Vec<_> = (0..tasks.len()).filter(|&index| tasks[index].is_some()).collect();
        generator.generate_tiles(&tile_set, &settings, &requested_indices, |index, maps| {
            let Some(task) = tasks[index].take() else { return };
            let generation = GenerationReport::new(&first_tile.view(), &maps);
            let get_georeference = |maps: &Maps, map| {
                let georeference = georeferences[index].get()?.as_ref()?;
                Some(first_tile.view().adapt_georeference(georeference, maps, map, || false))
            };
            let maps = job.group_by_map(vec![vec![maps]], &[task.targets[0].size], get_georeference);
            let generated = GeneratedMaps { shape: LayerShape::default(), maps, report: generation };
            report(&task.input, job.write_targets(generated, &task, publish));
        })
    }
}

/// The origin that the positions of the first tile and of a tile in another row imply, if they are georeferenced.
fn find_georeferenced_origin(
    first_tile: &Source,
    tile_coords: &[[i32; 2]],
    load_source: impl Fn(usize) -> Result<Source>,
) -> Result<Option<TileOrigin>> {
    let other_index = tile_coords.iter().position(|coord| coord[Y] != tile_coords[0][Y]);
    let (Some(georeference), Some(index)) = (&first_tile.metadata.georeference, other_index) else { return Ok(None) };
    let row_offset = load_source(index)?.metadata.georeference.and_then(|other| georeference.find_row_offset(&other));
    // Tiles that were cut without updating their position have the same one.
    Ok(row_offset.filter(|offset| offset.abs() > 0.5).map(|offset| {
        if (offset > 0.0) == (tile_coords[index][Y] > tile_coords[0][Y]) { TileOrigin::Top } else { TileOrigin::Bottom }
    }))
}

/// The settings of `first_tile`, with the ground scale and the edges of the whole surface.
fn derive_surface_settings(job: &Job, first_tile: &Source, tile_set: &TileSet) -> Settings {
    let Rect { x, y, .. } = tile_set.rects()[0];
    let georeference =
        first_tile.metadata.georeference.as_ref().map(|tile| tile.extend_to_surface([x, y], tile_set.size()));
    let metadata = first_tile.metadata.clone().with_georeference(georeference);
    let Settings { strength, terrain, edge, .. } =
        job.import.apply_metadata(&job.settings, &first_tile.image, &metadata);
    Settings { strength, terrain, edge, ..first_tile.settings.clone() }
}

/// Converts a tile's samples to the datum of `reference`. Fails if the nodata values or the height scales differ.
fn rebase_samples(reference: &Metadata, Source { path, image, metadata, .. }: Source) -> Result<Image, TaskError> {
    if metadata.no_data != reference.no_data {
        return Err(TaskError::TileNoDataMismatch(path));
    }
    if let (Some(georeference), Some(reference)) = (&metadata.georeference, &reference.georeference)
        && !georeference.has_same_height_scale(reference)
    {
        return Err(TaskError::Job { input: path, error: TerrainError::TileHeightScaleMismatch.into() });
    }
    let (size, channels, datum_offset) = (image.size(), image.layout().channels, metadata.datum - reference.datum);
    let mut samples = image.into_samples();
    if let Samples::F32(heights) = &mut samples
        && datum_offset != 0.0
    {
        heights.iter_mut().for_each(|height| *height = (f64::from(*height) + datum_offset) as f32);
    }
    Image::new(size, channels, samples).map_err(|error| TaskError::Job { input: path, error })
}
