//! Reading a blob by its stored [`BlobType`], when the program no longer has its Rust type.
//!
//! The result is the value's ordinary encoding, which is then migrated like that of a component.
//! This file follows the format of rkyv 0.8, in which all types are `repr(C)` or `repr(u8)` and a link
//! is an `i32` offset from its own position. Both the type and the block may be corrupt.

use std::collections::BTreeSet;
use std::mem;

use dotwork_describe::{Describe, Encoder, Shape};

use super::layout::{BlobType, Layout, RecordLayout, VariantLayout};
use crate::error::quoted;

/// How deep the walk may go, so that it cannot overflow the stack.
const MAX_LEVELS: u32 = 512;
/// A part that several links share is written out for each. This limits how far that may expand a
/// blob, as a multiple of its size, with at least `LEAST_BUDGET` for a small one.
const MAX_GROWTH: usize = 256;
const LEAST_BUDGET: usize = 1 << 20;
/// How many entries a node of a B-tree has room for.
const NODE_ENTRIES: usize = 5;
/// The offset of a link that leads nowhere.
const NO_LINK: i32 = 1;

const MISMATCH: &str = "its bytes do not match its type";

/// An error is the reason as text.
type Result<T = ()> = std::result::Result<T, String>;

/// The encoding of the value in `block`, and the paths of the skipped fields that it leaves out.
pub(crate) fn transcode(of: &BlobType, block: &[u8]) -> Result<(Vec<u8>, BTreeSet<String>)> {
    if let Some(name) = opaque_part(&of.shape) {
        return Err(format!("it cannot be migrated, since {} has no description", quoted(name)));
    }
    let mut reader = Reader {
        records: &of.records,
        extents: vec![None; of.records.len()],
        block,
        unread: block.to_vec(),
        out: Encoder::new(),
        skipped: BTreeSet::new(),
        budget: block.len().saturating_mul(MAX_GROWTH).max(LEAST_BUDGET),
        level: 0,
    };
    let size = reader.extent(&of.root)?.size;
    let root = block.len().checked_sub(size).ok_or(MISMATCH)?;
    reader.mark_read(root, size)?;
    reader.value(&of.root, root)?;
    // Padding is zero. Any other byte that is left was the target of a link that the type lacks.
    if reader.unread.iter().any(|&byte| byte != 0) {
        return Err(MISMATCH.into());
    }
    Ok((reader.out.finish().map_err(|error| error.to_string())?, reader.skipped))
}

/// A type that the shape says nothing about, although the block stores it.
fn opaque_part(shape: &Shape) -> Option<&str> {
    match shape {
        Shape::Opaque(name) => Some(name),
        _ => shape.parts().find_map(opaque_part),
    }
}

/// The size and alignment of a type, or of the start of a `repr(C)` struct.
#[derive(Clone, Copy)]
struct Extent {
    size: usize,
    align: usize,
}

impl Extent {
    const EMPTY: Self = Self { size: 0, align: 1 };
    const TAG: Self = Self { size: 1, align: 1 };
    const LINK: Self = Self { size: 4, align: 4 };

    /// Appends a field, and returns its offset.
    fn push(&mut self, field: Self) -> usize {
        let offset = self.size.checked_next_multiple_of(field.align).unwrap_or(usize::MAX);
        *self =
            Self { size: offset.saturating_add(field.size), align: self.align.max(field.align) };
        offset
    }

    /// The same with the padding at its end.
    fn padded(mut self) -> Self {
        self.push(Self { size: 0, ..self });
        self
    }

    fn times(self, count: usize) -> Self {
        Self { size: self.size.saturating_mul(count), ..self }
    }
}

struct Reader<'a> {
    records: &'a [RecordLayout],
    /// The extents of the records that have been measured.
    extents: Vec<Option<Extent>>,
    block: &'a [u8],
    /// A copy of the block, with zeros over each part that has been reached.
    unread: Vec<u8>,
    out: Encoder,
    skipped: BTreeSet<String>,
    /// How many more steps and bytes the walk may take.
    budget: usize,
    level: u32,
}

