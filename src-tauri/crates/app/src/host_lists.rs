//! Lists of machines, from files.

use std::{fs::File, io::Read, path::Path};

use slipway_model::{
    Error, MAX_HOST_LIST_BYTES, PastedAddresses, Result,
    input::{Tolerate, read_text},
    parse_addresses,
};

use crate::profiles::{make_absolute, unreadable};

/// A key's relative path starts at the file's folder, as in a profile.
pub fn read_host_list(path: &Path) -> Result<PastedAddresses> {
    let file = File::open(path).map_err(|error| unreadable(&error).about(path.display()))?;
    let mut list = read_host_list_from(file).map_err(|error| error.about(path.display()))?;
    make_absolute(list.hosts.iter_mut().filter_map(|host| host.ssh.as_mut()?.key.as_mut()), path)?;
    Ok(list)
}

/// It has at least one machine or one problem.
pub fn read_host_list_from(source: impl Read) -> Result<PastedAddresses> {
    // Excel's plain CSV is in the system's code page, which shows in columns of remarks.
    let text = read_text(source, MAX_HOST_LIST_BYTES, Tolerate::Anywhere).map_err(|error| unreadable(&error))?;
    let list = parse_addresses(text.expose());
    if list.hosts.is_empty() && list.problems.is_empty() {
        return Err(Error::bad_input("It lists no machine.")
            .remedy("Give addresses, a table with a header such as `address,name,role`, or an Ansible inventory."));
    }
    Ok(list)
}
