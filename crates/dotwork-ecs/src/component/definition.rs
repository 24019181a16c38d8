//! What a derive says about a component type.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::mem;
use std::ops::Range;
use std::sync::OnceLock;

use dotwork_describe::Value;

use super::Component;
use super::buffer::{Buffer, BufferElement};
use super::info::{Elements, Info};
use super::registry::info_of;
use super::relation::Role;
use super::required::Required;

/// The most entities that a chunk holds.
pub const CHUNK_ROWS: usize = 512;

/// The most shared types that an archetype has.
pub(crate) const MAX_SHARED: usize = 16;

/// The name and abilities of the component type `T`. `derive(Component)` writes one.
#[must_use]
pub struct Definition<T> {
    pub(super) options: TypeOptions,
    pub(super) clone: Option<Cloner<T>>,
    pub(super) default: Option<fn() -> T>,
    pub(super) is_copy: bool,
    pub(super) append: Option<fn(&mut T, &mut T)>,
    pub(super) elements: Option<fn(&T, Range<usize>) -> Elements>,
    pub(super) equality: Option<Equality<T>>,
    /// The field whose handles cannot be rewritten, if there is one. It is found on first use.
    pub(super) hidden_entity: OnceLock<Option<String>>,
}

type Cloner<T> = Box<dyn Fn(&T) -> T + Send + Sync>;

/// The part of a definition that does not depend on the type.
#[derive(Debug, Default)]
pub(crate) struct TypeOptions {
    pub name: Cow<'static, str>,
    pub aliases: Vec<&'static str>,
    pub cleanup: bool,
    pub chunk_rows: usize,
    /// The types whose write groups it joins. They are looked up lazily, because two types may join
    /// each other's groups.
    pub write_groups: Vec<fn() -> &'static Info>,
    /// The types that it requires. These too are looked up lazily, since they may require it.
    pub required: Vec<fn() -> Required>,
    pub left_out: bool,
    pub role: Role,
    /// Labels that mean nothing to the ECS, for the layers above it.
    pub marks: Vec<&'static str>,
}

/// How equal shared values are found.
#[derive(Debug)]
pub(super) struct Equality<T> {
    pub hash: fn(&T) -> u64,
    pub equal: fn(&T, &T) -> bool,
}

/// Proof that the bytes of a `T` are a copy of it: it is `Copy`, or a [`Fieldless`] constant.
#[derive(Debug)]
pub struct IsCopy<T>(PhantomData<fn(T) -> T>);

impl<T: Copy> IsCopy<T> {
    /// The proof.
    pub const PROOF: Self = Self(PhantomData);
}

/// Proof that a `T` cannot change behind a shared reference, so that a copy of its bytes reads the
/// same as the original.
#[derive(Debug)]
pub struct PlainData<T> {
    /// Whether it wraps one number, or another value that has no padding and no pointer.
    pub(super) is_number: bool,
    of: PhantomData<fn(T) -> T>,
}

impl<T> PlainData<T> {
    /// The proof, if `fields_are_copy`. A type that is `Copy` holds no cell or atomic.
    ///
    /// # Safety
    /// `fields_are_copy` must be false unless every field of `T` is `Copy`. `number_bytes` must be 0,
    /// or the size of a field of the struct `T` that has no padding and no pointer.
    #[expect(unsafe_code, reason = "declares what its callers must guarantee")]
    pub const unsafe fn provided(fields_are_copy: bool, number_bytes: usize) -> Option<Self> {
        let proof = Self { is_number: number_bytes == size_of::<T>(), of: PhantomData };
        if fields_are_copy { Some(proof) } else { None }
    }
}

/// A struct with no fields, whose value can be made at will. Being zero-sized is not enough for
/// that: a zero-sized value may be a token that only its own module may create. A constant proves
/// that anyone can make one.
pub trait Fieldless: Sized {
    /// Its one value.
    const VALUE: Self;
}

impl<T: Fieldless> IsCopy<T> {
    /// The proof, unless the type has bytes or a destructor.
    pub const OF_FIELDLESS: Option<Self> = {
        // Evaluating the constant proves that it does not panic or loop.
        mem::forget(T::VALUE);
        if size_of::<T>() == 0 && !mem::needs_drop::<T>() { Some(Self(PhantomData)) } else { None }
    };
}

