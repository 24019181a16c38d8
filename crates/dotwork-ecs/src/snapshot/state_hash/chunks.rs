//! The hashes of chunks and their columns.
//!
//! Each is kept with the stamp that its data had. Stamps are never reused, not even by a restore or
//! by another world, so an equal stamp means equal data.

use std::mem;
use std::sync::Mutex;

use dotwork_describe::{Digest, Digester, Encoder};
use dotwork_jobs::Pool;
use smallvec::SmallVec;

use super::opaque;
use super::shared::SharedHashes;
use crate::error::Error;
use crate::storage::{Chunk, ChunkId, Column, Stamps, Storage};

/// About how many bytes are worth giving to another thread.
const BATCH_BYTES: usize = if cfg!(miri) { 1024 } else { 128 * 1024 };

#[derive(Default)]
pub(super) struct ChunkHashes {
    /// By chunk id.
    chunks: Vec<ChunkHash>,
    shared: SharedHashes,
}

#[derive(Default)]
struct ChunkHash {
    hash: u64,
    /// The handles, with the chunk's row stamp.
    rows: Part,
    /// The values of each column that is not left out, with its write stamp.
    columns: SmallVec<[Part; 4]>,
}

#[derive(Clone, Copy, Default)]
struct Part {
    /// It is 0, which no stamp is, if the hash must not be reused.
    stamp: u64,
    /// `None` until the data with that stamp has been read.
    hash: Option<u64>,
}

impl Part {
    /// Forgets the hash if it is of data with another stamp, and says whether it did.
    #[inline]
    fn expire(&mut self, stamp: u64) -> bool {
        let is_stale = self.stamp != stamp;
        if is_stale {
            *self = Self { stamp, hash: None };
        }
        is_stale
    }

    fn set(&mut self, digest: Digest) {
        self.hash = Some(digest.hash);
        if digest.has_interior_mutability {
            self.stamp = 0;
        }
    }
}

/// A chunk that has changed, with its hashes, which are out of the table meanwhile.
struct Stale<'a> {
    id: ChunkId,
    chunk: &'a Chunk,
    hashes: ChunkHash,
    /// Its place in the order of all chunks.
    position: usize,
}

fn hashed_columns(chunk: &Chunk) -> impl Iterator<Item = &Column> {
    chunk.columns.iter().filter(|column| !column.info.options.left_out)
}

impl ChunkHashes {
    /// The hash of all chunks, in order. No job may be running. After an error or a panic, `self`
    /// must not be used again.
    pub fn update(
        &mut self,
        storage: &Storage,
        pool: &Pool,
        digester: &mut Digester,
    ) -> Result<u64, Error> {
        self.shared.prune();
        let (mut hashes, mut stale, mut bytes) = (Vec::new(), Vec::new(), 0);
        let stamps = &mut Stamps::many();
        for archetype in storage.occupied_archetypes() {
            hashes.reserve(archetype.chunks.len());
            for &id in &archetype.chunks {
                let (chunk, slot) = (storage.chunk(id), id.0 as usize);
                if self.chunks.len() <= slot {
                    self.chunks.resize_with(slot + 1, ChunkHash::default);
                }
                let known = &mut self.chunks[slot];
                let position = hashes.len();
                hashes.push(known.hash);
                if let Some(to_read) = known.expire(chunk, stamps) {
                    known.hash_shared_values(chunk, &mut self.shared, digester)?;
                    stale.push(Stale { id, chunk, hashes: mem::take(known), position });
                    bytes += to_read;
                }
            }
        }
        hash_in_parallel(&mut stale, bytes, pool, digester)?;
        for chunk in stale {
            hashes[chunk.position] = chunk.hashes.hash;
            self.chunks[chunk.id.0 as usize] = chunk.hashes;
        }
        Ok(hash_numbers(digester, |out| out.values(&hashes)))
    }
}

