//! Reads credentials out of files that were meant for a shell, without running them.

use std::collections::BTreeMap;

/// The `NAME=value` lines of a shell script or an env file, by upper-case name. A later line wins. A value that only a
/// shell could work out, such as `$OTHER`, is left out.
pub fn assignments(text: &str) -> BTreeMap<String, String> {
    text.split(['\n', '\r']).filter_map(assignment).collect()
}

fn assignment(line: &str) -> Option<(String, String)> {
    let (left, right) = line.split_once('=')?;
    let name = match left.split_whitespace().collect::<Vec<_>>()[..] {
        [name] => name.trim_start_matches("$env:").trim_start_matches("$Env:"),
        [verb, name] if ["export", "set"].contains(&&*verb.to_lowercase()) => name,
        _ => return None,
    };
    let right = right.trim();
    let needs_shell = !right.starts_with('\'') && right.replace("\\$", "").replace("\\`", "").contains(['$', '`']);
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let words = shlex::split(right.trim_end_matches(';')).filter(|_| is_name && !needs_shell)?;
    Some((name.to_uppercase(), words.join(" ")))
}

/// The file's one word, if it has no more than that besides comments, quotes and "Bearer".
pub fn bare_token(text: &str) -> Option<&str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace).skip_while(|word| word.eq_ignore_ascii_case("bearer"));
    let token = words.next()?.trim_matches(['"', '\'']);
    let is_token = token.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    (is_token && !token.is_empty() && words.next().is_none()).then_some(token)
}
