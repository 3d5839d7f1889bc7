//! Generates maps into memory that the caller owns.

use super::outputs::{MapTextures, allocate_texture, create_level_sinks, validate_memory};
use super::{Generator, Maps};
use crate::graph::Sink;
use crate::planner::{Plan, validate_output_size};
use crate::settings::{CellGrid, Map, Resolved, Settings};
use crate::types::{Format, ImageError, ImageView, Level, Result, Size, Span, Texture};

/// The storage of one generated map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapLayout {
    /// The map.
    pub map: Map,
    /// The format of every level.
    pub format: Format,
    /// The size of the base level.
    pub size: Size,
    /// The number of mipmap levels, including the base level.
    pub level_count: u32,
}

/// The caller's memory for one map. Its format, size and level count must be those of the map's [`MapLayout`].
#[derive(Debug)]
pub struct MapBuffer<'a> {
    /// The map to write.
    pub map: Map,
    /// The format of every level.
    pub format: Format,
    /// The size of the base level.
    pub size: Size,
    /// The base level, followed by any mipmap levels.
    pub levels: Vec<LevelBuffer<'a>>,
}

/// The caller's memory for one mipmap level, at any alignment. The bytes between rows are left unchanged.
#[derive(Debug)]
pub struct LevelBuffer<'a> {
    /// The distance between rows of texels or blocks, in bytes.
    pub stride: usize,
    /// Starts at the top row. The last row needs no padding.
    pub bytes: &'a mut [u8],
}

impl Generator {
    /// The layout of each map that [`Self::generate`] returns. It analyzes the image, and generates nothing.
    pub fn describe_maps<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Vec<MapLayout>> {
        let image = image.into();
        let resolved = Resolved { size: image.size(), ..self.resolve(image, settings)? };
        let plan = if CellGrid::new(image.size(), settings)?.is_some() {
            Plan::new_storage_plan(settings, &resolved)?
        } else {
            validate_output_size(settings, &resolved)?;
            Plan::new(settings, &resolved)?
        };
        Ok(iter_layouts(&plan).collect())
    }

    /// Like [`Self::generate`], but writes each map that has a buffer there. The levels of its returned texture have
    /// their sizes, and no bytes. If a buffer does not match its map, nothing is written.
    pub fn generate_into<'a>(
        &self,
        image: impl Into<ImageView<'a>>,
        settings: &Settings,
        buffers: &mut [MapBuffer],
    ) -> Result<Maps> {
        let image = image.into();
        self.run_on_pool(|| self.generate_maps(image, settings, OutputMemory { textures: Vec::new(), buffers }))
    }
}

fn iter_layouts(plan: &Plan) -> impl Iterator<Item = MapLayout> {
    plan.maps.iter().map(|output| MapLayout {
        map: output.map,
        format: output.format,
        size: output.size,
        level_count: output.levels.len() as u32,
    })
}

/// The memory that receives the maps of one job.
#[derive(Default)]
pub(super) struct OutputMemory<'a, 'b> {
    /// The textures to reuse, and after [`Self::allocate`] one for each map of the plan.
    pub textures: MapTextures,
    pub buffers: &'a mut [MapBuffer<'b>],
}

impl OutputMemory<'_, '_> {
    /// Validates the buffers, and allocates the maps that have none.
    pub fn allocate(&mut self, plan: &Plan) -> Result<()> {
        for (index, buffer) in self.buffers.iter().enumerate() {
            let is_duplicate = self.buffers[..index].iter().any(|other| other.map == buffer.map);
            let layout = iter_layouts(plan).find(|layout| layout.map == buffer.map).filter(|_| !is_duplicate);
            buffer.validate(layout.ok_or(ImageError::UnexpectedBuffer { map: buffer.map.name(), is_duplicate })?)?;
        }
        validate_memory(plan)?;
        let mut reusable = std::mem::take(&mut self.textures);
        let create_texture = |MapLayout { map, format, size, level_count }| {
            if !self.buffers.iter().any(|buffer| buffer.map == map) {
                return (map, allocate_texture(format, size, level_count, &mut reusable));
            }
            let levels = (0..level_count).map(|index| Level { size: size.get_mip_size(index), bytes: Vec::new() });
            (map, Texture { format, levels: levels.collect() })
        };
        self.textures = iter_layouts(plan).map(create_texture).collect();
        Ok(())
    }

    /// Creates a sink for every level of every map, in the plan's order.
    pub fn create_sinks(&mut self, plan: &Plan) -> Vec<Sink<'_>> {
        let (mut buffers, mut sinks) = (Vec::from_iter(self.buffers.iter_mut()), Vec::new());
        for (output, (_, texture)) in plan.maps.iter().zip(&mut self.textures) {
            let Some(index) = buffers.iter().position(|buffer| buffer.map == output.map) else {
                sinks.extend(create_level_sinks(plan, &output.levels, texture));
                continue;
            };
            for (&plane, LevelBuffer { stride, bytes }) in
                output.levels.iter().zip(&mut buffers.swap_remove(index).levels)
            {
                let (size, texel_bytes) = (plan.program.get_descriptor(plane).size, output.format.element_bytes());
                // The stride of a single row is not bounded by the buffer's length.
                let stride = bytes.len().min(*stride);
                sinks.push(Sink { plane, spans: Span::from_rect(size.into()), texel_bytes, stride, bytes });
            }
        }
        sinks
    }
}

impl MapBuffer<'_> {
    fn validate(&self, expected: MapLayout) -> Result<(), ImageError> {
        let actual = (self.format, self.size, self.levels.len());
        let expected = (expected.format, expected.size, expected.level_count as usize);
        if actual != expected {
            return Err(ImageError::BufferMismatch { map: self.map.name(), expected, actual });
        }
        (0..).zip(&self.levels).try_for_each(|(index, level)| {
            let size = self.size.get_mip_size(index);
            self.format.validate_rows(size, level.stride, level.bytes.len())
        })
    }
}
