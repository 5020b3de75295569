//! Commands that only pass a request on.

use serde_json::Value;
use slipway_model::{Profile, Result};
use tauri::State;

use crate::{Desktop, files::BackupTargets};

#[tauri::command]
pub async fn call(
    desktop: State<'_, Desktop>,
    targets: State<'_, BackupTargets>,
    name: String,
    arguments: Value,
) -> Result<Value> {
    targets.check(&name, &arguments).await?;
    desktop.app()?.call(&name, arguments).await
}

/// The profile that was named on the command line.
#[tauri::command]
pub async fn opening_profile(desktop: State<'_, Desktop>) -> Result<Option<Profile>> {
    desktop.profile_file.as_deref().map(slipway_app::read_profile).transpose()
}

/// The only way that a secret reaches the web view, which calls it when the user asks to see the kubeconfig.
#[tauri::command]
pub async fn reveal_kubeconfig(desktop: State<'_, Desktop>, name: String) -> Result<String> {
    let (_, kubeconfig) = desktop.app()?.kubeconfig(&name).await?;
    Ok(kubeconfig.expose().to_owned())
}
