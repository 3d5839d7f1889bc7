//! The GPU of the `auto` backend, whose device is created only once the estimated savings cover its start-up.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::adapter::select_adapter;
use super::{Adapter, Gpu};
use crate::graph::Program;
use crate::settings::Options;

/// Time to create a device and compile its first pipelines. An H200 takes 270 to 700 ms.
const DEVICE_INIT_NS: u64 = 400_000_000;
/// Fixed time for a job's submits and waits.
const JOB_OVERHEAD_NS: f64 = 1e6;
/// Upload or readback time: a staging copy on the CPU, and the bus. An H200 takes 0.2 to 0.9.
const TRANSFER_NS_PER_BYTE: f64 = 0.4;

#[derive(Debug)]
pub(crate) struct LazyGpu {
    options: Options,
    /// Initialized to `None` if there is no hardware adapter.
    gpu: OnceLock<Option<Gpu>>,
    /// Sum of estimated CPU time minus GPU time. The device is created when it reaches [`DEVICE_INIT_NS`].
    estimated_savings_ns: AtomicU64,
    is_disabled: AtomicBool,
}

impl LazyGpu {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            gpu: OnceLock::new(),
            estimated_savings_ns: 0.into(),
            is_disabled: false.into(),
        }
    }

    /// Treats `gpu`, on any adapter, as initialized hardware.
    #[cfg(test)]
    pub fn from_gpu(gpu: Gpu) -> Self {
        Self { gpu: Some(gpu).into(), estimated_savings_ns: DEVICE_INIT_NS.into(), ..Self::new(&Options::default()) }
    }

    /// The GPU, if it is estimated to run `program` faster than the CPU.
    pub fn select_gpu(&self, program: &Program) -> Option<&Gpu> {
        let planes =
            program.iter_sources().chain(program.outputs.iter().copied()).map(|plane| program.get_descriptor(plane));
        let transfer_bytes: f64 = planes.map(|plane| plane.size.area() as f64 * plane.texel.bytes() as f64).sum();
        let (gpu_ns, single_thread_ns) =
            (JOB_OVERHEAD_NS + TRANSFER_NS_PER_BYTE * transfer_bytes, program.estimate_cost_ns());
        // Checked first, because querying the thread count starts the thread pool.
        if single_thread_ns <= gpu_ns {
            return None;
        }
        let savings_ns = (single_thread_ns / rayon::current_num_threads() as f64 - gpu_ns) as u64;
        let total_savings_ns = self.estimated_savings_ns.fetch_add(savings_ns, Ordering::Relaxed) + savings_ns;
        if savings_ns == 0 || total_savings_ns < DEVICE_INIT_NS {
            return None;
        }
        self.gpu.get_or_init(|| {
            let adapter = select_adapter(self.options.adapter.as_deref()).ok()?;
            Adapter::from_wgpu(&adapter).hardware.then(|| Gpu::from_adapter(&adapter, &self.options).ok())?
        });
        self.get_active_gpu()
    }

    /// The GPU, if it is initialized and not disabled.
    pub fn get_active_gpu(&self) -> Option<&Gpu> {
        self.gpu.get()?.as_ref().filter(|_| !self.is_disabled.load(Ordering::Relaxed))
    }

    /// Sends all later jobs to the CPU.
    pub fn disable_gpu(&self) {
        self.is_disabled.store(true, Ordering::Relaxed);
    }
}
