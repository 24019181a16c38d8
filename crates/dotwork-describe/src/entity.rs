//! The entity handle.

use std::fmt;

use dotwork_math::RandomKey;

/// A handle to an entity: an index, which is reused, and a generation, which is not.
///
/// It prints as `12v1`. The default is [`Entity::NULL`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Entity {
    index: u32,
    /// At most `MAX_GENERATION`. Entity tables mark their dead slots with the spare bit, so that
    /// no handle can match one.
    generation: u32,
}

impl Entity {
    /// The handle of no entity.
    pub const NULL: Self = Self { index: 0, generation: 0 };

    /// The last generation of an index. Live entities start at 1.
    pub const MAX_GENERATION: u32 = u32::MAX >> 1;

    /// The handle with these parts, as printed. Only the low 31 bits of `generation` count.
    #[inline]
    pub const fn from_parts(index: u32, generation: u32) -> Self {
        Self { index, generation: generation & Self::MAX_GENERATION }
    }

    /// The slot in the world's entity table. No two live entities of a world share one.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// How many entities have had this index, this one included.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation
    }

    /// Both parts in one number.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    /// The handle that [`to_bits`](Self::to_bits) made this number from.
    ///
    /// ```
    /// # use dotwork_describe::Entity;
    /// let entity = Entity::from_parts(12, 3);
    /// assert_eq!(Entity::from_bits(entity.to_bits()), entity);
    /// ```
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self::from_parts(bits as u32, (bits >> 32) as u32)
    }

    /// Whether this is [`Entity::NULL`].
    #[inline]
    pub const fn is_null(self) -> bool {
        self.to_bits() == 0
    }
}

impl RandomKey for Entity {
    #[inline(always)]
    fn to_key(self) -> u64 {
        self.to_bits()
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() {
            f.write_str("null")
        } else {
            write!(f, "{}v{}", self.index, self.generation)
        }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
