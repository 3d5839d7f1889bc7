//! Generates the JavaScript glue of a WebAssembly module, as `wasm-bindgen --target web` does.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [input_path, output_directory, output_stem] = &arguments[..] else {
        bail!("usage: normalsmith-bindgen INPUT.wasm OUTPUT_DIRECTORY OUTPUT_STEM")
    };
    let mut bindgen = Bindgen::new();
    bindgen.web(true)?.input_path(input_path).out_name(output_stem).typescript(true);
    // With `__wbg_reset_state`, a caller replaces an instance that has trapped.
    bindgen.reset_state_function(true);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(output_directory)
}
