//! The window's process. Its commands decode, call [`slipway_app::App`] and return.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bundles;
mod closing;
mod commands;
mod files;
mod notifications;
#[cfg(target_os = "linux")]
mod painting;
mod subscriptions;
mod tray;

use std::path::PathBuf;

use slipway_app::App;
use slipway_model::Result;
use tauri::{Manager, webview::PageLoadEvent};

use crate::subscriptions::Subscriptions;

const USAGE: &str = "Usage: slipway-desktop [PROFILE_FILE]\n\nOpens Slipway; with a file, at a new cluster filled in from that profile.";

struct Desktop {
    /// A data folder that cannot be opened is every command's error, so the window can say why.
    app: Result<App>,
    profile_file: Option<PathBuf>,
}

impl Desktop {
    fn app(&self) -> Result<&App> {
        self.app.as_ref().map_err(Clone::clone)
    }
}

fn main() -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    painting::choose();
    let runtime = slipway_app::runtime()?;
    tauri::async_runtime::set(runtime.handle().clone());
    let profile_file = std::env::args_os().nth(1).map(PathBuf::from);
    match profile_file.as_deref().and_then(|argument| argument.to_str()) {
        Some("-h" | "--help") => println!("{USAGE}"),
        Some("-V" | "--version") => println!("slipway-desktop {}", env!("CARGO_PKG_VERSION")),
        _ => run(Desktop { app: tauri::async_runtime::block_on(async { App::open() }), profile_file })?,
    }
    Ok(())
}

fn run(desktop: Desktop) -> tauri::Result<()> {
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(desktop)
        .manage(Subscriptions::default())
        .manage(files::LastImport::default())
        .manage(files::BackupTargets::default())
        .setup(|tauri| {
            if let Ok(app) = tauri.state::<Desktop>().app() {
                tauri::async_runtime::spawn(notifications::announce_endings(app.clone(), tauri.handle().clone()));
                tauri::async_runtime::spawn(notifications::announce_health(app.clone(), tauri.handle().clone()));
                tauri::async_runtime::spawn(tray::show_fleet(app.clone(), tauri.handle().clone()));
                tauri::async_runtime::spawn(app.clone().keep_syncing());
            }
            Ok(())
        })
        .on_page_load(|webview, page| {
            if page.event() == PageLoadEvent::Started {
                webview.state::<Subscriptions>().clear();
            }
        })
        .on_window_event(closing::ask_first)
        .invoke_handler(tauri::generate_handler![
            commands::call,
            commands::opening_profile,
            commands::reveal_kubeconfig,
            closing::close,
            closing::quit,
            bundles::pick_bundle,
            bundles::pick_authority,
            bundles::pick_packages,
            bundles::save_bundle,
            bundles::stop_saving_bundle,
            files::pick_key_file,
            files::pick_kubeconfigs,
            files::pick_account_file,
            files::pick_backup,
            files::pick_backup_target,
            files::open_host_list,
            files::open_profile,
            files::import_profile,
            files::import_profile_replacing,
            files::export_profile,
            files::export_kubeconfig,
            files::export_issued_kubeconfig,
            files::save_support_bundle,
            subscriptions::subscribe,
            subscriptions::unsubscribe,
        ])
        .run(tauri::generate_context!())
}
