//! The console's CSV files: an access key alone, or new users with their passwords and keys.

use slipway_model::{
    Error, Result,
    input::{Row, Table},
};

use super::fields_of;
use crate::Entry;

/// Empty if the text is no such table. A password is never kept.
pub fn entries(text: &str) -> Result<Vec<Entry>> {
    let is_header = |titles: &[String]| titles.iter().any(|title| title == "accesskeyid" || title == "password");
    let Some(table) = Table::find(text, is_header) else { return Ok(Vec::new()) };
    let [id, secret, user] = ["accesskeyid", "secretaccesskey", "username"].map(|title| table.column(title));
    if id.is_none() {
        return Err(Error::bad_input("It holds a password for the console, and no access key.")
            .remedy("Make an access key under the user's security credentials in IAM, and download its CSV."));
    }
    let rows: Vec<_> = table.filter(|row| row.filled_cells() > 1).collect();
    if rows.is_empty() {
        return Err(Error::bad_input("It has no row with both an access key's ID and its secret.")
            .remedy("AWS shows the secret only once. Make a new key, and download its CSV."));
    }
    let entry = |(row, number): (&Row, usize)| {
        let unnamed = if rows.len() == 1 { "default".into() } else { format!("key-{number}") };
        let fields = [("access_key_id", row.cell(id)), ("secret_access_key", row.cell(secret))];
        Entry::new(row.cell(user).map_or(unnamed, String::from), fields_of(fields).ungarbled())
    };
    Ok(rows.iter().zip(1..).map(entry).collect())
}
