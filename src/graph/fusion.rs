//! The GPU's fusion rules: which passes of a program become one dispatch.

use super::program::Step;
use super::{Pass, PlaneId, Program};
use crate::stages::blur::{MAX_RADIUS, is_wider_than_blur};
use crate::stages::{AccessPattern, Stencil};
use crate::types::{Rect, Span, X, Y};

/// The radii that a fused blur is compiled for. A smaller radius is rounded up, with zero weights.
pub(crate) const BLUR_RADII: [i32; 3] = [4, 7, MAX_RADIUS];
/// The storage textures that every device can bind at once.
const MAX_OUTPUT_COUNT: usize = 4;
/// The sampled textures that every device can bind at once.
const MAX_INPUT_COUNT: usize = 16;

/// The entry point that calls a kernel's stages: a file in `shaders/fused`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Template {
    /// One pass, and one texel for each invocation.
    Pass,
    /// Any texel steps, a gradient, and its first mip.
    Gradient,
    /// The same, with a blur of up to this radius before the gradient.
    BlurredGradient(i32),
    /// Two or three mip levels.
    Mips,
}

impl Template {
    /// The mip levels that it can compute after its first.
    fn get_max_level(self) -> u32 {
        match self {
            Self::Pass => 0,
            Self::Gradient | Self::BlurredGradient(_) => 1,
            Self::Mips => 2,
        }
    }
}

/// Passes that run as one dispatch.
#[derive(Debug, Clone)]
pub(crate) struct Kernel {
    pub template: Template,
    /// Indices into [`Program::passes`], in order, each with its mip level relative to the first.
    pub passes: Vec<(usize, u32)>,
    /// The first pass's inputs come first, in their order.
    pub inputs: Vec<PlaneId>,
    /// The planes that it stores, each with its relative mip level.
    pub outputs: Vec<(PlaneId, u32)>,
}

impl Kernel {
    /// Scales `rect` from relative mip `level` to the first level, rounded outward to texels of the last level.
    pub fn scale_to_first_level(&self, rect: Rect, level: u32) -> Rect {
        let mask = (1 << self.passes.last().map_or(0, |pass| pass.1)) - 1;
        Span::to_rect(
            Span::from_rect(rect)
                .map(|span| Span::new((span.start << level) & !mask, ((span.end << level) + mask) & !mask)),
        )
    }
}

/// The state of assigning passes to kernels.
struct Fuser<'a> {
    program: &'a Program,
    /// The planes that must be stored, whether or not a pass reads them.
    required: &'a [PlaneId],
    /// For each plane, the index of each pass that reads it, once per read.
    readers: Vec<Vec<usize>>,
    /// For each plane that no kernel computes yet, the index of its pass.
    pending: Vec<Option<usize>>,
}

impl Program {
    /// The kernels for the passes whose output `is_computed`, in order. They store at least the `required` planes.
    pub fn fuse(&self, is_computed: impl Fn(PlaneId) -> bool, required: &[PlaneId]) -> Vec<Kernel> {
        let (readers, pending) = (vec![Vec::new(); self.graph.len()], vec![None; self.graph.len()]);
        let mut fuser = Fuser { program: self, required, readers, pending };
        let computed: Vec<_> = (0..self.passes.len()).filter(|&index| is_computed(self.passes[index].output)).collect();
        for &index in &computed {
            self.passes[index].inputs.iter().for_each(|input| fuser.readers[input.0].push(index));
            fuser.pending[self.passes[index].output.0] = Some(index);
        }
        let heads: Vec<_> = computed.iter().map(|&index| (index, fuser.match_head(index))).collect();
        let is_absorbed = |index| heads.iter().any(|(other, head)| *other != index && head.1.contains(&index));
        let kernels = heads.iter().filter(|head| !is_absorbed(head.0));
        kernels.filter_map(|(_, (template, passes))| fuser.build_kernel(*template, passes)).collect()
    }

    /// The steps of all a kernel's passes, in order.
    pub fn iter_steps(&self, kernel: &Kernel) -> impl Iterator<Item = &Step> + Clone {
        kernel.passes.iter().flat_map(|&(index, _)| &self.passes[index].steps)
    }

    /// The labels of a kernel's stages.
    pub fn format_label(&self, kernel: &Kernel) -> String {
        self.iter_steps(kernel).map(|step| self.graph[step.plane].label.as_str()).collect::<Vec<_>>().join(" + ")
    }
}

fn get_stencil(pass: &Pass) -> Option<Stencil> {
    pass.steps[0].stage.stencil()
}

