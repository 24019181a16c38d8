//! Where a step gets its decisions: from its own few bytes first, and then from a stream that they
//! seed. A fuzzer that changes one byte then changes one step.

use std::ops::Range;

use dotwork_math::Random;

#[derive(Clone, Copy)]
pub struct Choices {
    /// The bytes that are left, the next one lowest.
    given: u64,
    left: u32,
    rest: Random,
}

impl Choices {
    pub fn new(given: u64) -> Self {
        Self { given, left: u64::BITS / 8, rest: Random::new(given, 0, 0) }
    }

    fn byte(&mut self) -> Option<u8> {
        let byte = self.given as u8;
        (self.left, self.given) = (self.left.checked_sub(1)?, self.given >> 8);
        Some(byte)
    }

    pub fn range(&mut self, range: Range<usize>) -> usize {
        match (range.len() <= 256).then(|| self.byte()).flatten() {
            Some(byte) => range.start + usize::from(byte) * range.len() / 256,
            None => self.rest.range(range),
        }
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        (self.range(0..256) as f32) < probability * 256.0
    }

    pub fn bool(&mut self) -> bool {
        self.chance(0.5)
    }

    /// Other choices, which use up none of the given bytes.
    pub fn fork(&mut self) -> Self {
        Self::new(self.rest.u64())
    }
}
