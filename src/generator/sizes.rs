//! Generates the maps of one image at several sizes, and validates the sizes of a tile set.

use super::{Generator, Maps, OutputMemory, TileSet};
use crate::planner::{Plan, find_exact_mip_level, validate_output_size};
use crate::settings::{CellGrid, OutputSize, Settings, Storage};
use crate::types::{ImageView, InputError, Result};

impl Generator {
    /// Generates the maps once for each of `sizes`, which replace [`Storage::size`]. The results equal those of
    /// [`Self::generate`], but unless the image is an atlas, it is analyzed and its surface is computed only once.
    pub fn generate_sizes<'a>(
        &self,
        image: impl Into<ImageView<'a>>,
        settings: &Settings,
        sizes: &[Option<OutputSize>],
    ) -> Result<Vec<Maps>> {
        let image = image.into();
        // Validated first, so that no work precedes the error.
        sizes.iter().flatten().try_for_each(|size| size.validate(Some(image.size())))?;
        let with_size = |&size| Settings { storage: Storage { size, ..settings.storage }, ..settings.clone() };
        let variants: Vec<_> = sizes.iter().map(with_size).collect();
        let generate_separately = || variants.iter().map(|settings| self.generate(image, settings)).collect();
        if variants.len() < 2 || CellGrid::new(image.size(), settings)?.is_some() {
            return generate_separately();
        }
        let resolved = self.resolve(image, &variants[0])?;
        let mut plans = variants.iter().map(|settings| {
            validate_output_size(settings, &resolved)?;
            Plan::new(settings, &resolved)
        });
        let mut plan = plans.next().expect("there are several sizes")?;
        let map_count = plan.maps.len();
        for other in plans {
            if !plan.merge_maps(&other?) {
                return generate_separately();
            }
        }
        let mut maps = self.run_on_pool(|| self.run_plan(image, resolved, plan, OutputMemory::default()))?;
        let mut textures = std::mem::take(&mut maps.textures).into_iter();
        Ok(sizes
            .iter()
            .map(|_| Maps { textures: textures.by_ref().take(map_count).collect(), ..maps.clone() })
            .collect())
    }
}

/// Fails unless resizing each tile of `set` separately equals resizing the whole surface.
pub(super) fn validate_tile_sizes(set: &TileSet, storage: &Storage) -> Result<()> {
    let find_level = |tile_size| find_exact_mip_level(tile_size, storage.compute_requested_size(tile_size));
    let (overlap, first_level) = (set.overlap(), find_level(set.rects()[0].size));
    let is_seamless =
        |level: Option<u32>| level == first_level && level.is_some_and(|level| level == 0 || overlap == 0);
    match set.rects().iter().map(|rect| rect.size).find(|&tile_size| !is_seamless(find_level(tile_size))) {
        Some(tile_size) => {
            let output_size = storage.compute_requested_size(tile_size);
            Err(InputError::TileSetResize { tile_size, output_size, overlap }.into())
        }
        None => Ok(()),
    }
}
