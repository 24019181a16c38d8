//! Sets of components that are added or removed together.

use std::any::TypeId;
use std::mem::{MaybeUninit, offset_of};
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::component::{
    Component, ComponentType, Info, Required, StorageKind, info_of, is_tracked, kind,
};
use crate::error::Error;
use crate::util::{HashMap, for_tuples};

/// A component, a tuple of bundles, or a struct of them with this derive. As a type argument it also
/// serves as a list of types.
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Hostile;
/// #[derive(Bundle)]
/// struct Orc {
///     health: Health,
///     hostile: Hostile,
/// }
///
/// let mut world = World::new();
/// let orc = world.spawn(Orc { health: Health(9), hostile: Hostile });
/// assert_eq!(world.get::<Health>(orc)?.0, 9);
/// world.remove::<Orc>(orc);
/// assert!(!world.has::<Hostile>(orc));
/// # Ok::<(), Error>(())
/// ```
///
/// # Safety
/// Only this crate and its derive implement it: `visit_parts` must show each component that the value owns
/// once, at an aligned offset, and the value must own nothing else.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "add `#[derive(Component)]` to each type, or `#[derive(Bundle)]` to a struct of components"
)]
#[expect(unsafe_code, reason = "declares what its callers and implementations must guarantee")]
pub unsafe trait Bundle: Send + Sync + Sized + 'static {
    /// Whether any of the components is enableable. It only guides the choice of a loop.
    #[doc(hidden)]
    const HAS_ENABLEABLE: bool;

    /// Whether any of the components is tracked by entity. It too only guides the choice of a loop.
    #[doc(hidden)]
    const HAS_TRACKED: bool;

    #[doc(hidden)]
    fn visit_parts(offset: usize, visitor: &mut impl PartVisitor);
}

/// Is called for each component of a bundle, with its type.
pub trait PartVisitor {
    /// Is called for a component that lies `offset` bytes into the bundle.
    fn part<T: Component>(&mut self, offset: usize);
}

#[expect(unsafe_code, reason = "implements an unsafe trait")]
// SAFETY: a component owns exactly one component, itself, at the offset 0.
unsafe impl<T: Component> Bundle for T {
    const HAS_ENABLEABLE: bool = T::ENABLEABLE;
    const HAS_TRACKED: bool = is_tracked::<T>();

    #[inline(always)]
    fn visit_parts(offset: usize, visitor: &mut impl PartVisitor) {
        visitor.part::<T>(offset);
    }
}

macro_rules! tuple_bundle {
    ($($name:ident $index:tt)*) => {
        #[expect(unsafe_code, reason = "implements an unsafe trait")]
        // SAFETY: `visit` passes each member its own offset once, and each member is a `Bundle`.
        unsafe impl<$($name: Bundle),*> Bundle for ($($name,)*) {
            const HAS_ENABLEABLE: bool = false $(|| $name::HAS_ENABLEABLE)*;
            const HAS_TRACKED: bool = false $(|| $name::HAS_TRACKED)*;

            #[inline(always)]
            fn visit_parts(_offset: usize, _visitor: &mut impl PartVisitor) {
                $($name::visit_parts(_offset + offset_of!(Self, $index), _visitor);)*
            }
        }
    };
}
for_tuples!(tuple_bundle);

/// One component of a bundle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub info: &'static Info,
    pub offset: usize,
    /// Its column in the archetype that has exactly the bundle's types and the `required` ones.
    pub column: usize,
}

impl PartVisitor for Vec<Part> {
    fn part<T: Component>(&mut self, offset: usize) {
        self.push(Part { info: info_of::<T>(), offset, column: 0 });
    }
}

/// The components of a bundle type, in the order that `visit` shows them.
#[derive(Debug)]
pub(crate) struct Parts {
    pub list: Box<[Part]>,
    /// A type that the bundle has twice.
    pub repeated: Option<&'static Info>,
    pub has_entities: bool,
    pub has_links: bool,
    /// In an `Edge`, the types that get their defaults when the bundle is added along it.
    pub required: Box<[Required]>,
    /// Whether one of those is shared.
    pub requires_shared: bool,
}

impl Parts {
    pub fn types(&self) -> impl Iterator<Item = &'static Info> + Clone + '_ {
        self.list.iter().map(|part| part.info)
    }

