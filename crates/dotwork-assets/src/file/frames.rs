//! The container: a header, then frames that each carry their length and a checksum.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotwork_app::files::{FileStore, OpenFile};
use dotwork_describe::Encoder;
use twox_hash::XxHash3_64;

use super::Result;
use crate::SceneErrorKind::{self, Foreign, Newer, Overwritten, Truncated};

/// The version of the baked format that this release writes. It reads the earlier ones too.
pub const BAKED_FORMAT_VERSION: u32 = 2;

/// A kind of file, and the version of it that this release writes.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The bytes that such a file starts with.
    pub magic: &'static [u8; 8],
    /// The version, from 1 on. A reader accepts the earlier ones too.
    pub version: u32,
}

/// The magic and the version.
pub(super) const HEADER_BYTES: u64 = 12;
/// The length and the checksum.
pub(super) const FRAME_HEADER_BYTES: u64 = 16;

/// A file's bytes, with a frame for each payload.
pub fn assemble<'a>(format: Format, payloads: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<u8> {
    let framed = payloads.clone().map(|payload| payload.len() + FRAME_HEADER_BYTES as usize);
    let mut bytes = Vec::with_capacity(HEADER_BYTES as usize + framed.sum::<usize>());
    bytes.extend(format.magic);
    bytes.extend(format.version.to_le_bytes());
    for payload in payloads {
        let checksum = checksum(bytes.len() as u64, payload);
        bytes.extend((payload.len() as u64).to_le_bytes());
        bytes.extend(checksum.to_le_bytes());
        bytes.extend(payload);
    }
    bytes
}

/// Collects encoded chunks in frames of about 128 KiB, so that a reader finds each still in cache.
#[derive(Debug, Default)]
pub struct ChunkFrames(Vec<Encoder>);

impl ChunkFrames {
    const FRAME_BYTES: usize = 128 << 10;

    /// The encoder that the next chunk goes to.
    pub fn next_chunk(&mut self) -> &mut Encoder {
        if self.0.last().is_none_or(|frame| frame.position() >= Self::FRAME_BYTES) {
            self.0.push(Encoder::new());
        }
        self.0.last_mut().expect("there is a frame with room")
    }

    /// An encoder for each frame.
    pub fn finish(self) -> Vec<Encoder> {
        self.0
    }
}

/// Seeded with the frame's offset, so that a frame in the wrong place fails too.
fn checksum(offset: u64, payload: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(offset, payload)
}

/// Where a file's bytes are.
#[derive(Clone)]
#[non_exhaustive]
pub enum ByteSource {
    /// At a path in a store, such as the disk.
    File(Arc<dyn FileStore>, PathBuf),
    /// In memory.
    Memory(Arc<Vec<u8>>),
}

impl ByteSource {
    /// The path, unless the bytes are in memory.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(_, path) => Some(path),
            Self::Memory(_) => None,
        }
    }
}

/// An open file. It goes on reading the same contents if another is renamed into its place.
pub(crate) struct Frames {
    bytes: Bytes,
    len: u64,
    version: u32,
}

enum Bytes {
    File(Box<dyn OpenFile>),
    Memory(Arc<Vec<u8>>),
}

impl Frames {
    /// Checks the header.
    pub fn open(source: &ByteSource, format: Format) -> Result<Self> {
        let (len, bytes) = match source {
            ByteSource::Memory(bytes) => (bytes.len() as u64, Bytes::Memory(bytes.clone())),
            ByteSource::File(store, path) => match store.open(path) {
                Ok(file) => (file.len(), Bytes::File(file)),
                // It is a folder or a pipe.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => return Err(Foreign),
                Err(error) => return Err(error.into()),
            },
        };
        let (frames, buffer) = (Self { bytes, len, version: 0 }, &mut Vec::new());
        if !format.magic.starts_with(frames.range(0, frames.len.min(8), buffer)?) {
            return Err(Foreign);
        }
        match little_endian(frames.range(8, 4, buffer)?) as u32 {
            0 => Err(SceneErrorKind::corrupt("there is no format 0")),
            version if version <= format.version => Ok(Self { version, ..frames }),
            version => Err(Newer(version)),
        }
    }

