//! Reads what kOps and Terraform print.

use serde::Deserialize;
use serde_json::Value;
use slipway_model::*;

const LONGEST_CAUSE: usize = 1500;
const LAST_LINES: usize = 5;

/// A line of Terraform's plan.
#[derive(Clone, Debug, PartialEq)]
pub struct ResourceChange {
    pub address: String,
    pub verb: Verb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Create,
    Update,
    Replace,
    Destroy,
}

/// What Terraform writes beside its state while it works.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Lock {
    #[serde(rename = "ID")]
    pub id: String,
    #[serde(default)]
    pub who: String,
    #[serde(default)]
    pub created: String,
}

/// Something that kOps finds by the cluster's tag.
#[derive(Clone, Debug, PartialEq)]
pub struct Tagged {
    pub kind: String,
    pub id: String,
}

impl ResourceChange {
    pub fn kind(&self) -> &str {
        self.address.split('.').next().unwrap_or_default()
    }

    pub fn action(&self) -> Action {
        match self.verb {
            Verb::Create => Action::Add,
            Verb::Update => Action::Change,
            Verb::Replace | Verb::Destroy => Action::Remove,
        }
    }

    pub fn is_removal(&self) -> bool {
        self.action() == Action::Remove
    }

    pub fn summary(&self) -> String {
        let noun = match self.kind() {
            "aws_lb" => "load balancer".into(),
            "aws_ebs_volume" => "volume of etcd".into(),
            kind => kind.trim_start_matches("aws_").replace('_', " ").replace("iam", "IAM").replace("s3", "S3"),
        };
        match self.verb {
            Verb::Create => format!("Create the {noun}"),
            Verb::Update => format!("Update the {noun} in place"),
            Verb::Replace => format!("Destroy the {noun}, and create it anew"),
            Verb::Destroy => format!("Destroy the {noun}"),
        }
    }
}

impl Lock {
    /// Completes "the lock …".
    pub fn description(&self) -> String {
        let since = self.created.split('.').next().unwrap_or_default().trim_end_matches('Z').replace('T', " ");
        format!("{}, which {} took at {since} UTC", self.id, self.who)
    }

    pub fn explanation(&self, cluster: &str) -> Error {
        let cause = format!(
            "Terraform's state has the lock {}. That run is either still going, or was killed before it could let go.",
            self.description()
        );
        let remedy = format!("Once you are sure that it has ended, run `slipway unlock {cluster}`, and try again.");
        Error::new(ErrorCode::Busy, cause).about(cluster).remedy(remedy)
    }
}

fn messages(output: &str) -> impl Iterator<Item = Value> {
    output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok())
}

/// From `plan -json`, by address. `None` if the plan was cut short, or does something that Slipway cannot show.
pub fn planned_changes(output: &str) -> Option<Vec<ResourceChange>> {
    let (mut changes, mut is_whole) = (Vec::new(), false);
    for message in messages(output) {
        is_whole |= message["type"] == "change_summary";
        if message["type"] != "planned_change" {
            continue;
        }
        let verb = match message["change"]["action"].as_str()? {
            "create" => Verb::Create,
            "update" => Verb::Update,
            "replace" => Verb::Replace,
            "delete" => Verb::Destroy,
            "noop" | "read" | "move" => continue,
            _ => return None,
        };
        changes.push(ResourceChange { address: message["change"]["resource"]["addr"].as_str()?.into(), verb });
    }
    changes.sort_by(|one, other| one.address.cmp(&other.address));
    is_whole.then_some(changes)
}

/// A line of Terraform's `-json` output, as it is logged.
pub fn terraform_line(line: &str) -> Option<String> {
    let Ok(message) = serde_json::from_str::<Value>(line) else { return Some(line.into()) };
    let (text, detail) = (message["@message"].as_str()?, message["diagnostic"]["detail"].as_str().unwrap_or_default());
    let is_noise = message["type"].as_str().is_some_and(|kind| kind.starts_with("refresh_") || kind == "outputs");
    (!is_noise).then(|| format!("{text}\n{detail}").trim_end().to_owned())
}

