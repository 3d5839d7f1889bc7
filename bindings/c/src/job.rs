//! Jobs on inputs in memory.

use std::mem::MaybeUninit;
use std::sync::Arc;

use normalsmith::Generator;
use normalsmith::batch::records::build_layer_record;
use normalsmith::batch::{Import, MemoryInput, MemoryJob};

use crate::error::{HandleOutput, NormalsmithStatus, Result, capture_failure, create_handle};
use crate::input::{BorrowedInput, NormalsmithInput};
use crate::options::{NormalsmithOptions, acquire_generator, get_config};
use crate::pointers::{borrow_array, require_pointer};
use crate::result::NormalsmithResult;
use crate::surface::{NormalsmithSurface, OutputBuffers};

/// Validated options, which run on any number of inputs. Jobs that exist at the same time and have the same device
/// options share one GPU device and one thread pool.
pub struct NormalsmithJob {
    job: MemoryJob,
    generator: Arc<Generator>,
}

/// Creates a job. NULL `options` are the defaults.
///
/// It loads the images that `blend`, `metallic`, `roughness_base` and `pack` name. A name refers to the one of
/// `linked_inputs` that has it, and otherwise to a file. `linked_inputs` may be NULL if `linked_input_count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_create_job(
    options: Option<&NormalsmithOptions>,
    linked_inputs: *const NormalsmithInput,
    linked_input_count: usize,
    job: Option<&mut MaybeUninit<Option<Box<NormalsmithJob>>>>,
) -> NormalsmithStatus {
    create_handle(job, "job", || {
        // SAFETY: the caller passes an array of valid inputs.
        let inputs: Vec<_> = unsafe {
            let inputs = borrow_array(linked_inputs, linked_input_count, "linked_inputs")?;
            inputs.iter().map(|input| BorrowedInput::new(Some(input))).collect::<Result<_>>()?
        };
        let inputs: Vec<_> = inputs.iter().map(BorrowedInput::to_memory_input).collect::<Result<_>>()?;
        let config = get_config(options);
        Ok(NormalsmithJob {
            job: MemoryJob::with_linked_inputs(config, &inputs)?,
            generator: acquire_generator(config)?,
        })
    })
}

/// Frees the job. Its results stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_destroy_job(job: Option<Box<NormalsmithJob>>) {
    // Destroying a lost GPU device can panic.
    capture_failure(|| {
        drop(job);
        Ok(())
    });
}

/// The pointers of `input` must be null or valid.
unsafe fn run_job(
    job: Option<&NormalsmithJob>,
    input: Option<&NormalsmithInput>,
    result: HandleOutput<NormalsmithResult>,
    run: impl FnOnce(&MemoryJob, &Generator, MemoryInput) -> Result<NormalsmithResult>,
) -> NormalsmithStatus {
    create_handle(result, "result", || {
        let NormalsmithJob { job, generator } = require_pointer(job, "job")?;
        // SAFETY: the caller guarantees it.
        run(job, generator, unsafe { BorrowedInput::new(input) }?.to_memory_input()?)
    })
}

/// Generates the maps, as the surfaces of `result`. They have the formats that the program stores in the file format
/// `ext`: RGB_U8 normals by default, and BC5 with mipmaps for "dds" or "ktx2".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_generate_maps(
    job: Option<&NormalsmithJob>,
    input: Option<&NormalsmithInput>,
    result: Option<&mut MaybeUninit<Option<Box<NormalsmithResult>>>>,
) -> NormalsmithStatus {
    // SAFETY: the caller passes a valid input.
    unsafe {
        run_job(job, input, result, |job, generator, input| {
            Ok(NormalsmithResult::from_maps(job.generate(generator, input)?))
        })
    }
}

/// Analyzes the input, and returns the surfaces that normalsmith_generate_maps would, with NULL `data`. Fails if there
/// are several sizes or layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_describe_maps(
    job: Option<&NormalsmithJob>,
    input: Option<&NormalsmithInput>,
    result: Option<&mut MaybeUninit<Option<Box<NormalsmithResult>>>>,
) -> NormalsmithStatus {
    // SAFETY: the caller passes a valid input.
    unsafe {
        run_job(job, input, result, |job, generator, input| {
            Ok(NormalsmithResult::from_layouts(&job.describe_maps(generator, input)?))
        })
    }
}

/// Generates maps directly into the caller's buffers, and leaves the padding between rows unchanged.
///
/// `surfaces` lists every level of a map in order, with the format and the size that normalsmith_describe_maps
/// returns. No two buffers may overlap, including the input's. If a surface is invalid, nothing is written.
/// `result` may be NULL. It has the warnings, the report, and the maps that `surfaces` omits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_generate_maps_into(
    job: Option<&NormalsmithJob>,
    input: Option<&NormalsmithInput>,
    surfaces: *const NormalsmithSurface,
    surface_count: usize,
    result: Option<&mut MaybeUninit<Option<Box<NormalsmithResult>>>>,
) -> NormalsmithStatus {
    let result = result.map(|result| result.write(None));
    capture_failure(|| {
        let NormalsmithJob { job, generator } = require_pointer(job, "job")?;
        // SAFETY: the caller passes a valid input.
        let input = unsafe { BorrowedInput::new(input) }?;
        // SAFETY: the caller passes an array of valid surfaces, and does not access them during the call.
        let mut buffers = unsafe {
            OutputBuffers::new(borrow_array(surfaces, surface_count, "surfaces")?, input.compute_address_range())
        }?;
        let maps = job.generate_into(generator, input.to_memory_input()?, &mut buffers.maps)?;
        buffers.apply_row_order();
        if let Some(result) = result {
            *result = Some(Box::new(NormalsmithResult::from_maps(maps)));
        }
        Ok(())
    })
}

/// Generates the maps, and encodes them as the files of `result`, with the program's names and bytes. It writes no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_encode_files(
    job: Option<&NormalsmithJob>,
    input: Option<&NormalsmithInput>,
    result: Option<&mut MaybeUninit<Option<Box<NormalsmithResult>>>>,
) -> NormalsmithStatus {
    // SAFETY: the caller passes a valid input.
    unsafe {
        run_job(job, input, result, |job, generator, input| {
            Ok(NormalsmithResult::from_files(job.encode(generator, input)?))
        })
    }
}

/// Identifies the input, as `normalsmith inspect` does. The report is an array with one object per layer. Of `options`,
/// which may be NULL, those for decoding and for the device apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn normalsmith_inspect_input(
    options: Option<&NormalsmithOptions>,
    input: Option<&NormalsmithInput>,
    result: Option<&mut MaybeUninit<Option<Box<NormalsmithResult>>>>,
) -> NormalsmithStatus {
    create_handle(result, "result", || {
        // SAFETY: the caller passes a valid input.
        let (config, input) = (get_config(options), unsafe { BorrowedInput::new(input) }?);
        let (shape, layers) =
            Import::from_config(config).inspect(&*acquire_generator(config)?, input.to_memory_input()?)?;
        let records = layers.iter().enumerate().map(|(index, layer)| build_layer_record(layer, shape, index));
        Ok(NormalsmithResult::from_json(&records.collect()))
    })
}
