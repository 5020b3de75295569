//! Glance's images. Clouds name them as they like, and not all set the properties that say what they hold.

use serde::Deserialize;
use serde_json::Value;
use slipway_model::{Architecture, Error, IMAGE_FAMILIES, Image, Result};

use super::{client::Client, delegated::release_in};
use crate::http::gone_is_none;

const CODE_NAMES: [(&str, &str); 5] =
    [("noble", "24.04"), ("jammy", "22.04"), ("bookworm", "12"), ("trixie", "13"), ("2404", "24.04")];
/// Any other word in a name, such as "gpu" or "docker", means that something was added to the system.
const PLAIN_WORDS: [&str; 23] = [
    "linux",
    "gnu",
    "lts",
    "server",
    "cloud",
    "cloudimg",
    "genericcloud",
    "generic",
    "base",
    "image",
    "img",
    "qcow2",
    "raw",
    "latest",
    "current",
    "uefi",
    "x86",
    "x64",
    "amd64",
    "arm64",
    "aarch64",
    "numbat",
    "jellyfish",
];

#[derive(Deserialize)]
struct Listed {
    id: String,
    name: Option<String>,
    status: String,
    visibility: Option<String>,
    created_at: String,
    disk_format: Option<String>,
    image_type: Option<String>,
    os_distro: Option<String>,
    os_version: Option<String>,
    architecture: Option<String>,
    hw_architecture: Option<String>,
}

impl Listed {
    fn is_public(&self) -> bool {
        self.visibility.as_deref() == Some("public")
    }

    fn is_snapshot(&self) -> bool {
        self.image_type.as_deref() == Some("snapshot")
    }

    fn words(&self) -> Vec<String> {
        let name = self.name.as_deref().unwrap_or_default().to_lowercase();
        let words =
            name.split(|letter: char| !letter.is_alphanumeric() && letter != '.').filter(|word| !word.is_empty());
        words.map(|word| word.trim_end_matches(".img").trim_end_matches(".qcow2").into()).collect()
    }

    /// Whether its name is that of the family's system and of nothing more.
    fn is_plain(&self, system: &str, version: &str) -> bool {
        let words = self.words();
        let is_number = |word: &str| word.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
        let code_name = |word: &str| CODE_NAMES.iter().find(|(name, _)| *name == word).map(|(_, version)| *version);
        let rest: Vec<_> =
            words.iter().map(|word| word.trim_start_matches(system).trim_start_matches("linux")).collect();
        // Only the first number is the version; later ones are dates.
        let named =
            rest.iter().find_map(|word| code_name(word).or(Some(*word).filter(|it| !it.is_empty() && is_number(it))));
        words.iter().any(|word| word.starts_with(system) || code_name(word).is_some())
            && named.is_some_and(|named| is_release(named, version))
            && rest.iter().all(|word| is_number(word) || code_name(word).is_some() || PLAIN_WORDS.contains(word))
    }

    fn says_it_is(&self, system: &str, version: &str) -> bool {
        self.os_distro.as_ref().is_some_and(|own| own.to_lowercase().starts_with(system))
            && self.os_version.as_ref().is_some_and(|own| is_release(own, version))
    }

    fn architecture(&self) -> Option<Architecture> {
        let stated = self.hw_architecture.as_ref().or(self.architecture.as_ref()).map(|name| name.to_lowercase());
        let is_arm = |name: &str| matches!(name, "aarch64" | "arm64");
        match stated.as_deref() {
            Some(name) if is_arm(name) => Some(Architecture::Arm64),
            None if self.words().iter().any(|word| is_arm(word)) => Some(Architecture::Arm64),
            None | Some("x86_64" | "amd64" | "x64") => Some(Architecture::Amd64),
            Some(_) => None,
        }
    }

    fn image(&self, family: Option<&str>) -> Option<Image> {
        let (id, title) = (self.id.clone(), self.name.as_ref().unwrap_or(&self.id).clone());
        Some(Image { id, family: family.map(Into::into), title, architecture: self.architecture()? })
    }
}

fn is_release(named: &str, version: &str) -> bool {
    named.strip_prefix(version).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ' ']))
}

/// The newest of each family, and then the project's own images and any that has Kubernetes in it.
pub async fn current(glance: &Client<'_>) -> Result<Vec<Image>> {
    let (mut stock, mut others) = (Vec::new(), Vec::<Image>::new());
    for described in glance.list::<Value>("images", &[("status", "active")]).await? {
        let listed = Listed::deserialize(&described).ok().filter(|it| it.disk_format.as_deref() != Some("iso"));
        let Some(listed) = listed else { continue };
        // Image builders leave snapshots.
        if release_in(&described).is_some() || !(listed.is_public() || listed.is_snapshot()) {
            others.extend(listed.image(None));
        } else if !listed.is_snapshot() {
            stock.push(listed);
        }
    }
    others.sort_by(|one, other| one.title.cmp(&other.title));
    Ok([of_families(&stock), others].concat())
}

/// `all` are public, since only the cloud's operator can publish an image.
fn of_families(all: &[Listed]) -> Vec<Image> {
    let newest = |family: &str, architecture| {
        let (system, version) = family.split_once('-')?;
        let fitting = all.iter().filter(|it| it.architecture() == Some(architecture));
        let fitting = fitting.filter(|it| it.says_it_is(system, version) || it.is_plain(system, version));
        fitting.max_by_key(|it| (it.is_plain(system, version), &it.created_at))?.image(Some(family))
    };
    let both =
        |family: &str| [Architecture::Amd64, Architecture::Arm64].map(|architecture| newest(family, architecture));
    IMAGE_FAMILIES.into_iter().flat_map(both).flatten().collect()
}

/// By its id, or by a name that only one image has.
pub async fn named(glance: &Client<'_>, wanted: &str) -> Result<Image> {
    let mut listed: Vec<Listed> = Vec::new();
    if uuid::Uuid::try_parse(wanted).is_ok() {
        let reply = gone_is_none(glance.get("read the image", "images", &[wanted]).await)?;
        listed.extend(reply.map(|reply| reply.json::<Listed>()).transpose()?);
    } else {
        listed = glance.list("images", &[("name", wanted)]).await?;
        // Glance reads a name that begins with "in:" as a list of names.
        listed.retain(|image| image.name.as_deref() == Some(wanted));
    }
    let problem = |cause: String| Error::bad_input(cause).about(wanted);
    match &listed[..] {
        [] => Err(problem("The region has no such image.".into()).remedy("Check it with `openstack image list`.")),
        [only] if only.status != "active" => Err(problem(format!("The image is {}, not active.", only.status))),
        [only] => only.image(None).ok_or_else(|| problem("The image is for neither amd64 nor arm64.".into())),
        _ => Err(problem(format!("{} images have this name.", listed.len())).remedy("Give the id of one.")),
    }
}
