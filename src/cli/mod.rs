//! The `normalsmith` program: it parses the arguments, calls the library and prints the results.
//!
//! It is a module so that the executable and the Python wheel share it. It uses only the public API, by the crate's name.

mod animate;
mod args;
mod bench;
mod build;
mod compare;
mod completions;
mod console;
mod doctor;
mod driver_messages;
mod file_list;
mod generate;
mod gltf;
mod hints;
mod init;
mod inspect;
mod interrupt;
mod preview;
mod report;
mod setup;

use std::ffi::OsString;

use args::{Cli, Command};
use console::Console;
pub use driver_messages::list_driver_variables;
use setup::UsageError;

/// Runs the program, and returns its exit status. The first of `arguments` is the program's name.
///
/// Call it once, as the only work of a process: it installs signal handlers, and exits after help or a usage error.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::from_command_line(arguments);
    let mut console = Console::new(&cli.console);
    interrupt::install_cleanup_handler();
    let result = match cli.command {
        None => generate::run(cli.generate, &mut console),
        Some(Command::Build(args)) => build::run(&args, &mut console),
        Some(Command::Init(args)) => init::run(args, &mut console),
        Some(Command::Inspect(args)) => inspect::run(*args, &mut console),
        Some(Command::Compare(args)) => compare::run(&args, &mut console),
        Some(Command::Preview(args)) => preview::run(*args, &mut console),
        Some(Command::Animate(args)) => animate::run(*args, &mut console),
        Some(Command::Gltf(args)) => gltf::run(*args, &mut console),
        Some(Command::Bench(args)) => bench::run(&args, &mut console),
        Some(Command::Doctor(args)) => doctor::run(args, &mut console),
        Some(Command::Completions(args)) => {
            completions::run(args, &mut console);
            Ok(())
        }
    };
    match result {
        Err(error) => {
            console.print_error(hints::format_error(error.as_ref()));
            if error.is::<UsageError>() { 2 } else { 1 }
        }
        Ok(()) => console.has_failed().into(),
    }
}
