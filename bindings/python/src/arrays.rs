//! Converts between NumPy arrays and the library's buffers, without copying.

use normalsmith::{Channels, Format, Layout, LevelBuffer, Map, MapBuffer, Sample, SampleType, Size, Texture};
use numpy::{
    Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Defines an enum with an array of each sample type.
macro_rules! define_array_enum {
    ($name:ident, $array:ident, $borrow:ident) => {
        pub enum $name<'py> {
            U8($array<'py, u8>),
            U16($array<'py, u16>),
            I16($array<'py, i16>),
            F32($array<'py, f32>),
        }

        impl<'py> $name<'py> {
            /// Fails if the dtype is not a sample type, or if another call is writing the array.
            pub fn borrow(array: &Bound<'py, PyAny>) -> PyResult<Self> {
                Ok(if let Ok(array) = array.cast::<PyArrayDyn<u8>>() {
                    Self::U8(array.$borrow()?)
                } else if let Ok(array) = array.cast::<PyArrayDyn<u16>>() {
                    Self::U16(array.$borrow()?)
                } else if let Ok(array) = array.cast::<PyArrayDyn<i16>>() {
                    Self::I16(array.$borrow()?)
                } else {
                    Self::F32(array.cast::<PyArrayDyn<f32>>()?.$borrow()?)
                })
            }
        }
    };
}
define_array_enum!(InputArray, PyReadonlyArrayDyn, try_readonly);
define_array_enum!(OutputArray, PyReadwriteArrayDyn, try_readwrite);

impl InputArray<'_> {
    /// Fails unless the array is contiguous.
    pub fn as_bytes(&self) -> PyResult<(SampleType, &[u8])> {
        fn cast<'a, T: Element + Sample>(array: &'a PyReadonlyArrayDyn<T>) -> PyResult<(SampleType, &'a [u8])> {
            Ok((T::TYPE, bytemuck::cast_slice(array.as_slice()?)))
        }
        match self {
            Self::U8(array) => cast(array),
            Self::U16(array) => cast(array),
            Self::I16(array) => cast(array),
            Self::F32(array) => cast(array),
        }
    }
}

impl OutputArray<'_> {
    /// `None` unless the array is in C order, and has a shape that [`create_array`] gives.
    pub fn as_buffer(&mut self, map: Map) -> Option<MapBuffer<'_>> {
        fn cast<'a, T: Element + Sample>(array: &'a mut PyReadwriteArrayDyn<T>, map: Map) -> Option<MapBuffer<'a>> {
            let (height, width, channel_count) = match *array.shape() {
                _ if !array.is_c_contiguous() => return None,
                [height, width] => (height, width, 1),
                [height, width, channel_count @ 2..=4] => (height, width, channel_count),
                _ => return None,
            };
            let size = Size::new(width.try_into().ok()?, height.try_into().ok()?);
            let layout = Layout::new(find_channels(channel_count, true)?, T::TYPE);
            let bytes = bytemuck::cast_slice_mut(array.as_slice_mut().ok()?);
            let levels = vec![LevelBuffer { stride: width * layout.texel_bytes(), bytes }];
            Some(MapBuffer { map, format: Format::Plain(layout), size, levels })
        }
        match self {
            Self::U8(array) => cast(array, map),
            Self::U16(array) => cast(array, map),
            Self::I16(array) => cast(array, map),
            Self::F32(array) => cast(array, map),
        }
    }
}

/// Two channels are x and y if `are_vectors`, and otherwise grey and alpha.
pub fn find_channels(count: usize, are_vectors: bool) -> Option<Channels> {
    let pair = if are_vectors { Channels::Rg } else { Channels::GreyAlpha };
    [Channels::Grey, pair, Channels::Rgb, Channels::Rgba].into_iter().find(|channels| channels.count() == count)
}

/// Moves the base level into an array of the shape (height, width, channels), or (height, width) for one channel.
pub fn create_array(py: Python<'_>, mut texture: Texture) -> PyResult<Bound<'_, PyAny>> {
    let (Format::Plain(Layout { channels, sample }), size) = (texture.format, texture.size()) else {
        return Err(PyValueError::new_err("a block-compressed map is not an array; use `encode`"));
    };
    let bytes = PyArray1::from_vec(py, texture.levels.swap_remove(0).bytes);
    let (height, width) = (size.height as usize, size.width as usize);
    let row_bytes = width * channels.count() * sample.bytes();
    let bytes = match channels.count() {
        1 => bytes.reshape([height, row_bytes])?.into_any(),
        _ => bytes.reshape([height, width, row_bytes / width])?.into_any(),
    };
    let dtype = match sample {
        SampleType::U8 => return Ok(bytes),
        SampleType::U16 => u16::get_dtype(py),
        SampleType::I16 => i16::get_dtype(py),
        SampleType::F32 => f32::get_dtype(py),
    };
    bytes.call_method1(pyo3::intern!(py, "view"), (dtype,))
}
