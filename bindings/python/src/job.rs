//! A validated job, with a method for each function of the package. Records cross the boundary as JSON text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use normalsmith::batch::records::{
    build_comparison_record, build_format_record, build_generation_record, build_layer_record, merge_objects,
    prepend_input,
};
use normalsmith::batch::{self, GenerationReport, Inputs, MemoryJob};
use normalsmith::config::JobConfig;
use normalsmith::{Generator, MapBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};

use crate::arrays::{OutputArray, create_array};
use crate::config::Config;
use crate::errors::{Keywords, ToException, list_warnings};
use crate::files::{BatchResult, convert_files};
use crate::inputs::Argument;
use crate::runtime::Runtime;

#[pyclass(frozen, module = "normalsmith._native")]
pub struct Job {
    config: JobConfig,
    runtime: Py<Runtime>,
    file_job: batch::Job,
    memory_job: MemoryJob,
}

/// Defers building a record that most calls do not read.
#[pyclass(frozen, module = "normalsmith._native")]
pub struct Report(GenerationReport);

/// The result for each map by name, the report and the warnings.
type MapResults<'py> = (Bound<'py, PyDict>, Report, Vec<String>);

#[pymethods]
impl Job {
    /// Loads the linked images. `images` has those that are in memory, under the paths that `config` gives them.
    #[new]
    fn new(
        py: Python<'_>,
        config: &Config,
        runtime: Py<Runtime>,
        images: HashMap<PathBuf, Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let config = &config.0;
        let arguments = images.values().map(Argument::borrow).collect::<PyResult<Vec<_>>>()?;
        // The options for the main input's layout do not apply.
        let linked_config = JobConfig::default();
        let sources =
            arguments.iter().map(|argument| argument.to_source(&linked_config)).collect::<PyResult<Vec<_>>>()?;
        let sources = Vec::from_iter(images.keys().zip(sources));
        let file_job = runtime.get().run(py, |_| {
            let inputs = sources.into_iter().map(|(path, source)| Ok(source.into_input()?.with_name(path)));
            let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
            batch::Job::with_linked_inputs(config, &inputs).map_err(ToException::into_exception)
        })?;
        Ok(Self { config: config.clone(), runtime, memory_job: file_job.clone().into(), file_job })
    }

    /// If every array in `targets` matches its map, it writes those maps there, and their results are None.
    fn generate<'py>(&self, image: &Bound<'py, PyAny>, targets: &Bound<'py, PyDict>) -> PyResult<MapResults<'py>> {
        self.validate_single_size()?;
        if self.config.ext.is_gpu_texture() {
            let extension = self.config.ext.extension();
            return Err(PyValueError::new_err(format!(
                "invalid ext: a {extension} texture is not an array; use `encode`"
            )));
        }
        let (py, argument, maps) = (image.py(), Argument::borrow(image)?, &self.file_job.settings.maps);
        let (source, mut arrays) = (argument.to_source(&self.config)?, Vec::new());
        for &map in maps.iter().filter(|_| !targets.is_empty()) {
            arrays.extend(targets.get_item(map.name())?.map(|array| (map, OutputArray::borrow(&array).ok())));
        }
        let buffers = arrays.iter_mut().map(|(map, array)| array.as_mut()?.as_buffer(*map));
        let mut buffers: Vec<MapBuffer> = buffers.collect::<Option<_>>().unwrap_or_default();
        let generated = self.run(py, |generator| {
            // After a mismatch, which writes nothing, Python compares the targets with new arrays and reports it.
            if let Some(image) = source.as_plain_image().filter(|_| !buffers.is_empty())
                && let Ok(generated) = self.memory_job.generate_into(generator, image, &mut buffers)
            {
                return Ok(generated);
            }
            self.memory_job.generate(generator, source.into_input()?).map_err(ToException::into_exception)
        })?;
        let results = PyDict::new(py);
        maps.iter().try_for_each(|map| results.set_item(map.name(), py.None()))?;
        for mut generated in generated.maps {
            results.set_item(generated.map.name(), create_array(py, generated.layers.swap_remove(0))?)?;
        }
        Ok(add_report(results, generated.report))
    }

