//! The add-ons that a profile wants, with those that they need, in an order in which they can be installed.

use serde::Serialize;
use serde_json::{Map, Value, json};
use slipway_model::*;

use crate::{Catalogue, Definition, definition::Need, options, template::Scope};

/// What expressions may know of the cluster.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Facts {
    pub cluster: ClusterFacts,
    pub cloud: CloudFacts,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterFacts {
    pub name: String,
    pub id: String,
    pub backend: BackendKind,
    pub kubernetes: String,
    pub minor: u32,
    pub pods: Option<String>,
    pub services: Option<String>,
    pub domain: String,
    pub network: Option<NetworkPlugin>,
    pub nodes: usize,
    pub control_planes: usize,
    /// Its backend makes a default storage class.
    pub has_default_class: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct CloudFacts {
    pub providers: Vec<String>,
    pub provider: Option<String>,
    pub region: Option<String>,
    pub controller: bool,
}

#[derive(Clone, Debug)]
pub struct Wanted {
    pub addon: Addon,
    pub definition: Definition,
    /// Where the profile names it, or the add-on that brought it.
    pub path: String,
    pub listed: bool,
    pub needed_by: Vec<String>,
    /// Those that are ready before it.
    pub after: Vec<String>,
    pub(crate) options: Map<String, Value>,
}

impl Wanted {
    pub fn name(&self) -> &str {
        &self.addon.name
    }

    pub fn is_network(&self) -> bool {
        self.definition.category == AddonCategory::Network
    }
}

pub struct Selection {
    /// Each comes after those that it waits for.
    pub wanted: Vec<Wanted>,
    pub warnings: Vec<Error>,
    pub facts: Facts,
}

impl Selection {
    pub fn of(profile: &Profile, facts: Facts) -> Result<Self> {
        let network =
            facts.cluster.network.filter(|plugin| *plugin != NetworkPlugin::Routed).map(|each| each.to_string());
        let mut selection = Self { wanted: Vec::new(), warnings: Vec::new(), facts };
        let mut asked: Vec<_> = (0..).map(|index| format!("addons[{index}]")).zip(profile.addons()).collect();
        if asked.is_empty() && network.is_none() {
            return Ok(selection);
        }
        let listed = asked.len();
        if let Some(name) = network.as_ref().filter(|name| asked.iter().all(|(_, addon)| addon.name != **name)) {
            asked.push(("network.plugin".into(), Addon::named(name)));
        }
        selection.gather(&Catalogue::of(profile)?, asked, listed)?;
        selection.sort()?;
        let (mut problems, mut warnings) = (Vec::new(), Vec::new());
        for wanted in &selection.wanted {
            problems.extend(selection.misfits(wanted, network.as_deref(), &mut warnings)?);
        }
        Error::all(problems).map(|()| Self { warnings, ..selection })
    }

    pub fn get(&self, name: &str) -> Option<&Wanted> {
        self.wanted.iter().find(|wanted| wanted.name() == name)
    }

    pub(crate) fn scope(&self, wanted: &Wanted, options: &Map<String, Value>) -> Scope {
        self.scope_among(self.wanted.iter().map(Wanted::name).collect(), wanted, options)
    }

    fn scope_among(&self, mut addons: Vec<&str>, wanted: &Wanted, options: &Map<String, Value>) -> Scope {
        let (Facts { cluster, cloud }, namespace) = (&self.facts, wanted.definition.namespace());
        addons.sort_unstable();
        Scope::new(
            &json!({"cluster": cluster, "cloud": cloud, "addons": addons, "options": options, "namespace": namespace}),
        )
    }

    /// The first `listed` of those `asked` for are the profile's.
    fn gather(&mut self, catalogue: &Catalogue, mut asked: Vec<(String, Addon)>, listed: usize) -> Result<()> {
        let mut problems = Vec::new();
        for index in 0.. {
            let Some((path, addon)) = asked.get(index).cloned() else { break };
            let names = asked.iter().map(|(_, addon)| &*addon.name).collect();
            match self.look_up(catalogue, addon, &path, names) {
                Ok(wanted) => {
                    for name in &wanted.after {
                        if asked.iter().all(|(_, addon)| addon.name != *name) {
                            asked.push((path.clone(), Addon::named(name)));
                        }
                    }
                    self.wanted.push(Wanted { listed: index < listed, ..wanted });
                }
                Err(error) => problems.extend(error.into_parts().into_iter().map(|problem| {
                    let subject = problem.subject.clone().or(Some(path.clone()));
                    Error { subject, ..problem }
                })),
            }
        }
        Error::all(problems)?;
        let all = self.wanted.clone();
        for wanted in &mut self.wanted {
            let needing = all.iter().filter(|other| other.after.contains(&wanted.addon.name));
            wanted.needed_by = needing.map(|other| other.name().into()).collect();
            let present = wanted.definition.after.iter().filter(|name| all.iter().any(|other| other.name() == *name));
            wanted.after.extend(present.cloned());
        }
        Ok(())
    }

    /// Its `after` holds only what it needs, so far.
    fn look_up(&self, catalogue: &Catalogue, addon: Addon, path: &str, among: Vec<&str>) -> Result<Wanted> {
        let definition =
            if addon.has_source() { Definition::of_own(&addon) } else { catalogue.get(&addon.name)?.clone() };
        let (options, after) = (options::settle(&definition, &addon, path)?, addon.needs.clone().unwrap_or_default());
        let mut wanted =
            Wanted { addon, definition, path: path.into(), listed: false, needed_by: Vec::new(), after, options };
        let scope = self.scope_among(among, &wanted, &wanted.options);
        for need in &wanted.definition.needs {
            match need {
                Need::When { when, .. } if !scope.holds(Some(when))? => {}
                Need::Always(name) | Need::When { addon: name, .. } => wanted.after.push(name.clone()),
            }
        }
        Ok(wanted)
    }

    fn sort(&mut self) -> Result<()> {
        let mut left = std::mem::take(&mut self.wanted);
        left.sort_by_key(|wanted| !wanted.is_network());
        while !left.is_empty() {
            let Some(next) = left.iter().position(|each| each.after.iter().all(|name| self.get(name).is_some())) else {
                let names: Vec<_> = left.iter().map(Wanted::name).collect();
                let cause = format!("These add-ons wait for each other: {}.", names.join(", "));
                return Err(Error::bad_input(cause).about(&left[0].path).remedy("Take one out of `needs`."));
            };
            self.wanted.push(left.remove(next));
        }
        Ok(())
    }

    fn misfits(&self, wanted: &Wanted, network: Option<&str>, warnings: &mut Vec<Error>) -> Result<Vec<Error>> {
        let (Wanted { addon, definition, path, .. }, name, mut found) = (wanted, wanted.name(), Vec::new());
        let problem = |cause: String, remedy: &str| Error::bad_input(cause).about(path).remedy(remedy);
        if wanted.is_network() && network != Some(name) {
            let cause = format!("{name} is a pod network, which is chosen when a cluster is created.");
            found.push(problem(cause, &format!("Write `network: {{plugin: {name}}}` in a new cluster's profile.")));
        }
        if definition.chart.is_none() && (addon.values.is_some() || addon.secrets.is_some() || addon.version.is_some())
        {
            found.push(problem(format!("{name} is not a chart."), "Remove `values`, `secrets` and `version`."));
        }
        for other in definition.conflicts.iter().filter_map(|name| self.get(name)) {
            if !other.definition.conflicts.contains(&addon.name) || name < other.name() {
                found.push(problem(format!("{name} cannot run beside {}.", other.name()), "Keep one of them."));
            }
        }
        if !definition.providers.is_empty()
            && self.facts.cloud.providers.iter().any(|each| !definition.providers.contains(each))
        {
            let cause = format!("{name} works only where all machines are on {}.", definition.providers.join(" or "));
            found.push(problem(cause, "Remove it; `slipway addon catalogue` lists others."));
        }
        let minor = |bound: &Option<String>| Some(bound.as_ref()?.parse::<VersionRequest>().ok()?.minor);
        let (Supported { from, to }, now) = (&definition.kubernetes, self.facts.cluster.minor);
        if let Some(from) = minor(from).filter(|from| now < *from && addon.version.is_none()) {
            found.push(problem(
                format!("{name} needs Kubernetes 1.{from} or newer, not 1.{now}."),
                "Upgrade the cluster.",
            ));
        }
        if let Some(to) = minor(to).filter(|to| now > *to && addon.version.is_none()) {
            let cause = format!("The makers of {name} vouch for it only up to Kubernetes 1.{to}.");
            warnings.push(problem(cause, "It may well work. Watch it afterwards."));
        }
        let scope = self.scope(wanted, &wanted.options);
        for check in &definition.checks {
            if !scope.holds(Some(&check.unless)).map_err(|error| error.about(path))? {
                let problem = problem(format!("{name}: {}", scope.text(&check.cause)?), &scope.text(&check.remedy)?);
                if check.warn { warnings.push(problem) } else { found.push(problem) }
            }
        }
        Ok(found)
    }
}
