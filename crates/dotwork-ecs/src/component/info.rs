//! The run-time record of a component type, through which storage handles values it cannot name.

use std::alloc::Layout;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;
use std::{fmt, mem, ptr, slice};

use dotwork_describe::{DecodeError, Decoder, Encoder, Entity, Shape, Value};

use super::Component;
use super::builtin::Remnant;
use super::definition::{Definition, TypeOptions};
use super::kind::{is_split, storage_kind_of};
use super::registry::info_of;
use super::tracking::is_tracked;
use super::transposer::Transposer;

/// Where a type's values live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageKind {
    Row,
    Shared,
    Chunk,
}

/// Everything known about one component type. There is one per type and process.
pub struct Info {
    /// A small index. Ids are given in the order of first use, which varies, so nothing may be
    /// ordered by them.
    pub(crate) id: u32,
    pub(crate) layout: Layout,
    pub(crate) kind: StorageKind,
    pub(crate) enableable: bool,
    /// Whether each entity has a change version of its own.
    pub(crate) is_tracked: bool,
    pub(crate) needs_drop: bool,
    pub(crate) is_copy: bool,
    pub(crate) can_clone: bool,
    pub(crate) has_default: bool,
    pub(crate) has_entities: bool,
    pub(crate) is_buffer: bool,
    /// How values get into and out of their columns, if the type is split.
    pub(crate) transposer: Option<&'static Transposer>,
    pub(crate) options: TypeOptions,
    pub(crate) values: Box<dyn Values>,
    pub(crate) type_name: &'static str,
}

/// Operations on values of one type.
///
/// The caller of each unsafe method must pass aligned pointers to `count` values of that type, or
/// to one if there is no count. The values must be initialised, except behind `to`, and nothing
/// else may use those behind a `*mut`.
#[expect(unsafe_code, reason = "declares what its callers and implementations must guarantee")]
pub(crate) trait Values: Send + Sync {
    fn shape(&self) -> Shape;
    /// A field that holds a handle which `map_entities` cannot reach.
    fn hidden_entity_field(&self) -> Option<&str>;
    unsafe fn destroy(&self, values: *mut u8, count: usize);
    /// Panics if the type cannot be cloned.
    unsafe fn clone(&self, from: *const u8, to: *mut u8);
    /// Panics if the type has no default.
    unsafe fn default(&self, to: *mut u8);
    unsafe fn map_entities(&self, values: *mut u8, count: usize, map: &mut EntityMapper<'_>);
    unsafe fn to_trees(&self, values: *const u8, count: usize) -> Result<Vec<Value>, DecodeError>;
    unsafe fn encode(&self, values: *const u8, count: usize, out: &mut Encoder);
    /// Writes all `count` values, or none.
    unsafe fn decode(&self, input: &mut Decoder, to: *mut u8, count: usize) -> Decoded;
    /// The length of a value's encoding, if that is the same for all values.
    fn encoded_size(&self) -> Option<usize>;
    /// Decodes values in place, where each encoding is as long as its value. Returns false if that
    /// is not so or an encoding is invalid. The bytes must be initialised. It drops nothing.
    unsafe fn decode_in_place(&self, values: *mut u8, count: usize) -> bool;
    /// Moves the elements of `from` to the end of `buffer`. Panics if the type is no buffer.
    unsafe fn append(&self, buffer: *mut u8, from: *mut u8);
    /// The length of a buffer, and those of its elements that are in `range`. Panics if the type is
    /// no buffer.
    unsafe fn elements(&self, buffer: *const u8, range: Range<usize>) -> Elements;
    /// The type's own hash. Only shared types have `hash` and `equal`; values of other types are
    /// never equal.
    unsafe fn hash(&self, value: *const u8) -> u64;
    unsafe fn equal(&self, left: *const u8, right: *const u8) -> bool;
}

pub(crate) type Elements = Result<(usize, Vec<Value>), DecodeError>;

type Decoded = Result<(), DecodeError>;

pub(crate) type EntityMapper<'a> = dyn FnMut(Entity) -> Entity + 'a;

#[expect(unsafe_code, reason = "erases the types of values")]
impl<T: Component> Values for Definition<T> {
    fn shape(&self) -> Shape {
        T::shape()
    }

    fn hidden_entity_field(&self) -> Option<&str> {
        fn find(cache: &OnceLock<Option<String>>, shape: fn() -> Shape) -> Option<&str> {
            cache.get_or_init(|| shape().hidden_entity_field()).as_deref()
        }
        find(&self.hidden_entity, T::shape)
    }

    unsafe fn destroy(&self, values: *mut u8, count: usize) {
        // SAFETY: the caller of `destroy` passes `count` initialised `T`s, and gives them up.
        unsafe { ptr::slice_from_raw_parts_mut(values.cast::<T>(), count).drop_in_place() }
    }

