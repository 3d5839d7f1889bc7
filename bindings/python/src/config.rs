//! Parses the options of a call.

use std::ffi::OsString;

use normalsmith::config::{ConfigLayer, JobConfig};
use normalsmith::{Map, Result};
use pyo3::prelude::*;

use crate::errors::ToException;

#[pyclass(frozen, module = "normalsmith._native")]
pub struct Config(pub JobConfig);

#[pymethods]
impl Config {
    /// Each layer is a list of keywords with their text, and overrides the layers before it.
    #[new]
    fn new(layers: Vec<Vec<(String, Option<OsString>)>>, is_preview: bool) -> PyResult<Self> {
        let mut config = JobConfig::default();
        for options in &layers {
            config.apply_layer(&parse_layer(options).map_err(ToException::into_exception)?);
        }
        if is_preview {
            config.maps = vec![Map::Preview];
        }
        Ok(Self(config))
    }

    /// Equal for configurations that can share a runtime.
    #[getter]
    fn device_key(&self) -> String {
        format!("{:?}", self.0.to_options())
    }

    #[getter]
    fn linked_paths(&self) -> Vec<OsString> {
        self.0.list_linked_files().into_iter().map(Into::into).collect()
    }

    #[getter]
    fn max_pixels(&self) -> u64 {
        self.0.max_pixels
    }

    #[getter]
    fn map_names(&self) -> Vec<&'static str> {
        self.0.list_maps().into_iter().map(Map::name).collect()
    }
}

fn parse_layer(options: &[(String, Option<OsString>)]) -> Result<ConfigLayer> {
    let mut layer = ConfigLayer::default();
    for (keyword, text) in options {
        layer.insert_option(&keyword.replace('_', "-"), text.as_deref())?;
    }
    Ok(layer)
}
