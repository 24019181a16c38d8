//! The container: a header, then frames that each carry their length and a checksum.
#![expect(missing_docs, reason = "the seam is being designed")]

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use twox_hash::XxHash3_64;

use super::Result;
use crate::SceneErrorKind::{self, Foreign, Newer, Overwritten, Truncated};

/// The version of the baked format that this release writes. It reads the earlier ones too.
pub const BAKED_FORMAT_VERSION: u32 = 2;

/// A kind of file, and the version of it that this release writes.
#[derive(Clone, Copy)]
pub struct Format {
    pub magic: &'static [u8; 8],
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

/// Seeded with the frame's offset, so that a frame in the wrong place fails too.
fn checksum(offset: u64, payload: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(offset, payload)
}

/// Where a file's bytes are.
#[derive(Clone)]
pub enum Source {
    Path(PathBuf),
    Memory(Arc<Vec<u8>>),
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Memory(_) => None,
        }
    }
}

/// An open file. It goes on reading the same contents if another is renamed into its place.
pub struct Frames {
    bytes: Bytes,
    len: u64,
    version: u32,
}

enum Bytes {
    /// With the time of its last change before it was opened.
    File(File, Option<SystemTime>),
    Memory(Arc<Vec<u8>>),
}

impl Frames {
    /// Checks the header.
    pub fn open(source: &Source, format: Format) -> Result<Self> {
        let (len, bytes) = match source {
            Source::Memory(bytes) => (bytes.len() as u64, Bytes::Memory(bytes.clone())),
            // Opening a pipe could wait for ever.
            Source::Path(path) if !path.metadata()?.is_file() => return Err(Foreign),
            Source::Path(path) => {
                let file = File::open(path)?;
                let metadata = file.metadata()?;
                (metadata.len(), Bytes::File(file, metadata.modified().ok()))
            }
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
    pub fn file(&self) -> Option<&File> {
        if let Bytes::File(file, _) = &self.bytes { Some(file) } else { None }
    }

    /// What was `read`, unless the file has been written to since it was opened. A checksum covers
    /// only its own frame, so it cannot tell when two versions of a file have been mixed.
    pub fn unless_overwritten<T, E: From<SceneErrorKind>>(
        &self,
        read: std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let Bytes::File(file, modified) = &self.bytes else { return read };
        match file.metadata().map_err(SceneErrorKind::from)? {
            now if (now.len(), now.modified().ok()) == (self.len, *modified) => read,
            _ => Err(Overwritten.into()),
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
            Bytes::File(file, _) => {
                buffer.try_reserve(len.saturating_sub(buffer.len())).map_err(io::Error::from)?;
                buffer.resize(buffer.len().max(len), 0);
                read_at(file, &mut buffer[..len], offset)?;
                Ok(&buffer[..len])
            }
        }
    }
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    use std::io::{Read, Seek, SeekFrom};
    use std::sync::{Mutex, PoisonError};
    // The threads that share a file share its position.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}

/// Reads all of a file's frames in turn.
pub struct FrameSequence {
    pub frames: Frames,
    offset: u64,
    buffer: Vec<u8>,
}

impl FrameSequence {
    pub fn open(source: &Source, format: Format) -> Result<Self> {
        Ok(Self { frames: Frames::open(source, format)?, offset: HEADER_BYTES, buffer: Vec::new() })
    }

    pub fn next_payload(&mut self) -> Result<&[u8]> {
        let len = self.frames.payload_len(self.offset)?;
        let payload = self.frames.read(self.offset, len, &mut self.buffer)?;
        self.offset += FRAME_HEADER_BYTES + len;
        Ok(payload)
    }

    /// Checks that the file ends here.
    pub fn finish(&self) -> Result<()> {
        match self.offset == self.frames.len() {
            true => Ok(()),
            false => Err(SceneErrorKind::corrupt("bytes follow the last frame")),
        }
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
