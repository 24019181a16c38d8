//! What the running program knows about a type or field, beyond its layout.
//!
//! Notes are never encoded, compared or fingerprinted, so changing one changes no stored data. A
//! shape that was read from a file has none.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use crate::encoder::Encoder;
use crate::value::Value;

/// Documentation, limits and hints for a struct, enum, variant or field.
///
/// Editors, scene files and JSON schemas read these. All notes compare equal, because they are no
/// part of a [`Shape`](crate::Shape)'s identity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notes {
    /// The doc comment, or empty text.
    pub docs: &'static str,
    /// What a struct or enum stands for, if tools should treat it specially.
    pub hint: Option<Hint>,
    /// The bounds on each number in a field.
    pub range: Option<NumberRange>,
    /// Whether editors leave a field out.
    pub is_hidden: bool,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) default: Option<FieldDefault>,
    /// A record's first field that is marked `skip` and holds anything.
    pub(crate) skipped: Option<&'static str>,
    /// A record's first field that holds an entity which remapping cannot reach.
    pub(crate) hidden_entity: Option<&'static str>,
}

impl PartialEq for Notes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Notes {}

/// Makes the value that a field gets when data lacks it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FieldDefault {
    /// Encodes the value, and returns whether there is one.
    Encoded(fn(&mut Encoder) -> bool),
    Value(fn() -> Option<Value>),
}

/// What a struct or enum stands for. Set it with `#[describe(hint = Color)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// A colour, as four `f32` fields: linear red, green and blue, and alpha.
    Color,
    /// A rotation, as the four `f32` fields of a quaternion. Editors show three angles in degrees.
    Rotation,
    /// A reference to another object of a scene. A scene file holds the object's name.
    Object,
    /// A reference to an asset or a prefab. A scene file holds its path, and the first field is its
    /// path from the scene's folder.
    File,
    /// An enum whose variants with no fields are built-in meshes. A scene file may name a model's
    /// mesh in place of one.
    Mesh,
    /// An enum that a scene file holds as the data of a variant alone, without the variant's name.
    Untagged,
}

/// Bounds on a number. It displays as words.
///
/// ```
/// let range = dotwork_describe::NumberRange::new(0.0..1.0);
/// assert!(range.contains(0.0) && !range.contains(1.0));
/// assert_eq!(range.to_string(), "at least 0 and less than 1");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumberRange {
    /// The lower bound.
    pub start: Bound<f64>,
    /// The upper bound.
    pub end: Bound<f64>,
}

/// A number type that can bound a [`NumberRange`].
pub trait RangeLimit: fmt::Display {}

macro_rules! range_limits {
    ($($number:ty)*) => {$(impl RangeLimit for $number {})*};
}
range_limits!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

impl NumberRange {
    /// The same bounds as a Rust range of numbers.
    pub fn new<T: RangeLimit>(range: impl RangeBounds<T>) -> Self {
        // A cast would turn 0.1_f32 into a little more than the 0.1 that a person types.
        let widen = |limit: &T| limit.to_string().parse().unwrap_or(f64::NAN);
        Self { start: range.start_bound().map(widen), end: range.end_bound().map(widen) }
    }

    /// Whether a number is within the bounds.
    pub fn contains(&self, number: f64) -> bool {
        (self.start, self.end).contains(&number)
    }

    /// The lower and upper limits, whether or not each is itself allowed.
    pub fn ends(&self) -> [Option<f64>; 2] {
        [self.start, self.end].map(|bound| match bound {
            Bound::Included(end) | Bound::Excluded(end) => Some(end),
            Bound::Unbounded => None,
        })
    }
}

impl fmt::Display for NumberRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = match (self.start, self.end) {
            (Bound::Included(start), Bound::Included(end)) => {
                return write!(f, "from {start} to {end}");
            }
            (Bound::Included(start), _) => Some(format!("at least {start}")),
            (Bound::Excluded(start), _) => Some(format!("more than {start}")),
            (Bound::Unbounded, _) => None,
        };
        let end = match self.end {
            Bound::Included(end) => Some(format!("at most {end}")),
            Bound::Excluded(end) => Some(format!("less than {end}")),
            Bound::Unbounded => None,
        };
        f.write_str(&start.into_iter().chain(end).collect::<Vec<_>>().join(" and "))
    }
}
