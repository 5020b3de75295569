//! The containers that move a dump: PostgreSQL's programs on the database's side, and rclone on the bucket's.

use serde_json::{Value, json};
use slipway_model::Secret;

use crate::{
    InstallationSettings, S3Bucket,
    secrets::{ACCESS_KEY, Contents, SECRET_KEY},
    site::literal,
};

/// Where one container leaves it for the next.
pub(crate) const DUMP: &str = "/work/dump";

pub(crate) fn remote(bucket: &S3Bucket, key: &str) -> String {
    format!(":s3:{}/{key}", bucket.name)
}

pub(crate) fn rclone_variables(bucket: &S3Bucket, keys: &Contents) -> Contents {
    let is_amazon = bucket.endpoint.trim_end_matches('/').ends_with(".amazonaws.com");
    let key = |name: &str| keys.get(name).map(Secret::expose).unwrap_or_default();
    let all = [
        ("RCLONE_S3_PROVIDER", if is_amazon { "AWS" } else { "Other" }),
        ("RCLONE_S3_ENDPOINT", bucket.endpoint.as_str()),
        ("RCLONE_S3_REGION", bucket.region.as_str()),
        ("RCLONE_S3_ACCESS_KEY_ID", key(ACCESS_KEY)),
        ("RCLONE_S3_SECRET_ACCESS_KEY", key(SECRET_KEY)),
    ];
    all.into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.into(), Secret::new(value)))
        .collect()
}

pub(crate) fn postgres(
    settings: &InstallationSettings,
    name: &str,
    script: &str,
    secret: &str,
    variables: &Contents,
) -> Value {
    container(name, &settings.helpers.postgres_image, &["sh", "-c", script], secret, variables)
}

pub(crate) fn rclone(
    settings: &InstallationSettings,
    name: &str,
    [from, to]: [&str; 2],
    secret: &str,
    variables: &Contents,
) -> Value {
    // Its own patience would hide a wrong address for many minutes, and it takes a missing object for an empty folder.
    let manners = ["--retries=1", "--low-level-retries=3", "--contimeout=20s", "--error-on-no-transfer"];
    let command =
        [&["rclone", "copyto", from, to, "--config=/dev/null", "--s3-no-check-bucket", "--verbose"][..], &manners]
            .concat();
    container(name, &settings.helpers.rclone_image, &command, secret, variables)
}

/// It gets only its own `variables` of the Job's Secret.
fn container(name: &str, image: &str, command: &[&str], secret: &str, variables: &Contents) -> Value {
    let from_secret = |key: &String| json!({"name": key, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}});
    json!({
        "name": name,
        "image": image,
        "command": command.iter().map(|word| literal(word)).collect::<Value>(),
        "env": variables.keys().map(from_secret).chain([json!({"name": "HOME", "value": "/work"})]).collect::<Value>(),
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}},
    })
}
