//! Choosing and saving bundles. As with other files, the web view cannot choose where one is written.

use std::path::PathBuf;

use slipway_model::{BundleProgress, BundleRequest, BundleSummary, Error, Profile, Result};
use tauri::{State, Window, ipc::Channel};
use tokio::sync::Notify;

use crate::{
    Desktop,
    files::{Dialog, dialog, show},
};

static STOP: Notify = Notify::const_new();

fn bundle_dialog(window: &Window, title: &str) -> Dialog {
    dialog(window, title).add_filter("Bundles", &["bundle"]).add_filter("All files", &["*"])
}

#[tauri::command]
pub async fn pick_bundle(window: Window) -> Result<Option<PathBuf>> {
    show(bundle_dialog(&window, "Choose a bundle"), Dialog::blocking_pick_file).await
}

#[tauri::command]
pub async fn pick_authority(window: Window) -> Result<Option<PathBuf>> {
    show(dialog(&window, "Choose a CA's certificate"), Dialog::blocking_pick_file).await
}

#[tauri::command]
pub async fn pick_packages(window: Window) -> Result<Option<PathBuf>> {
    show(dialog(&window, "Choose a folder of packages"), Dialog::blocking_pick_folder).await
}

/// `None` if its dialog is dismissed, or it is stopped.
#[tauri::command]
pub async fn save_bundle(
    window: Window,
    desktop: State<'_, Desktop>,
    profile: Profile,
    request: BundleRequest,
    progress: Channel<BundleProgress>,
) -> Result<Option<BundleSummary>> {
    Error::all(profile.problems())?;
    let (app, stopped) = (desktop.app()?, STOP.notified());
    let dialog = bundle_dialog(&window, "Save the bundle").set_file_name(format!("{}.bundle", profile.name));
    let Some(path) = show(dialog, Dialog::blocking_save_file).await? else { return Ok(None) };
    let report = move |now: BundleProgress| {
        // A page that was loaded again no longer listens.
        let _ = progress.send(now);
    };
    tokio::select! {
        saved = app.save_bundle(profile, &request, &path, &report) => saved.map(Some),
        () = stopped => Ok(None),
    }
}

#[tauri::command]
pub fn stop_saving_bundle() {
    STOP.notify_waiters();
}