    unsafe fn clone(&self, from: *const u8, to: *mut u8) {
        let clone = self.clone.as_ref().expect("callers check that the type can be cloned");
        // SAFETY: the caller of `clone` passes a valid `T` in `from`, and room for one in `to`.
        unsafe { to.cast::<T>().write(clone(&*from.cast())) }
    }

    unsafe fn default(&self, to: *mut u8) {
        let default = self.default.expect("callers check that the type has a default");
        // SAFETY: the caller of `default` passes room for one `T`.
        unsafe { to.cast::<T>().write(default()) }
    }

    unsafe fn map_entities(&self, values: *mut u8, count: usize, map: &mut EntityMapper<'_>) {
        // SAFETY: the caller of `map_entities` passes `count` valid `T`s that nothing else uses.
        for value in unsafe { slice::from_raw_parts_mut(values.cast::<T>(), count) } {
            value.map_entities(map);
        }
    }

    unsafe fn to_trees(&self, values: *const u8, count: usize) -> Result<Vec<Value>, DecodeError> {
        // SAFETY: the caller of `to_trees` passes `count` valid `T`s that nothing is writing.
        Value::of_each(unsafe { slice::from_raw_parts(values.cast::<T>(), count) })
    }

    unsafe fn encode(&self, values: *const u8, count: usize, out: &mut Encoder) {
        // SAFETY: the caller of `encode` passes `count` valid `T`s that nothing is writing.
        out.values(unsafe { slice::from_raw_parts(values.cast::<T>(), count) });
    }

    unsafe fn decode(&self, input: &mut Decoder, to: *mut u8, count: usize) -> Decoded {
        let mut values = input.values::<T>(count)?;
        assert_eq!(values.len(), count);
        // SAFETY: the caller of `decode` passes room for `count` `T`s. The list has that many, and
        // forgets them once they are copied.
        unsafe {
            ptr::copy_nonoverlapping(values.as_ptr(), to.cast(), count);
            values.set_len(0);
        }
        Ok(())
    }

    fn encoded_size(&self) -> Option<usize> {
        T::FIXED_SIZE
    }

    unsafe fn decode_in_place(&self, values: *mut u8, count: usize) -> bool {
        if const { !matches!(T::FIXED_SIZE, Some(size) if size == size_of::<T>()) } {
            return false;
        }
        // For a type that is laid out as it is encoded, and accepts any bits, no code is left.
        for row in 0..count {
            // SAFETY: the caller of `decode_in_place` passes the initialised bytes of `count` `T`s,
            // which nothing else uses. A row's bytes are no longer borrowed when its value is
            // written.
            unsafe {
                let at = values.cast::<T>().add(row);
                let bytes = slice::from_raw_parts(at.cast(), size_of::<T>());
                let Some(value) = T::read_fixed(bytes) else { return false };
                at.write(value);
            }
        }
        true
    }

    unsafe fn append(&self, buffer: *mut u8, from: *mut u8) {
        let append = self.append.expect("callers check that the type is a buffer");
        // SAFETY: the caller of `append` passes two distinct, valid `T`s that nothing else uses.
        unsafe { append(&mut *buffer.cast(), &mut *from.cast()) }
    }

    unsafe fn elements(&self, buffer: *const u8, range: Range<usize>) -> Elements {
        let elements = self.elements.expect("callers check that the type is a buffer");
        // SAFETY: the caller of `elements` passes a valid `T` that nothing is writing.
        elements(unsafe { &*buffer.cast() }, range)
    }

    unsafe fn hash(&self, value: *const u8) -> u64 {
        // SAFETY: the caller of `hash` passes a valid `T` that nothing is writing.
        self.equality.as_ref().map_or(0, |equality| (equality.hash)(unsafe { &*value.cast() }))
    }

    unsafe fn equal(&self, left: *const u8, right: *const u8) -> bool {
        // SAFETY: the caller of `equal` passes two valid `T`s that nothing is writing.
        let (left, right) = unsafe { (&*left.cast(), &*right.cast()) };
        self.equality.as_ref().is_some_and(|equality| (equality.equal)(left, right))
    }
}

impl Info {
    /// Runs the type's own `definition`. The registry fills in the id.
    pub(super) fn new<T: Component>() -> Self {
        let mut definition = T::definition();
        let has_equality = definition.equality.is_some();
        Self {
            id: 0,
            layout: Layout::new::<T>(),
            kind: storage_kind_of::<T>(),
            enableable: T::ENABLEABLE,
            is_tracked: is_tracked::<T>(),
            needs_drop: mem::needs_drop::<T>(),
            is_copy: definition.is_copy || is_split::<T>(),
            can_clone: definition.clone.is_some(),
            has_default: definition.default.is_some(),
            has_entities: T::HAS_ENTITIES,
            is_buffer: definition.append.is_some(),
            transposer: Transposer::of::<T>(),
            options: mem::take(&mut definition.options),
            values: Box::new(definition),
            type_name: std::any::type_name::<T>(),
        }
        .checked(has_equality)
    }

