//! The built-in network's parameters. `scripts/shape_model/quantize.py` writes the file, and docs/shape-model.md
//! describes its format.

use std::sync::{Arc, LazyLock};

use crate::stages::learned::convolve::LayerShape;
use crate::types::{Channels, Image};

const FILE: &[u8] = include_bytes!("weights.bin");
/// The magic number and the format version.
const HEADER: &[u8] = b"NSWT\x01\0\0\0";

pub(super) struct Layer {
    pub shape: LayerShape,
    /// The plane that [`Convolve`](crate::stages::learned::convolve::Convolve) reads. Its samples are only bits.
    pub parameters: Arc<Image>,
}

/// The layers, in the order of execution.
pub(super) static LAYERS: LazyLock<Vec<Layer>> = LazyLock::new(|| {
    let mut words = FILE.strip_prefix(HEADER).expect("the weights file has format version 1").as_chunks().0;
    let mut layers = Vec::new();
    while let Some((header, rest)) = words.split_first_chunk() {
        let [input_count, output_count, kernel_size, stride] = header.map(u32::from_le_bytes);
        let shape = LayerShape { input_count, output_count, kernel_size, stride };
        let size = shape.compute_parameter_size();
        let (width, channels);
        (width, (channels, words)) = (size.width as usize, rest.split_at(4 * size.area() as usize));
        // The file stores each output channel whole, and a texel holds one word of four channels.
        let interleaved = channels
            .chunks_exact(4 * width)
            .flat_map(|row| (0..4 * width).map(move |index| f32::from_le_bytes(row[index % 4 * width + index / 4])));
        let parameters = Image::new(size, Channels::Rgba, interleaved.collect::<Vec<_>>());
        layers.push(Layer { shape, parameters: Arc::new(parameters.expect("the size matches the word count")) });
    }
    layers
});
