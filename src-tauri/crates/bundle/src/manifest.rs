//! What a bundle says that it holds. Parts are named by their SHA-256, in hex.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use slipway_model::{Architecture, ImageName, Millis, Version};

pub(crate) const FORMAT: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The name of the one that it was made for.
    pub profile: String,
    pub made_at: Millis,
    pub architectures: BTreeSet<Architecture>,
    pub runtime: Runtime,
    /// The images that each release's kubeadm asks for.
    pub releases: BTreeMap<Version, Vec<String>>,
    /// The images of add-ons, and the profile's own.
    pub workloads: BTreeSet<String>,
    /// Parts, by the address that they came from.
    pub files: BTreeMap<String, String>,
    /// Parts, by the name of the `.deb` or `.rpm` file.
    pub packages: BTreeMap<String, String>,
    /// By their full names.
    pub images: BTreeMap<String, Image>,
}

/// The releases of the programs that do not come with Kubernetes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runtime {
    pub containerd: String,
    pub runc: String,
    pub cni_plugins: String,
    pub etcd: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// The part that the registry gave for its name, so that a pod that names it by digest finds it.
    pub top: String,
    pub media_type: String,
    /// All that a node of each architecture needs of it, with `top`.
    pub parts: BTreeMap<Architecture, BTreeSet<String>>,
}

pub fn is_package_file(name: &str) -> bool {
    (name.ends_with(".deb") || name.ends_with(".rpm"))
        && name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-+._~%^".contains(letter))
}

impl Manifest {
    pub(crate) fn parts(&self) -> impl Iterator<Item = &String> {
        let of_images = self.images.values().flat_map(|image| image.parts.values().flatten().chain([&image.top]));
        self.files.values().chain(self.packages.values()).chain(of_images)
    }

    /// Its words end up in paths and commands on machines, and the file may come from anywhere.
    pub(crate) fn is_sound(&self) -> bool {
        let Runtime { containerd, runc, cni_plugins, etcd } = &self.runtime;
        let is_release = |text: &String| text.split('.').all(|number| number.parse::<u16>().is_ok());
        let is_whole = |(name, image): (&String, &Image)| {
            name.parse::<ImageName>().is_ok_and(|parsed| parsed.to_string() == *name)
                && self.architectures.iter().all(|architecture| image.parts.contains_key(architecture))
        };
        [containerd, runc, cni_plugins, etcd].into_iter().all(is_release)
            && self.images.iter().all(is_whole)
            && self.releases.values().flatten().chain(&self.workloads).all(|name| self.images.contains_key(name))
            && self.packages.keys().all(|name| is_package_file(name))
    }
}