    /// Panics if the definition contradicts the type's kind.
    fn checked(self, has_equality: bool) -> Self {
        let (name, kind) = (self.name(), self.kind);
        assert!(
            (kind == StorageKind::Shared) == has_equality,
            "the component `{name}` must use `Definition::shared` exactly if its kind is shared"
        );
        assert!(
            kind == StorageKind::Row || !self.enableable,
            "the component `{name}` has one value per chunk, so it cannot be enableable"
        );
        let is_ordinary = !(self.options.cleanup || self.options.left_out);
        assert!(
            is_ordinary || !(self.is_links() || self.is_sources()),
            "the component `{name}` is part of a relationship, so it cannot be cleanup or left out"
        );
        assert!(
            kind != StorageKind::Chunk || self.has_default,
            "the chunk component `{name}` needs a default value"
        );
        self
    }

    pub(crate) fn name(&self) -> &str {
        &self.options.name
    }

    /// The bytes that each entity takes.
    pub(crate) fn stride(&self) -> usize {
        if self.kind == StorageKind::Row { self.layout.size() } else { 0 }
    }

    /// Whether only the library may add, remove or list the type.
    pub(crate) fn is_hidden(&self) -> bool {
        self == info_of::<Remnant>()
    }

    pub(crate) fn public(&'static self) -> ComponentType {
        ComponentType(self)
    }
}

impl PartialEq for Info {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Info {}

impl Hash for Info {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// By stable name, so that it is the same in every process. The path and the id only order types
/// with the same name.
impl Ord for Info {
    // A sort would otherwise hold dozens of copies of it.
    #[inline(never)]
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        (self.name(), self.type_name, self.id).cmp(&(other.name(), other.type_name, other.id))
    }
}

impl PartialOrd for Info {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A component type as a value, for code that chooses types at run time.
///
/// It prints as the type's stable name, and sorts by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentType(pub(crate) &'static Info);

impl ComponentType {
    /// The type `T`.
    #[inline]
    pub fn of<T: Component>() -> Self {
        Self(info_of::<T>())
    }

    /// The name in hashes, dumps and files. It does not change when the type changes module.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The Rust path, such as `game::units::Health`, which tells it from types of the same name.
    pub fn path(self) -> &'static str {
        self.0.type_name
    }

    /// Earlier names of the type.
    pub fn aliases(self) -> &'static [&'static str] {
        &self.0.options.aliases
    }

    /// The type's fields.
    pub fn shape(self) -> Shape {
        self.0.values.shape()
    }

    /// The bytes that it takes in a chunk for each entity: none for tags and per-chunk values.
    pub fn bytes_per_entity(self) -> usize {
        self.0.stride()
    }

    /// The bytes of one value, less what it has on the heap.
    pub fn size(self) -> usize {
        self.0.layout.size()
    }

    /// Whether it is a [`Buffer`](crate::Buffer).
    pub fn is_buffer(self) -> bool {
        self.0.is_buffer
    }

    /// Whether its values have a destructor, as those that own heap memory do.
    pub fn needs_drop(self) -> bool {
        self.0.needs_drop
    }

    /// Whether it is a shared component.
    pub fn is_shared(self) -> bool {
        self.0.kind == StorageKind::Shared
    }

    /// Whether it is a chunk component.
    pub fn is_per_chunk(self) -> bool {
        self.0.kind == StorageKind::Chunk
    }

    /// Whether entities have an enabled bit for it.
    pub fn is_enableable(self) -> bool {
        self.0.enableable
    }

    /// Whether its values may refer to entities.
    pub fn has_entities(self) -> bool {
        self.0.has_entities
    }

    /// Whether its derive has `mark = "..."` with this text. A mark means nothing to the ECS: it
    /// lets a layer on top treat some types specially.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(Component)]
    /// #[component(mark = "replicated")]
    /// struct Health(u32);
    ///
    /// assert!(ComponentType::of::<Health>().has_mark("replicated"));
    /// ```
    pub fn has_mark(self, mark: &str) -> bool {
        self.0.options.marks.contains(&mark)
    }

    /// Whether it holds the links of a [`Relationship`](crate::Relationship).
    pub fn is_relationship(self) -> bool {
        self.0.is_links()
    }

    /// Whether it is a relationship's [`Sources`](crate::Sources), which the world makes from the
    /// links.
    pub fn is_reverse_list(self) -> bool {
        self.0.is_sources()
    }

    /// Whether it survives its entity's destruction.
    pub fn is_cleanup(self) -> bool {
        self.0.options.cleanup
    }
}

impl fmt::Display for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
