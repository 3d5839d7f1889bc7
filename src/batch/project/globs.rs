//! The globs of a rule, which match paths relative to the project file.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use crate::types::SettingError;

const SPECIAL_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];

/// Globs that ignore case. One without a slash also matches a file name at any depth, and one that matches a directory
/// matches the files below it. In `exclude`, so does the name of a directory at any depth.
#[derive(Debug, Clone, Default)]
pub(super) struct PathGlobs {
    /// Lowercase, with `/` as the separator.
    patterns: Vec<String>,
    set: GlobSet,
}

impl PathGlobs {
    pub fn new(option: &'static str, patterns: &[String]) -> Result<Self, SettingError> {
        let mut builder = GlobSet::builder();
        let mut add_pattern = |text: &String| {
            let create_error = |reason| SettingError::InvalidGlob { option, glob: text.clone(), reason };
            let pattern = text.replace('\\', "/").to_lowercase();
            if pattern.is_empty() || pattern.starts_with(['/', '!']) || pattern.contains(":/") {
                return Err(create_error("expected a path relative to the project file, without `!`".to_owned()));
            }
            let components = Vec::from_iter(pattern.split('/').filter(|component| !["", "."].contains(component)));
            let is_anchored = pattern.contains('/');
            let pattern = if components.is_empty() { "**".to_owned() } else { components.join("/") };
            // `art/*` does not descend, although it matches directories.
            let names_directory = !pattern.ends_with('*');
            let variants = [
                Some(pattern.clone()),
                names_directory.then(|| format!("{pattern}/**")),
                (!is_anchored).then(|| format!("**/{pattern}")),
                (option == "exclude" && components.len() == 1 && !text.starts_with("./") && names_directory)
                    .then(|| format!("**/{pattern}/**")),
            ];
            for variant in variants.into_iter().flatten() {
                let glob = GlobBuilder::new(&variant).literal_separator(true).build();
                builder.add(glob.map_err(|error| create_error(error.kind().to_string()))?);
            }
            Ok(if is_anchored { format!("./{pattern}") } else { pattern })
        };
        let patterns = patterns.iter().map(&mut add_pattern).collect::<Result<Vec<_>, _>>()?;
        let set = builder.build().map_err(|error| SettingError::InvalidGlob {
            option,
            glob: patterns.join(", "),
            reason: error.to_string(),
        })?;
        Ok(Self { patterns, set })
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn is_match(&self, key: &str) -> bool {
        !self.is_empty() && self.set.is_match(key.to_lowercase())
    }

    /// Whether a glob is the plain path or name of this file.
    pub fn is_named(&self, key: &str) -> bool {
        let key = format!("./{}", key.to_lowercase());
        self.patterns.iter().any(|pattern| Path::new(&key).ends_with(pattern))
    }

    /// For each glob, the lowercase path that all its matches start with. `root` is the project's directory.
    pub fn iter_prefixes(&self, root: &Path) -> impl Iterator<Item = String> {
        self.patterns.iter().map(|pattern| match pattern.strip_prefix("./") {
            Some(path) => {
                Vec::from_iter(path.split('/').take_while(|name| !name.contains(SPECIAL_CHARACTERS))).join("/")
            }
            None if root.join(pattern).is_dir() => pattern.clone(),
            None => String::new(),
        })
    }
}