impl<'a> Reader<'a> {
    fn spend(&mut self, cost: usize) -> Result {
        let too_much = || format!("it would grow over {MAX_GROWTH} times without its shared parts");
        self.budget = self.budget.checked_sub(cost).ok_or_else(too_much)?;
        Ok(())
    }

    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.level >= MAX_LEVELS {
            return Err("it is nested too deeply".into());
        }
        self.spend(1)?;
        self.level += 1;
        let result = step(self);
        self.level -= 1;
        result
    }

    fn bytes(&self, at: usize, len: usize) -> Result<&'a [u8]> {
        Ok(self.block.get(at..at.saturating_add(len)).ok_or(MISMATCH)?)
    }

    fn word(&self, at: usize) -> Result<u32> {
        Ok(u32::from_le_bytes(*self.bytes(at, 4)?.first_chunk().ok_or(MISMATCH)?))
    }

    /// Checks that a range lies in the block. Offsets within it cannot overflow from then on.
    fn mark_read(&mut self, at: usize, len: usize) -> Result {
        self.spend(self.bytes(at, len)?.len())?;
        self.unread[at..at + len].fill(0);
        Ok(())
    }

    /// The position that the link at `at` leads to.
    fn target(&self, at: usize) -> Result<usize> {
        Ok(at.checked_add_signed(self.word(at)?.cast_signed() as isize).ok_or(MISMATCH)?)
    }

    fn record(&self, index: u32) -> Result<&'a RecordLayout> {
        Ok(self.records.get(index as usize).ok_or(MISMATCH)?)
    }

    fn extent(&mut self, layout: &Layout) -> Result<Extent> {
        self.nested(|reader| match layout {
            Layout::Primitive(of) => Ok(Extent { size: of.size(), align: of.size() }),
            Layout::Link { .. } => Ok(Extent::LINK),
            Layout::String | Layout::Slice { .. } | Layout::BTree(..) => Ok(Extent::LINK.times(2)),
            Layout::Option(inner) => reader.extent_after(Extent::TAG, [&**inner]),
            Layout::Array(element, len) => Ok(reader.extent(element)?.times(*len as usize)),
            Layout::Tuple(parts) => reader.extent_after(Extent::EMPTY, parts),
            &Layout::Record(index) => reader.record_extent(index),
            Layout::Foreign(name, _) => {
                Err(format!("only rkyv knows how {} is stored", quoted(name)))
            }
        })
    }

    fn extent_after<'l>(
        &mut self,
        mut whole: Extent,
        fields: impl IntoIterator<Item = &'l Layout>,
    ) -> Result<Extent> {
        for field in fields {
            whole.push(self.extent(field)?);
        }
        Ok(whole.padded())
    }

    fn record_extent(&mut self, index: u32) -> Result<Extent> {
        let (record, mut whole) = (self.record(index)?, Extent::EMPTY);
        if let Some(known) = self.extents[index as usize] {
            return Ok(known);
        }
        let start = if record.is_enum { Extent::TAG } else { Extent::EMPTY };
        for variant in &record.variants {
            let own = self.extent_after(start, variant.fields.iter().map(|field| &field.1))?;
            whole = Extent { size: whole.size.max(own.size), align: whole.align.max(own.align) };
        }
        Ok(*self.extents[index as usize].insert(whole.padded()))
    }

    /// Encodes the value at `at`, which lies in a range that has been marked as read.
    fn value(&mut self, layout: &Layout, at: usize) -> Result {
        self.nested(|reader| match layout {
            Layout::Primitive(of) => reader.copy(at, of.size()),
            Layout::String => reader.string(at),
            Layout::Option(inner) => reader.option(inner, at),
            Layout::Array(element, len) => reader.elements(element, at, *len as usize, false),
            Layout::Tuple(parts) => {
                let mut whole = Extent::EMPTY;
                parts.iter().try_for_each(|part| reader.field(part, at, &mut whole))
            }
            Layout::Link { target, .. } => reader.linked(target, at, 1, false),
            Layout::Slice { element, .. } => {
                let len = reader.length(at + 4)?;
                reader.linked(element, at, len, true)
            }
            Layout::BTree(key, value) => match reader.length(at + 4)? {
                0 => Ok(()),
                len if reader.node([key, value], at)? == len => Ok(()),
                _ => Err(MISMATCH.into()),
            },
            &Layout::Record(index) => reader.variant(reader.record(index)?, at),
            Layout::Foreign(..) => Err(MISMATCH.into()),
        })
    }

    fn copy(&mut self, at: usize, len: usize) -> Result {
        self.bytes(at, len).map(|bytes| self.out.write(bytes))
    }

    /// Reads and encodes the length of a collection.
    fn length(&mut self, at: usize) -> Result<usize> {
        self.word(at).map(|len| len as usize).inspect(|len| len.encode(&mut self.out))
    }

    /// Encodes the next field of the struct at `at`, of which `whole` has been read.
    fn field(&mut self, layout: &Layout, at: usize, whole: &mut Extent) -> Result {
        let offset = whole.push(self.extent(layout)?);
        self.value(layout, at + offset)
    }

    /// Short text lies in place, filled up with `0xFF`. Otherwise the first byte has the top bits
    /// `10` in the middle of the length, and an offset from that byte follows.
    fn string(&mut self, at: usize) -> Result {
        let (inline, head) = (self.bytes(at, 8)?, self.word(at)?);
        let (start, len) = match head & 0xc0 {
            0x80 => {
                let start = self.target(at + 4)?.checked_sub(4).ok_or(MISMATCH)?;
                (start, (head & 0x3f | (head & !0xff) >> 2) as usize)
            }
            _ => (at, inline.iter().position(|&byte| byte == 0xff).unwrap_or(8)),
        };
        len.encode(&mut self.out);
        self.mark_read(start, len)?;
        self.copy(start, len)
    }

    fn option(&mut self, inner: &Layout, at: usize) -> Result {
        self.copy(at, 1)?;
        match self.bytes(at, 1)? {
            [0] => Ok(()),
            _ => self.field(inner, at, &mut { Extent::TAG }),
        }
    }

    /// Encodes `count` values that the link at `at` leads to.
    fn linked(&mut self, element: &Layout, at: usize, count: usize, is_list: bool) -> Result {
        let (start, size) = (self.target(at)?, self.extent(element)?.times(count).size);
        self.mark_read(start, size)?;
        self.elements(element, start, count, is_list)
    }

    fn elements(&mut self, element: &Layout, at: usize, count: usize, is_list: bool) -> Result {
        let size = self.extent(element)?.size;
        if size > 0 && is_plain(element) {
            return self.copy(at, count * size);
        }
        (0..count).try_for_each(|index| {
            let start = self.out.position();
            self.value(element, at + index * size)?;
            if is_list {
                self.end_element(start);
            }
            Ok(())
        })
    }

    /// An element of a collection is encoded as a zero byte if it would be empty.
    fn end_element(&mut self, start: usize) {
        if self.out.position() == start {
            self.out.write(&[0]);
        }
    }

    /// Encodes the entries under the link to a B-tree's node at `link`, and counts them.
    ///
    /// A node is a tag, the keys and the values. A leaf ends with its length, and an inner node,
    /// which is full, with a link before each entry and one after the last.
    fn node(&mut self, [key, value]: [&Layout; 2], link: usize) -> Result<usize> {
        if self.word(link)?.cast_signed() == NO_LINK {
            return Ok(0);
        }
        let (at, mut whole) = (self.target(link)?, Extent::TAG);
        let extents = [self.extent(key)?, self.extent(value)?];
        let offsets = extents.map(|part| whole.push(part.times(NODE_ENTRIES)));
        let (is_leaf, mut whole) = (self.bytes(at, 1)? == [0], whole.padded());
        let tail = whole.push(Extent::LINK.times(if is_leaf { 1 } else { NODE_ENTRIES + 1 }));
        self.mark_read(at, whole.size)?;
        let len = if is_leaf { self.word(at + tail)? as usize } else { NODE_ENTRIES };
        let mut count = len;
        for index in 0..=len.min(NODE_ENTRIES) {
            if !is_leaf {
                let link = at + tail + index * Extent::LINK.size;
                count = count.saturating_add(self.nested(|it| it.node([key, value], link))?);
            }
            if index < len {
                let start = self.out.position();
                self.value(key, at + offsets[0] + index * extents[0].size)?;
                self.value(value, at + offsets[1] + index * extents[1].size)?;
                self.end_element(start);
            }
        }
        Ok(count)
    }

    fn variant(&mut self, record: &RecordLayout, at: usize) -> Result {
        let (mut index, mut whole) = (0, Extent::EMPTY);
        if record.is_enum {
            let tag = self.bytes(at, 1)?[0];
            let is_stored = |variant: &VariantLayout| variant.discriminant == tag;
            index = record.variants.iter().position(is_stored).ok_or(MISMATCH)?;
            self.out.variant(index as u32, record.variants.len());
            whole = Extent::TAG;
        }
        for (skipped, layout) in &record.variants.get(index).ok_or(MISMATCH)?.fields {
            let Some(name) = skipped else {
                self.field(layout, at, &mut whole)?;
                continue;
            };
            let kept = mem::take(&mut self.out);
            self.field(layout, at, &mut whole)?;
            if mem::replace(&mut self.out, kept).position() > 0 {
                self.skipped.insert(format!("{}.{name}", record.name));
            }
        }
        Ok(())
    }
}

/// Whether a value is encoded exactly as it is stored.
fn is_plain(layout: &Layout) -> bool {
    match layout {
        Layout::Array(element, _) => is_plain(element),
        other => matches!(other, Layout::Primitive(_)),
    }
}
