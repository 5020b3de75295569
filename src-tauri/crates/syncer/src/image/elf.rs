//! As much of a 64-bit little-endian ELF file as packing it needs. Offsets are those of the System V ABI.

use std::{
    fs::File,
    io::{self, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

const HEADER: u64 = 64;
const PT_INTERP: u64 = 3;
const PT_NOTE: u64 = 4;
/// How a note with a build id goes on after the sizes of its name and contents: its type, 3, and its name.
const BUILD_ID_NOTE: &[u8] = b"\x03\0\0\0GNU\0";

pub struct Elf {
    pub path: PathBuf,
    /// Where its last segment ends. Behind that lie only symbols and debugging data.
    pub length: u64,
    pub loader: Option<String>,
    /// The linker's digest of it.
    pub build_id: Option<Vec<u8>>,
    header: Vec<u8>,
}

impl Elf {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut header = read_at(&mut file, 0, HEADER)?;
        if !header.starts_with(b"\x7fELF\x02\x01") {
            return Err(io::Error::other(format!("{} is not a 64-bit little-endian ELF file", path.display())));
        }
        let (table, each, count) = (number(&header, 32, 8), number(&header, 54, 2), number(&header, 56, 2));
        // The table of sections is among what is left out.
        header[40..48].fill(0);
        header[60..64].fill(0);
        let mut elf = Self { path: path.to_owned(), length: HEADER, loader: None, build_id: None, header };
        for index in 0..count {
            let segment = read_at(&mut file, table.saturating_add(index * each), 56)?;
            let (offset, size) = (number(&segment, 8, 8), number(&segment, 32, 8));
            elf.length = elf.length.max(offset.saturating_add(size));
            match number(&segment, 0, 4) {
                PT_INTERP => {
                    let name = read_at(&mut file, offset, size)?;
                    elf.loader = Some(String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned());
                }
                PT_NOTE if elf.build_id.is_none() => elf.build_id = build_id(&read_at(&mut file, offset, size)?),
                _ => {}
            }
        }
        Ok(elf)
    }

    /// Its first [`Elf::length`] bytes, which run as the whole does.
    pub fn contents(&self) -> io::Result<Box<dyn Read>> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(HEADER))?;
        Ok(Box::new(Cursor::new(self.header.clone()).chain(file.take(self.length - HEADER))))
    }
}

fn build_id(notes: &[u8]) -> Option<Vec<u8>> {
    let at = notes.windows(BUILD_ID_NOTE.len()).position(|window| window == BUILD_ID_NOTE)?;
    let size = usize::try_from(number(notes, at.checked_sub(4)?, 4)).ok()?;
    Some(notes[at + BUILD_ID_NOTE.len()..].get(..size)?.to_vec())
}

fn read_at(file: &mut File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(size).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == size { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn number(bytes: &[u8], at: usize, size: usize) -> u64 {
    bytes[at..at + size].iter().rev().fold(0, |sum, byte| (sum << 8) | u64::from(*byte))
}
