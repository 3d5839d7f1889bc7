//! The state that persists between runs: the open images, and the options of the recent ones.

use std::path::{Path, PathBuf};
use std::task::Waker;

use anyhow::{Result, anyhow};
use normalsmith::config::JobConfig;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::platform::{self, BackgroundTask};

/// A later format has another file name too, so that releases never overwrite each other's state.
const FILE_NAME: &str = "studio-v1.json";
const VERSION: u64 = 1;
/// The number of images whose options are retained.
const MAX_RECENT_COUNT: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecentImage {
    pub path: PathBuf,
    pub options: JobConfig,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Session {
    /// In the order of their tabs.
    pub open_paths: Vec<PathBuf>,
    /// The most recently active one first.
    pub recent_images: Vec<RecentImage>,
    pub project_path: Option<PathBuf>,
}

impl Session {
    pub fn find_options(&self, path: &Path) -> Option<&JobConfig> {
        self.recent_images.iter().find(|image| image.path == path).map(|image| &image.options)
    }

    /// Moves `images` to the front of the recent ones.
    pub fn promote_images(&mut self, images: Vec<RecentImage>) {
        self.recent_images.retain(|recent| images.iter().all(|image| image.path != recent.path));
        self.recent_images.splice(..0, images);
        self.recent_images.truncate(MAX_RECENT_COUNT);
    }

    /// Returns the valid entries of `bytes`, and whether all were valid.
    fn parse(bytes: &[u8]) -> (Self, bool) {
        let root: Value = serde_json::from_slice(bytes).unwrap_or_default();
        let (Some(VERSION), Some(open), Some(recent)) =
            (root["version"].as_u64(), root["open"].as_array(), root["recent"].as_array())
        else {
            return (Self::default(), false);
        };
        let session = Self {
            open_paths: open.iter().filter_map(|path| Some(path.as_str()?.into())).collect(),
            recent_images: recent.iter().filter_map(|image| RecentImage::deserialize(image).ok()).collect(),
            project_path: root["project"].as_str().map(PathBuf::from),
        };
        let is_intact = (session.open_paths.len(), session.recent_images.len()) == (open.len(), recent.len());
        (session, is_intact)
    }

    /// Omits each entry that has a path which is not Unicode.
    fn format(&self) -> String {
        let open = Vec::from_iter(self.open_paths.iter().filter_map(|path| path.to_str()));
        let recent = Vec::from_iter(self.recent_images.iter().filter_map(|image| serde_json::to_value(image).ok()));
        let project = self.project_path.as_deref().and_then(Path::to_str);
        format!("{:#}\n", serde_json::json!({ "version": VERSION, "open": open, "project": project, "recent": recent }))
    }
}

/// Reads and writes the session's file.
#[derive(Default)]
pub struct SessionStore {
    /// `None`: nothing persists.
    path: Option<PathBuf>,
    stored_session: Session,
    write_task: BackgroundTask<()>,
}

/// Returns the valid entries of the file. If any is invalid, it first copies the file, and also returns a warning.
fn read_session(path: &Path) -> Result<(Session, Option<String>)> {
    let Some(bytes) = platform::read_file(path)? else { return Ok(Default::default()) };
    let (session, is_intact) = Session::parse(&bytes);
    if is_intact {
        return Ok((session, None));
    }
    let backup_path = path.with_added_extension("damaged");
    platform::write_file(&backup_path, &bytes)?;
    platform::write_file(path, session.format().as_bytes())?;
    Ok((session, Some(format!("The stored session is damaged. A copy of it is in {}", backup_path.display()))))
}

impl SessionStore {
    /// Reads the session in `directory`. It never fails, but may return a warning.
    pub fn open(directory: Option<&Path>) -> (Self, Session, Option<String>) {
        let path = directory.map(|directory| directory.join(FILE_NAME));
        match path.as_deref().map(read_session).transpose().map(Option::unwrap_or_default) {
            Ok((session, warning)) => {
                (Self { path, stored_session: session.clone(), ..Self::default() }, session, warning)
            }
            Err(error) => (Self::default(), Session::default(), Some(format!("The session is not stored: {error}"))),
        }
    }

    pub fn is_writing(&self) -> bool {
        self.write_task.is_running()
    }

    /// Writes `session` in the background if it changed. After the first error nothing more is written.
    pub fn poll(&mut self, session: &Session, waker: &Waker) -> Result<()> {
        if let Some(Err(error)) = self.write_task.take_result() {
            self.path = None;
            return Err(anyhow!("The session is not stored: {error}"));
        }
        let Some(path) = self.path.clone().filter(|_| !self.is_writing() && *session != self.stored_session) else {
            return Ok(());
        };
        let previous_images = std::mem::replace(&mut self.stored_session, session.clone()).recent_images;
        let session = session.clone();
        self.write_task.start(waker, move || {
            // Another window may have written the file, so only the entries that changed in this one replace its own.
            let mut merged = Session { recent_images: read_session(&path)?.0.recent_images, ..session.clone() };
            let images = session.recent_images.into_iter().map(|mut image| {
                if let Some(options) = merged.find_options(&image.path).filter(|_| previous_images.contains(&image)) {
                    image.options = options.clone();
                }
                image
            });
            merged.promote_images(images.collect());
            platform::write_file(&path, merged.format().as_bytes())
        });
        Ok(())
    }
}
