//! How a cloud's own controller is run in a cluster.

use std::collections::BTreeMap;

use slipway_model::Secret;

/// One container on the control planes, on their own network, with a service account.
#[derive(Debug)]
pub struct Controller {
    pub image: String,
    /// The program and its arguments, which hold no secret.
    pub command: Vec<String>,
    /// These reach it through a Secret.
    pub environment: BTreeMap<String, Secret>,
    /// Files in [`Controller::FOLDER`], by name, from a Secret too.
    pub files: BTreeMap<String, Secret>,
}

impl Controller {
    pub const FOLDER: &str = "/etc/cloud-controller";
}
