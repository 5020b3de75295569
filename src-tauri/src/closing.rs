//! Closing the window ends the operations and the syncers that it runs, so it asks first.

use serde_json::json;
use slipway_model::{Error, Result};
use tauri::{AppHandle, Emitter, Manager, Window, WindowEvent};

use crate::Desktop;

pub fn ask_first(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    let desktop = window.state::<Desktop>();
    let Ok(app) = desktop.app() else { return };
    let running = app.running_here().unwrap_or_default();
    let tenants = app.tenants_to_sync().unwrap_or_default();
    let syncing: Vec<String> = tenants.into_iter().map(|(record, _)| record.profile.name).collect();
    if running.is_empty() && syncing.is_empty() {
        return;
    }
    if window.emit("close-requested", json!({ "running": running, "syncing": syncing })).is_ok() {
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
