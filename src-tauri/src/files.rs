//! Native file dialogs. They open on this side, so the web view cannot choose where a file is written.
//!
//! Each command returns `None` if the user dismisses its dialog.

use std::{collections::HashSet, path::PathBuf};

use serde_json::Value;
use slipway_model::{Error, Grant, Profile, Result, SavedProfile};
use tauri::{Manager, State, Window, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};
use tokio::sync::Mutex;

use crate::Desktop;

/// The file last chosen for import, kept in case the user agrees to replace a profile of the same name.
#[derive(Default)]
pub struct LastImport(Mutex<Option<PathBuf>>);

/// Where the user has agreed to have backups written.
#[derive(Default)]
pub struct BackupTargets(Mutex<HashSet<PathBuf>>);

impl BackupTargets {
    /// A backup is planned and approved after its dialog has closed, so its path comes back from the web view.
    pub async fn check(&self, call: &str, arguments: &Value) -> Result<()> {
        let target = arguments.pointer(if call == "fetch_backup" { "/to" } else { "/task/to" });
        match target.and_then(Value::as_str) {
            Some(path) if !self.0.lock().await.contains(&PathBuf::from(path)) => {
                Err(Error::bad_input("A backup is written only to a file that was chosen in the dialog.").about(path))
            }
            // Only an object's keys can be checked; the call itself would also take a list.
            _ if arguments.is_array() || arguments["task"].is_array() => {
                Err(Error::bad_input("A call's arguments must be named."))
            }
            _ => Ok(()),
        }
    }
}

pub type Dialog = FileDialogBuilder<Wry>;

pub fn dialog(window: &Window, title: &str) -> Dialog {
    window.dialog().file().set_parent(window).set_title(title)
}

fn profile_dialog(window: &Window, title: &str) -> Dialog {
    dialog(window, title).add_filter("Profiles", &["yaml", "yml", "json"]).add_filter("All files", &["*"])
}

fn backup_dialog(window: &Window, title: &str) -> Dialog {
    dialog(window, title).add_filter("Backups", &["backup"]).add_filter("All files", &["*"])
}

pub async fn show(dialog: Dialog, how: fn(Dialog) -> Option<FilePath>) -> Result<Option<PathBuf>> {
    let chosen = tokio::task::spawn_blocking(move || how(dialog)).await.map_err(Error::internal)?;
    chosen.map(FilePath::into_path).transpose().map_err(Error::internal)
}

#[tauri::command]
pub async fn pick_key_file(window: Window) -> Result<Option<PathBuf>> {
    let home = window.path().home_dir().map_err(Error::internal)?;
    show(dialog(&window, "Choose a private key").set_directory(home.join(".ssh")), Dialog::blocking_pick_file).await
}

#[tauri::command]
pub async fn pick_kubeconfigs(window: Window) -> Result<Option<Vec<PathBuf>>> {
    let home = window.path().home_dir().map_err(Error::internal)?;
    let dialog = dialog(&window, "Choose kubeconfigs").set_directory(home.join(".kube"));
    let chosen = tokio::task::spawn_blocking(|| dialog.blocking_pick_files()).await.map_err(Error::internal)?;
    chosen.map(|files| files.into_iter().map(FilePath::into_path).collect()).transpose().map_err(Error::internal)
}

#[tauri::command]
pub async fn pick_account_file(window: Window) -> Result<Option<PathBuf>> {
    show(dialog(&window, "Choose a file of credentials"), Dialog::blocking_pick_file).await
}

#[tauri::command]
pub async fn pick_backup(window: Window) -> Result<Option<PathBuf>> {
    show(backup_dialog(&window, "Choose a backup"), Dialog::blocking_pick_file).await
}

#[tauri::command]
pub async fn pick_backup_target(
    window: Window,
    targets: State<'_, BackupTargets>,
    suggested: String,
) -> Result<Option<PathBuf>> {
    let path =
        show(backup_dialog(&window, "Save the backup").set_file_name(suggested), Dialog::blocking_save_file).await?;
    targets.0.lock().await.extend(path.clone());
    Ok(path)
}

