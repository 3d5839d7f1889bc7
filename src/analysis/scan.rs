//! A parallel map-reduce over the blocks of an image, which reads texels as samples or as fixed-point heights.

use rayon::prelude::*;

use super::seams::CellRow;
use crate::cpu::Cpu;
use crate::cpu::interleave::unpack;
use crate::graph::{ImageSource, Pixels};
use crate::simd::InstructionSet;
use crate::stages::words::PixelRow;
use crate::stages::{AnyStage, InputRows, OutputRow, RowBuffer};
use crate::types::{HOLE, Rect, Result, Size, Span, Texel, Window, X, Y};

/// A block's rows fit the first-level cache, and a 2048² image still has enough blocks for 16 threads.
const MAX_BLOCK_SIZE: [usize; 2] = [2047, 127];
/// Blocks per thread in one batch. Batching bounds the memory for the results of a large image.
const BLOCKS_PER_THREAD: usize = 64;

/// An image, and the stage that reads its heights.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub image: &'a dyn ImageSource,
    /// Converts samples to heights or holes.
    pub stage: &'a dyn AnyStage,
    pub instructions: InstructionSet,
}

/// A rectangle that one thread reads, row by row.
pub(super) struct Block<'a> {
    /// The block's columns and rows.
    pub spans: [Span; 2],
    /// `spans` plus the next column and the next row, where those are inside the scanned rectangle.
    pub padded_spans: [Span; 2],
    pub instructions: InstructionSet,
    pixels: &'a Pixels<'a>,
    coverage: Option<&'a Pixels<'a>>,
    texel: Texel,
    stage: &'a dyn AnyStage,
}

impl Scanner<'_> {
    /// Calls `visit` on the blocks of `rect` in parallel, and `merge` on each result in block order.
    pub fn scan_blocks<T: Send>(
        self,
        rect: Rect,
        visit: impl Fn(&Block) -> T + Sync,
        mut merge: impl FnMut(T),
    ) -> Result<()> {
        let Self { image, stage, instructions } = self;
        let (rect_spans, texel) = (Span::from_rect(rect), image.layout().into());
        let pad_spans = |spans: [Span; 2]| {
            [X, Y].map(|axis| Span::new(spans[axis].start, rect_spans[axis].end.min(spans[axis].end + 1)))
        };
        let fetch_size = image.preferred_fetch_size().unwrap_or(rect.size).sides().map(|side| side as usize);
        for region in split_into_grid(rect_spans, fetch_size) {
            let window = Window::from_rect(Span::to_rect(pad_spans(region)), image.size());
            let (pixels, coverage) = (&image.fetch_pixels(window)?, &image.fetch_coverage(window));
            let coverage = coverage.as_ref();
            let visit = |spans| {
                visit(&Block { spans, padded_spans: pad_spans(spans), instructions, pixels, coverage, texel, stage })
            };
            let thread_count = Cpu::select_thread_count(Span::to_rect(region).size.area());
            let mut blocks = split_into_grid(region, MAX_BLOCK_SIZE).peekable();
            while blocks.peek().is_some() {
                let batch: Vec<_> = blocks.by_ref().take(BLOCKS_PER_THREAD * thread_count as usize).collect();
                match thread_count {
                    1 => batch.into_iter().map(visit).for_each(&mut merge),
                    _ => batch.into_par_iter().map(visit).collect::<Vec<_>>().into_iter().for_each(&mut merge),
                }
            }
        }
        Ok(())
    }

    /// Appends the heights of `lines`, which are single rows or single columns, with those of the lines alternating.
    pub fn append_line_heights(self, lines: CellRow, heights: &mut Vec<i32>) -> Result<()> {
        let Self { image, stage, instructions } = self;
        let fetch_size = image.preferred_fetch_size().unwrap_or(lines.first.size).sides().map(|side| side as usize);
        for spans in split_into_grid(Span::from_rect(lines.first), fetch_size) {
            let lines = CellRow { first: Span::to_rect(spans), ..lines };
            let mut bounds = lines.first;
            bounds.size.width += (lines.count - 1) * lines.pitch;
            let window = Window::from_rect(bounds, image.size());
            let pixels = &gather_lines(&image.fetch_pixels(window)?, lines);
            let coverage = image.fetch_coverage(window).map(|coverage| gather_lines(&coverage, lines));
            let (spans, texel) = (Span::from_rect(pixels.window.size.into()), image.layout().into());
            let block =
                Block { spans, padded_spans: spans, instructions, pixels, coverage: coverage.as_ref(), texel, stage };
            let mut samples = if stage.reads_pixels() { RowBuffer::default() } else { block.create_row_buffer(4) };
            let mut row = block.create_row_buffer(1);
            block.read_heights(0, &mut samples, &mut row);
            heights.extend_from_slice(&row.channel(0)[..spans[X].len()]);
        }
        Ok(())
    }
}

