//! The program's main job, on files.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::path::PathBuf;

use normalsmith::batch::records::{build_task_record, prepend_input};
use normalsmith::batch::{Inputs, OptionKeys, convert_files};
use serde_json::json;

use crate::error::{Failure, NormalsmithStatus, Result, capture_failure};
use crate::options::{NormalsmithOptions, acquire_generator, get_config};
use crate::pointers::{borrow_array, borrow_os_str};
use crate::result::NormalsmithResult;

/// Reads files and directories, and writes their maps as the program does, with its overwrite policy. The option
/// `output` names the output file or directory. `options` and `result` may be NULL.
///
/// A failed input does not stop the others. The status is then that of the first, the message has a line for each, and
/// `result` is set nevertheless. Its report is an array with one object per input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_convert_files(
    options: Option<&NormalsmithOptions>,
    paths: *const *const c_char,
    path_count: usize,
    is_recursive: bool,
    result: Option<&mut MaybeUninit<Option<Box<NormalsmithResult>>>>,
) -> NormalsmithStatus {
    let result = result.map(|result| result.write(None));
    capture_failure(|| {
        // SAFETY: the caller passes an array of strings.
        let paths = unsafe {
            let paths = borrow_array(paths, path_count, "paths")?;
            paths.iter().map(|&path| borrow_os_str(path, "path").map(PathBuf::from)).collect::<Result<_>>()?
        };
        let (config, inputs) = (get_config(options), Inputs { paths, recursive: is_recursive, ..Inputs::default() });
        let tasks = convert_files(&*acquire_generator(config)?, config, &inputs)?;
        if tasks.is_empty() {
            let message = format!("no images to read in {:?}", inputs.paths);
            return Err(Failure { status: NormalsmithStatus::NORMALSMITH_ERROR_INPUT, message });
        }
        let tasks: Vec<_> = tasks.into_iter().map(|(input, outcome)| (input, outcome.map_err(Failure::from))).collect();
        if let Some(result) = result {
            let records = tasks.iter().map(|(input, outcome)| match outcome {
                Ok(report) => build_task_record(input, report, &OptionKeys),
                Err(failure) => prepend_input(input, json!({ "error": failure.message })),
            });
            let result = result.insert(Box::new(NormalsmithResult::from_json(&records.collect())));
            let reports =
                tasks.iter().filter_map(|(input, outcome)| Some((input, outcome.as_ref().ok()?.generation.as_ref()?)));
            reports.for_each(|(input, report)| result.add_warnings(&format!("{}: ", input.display()), report));
        }
        let join_messages =
            |first: Failure, next: Failure| Failure { message: first.message + "\n" + &next.message, ..first };
        tasks.into_iter().filter_map(|(_, outcome)| outcome.err()).reduce(join_messages).map_or(Ok(()), Err)
    })
}
