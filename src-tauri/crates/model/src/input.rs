//! How every crate reads a user's file: within a limit, and whichever editor saved it. `docs/limits.md` has the figures.

mod table;
pub mod yaml;

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

pub use table::{Row, Table};
use zeroize::Zeroizing;

use crate::Secret;

/// Where a text may have bytes of another encoding, which become U+FFFD.
#[derive(Clone, Copy, Debug)]
pub enum Tolerate {
    Nowhere,
    InComments,
    /// As `InComments`, but a text with no UTF-8 beyond ASCII is read as older Windows editors save it.
    Windows1252,
    /// As `InComments`, but anywhere in a [`Table`] that has this column. Its reader must check the cells that count.
    InTableWith(&'static str),
    /// For a format in which no value that counts is outside ASCII.
    Anywhere,
}

/// For a file that is read more than once, or that no command line named: a pipe there would wait for ever.
pub fn open_regular(path: &Path) -> io::Result<File> {
    // The usual way to say "no such file" to ssh and kubectl.
    let is_null = (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
        || fs::canonicalize(path).is_ok_and(|real| real == Path::new("/dev/null"));
    if is_null || fs::metadata(path)?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// Stops one byte past the limit, with [`io::ErrorKind::FileTooLarge`].
pub fn read_bytes(source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

/// The limit is on the text as UTF-8, so that saving it as UTF-16 does not halve it.
pub fn read_text(source: impl Read, limit: usize, tolerate: Tolerate) -> io::Result<Secret> {
    let bytes = Zeroizing::new(read_bytes(source, 2 * limit + 2).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => too_large(limit),
        _ => error,
    })?);
    let text = Secret::new(decode(&bytes, tolerate)?);
    if text.expose().len() > limit { Err(too_large(limit)) } else { Ok(text) }
}

/// What a byte order mark says, or else UTF-8 as far as `tolerate` demands it.
pub fn decode(bytes: &[u8], tolerate: Tolerate) -> io::Result<Cow<'_, str>> {
    let is_code_page =
        matches!(tolerate, Tolerate::Windows1252) && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii());
    let unmarked = if is_code_page { encoding_rs::WINDOWS_1252 } else { encoding_rs::UTF_8 };
    let (text, _, had_errors) = unmarked.decode(bytes);
    let is_garbled = |part: &str| part.contains('\0') || (had_errors && part.contains(char::REPLACEMENT_CHARACTER));
    let has_column = |title: &str| Table::find(&text, |titles| titles.iter().any(|each| each == title)).is_some();
    let is_table = had_errors && matches!(tolerate, Tolerate::InTableWith(title) if has_column(title));
    let garbled = text.lines().position(|line| match tolerate {
        Tolerate::Nowhere => is_garbled(line),
        Tolerate::InTableWith(_) if is_table => line.contains('\0'),
        Tolerate::InComments | Tolerate::Windows1252 | Tolerate::InTableWith(_) => is_garbled(before_comment(line)),
        Tolerate::Anywhere => false,
    });
    match garbled {
        Some(index) => {
            let cause = format!("line {} is not UTF-8, so the file must be saved again as UTF-8", index + 1);
            Err(io::Error::new(io::ErrorKind::InvalidData, cause))
        }
        None => Ok(text),
    }
}

fn before_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', ';']) { "" } else { line.split(" #").next().unwrap_or(line) }
}

fn too_large(limit: usize) -> io::Error {
    let size = match limit {
        ..65_536 => format!("{limit} bytes"),
        65_536..1_048_576 => format!("{} KiB", limit >> 10),
        _ => format!("{} MiB", limit >> 20),
    };
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {size}"))
}
