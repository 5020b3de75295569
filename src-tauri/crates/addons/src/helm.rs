//! The real Helm 4: the user's, or one that is downloaded.

use std::{env, path::Path, time::Duration};

use serde::Deserialize;
use serde_json::Value;
use slipway_cluster::kubeconfig::Program;
use slipway_model::{Error, ErrorCode, Result};
use tokio::process::Command;

use crate::{
    Recipe, Tool,
    documents::{read_document, read_objects},
    downloads::Downloads,
    platform,
};

const VERSION: &str = "4.3.0";
const QUICKLY: Duration = Duration::from_secs(120);
/// Each would lead Helm to another cluster or store than Slipway's, or have it print secrets.
const UNWANTED_VARIABLES: [&str; 4] = ["HELM_KUBE", "HELM_DRIVER", "HELM_DEBUG", "HELM_NAMESPACE"];

pub struct Helm(Program);

/// The addresses of its archive and of that one's checksum, for a computer such as `linux-amd64`.
pub fn helm_download(computer: &str) -> (String, String) {
    let url = format!("https://get.helm.sh/helm-v{VERSION}-{computer}.tar.gz");
    (url.clone(), format!("{url}.sha256sum"))
}

impl Helm {
    pub async fn find(downloads: &Downloads) -> Result<Self> {
        let (system, processor) = platform();
        let (url, checksums_url) = helm_download(&format!("{system}-{processor}"));
        let tool = Tool {
            name: "helm",
            title: "Helm 4".into(),
            version: VERSION.into(),
            checksums_url,
            url,
            version_arguments: &["version", "--short"],
            is_usable: Box::new(|version| version.starts_with("v4.")),
        };
        tool.find(downloads).await.map(Self)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.0.command();
        for (name, _) in env::vars_os() {
            if UNWANTED_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.args(arguments);
        command
    }

    pub async fn pull(&self, url: &str, version: Option<&str>, to: &Path) -> Result<()> {
        let mut command = self.command(&["pull", url]);
        command.arg("--destination").arg(to).args(version.map(|version| format!("--version={version}")));
        let remedy = "Check the address and the version. For a private registry, run `helm registry login` first.";
        let pulled = run(command, "", QUICKLY).await;
        pulled.map(drop).map_err(|error| Error { code: ErrorCode::Download, ..error }.about(url).remedy(remedy))
    }

    pub async fn version_of(&self, chart: &Path) -> Result<String> {
        #[derive(Deserialize)]
        struct Description {
            version: String,
        }
        Ok(read_document::<Description>(self.show("chart", chart).await?.as_bytes(), "Chart.yaml")?.version)
    }

    /// Those in its `crds` folders, with those of the parts that its values turn off.
    pub async fn definitions_in(&self, chart: &Path) -> Result<Vec<Value>> {
        read_objects(self.show("crds", chart).await?.as_bytes(), "crds")
    }

    async fn show(&self, what: &str, chart: &Path) -> Result<String> {
        let mut command = self.command(&["show", what, "--"]);
        command.arg(chart);
        run(command, "", QUICKLY).await.map_err(refusal)
    }

    /// What the chart makes of the values, without its hooks. It asks no cluster.
    pub async fn render(&self, recipe: &Recipe, chart: &Path, kubernetes: &str, apis: &[String]) -> Result<Vec<Value>> {
        self.template("--no-hooks", recipe, chart, kubernetes, apis).await
    }

    pub async fn render_with_hooks(
        &self,
        recipe: &Recipe,
        chart: &Path,
        kubernetes: &str,
        apis: &[String],
    ) -> Result<Vec<Value>> {
        self.template("--skip-tests", recipe, chart, kubernetes, apis).await
    }

    async fn template(
        &self,
        without: &str,
        recipe: &Recipe,
        chart: &Path,
        kubernetes: &str,
        apis: &[String],
    ) -> Result<Vec<Value>> {
        let mut command =
            self.command(&["template", without, "--include-crds", "--values=-", "--namespace", &recipe.namespace]);
        command
            .arg(format!("--kube-version={kubernetes}"))
            .args(apis.iter().map(|api| format!("--api-versions={api}")));
        command.args(["--", &recipe.name]).arg(chart).env("KUBECONFIG", chart.join("none"));
        let text = run(command, &recipe.values.to_string(), QUICKLY).await.map_err(refusal)?;
        read_objects(text.as_bytes(), "what the chart renders")
    }
}

fn refusal(error: Error) -> Error {
    Error { code: ErrorCode::BadInput, ..error }.remedy("Mend the add-on's values, or its chart.")
}

/// Values go in as `input`, since arguments and files can be read by others.
pub async fn run(command: Command, input: &str, deadline: Duration) -> Result<String> {
    let ran = Program::run_with(command, input, deadline).await;
    let output = ran.map_err(|error| Error::new(ErrorCode::Command, format!("Helm did not finish: {error}.")))?;
    if output.status == 0 {
        return Ok(output.stdout);
    }
    let said = output.stderr.split_once("Error: ").map_or(&*output.stderr, |(_, error)| error);
    let said = said.replace("Use --debug flag to render out invalid YAML", "");
    let transient = said.contains("cluster unreachable");
    Err(Error { transient, ..Error::new(ErrorCode::Command, format!("Helm says: {}", said.trim())) })
}