impl Fuser<'_> {
    /// The template for the pass at `index`, and the passes up to it that the template fuses.
    fn match_head(&self, index: usize) -> (Template, Vec<usize>) {
        let (passes, mut head) = (&self.program.passes, vec![index]);
        let mut template = match get_stencil(&passes[index]).filter(|_| self.program.is_fused) {
            Some(Stencil::Gradient) => Template::Gradient,
            Some(Stencil::Mip) => return (Template::Mips, head),
            _ => return (Template::Pass, head),
        };
        if let Some((horizontal, radius)) = self.find_blur(index, X)
            && let Some((vertical, _)) = self.find_blur(horizontal, Y).filter(|blur| blur.1 == radius)
            && let Some(radius) = BLUR_RADII.into_iter().find(|&compiled| compiled >= radius)
        {
            (template, head) = (Template::BlurredGradient(radius), vec![vertical, horizontal, index]);
        }
        let is_texel_pass = |&pass: &usize| {
            passes[pass].inputs.len() == 1 && passes[pass].steps[0].stage.shader().access == AccessPattern::Texel
        };
        if let Some(load) = self.find_private_producer(head[0]).filter(is_texel_pass) {
            head.insert(0, load);
        }
        (template, head)
    }

    /// The pass that computes the first input of `reader`, if nothing else needs that plane, and it has the size and the
    /// edges of its own input.
    fn find_private_producer(&self, reader: usize) -> Option<usize> {
        let plane = self.program.passes[reader].inputs[0];
        let producer = self.pending[plane.0]?;
        let [input_descriptor, output_descriptor] =
            [self.program.passes[producer].inputs[0], plane].map(|id| self.program.get_descriptor(id));
        let is_private = self.readers[plane.0].len() == 1 && !self.required.contains(&plane);
        (is_private
            && (input_descriptor.size, input_descriptor.edge) == (output_descriptor.size, output_descriptor.edge))
            .then_some(producer)
    }

    /// The private producer for `reader` and its radius, if that is a blur along `axis` and nothing more.
    fn find_blur(&self, reader: usize, axis: usize) -> Option<(usize, i32)> {
        let index = self.find_private_producer(reader)?;
        let pass = &self.program.passes[index];
        let Stencil::Blur { axis: blur_axis, radius } = get_stencil(pass)? else { return None };
        let is_fusable = pass.steps.len() == 1 && is_wider_than_blur(self.program.get_descriptor(pass.output).size);
        (blur_axis == axis && is_fusable).then_some((index, radius))
    }

    /// Grows a kernel from its `head`, level by level. Returns `None` if an earlier kernel contains the head.
    fn build_kernel(&mut self, mut template: Template, head: &[usize]) -> Option<Kernel> {
        let passes = &self.program.passes;
        self.pending[passes[head[0]].output.0]?;
        let mut members: Vec<_> = head.iter().map(|&index| (index, 0)).collect();
        head.iter().for_each(|&index| self.pending[passes[index].output.0] = None);
        let mut vectors = passes[head[head.len() - 1]].output;
        for level in (0..=template.get_max_level()).filter(|_| template != Template::Pass) {
            if level > 0 {
                let is_even = self.program.get_descriptor(vectors).size.sides().iter().all(|side| side % 2 == 0);
                let is_even_mip =
                    |pass: &Pass| is_even && pass.inputs[0] == vectors && get_stencil(pass) == Some(Stencil::Mip);
                let Some(mip) = self.absorb_reader(&mut members, vectors, level, is_even_mip) else { break };
                vectors = mip;
            }
            // Only encoding steps are fused. Others would make the pipeline depend on settings that a slider changes.
            let is_encoding = |pass: &Pass| {
                pass.steps[0].stage.shader().access == AccessPattern::Texel
                    && self.program.get_descriptor(pass.output).texel.is_code()
            };
            let mut plane = vectors;
            while let Some(codes) = self.absorb_reader(&mut members, plane, level, is_encoding) {
                plane = codes;
            }
        }
        if template == Template::Mips && members.last().is_some_and(|pass| pass.1 == 0) {
            template = Template::Pass;
        }
        Some(Kernel {
            template,
            inputs: self.list_inputs(&members),
            outputs: self.list_outputs(&members),
            passes: members,
        })
    }

    /// Adds a matching reader of `plane` to `members`, and returns its output. Its other inputs must come from earlier
    /// kernels, which keeps the kernels in order.
    fn absorb_reader(
        &mut self,
        members: &mut Vec<(usize, u32)>,
        plane: PlaneId,
        level: u32,
        is_match: impl Fn(&Pass) -> bool,
    ) -> Option<PlaneId> {
        for &index in &self.readers[plane.0] {
            let pass = &self.program.passes[index];
            let is_ready = pass.inputs.iter().all(|input| self.pending[input.0].is_none());
            if self.pending[pass.output.0].is_some() && is_ready && is_match(pass) {
                members.push((index, level));
                if self.list_outputs(members).len() <= MAX_OUTPUT_COUNT
                    && self.list_inputs(members).len() <= MAX_INPUT_COUNT
                {
                    self.pending[pass.output.0] = None;
                    return Some(pass.output);
                }
                members.pop();
            }
        }
        None
    }

    fn list_inputs(&self, members: &[(usize, u32)]) -> Vec<PlaneId> {
        let passes = members.iter().map(|&(index, _)| &self.program.passes[index]);
        let mut inputs = self.program.passes[members[0].0].inputs.clone();
        for &input in passes.clone().flat_map(|pass| &pass.inputs) {
            if !inputs.contains(&input) && passes.clone().all(|pass| pass.output != input) {
                inputs.push(input);
            }
        }
        inputs
    }

    fn list_outputs(&self, members: &[(usize, u32)]) -> Vec<(PlaneId, u32)> {
        let is_outside = |reader: &usize| members.iter().all(|member| member.0 != *reader);
        let planes = members.iter().map(|&(index, level)| (self.program.passes[index].output, level));
        planes.filter(|(id, _)| self.required.contains(id) || self.readers[id.0].iter().any(is_outside)).collect()
    }
}
