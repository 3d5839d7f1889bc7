//! The backend of a generator, and its resource limits.

use std::num::NonZero;

use crate::simd::Vectors;

/// More threads per core than this only add contention.
const MAX_THREADS_PER_CORE: usize = 4;

/// The processor that executes a job. Every backend produces identical bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if it is faster including device initialization and transfers, else the CPU. The CPU is also
    /// the fallback if the GPU fails.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// Any GPU adapter, including a software one. It is an error if there is none.
    Gpu,
}

/// The backend of a generator, and its resource limits. No field changes the output bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// The CPU or a GPU.
    pub backend: Backend,
    /// A case-insensitive substring of a GPU adapter's description. `None`: the most capable adapter.
    pub adapter: Option<String>,
    /// The thread count of a dedicated pool. `None`: the generator uses the caller's rayon pool.
    pub threads: Option<NonZero<usize>>,
    /// The maximum width and height of a tile in pixels, excluding its margins. `None`: the backend's default.
    pub tile_size: Option<NonZero<u32>>,
    /// The widest SIMD instruction set that the CPU may use.
    pub vectors: Vectors,
}

impl Options {
    /// [`Self::threads`], limited to four per core.
    pub fn get_thread_count(&self) -> Option<usize> {
        let get_core_count = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.map(|count| count.get().min(MAX_THREADS_PER_CORE * get_core_count()))
    }
}
