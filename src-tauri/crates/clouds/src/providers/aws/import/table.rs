//! The console's CSV files: an access key alone, or new users with their passwords and keys.

use csv::{ReaderBuilder, StringRecord, Trim};
use slipway_model::{Error, Result};

use super::fields_of;
use crate::Entry;

/// Empty if the text is no such table. A password is never kept.
pub fn entries(text: &str) -> Result<Vec<Entry>> {
    for separator in *b",;\t|" {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().map_while(std::result::Result::ok);
        let is_header = |row: &StringRecord| column(row, "accesskeyid").or(column(row, "password")).is_some();
        let Some(header) = rows.find(is_header) else { continue };
        let rows: Vec<_> = rows.filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1).collect();
        if column(&header, "accesskeyid").is_none() {
            return Err(Error::bad_input("It holds a password for the console, and no access key.")
                .remedy("Make an access key under the user's security credentials in IAM, and download its CSV."));
        }
        if rows.is_empty() {
            return Err(Error::bad_input("It has no row with both an access key's ID and its secret.")
                .remedy("AWS shows the secret only once. Make a new key, and download its CSV."));
        }
        let entry = |(row, number): (&StringRecord, usize)| {
            let cell = |title| row.get(column(&header, title)?).map(|cell| cell.trim_matches('"'));
            let unnamed = if rows.len() == 1 { "default".into() } else { format!("key-{number}") };
            let fields = [("access_key_id", cell("accesskeyid")), ("secret_access_key", cell("secretaccesskey"))];
            let name = cell("username").filter(|name| !name.is_empty()).map_or(unnamed, String::from);
            Entry::new(name, Ok(fields_of(fields)))
        };
        return Ok(rows.iter().zip(1..).map(entry).collect());
    }
    Ok(Vec::new())
}

fn column(header: &StringRecord, title: &str) -> Option<usize> {
    header
        .iter()
        .position(|cell| cell.replace(|letter: char| !letter.is_alphanumeric(), "").eq_ignore_ascii_case(title))
}
