//! What the user has answered. It is kept in memory only.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use russh::keys::PrivateKey;
use slipway_model::{Question, Secret};

use crate::lock;
use crate::route::Hop;

#[derive(Default)]
pub struct Answers {
    keys: Mutex<HashMap<PathBuf, Arc<PrivateKey>>>,
    latest: Mutex<HashMap<Question, Secret>>,
    /// By host, so that a machine keeps its password when another with the same user needs a different one.
    accepted: Mutex<HashMap<(Question, String), Secret>>,
    /// The hosts and users whose sudo does not take the login password.
    separate_sudo: Mutex<HashSet<(String, String)>>,
}

impl Answers {
    pub fn keep_key(&self, path: PathBuf, key: PrivateKey) {
        lock(&self.keys).insert(path, Arc::new(key));
    }

    pub fn key(&self, path: &Path) -> Option<Arc<PrivateKey>> {
        lock(&self.keys).get(path).cloned()
    }

    pub fn keep_password(&self, question: &Question, password: Secret) {
        lock(&self.latest).insert(question.clone(), password);
    }

    pub fn password(&self, question: &Question, hop: &Hop) -> Option<Secret> {
        let accepted = lock(&self.accepted).get(&(question.clone(), hop.key_name.clone())).cloned();
        accepted.or_else(|| lock(&self.latest).get(question).cloned())
    }

    pub fn accept(&self, question: &Question, hop: &Hop, password: &Secret) {
        lock(&self.accepted).insert((question.clone(), hop.key_name.clone()), password.clone());
    }

    /// A refused password is never sent again, because repeated failures lock accounts.
    pub fn refuse(&self, question: &Question, hop: &Hop, password: &Secret) {
        lock(&self.accepted).remove(&(question.clone(), hop.key_name.clone()));
        // The user may have given a new answer while this one was being tried.
        lock(&self.latest).retain(|asked, answer| asked != question || answer != password);
    }

    pub fn note_separate_sudo(&self, hop: &Hop) {
        lock(&self.separate_sudo).insert((hop.key_name.clone(), hop.user.clone()));
    }

    pub fn has_separate_sudo(&self, hop: &Hop) -> bool {
        lock(&self.separate_sudo).contains(&(hop.key_name.clone(), hop.user.clone()))
    }
}