/// Why Terraform failed. It reports in `output` with `-json`, and otherwise in `diagnostics`.
pub fn terraform_failure(output: &str, diagnostics: &str) -> String {
    let errors = messages(output).filter(|message| message["diagnostic"]["severity"] == "error").map(|message| {
        let parts = ["address", "summary", "detail"].map(|key| message["diagnostic"][key].as_str().unwrap_or_default());
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    });
    match errors.collect::<Vec<_>>().join("; ") {
        said if said.is_empty() => last_words(diagnostics),
        said => one_line(&said),
    }
}

/// A program's error, without the log that came before it.
pub fn last_words(diagnostics: &str) -> String {
    let lines: Vec<_> = diagnostics.lines().filter(|line| !line.trim().is_empty()).collect();
    let start = lines.iter().position(|line| line.starts_with("Error: "));
    let said = lines[start.unwrap_or(lines.len().saturating_sub(LAST_LINES))..].join(" ");
    one_line(said.trim_start_matches("Error: "))
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.trim_end_matches('.').chars().take(LONGEST_CAUSE).collect()
}

/// The addresses in what `state pull` printed. It refuses a state that is not this cluster's.
pub fn addresses_in_state(state: &str, cluster: &str) -> Result<Vec<String>> {
    let refused = |cause: String| {
        let remedy = "Nothing was changed. Restore this cluster's state from the bucket's earlier versions.";
        Error::new(ErrorCode::Conflict, cause).remedy(remedy)
    };
    if state.trim().is_empty() {
        return Ok(Vec::new());
    }
    let state: Value = serde_json::from_str(state).map_err(|_| refused("Terraform's state is not JSON.".into()))?;
    let resources: Vec<_> =
        state["resources"].as_array().into_iter().flatten().filter(|each| each["mode"] == "managed").collect();
    let instances = resources.iter().filter_map(|resource| resource["instances"].as_array()).flatten();
    let tagged = instances.filter_map(|instance| instance["attributes"]["tags"]["KubernetesCluster"].as_str());
    let named: Vec<_> = state["outputs"]["cluster_name"]["value"].as_str().into_iter().chain(tagged).collect();
    if let Some(other) = named.iter().find(|name| **name != cluster) {
        return Err(refused(format!("Terraform's state is that of {other}, not of {cluster}.")));
    }
    // A destruction that was cut short has dropped the outputs, and may have left only what takes no tags.
    let mentions = |resource: &&Value| resource.to_string().contains(cluster);
    if named.is_empty() && !resources.is_empty() && !resources.iter().any(mentions) {
        return Err(refused(format!("Terraform's state has resources, and does not name {cluster}.")));
    }
    let address = |resource: &Value| Some(format!("{}.{}", resource["type"].as_str()?, resource["name"].as_str()?));
    Ok(resources.into_iter().filter_map(address).collect())
}

/// The instance groups with machines to replace, from the table of `kops rolling-update cluster`.
pub fn outdated_groups(output: &str) -> Vec<String> {
    let outdated = |line: &str| {
        let mut cells = line.split_whitespace();
        cells.next().filter(|_| cells.next() == Some("NeedsUpdate")).map(str::to_owned)
    };
    output.lines().filter_map(outdated).collect()
}

/// From `kops validate cluster --output=json`. `None` if it got no verdict. With `groups`, only theirs.
pub fn validation_failures(output: &str, groups: Option<&[String]>) -> Option<Vec<String>> {
    let verdict: Value = serde_json::from_str(output).ok()?;
    let failures = verdict["failures"].as_array().into_iter().flatten().filter(|failure| {
        let group = failure["instanceGroup"]["metadata"]["name"].as_str();
        groups.is_none_or(|groups| groups.iter().any(|each| Some(each.as_str()) == group))
    });
    Some(failures.map(|failure| failure["message"].as_str().unwrap_or_default().to_owned()).collect())
}

/// From the table of `kops delete cluster`, in which a name may be empty or have spaces. `None` for other output.
pub fn tagged_resources(output: &str) -> Option<Vec<Tagged>> {
    if output.lines().any(|line| line == "No cloud resources to delete") {
        return Some(Vec::new());
    }
    let mut lines = output.lines();
    lines.find(|line| line.split_whitespace().eq(["TYPE", "NAME", "ID"]))?;
    let rows = lines.take_while(|line| !line.trim().is_empty()).map(|line| {
        let mut cells = line.split_whitespace();
        Some(Tagged { kind: cells.next()?.into(), id: cells.next_back()?.into() })
    });
    rows.collect()
}
