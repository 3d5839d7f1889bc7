//! The assembly of chunks into an image, in parallel bands of one strip or one row of tiles.

use std::iter;
use std::sync::Arc;

use rayon::prelude::*;

use super::chunk_grid::ChunkGrid;
use super::samples::{HeightRange, SampleModel};
use crate::io::FileErrorKind;
use crate::io::decode_buffer::{DecodeBuffer, reserve_scratch};
use crate::io::input_stream::{InputStream, Source};

/// The minimum output per task, which amortizes its buffers.
const MIN_TASK_BYTES: usize = 1 << 19;

/// Decodes all samples into `buffer`, and returns the range of the heights.
///
/// `is_hole` is empty or has a flag per texel. Flagged texels stay out of the range, and the texels that a chunk
/// declares invalid are added.
pub fn decode_bands(
    buffer: &mut DecodeBuffer,
    is_hole: &mut [bool],
    source: &Arc<Source>,
    grid: &ChunkGrid,
    model: &SampleModel,
) -> Result<HeightRange, FileErrorKind> {
    let band_texel_count = grid.image_size.width as usize * grid.chunk_size.height.min(grid.image_size.height) as usize;
    let band_bytes = band_texel_count * buffer.layout.texel_bytes();
    let task_bytes = buffer.bytes_mut().len() / (2 * rayon::current_num_threads());
    let bands_per_task = task_bytes.max(MIN_TASK_BYTES).div_ceil(band_bytes);
    let tasks: Vec<_> = (buffer.bytes_mut().chunks_mut(bands_per_task * band_bytes))
        .zip(split_flags(is_hole, bands_per_task * band_texel_count))
        .collect();
    let ranges = tasks.into_par_iter().enumerate().map(|(task, (rows, is_hole))| {
        let mut reader = BandReader {
            input: InputStream::from_source(source.clone()),
            grid,
            model,
            range: HeightRange::EMPTY,
            chunks: Vec::new(),
            values: Vec::new(),
        };
        let bands = rows.chunks_mut(band_bytes).zip(split_flags(is_hole, band_texel_count));
        for (index, (band, is_hole)) in (task * bands_per_task..).zip(bands) {
            reader.read_band(index, band, is_hole)?;
        }
        Ok(reader.range)
    });
    ranges.try_reduce(|| HeightRange::EMPTY, |left, right| Ok(left.union(right)))
}

/// Slices of `length` flags, followed by empty slices without end.
fn split_flags(flags: &mut [bool], length: usize) -> impl Iterator<Item = &mut [bool]> {
    flags.chunks_mut(length).chain(iter::repeat_with(Default::default))
}

struct BandReader<'a, 's> {
    input: InputStream<'s>,
    grid: &'a ChunkGrid,
    model: &'a SampleModel,
    range: HeightRange,
    /// One chunk of each used plane.
    chunks: Vec<u8>,
    /// One row of samples from `chunks`.
    values: Vec<f64>,
}

impl BandReader<'_, '_> {
    /// Decodes one row of chunks into `band`.
    fn read_band(&mut self, index: usize, band: &mut [u8], is_hole: &mut [bool]) -> Result<(), FileErrorKind> {
        let Self { grid, model, .. } = *self;
        let is_verbatim = grid.plane_count == 1 && model.is_verbatim();
        if is_verbatim && grid.chunk_size.width == grid.image_size.width && grid.has_chunk(0, index) {
            for texel_index in grid.read_chunk(&mut self.input, 0, index, band)? {
                is_hole.get_mut(texel_index).into_iter().for_each(|flag| *flag = true);
            }
        } else {
            for column in 0..grid.column_count() {
                self.read_column(index, column, is_verbatim, band, is_hole)?;
            }
        }
        if is_verbatim {
            model.replace_no_data_with_nan(band);
        }
        Ok(())
    }

    /// Decodes the chunk at `column`, in every used plane, into its texel columns of `band`.
    fn read_column(
        &mut self,
        index: usize,
        column: usize,
        is_verbatim: bool,
        band: &mut [u8],
        is_hole: &mut [bool],
    ) -> Result<(), FileErrorKind> {
        let Self { grid, model, .. } = *self;
        let (image_width, chunk_width) = (grid.image_size.width as usize, grid.chunk_size.width as usize);
        let (left, texel_bytes) = (column * chunk_width, model.layout.texel_bytes());
        let width = chunk_width.min(image_width - left);
        let rows = band.chunks_exact_mut(image_width * texel_bytes);
        let (stride, chunk_index) = (grid.format.row_bytes(), index * grid.column_count() + column);
        let chunk_bytes = stride.saturating_mul(rows.len());

        let planes = if grid.plane_count == 1 { &[0] } else { &model.used_samples[..] };
        let chunks = reserve_scratch(&mut self.chunks, chunk_bytes.saturating_mul(planes.len()), grid.image_size)?;
        let mut present_chunks = Vec::new();
        for (&plane, chunk) in planes.iter().zip(chunks.chunks_exact_mut(chunk_bytes)) {
            if !grid.has_chunk(plane, chunk_index) {
                continue;
            }
            for texel_index in grid.read_chunk(&mut self.input, plane, chunk_index, chunk)? {
                let (x, y) = (texel_index % chunk_width, texel_index / chunk_width);
                if let Some(flag) = is_hole.get_mut(y * image_width + left + x).filter(|_| x < width) {
                    *flag = true;
                }
            }
            present_chunks.push((plane, &*chunk));
        }
        for (y, row) in rows.enumerate() {
            let row = &mut row[left * texel_bytes..][..width * texel_bytes];
            if let (true, [(_, chunk)]) = (is_verbatim, &present_chunks[..]) {
                row.copy_from_slice(&chunk[y * stride..][..row.len()]);
                continue;
            }
            let values = reserve_scratch(&mut self.values, width * model.samples_per_pixel, grid.image_size)?;
            values.fill(model.no_data.unwrap_or(0.0));
            for &(plane, chunk) in &present_chunks {
                model.unpack_row(&chunk[y * stride..][..stride], values[plane..].iter_mut().step_by(grid.plane_count));
            }
            let flags = is_hole.get(y * image_width + left..).unwrap_or_default();
            for (pixel, _) in values.chunks_exact_mut(model.samples_per_pixel).zip(flags).filter(|(_, flag)| **flag) {
                pixel[model.used_samples[0]] = f64::NAN;
            }
            model.convert_row(values, row, &mut self.range);
        }
        Ok(())
    }
}
