//! Moves a file of any size to or from a machine, a piece at a time, as root.

use std::io::{Read, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use slipway_model::{Error, ErrorCode, Result};
use tokio::sync::Semaphore;

use super::{layout::Member, script::Script};
use crate::Context;

const PIECE: usize = 3 << 20;
/// Each is in memory a few times over, however many machines are being sent a bundle.
static PIECES_UNDER_WAY: Semaphore = Semaphore::const_new(12);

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

/// Into a file that only root can read.
pub async fn upload(context: &Context, to: &Member, path: &str, mut from: impl Read) -> Result<()> {
    let begin = Script::new(r#"umask 077; mkdir -p "${FILE%/*}"; : >"$FILE""#);
    begin.set("FILE", path).run_on(context, to, None).await?;
    // Each piece has its place, so that one from an attempt that was cut off does no harm.
    const WRITE: &str = r#"dd of="$FILE" bs="$SIZE" seek="$INDEX" conv=notrunc status=none"#;
    for index in 0.. {
        let _turn = PIECES_UNDER_WAY.acquire().await.map_err(Error::internal)?;
        let mut piece = Vec::new();
        let unreadable = |error| Error::new(ErrorCode::Storage, format!("The file can no longer be read: {error}."));
        if (&mut from).take(PIECE as u64).read_to_end(&mut piece).map_err(unreadable)? == 0 {
            break;
        }
        // Base64 needs no quoting, and as a variable it would be copied once more on both sides.
        let script = Script::new(format!("printf %s '{}' | base64 -d | {WRITE}", BASE64_STANDARD.encode(piece)));
        script.set("FILE", path).set("SIZE", PIECE).set("INDEX", index).run_on(context, to, None).await?;
    }
    Ok(())
}
