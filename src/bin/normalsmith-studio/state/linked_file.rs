//! A file that an option references, such as a detail map, reloaded when it changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Waker;

use anyhow::Result;
use normalsmith::batch::Import;
use normalsmith::io::{Decoded, ReadOptions};
use normalsmith::{Albedo, Blend, Image, Input};

use crate::platform::{self, BackgroundTask, FileWatcher};

/// The decoded content of a linked file.
pub trait LinkedContent: Sized + Send + 'static {
    /// As [`ReadOptions::unpremultiply`].
    const UNPREMULTIPLY: bool = false;

    /// `input` describes the encoding of a detail map. Other content ignores it.
    fn from_decoded(path: &Path, decoded: Decoded, input: Input) -> Result<Self>;
}

impl LinkedContent for Blend {
    const UNPREMULTIPLY: bool = true;

    fn from_decoded(path: &Path, Decoded { image, metadata }: Decoded, input: Input) -> Result<Self> {
        Ok(Self::new(image, Input { hints: metadata.hints(path), ..input })?)
    }
}

impl LinkedContent for Albedo {
    fn from_decoded(_: &Path, decoded: Decoded, _: Input) -> Result<Self> {
        Ok(Self::new(Arc::new(decoded.image), None)?)
    }
}

impl LinkedContent for Arc<Image> {
    fn from_decoded(_: &Path, decoded: Decoded, _: Input) -> Result<Self> {
        Ok(Self::new(decoded.image))
    }
}

/// The result of the latest load of a file.
pub struct LinkedFile<T> {
    /// The arguments of the last call to [`Self::poll`], and the watcher of that path.
    last_request: Option<((PathBuf, ReadOptions, Input), FileWatcher)>,
    load_task: BackgroundTask<T>,
    load_result: Option<Result<T>>,
}

impl<T> Default for LinkedFile<T> {
    fn default() -> Self {
        Self { last_request: None, load_task: BackgroundTask::default(), load_result: None }
    }
}

impl<T: LinkedContent> LinkedFile<T> {
    /// Starts a load if the arguments or the file changed, and collects a finished load.
    pub fn poll(&mut self, path: Option<&Path>, import: &Import, input: Input, waker: &Waker) {
        let Some(path) = path else { return *self = Self::default() };
        let read = ReadOptions { unpremultiply: T::UNPREMULTIPLY, ..import.get_linked_read_options() };
        let request = (path.to_owned(), read, input);
        if self
            .last_request
            .as_ref()
            .is_none_or(|(last_request, watcher)| *last_request != request || watcher.take_change())
        {
            self.last_request = Some((request.clone(), FileWatcher::new(&request.0, waker)));
            self.load_task =
                platform::decode_image(path, read, waker, move |decoded| T::from_decoded(&request.0, decoded, input));
        }
        if let Some(load_result) = self.load_task.take_result() {
            self.load_result = Some(load_result);
        }
    }

    pub fn is_loading(&self) -> bool {
        self.load_task.is_running()
    }

    pub fn content(&self) -> Option<&T> {
        self.load_result.as_ref()?.as_ref().ok()
    }

    pub fn error(&self) -> Option<&anyhow::Error> {
        self.load_result.as_ref()?.as_ref().err()
    }
}
