//! Suppresses the stderr output of graphics drivers during a successful run.

use std::env;
use std::path::Path;

/// Environment variables that disable Mesa's warnings about unused or non-conformant drivers.
const QUIET_DEFAULTS: [(&str, &str); 2] = [("EGL_LOG_LEVEL", "fatal"), ("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true")];

/// The environment variables to set before [`run`](super::run). They leave out the user's own settings for Mesa.
pub fn list_driver_variables() -> Vec<(&'static str, &'static str)> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let is_absolute = |name| env::var_os(name).is_some_and(|value| Path::new(&value).is_absolute());
    // Drivers probe for a Wayland display. Without an absolute path to its socket, libwayland prints an error.
    let has_socket_path = is_absolute("XDG_RUNTIME_DIR") || is_absolute("WAYLAND_DISPLAY");
    let display_override = (!has_socket_path).then_some(("WAYLAND_DISPLAY", "/dev/null"));
    QUIET_DEFAULTS.into_iter().filter(|(name, _)| env::var_os(name).is_none()).chain(display_override).collect()
}
