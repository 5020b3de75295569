//! What a bundle must hold of an add-on, and what stands in its way without a registry.

use std::{collections::BTreeSet, path::PathBuf};

use slipway_model::{Error, ErrorCode, Result};

use crate::{
    Parcel, Recipe, Workshop,
    charts::ChartSource,
    images::{Images, keep_from_pulling},
    recipe::Source,
};

pub struct Cargo {
    /// What was fetched for it, by the address under which a bundle has it.
    pub files: Vec<(String, PathBuf)>,
    /// In their full form.
    pub images: BTreeSet<String>,
    pub needs_helm: bool,
    pub warnings: Vec<Error>,
}

impl Recipe {
    /// A cluster keeps the version that it first got, whereas each new bundle would take the newest.
    pub fn ensure_pinned(&self) -> Result<()> {
        let is_open = match &self.chart {
            Some(ChartSource::Repository { sha256: None, .. }) => true,
            Some(ChartSource::Address { url, sha256: None }) => {
                url.starts_with("oci://") && url.rsplit('/').next().is_some_and(|name| !name.contains(':'))
            }
            _ => false,
        };
        if !is_open || self.version.is_some() {
            return Ok(());
        }
        Err(Error::bad_input("Its chart has no `version`, so a bundle might hold another than the cluster runs.")
            .about(&self.name)
            .remedy("Give the add-on a `version`: the installed one, if the cluster has it already."))
    }
}

impl Parcel {
    /// `kubernetes` and `apis` are as for [`Self::gather`].
    pub async fn cargo(&self, workshop: &Workshop, kubernetes: &str, apis: &[String]) -> Result<Cargo> {
        let (recipe, mut files) = (&self.recipe, Vec::new());
        for source in &recipe.manifests {
            if let Source::Remote { url, sha256 } = source {
                files.push((url.clone(), workshop.downloads.verified(url, sha256).await?.0));
            }
        }
        let mut objects = [&self.objects[..], &recipe.afterwards].concat();
        objects.iter_mut().for_each(keep_from_pulling);
        if let Some((source, chart)) = recipe.chart.as_ref().zip(self.chart.as_ref()) {
            files.extend(source.address(recipe.version.as_deref()).zip(Some(chart.clone())));
            let rendered = workshop.helm().await?.render_with_hooks(recipe, chart, kubernetes, apis).await;
            objects.extend(rendered.map_err(|error| recipe.blame(error))?);
        }
        let Images { all, always_pulled } = Images::named_by(objects);
        let warning = |image: String| {
            Error::new(ErrorCode::Preflight, format!("Its chart has {image} pulled at every start, from a registry."))
                .about(&recipe.name)
                .remedy("Set its pull policy to IfNotPresent in the add-on's `values`.")
        };
        Ok(Cargo {
            files,
            images: all,
            needs_helm: recipe.is_chart(),
            warnings: always_pulled.into_iter().map(warning).collect(),
        })
    }
}
