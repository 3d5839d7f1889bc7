//! Generates a kernel's WGSL: its stages' functions, called from the entry point of its template.

use std::hash::{Hash, Hasher};

use super::surface::TexelFormat;
use super::template::Geometry;
use crate::graph::{Kernel, PlaneId, Program, Template};
use crate::stages::{AccessPattern, Shader, wgsl};

const COMMON: &[&str] = wgsl!("common/edge", "common/fixed", "common/plane", "common/tile", "engine/formats");
const INPUT: &[&str] = wgsl!("common/input");
const OUTPUT: &[&str] = wgsl!("common/output");
const PACK: &[&str] = wgsl!("engine/pack");

/// The origin of a value in a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    /// An index into the steps.
    Step(usize),
    /// An index into the inputs.
    Input(usize),
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Step {
    shader: &'static Shader,
    operands: Vec<Value>,
}

impl Hash for Step {
    /// Hashes the shader's name, because its source is too long to hash in every frame.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.shader.name, &self.operands).hash(state);
    }
}

/// Everything that a kernel's shader depends on. Sizes, edge rules and parameters are uniforms, so they are not here.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    template: Template,
    /// Empty for a copy kernel.
    steps: Vec<Step>,
    pub inputs: Vec<TexelFormat>,
    /// Empty for the pack kernel, which writes a buffer.
    pub outputs: Vec<TexelFormat>,
    /// The value that each output stores.
    output_values: Vec<Value>,
}

impl PipelineKey {
    pub fn new(program: &Program, kernel: &Kernel, get_format: impl Fn(PlaneId) -> TexelFormat) -> Self {
        let steps = program.iter_steps(kernel);
        let find_value = |plane: PlaneId| {
            let step = steps.clone().position(|step| step.plane == plane).map(Value::Step);
            let find_input = || kernel.inputs.iter().position(|&input| input == plane).map(Value::Input);
            step.or_else(find_input).expect("a kernel computes or loads every plane that it reads")
        };
        let create_step = |shader, plane: PlaneId| Step {
            shader,
            operands: program.graph[plane].inputs().iter().copied().map(find_value).collect(),
        };
        Self {
            template: kernel.template,
            steps: steps.clone().map(|step| create_step(step.stage.shader(), step.plane)).collect(),
            inputs: kernel.inputs.iter().copied().map(&get_format).collect(),
            outputs: kernel.outputs.iter().map(|output| get_format(output.0)).collect(),
            output_values: kernel.outputs.iter().map(|output| find_value(output.0)).collect(),
        }
    }

    /// A kernel that copies `input` to `output`, or packs it into a buffer if `output` is `None`.
    pub fn for_copy(input: TexelFormat, output: Option<TexelFormat>) -> Self {
        let (outputs, output_values) = output.map(|output| (output, Value::Input(0))).into_iter().unzip();
        Self { template: Template::Pass, steps: Vec::new(), inputs: vec![input], outputs, output_values }
    }

    pub fn writes_buffer(&self) -> bool {
        self.outputs.is_empty()
    }

    pub fn format_label(&self) -> String {
        if self.steps.is_empty() {
            return "copy".into();
        }
        self.steps.iter().map(|step| step.shader.name).collect::<Vec<_>>().join(" + ")
    }

    pub fn compute_geometry(&self) -> Geometry {
        Geometry::new(self.template, self.steps.first().map_or(AccessPattern::Texel, |step| step.shader.access))
    }

    pub fn generate_wgsl(&self) -> String {
        let mut files: Vec<&str> = Vec::new();
        for &file in COMMON.iter().chain(self.steps.iter().flat_map(|step| step.shader.sources)) {
            if !files.contains(&file) {
                files.push(file);
            }
        }
        let (mut text, geometry) = (files.concat(), self.compute_geometry());
        text += &format!("const FIRST_INPUT_BINDING = {};\n", 1 + self.outputs.len().max(1));
        text += &geometry.format_constants();
        for (index, input) in self.inputs.iter().enumerate() {
            let source = INPUT[0].replace("_N", &index.to_string());
            text += &source
                .replace("SAMPLED", input.format_sampled_type())
                .replace("LOAD", &input.format_load_expression());
        }
        for (index, output) in self.outputs.iter().enumerate() {
            let source = OUTPUT[0].replace("_N", &index.to_string());
            text += &source
                .replace("STORAGE", &output.format_storage_type())
                .replace("STORE", &output.format_store_expression());
        }
        match self.writes_buffer() {
            true => text + PACK[0],
            false => text + &self.format_parameters() + &self.format_hooks() + &geometry.format_entry_point(),
        }
    }

    /// The field that holds a step's parameters. The first step of each stage has the stage's name.
    fn format_field(&self, index: usize) -> String {
        let name = self.steps[index].shader.name;
        let is_repeat = self.steps[..index].iter().any(|step| step.shader.name == name);
        if is_repeat { format!("{name}_{index}") } else { name.to_owned() }
    }

