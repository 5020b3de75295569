//! What the tests of providers with a bare token share.

use slipway_clouds::Entry;

/// In each way that an editor may save it. `blanks` end the lines of one.
pub fn saved(text: &str, blanks: &str) -> [Vec<u8>; 5] {
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (marked, padded) =
        (format!("\u{feff}{text}"), format!("\n\n{}\n\n", text.replace('\n', &format!("{blanks}\n"))));
    [text.into(), text.replace('\n', "\r\n").into(), marked.into(), padded.into(), utf16]
}

pub fn token(entry: &Entry) -> Option<&str> {
    entry.fields.as_ref().ok()?.get("token")
}
