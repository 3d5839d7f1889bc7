//! `doctor`: lists the adapters, and verifies that each one matches the CPU's output.

use anyhow::Result;
use normalsmith::batch::records::get_backend_name;
use normalsmith::{Backend, Generator, Options, Vectors};
use serde_json::json;

use crate::cli::console::Console;
use crate::cli::hints::format_error;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Test only adapters whose description contains this text
    #[arg(long, value_name = "TEXT")]
    adapter: Option<String>,
}

pub fn run(args: Args, console: &mut Console) -> Result<()> {
    let create_cpu_options = |vectors| Options { backend: Backend::Cpu, vectors, ..Options::default() };
    let reference = Generator::new(&create_cpu_options(Vectors::Baseline))?;
    let mut test_backend = |name: &str, options: Options, is_hardware: bool| {
        let error_message = match Generator::new(&options).and_then(|generator| generator.self_test(&reference)) {
            Ok(difference) => difference.map(|difference| difference.to_string()),
            Err(error) => Some(format_error(&error)),
        };
        let adapter = options.adapter.as_deref();
        let object = json!({
            "backend": get_backend_name(adapter),
            "adapter": adapter,
            "hardware": is_hardware,
            "identical": error_message.is_none(),
            "error": error_message,
        });
        let suffix = if is_hardware { "" } else { " (software)" };
        console.print_result(
            object,
            format_args!("{name}{suffix}: {}", error_message.as_deref().unwrap_or("identical output")),
        );
        if error_message.is_some() {
            console.print_error(format_args!(
                "{name} failed the self-test; choose another with --adapter, --backend or --vectors"
            ));
        }
    };

    test_backend(&format!("CPU, {} threads", rayon::current_num_threads()), create_cpu_options(Vectors::Widest), true);
    let filter = args.adapter.unwrap_or_default().to_lowercase();
    let adapters: Vec<_> =
        list_adapters().into_iter().filter(|(name, _)| name.to_lowercase().contains(&filter)).collect();
    for (name, is_hardware) in &adapters {
        test_backend(
            name,
            Options { backend: Backend::Gpu, adapter: Some(name.clone()), ..Options::default() },
            *is_hardware,
        );
    }
    if adapters.is_empty() {
        console.print_message("no GPU adapter was found; jobs run on the CPU, with identical output");
    }
    Ok(())
}

/// Each adapter's description, and whether it is hardware.
fn list_adapters() -> Vec<(String, bool)> {
    #[cfg(gpu)]
    return normalsmith::adapters().iter().map(|adapter| (adapter.to_string(), adapter.hardware)).collect();
    #[cfg(not(gpu))]
    return Vec::new();
}
