//! Dynamic buffers: a growable list for each entity.

use std::fmt;
use std::ops::{Deref, DerefMut, RangeBounds};

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};
use smallvec::SmallVec;

use super::definition::Definition;
use super::registry::TypeSlot;
use super::{Component, kind};

/// An element of a [`Buffer`]. Derive it: an implementation by hand is not supported.
///
/// `#[buffer(inline = N)]` sets how many elements fit in the chunk; the default is 128 bytes'
/// worth. The attribute also takes the options of [`Component`], except `shared`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer element",
    note = "add `#[derive(BufferElement)]` to it"
)]
pub trait BufferElement: Describe + Send + Sync {
    /// `[Self; N]`, where `N` elements fit in the chunk.
    #[doc(hidden)]
    type Inline: smallvec::Array<Item = Self> + Send + Sync + 'static;

    /// Whether each entity has an enabled bit for the buffer.
    const ENABLEABLE: bool = false;

    /// Whether changes are tracked by chunk or by entity.
    #[doc(hidden)]
    type Tracking: super::Tracking;

    /// The buffer's name and abilities. Called once per process.
    #[doc(hidden)]
    fn definition() -> Definition<Buffer<Self>>;

    /// A static that caches the buffer's registration. Generic types cannot have one.
    #[doc(hidden)]
    #[inline]
    fn type_slot() -> Option<&'static TypeSlot<Buffer<Self>>> {
        None
    }
}

/// A component that is a list. A short one lives in the chunk, and a longer one on the heap.
///
/// It dereferences to a slice. As with a `Vec`, an index out of range panics.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
/// #[buffer(inline = 2)]
/// struct Item(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Buffer::from([Item(1), Item(2)]));
/// let items = world.get_mut::<Buffer<Item>>(hero)?;
/// items.push(Item(3));
/// assert!(!items.is_inline());
/// assert_eq!(items[..], [Item(1), Item(2), Item(3)]);
/// # Ok::<(), Error>(())
/// ```
pub struct Buffer<T: BufferElement>(SmallVec<T::Inline>);

impl<T: BufferElement> Buffer<T> {
    /// An empty buffer.
    #[inline]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    /// How many elements fit without allocating.
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Whether the elements are in the chunk, and not on the heap.
    pub fn is_inline(&self) -> bool {
        !self.0.spilled()
    }

    /// Makes room for `additional` more elements.
    ///
    /// # Panics
    /// If there is not that much memory.
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        assert!(
            self.0.try_reserve(additional).is_ok(),
            "there is not enough memory for {additional} more elements in a buffer of {} `{}`",
            self.len(),
            T::stable_name()
        );
    }

    /// Frees spare memory, and brings the elements back into the chunk if they fit.
    pub fn trim(&mut self) {
        self.0.shrink_to_fit();
    }

    /// Appends an element.
    #[inline]
    pub fn push(&mut self, element: T) {
        self.0.push(element);
    }

    /// Takes the last element.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Inserts an element before `index`, keeping the order.
    ///
    /// # Panics
    /// If `index` is past the end.
    #[track_caller]
    pub fn insert(&mut self, index: usize, element: T) {
        self.check(index..index);
        self.0.insert(index, element);
    }

    /// Takes an element out, keeping the order.
    ///
    /// # Panics
    /// If there is no such element.
    #[track_caller]
    pub fn remove(&mut self, index: usize) -> T {
        self.check(index..=index);
        self.0.remove(index)
    }

    /// Takes an element out, and puts the last one in its place.
    ///
    /// # Panics
    /// If there is no such element.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        self.check(index..=index);
        self.0.swap_remove(index)
    }

    /// Drops a range of elements, keeping the order.
    ///
    /// # Panics
    /// If the range is not within the buffer.
    #[track_caller]
    pub fn remove_range(&mut self, range: impl RangeBounds<usize>) {
        let range = self.check(range);
        self.0.drain(range);
    }

    /// Drops a range of elements, and fills the gap with the last ones, in their order.
    ///
    /// # Panics
    /// If the range is not within the buffer.
    #[track_caller]
    pub fn swap_remove_range(&mut self, range: impl RangeBounds<usize>) {
        let (range, len) = (self.check(range), self.len());
        let moved = range.len().min(len - range.end);
        let (front, back) = self.split_at_mut(len - moved);
        front[range.start..range.start + moved].swap_with_slice(back);
        self.truncate(len - range.len());
    }

    /// Keeps only the elements that `keep` accepts, in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0.retain(|element| keep(element));
    }

    /// Drops all but the first `len` elements. They stay where they are in memory.
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// Drops all elements, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Changes the length, filling with clones of `element`.
    ///
    /// # Panics
    /// If there is not that much memory.
    #[track_caller]
    pub fn resize(&mut self, len: usize, element: T)
    where
        T: Clone,
    {
        self.reserve(len.saturating_sub(self.len()));
        self.0.resize(len, element);
    }

    pub(super) fn take_from(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    #[track_caller]
    fn check(&self, range: impl RangeBounds<usize>) -> std::ops::Range<usize> {
        use std::ops::Bound::{Excluded, Included, Unbounded};
        let start = match range.start_bound() {
            Included(&start) => start,
            Excluded(&start) => start.saturating_add(1),
            Unbounded => 0,
        };
        let end = match range.end_bound() {
            Included(&end) => end.saturating_add(1),
            Excluded(&end) => end,
            Unbounded => self.len(),
        };
        assert!(
            start <= end && end <= self.len(),
            "{start}..{end} is out of range for a buffer of {} `{}`",
            self.len(),
            T::stable_name()
        );
        start..end
    }
}

impl<T: BufferElement> Component for Buffer<T> {
    type Kind = kind::Plain;
    type Tracking = T::Tracking;
    const ENABLEABLE: bool = T::ENABLEABLE;

    fn definition() -> Definition<Self> {
        T::definition()
    }

    #[inline]
    fn type_slot() -> Option<&'static TypeSlot<Self>> {
        T::type_slot()
    }
}

/// The same as a `Vec<T>`, so that the inline capacity is no part of stored data.
impl<T: BufferElement> Describe for Buffer<T> {
    const HAS_ENTITIES: bool = T::HAS_ENTITIES;
    const HAS_ENTITIES_1: bool = T::HAS_ENTITIES_1;
    const HAS_ENTITIES_2: bool = T::HAS_ENTITIES_2;
    const HAS_ENTITIES_3: bool = T::HAS_ENTITIES_3;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Vec::<T>::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        out.list::<T>(&[self]);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        Vec::<T>::decode(input).map(Self::from_iter)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.iter_mut().for_each(|element| element.map_entities(map));
    }
}

impl<T: BufferElement> Default for Buffer<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: BufferElement + Clone> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        self.iter().cloned().collect()
    }
}

impl<T: BufferElement + PartialEq> PartialEq for Buffer<T> {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl<T: BufferElement + Eq> Eq for Buffer<T> {}

impl<T: BufferElement + fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

impl<T: BufferElement> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: BufferElement> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: BufferElement> Extend<T> for Buffer<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, elements: I) {
        self.0.extend(elements);
    }
}

impl<T: BufferElement> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self(elements.into_iter().collect())
    }
}

impl<T: BufferElement, const N: usize> From<[T; N]> for Buffer<T> {
    fn from(elements: [T; N]) -> Self {
        elements.into_iter().collect()
    }
}

impl<'a, T: BufferElement> IntoIterator for &'a Buffer<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: BufferElement> IntoIterator for &'a mut Buffer<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