/// What a shared component must be.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a shared component, whose values are compared",
    note = "add `#[derive(Clone, Default, PartialEq, Eq, Hash)]` to it, and keep a float as its \
            bits (`f32::to_bits`)"
)]
pub trait SharedValue: Clone + Default + Eq + Hash {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Default + Eq + Hash> SharedValue for T {}

impl<T: 'static> Definition<T> {
    /// A type with a value per entity. `name` identifies it in hashes, dumps and files.
    pub fn plain(name: impl Into<Cow<'static, str>>) -> Self {
        let options = TypeOptions {
            name: name.into(),
            aliases: Vec::new(),
            cleanup: false,
            chunk_rows: CHUNK_ROWS,
            write_groups: Vec::new(),
            required: Vec::new(),
            left_out: false,
            role: Role::None,
            marks: Vec::new(),
        };
        Self {
            options,
            clone: None,
            default: None,
            is_copy: false,
            append: None,
            elements: None,
            equality: None,
            hidden_entity: OnceLock::new(),
        }
    }

    /// A shared type.
    pub fn shared(name: impl Into<Cow<'static, str>>) -> Self
    where
        T: SharedValue,
    {
        // The hash only finds equal values. No order ever comes from it.
        let hash = |value: &T| foldhash::fast::FixedState::default().hash_one(value);
        Self { equality: Some(Equality { hash, equal: T::eq }), ..Self::plain(name) }
            .with_clone(Some(T::clone))
            .with_default(Some(T::default))
    }

    /// Says how to clone a value, if that is possible.
    pub fn with_clone(mut self, clone: Option<fn(&T) -> T>) -> Self {
        if let Some(clone) = clone {
            self.clone = Some(Box::new(clone));
        }
        self
    }

    /// Says that values can be copied as bytes, if they can.
    pub fn with_copy(mut self, proof: Option<IsCopy<T>>) -> Self {
        self.is_copy |= proof.is_some();
        self
    }

    /// Says how to make the default value, if there is one.
    pub fn with_default(mut self, default: Option<fn() -> T>) -> Self {
        self.default = default.or(self.default);
        self
    }

    /// Adds an earlier name, under which stored data is still recognised.
    pub fn alias(mut self, name: &'static str) -> Self {
        self.options.aliases.push(name);
        self
    }

    /// Makes the type survive its entity's destruction.
    pub fn cleanup(mut self) -> Self {
        self.options.cleanup = true;
        self
    }

    /// Lowers the capacity of chunks with this type, to between 1 and 512.
    pub fn chunk_rows(mut self, rows: usize) -> Self {
        self.options.chunk_rows = rows.clamp(1, CHUNK_ROWS);
        self
    }

    /// Adds a label for [`ComponentType::has_mark`](crate::ComponentType::has_mark).
    pub fn mark(mut self, mark: &'static str) -> Self {
        self.options.marks.push(mark);
        self
    }

    /// Joins the write group of `Target`.
    pub fn write_group<Target: Component>(mut self) -> Self {
        self.options.write_groups.push(info_of::<Target>);
        self
    }

    /// Leaves the values out of the state hash and of saves, and lets left-out systems write them.
    pub fn left_out(mut self) -> Self {
        self.options.left_out = true;
        self
    }
}

impl<T: BufferElement> Definition<Buffer<T>> {
    /// A buffer type. It can be cloned if its elements can.
    pub fn buffer(name: impl Into<Cow<'static, str>>, clone: Option<fn(&T) -> T>) -> Self {
        let clone = clone.map(|clone| -> Cloner<Buffer<T>> {
            Box::new(move |buffer| buffer.iter().map(clone).collect())
        });
        let elements: fn(&Buffer<T>, Range<usize>) -> Elements = |buffer, range| {
            let shown = buffer.get(range.start..range.end.min(buffer.len())).unwrap_or_default();
            Ok((buffer.len(), Value::of_each(shown)?))
        };
        Self {
            clone,
            append: Some(Buffer::take_from),
            elements: Some(elements),
            ..Self::plain(name)
        }
        .with_default(Some(Buffer::new))
    }
}
