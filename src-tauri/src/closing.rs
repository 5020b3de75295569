//! Closing the window ends the operations that it runs, so it asks first.

use slipway_model::{Error, Result};
use tauri::{AppHandle, Emitter, Manager, Window, WindowEvent};

use crate::Desktop;

pub fn ask_first(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    let running = window.state::<Desktop>().app().and_then(|app| app.running_here()).unwrap_or_default();
    if !running.is_empty() && window.emit("close-requested", running).is_ok() {
        api.prevent_close();
    }
}

/// As the window's own close button does.
#[tauri::command]
pub fn close(window: Window) -> Result<()> {
    window.close().map_err(Error::internal)
}

/// The user has agreed. What was running is found interrupted at the next start.
#[tauri::command]
pub fn quit(tauri: AppHandle) {
    tauri.exit(0);
}
