//! What goes into the image: the program, its loader, and the libraries that the loader finds for it.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
    process::Command,
};

use super::{PROGRAM, archive::Digesting, elf::Elf};

pub const LIBRARIES: &str = "/usr/lib";
const TAG_DIGITS: usize = 20;

/// By their paths in the image.
pub type Files = BTreeMap<String, Elf>;

pub fn of(program: &Path) -> io::Result<Files> {
    let (elf, mut files) = (Elf::open(program)?, Files::new());
    if let Some(loader) = &elf.loader {
        // As ldd asks. The program does not run.
        let listed = Command::new(loader).arg("--list").arg(program).env_remove("LD_PRELOAD").output()?;
        if !listed.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&listed.stderr).trim().to_owned()));
        }
        for line in String::from_utf8_lossy(&listed.stdout).lines() {
            // libc.so.6 => /lib/x86_64-linux-gnu/libc.so.6 (0x00007f...)
            if let Some((name, rest)) = line.trim().split_once(" => ")
                && let Some((path, _)) = rest.rsplit_once(" (")
                && !name.contains('/')
            {
                files.insert(format!("{LIBRARIES}/{name}"), Elf::open(Path::new(path))?);
            }
        }
        files.insert(loader.clone(), Elf::open(Path::new(loader))?);
    }
    files.insert(PROGRAM.to_owned(), elf);
    Ok(files)
}

/// Every plan asks for it, so a file is read only if its linker left no digest.
pub fn tag(files: &Files) -> io::Result<String> {
    let mut sum = Digesting::new(Box::new(io::sink()));
    for (path, elf) in files {
        writeln!(sum, "{path} {}", elf.length)?;
        match &elf.build_id {
            Some(id) => sum.write_all(id)?,
            None => io::copy(&mut elf.contents()?, &mut sum).map(drop)?,
        }
    }
    Ok(sum.hex()[..TAG_DIGITS].to_owned())
}
