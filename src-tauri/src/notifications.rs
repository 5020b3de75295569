//! A system notification when an operation ends, whichever process ran it, and when health changes.

use std::collections::HashSet;

use futures::StreamExt;
use slipway_app::{App, harmless};
use slipway_model::{Error, Operation, OperationId, OperationKind, OperationState, Result};
use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;

pub async fn announce_health(app: App, tauri: AppHandle) {
    let mut alerts = app.watch_alerts();
    while let Some(alert) = alerts.next().await {
        if app.settings().await.is_ok_and(|settings| settings.notify_health)
            && let Err(error) = tauri.notification().builder().title(alert.title).body(alert.body).show()
        {
            tracing::warn!(%error, "could not announce a change of health");
        }
    }
}

pub async fn announce_endings(app: App, tauri: AppHandle) {
    let mut running = HashSet::new();
    let mut changes = app.changes();
    loop {
        if let Err(error) = announce(&app, &tauri, &mut running).await {
            tracing::warn!(%error, "could not announce the end of an operation");
        }
        if changes.next().await.is_none() {
            break;
        }
    }
}

async fn announce(app: &App, tauri: &AppHandle, running: &mut HashSet<OperationId>) -> Result<()> {
    for operation in app.operations(None).await? {
        if operation.state == OperationState::Running {
            running.insert(operation.id);
        } else if running.remove(&operation.id) && app.settings().await?.notify {
            let (title, body) = wording(&operation);
            tauri.notification().builder().title(title).body(body).show().map_err(Error::internal)?;
        }
    }
    Ok(())
}

/// Never a machine's own words: some desktops read a notification as markup.
fn wording(operation: &Operation) -> (String, String) {
    let Operation { cluster, steps_done, steps_total, .. } = operation;
    let cluster = harmless(cluster);
    let (doing, done) = match operation.kind {
        OperationKind::Create => ("Creating", "is ready"),
        OperationKind::Update => ("Updating", "is up to date"),
        OperationKind::Delete => ("Deleting", "is deleted"),
        OperationKind::Adopt => ("Adopting", "is adopted"),
        OperationKind::Renew => ("Renewing the certificates of", "has new certificates"),
        OperationKind::Rotate => ("Rotating the machines of", "has its machines rebuilt"),
        OperationKind::Backup => ("Backing up", "is backed up"),
        OperationKind::Restore => ("Restoring", "is restored"),
        OperationKind::Drain => ("Draining nodes of", "has its nodes drained"),
        OperationKind::Repair => ("Repairing a machine of", "has its machine repaired"),
        OperationKind::Installation => ("An installation's task on", "has finished an installation's task"),
        OperationKind::Refresh => ("Refreshing the profile of", "has its profile refreshed"),
        OperationKind::Unlock => ("Unlocking the state of", "has its state unlocked"),
        OperationKind::Pause => ("Pausing", "is paused"),
        OperationKind::Wake => ("Waking", "is awake"),
    };
    let ending = match operation.state {
        OperationState::Succeeded => return (format!("{cluster} {done}"), "Every step is done.".into()),
        OperationState::Failed => "failed",
        OperationState::Cancelled => "was cancelled",
        OperationState::Interrupted | OperationState::Running => "was interrupted",
    };
    let next = if operation.resumable { "Resume it in Slipway." } else { "Slipway has the details." };
    (format!("{doing} {cluster} {ending}"), format!("{steps_done} of {steps_total} steps are done. {next}"))
}
