//! Decides which files of a directory belong to one material.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::names::{ParsedName, Role};
use super::{SURFACE_ROLES, get_stem};
use crate::batch::file_identity::canonicalize_path;

/// A directory, and a lowercase name.
type MaterialKey = (PathBuf, String);

pub(in crate::batch) struct Material {
    pub name: String,
    /// Each with the index that it was given.
    pub files: Vec<(usize, Role)>,
    /// The name of the material that this lone picture is a render of.
    pub rendered_name: Option<String>,
}

/// A stem that is only a role, such as `albedo`, takes the name of its directory, unless that is `project_root`, whose
/// name differs between checkouts.
pub(super) fn parse_path(path: &Path, project_root: Option<&Path>) -> ParsedName {
    let mut name = ParsedName::from_stem(&get_stem(path));
    if name.material.is_empty() {
        let directory = canonicalize_path(&path.with_file_name("."));
        let directory_name = directory.file_name().filter(|_| path.parent() != project_root);
        name.material = directory_name.map_or("material".into(), |name| name.to_string_lossy()).into_owned();
    }
    name
}

fn create_key(path: &Path, name: &str) -> MaterialKey {
    (path.parent().unwrap_or(Path::new("")).to_owned(), name.to_lowercase())
}

pub(in crate::batch) fn group_files<'a>(
    files: impl Iterator<Item = (usize, &'a Path)>,
    project_root: Option<&Path>,
) -> Vec<Material> {
    let names = Vec::from_iter(files.map(|(index, path)| (index, path, parse_path(path, project_root))));
    let mut names_by_key = HashMap::<_, Vec<_>>::new();
    names
        .iter()
        .for_each(|(_, path, name)| names_by_key.entry(create_key(path, &name.material)).or_default().push(name));
    let has_file = |path, material: &str, is_match: &dyn Fn(&ParsedName) -> bool| {
        names_by_key.get(&create_key(path, material)).is_some_and(|names| names.iter().any(|name| is_match(name)))
    };

    let mut materials = BTreeMap::new();
    for &(index, path, ref parsed) in &names {
        let confirms = |other: &ParsedName| {
            !other.is_ambiguous
                || other.role != parsed.role
                    && [other.role, parsed.role].iter().any(|role| SURFACE_ROLES.contains(role))
        };
        let has_other_map = |material: &str| has_file(path, material, &|other| other.role != Role::Color);
        let (name, role) = match &parsed.variant_of {
            Some(material) if has_other_map(material) && !has_other_map(&parsed.material) => {
                (material.clone(), parsed.role)
            }
            _ if has_file(path, &parsed.material, &confirms) => (parsed.material.clone(), parsed.role),
            _ => (get_stem(path), ParsedName::from_unnamed(&get_stem(path)).role),
        };
        let material = materials.entry(create_key(path, &name));
        material.or_insert(Material { name, files: Vec::new(), rendered_name: None }).files.push((index, role));
    }
    let rendered_names = Vec::from_iter(materials.keys().map(|key| find_rendered_name(&materials, key)));
    materials
        .into_values()
        .zip(rendered_names)
        .map(|(material, rendered_name)| Material { rendered_name, ..material })
        .collect()
}

/// ambientCG puts `Rock.png` beside `Rock_2K-JPG_Color.jpg`.
fn find_rendered_name(
    materials: &BTreeMap<MaterialKey, Material>,
    key @ (directory, name): &MaterialKey,
) -> Option<String> {
    let prefix = format!("{name}_");
    let ((other_directory, other_name), other) = materials.range((directory.clone(), prefix.clone())..).next()?;
    let (resolution, format) = other_name.strip_prefix(&prefix)?.split_once("k-")?;
    let is_download = resolution.parse::<u8>().is_ok() && ["jpg", "png"].contains(&format);
    let is_lone_picture = matches!(materials[key].files[..], [(_, Role::Unnamed)]);
    (is_download && is_lone_picture && other_directory == directory).then(|| other.name.clone())
}
