//! Reading a frame's columns straight into the memory that the world will keep them in.
//!
//! Most frames of a large scene hold only full chunks of one archetype. If its types are of fixed
//! sizes, the first chunk's header then tells where every column lies, and one scattering read puts
//! each in its block, to be checked while it is in cache. That saves a copy of the whole scene, without
//! which a load takes a fifth to a third longer.
//!
//! This is only an optimisation. If anything is not as expected, or is invalid, it gives `None`, and the
//! frame is read in the ordinary way, which also says what is wrong.

use std::fs::File;
use std::hash::Hasher;
use std::os::fd::AsRawFd;
use std::slice;

use dotwork_describe::{Decoder, Describe};
use dotwork_ecs::columns::{LooseChunk, LooseColumn, RawColumn};
use twox_hash::XxHash3_64;

use super::chunks::ChunkReader;
use super::directory::FrameRecord;
use super::frames::FRAME_HEADER_BYTES;

/// A chunk's archetype, its position in the scene's order, and its count of entities.
pub(super) type Header = (u32, u32, u16);
pub(super) const HEADER_BYTES: usize = 10;

/// The most buffers that one read can fill.
const MAX_PIECES: usize = libc::UIO_MAXIOV as usize;

/// Where the parts of a full chunk's record lie.
struct RecordLayout {
    /// For each column that is read directly, the count of other bytes before it and its type's index.
    direct: Vec<(usize, usize)>,
    /// The length of all but those types' values.
    other_bytes: usize,
    total_bytes: usize,
}

impl RecordLayout {
    fn of(reader: &ChunkReader) -> Option<Self> {
        let (rows, mut direct) = (reader.maker.capacity(), Vec::new());
        let (mut other_bytes, mut direct_bytes, mut counted) = (HEADER_BYTES, 0_usize, 0);
        for (index, of) in reader.types.iter().enumerate() {
            let len = match of.is_shared() {
                true => size_of::<u32>(),
                false if of.is_per_chunk() => reader.maker.encoded_size(index)?,
                false => reader.maker.encoded_size(index)?.checked_mul(rows)?,
            };
            if reader.maker.decodes_in_place(index) {
                direct.push((other_bytes - counted, index));
                (counted, direct_bytes) = (other_bytes, direct_bytes.checked_add(len)?);
            } else {
                other_bytes = other_bytes.checked_add(len)?;
            }
            other_bytes += if of.is_enableable() { rows.div_ceil(8) } else { 0 };
        }
        // A shorter record may be padded.
        let total_bytes = other_bytes.checked_add(direct_bytes)?;
        (direct_bytes >= rows + reader.types.len()).then_some(Self {
            direct,
            other_bytes,
            total_bytes,
        })
    }
}

/// The chunks of the first of `frames` with their positions, if all are full and of `archetype`.
pub(super) fn read(
    file: &File,
    frames: &[FrameRecord],
    (archetype, reader): (u32, &mut ChunkReader),
    shared: &[Option<LooseColumn>],
) -> Option<Vec<(u32, LooseChunk)>> {
    /// Enough frames to fill a huge page with the narrowest of a chunk's columns.
    const FRAMES_AHEAD: usize = 256;
    let (layout, frame, rows) =
        (RecordLayout::of(reader)?, frames.first()?, reader.maker.capacity());
    let len = usize::try_from(frame.len).ok().filter(|len| len % layout.total_bytes == 0)?;
    let count = len / layout.total_bytes;
    if count * layout.direct.len() * 2 >= MAX_PIECES {
        return None;
    }
    let alike = frames.iter().take(FRAMES_AHEAD).take_while(|next| next.len == frame.len);
    reader.maker.expect_chunks(count * alike.count());

    let (mut columns, mut start) = (Vec::new(), FRAME_HEADER_BYTES as usize);
    for _ in 0..count {
        let mut at = start;
        for &(before, index) in &layout.direct {
            at += before;
            columns.push((at, reader.maker.raw_column(index)));
        }
        start += layout.other_bytes;
    }
    let mut others = Vec::new();
    others.try_reserve_exact(start).ok()?;
    others.resize(start, 0);
    let mut columns = scatter(file, frame, &mut others, columns)?.into_iter();

    let input = &mut Decoder::new(&others[FRAME_HEADER_BYTES as usize..]);
    let chunk = |_| {
        let (own, order, own_rows) = Header::decode(input).ok()?;
        (own == archetype && usize::from(own_rows) == rows).then_some(())?;
        let mut direct = layout.direct.iter().peekable();
        let column = |index| direct.next_if(|of| of.1 == index).and_then(|_| columns.next());
        Some((order, reader.read_columns(rows, input, shared, column).ok()?))
    };
    (0..count).map(chunk).collect()
}

/// Reads a frame, header and all, and checks it. Each column takes the bytes that would otherwise
/// have come at its offset in `others`.
#[expect(unsafe_code, reason = "has the kernel fill memory that is not initialised")]
fn scatter(
    file: &File,
    frame: &FrameRecord,
    others: &mut [u8],
    mut columns: Vec<(usize, RawColumn)>,
) -> Option<Vec<LooseColumn>> {
    let mut pieces = Vec::with_capacity(2 * columns.len() + 1);
    let mut push = |start: *mut u8, iov_len| {
        pieces.extend((iov_len > 0).then_some(libc::iovec { iov_base: start.cast(), iov_len }));
    };
    let (mut rest, mut taken) = (&mut *others, 0);
    for (at, column) in &mut columns {
        let before = rest.split_off_mut(..at.checked_sub(taken)?)?;
        push(before.as_mut_ptr(), before.len());
        let bytes = column.bytes();
        push(bytes.as_mut_ptr().cast(), bytes.len());
        taken = *at;
    }
    push(rest.as_mut_ptr(), rest.len());

    let (count, offset) = (pieces.len().try_into().ok()?, frame.offset.try_into().ok()?);
    // SAFETY: `preadv` needs each piece to be writable and unaliased. They are disjoint parts of `others`
    // and of the columns, which this function holds exclusively and has not touched since taking them.
    let read = unsafe { libc::preadv(file.as_raw_fd(), pieces.as_ptr(), count, offset) };
    if usize::try_from(read) != Ok(pieces.iter().map(|piece| piece.iov_len).sum()) {
        return None;
    }
    let mut filled = pieces.iter().map(|piece| {
        // SAFETY: a slice must be initialised and unchanging. The count that `preadv` returned shows that
        // it filled every piece, and this function, which holds them, writes none while they are hashed.
        unsafe { slice::from_raw_parts(piece.iov_base.cast::<u8>(), piece.iov_len) }
    });
    let (header, first) = filled.next()?.split_at_checked(FRAME_HEADER_BYTES as usize)?;
    let mut checksum = XxHash3_64::with_seed(frame.offset);
    [first].into_iter().chain(filled).for_each(|bytes| checksum.write(bytes));
    if header != [frame.len.to_le_bytes(), checksum.finish().to_le_bytes()].as_flattened() {
        return None;
    }
    // SAFETY: `decode` requires all of a column's bytes to be initialised. They were one of the pieces,
    // which `preadv` filled completely.
    columns.into_iter().map(|(_, column)| unsafe { column.decode() }).collect()
}
