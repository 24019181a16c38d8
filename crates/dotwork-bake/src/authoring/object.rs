//! Authoring objects and their components, as read.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use dotwork_math::{Quat, Vec3};

use crate::authoring::field::Value;
use crate::authoring::fingerprint::{Digest, Fingerprint};
use crate::authoring::problem::Place;
use crate::authoring::registry::{Authoring, AuthoringTypeId, Erased};

/// The identity of an object, which lasts from one reading of a scene to the next.
///
/// It comes from the object's name and from the object that placed its file, so it survives
/// editing values, reordering and reparenting. Where a name repeats in a file, objects after the
/// first are also told apart by their `parent` and their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub(crate) Fingerprint);

/// One authored object, with overrides applied and inherited settings worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its lasting identity.
    pub id: ObjectId,
    /// Its name, which need not be unique.
    pub name: Arc<str>,
    /// The index of its parent, which is lower than its own.
    pub parent: Option<usize>,
    /// Its position, relative to its parent.
    pub position: Vec3,
    /// Its rotation, relative to its parent.
    pub rotation: Quat,
    /// Its scale along its own axes.
    pub scale: Vec3,
    /// False if it or an ancestor has `active = false`.
    pub is_active: bool,
    /// True if it or an ancestor has `static = true`.
    pub is_static: bool,
    /// True if it or an ancestor has `baking_only = true`.
    pub is_baking_only: bool,
    /// Its own `section`, or that of its nearest ancestor with one, or 0.
    pub section: u32,
    /// The index of the root of the [`EmbeddedPrefab`](crate::EmbeddedPrefab) that it is part of.
    /// Objects of the scene itself, those of placed prefabs included, have none.
    pub prefab_root: Option<usize>,
    /// Its components, disabled ones included, in the order of their names.
    pub components: Vec<AuthoringComponent>,
    /// Where it was written.
    pub place: Place,
    /// Covers its name, parent's identity, transform, flags and section, but not its components.
    pub fingerprint: Fingerprint,
    /// The index of the object whose `prefab` or `model` it is from.
    pub placed_by: Option<usize>,
}

impl Object {
    /// Its component of a type, unless that is switched off.
    pub(crate) fn enabled(&self, ty: AuthoringTypeId) -> Option<&AuthoringComponent> {
        self.components.iter().find(|it| it.type_id == ty && it.is_enabled)
    }

    /// Its component of type `T`, unless that is disabled.
    pub fn get<T: Authoring>(&self) -> Option<&T> {
        self.components.iter().filter(|component| component.is_enabled).find_map(|c| c.get())
    }
}

/// A value of an authoring type on an object. Clones share the value.
#[derive(Clone)]
pub struct AuthoringComponent {
    type_id: AuthoringTypeId,
    is_enabled: bool,
    place: Place,
    fingerprint: Fingerprint,
    value: Arc<dyn Erased>,
}

impl AuthoringComponent {
    pub(crate) fn new(
        type_id: AuthoringTypeId,
        value: Arc<dyn Erased>,
        is_enabled: bool,
        place: Place,
    ) -> Self {
        let mut digest = Digest::new();
        digest.text(value.name()).bytes(&[is_enabled.into()]);
        let fingerprint = digest.value(&value.value()).finish();
        Self { type_id, is_enabled, place, fingerprint, value }
    }

    /// The value, if it is a `T`.
    pub fn get<T: Authoring>(&self) -> Option<&T> {
        (&*self.value as &dyn Any).downcast_ref()
    }

    /// The type's number in the registry that the scene was read with.
    pub fn authoring_type(&self) -> AuthoringTypeId {
        self.type_id
    }

    /// The type's key in scene files.
    pub fn name(&self) -> &'static str {
        self.value.name()
    }

    /// False if it was written with `enabled = false`, in which case bakers skip it.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// Where it was written, before any override.
    pub fn place(&self) -> Place {
        self.place
    }

    /// Covers its type's name, its value and whether it is enabled. For a reference it covers
    /// which object or file is meant, but not what that holds.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The value as plain data.
    pub fn to_value(&self) -> Value {
        self.value.value()
    }
}

impl fmt::Debug for AuthoringComponent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_enabled { "" } else { " (disabled)" };
        write!(f, "{}{state} = {}", self.name(), self.to_value())
    }
}
