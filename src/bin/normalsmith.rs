//! The `normalsmith` executable.

use std::env;
use std::process::ExitCode;

use normalsmith::cli;

fn main() -> ExitCode {
    for (name, value) in cli::list_driver_variables() {
        #[expect(unsafe_code)]
        // SAFETY: the program has started no other thread.
        unsafe {
            env::set_var(name, value);
        }
    }
    ExitCode::from(cli::run(env::args_os()))
}
