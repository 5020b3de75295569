//! An answer's XML. AWS puts nothing in attributes, and calls a list's elements `item` or `member`.

use quick_xml::{Reader, escape::unescape, events::Event};
use slipway_model::{Error, ErrorCode, Result};

const DEEPEST: usize = 64;

#[derive(Clone, Default)]
pub struct Xml {
    pub name: String,
    text: String,
    children: Vec<Xml>,
}

impl Xml {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader::from_str(str::from_utf8(bytes).ok()?.trim_start());
        let mut open: Vec<Self> = Vec::new();
        reader.config_mut().expand_empty_elements = true;
        while open.len() < DEEPEST {
            match (reader.read_event().ok()?, open.last_mut()) {
                (Event::Start(tag), _) => open.push(Self { name: tag.local_name().as_ref().into(), ..Self::default() }),
                (Event::Text(text), Some(element)) => element.text.push_str(&text),
                (Event::CData(text), Some(element)) => element.text.push_str(&text),
                (Event::GeneralRef(name), Some(element)) => {
                    element.text.push_str(&unescape(&format!("&{};", &*name)).ok()?);
                }
                (Event::End(_), _) => match (open.pop()?, open.last_mut()) {
                    (element, Some(parent)) => parent.children.push(element),
                    (root, None) => return Some(root),
                },
                (Event::Eof, _) => break,
                _ => {}
            }
        }
        None
    }

    /// `path` is names with slashes between them. Each leads to the first child of that name.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |element, name| element.children.iter().find(|child| child.name == name))
    }

    pub fn value(&self) -> &str {
        self.text.trim()
    }

    /// An empty element is absent.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.at(path).map(Self::value).filter(|text| !text.is_empty())
    }

    pub fn is(&self, path: &str, text: &str) -> bool {
        self.text(path) == Some(text)
    }

    pub fn need(&self, path: &str) -> Result<&str> {
        self.text(path).ok_or_else(|| {
            Error::new(ErrorCode::Cloud, format!("AWS's answer has no `{path}`."))
                .remedy("Check the account's endpoint.")
        })
    }

    pub fn items(&self, path: &str) -> impl Iterator<Item = &Self> + use<'_> {
        self.at(path).into_iter().flat_map(|list| &list.children)
    }

    /// S3 repeats an element where the other services have a list.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn into_items(self, list: &str) -> Vec<Self> {
        self.children.into_iter().filter(|child| child.name == list).flat_map(|list| list.children).collect()
    }

    pub(super) fn into_child_or_self(mut self, name: &str) -> Self {
        match self.children.iter().position(|child| child.name == name) {
            Some(place) => self.children.swap_remove(place),
            None => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_unescaped_and_keeps_its_inner_blanks() {
        let text =
            b"<?xml version=\"1.0\"?>\n<a xmlns=\"x\">\n <set><item><name>R &amp; D&#x21;</name></item></set><b/></a>";
        let root = Xml::parse(text).unwrap();
        assert_eq!(root.text("set/item/name"), Some("R & D!"));
        assert_eq!((root.items("set").count(), root.text("b")), (1, None));
    }

    #[test]
    fn an_answer_that_is_cut_short_is_no_shorter_list() {
        assert!(Xml::parse(b"<a><set><item>1</item>").is_none());
    }
}
