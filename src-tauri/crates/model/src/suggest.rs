//! The word that was probably meant.

pub fn nearest<'a>(given: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let likeness = |word: &str| strsim::jaro_winkler(&given, &word.to_lowercase());
    valid.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// A remedy for a word that is not among the `valid` ones.
pub fn suggest(given: &str, valid: &[&str]) -> String {
    let nearest = nearest(given, valid.iter().copied()).unwrap_or_default();
    format!("Did you mean `{nearest}`? Valid here: {}.", valid.join(", "))
}
