//! Sends decoding and exports to the page's workers.

use std::path::Path;
use std::sync::Arc;
use std::task::Waker;

use anyhow::{Result, anyhow};
use normalsmith::Generator;
use normalsmith::io::{Decoded, ReadOptions};
use serde::de::DeserializeOwned;

use super::files::get_stored_file;
use super::host::{TaskWorker, convert_exception, get_host};
use super::protocol::{Envelope, ExportArguments, ExportResponse, Request};
use super::spawn_task;
use crate::platform::{BackgroundTask, ExportRequest, ExportResult};
use crate::state::Message;

/// Returns the response and its buffers. If the worker aborts, the error names `input`.
pub(super) async fn send_request<T: DeserializeOwned>(
    worker: TaskWorker,
    (request, envelope): (&Request, Envelope),
    input: &Path,
) -> Result<(T, Envelope)> {
    let response = worker.run_task(&envelope.into_js(request)).await;
    let response = response.map_err(|exception| anyhow!("{}: {}", input.display(), convert_exception(exception)))?;
    let envelope = Envelope::from_js(response);
    Ok((envelope.read_header::<Result<T, String>>().map_err(anyhow::Error::msg)?, envelope))
}

/// Decodes an image in a worker, and passes it to `finish`. An oversized image is rejected from its header.
pub fn decode_image<T: 'static>(
    path: &Path,
    options: ReadOptions,
    waker: &Waker,
    finish: impl FnOnce(Decoded) -> Result<T> + 'static,
) -> BackgroundTask<T> {
    let path = path.to_owned();
    spawn_task(waker, async move {
        let envelope = Envelope::new();
        let request = Request::Decode { file: envelope.add_file(path.clone(), &get_stored_file(&path)?), options };
        let ((image, metadata), envelope) = send_request(get_host().decoder(), (&request, envelope), &path).await?;
        let image = envelope.copy_image(&image).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        finish(Decoded { image, metadata })
    })
}

/// Generates the maps of `request` in a worker, which has its own generator, and downloads them.
pub fn export_maps(request: ExportRequest, _generator: &Arc<Generator>, waker: &Waker) -> BackgroundTask<ExportResult> {
    spawn_task(waker, async move {
        let ExportRequest { mut config, input, image, height_layer, metadata, range, .. } = request;
        let (host, envelope) = (get_host(), Envelope::new());
        if let Some(backend) = host.get_parameter("backend") {
            config.set_option("backend", backend)?;
        }
        config.height_layer.take_if(|_| height_layer.is_some());
        let add_linked_file = |path| get_stored_file(Path::new(&path)).map(|bytes| envelope.add_file(path, &bytes));
        let request = Request::Export(Box::new(ExportArguments {
            linked_files: config.list_linked_files().into_iter().map(add_linked_file).collect::<Result<_>>()?,
            config: serde_json::to_string(&config)?,
            range,
            input: input.clone(),
            image: envelope.add_image(&image),
            metadata,
            height_layer: height_layer.map(|layer| envelope.add_image(layer.image())),
        }));
        let (ExportResponse { files, notes, used_gpu }, envelope) =
            send_request(host.exporter(), (&request, envelope), &input).await?;
        for file in &files {
            host.downloads().add_file(&file.path.to_string_lossy(), &envelope.get_file(file));
        }
        let names = Vec::from_iter(files.iter().map(|file| file.path.to_string_lossy())).join(", ");
        let summary = format!("Downloading {names}, made on the {}", if used_gpu { "GPU" } else { "CPU" });
        Ok(ExportResult::Downloaded(match notes.is_empty() {
            true => Message::Success(summary),
            false => Message::Warning(format!("{summary}\n{}", notes.join("\n"))),
        }))
    })
}
