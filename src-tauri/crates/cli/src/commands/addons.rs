//! `slipway addon`. Adding and removing edit the cluster's profile, and apply it.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde_json::json;
use slipway_app::{Prepared, option_from_text, read_profile, read_values};
use slipway_model::*;

use super::{Cli, path_text};
use crate::{
    arguments::{AddonCommand, AddonSettings},
    progress::waiting,
    text,
};

impl Cli {
    pub async fn addon(&self, command: AddonCommand) -> Result<ExitCode> {
        match command {
            AddonCommand::Catalogue { addon, folders } => self.addon_catalogue(addon, &folders).await,
            AddonCommand::List { cluster } => {
                let look = async || waiting("Asking the cluster", self.app.addons(cluster.clone())).await;
                let empty = "It has no add-ons. `slipway addon catalogue` lists those that can be installed.";
                self.listing(&self.asker.call(look).await?, text::addon_statuses, empty)
            }
            AddonCommand::Add { cluster, addon, settings } => self.add_addon(cluster, addon, *settings).await,
            AddonCommand::Remove { cluster, addons } => self.remove_addons(cluster, &addons).await,
            AddonCommand::Render { file, addon } => {
                let rendering = self.app.render_addon(read_profile(&file)?, &addon).await?;
                let yaml = serde_saphyr::to_string(&rendering).map_err(Error::internal)?;
                self.output.result(&rendering, || text::plain(&yaml))
            }
            AddonCommand::Secret { cluster, addon, option } => {
                let reveal = async || self.app.addon_secret(cluster.clone(), addon.clone(), option.clone()).await;
                let secret = self.asker.call(reveal).await?;
                self.output.result(&json!({ "secret": secret }), || text::plain(&secret))
            }
        }
    }

    async fn addon_catalogue(&self, addon: Option<String>, folders: &[PathBuf]) -> Result<ExitCode> {
        let folders = folders.iter().map(|folder| path_text(folder)).collect::<Result<_>>()?;
        let offers = self.app.addon_catalogue(folders).await?;
        let Some(name) = addon else { return self.output.result(&offers, || text::addon_offers(&offers)) };
        let offer = offers.iter().find(|offer| offer.name == name).ok_or_else(|| {
            let nearest = nearest(&name, offers.iter().map(|offer| &*offer.name)).unwrap_or_default();
            Error::new(ErrorCode::NotFound, format!("The catalogue has no add-on named `{name}`."))
                .remedy(format!("Did you mean `{nearest}`?"))
        })?;
        self.output.result(offer, || text::addon_offer(offer))
    }

    async fn add_addon(&self, cluster: String, name: String, settings: AddonSettings) -> Result<ExitCode> {
        let mut profile = self.app.cluster_profile(cluster).await?;
        for folder in &settings.folders {
            let (folder, known) = (path_text(folder)?, profile.catalogues.get_or_insert_default());
            if !known.contains(&folder) {
                known.push(folder);
            }
        }
        let offers = self.app.addon_catalogue(profile.catalogues.clone().unwrap_or_default()).await?;
        let options = offers.iter().find(|offer| offer.name == name).map_or(&[][..], |offer| &offer.options);
        let entries = profile.addons.get_or_insert_default();
        let place = entries.iter().position(|entry| entry.name() == name).unwrap_or_else(|| {
            entries.push(AddonEntry::Name(name.clone()));
            entries.len() - 1
        });
        entries[place] = edited(entries[place].addon(), settings, options)?.into();
        self.apply_edit(profile).await
    }

    async fn remove_addons(&self, cluster: String, names: &[String]) -> Result<ExitCode> {
        let mut profile = self.app.cluster_profile(cluster.clone()).await?;
        let mut entries = profile.addons.take().unwrap_or_default();
        if let Some(name) = names.iter().find(|name| entries.iter().all(|entry| entry.name() != *name)) {
            let remedy =
                format!("`slipway addon list {}` shows what is there, and what needs it.", shell_word(&cluster));
            return Err(Error::new(ErrorCode::NotFound, format!("The profile does not list `{name}`.")).remedy(remedy));
        }
        entries.retain(|entry| names.iter().all(|name| name != entry.name()));
        self.apply_edit(Profile { addons: Some(entries).filter(|entries| !entries.is_empty()), ..profile }).await
    }

    async fn apply_edit(&self, profile: Profile) -> Result<ExitCode> {
        let changes = |prepared: &Prepared| !prepared.plan().changes.is_empty();
        self.carry_out(async || self.app.prepare_apply(profile.clone()).await, changes).await
    }
}

/// What is not given stays as it is, but for what belongs to a source that is replaced.
fn edited(mut addon: Addon, given: AddonSettings, known: &[AddonOption]) -> Result<Addon> {
    let AddonSettings {
        set,
        values,
        secret,
        chart,
        repository,
        version,
        manifest,
        sha256,
        namespace,
        needs,
        timeout,
        ..
    } = given;
    if chart.is_some() || manifest.is_some() {
        addon = Addon { chart, repository, manifest, version: None, sha256: None, ..addon };
        if let Some(path) = addon.path_mut() {
            *path = path_text(Path::new(path))?;
        }
    }
    let (mut options, mut secrets) = (addon.options.unwrap_or_default(), addon.secrets.unwrap_or_default());
    for (key, text) in set {
        let kind = known.iter().find(|option| option.key == key).map_or(OptionKind::Text, |option| option.kind);
        if text.is_empty() {
            options.remove(&key)
        } else {
            options.insert(key, option_from_text(kind, &text))
        };
    }
    secrets.extend(secret);
    secrets.retain(|_, credential| !credential.is_empty());
    let values = values.as_deref().map(read_values).transpose()?.or(addon.values);
    Ok(Addon {
        options: Some(options).filter(|options| !options.is_empty()),
        secrets: Some(secrets).filter(|secrets| !secrets.is_empty()),
        values: values.filter(|values| !values.is_empty()),
        version: version.or(addon.version),
        sha256: sha256.or(addon.sha256),
        namespace: namespace.or(addon.namespace),
        needs: Some(needs).filter(|needs| !needs.is_empty()).or(addon.needs),
        timeout: timeout.or(addon.timeout),
        ..addon
    })
}
