//! Options by name, and the generator that they select.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use normalsmith::config::ConfigLayer;
use normalsmith::{Generator, JobConfig, Options};
use serde_json::{Map, Value};

use crate::error::{Failure, NormalsmithStatus, Result, capture_failure, create_handle};
use crate::pointers::{borrow_os_str, borrow_str, require_pointer};

/// The options of a job. Their keys are the program's long options, with `_` or `-`.
pub struct NormalsmithOptions(JobConfig);

pub(crate) fn get_config(options: Option<&NormalsmithOptions>) -> &JobConfig {
    static DEFAULT_CONFIG: LazyLock<JobConfig> = LazyLock::new(JobConfig::default);
    options.map_or_else(|| &*DEFAULT_CONFIG, |options| &options.0)
}

/// Returns the live generator that has the device options of `config`, or creates it.
pub(crate) fn acquire_generator(config: &JobConfig) -> Result<Arc<Generator>> {
    static GENERATORS: Mutex<Vec<(Options, Weak<Generator>)>> = Mutex::new(Vec::new());
    let options = config.to_options();
    let options = Options { threads: options.get_thread_count().and_then(std::num::NonZero::new), ..options };
    let mut generators = GENERATORS.lock().unwrap_or_else(PoisonError::into_inner);
    generators.retain(|(_, generator)| generator.strong_count() > 0);
    let mut matches = generators.iter().filter(|(other, _)| *other == options);
    if let Some(generator) = matches.find_map(|(_, generator)| generator.upgrade()) {
        return Ok(generator);
    }
    let generator = Arc::new(Generator::new(&options)?);
    generators.push((options, Arc::downgrade(&generator)));
    Ok(generator)
}

/// Creates the default options.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_create_options(
    options: Option<&mut MaybeUninit<Option<Box<NormalsmithOptions>>>>,
) -> NormalsmithStatus {
    create_handle(options, "options", || Ok(NormalsmithOptions(JobConfig::default())))
}

/// Sets one option. `value` has the command line's syntax, as in "12", "1%" or "normal,ao". A switch is "true" or
/// "false", and NULL restores the default. A failure leaves the options unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_set_option(
    options: Option<&mut NormalsmithOptions>,
    key: *const c_char,
    value: *const c_char,
) -> NormalsmithStatus {
    capture_failure(|| {
        let (options, mut layer) = (require_pointer(options, "options")?, ConfigLayer::default());
        // SAFETY: the caller passes strings.
        let (key, value) =
            unsafe { (borrow_str(key, "key")?, (!value.is_null()).then(|| borrow_os_str(value, "value"))) };
        layer.insert_option(&key.replace('_', "-"), value.transpose()?)?;
        options.0.apply_layer(&layer);
        Ok(())
    })
}

/// Sets the options of a JSON object, such as {"strength": 12, "maps": ["normal", "ao"], "blur": null}. A failure
/// leaves the options unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_set_options_json(
    options: Option<&mut NormalsmithOptions>,
    json: *const c_char,
) -> NormalsmithStatus {
    capture_failure(|| {
        let options = require_pointer(options, "options")?;
        // SAFETY: the caller passes a string.
        let layer = parse_layer(unsafe { borrow_str(json, "json") }?).map_err(|error| Failure {
            status: NormalsmithStatus::NORMALSMITH_ERROR_OPTION,
            message: format!("invalid options: {error}"),
        })?;
        options.0.apply_layer(&layer);
        Ok(())
    })
}

fn parse_layer(json: &str) -> serde_json::Result<ConfigLayer> {
    let members: Map<String, Value> = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
    serde_json::from_value(members.into_iter().map(|(key, value)| (key.replace('_', "-"), value)).collect())
}

/// Frees the options. Jobs that were created from them stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_destroy_options(options: Option<Box<NormalsmithOptions>>) {
    drop(options);
}
