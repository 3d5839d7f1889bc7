//! Deletes partially written files when the program is interrupted.

use normalsmith::io::discard_unfinished_files;

/// Handles SIGINT and SIGTERM. An installation error is ignored, because the signal still terminates the program.
#[cfg(unix)]
pub fn install_cleanup_handler() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    _ = std::thread::Builder::new().spawn(|| {
        let signal = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]).ok()?.forever().next()?;
        discard_unfinished_files();
        // Terminating by the signal, instead of with an exit status, also stops an enclosing shell loop.
        signal_hook::low_level::emulate_default_handler(signal).ok()
    });
}

/// Handles Ctrl-C. An installation error is ignored, because Ctrl-C still terminates the program.
#[cfg(windows)]
pub fn install_cleanup_handler() {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

    _ = ctrlc::set_handler(|| {
        discard_unfinished_files();
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    });
}
