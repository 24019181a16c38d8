//! A [`Relationship`] with its types erased, through which the storage keeps its reverse lists.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::buffer::Buffer;
use super::definition::Definition;
use super::info::Info;
use super::registry::info_of;
use super::relationship::{Links, Relationship, SourceElement, Sources};

/// The targets of one entity's links.
pub(crate) type LinkTargets = SmallVec<[Entity; 4]>;

/// The caller of each unsafe method must pass a valid value of the type that its parameter is named
/// after: the relationship's links, or its reverse list.
#[expect(unsafe_code, reason = "declares what its callers must guarantee")]
pub(crate) trait Relation: Send + Sync {
    /// The type of the links, and that of the reverse list.
    fn types(&self) -> (&'static Info, &'static Info);
    fn rules(&self) -> LinkRules;

    /// Replaces the contents of `out`.
    ///
    /// # Safety
    /// Nothing may be writing the value. See also the trait.
    unsafe fn targets(&self, links: *const u8, out: &mut LinkTargets);

    /// Drops the links to `target` from a buffer.
    ///
    /// # Safety
    /// Nothing else may be using the value. See also the trait.
    unsafe fn unlink(&self, links: *mut u8, target: Entity);

    /// Appends the sources of a list to `out`.
    ///
    /// # Safety
    /// Nothing may be writing the value. See also the trait.
    unsafe fn copy_list(&self, list: *const u8, out: &mut Vec<Entity>);

    /// # Safety
    /// Nothing else may use the value during `'a`. See also the trait.
    unsafe fn list<'a>(&self, list: *mut u8) -> &'a mut dyn SourceList;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkRules {
    pub is_many: bool,
    pub is_acyclic: bool,
    pub despawns_source: bool,
}

/// A reverse list.
pub(crate) trait SourceList {
    fn count(&self) -> usize;
    fn source(&self, index: usize) -> Option<Entity>;
    fn copy_to(&self, out: &mut Vec<Entity>);
    fn add(&mut self, source: Entity);
    /// Removes the first entry for a source.
    fn remove_first(&mut self, source: Entity);
    fn keep(&mut self, keep: &mut dyn FnMut(Entity) -> bool);
}

impl<S: SourceElement> SourceList for Buffer<S> {
    fn count(&self) -> usize {
        self.len()
    }

    fn source(&self, index: usize) -> Option<Entity> {
        self.get(index).map(|source| source.entity())
    }

    fn copy_to(&self, out: &mut Vec<Entity>) {
        out.extend(self.iter().map(|source| source.entity()));
    }

    fn add(&mut self, source: Entity) {
        self.push(S::new(source));
    }

    fn remove_first(&mut self, source: Entity) {
        if let Some(index) = self.iter().position(|listed| listed.entity() == source) {
            self.remove(index);
        }
    }

    fn keep(&mut self, keep: &mut dyn FnMut(Entity) -> bool) {
        self.retain(|source| keep(source.entity()));
    }
}

struct Erased<R>(PhantomData<fn() -> R>);

#[expect(unsafe_code, reason = "erases the types of values")]
impl<R: Relationship> Relation for Erased<R> {
    fn types(&self) -> (&'static Info, &'static Info) {
        (info_of::<R::Links>(), info_of::<Sources<R>>())
    }

    fn rules(&self) -> LinkRules {
        let (is_acyclic, despawns_source) = (R::IS_ACYCLIC, R::DESPAWNS_SOURCE);
        LinkRules { is_many: R::Links::IS_MANY, is_acyclic, despawns_source }
    }

    unsafe fn targets(&self, links: *const u8, out: &mut LinkTargets) {
        out.clear();
        // SAFETY: the caller passes valid links that nothing is writing.
        unsafe { &*links.cast::<R::Links>() }.links().iter().for_each(|at| out.push(at.target()));
    }

    unsafe fn unlink(&self, links: *mut u8, target: Entity) {
        // SAFETY: the caller passes valid links that nothing else uses.
        unsafe { &mut *links.cast::<R::Links>() }.unlink(target);
    }

    unsafe fn copy_list(&self, list: *const u8, out: &mut Vec<Entity>) {
        // SAFETY: the caller passes a valid list that nothing is writing.
        unsafe { &*list.cast::<Sources<R>>() }.copy_to(out);
    }

    unsafe fn list<'a>(&self, list: *mut u8) -> &'a mut dyn SourceList {
        // SAFETY: the caller passes a valid list that nothing else uses during `'a`.
        unsafe { &mut *list.cast::<Sources<R>>() }
    }
}

/// What a type is to a relationship.
#[derive(Clone, Copy, Default)]
pub(crate) enum Role {
    #[default]
    None,
    /// The type is exactly the first of the relation's [`types`](Relation::types).
    Links(&'static dyn Relation),
    /// The type is exactly the second.
    Sources(&'static dyn Relation),
}

impl fmt::Debug for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "None",
            Self::Links(_) => "Links",
            Self::Sources(_) => "Sources",
        })
    }
}

impl<T: 'static> Definition<T> {
    /// Gives the type its role in `R`. The unsafe code of the storage relies on this check.
    pub(super) fn related<R: Relationship>(mut self) -> Self {
        let relation: &'static dyn Relation = &Erased::<R>(PhantomData);
        self.options.role = if TypeId::of::<T>() == TypeId::of::<R::Links>() {
            Role::Links(relation)
        } else if TypeId::of::<T>() == TypeId::of::<Sources<R>>() {
            Role::Sources(relation)
        } else {
            panic!("`{}` is no part of the relationship `{}`", self.options.name, R::stable_name())
        };
        self
    }
}

impl Info {
    #[inline(always)]
    pub(crate) fn is_links(&self) -> bool {
        matches!(self.options.role, Role::Links(_))
    }

    #[inline(always)]
    pub(crate) fn is_sources(&self) -> bool {
        matches!(self.options.role, Role::Sources(_))
    }
}
