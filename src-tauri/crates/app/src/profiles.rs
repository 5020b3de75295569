//! Profiles: as files, and saved in the data folder.

use std::{fs::File, io, path::Path};

use slipway_cluster::write_private;
use slipway_model::{
    input::{Tolerate, read_text},
    profile::MAX_PROFILE_BYTES,
    *,
};

use crate::{App, not_found};

/// Paths come back absolute, so that the profile means the same from any folder.
pub fn read_profile(path: &Path) -> Result<Profile> {
    read(path).map(|(profile, _)| profile)
}

/// The text is the file's own unless a path had to change.
fn read(path: &Path) -> Result<(Profile, String)> {
    let text = File::open(path).and_then(|file| read_text(file, MAX_PROFILE_BYTES, Tolerate::InComments));
    let text = text.map_err(|error| unreadable(&error).about(path.display()))?;
    let written = Profile::parse(text.expose()).map_err(|error| in_file(error, path))?;
    let mut profile = written.clone();
    make_absolute(profile.paths_mut(), path)?;
    let text = if profile == written { text.expose().into() } else { profile.to_yaml()? };
    Ok((profile, text))
}

pub(crate) fn unreadable(error: &io::Error) -> Error {
    Error::bad_input(format!("The file cannot be read: {error}.")).remedy("Check that it is the right one.")
}

/// Relative paths start at the folder of `file`, which names them.
pub(crate) fn make_absolute<'a>(paths: impl IntoIterator<Item = &'a mut String>, file: &Path) -> Result<()> {
    let full = std::path::absolute(file).map_err(|error| unreadable(&error).about(file.display()))?;
    let folder = full.with_file_name("");
    for path in paths.into_iter().filter(|path| !path.starts_with('~')) {
        *path = folder.join(&path).display().to_string();
    }
    Ok(())
}

fn in_file(mut error: Error, path: &Path) -> Error {
    error.problems = error.problems.into_iter().map(|problem| in_file(problem, path)).collect();
    let place = error.subject.take().map(|place| format!(" {place}")).unwrap_or_default();
    error.about(format!("{}{place}", path.display()))
}

impl App {
    pub async fn profiles(&self) -> Result<Vec<SavedProfile>> {
        self.store().profiles()
    }

    pub async fn save_profile(&self, text: String, replaces: Option<String>) -> Result<SavedProfile> {
        self.store().save_profile(&Profile::parse(&text)?, &text, replaces.as_deref())
    }

    pub async fn duplicate_profile(&self, name: String) -> Result<SavedProfile> {
        let saved = self.saved_profile(&name)?;
        let stem = &name[..name.len().min(50)];
        let mut copy = Profile { name: format!("{stem}-copy"), ..saved.profile.clone() };
        for number in 2.. {
            if self.store().profile(&copy.name)?.is_none() && self.store().cluster(&copy.name)?.is_none() {
                break;
            }
            copy.name = format!("{stem}-copy-{number}");
        }
        self.store().save_profile(&copy, &reworded(&saved.text, "name", &name, &copy.name, &copy)?, None)
    }

    pub async fn remove_profile(&self, name: String) -> Result<()> {
        self.saved_profile(&name)?;
        self.store().remove_profile(&name)
    }

    pub async fn import_profile(&self, path: &Path, replace: bool) -> Result<SavedProfile> {
        let (profile, text) = read(path)?;
        let replaces = self.store().profile(&profile.name)?.filter(|_| replace).map(|saved| saved.profile.name);
        self.store().save_profile(&profile, &text, replaces.as_deref())
    }

    pub async fn export_profile(&self, name: &str, path: &Path) -> Result<()> {
        write_private(path, &self.saved_profile(name)?.text)
    }

    pub async fn parse_profile(&self, text: String) -> Result<Profile> {
        Profile::parse(&text)
    }

    pub async fn profile_text(&self, profile: Profile) -> Result<String> {
        profile.to_yaml()
    }

    pub async fn profile_problems(&self, profile: Profile) -> Result<Vec<Error>> {
        Ok(profile.problems())
    }

    /// Saves a profile that is being applied, unless that would overwrite what the user wrote under its name.
    pub(crate) fn keep_profile(&self, profile: &Profile, before: Option<&Profile>) -> Result<()> {
        let saved = self.store().profile(&profile.name)?;
        let replaces = saved.as_ref().map(|_| &*profile.name);
        if saved.is_none_or(|saved| before.is_some_and(|before| before.to_yaml() == Ok(saved.text))) {
            self.store().save_profile(profile, &profile.to_yaml()?, replaces)?;
        }
        Ok(())
    }

    fn saved_profile(&self, name: &str) -> Result<SavedProfile> {
        self.store().profile(name)?.ok_or_else(|| not_found("profile", name, "slipway profile list"))
    }
}

/// The user's text, comments and all, with `old` changed to `new` where it is the value of a key that ends in `key`.
/// If that does not spell `wanted`, it is written afresh.
pub(crate) fn reworded(text: &str, key: &str, old: &str, new: &str, wanted: &Profile) -> Result<String> {
    let (old, new) = (format!("{key}: {old}"), format!("{key}: {new}"));
    let attempts = [text.replace(&old, &new), text.replacen(&old, &new, 1)];
    attempts.into_iter().find(|text| Profile::parse(text).as_ref() == Ok(wanted)).map_or_else(|| wanted.to_yaml(), Ok)
}
