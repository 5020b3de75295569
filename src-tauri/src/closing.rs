//! Closing the window ends the operations and the syncers that it runs, so it asks first.

use serde_json::json;
use slipway_app::App;
use slipway_model::{ClusterState, Error, Result, profile::SyncerPlace};
use tauri::{AppHandle, Emitter, Manager, Window, WindowEvent};

use crate::Desktop;

pub fn ask_first(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    let desktop = window.state::<Desktop>();
    let Ok(app) = desktop.app() else { return };
    let running = app.running_here().unwrap_or_default();
    let syncing = tauri::async_runtime::block_on(synced_here(app)).unwrap_or_default();
    if running.is_empty() && syncing.is_empty() {
        return;
    }
    if window.emit("close-requested", json!({ "running": running, "syncing": syncing })).is_ok() {
        api.prevent_close();
    }
}

/// The tenants whose pods stop syncing with this process. It reads only the data folder.
async fn synced_here(app: &App) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for cluster in app.clusters().await?.into_iter().filter(|cluster| cluster.state != ClusterState::Paused) {
        if app.tenancy(cluster.name.clone()).await?.is_some_and(|tenancy| tenancy.syncer == SyncerPlace::App) {
            names.push(cluster.name);
        }
    }
    Ok(names)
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
