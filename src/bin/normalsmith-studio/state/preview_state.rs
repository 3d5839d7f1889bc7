//! Keeps the preview textures current on the window's device, without blocking the UI thread.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use normalsmith::engine::Pipelines;
use normalsmith::{Resolved, wgpu};

use super::preview_renderer::{PaneMaps, PreviewOutput, PreviewRenderer, PreviewRequest};
use super::{ColorTexture, PaneRequest, RenderCost, RevisionId, Studio, format_error};
use crate::platform::{self, BackgroundTask, Instant};

/// The longest time for which a render may block each frame of a drag.
const MAX_BLOCKING_TIME: Duration = Duration::from_millis(100);

/// Every public field describes the current image, or is empty.
pub struct PreviewState {
    /// The maps of the last successful render, for each pane of its request.
    pub panes: Vec<PaneMaps>,
    /// Changes whenever the texels of `panes` do.
    pub revision: u64,
    /// The colors of the input.
    pub source: Option<ColorTexture>,
    pub albedo: Option<ColorTexture>,
    /// The analysis of the current image.
    pub resolved: Option<Resolved>,
    /// The cost and duration of the last render that did any work.
    pub cost: Option<(RenderCost, Duration)>,
    /// The error of the last render, if it failed.
    pub error: Option<String>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    /// `None` before the first request, and while `render_task` owns it.
    renderer: Option<PreviewRenderer>,
    render_task: BackgroundTask<(PreviewRenderer, RevisionId, Result<PreviewOutput>)>,
    timing_task: BackgroundTask<(RenderCost, Duration)>,
    last_request: Option<PreviewRequest>,
    image_id: Option<RevisionId>,
}

impl PreviewState {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            panes: Vec::new(),
            revision: 0,
            source: None,
            albedo: None,
            resolved: None,
            cost: None,
            error: None,
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device, queue),
            renderer: None,
            render_task: BackgroundTask::default(),
            timing_task: BackgroundTask::default(),
            last_request: None,
            image_id: None,
        }
    }

    /// Whether a request is in progress.
    pub fn is_rendering(&self) -> bool {
        self.render_task.is_running()
    }

    /// Whether renders block the UI thread for so long that a drag should finish first.
    pub fn is_too_slow_for_drags(&self) -> bool {
        !platform::HAS_THREADS
            && matches!(self.cost, Some((RenderCost::Generator(time), _)) if time > MAX_BLOCKING_TIME)
    }

    /// Submits the commands of a finished request. Call it before drawing.
    pub fn poll(&mut self, studio: &Studio) {
        self.cost = self.timing_task.take_result().and_then(Result::ok).or(self.cost);
        let current_id = Some(studio.document.image_id);
        if std::mem::replace(&mut self.image_id, current_id) != current_id {
            (self.panes, self.source, self.resolved, self.error) = Default::default();
            self.last_request = None;
        }
        match self.render_task.take_result() {
            // Its recording is dropped, so the renderer's jobs are no longer valid.
            Some(Ok((_, image_id, _))) if Some(image_id) != current_id => {}
            Some(Ok((renderer, _, output))) => {
                (self.resolved, [self.source, self.albedo]) = (renderer.resolved(), renderer.get_color_textures());
                self.renderer = Some(renderer);
                self.error = output.map(|output| self.submit(output, studio)).err().map(|error| format_error(&error));
            }
            Some(Err(error)) => self.error = Some(format_error(&error)),
            None => {}
        }
    }

    /// Starts a render if the image or `panes` changed. Changes accumulate while a request is in progress.
    pub fn request_render(&mut self, studio: &Studio, panes: Result<Vec<PaneRequest>>) {
        if self.is_rendering() {
            return;
        }
        let panes = match panes {
            Ok(panes) => panes,
            Err(error) => return (self.error, self.last_request) = (Some(format_error(&error)), None),
        };
        let (image_id, image) = (studio.document.image_id, Arc::clone(&studio.document.image));
        let request = PreviewRequest { image_id, image, albedo: studio.job_state.albedo.content().cloned(), panes };
        if self.last_request.replace(request.clone()).as_ref() == Some(&request) {
            return;
        }
        let create_renderer =
            || PreviewRenderer::new(&self.device, &self.queue, self.pipelines.clone(), Arc::clone(&studio.generator));
        let mut renderer = self.renderer.take().unwrap_or_else(create_renderer);
        self.render_task.start(&studio.waker, move || {
            let output = renderer.render(&request);
            Ok((renderer, image_id, output))
        });
    }

    /// Runs on the UI thread, because the surface cannot be resized while another thread submits.
    fn submit(&mut self, PreviewOutput { panes, commands, cost }: PreviewOutput, studio: &Studio) {
        (self.panes, self.revision) = (panes, self.revision + 1);
        let start = Instant::now();
        let submission_index = self.queue.submit([commands]);
        match cost {
            RenderCost::Generator(time) => self.cost = Some((cost, time)),
            RenderCost::Gpu(work) if work.dispatches == 0 => {}
            RenderCost::Gpu(_) => {
                let (gpu, finish) = ((&self.device, &self.queue), move || (cost, start.elapsed()));
                self.timing_task = platform::await_submission(gpu, submission_index, &studio.waker, finish);
            }
        }
    }
}