    /// The version of the format that the file has.
    pub fn version(&self) -> u32 {
        self.version
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    #[cfg(all(target_os = "linux", not(miri)))]
    pub fn file(&self) -> Option<&std::fs::File> {
        if let Bytes::File(file) = &self.bytes { file.as_file() } else { None }
    }

    /// Returns `read`, unless the file has been written to since it was opened. A checksum covers
    /// only its own frame, so it cannot tell when two versions of a file have been mixed.
    pub fn unless_overwritten<T, E: From<SceneErrorKind>>(
        &self,
        read: std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        match &self.bytes {
            Bytes::File(file) if file.has_changed().map_err(SceneErrorKind::from)? => {
                Err(Overwritten.into())
            }
            _ => read,
        }
    }

    /// The length that the frame at `offset` claims.
    pub fn payload_len(&self, offset: u64) -> Result<u64> {
        Ok(little_endian(self.range(offset, 8, &mut Vec::new())?))
    }

    /// The checksum that the frame at `offset` claims.
    pub fn claimed_checksum(&self, offset: u64) -> Result<u64> {
        Ok(little_endian(self.range(offset + 8, 8, &mut Vec::new())?))
    }

    /// The checked payload of the frame at `offset`, which must be `len` bytes long.
    pub fn read<'a>(&'a self, offset: u64, len: u64, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let frame = self.range(offset, len.saturating_add(FRAME_HEADER_BYTES), buffer)?;
        let (header, payload) = frame.split_at(FRAME_HEADER_BYTES as usize);
        if little_endian(&header[..8]) != len
            || little_endian(&header[8..]) != checksum(offset, payload)
        {
            let how = format_args!("the checksum of the frame at byte {offset} does not match");
            return Err(SceneErrorKind::corrupt(how));
        }
        Ok(payload)
    }

    /// Bytes that no checksum has covered.
    pub fn range<'a>(&'a self, offset: u64, len: u64, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        if offset.checked_add(len).is_none_or(|end| end > self.len) {
            return Err(Truncated);
        }
        let too_large = |_| io::Error::from(io::ErrorKind::OutOfMemory);
        let len = usize::try_from(len).map_err(too_large)?;
        match &self.bytes {
            Bytes::Memory(bytes) => Ok(&bytes[offset as usize..][..len]),
            Bytes::File(file) => {
                buffer.try_reserve(len.saturating_sub(buffer.len())).map_err(io::Error::from)?;
                buffer.resize(buffer.len().max(len), 0);
                file.read_at(&mut buffer[..len], offset)?;
                Ok(&buffer[..len])
            }
        }
    }
}

/// Reads all of a file's frames in order.
///
/// ```
/// # use dotwork_assets::{SceneErrorKind, container::*};
/// let format = Format { magic: b"MYREPLAY", version: 1 };
/// let source = ByteSource::Memory(assemble(format, [&b"moves"[..]].into_iter()).into());
/// let read = |frames: &mut FrameSequence| frames.next_payload().map(<[u8]>::to_vec);
/// assert_eq!(FrameSequence::read(&source, format, read)?, b"moves");
/// # Ok::<(), SceneErrorKind>(())
/// ```
pub struct FrameSequence {
    frames: Frames,
    offset: u64,
    buffer: Vec<u8>,
}

impl FrameSequence {
    /// Opens a file, and has `read` take all of its frames.
    ///
    /// # Errors
    /// That of `read`, or if the file is of another kind or a later version, goes on after the frames
    /// that were taken, or is written to meanwhile.
    pub fn read<T, E: From<SceneErrorKind>>(
        source: &ByteSource,
        format: Format,
        read: impl FnOnce(&mut Self) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let frames = Frames::open(source, format)?;
        let mut sequence = Self { frames, offset: HEADER_BYTES, buffer: Vec::new() };
        let value =
            read(&mut sequence).and_then(|value| match sequence.offset == sequence.frames.len {
                true => Ok(value),
                false => Err(SceneErrorKind::corrupt("bytes follow the last frame").into()),
            });
        sequence.frames.unless_overwritten(value)
    }

    /// The version of the format that the file has.
    pub fn version(&self) -> u32 {
        self.frames.version
    }

    /// The contents of the next frame.
    ///
    /// # Errors
    /// If the file ends too soon, or the checksum does not match.
    pub fn next_payload(&mut self) -> Result<&[u8]> {
        let len = self.frames.payload_len(self.offset)?;
        let payload = self.frames.read(self.offset, len, &mut self.buffer)?;
        self.offset += FRAME_HEADER_BYTES + len;
        Ok(payload)
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