    /// The components of the bundle at `bundle`.
    #[inline]
    pub fn values(
        &self,
        bundle: *mut u8,
    ) -> impl Iterator<Item = (&'static Info, *mut u8)> + Clone + '_ {
        self.list.iter().map(move |part| (part.info, bundle.wrapping_add(part.offset)))
    }

    pub fn check_clone(&self) -> Result<(), Error> {
        match self.types().find(|info| !info.can_clone) {
            Some(info) => Err(Error::NotClone { entity: None, component: info.public() }),
            None => Ok(()),
        }
    }
}

/// A bundle type as a value.
#[derive(Debug)]
pub(crate) struct BundleType {
    pub key: TypeId,
    collect: fn() -> Vec<Part>,
}

impl BundleType {
    #[inline(always)]
    pub const fn of<B: Bundle>() -> &'static Self {
        const { &Self { key: TypeId::of::<B>(), collect: collect::<B> } }
    }

    /// The components of the bundle. This takes a lock, so hot paths read them from a cached
    /// `Edge`.
    pub fn parts(&self) -> &'static Parts {
        self.parts_with(Vec::new())
    }

    /// The components of the bundle, where it brings these other types with it.
    pub fn parts_with(&self, required: Vec<Required>) -> &'static Parts {
        type Key = (TypeId, Vec<&'static Info>);
        static KNOWN: LazyLock<Mutex<HashMap<Key, &'static Parts>>> = LazyLock::new(Mutex::default);
        let key: Key = (self.key, required.iter().map(|it| it.info).collect());
        let lock = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(parts) = lock().get(&key) {
            return parts;
        }
        let mut list = (self.collect)();
        for at in 0..list.len() {
            let types = list.iter().map(|part| part.info).chain(key.1.iter().copied());
            list[at].column = types.filter(|&other| other < list[at].info).count();
        }
        let is_repeat = |&at: &usize| list[..at].iter().any(|part| part.info == list[at].info);
        let parts = Parts {
            repeated: (0..list.len()).find(is_repeat).map(|at| list[at].info),
            has_entities: list.iter().any(|part| part.info.has_entities),
            has_links: list.iter().any(|part| part.info.is_links()),
            list: list.into(),
            requires_shared: required.iter().any(|it| it.info.kind == StorageKind::Shared),
            required: required.into(),
        };
        lock().entry(key).or_insert_with(|| Box::leak(Box::new(parts)))
    }
}

fn collect<B: Bundle>() -> Vec<Part> {
    let mut parts = Vec::new();
    B::visit_parts(0, &mut parts);
    parts
}

/// Whether every type of `B` has a value per entity. The compiler turns this into a constant.
#[inline(always)]
pub(crate) fn is_per_row<B: Bundle>() -> bool {
    struct All(bool);
    impl PartVisitor for All {
        #[inline(always)]
        fn part<T: Component>(&mut self, _offset: usize) {
            self.0 &= const { kind::is_per_row::<T>() };
        }
    }
    let mut all = All(true);
    B::visit_parts(0, &mut all);
    all.0
}

/// The component types of `B`.
pub(crate) fn types_of<B: Bundle>() -> impl Iterator<Item = &'static Info> + Clone {
    collect::<B>().into_iter().map(|part| part.info)
}

/// Clones a bundle through its components' definitions, so that callers do not need a `Clone`
/// bound.
#[expect(unsafe_code, reason = "takes tuples apart by the offsets of their fields")]
pub(crate) fn duplicate<B: Bundle>(bundle: &B) -> Result<B, Error> {
    struct Cloner {
        from: *const u8,
        to: *mut u8,
    }
    impl PartVisitor for Cloner {
        fn part<T: Component>(&mut self, offset: usize) {
            // SAFETY: both pointers are to whole bundles, which have a `T` at this offset.
            unsafe { info_of::<T>().values.clone(self.from.add(offset), self.to.add(offset)) }
        }
    }
    struct Refusal(Option<&'static Info>);
    impl PartVisitor for Refusal {
        fn part<T: Component>(&mut self, _offset: usize) {
            self.0 = self.0.or(Some(info_of::<T>()).filter(|info| !info.can_clone));
        }
    }

    let mut refusal = Refusal(None);
    B::visit_parts(0, &mut refusal);
    if let Some(info) = refusal.0 {
        return Err(Error::NotClone { entity: None, component: info.public() });
    }
    let mut copy = MaybeUninit::<B>::uninit();
    B::visit_parts(
        0,
        &mut Cloner { from: (&raw const *bundle).cast(), to: copy.as_mut_ptr().cast() },
    );
    // SAFETY: `visit` showed each component of `B`, so `Cloner` has written all of them. A panic on
    // the way only leaks the earlier ones.
    Ok(unsafe { copy.assume_init() })
}

impl ComponentType {
    /// The types of a tuple of components, in order.
    pub fn list<B: Bundle>() -> Vec<Self> {
        types_of::<B>().map(Self).collect()
    }
}