    fn format_parameters(&self) -> String {
        let format_line = |index: usize| {
            format!("    @align(16) {}: {},\n", self.format_field(index), to_struct_name(self.steps[index].shader.name))
        };
        let fields: String = (0..self.steps.len()).map(format_line).collect();
        let (output_count, input_count) = (self.outputs.len(), self.inputs.len());
        format!(
            "struct Parameters {{
    written: Rect,
    @align(16) outputs: array<Plane, {output_count}>,
    @align(16) inputs: array<Plane, {input_count}>,
{fields}}}
@group(0) @binding(0) var<uniform> parameters: Parameters;
"
        )
    }

    /// The functions that the template calls. Each covers the steps from one stencil stage up to the next.
    fn format_hooks(&self) -> String {
        let step_count = self.steps.len();
        let stencil_steps: Vec<_> =
            (0..step_count).filter(|&index| self.steps[index].shader.access != AccessPattern::Texel).collect();
        let (mut text, mut mip_steps) = (String::new(), stencil_steps.get(1..).unwrap_or_default());
        let (first_step, arguments) = match self.template {
            Template::Pass | Template::Mips => (0, "coord: vec2i"),
            Template::Gradient | Template::BlurredGradient(_) => {
                let blur_count = if self.template == Template::Gradient { 0 } else { 2 };
                text += &self.format_load_height(stencil_steps[0]);
                for (&index, direction) in stencil_steps[..blur_count].iter().zip(["vertical", "horizontal"]) {
                    text += &self.format_blur(index, direction);
                }
                mip_steps = &stencil_steps[blur_count + 1..];
                (stencil_steps[blur_count], "coord: vec2i, taps: Taps")
            }
        };
        let starts: Vec<_> = [first_step].into_iter().chain(mip_steps.iter().copied()).chain([step_count]).collect();
        for (level, bounds) in starts.array_windows().enumerate() {
            let arguments = if level == 0 { arguments } else { "coord: vec2i, quad: array<vec4i, 4>" };
            let body = self.format_level(*bounds, level);
            text += &format!("fn compute_level{level}({arguments}) -> vec4i {{\n{body}}}\n");
        }
        for level in starts.len() - 1..3 {
            text += &format!(
                "fn compute_level{level}(coord: vec2i, quad: array<vec4i, 4>) -> vec4i {{ return vec4i(); }}\n"
            );
        }
        text
    }

    /// `load_height`: the steps before `end`, applied to one texel of the first input.
    fn format_load_height(&self, end: usize) -> String {
        let load = |_| "load_texture0(texture_coord)".to_owned();
        let calls: String = (0..end).map(|index| self.format_call(index, 0, load)).collect();
        let result = format_value(end.checked_sub(1).map_or(Value::Input(0), Value::Step), load);
        format!("fn load_height(texture_coord: vec2i) -> i32 {{\n{calls}    return {result}.x;\n}}\n")
    }

    fn format_blur(&self, index: usize, direction: &str) -> String {
        let (name, field) = (self.steps[index].shader.name, self.format_field(index));
        format!(
            "fn add_{direction}_pair(sum: WeightedSum, pair: i32, tap: i32) -> WeightedSum {{
    return {name}_add_pair(sum, pair, parameters.{field}.weights[tap >> 2][tap & 3]);
}}
fn finish_{direction}(sum: WeightedSum) -> i32 {{
    return {name}_finish(sum, parameters.{field});
}}
"
        )
    }

    /// A function body that runs one mip level's steps, stores its outputs, and returns the next level's input.
    fn format_level(&self, [start, end]: [usize; 2], level: usize) -> String {
        let load = |input| format!("texel{input}(coord)");
        let mut body: String = (start..end).map(|index| self.format_call(index, level, load)).collect();
        for (output, &value) in self.output_values.iter().enumerate() {
            if !matches!(value, Value::Step(index) if !(start..end).contains(&index)) {
                body += &format!("    store{output}(coord, {level}u, {});\n", format_value(value, load));
            }
        }
        let result = self.steps.get(end).map_or("vec4i()".into(), |mip| format_value(mip.operands[0], load));
        body + &format!("    return {result};\n")
    }

    fn format_call(&self, index: usize, level: usize, load: impl Fn(usize) -> String + Copy) -> String {
        let (Step { shader, operands }, field) = (&self.steps[index], self.format_field(index));
        let name = shader.name;
        let call = match (shader.access, self.template) {
            (AccessPattern::Texel, _) => {
                let arguments: Vec<_> = operands.iter().map(|&operand| format_value(operand, load)).collect();
                format!("{name}({}, parameters.{field})", arguments.join(", "))
            }
            _ if level > 0 => format!("{name}_of_quad(quad)"),
            (_, Template::Pass | Template::Mips) => format!("{name}(coord, parameters.{field})"),
            _ => format!("{name}_from_taps(taps, parameters.{field})"),
        };
        format!("    let step{index} = {call};\n")
    }
}

fn format_value(value: Value, load: impl Fn(usize) -> String) -> String {
    match value {
        Value::Step(index) => format!("step{index}"),
        Value::Input(index) => load(index),
    }
}

/// The name of a stage's parameter struct: its function name in CamelCase.
pub(crate) fn to_struct_name(function: &str) -> String {
    function.split('_').flat_map(|word| [word[..1].to_uppercase(), word[1..].to_owned()]).collect()
}
