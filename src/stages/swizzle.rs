//! Assigns the codes of its three inputs, a normal, a height and an alpha, to the channels of a texel.

use super::prelude::*;
use crate::types::{Component, Depth, GreyComponent};

/// In `components`: the highest code minus the height.
const INVERSE_HEIGHT: usize = 7;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Swizzle {
    /// The source of each channel. The values 0 to 6 select x, y, z, height, alpha, constant 0 and constant 1.
    components: [i32; 4],
    channel_count: i32,
    max_code: i32,
    padding: [i32; 2],
}

impl Swizzle {
    /// Channels beyond the end of `selected` default to 0, or to 1 for alpha.
    pub fn new(selected: &[Component], depth: Depth) -> Self {
        let mut components = [Component::Zero, Component::Zero, Component::Zero, Component::One];
        components[..selected.len()].copy_from_slice(selected);
        Self {
            components: components.map(|component| component as i32),
            channel_count: selected.len() as i32,
            max_code: depth.max_code(),
            padding: [0; 2],
        }
    }

    /// Expands a greyscale map, which is the height input.
    pub fn for_grey(selected: &[GreyComponent], depth: Depth) -> Self {
        let mut stage = Self::new(&[], depth);
        for (source, component) in stage.components.iter_mut().zip(selected) {
            *source = match component {
                GreyComponent::Value => Component::Height as i32,
                GreyComponent::Inverse => INVERSE_HEIGHT as i32,
                GreyComponent::Zero => Component::Zero as i32,
                GreyComponent::One => Component::One as i32,
            };
        }
        Self { channel_count: selected.len() as i32, ..stage }
    }
}

impl Stage for Swizzle {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "swizzle", sources: wgsl!("stages/swizzle"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        for (channel, &component) in self.components[..self.channel_count as usize].iter().enumerate() {
            let line = match component as usize {
                axis @ 0..3 => row.inputs[0].get_line(simd, 0, axis),
                grey_component @ 3..5 => row.inputs[grey_component - 2].get_line(simd, 0, 0),
                INVERSE_HEIGHT => {
                    let (line, max_code) = (row.inputs[1].get_line(simd, 0, 0), splat(simd, self.max_code));
                    row.fill_channel(
                        channel,
                        #[inline(always)]
                        |x| [max_code - line.load(x)],
                    );
                    continue;
                }
                constant => {
                    let code = splat(simd, if constant == Component::One as usize { self.max_code } else { 0 });
                    row.fill_channel(channel, |_| [code]);
                    continue;
                }
            };
            row.fill_channel(
                channel,
                #[inline(always)]
                |x| [line.load(x)],
            );
        }
    }
}
