//! The line on which each key of a document stands, so that validation can work on plain values.

use std::{collections::HashMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_saphyr::Spanned;

use crate::input::yaml;

/// Children by key, or by index in a list, each with its line.
#[derive(Default)]
pub struct Outline(HashMap<String, (u64, Outline)>);

impl Outline {
    pub fn of(text: &str) -> Result<Self, Box<serde_saphyr::Error>> {
        serde_saphyr::from_str_with_options(text, yaml::options(yaml::MAX_DEPTH)).map_err(Box::new)
    }

    /// The line of a path such as `pools[1].hosts[0]`, or of its nearest parent that is written out.
    pub fn line_of(&self, path: &str) -> u64 {
        let (mut line, mut outline) = (1, self);
        for part in path.split(['.', '[', ']']).filter(|part| !part.is_empty()) {
            let Some((child_line, child)) = outline.0.get(part) else { break };
            (line, outline) = (*child_line, child);
        }
        line
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Outline::default())
    }
}

macro_rules! leaves {
    ($($visit:ident($($type:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $type)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    leaves!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str),
        visit_unit(),
        visit_none()
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Outline>>()? {
            self.0.insert(self.0.len().to_string(), (item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry::<Spanned<String>, Outline>()? {
            self.0.insert(key.value, (key.referenced.line(), value));
        }
        Ok(self)
    }
}
