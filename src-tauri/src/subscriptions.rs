//! Streams that feed the web view, until it unsubscribes or loads its page again.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use futures::{StreamExt, stream::BoxStream};
use slipway_model::{NodeMap, Result};
use tauri::{
    State,
    ipc::{Channel, IpcResponse},
};
use tokio::task::AbortHandle;

use crate::Desktop;

/// By the id of their channel.
#[derive(Default)]
pub struct Subscriptions(Mutex<HashMap<u32, AbortHandle>>);

impl Subscriptions {
    fn tasks(&self) -> MutexGuard<'_, HashMap<u32, AbortHandle>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn forward<T: IpcResponse + Send + Sync + 'static>(&self, mut stream: BoxStream<'static, T>, channel: Channel<T>) {
        let id = channel.id();
        let task = tokio::spawn(async move {
            while let Some(item) = stream.next().await {
                if channel.send(item).is_err() {
                    break;
                }
            }
        });
        self.tasks().insert(id, task.abort_handle());
    }

    pub fn clear(&self) {
        self.tasks().drain().for_each(|(_, task)| task.abort());
    }
}

#[tauri::command]
pub async fn watch_changes(
    desktop: State<'_, Desktop>,
    subscriptions: State<'_, Subscriptions>,
    channel: Channel<()>,
) -> Result<()> {
    subscriptions.forward(desktop.app()?.changes(), channel);
    Ok(())
}

#[tauri::command]
pub async fn watch_nodes(
    desktop: State<'_, Desktop>,
    subscriptions: State<'_, Subscriptions>,
    name: String,
    channel: Channel<NodeMap>,
) -> Result<()> {
    subscriptions.forward(desktop.app()?.watch_nodes(name), channel);
    Ok(())
}

#[tauri::command]
pub fn unsubscribe(subscriptions: State<'_, Subscriptions>, id: u32) {
    if let Some(task) = subscriptions.tasks().remove(&id) {
        task.abort();
    }
}
