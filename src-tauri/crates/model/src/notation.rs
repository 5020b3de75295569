//! How sizes and servers' addresses are written.

use std::net::Ipv6Addr;

/// Such as `512 MiB` or `1.5 GiB`.
pub fn binary_size(bytes: u64) -> String {
    match bytes >> 20 {
        mebibytes @ ..1024 => format!("{mebibytes} MiB"),
        mebibytes => format!("{:.1} GiB", mebibytes as f64 / 1024.0),
    }
}

pub fn server_url(host: &str, port: u64) -> String {
    match host.parse::<Ipv6Addr>() {
        Ok(address) => format!("https://[{address}]:{port}"),
        Err(_) => format!("https://{host}:{port}"),
    }
}