/// Copies the texels of `lines` to one row, in which the lines alternate.
fn gather_lines(pixels: &Pixels, CellRow { first, count, pitch }: CellRow) -> Pixels<'static> {
    fn gather<const TEXEL_BYTES: usize>(input: &[u8], strides: [usize; 2], run_length: usize, output: &mut [u8]) {
        for (index, run) in output.as_chunks_mut::<TEXEL_BYTES>().0.chunks_exact_mut(run_length).enumerate() {
            let (input, (last, others)) =
                (&input[index * strides[0]..], run.split_last_mut().expect("a run has a texel"));
            last.copy_from_slice(&input[others.len() * strides[1]..][..TEXEL_BYTES]);
            // The maximum lets the compiler drop the bounds checks.
            for (texel, bytes) in others.iter_mut().zip(input.chunks_exact(strides[1].max(TEXEL_BYTES))) {
                texel.copy_from_slice(&bytes[..TEXEL_BYTES]);
            }
        }
    }
    let (length, texel_bytes) = (first.size.area() as u32, pixels.texel_bytes);
    let mut row = Pixels::zeroed(Window::from_size(Size::new(length * count, 1)), texel_bytes);
    let step = if first.size.height == 1 { texel_bytes } else { pixels.stride };
    let (strides, run_length) =
        if count == 1 { ([0, step], length) } else { ([step, pitch as usize * texel_bytes], count) };
    let gather = match texel_bytes {
        1 => gather::<1>,
        2 => gather::<2>,
        3 => gather::<3>,
        4 => gather::<4>,
        6 => gather::<6>,
        8 => gather::<8>,
        12 => gather::<12>,
        _ => gather::<16>,
    };
    gather(pixels.get_bytes_from(first.x as i32, first.y as i32), strides, run_length as usize, row.bytes.to_mut());
    row
}

/// Splits `spans` into rectangles of at most `max_size`, in row-major order.
fn split_into_grid(spans: [Span; 2], max_size: [usize; 2]) -> impl Iterator<Item = [Span; 2]> {
    spans[Y].chunks(max_size[Y]).flat_map(move |rows| spans[X].chunks(max_size[X]).map(move |columns| [columns, rows]))
}

impl Block<'_> {
    /// Allocates a buffer for one padded row.
    pub fn create_row_buffer(&self, channel_count: usize) -> RowBuffer {
        RowBuffer::new(channel_count, self.padded_spans[X].len())
    }

    /// Reads the stored channels of padded row `y`.
    pub fn read_samples(&self, y: i32, samples: &mut RowBuffer) {
        unpack(self.instructions, self.texel, self.pixels, (self.padded_spans[X], y), samples, 0);
    }

    /// Reads the heights of padded row `y`. For float and signed images, whose stage takes unpacked samples, it also
    /// fills `samples`.
    pub fn read_heights(&self, y: i32, samples: &mut RowBuffer, heights: &mut RowBuffer) {
        if !self.stage.reads_pixels() {
            self.read_samples(y, samples);
        }
        let columns = self.padded_spans[X];
        let pixels = PixelRow { bytes: self.pixels.row(columns, y), stride: self.pixels.stride };
        let inputs = &[InputRows { pixels, ..InputRows::from_buffer(std::slice::from_ref(samples)) }];
        let row = OutputRow {
            coord: [columns.start, y],
            texel_count: columns.len(),
            inputs,
            output: heights,
            offset: 0,
            scratch: &mut Vec::new(),
        };
        self.stage.run(self.instructions, row);
        let texels = heights.channel_mut(0).iter_mut().zip(self.get_coverage(columns, y).unwrap_or_default());
        texels.filter(|(_, covered)| **covered == 0).for_each(|(height, _)| *height = HOLE);
    }

    /// Returns one byte per texel, which is 0 inside a missing tile. `None` if no tile is missing.
    pub fn get_coverage(&self, columns: Span, y: i32) -> Option<&[u8]> {
        Some(self.coverage?.row(columns, y))
    }
}