#[tauri::command]
pub async fn open_host_list(window: Window) -> Result<Option<slipway_model::PastedAddresses>> {
    let path = show(dialog(&window, "Choose a list of machines"), Dialog::blocking_pick_file).await?;
    path.as_deref().map(slipway_app::read_host_list).transpose()
}

#[tauri::command]
pub async fn open_profile(window: Window) -> Result<Option<Profile>> {
    let path = show(profile_dialog(&window, "Open a profile"), Dialog::blocking_pick_file).await?;
    path.as_deref().map(slipway_app::read_profile).transpose()
}

#[tauri::command]
pub async fn import_profile(
    window: Window,
    desktop: State<'_, Desktop>,
    last: State<'_, LastImport>,
) -> Result<Option<SavedProfile>> {
    let Some(path) = show(profile_dialog(&window, "Import a profile"), Dialog::blocking_pick_file).await? else {
        return Ok(None);
    };
    *last.0.lock().await = Some(path.clone());
    desktop.app()?.import_profile(&path, false).await.map(Some)
}

#[tauri::command]
pub async fn import_profile_replacing(
    desktop: State<'_, Desktop>,
    last: State<'_, LastImport>,
) -> Result<Option<SavedProfile>> {
    let Some(path) = last.0.lock().await.take() else { return Ok(None) };
    desktop.app()?.import_profile(&path, true).await.map(Some)
}

#[tauri::command]
pub async fn export_profile(window: Window, desktop: State<'_, Desktop>, name: String) -> Result<Option<PathBuf>> {
    let dialog = profile_dialog(&window, "Export the profile").set_file_name(format!("{name}.yaml"));
    let Some(path) = show(dialog, Dialog::blocking_save_file).await? else { return Ok(None) };
    desktop.app()?.export_profile(&name, &path).await?;
    Ok(Some(path))
}

#[tauri::command]
pub async fn export_kubeconfig(window: Window, desktop: State<'_, Desktop>, name: String) -> Result<Option<PathBuf>> {
    let app = desktop.app()?;
    // Any question comes up now, so that the user need not choose the file twice.
    app.kubeconfig(&name).await?;
    let dialog = dialog(&window, "Export the kubeconfig").set_file_name(format!("{name}.kubeconfig"));
    let Some(path) = show(dialog, Dialog::blocking_save_file).await? else { return Ok(None) };
    app.export_kubeconfig(&name, &path).await?;
    Ok(Some(path))
}

#[tauri::command]
pub async fn export_issued_kubeconfig(
    window: Window,
    desktop: State<'_, Desktop>,
    name: String,
    grant: Grant,
) -> Result<Option<PathBuf>> {
    // Any question or refusal comes up before the file is chosen.
    let (_, kubeconfig) = desktop.app()?.issue_kubeconfig(&name, &grant).await?;
    let user = grant.user.replace(|letter: char| !letter.is_alphanumeric(), "-");
    let dialog = dialog(&window, "Save their kubeconfig").set_file_name(format!("{name}-{user}.kubeconfig"));
    let Some(path) = show(dialog, Dialog::blocking_save_file).await? else { return Ok(None) };
    slipway_app::write_private(&path, kubeconfig.expose())?;
    Ok(Some(path))
}

#[tauri::command]
pub async fn save_support_bundle(window: Window, desktop: State<'_, Desktop>, name: String) -> Result<Option<PathBuf>> {
    let dialog = dialog(&window, "Save the support bundle").set_file_name(format!("{name}-support.tar.gz"));
    let Some(path) = show(dialog, Dialog::blocking_save_file).await? else { return Ok(None) };
    let app = desktop.app()?;
    app.write_support_bundle(&app.diagnose(name, None).await?, &path).await?;
    Ok(Some(path))
}
