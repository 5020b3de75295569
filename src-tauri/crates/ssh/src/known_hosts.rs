//! Judges a host key against its pins, or `known_hosts` if it has none. That file is never written to.

use std::io;

use aws_lc_rs::hmac;
use russh::Preferred;
use russh::keys::ssh_key::known_hosts::{Entry, HostPatterns, Marker};
use russh::keys::{Algorithm, PublicKey};
use slipway_model::{Error, ErrorCode, HostKey, Result};
use ssh2_config::HostClause;

use crate::Keychain;
use crate::environment::read_text;
use crate::keys::fingerprint;
use crate::route::Hop;

const FILE_LIMIT: usize = 32 << 20;

/// What is on record about one host.
pub struct KnownKeys {
    records: Vec<Record>,
}

struct Record {
    key: PublicKey,
    revoked: bool,
    /// The file and line; none for a pin.
    place: Option<String>,
}

pub enum Verdict {
    Known,
    New,
}

impl KnownKeys {
    pub fn of(hop: &Hop, keychain: &dyn Keychain) -> Result<Self> {
        let mut records = Vec::new();
        for pin in keychain.pinned(&hop.key_name)? {
            let key = PublicKey::from_openssh(&pin.key).map_err(Error::internal)?;
            records.push(Record { key, revoked: false, place: None });
        }
        for file in &hop.known_hosts_files {
            let text = match read_text(file, FILE_LIMIT) {
                Ok(text) => text,
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => {
                    let error = Error::bad_input(format!("The known host keys cannot be read: {error}."));
                    return Err(error.about(file.display()).remedy("Mend the file, or move it away."));
                }
            };
            let lines = text.expose().lines().enumerate();
            for (index, entry) in lines.filter_map(|(index, line)| Some((index, parse(line)?))) {
                if entry.marker() != Some(&Marker::CertAuthority) && names(entry.host_patterns(), &hop.key_name) {
                    let place = Some(format!("{} line {}", file.display(), index + 1));
                    records.push(Record { key: entry.public_key().clone(), revoked: entry.marker().is_some(), place });
                }
            }
        }
        Ok(Self { records })
    }

    /// The types on record come first, so that a host with several keys shows the one that can be checked.
    pub fn algorithms(&self) -> Vec<Algorithm> {
        let mut algorithms = Preferred::DEFAULT.key.to_vec();
        algorithms.sort_by_key(|offered| {
            !self.trusted().any(|record| match record.key.algorithm() {
                Algorithm::Rsa { .. } => matches!(offered, Algorithm::Rsa { .. }),
                known => known == *offered,
            })
        });
        algorithms
    }

    pub fn judge(&self, hop: &Hop, shown: &PublicKey) -> Result<Verdict> {
        let is_shown = |record: &&Record| record.key.key_data() == shown.key_data();
        if let Some(record) = self.records.iter().filter(is_shown).find(|record| record.revoked) {
            let place = record.place.as_deref().unwrap_or_default();
            let cause = format!("The {}'s host key, {}, is revoked in {place}.", hop.noun(), fingerprint(shown));
            return Err(hop.error(ErrorCode::HostKeyChanged, cause).remedy("Give it a new host key."));
        }
        if self.trusted().any(|record| is_shown(&record)) {
            return Ok(Verdict::Known);
        }
        if self.trusted().next().is_none() { Ok(Verdict::New) } else { Err(self.changed(hop, shown)) }
    }

    fn trusted(&self) -> impl Iterator<Item = &Record> {
        let is_pinned = self.pins().next().is_some();
        self.pins().chain(self.listed().filter(move |_| !is_pinned))
    }

    fn pins(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.place.is_none())
    }

    fn listed(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.place.is_some() && !record.revoked)
    }

    fn changed(&self, hop: &Hop, shown: &PublicKey) -> Error {
        let expected: Vec<_> = self.trusted().map(|record| fingerprint(&record.key)).collect();
        let forget = format!("run `slipway host-key forget {}`", shlex::try_quote(&hop.key_name).unwrap_or_default());
        let step = |record: &Record| record.place.as_ref().map_or(forget.clone(), |place| format!("remove {place}"));
        // Once the pin is forgotten the files judge, so their lines must go too unless they have the new key.
        let is_listed = self.listed().any(|record| record.key.key_data() == shown.key_data());
        let mut steps: Vec<_> = self.pins().chain(self.listed().filter(|_| !is_listed)).map(step).collect();
        steps.dedup();
        let cause = format!(
            "The {}'s host key has changed: it shows {}, and {} is on record. Another computer may be posing as it.",
            hop.noun(),
            fingerprint(shown),
            expected.join(" or "),
        );
        hop.error(ErrorCode::HostKeyChanged, cause).remedy(format!("If it was reinstalled, {}.", steps.join(" and ")))
    }
}

pub fn describe(hop: &Hop, key: &PublicKey) -> Result<HostKey> {
    let text = PublicKey::from(key.key_data().clone()).to_openssh().map_err(Error::internal)?;
    Ok(HostKey { host: hop.key_name.clone(), key: text, fingerprint: fingerprint(key) })
}

/// Like OpenSSH, takes any blanks between fields and passes over a line that it cannot read.
fn parse(line: &str) -> Option<Entry> {
    let line = line.trim_start();
    let fields = line.split_whitespace().take(if line.starts_with('@') { 4 } else { 3 });
    if line.starts_with('#') { None } else { fields.collect::<Vec<_>>().join(" ").parse().ok() }
}

fn names(patterns: &HostPatterns, host: &str) -> bool {
    match patterns {
        HostPatterns::HashedName { salt, hash } => {
            hmac::verify(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, salt), host.as_bytes(), hash).is_ok()
        }
        HostPatterns::Patterns(patterns) => {
            let matches = |pattern: &str| HostClause::new(pattern.to_lowercase(), false).intersects(host);
            let excluded = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(matches);
            !excluded && patterns.iter().any(|pattern| matches(pattern))
        }
    }
}
