//! What a tenant's objects are called in the host, where all its namespaces share one.

use aws_lc_rs::digest::{SHA256, digest};

/// A label of every copy, with the tenant's id.
pub const TENANT: &str = "tenant.slipway.dev/id";
/// A label, with the original's namespace. Selectors are narrowed by it.
pub const NAMESPACE: &str = "tenant.slipway.dev/namespace";
/// An annotation, with the original's name.
pub const NAME: &str = "tenant.slipway.dev/name";
/// An annotation, with the original's UID, which tells it from a later object of the same name.
pub const UID: &str = "tenant.slipway.dev/uid";
/// Labels and annotations that begin so are never taken from the tenant.
pub const RESERVED: &str = "tenant.slipway.dev/";

const READABLE_LETTERS: usize = 40;
const DIGEST_BYTES: usize = 10;

/// A valid name for any kind, a Service included. Only the digest keeps names apart; the rest is for people.
pub fn on_host(namespace: &str, name: &str) -> String {
    let plain = |letter: char| if letter.is_ascii_lowercase() || letter.is_ascii_digit() { letter } else { '-' };
    let readable: String = format!("{name}-{namespace}").chars().map(plain).take(READABLE_LETTERS).collect();
    let lead = if readable.starts_with(|letter: char| letter.is_ascii_lowercase()) { "" } else { "x" };
    format!("{lead}{readable}-{}", short_digest(&format!("{namespace}/{name}")))
}

/// The Secret with a pod's service-account tokens. No object's name has a slash, so no copy can be called the same.
pub fn tokens_on_host(namespace: &str, pod: &str) -> String {
    on_host(namespace, &format!("{pod}/tokens"))
}

pub(crate) fn short_digest(text: &str) -> String {
    hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..DIGEST_BYTES])
}

/// Whether it can be one segment of a URL as it is. Every object's name can, but a pod may refer to any text.
pub(crate) fn is_plain(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '.'))
}
