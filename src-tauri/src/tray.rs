//! An icon in the system tray with the fleet's state, and a menu of its clusters.

use std::time::Duration;

use futures::StreamExt;
use slipway_app::{App, harmless};
use slipway_model::{Health, Pulse};
use tauri::{
    AppHandle, Emitter, Manager,
    image::Image,
    include_image,
    menu::{MenuBuilder, MenuEvent, MenuItemBuilder},
    tray::{TrayIcon, TrayIconBuilder},
};

/// The icon is made on the one thread that also hands the page its files and its answers.
const AFTER_THE_FIRST_SCREEN: Duration = Duration::from_secs(1);
const MOST_OFTEN: Duration = Duration::from_secs(2);
const MOST_CLUSTERS: usize = 25;
const OPEN_CLUSTER: &str = "cluster/";

/// Each has an icon of another shape, as well as colour.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Lost,
    Unwell,
    Well,
    Idle,
}

impl State {
    fn of(health: Health) -> Self {
        match health {
            Health::Unreachable | Health::Unauthorised => Self::Lost,
            Health::Degraded => Self::Unwell,
            Health::Healthy => Self::Well,
            Health::Absent => Self::Idle,
        }
    }

    fn icon(self) -> Image<'static> {
        match self {
            Self::Lost => include_image!("src-tauri/icons/tray-lost.png"),
            Self::Unwell => include_image!("src-tauri/icons/tray-unwell.png"),
            Self::Well => include_image!("src-tauri/icons/tray-well.png"),
            Self::Idle => include_image!("src-tauri/icons/32x32.png"),
        }
    }
}

/// The worst first.
type Rows = Vec<(State, String, String)>;

/// A desktop without a tray is no fault: the window shows the same.
pub async fn show_fleet(app: App, tauri: AppHandle) {
    tokio::time::sleep(AFTER_THE_FIRST_SCREEN).await;
    if let Err(error) = keep_showing(app, &tauri).await {
        tracing::info!(%error, "there is no tray icon");
    }
}

async fn keep_showing(app: App, tauri: &AppHandle) -> tauri::Result<()> {
    let tray = TrayIconBuilder::with_id("slipway").icon(State::Idle.icon()).on_menu_event(obey).build(tauri)?;
    let (mut fleet, mut shown) = (app.watch_pulses(), None);
    while let Some(pulses) = fleet.next().await {
        let mut rows: Rows =
            pulses.iter().map(|pulse| (State::of(pulse.health), pulse.name.clone(), word(pulse))).collect();
        rows.sort();
        if shown.as_ref() != Some(&rows) {
            draw(tauri, &tray, shown.insert(rows))?;
        }
        tokio::time::sleep(MOST_OFTEN).await;
    }
    Ok(())
}

fn draw(tauri: &AppHandle, tray: &TrayIcon, rows: &Rows) -> tauri::Result<()> {
    let headline = match (rows.iter().filter(|(state, ..)| *state < State::Well).count(), rows.len()) {
        (_, 0) => "No clusters".into(),
        (0, _) => "No cluster needs attention".into(),
        (1, 1) => "The cluster needs attention".into(),
        (1, all) => format!("1 of {all} clusters needs attention"),
        (unwell, all) => format!("{unwell} of {all} clusters need attention"),
    };
    let mut menu = MenuBuilder::new(tauri).item(&MenuItemBuilder::new(&headline).enabled(false).build(tauri)?);
    for (_, name, word) in rows.iter().take(MOST_CLUSTERS) {
        menu = menu.text(format!("{OPEN_CLUSTER}{name}"), format!("{}: {word}", harmless(name)));
    }
    tray.set_menu(Some(menu.separator().text("open", "Open Slipway").text("quit", "Quit").build()?))?;
    tray.set_tooltip(Some(format!("Slipway: {headline}")))?;
    tray.set_icon(Some(rows.first().map_or(State::Idle, |(state, ..)| *state).icon()))
}

fn word(pulse: &Pulse) -> String {
    let counts = pulse.overview.counts;
    match pulse.health {
        Health::Healthy => "healthy".into(),
        Health::Degraded => format!("{} of {} nodes are well", counts.ready, counts.total),
        Health::Unreachable => "cannot be reached".into(),
        Health::Unauthorised => "cannot sign in".into(),
        Health::Absent if pulse.paused => "paused".into(),
        Health::Absent => "no API yet".into(),
    }
}

fn obey(tauri: &AppHandle, event: MenuEvent) {
    let Some(window) = tauri.get_webview_window("main") else { return };
    // Quitting shows the window too, since it may have to ask about running work.
    let shown = window.unminimize().and_then(|()| window.show()).and_then(|()| window.set_focus());
    let done = match event.id().0.strip_prefix(OPEN_CLUSTER) {
        Some(name) => window.emit("open-cluster", name),
        None if event.id() == "quit" => window.close(),
        None => Ok(()),
    };
    if let Err(error) = shown.and(done) {
        tracing::warn!(%error, "could not act on the tray's menu");
    }
}
