//! Benchmarks an in-memory job.

use std::time::{Duration, Instant};

use super::{Generator, Maps};
use crate::settings::Settings;
use crate::types::{ImageView, Result};

/// The durations of warm runs that reuse their outputs. Every run executes every pass.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// The name of the GPU, or `None` for the CPU.
    pub adapter: Option<String>,
    /// The number of timed runs.
    pub runs: usize,
    /// The median duration of a run. On a GPU with timestamp queries, a run's duration is the sum, over its tiles, of
    /// the time from the first timestamp of a recording to the last.
    pub median: Duration,
    /// The minimum duration of a run, measured like `median`.
    pub min: Duration,
    /// On a GPU, the median time of each dispatch, including the barriers before it.
    pub passes: Vec<(String, Duration)>,
    /// On a GPU, the median wall time, including upload and readback.
    pub round_trip: Option<Duration>,
    /// On a GPU, the time of a plain copy of an RGBA8 texture of the image's size.
    pub copy: Option<Duration>,
    /// Whether the GPU is a software adapter, whose times do not predict those of hardware.
    pub software: bool,
}

/// The measurements of one run.
struct RunTimes {
    wall_time: Duration,
    /// The device time if timestamp queries are available, else `wall_time`.
    time: Duration,
    passes: Vec<(String, Duration)>,
}

fn compute_median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times[times.len() / 2]
}

impl Generator {
    /// Runs a job once to warm up, and then at least three times and for at least `duration`.
    ///
    /// Do not run other jobs on this generator concurrently: their passes would be included.
    pub fn time<'a>(
        &self,
        image: impl Into<ImageView<'a>>,
        settings: &Settings,
        duration: Duration,
    ) -> Result<Timings> {
        let image = image.into();
        let mut maps = self.generate(image, settings)?;
        let (start, mut runs) = (Instant::now(), Vec::new());
        while runs.len() < 3 || start.elapsed() < duration {
            let run;
            (maps, run) = self.measure_run(|| self.regenerate(image, settings, maps))?;
            runs.push(run);
        }
        let summarize_pass = |label: &String| {
            let times = runs.iter().flat_map(|run| &run.passes).filter(|pass| pass.0 == *label);
            (label.clone(), compute_median(times.map(|pass| pass.1)))
        };
        #[cfg(not(gpu))]
        let (copy, software) = (None, false);
        #[cfg(gpu)]
        let (copy, software) = match self.backends.get_active_gpu().filter(|_| maps.adapter.is_some()) {
            Some(gpu) => (Some(gpu.measure_copy_time(image.size())?), !gpu.adapter.hardware),
            None => (None, false),
        };
        Ok(Timings {
            copy,
            software,
            runs: runs.len(),
            median: compute_median(runs.iter().map(|run| run.time)),
            min: runs.iter().map(|run| run.time).min().unwrap_or_default(),
            passes: runs[runs.len() - 1].passes.iter().map(|(label, _)| summarize_pass(label)).collect(),
            round_trip: maps.adapter.is_some().then(|| compute_median(runs.iter().map(|run| run.wall_time))),
            adapter: maps.adapter,
        })
    }

    fn measure_run(&self, job: impl FnOnce() -> Result<Maps>) -> Result<(Maps, RunTimes)> {
        let start = Instant::now();
        #[cfg(gpu)]
        if let Some(gpu) = self.backends.get_active_gpu() {
            let ((maps, times), wall_time) = (gpu.time_job(job), start.elapsed());
            // There are no kernel times if the `auto` backend selected the CPU.
            let times = times.filter(|times| !times.kernels.is_empty());
            let (time, passes) = times.map_or((wall_time, Vec::new()), |times| (times.total, times.kernels));
            return Ok((maps?, RunTimes { wall_time, time, passes }));
        }
        let (maps, wall_time) = (job()?, start.elapsed());
        Ok((maps, RunTimes { wall_time, time: wall_time, passes: Vec::new() }))
    }
}