    fn encode<'py>(&self, image: &Bound<'py, PyAny>) -> PyResult<MapResults<'py>> {
        self.validate_single_size()?;
        let (py, argument) = (image.py(), Argument::borrow(image)?);
        let source = argument.to_source(&self.config)?;
        let encoded = self.run(py, |generator| {
            self.memory_job.encode(generator, source.into_input()?).map_err(ToException::into_exception)
        })?;
        let results = PyDict::new(py);
        encoded.files.into_iter().try_for_each(|file| results.set_item(file.map.name(), file.bytes))?;
        Ok(add_report(results, encoded.report))
    }

    fn convert(
        &self,
        py: Python<'_>,
        paths: Vec<PathBuf>,
        recursive: bool,
        include: Vec<String>,
        exclude: Vec<String>,
    ) -> PyResult<BatchResult> {
        let inputs = Inputs { paths, recursive, include, exclude };
        convert_files(py, self.runtime.get(), &self.config, &self.file_job, &inputs)
    }

    /// An array with the record of each layer.
    fn inspect(&self, image: &Bound<'_, PyAny>) -> PyResult<String> {
        let argument = Argument::borrow(image)?;
        let source = argument.to_source(&self.config)?;
        let (shape, layers) = self.run(image.py(), |generator| {
            self.file_job.import.inspect(generator, source.into_input()?).map_err(ToException::into_exception)
        })?;
        let records = layers.iter().enumerate().map(|(index, layer)| build_layer_record(layer, shape, index));
        Ok(format_records(argument.as_path(), records))
    }

    fn compare(&self, first: &Bound<'_, PyAny>, second: &Bound<'_, PyAny>) -> PyResult<String> {
        let arguments = [Argument::borrow(first)?, Argument::borrow(second)?];
        let sources = (arguments[0].to_source(&self.config)?, arguments[1].to_source(&self.config)?);
        let comparison = self.run(first.py(), |generator| {
            let (inputs, job) = ([sources.0.into_input()?, sources.1.into_input()?], &self.file_job);
            let normals = job.import.load_normal_pair(generator, inputs, &job.settings);
            let [first, second] = normals.map_err(ToException::into_exception)?;
            first.compare(&second).map_err(ToException::into_exception)
        })?;
        let paths = ["input", "other"].into_iter().zip(&arguments);
        let paths = paths.filter_map(|(key, argument)| Some(json!({ key: argument.as_path()?.to_string_lossy() })));
        Ok(merge_objects(paths.chain([build_comparison_record(&comparison)])).to_string())
    }

    fn compare_formats(&self, image: &Bound<'_, PyAny>) -> PyResult<String> {
        let argument = Argument::borrow(image)?;
        let source = argument.to_source(&self.config)?;
        let formats = self.run(image.py(), |generator| {
            let input = self.file_job.import.load_input(source.into_input()?, &self.file_job.settings);
            let input = input.map_err(ToException::into_exception)?;
            let [source] = &input.layers[..] else {
                return Err(PyValueError::new_err(format!("image: expected a single layer, got {}", input.shape)));
            };
            let formats = generator.compare_formats(&source.image, &source.settings, false);
            formats.map_err(|error| source.wrap_error(error).into_exception())
        })?;
        Ok(format_records(argument.as_path(), formats.costs.iter().map(build_format_record)))
    }
}

impl Job {
    fn run<T: Send>(&self, py: Python<'_>, task: impl FnOnce(&Generator) -> PyResult<T> + Send) -> PyResult<T> {
        self.runtime.get().run(py, task)
    }

    fn validate_single_size(&self) -> PyResult<()> {
        match self.config.size.len() {
            0 | 1 => Ok(()),
            count => Err(PyValueError::new_err(format!(
                "invalid size: got {count} sizes, and only `convert` takes several; pass a width and a height as a tuple"
            ))),
        }
    }
}

#[pymethods]
impl Report {
    /// The record, without the tilt: it is measured on a sample of the texels, only to detect an unsuitable strength.
    fn format_json(&self) -> String {
        let mut record = build_generation_record(&self.0, &Keywords);
        if let Some(members) = record.as_object_mut() {
            members.retain(|key, _| !["mean_z", "mean_tilt_degrees", "max_tilt_degrees"].contains(&key.as_str()));
        }
        record.to_string()
    }
}

fn add_report(results: Bound<'_, PyDict>, report: GenerationReport) -> MapResults<'_> {
    let warnings = list_warnings(&report).collect();
    (results, Report(report), warnings)
}

/// A JSON array. The records of a file start with its path.
fn format_records(path: Option<&Path>, records: impl Iterator<Item = Value>) -> String {
    let add_path = |record| match path {
        Some(path) => prepend_input(path, record),
        None => record,
    };
    records.map(add_path).collect::<Value>().to_string()
}