/// `bytes` is about how much there is to read. The error is that of the first chunk that has one.
fn hash_in_parallel(
    stale: &mut [Stale],
    bytes: usize,
    pool: &Pool,
    digester: &mut Digester,
) -> Result<(), Error> {
    let hash_all = |batch: &mut [Stale], digester: &mut Digester| {
        batch.iter_mut().try_for_each(|it| it.hashes.hash_the_rest(it.chunk, digester))
    };
    let count = (bytes / BATCH_BYTES).min(stale.len());
    if count < 2 || pool.threads() == 1 {
        return hash_all(stale, digester);
    }
    let batches = stale.chunks_mut(stale.len() / count);
    let batches = Vec::from_iter(batches.map(|batch| Mutex::new((batch, Ok(())))));
    let simd = pool.simd();
    const ONE_USER: &str = "only one thread locks a batch, and only once";
    pool.scope(|scope| {
        let job = scope.job().label("state hash").indices(batches.len()).batch(1);
        job.schedule_parallel(|index, ()| {
            let (batch, result) = &mut *batches[index].lock().expect(ONE_USER);
            *result = hash_all(batch, &mut Digester::new(simd));
        });
    });
    batches.into_iter().try_for_each(|batch| batch.into_inner().expect(ONE_USER).1)
}

impl ChunkHash {
    /// Forgets the parts that have changed. If there are any, it returns about how many bytes they
    /// have.
    #[inline]
    fn expire(&mut self, chunk: &Chunk, stamps: &mut Stamps) -> Option<usize> {
        let mut bytes = None;
        if self.rows.expire(chunk.row_stamp(stamps)) {
            self.columns.clear();
            self.columns.resize(hashed_columns(chunk).count(), Part::default());
            bytes = Some(size_of_val(chunk.entities()));
        }
        for (part, column) in self.columns.iter_mut().zip(hashed_columns(chunk)) {
            if part.expire(column.write_stamp(stamps)) {
                *bytes.get_or_insert(0) += column.info.stride() * chunk.len();
            }
        }
        bytes
    }

    fn hash_shared_values(
        &mut self,
        chunk: &Chunk,
        known: &mut SharedHashes,
        digester: &mut Digester,
    ) -> Result<(), Error> {
        for (part, column) in self.columns.iter_mut().zip(hashed_columns(chunk)) {
            if let (None, Some(value)) = (part.hash, &column.shared) {
                part.set(known.digest(value, digester)?);
            }
        }
        Ok(())
    }

    /// Hashes the parts that have no hash, and then all parts together.
    fn hash_the_rest(&mut self, chunk: &Chunk, digester: &mut Digester) -> Result<(), Error> {
        if self.rows.hash.is_none() {
            self.rows.hash = Some(hash_numbers(digester, |out| out.values(chunk.entities())));
        }
        for (part, column) in self.columns.iter_mut().zip(hashed_columns(chunk)) {
            if part.hash.is_none() {
                let digest = digester.digest(|out| encode_column(column, chunk.len(), out));
                part.set(digest.map_err(|field| opaque(column.info, &field))?);
            }
        }
        self.hash = hash_numbers(digester, |out| {
            out.value(&self.rows.hash);
            for (part, column) in self.columns.iter().zip(hashed_columns(chunk)) {
                let name = column.info.name();
                out.value(&(name.len() as u32, part.hash));
                out.write(name.as_bytes());
                if let Some(disabled) = &column.disabled {
                    out.value(disabled.load().as_words());
                }
            }
        });
        Ok(())
    }
}

fn hash_numbers(digester: &mut Digester, write: impl FnOnce(&mut Encoder)) -> u64 {
    digester.digest(write).expect("numbers have a description").hash
}

/// Encodes the values that a column owns, in a chunk of `len` entities.
#[expect(unsafe_code, reason = "reads raw columns")]
fn encode_column(column: &Column, len: usize, out: &mut Encoder) {
    let count = column.owned(len);
    // SAFETY: the column owns this many values, which any thread may read, since components are
    // `Sync`. The callers of `ChunkHashes::update` have completed the world's jobs, and keep the
    // world borrowed on its own thread until the hash is done.
    unsafe { column.lend(0..count, |values| column.info.values.encode(values, count, out)) };
}
