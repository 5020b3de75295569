//! Reads a public image from its registry, by <https://github.com/opencontainers/distribution-spec>.

use aws_lc_rs::digest::{SHA256, digest};
use reqwest::{
    Client, Response, StatusCode,
    header::{ACCEPT, WWW_AUTHENTICATE},
};
use serde_json::Value;
use slipway_model::{Architecture, Error, ErrorCode, ImageName, Result, is_sha256};

use crate::packer::{altered, failed};

const INDEX: &str = "application/vnd.oci.image.index.v1+json";
const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const DOCKERS: &str =
    "application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json";
const MAX_DOCUMENT_BYTES: usize = 4 << 20;

pub struct Repository {
    client: Client,
    url: String,
    scope: String,
    token: Option<String>,
}

/// An index, a manifest or an image's configuration. Its bytes are kept, since they make its digest.
pub struct Document {
    pub bytes: Vec<u8>,
    json: Value,
}

/// What one architecture needs, besides the topmost document.
pub struct Wanted {
    pub documents: Vec<Document>,
    pub layers: Vec<String>,
}

fn malformed() -> Error {
    Error::new(ErrorCode::Download, "The registry's answer is not an image.")
        .remedy("Check its name, and look for a proxy or sign-in page between this computer and the internet.")
}

fn digest_of(descriptor: &Value) -> Result<&str> {
    let digest = descriptor["digest"].as_str().and_then(|digest| digest.strip_prefix("sha256:"));
    digest.filter(|digest| is_sha256(digest)).ok_or_else(malformed)
}

/// One of those in `Bearer realm="…",service="…"`.
fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    challenge.split_once(&format!("{name}=\""))?.1.split('"').next()
}

fn listed_for(manifests: &[Value], architecture: Architecture) -> Option<&Value> {
    let fitting = manifests
        .iter()
        .filter(|each| each["platform"]["os"] == "linux" && each["platform"]["architecture"] == architecture.name());
    // The lowest variant runs on every processor.
    fitting.min_by_key(|each| each["platform"]["variant"].as_str())
}

impl Document {
    async fn read(mut response: Response) -> Result<Self> {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_DOCUMENT_BYTES {
                return Err(malformed());
            }
        }
        Ok(Self { json: serde_json::from_slice(&bytes).map_err(|_| malformed())?, bytes })
    }

    pub fn media_type(&self) -> String {
        let implied = if self.json["manifests"].is_array() { INDEX } else { MANIFEST };
        self.json["mediaType"].as_str().unwrap_or(implied).into()
    }
}

impl Repository {
    pub fn new(client: Client, ImageName { registry, repository, .. }: &ImageName) -> Self {
        let host = if registry == "docker.io" { "registry-1.docker.io" } else { registry };
        let (url, scope) = (format!("https://{host}/v2/{repository}"), format!("repository:{repository}:pull"));
        Self { client, url, scope, token: None }
    }

    async fn ask(&self, kind: &str, version: &str) -> Result<Response> {
        let mut request = self.client.get(format!("{}/{kind}/{version}", self.url));
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        request.header(ACCEPT, format!("{INDEX}, {MANIFEST}, {DOCKERS}, */*")).send().await.map_err(failed)
    }

    /// `kind` is `manifests` or `blobs`. Most registries want a token even of nobody, and it lasts only minutes.
    pub async fn get(&mut self, kind: &str, version: &str) -> Result<Response> {
        let mut response = self.ask(kind, version).await?;
        let challenge = response.headers().get(WWW_AUTHENTICATE).and_then(|value| value.to_str().ok());
        let challenge = challenge.unwrap_or_default().to_owned();
        if response.status() == StatusCode::UNAUTHORIZED
            && challenge.to_lowercase().starts_with("bearer ")
            && let Some(realm) = parameter(&challenge, "realm")
        {
            let query = [("service", parameter(&challenge, "service").unwrap_or_default()), ("scope", &*self.scope)];
            let answer = self.client.get(realm).query(&query).send().await.and_then(Response::error_for_status);
            let answer = Document::read(answer.map_err(failed)?).await?.json;
            self.token = answer["token"].as_str().or(answer["access_token"].as_str()).map(String::from);
            response = self.ask(kind, version).await?;
        }
        response.error_for_status().map_err(failed)
    }

    pub async fn document(&mut self, kind: &str, version: &str) -> Result<Document> {
        let document = Document::read(self.get(kind, version).await?).await?;
        match version.strip_prefix("sha256:") {
            Some(wanted) if hex::encode(digest(&SHA256, &document.bytes)) != wanted => Err(altered()),
            _ => Ok(document),
        }
    }

    pub async fn wanted(&mut self, top: &Document, architecture: Architecture) -> Result<Wanted> {
        let absent = || {
            Error::bad_input(format!("It is not built for {}.", architecture.name()))
                .remedy("Leave that architecture out, or the image.")
        };
        let mut documents = Vec::new();
        if let Some(manifests) = top.json["manifests"].as_array() {
            let digest = digest_of(listed_for(manifests, architecture).ok_or_else(absent)?)?;
            documents.push(self.document("manifests", &format!("sha256:{digest}")).await?);
        }
        let manifest = &documents.first().unwrap_or(top).json;
        let layers = manifest["layers"].as_array().ok_or_else(malformed)?;
        let layers = layers.iter().map(|layer| digest_of(layer).map(String::from)).collect::<Result<_>>()?;
        let configuration = format!("sha256:{}", digest_of(&manifest["config"])?);
        let configuration = self.document("blobs", &configuration).await?;
        // An index outranks it: some makers' builds for other processors say amd64 here.
        if documents.is_empty() && configuration.json["architecture"] != architecture.name() {
            return Err(absent());
        }
        documents.push(configuration);
        Ok(Wanted { documents, layers })
    }
}
