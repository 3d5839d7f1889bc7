//! The entry points in `shaders/fused`, and their workgroup sizes.

use crate::graph::Template;
use crate::stages::{AccessPattern, wgsl};
use crate::types::{X, Y};

/// Invocations per workgroup: the limit of WebGPU's compatibility mode.
pub(crate) const MAX_INVOCATION_COUNT: u32 = 128;
/// The workgroup of a per-texel pass, and of a gradient without blur.
const DEFAULT_WORKGROUP_SIZE: [u32; 2] = [32, 4];
/// The columns of the strip that one invocation of a gradient computes.
const STRIP_WIDTH: u32 = 2;
/// The rows of that strip.
const STRIP_HEIGHT: u32 = 8;
/// Marks the header of a `for` loop to unroll. The loop runs from 0 to a constant of the [`Geometry`].
const UNROLL_MARKER: &str = " // unroll";

/// How a kernel divides its texels among invocations.
#[derive(Debug, Clone)]
pub(crate) struct Geometry {
    pub workgroup: [u32; 2],
    /// The texels of the kernel's first level that one workgroup computes.
    pub footprint: [u32; 2],
    sources: &'static [&'static str],
    constants: Vec<(&'static str, u32)>,
}

impl Geometry {
    /// `access` is that of the kernel's first stage.
    pub fn new(template: Template, access: AccessPattern) -> Self {
        let workgroup = if let AccessPattern::Area(workgroup) = access { workgroup } else { DEFAULT_WORKGROUP_SIZE };
        match template {
            Template::Pass => Self { workgroup, footprint: workgroup, sources: wgsl!("fused/pass"), constants: vec![] },
            Template::Mips => Self { workgroup, footprint: workgroup, sources: wgsl!("fused/mips"), constants: vec![] },
            Template::Gradient => Self {
                workgroup: DEFAULT_WORKGROUP_SIZE,
                footprint: [STRIP_WIDTH * DEFAULT_WORKGROUP_SIZE[X], STRIP_HEIGHT * DEFAULT_WORKGROUP_SIZE[Y]],
                sources: wgsl!("fused/strip", "fused/gradient"),
                constants: vec![("STRIP_HEIGHT", STRIP_HEIGHT), ("QUAD_COUNT", STRIP_HEIGHT / 2)],
            },
            Template::BlurredGradient(radius) => Self::for_blur(radius as u32),
        }
    }

    fn for_blur(radius: u32) -> Self {
        let footprint = [MAX_INVOCATION_COUNT - 2 * (radius + 1), 2 * STRIP_HEIGHT];
        let [blurred_width, blurred_height] = footprint.map(|side| side + 2);
        let run_length = blurred_width.div_ceil(MAX_INVOCATION_COUNT / blurred_height);
        let constants = vec![
            ("STRIP_HEIGHT", STRIP_HEIGHT),
            ("QUAD_COUNT", STRIP_HEIGHT / 2),
            ("RADIUS", radius),
            ("PAIR_COUNT", radius + 1),
            ("BLURRED_HEIGHT", blurred_height),
            ("SOURCE_HEIGHT", blurred_height + 2 * radius),
            ("RUN_LENGTH", run_length),
            ("RUN_TAP_COUNT", run_length + 2 * radius),
        ];
        let sources = wgsl!("fused/strip", "fused/blurred_gradient");
        Self { workgroup: [MAX_INVOCATION_COUNT, 1], footprint, sources, constants }
    }

    pub fn format_constants(&self) -> String {
        let vectors = [("WORKGROUP", self.workgroup), ("FOOTPRINT", self.footprint)];
        let vectors = vectors.map(|(name, [x, y])| format!("const {name} = vec2i({x}, {y});\n"));
        let scalars = self.constants.iter().map(|(name, value)| format!("const {name} = {value};\n"));
        vectors.into_iter().chain(scalars).collect()
    }

    pub fn format_entry_point(&self) -> String {
        self.unroll_loops(&self.sources.concat().lines().collect::<Vec<_>>())
    }

    /// Unrolls each marked loop. Arrays stay in registers only if every index is a constant, and drivers do not
    /// unroll a loop to which naga has added its iteration bound.
    fn unroll_loops(&self, lines: &[&str]) -> String {
        let Some(start) = lines.iter().position(|line| line.ends_with(UNROLL_MARKER)) else {
            return lines.join("\n") + "\n";
        };
        let (indent, header) = lines[start].split_once("for (var ").expect("the marker ends a `for` line");
        let words: Vec<_> = header.split([' ', ';']).filter(|word| !word.is_empty()).collect();
        let [counter, "=", "0", _, "<", bound, ..] = words[..] else { panic!("cannot unroll `{header}`") };
        let count = self.constants.iter().find(|(name, _)| *name == bound).expect("the bound is a constant").1;
        let is_end = |line: &&str| line.strip_prefix(indent) == Some("}");
        let end = start + lines[start..].iter().position(is_end).expect("the loop ends at its own indentation");
        let body = self.unroll_loops(&lines[start + 1..end]);
        let copies: String = (0..count).map(|index| format!("{{\nconst {counter} = {index};\n{body}}}\n")).collect();
        lines[..start].join("\n") + "\n" + &copies + &self.unroll_loops(&lines[end + 1..])
    }
}
