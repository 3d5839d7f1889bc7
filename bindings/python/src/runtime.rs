//! The device and the threads that run jobs. Neither survives a fork, so a child process creates its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{mem, process};

use normalsmith::{Backend, Generator, Options};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::config::Config;
use crate::errors::ToException;

/// The process that owns rayon's global pool.
static IMPORT_PROCESS_ID: OnceLock<u32> = OnceLock::new();
/// The first process that required a GPU. Its children inherit a driver whose threads are gone.
static GPU_PROCESS_ID: OnceLock<u32> = OnceLock::new();

pub fn record_import_process() {
    IMPORT_PROCESS_ID.get_or_init(process::id);
}

#[pyclass(frozen, module = "normalsmith._native")]
pub struct Runtime {
    options: Options,
    /// Locked only while the GIL is held, so no fork can find it locked.
    resources: Mutex<Arc<Resources>>,
}

pub struct Resources {
    process_id: u32,
    generator: Generator,
    /// The codecs use it too. `None`: the global pool, which lets a small job stay on the calling thread.
    thread_pool: Option<ThreadPool>,
}

#[pymethods]
impl Runtime {
    #[new]
    fn new(py: Python<'_>, config: &Config) -> PyResult<Self> {
        let options = config.0.to_options();
        let resources = Mutex::new(Arc::new(py.detach(|| Resources::new(&options))?));
        Ok(Self { options, resources })
    }
}

impl Runtime {
    /// Runs `task` without the GIL.
    pub fn run<T: Send>(&self, py: Python<'_>, task: impl FnOnce(&Generator) -> PyResult<T> + Send) -> PyResult<T> {
        let resources = self.get_resources()?;
        py.detach(|| resources.run(task))
    }

    pub fn get_resources(&self) -> PyResult<Arc<Resources>> {
        let mut resources = self.resources.lock().unwrap_or_else(PoisonError::into_inner);
        if resources.process_id != process::id() {
            mem::forget(mem::replace(&mut *resources, Arc::new(Resources::new(&self.options)?)));
        }
        Ok(Arc::clone(&resources))
    }
}

impl Drop for Runtime {
    /// Leaks a parent's resources, whose destructors would wait for its threads.
    fn drop(&mut self) {
        let resources = self.resources.get_mut().unwrap_or_else(PoisonError::into_inner);
        if resources.process_id != process::id() {
            mem::forget(Arc::clone(resources));
        }
    }
}

impl Resources {
    fn new(options: &Options) -> PyResult<Self> {
        let process_id = process::id();
        let is_forked = IMPORT_PROCESS_ID.get() != Some(&process_id);
        let backend = match options.backend {
            Backend::Auto if is_forked => Backend::Cpu,
            Backend::Gpu if *GPU_PROCESS_ID.get_or_init(|| process_id) != process_id => {
                return Err(PyRuntimeError::new_err(
                    "cannot use a GPU in a process that was forked from one that used a GPU; use the \"spawn\" start \
                     method of multiprocessing, or `backend=\"cpu\"`",
                ));
            }
            backend => backend,
        };
        let thread_count = options.get_thread_count();
        // A count of 0 is one thread per core.
        let create_pool = || ThreadPoolBuilder::new().num_threads(thread_count.unwrap_or(0)).build();
        let thread_pool = (is_forked || thread_count.is_some()).then(create_pool).transpose();
        let thread_pool =
            thread_pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
        let generator = Generator::new(&Options { backend, threads: None, ..options.clone() });
        Ok(Self { process_id, generator: generator.map_err(ToException::into_exception)?, thread_pool })
    }

    /// Runs `task` in the thread pool. A panic becomes a `RuntimeError`, which `except Exception` catches.
    pub fn run<T: Send>(&self, task: impl FnOnce(&Generator) -> PyResult<T> + Send) -> PyResult<T> {
        let result = catch_unwind(AssertUnwindSafe(|| match &self.thread_pool {
            Some(pool) => pool.install(|| task(&self.generator)),
            None => task(&self.generator),
        }));
        result.unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(PyRuntimeError::new_err(format!("the job panicked: {}", cause.unwrap_or("unknown cause"))))
        })
    }
}
