//! Handles for entities that a command will create.
//!
//! A placeholder is a 62-bit number in a handle whose index no real entity has. From the top, the
//! number holds its buffer's tag, the section of the buffer, and 32 bits that a job divides
//! between its part and a count within that part. None of these depends on the thread count.

use std::ops::Range;

use dotwork_describe::Entity;

use crate::component::{MAX_ENTITIES, is_placeholder};

const SECTION_BITS: u32 = 12;
const TAG_BITS: u32 = 18;
pub(super) const MAX_SECTIONS: usize = 1 << SECTION_BITS;

#[inline]
pub(crate) fn placeholder_of(number: u64) -> Entity {
    Entity::from_parts(number as u32 | MAX_ENTITIES, (number >> 31) as u32)
}

#[inline]
fn number(placeholder: Entity) -> u64 {
    u64::from(placeholder.generation()) << 31 | u64::from(placeholder.index() - MAX_ENTITIES)
}

/// The placeholder that a writer gives `steps` after this one.
pub(super) fn placeholder_after(placeholder: Entity, steps: u32) -> Entity {
    placeholder_of(number(placeholder) + u64::from(steps))
}

/// Tells one buffer's placeholders from those of the 131,071 buffers before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag(u64);

impl Tag {
    /// Worlds count their own buffers, so that the placeholders which systems see are repeatable.
    pub fn new(count: u64, is_of_world: bool) -> Self {
        Self((count << 1 | u64::from(is_of_world)) % (1 << TAG_BITS))
    }

    /// The numbers of one section's placeholders.
    pub fn section(self, section: usize) -> Range<u64> {
        // Past the last section, commands that create nothing can still be recorded.
        let start = (self.0 << SECTION_BITS | section as u64) << 32;
        if section < MAX_SECTIONS { start..start + (1 << 32) } else { 0..0 }
    }
}

/// The range of `numbers` that goes to one of a job's parts.
pub(super) fn share(numbers: &Range<u64>, part: usize, parts: usize) -> Range<u64> {
    let each = (numbers.end - numbers.start) / parts as u64;
    let start = numbers.start + each * part as u64;
    start..start + each
}

/// The entity behind each placeholder of a playback.
#[derive(Debug, Default)]
pub(crate) struct Created {
    /// Numbers that were handed out, in ascending order, each with its place in `entities`.
    spans: Vec<(Range<u64>, usize)>,
    /// The index of the span that was last recorded in, which is nearly always the next one needed.
    recent: usize,
    /// Null until the entity is created.
    entities: Vec<Entity>,
}

impl Created {
    pub fn reset(&mut self, handed_out: impl Iterator<Item = Range<u64>>) {
        let mut total = 0;
        self.spans.clear();
        for numbers in handed_out.filter(|numbers| !numbers.is_empty()) {
            let count = (numbers.end - numbers.start) as usize;
            self.spans.push((numbers, total));
            total += count;
        }
        self.spans.sort_unstable_by_key(|span| span.0.start);
        self.entities.clear();
        self.entities.resize(total, Entity::NULL);
    }

    /// The index of a placeholder's span, and its place in `entities`.
    #[inline]
    fn slot(&self, placeholder: Entity) -> Option<(usize, usize)> {
        let number = number(placeholder);
        let span = match self.spans.get(self.recent) {
            Some(recent) if recent.0.contains(&number) => self.recent,
            _ => self.spans.partition_point(|span| span.0.end <= number),
        };
        let (numbers, first) = self.spans.get(span)?;
        Some((span, first + number.checked_sub(numbers.start)? as usize))
    }

    /// The entity that a handle stands for, which for a real one is itself.
    #[inline]
    pub fn resolve(&self, entity: Entity) -> Option<Entity> {
        if !is_placeholder(entity) {
            return Some(entity);
        }
        Some(self.entities[self.slot(entity)?.1]).filter(|entity| !entity.is_null())
    }

    /// Notes the entities of consecutive placeholders of one writer.
    #[inline]
    pub fn record(&mut self, first: Entity, entities: &[Entity]) {
        let (span, slot) = self.slot(first).expect("the buffer handed out this placeholder");
        self.recent = span;
        self.entities[slot..slot + entities.len()].copy_from_slice(entities);
    }
}
