//! Tells a write-ahead log that was damaged from one that a crash cut short. Its format is at
//! <https://sqlite.org/fileformat.html#the_write_ahead_log>.

pub const SMALLEST_PAGE: u32 = 512;
const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;
/// Its lowest bit is set if the checksums take words as big-endian.
const MAGIC: u32 = 0x377f_0682;

type Checksum = (u32, u32);

/// A crash can tear only the last transaction, because each is on the disk before the next begins. So two commits in a
/// sound run of frames after a bad one show that the bad one had been written whole.
pub fn has_lost_commits(log: &[u8]) -> bool {
    if log.len() <= HEADER {
        return false;
    }
    let (header, frames) = log.split_at(HEADER);
    let (magic, page) = (word(header, 0), word(header, 8));
    let (big_endian, mut previous) = (magic & 1 == 1, stored(header, 24));
    if magic & !1 != MAGIC || checksum((0, 0), &header[..24], big_endian) != previous {
        return true;
    }
    // Counted from the latest bad frame, once there has been one.
    let mut commits: Option<u32> = None;
    for frame in frames.chunks_exact(FRAME_HEADER + page as usize) {
        let (head, content) = frame.split_at(FRAME_HEADER);
        // Frames with another salt are left from before the log was last started over.
        let is_sound = head[8..16] == header[16..24]
            && checksum(checksum(previous, &head[..8], big_endian), content, big_endian) == stored(head, 16);
        commits = if is_sound { commits.map(|count| count + u32::from(word(head, 4) != 0)) } else { Some(0) };
        if commits == Some(2) {
            return true;
        }
        previous = stored(head, 16);
    }
    false
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn stored(bytes: &[u8], at: usize) -> Checksum {
    (word(bytes, at), word(bytes, at + 4))
}

fn checksum(start: Checksum, bytes: &[u8], big_endian: bool) -> Checksum {
    let read = |pair: &[u8], at| if big_endian { word(pair, at) } else { word(pair, at).swap_bytes() };
    bytes.chunks_exact(8).fold(start, |(first, second), pair| {
        let first = first.wrapping_add(read(pair, 0)).wrapping_add(second);
        (first, second.wrapping_add(read(pair, 4)).wrapping_add(first))
    })
}
