//! Groups the files of a directory into materials, and selects the best source for each map.

mod grouping;
mod names;
mod supplied;

use std::collections::BTreeMap;
use std::path::Path;

pub(super) use grouping::group_files;
use grouping::{Material, parse_path};
use names::Role;
pub use supplied::{SuppliedMap, SuppliedTexture};

use super::selection::{self, Entry, OutputPath};
use super::{InputFile, Job, Outputs, SkipReason, SkippedFiles};
use crate::io::Provenance;
use crate::settings::{Map, Settings, green_from_name};
use crate::types::Result;

/// The sources of the surface, the best first. Only a normal map has the true slopes.
const SURFACE_ROLES: [Role; 5] = [Role::Normal, Role::Height, Role::Bump, Role::Color, Role::Unnamed];
/// The sources of the height map.
const HEIGHT_ROLES: [Role; 5] = [Role::Height, Role::Normal, Role::Bump, Role::Color, Role::Unnamed];
/// The sources of each map that a file can supply.
const SUPPLIED_ROLES: [(Map, SuppliedMap, &[Role]); 3] = [
    (Map::Occlusion, SuppliedMap::Occlusion, &[Role::Occlusion, Role::Orm]),
    (Map::Roughness, SuppliedMap::Roughness, &[Role::Roughness, Role::Orm, Role::RoughnessMetallic, Role::Smoothness]),
    (Map::Metallic, SuppliedMap::Metallic, &[Role::Metallic, Role::Orm, Role::RoughnessMetallic]),
];

fn get_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The file that the outputs of the material `name` are named after, as if it were beside `file`.
fn create_virtual_input(file: &InputFile, name: &str) -> InputFile {
    let path = file.path.with_file_name(name).with_added_extension(file.path.extension().unwrap_or_default());
    InputFile { path, scan_root: file.scan_root.clone() }
}

/// As [`selection::remove_previous_outputs`], where outputs are named after a material. Listed files are removed too,
/// because they would otherwise outrank the sources that they were generated from.
pub(super) fn remove_previous_outputs(
    entries: &mut Vec<Entry>,
    mut other_sources: Vec<InputFile>,
    job: &Job,
    skipped: &mut SkippedFiles,
) {
    for entry in entries.iter_mut() {
        entry.is_listed = false;
        if job.read_provenance(&entry.input.path) != Provenance::Generated {
            other_sources.push(create_virtual_input(&entry.input, &parse_path(&entry.input.path, None).material));
        }
    }
    selection::remove_previous_outputs(entries, &other_sources, job, skipped);
}

/// Gives each output of a material to the entry that is its best source. The other entries get a skip reason.
pub(super) fn assign_maps(
    entries: &mut [Entry],
    job: &Job,
    outputs: &Outputs,
    project_root: Option<&Path>,
) -> Result<()> {
    let files = entries.iter().enumerate().filter(|(_, entry)| entry.skip_reason.is_none());
    for material in group_files(files.map(|(index, entry)| (index, &*entry.input.path)), project_root) {
        let [surface, height] = [SURFACE_ROLES, HEIGHT_ROLES].map(|roles| {
            let file = material.select_file(&roles, entries, &job.settings);
            file.map(|(index, _)| index).filter(|_| material.rendered_name.is_none())
        });
        for &(index, _) in &material.files {
            let is_source_of = |map| Some(index) == if map == Map::Height { height } else { surface };
            let input = create_virtual_input(&entries[index].input, &material.name);
            entries[index].outputs = OutputPath::derive_all(&input, job, outputs, is_source_of)?;
            if entries[index].outputs.is_empty() {
                let name = material.rendered_name.clone().or(surface.map(|_| material.name.clone()));
                entries[index].skip_reason = Some(name.map_or(SkipReason::OtherMap, SkipReason::PartOfMaterial));
            } else if Some(index) == surface {
                entries[index].supplied_textures = material.list_supplied_textures(entries, &job.settings);
            }
        }
    }
    Ok(())
}

impl Material {
    /// The file with the first of `roles`. Of several, it prefers no JPEG, and then the output's green.
    fn select_file(&self, roles: &[Role], entries: &[Entry], settings: &Settings) -> Option<(usize, Role)> {
        let compute_rank = |&(index, role): &(usize, Role)| {
            let path = &entries[index].input.path;
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            let has_other_green = green_from_name(&get_stem(path)) != Some(settings.green);
            (
                roles.iter().position(|&other| other == role),
                extension == "jpg" || extension == "jpeg",
                has_other_green,
                path,
            )
        };
        self.files.iter().copied().filter(|(_, role)| roles.contains(role)).min_by_key(compute_rank)
    }

    fn list_supplied_textures(&self, entries: &[Entry], settings: &Settings) -> Vec<SuppliedTexture> {
        let mut maps_by_index = BTreeMap::<_, Vec<_>>::new();
        for (_, map, roles) in SUPPLIED_ROLES.into_iter().filter(|&(map, ..)| settings.uses_map(map)) {
            if let Some((index, role)) = self.select_file(roles, entries, settings) {
                maps_by_index.entry(index).or_default().push(if role == Role::Smoothness {
                    SuppliedMap::Smoothness
                } else {
                    map
                });
            }
        }
        maps_by_index
            .into_iter()
            .map(|(index, maps)| SuppliedTexture { path: entries[index].input.path.clone(), maps })
            .collect()
    }
}
