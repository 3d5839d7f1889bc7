//! The in-memory API: generates maps from images on the CPU or GPU backend.

mod atlas;
mod backend;
mod blocks;
mod buffers;
mod compare;
mod gutters;
mod inspect;
mod maps;
mod outputs;
mod self_test;
mod sizes;
mod tile_maps;
mod tileset;
mod timing;
mod tuning;
mod verify;

use backend::Backends;
use buffers::OutputMemory;
pub use buffers::{LevelBuffer, MapBuffer, MapLayout};
#[cfg(feature = "io")]
pub use compare::formats::{FormatCost, FormatCosts};
pub use compare::{Comparison, Normals};
pub use inspect::Inspection;
pub use maps::{Maps, Tilt};
use outputs::{ReliefOutput, execute_plan};
pub use tileset::TileSet;
pub use timing::Timings;
pub use verify::Difference;

use crate::analysis::resolve_packed_cells;
use crate::graph::Driver;
use crate::planner::{Plan, validate_output_size};
use crate::settings::{CellGrid, Options, Resolved, Settings};
use crate::types::{ImageView, Result, SettingError, Size};

/// Generates maps from an image, on the CPU or, where that is faster, on a GPU.
///
/// ```
/// use normalsmith::{Channels, ImageView, Settings, Size};
///
/// let ramp: Vec<u8> = (0..64 * 64).map(|index| index as u8 % 64).collect();
/// let image = ImageView::new(Size::new(64, 64), Channels::Grey, &ramp)?;
/// let maps = normalsmith::generate(image, &Settings { strength: 25.5.into(), ..Settings::default() })?;
/// assert_eq!(maps.normal().bytes()[..3], [115, 128, 254]);
/// # Ok::<(), normalsmith::Error>(())
/// ```
pub fn generate<'a>(image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Maps> {
    Generator::new(&Options::default())?.generate(image, settings)
}

/// Runs any number of jobs, from any number of threads, on one device with one pipeline cache.
#[derive(Debug)]
pub struct Generator {
    backends: Backends,
    /// `None`: jobs run on the caller's rayon pool.
    thread_pool: Option<rayon::ThreadPool>,
}

impl Generator {
    /// With [`Backend::Gpu`](crate::Backend::Gpu), creates the device, and fails if there is no adapter. With the other
    /// backends it returns immediately.
    pub fn new(options: &Options) -> Result<Self> {
        // WebAssembly has one thread, which is within every limit.
        let thread_count = options.threads.filter(|_| !cfg!(target_arch = "wasm32"));
        let thread_pool = thread_count.map(|count| rayon::ThreadPoolBuilder::new().num_threads(count.get()).build());
        let thread_pool =
            thread_pool.transpose().map_err(|error| SettingError::ThreadPool { cause: error.to_string() })?;
        Ok(Self { backends: Backends::new(options)?, thread_pool })
    }

    /// Generates the maps in [`Settings::maps`].
    pub fn generate<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Maps> {
        let image = image.into();
        self.run_on_pool(|| self.generate_maps(image, settings, OutputMemory::default()))
    }

    /// Like [`Self::generate`], but reuses each texture of `previous` whose format and size match.
    pub fn regenerate<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings, previous: Maps) -> Result<Maps> {
        let image = image.into();
        self.run_on_pool(|| {
            self.generate_maps(image, settings, OutputMemory { textures: previous.textures, buffers: &mut [] })
        })
    }

    /// Analyzes the image, or the first cell of an atlas, as a job does, without generating a map. The result stays
    /// valid while the [`AnalysisKey`](crate::AnalysisKey) of `settings` is unchanged.
    pub fn resolve<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Resolved> {
        let (image, instructions) = (image.into(), self.backends.cpu.instructions);
        let resolve =
            |image: ImageView, size: Size| Resolved::resolve_region(&image, size.into(), settings, instructions);
        self.run_on_pool(|| match CellGrid::new(image.size(), settings)? {
            Some(grid) => resolve_packed_cells(image, grid, settings, |cells| resolve(cells, grid.cell_size)),
            None => resolve(image, image.size()),
        })
    }

    pub(crate) fn run_on_pool<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        match &self.thread_pool {
            Some(pool) => pool.install(task),
            None => task(),
        }
    }

    fn generate_maps(&self, image: ImageView, settings: &Settings, memory: OutputMemory) -> Result<Maps> {
        if let Some(grid) = CellGrid::new(image.size(), settings)? {
            return self.generate_atlas(image, grid, settings, memory);
        }
        let resolved = self.resolve(image, settings)?;
        validate_output_size(settings, &resolved)?;
        self.run_plan(image, resolved, Plan::new(settings, &resolved)?, memory)
    }

    fn run_plan(&self, image: ImageView, resolved: Resolved, plan: Plan, mut memory: OutputMemory) -> Result<Maps> {
        memory.allocate(&plan)?;
        let mut relief = ReliefOutput::new(&plan);
        let (tilt, adapter) = self.backends.run(&plan.program, |executor| {
            let mut sinks = memory.create_sinks(&plan);
            sinks.extend(relief.create_sink());
            if !plan.is_tilt_sparse || executor.adapter().is_none() {
                return execute_plan(&plan, executor, &image, sinks);
            }
            // The CPU measures a sampled tilt, because a GPU would compute and store every row between the sampled
            // ones.
            Driver::new(&plan.program, executor, &image).fill_sinks(sinks)?;
            execute_plan(&plan, &self.backends.cpu, &image, Vec::new())
        })?;
        Ok(Maps {
            textures: memory.textures,
            resolved,
            tilt: tilt.map(Into::into),
            relief_pixels: relief.read_pixels(),
            adapter,
        })
    }
}
