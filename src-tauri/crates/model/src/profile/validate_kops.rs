//! What kOps would refuse.

use super::{Profile, is_domain, validate::Problems};

impl Problems {
    pub(super) fn kops(&mut self, profile: &Profile) {
        let Some(kops) = profile.kops.as_ref().filter(|kops| kops.state.is_some()) else { return };
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./".contains(letter);
        let is_store = kops.bucket_and_folder().is_some_and(|(bucket, folder)| {
            (3..=63).contains(&bucket.len())
                && is_domain(bucket)
                && folder.chars().all(is_plain)
                && !folder.contains("..")
        });
        if !is_store {
            self.add("kops.state", "This is not a place in an S3 bucket.", "Write s3://BUCKET or s3://BUCKET/FOLDER.");
        }
    }
}
