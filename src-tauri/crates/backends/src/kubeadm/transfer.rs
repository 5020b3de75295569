//! Moves a file of any size to or from a machine, as root.

use std::io::{Read, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use slipway_model::{Error, Result};
use tokio::sync::Semaphore;

use super::{layout::Member, script::Script};
use crate::Context;

const PIECE: usize = 3 << 20;
/// Each holds up to SSH's window in memory, however many machines are being sent a bundle.
static UPLOADS: Semaphore = Semaphore::const_new(32);

/// `failed` explains an error of `to`. Returns the number of bytes.
pub async fn download(
    context: &Context,
    from: &Member,
    path: &str,
    to: &mut impl Write,
    failed: impl Fn(std::io::Error) -> Error,
) -> Result<u64> {
    let read =
        Script::new(r#"dd if="$FILE" bs="$SIZE" skip="$INDEX" count=1 iflag=fullblock status=none | base64 -w0"#);
    let mut total = 0;
    loop {
        let script = read.clone().set("FILE", path).set("SIZE", PIECE).set("INDEX", total / PIECE as u64);
        let piece = BASE64_STANDARD.decode(script.run_on(context, from, None).await?).map_err(Error::internal)?;
        to.write_all(&piece).map_err(&failed)?;
        total += piece.len() as u64;
        if piece.len() < PIECE {
            return Ok(total);
        }
    }
}

/// Into a file that only root can read. After an error, it may hold a part.
pub async fn upload(context: &Context, to: &Member, path: &str, mut from: impl Read + Send) -> Result<()> {
    let _turn = UPLOADS.acquire().await.map_err(Error::internal)?;
    // A new file, since an attempt that was cut off may still be writing to the old one.
    let write = Script::new(r#"umask 077; mkdir -p "${FILE%/*}"; rm -f "$FILE"; cat >"$FILE""#).set("FILE", path);
    write.feed(context, to, &mut from).await.map(drop)
}
