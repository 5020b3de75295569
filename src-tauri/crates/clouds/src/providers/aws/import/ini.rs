//! AWS's dialect of INI. General parsers take its nested settings (`s3 =`, then indented lines) for the profile's own.

use std::collections::BTreeMap;

pub type Settings = BTreeMap<String, String>;

/// The sections of one or more files, in the order of first mention. Later values win.
#[derive(Default)]
pub struct Sections {
    listed: Vec<(Title, Settings)>,
    places: BTreeMap<Title, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Title {
    kind: String,
    name: String,
}

impl Sections {
    pub fn read(&mut self, text: &str) {
        let (mut section, mut nested_below) = (None, None);
        for line in text.split(['\n', '\r']) {
            let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
            if line.is_empty() || line.starts_with(['#', ';']) {
                continue;
            }
            if let Some(title) = line.strip_prefix('[').and_then(|rest| plain(rest).strip_suffix(']')) {
                (section, nested_below) = (Some(self.place_of(Title::new(title.trim()))), None);
            } else if nested_below.is_none_or(|parent| indent <= parent)
                && let Some((place, (key, value))) = section.zip(line.split_once(['=', ':']))
            {
                let key = key.trim().to_lowercase();
                nested_below = value.is_empty().then_some(indent);
                let value = if key == "credential_process" { value.trim() } else { plain(value) };
                if !value.is_empty() {
                    self.listed[place].1.insert(key, value.into());
                }
            }
        }
    }

    fn place_of(&mut self, title: Title) -> usize {
        *self.places.entry(title.clone()).or_insert_with(|| {
            self.listed.push((title, Settings::new()));
            self.listed.len() - 1
        })
    }

    pub fn get(&self, kind: &str, name: &str) -> Option<&Settings> {
        self.places.get(&Title { kind: kind.into(), name: name.into() }).map(|&place| &self.listed[place].1)
    }

    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        self.listed.iter().filter(|(title, _)| title.kind == "profile").map(|(title, _)| &*title.name)
    }
}

impl Title {
    /// `config` says `[profile name]` where `credentials` says `[name]`, and people mix them up.
    fn new(text: &str) -> Self {
        let (kind, name) = match text.split_once(char::is_whitespace).map(|(kind, name)| (kind.to_lowercase(), name)) {
            Some((kind, name)) if matches!(&*kind, "profile" | "sso-session" | "services") => (kind, name),
            _ if matches!(text, "plugins" | "preview") => (text.into(), ""),
            _ => ("profile".into(), text),
        };
        Self { kind, name: plain(name).into() }
    }
}

/// Without quotes, and without a comment after it.
fn plain(value: &str) -> &str {
    let value = [" #", " ;", "\t#", "\t;"].iter().fold(value, |text, mark| text.split(mark).next().unwrap_or(text));
    value.trim().trim_matches(['"', '\''])
}
