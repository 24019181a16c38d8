//! The differences between two readings of a scene.

use crate::authoring::fingerprint::{Digest, Fingerprint};
use crate::authoring::object::{AuthoringComponent, Object, ObjectId};
use crate::authoring::registry::AuthoringTypeId;
use crate::authoring::scene::AuthoringScene;

/// One difference between two readings of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The object is new. Its components are not listed apart.
    Added(ObjectId),
    /// The object is gone.
    Removed(ObjectId),
    /// The object's [`fingerprint`](Object::fingerprint) differs.
    Object(ObjectId),
    /// The object's component of this type is new, gone, or has another fingerprint.
    Component(ObjectId, AuthoringTypeId),
}

impl AuthoringScene {
    /// What differs from an `earlier` reading with the same registry, in this scene's order and
    /// with removals last. The order of objects is not compared.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut survives = vec![false; earlier.objects.len()];
        // Most objects follow the one that they followed before, which saves a lookup.
        let mut next = 0;
        for object in &self.objects {
            let index = match earlier.objects.get(next) {
                Some(old) if old.id == object.id => Some(next),
                _ => earlier.index_of(object.id),
            };
            let Some(index) = index else {
                changes.push(Change::Added(object.id));
                continue;
            };
            (survives[index], next) = (true, index + 1);
            compare(&earlier.objects[index], object, &mut changes);
        }
        let gone = earlier.objects.iter().zip(survives).filter(|(_, survives)| !survives);
        changes.extend(gone.map(|(old, _)| Change::Removed(old.id)));
        changes
    }
}

/// For each object, a hash of its identity, its fingerprint, its components and the sibling before it.
pub(crate) fn summaries(objects: &[Object]) -> Vec<Fingerprint> {
    let mut last_child = vec![None; objects.len()];
    let summary = |object: &Object| {
        let sibling = object.parent.and_then(|parent| last_child[parent].replace(object.id.0));
        let mut digest = Digest::new();
        digest.part(sibling).part(Some(object.id.0)).part(Some(object.fingerprint));
        object.components.iter().for_each(|c| _ = digest.part(Some(c.fingerprint())));
        digest.finish()
    };
    objects.iter().map(summary).collect()
}

fn compare(old: &Object, new: &Object, changes: &mut Vec<Change>) {
    if old.fingerprint != new.fingerprint {
        changes.push(Change::Object(new.id));
    }
    let on = |object: &Object, like: &AuthoringComponent| {
        let mut components = object.components.iter();
        components.find(|c| c.authoring_type() == like.authoring_type()).map(|c| c.fingerprint())
    };
    let differing = new.components.iter().filter(|c| on(old, c) != Some(c.fingerprint()));
    let gone = old.components.iter().filter(|c| on(new, c).is_none());
    changes.extend(differing.chain(gone).map(|c| Change::Component(new.id, c.authoring_type())));
}
