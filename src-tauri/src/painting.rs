//! How WebKitGTK draws the window. Its defaults are slow where OpenGL is emulated, as in a virtual machine.

use std::{env, fs};

/// To be called before any other thread exists.
pub fn choose() {
    // Painting through emulated OpenGL halves the frame rate of a large map.
    turn_on("WEBKIT_SKIA_ENABLE_CPU_RENDERING");
    // Compositing through it draws the whole window again for each turn of a spinner.
    // Without it WebKit crashes on a view transition, so the page must use none.
    if !has_graphics_card() {
        turn_on("WEBKIT_DISABLE_COMPOSITING_MODE");
    }
}

fn has_graphics_card() -> bool {
    let mut devices = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
}

/// Unless the user has set it.
#[expect(unsafe_code)]
fn turn_on(switch: &str) {
    if env::var_os(switch).is_none() {
        // SAFETY: there is no other thread yet.
        unsafe { env::set_var(switch, "1") };
    }
}
