//! The native part of the Python package. It converts values, and `python/normalsmith` has the public functions.

mod arrays;
mod config;
mod descriptors;
mod errors;
mod files;
mod inputs;
mod job;
mod runtime;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use normalsmith::cli;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        config::Config,
        descriptors::describe_options,
        job::{Job, Report},
        runtime::Runtime,
    };

    #[pymodule_init]
    fn initialize(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::runtime::record_import_process();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    #[pyfunction]
    fn list_driver_variables() -> Vec<(&'static str, &'static str)> {
        cli::list_driver_variables()
    }

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cli::run(arguments))
    }
}
