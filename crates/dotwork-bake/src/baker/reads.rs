//! Reading the scene from a baker. Each read is recorded with a hash of what it found, so that a
//! later pass can tell whether the answer has changed.

use std::sync::Arc;

use dotwork_ecs::{Failure, Result};
use dotwork_math::{Affine3, compose_affine};

use super::Baker;
use crate::authoring::field::references::{AssetPath, ObjectRef};
use crate::authoring::fingerprint::{Digest, Fingerprint};
use crate::authoring::messages::quote;
use crate::authoring::object::Object;
use crate::authoring::registry::{Authoring, AuthoringTypeId};
use crate::authoring::scene::AuthoringScene;
use crate::session::records::{RecordedRead, Records};

/// One property of an object that a baker can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Name,
    Parent,
    Children,
    LocalMatrix,
    WorldMatrix,
    Settings,
    Component(AuthoringTypeId),
    /// Its component of the type, or else that of its nearest ancestor that has one.
    Inherited(AuthoringTypeId),
}

/// A hash of the present value of that property.
pub(crate) fn observe(
    scene: &AuthoringScene,
    records: &Records,
    index: usize,
    aspect: Aspect,
) -> Fingerprint {
    let (objects, mut digest) = (scene.objects(), Digest::new());
    let object = &objects[index];
    match aspect {
        Aspect::Name => digest.text(&object.name),
        Aspect::Parent => digest.part(object.parent.map(|parent| objects[parent].id.0)),
        Aspect::Children => {
            scene.children(index).fold(&mut digest, |d, child| d.part(Some(objects[child].id.0)))
        }
        Aspect::LocalMatrix => digest.floats(&local_matrix(object).to_cols_array()),
        Aspect::WorldMatrix => digest.floats(&records.at(index).pose.matrix().to_cols_array()),
        Aspect::Settings => digest
            .bytes(&[object.is_active, object.is_static].map(u8::from))
            .count(object.section as usize),
        Aspect::Component(ty) => digest.part(object.enabled(ty).map(|it| it.fingerprint())),
        Aspect::Inherited(ty) => {
            let holder = scene.nearest_with(index, ty).map(|at| &objects[at]);
            let value = holder.and_then(|holder| holder.enabled(ty));
            digest.part(holder.map(|it| it.id.0)).part(value.map(|it| it.fingerprint()))
        }
    }
    .finish()
}

fn local_matrix(object: &Object) -> Affine3 {
    compose_affine(object.position, object.rotation, object.scale)
}

impl<'a> Baker<'a> {
    /// The object whose component is being baked.
    pub fn object(&self) -> ObjectRef {
        self.reference(self.index)
    }

    /// An object's enabled authoring component of type `T`.
    pub fn get<T: Authoring>(&mut self, object: ObjectRef) -> Option<&'a T> {
        let ty = self.baking.registry().id_of::<T>()?;
        self.look(object, Aspect::Component(ty)).get()
    }

    /// The `T` of an object, or else of its nearest ancestor that has one, with that object.
    pub fn get_in_ancestors<T: Authoring>(
        &mut self,
        object: ObjectRef,
    ) -> Option<(ObjectRef, &'a T)> {
        let ty = self.baking.registry().id_of::<T>()?;
        self.assets.is_any_inherited = true;
        let index = self.record_read(object, Aspect::Inherited(ty));
        let holder = self.scene.nearest_with(index, ty)?;
        Some((self.reference(holder), self.scene.objects()[holder].get()?))
    }

    /// An object's name.
    pub fn name(&mut self, object: ObjectRef) -> &'a str {
        &self.look(object, Aspect::Name).name
    }

    /// An object's parent.
    pub fn parent(&mut self, object: ObjectRef) -> Option<ObjectRef> {
        self.look(object, Aspect::Parent).parent.map(|parent| self.reference(parent))
    }

    /// An object's children, in the order of their file.
    pub fn children(&mut self, object: ObjectRef) -> Vec<ObjectRef> {
        let index = self.record_read(object, Aspect::Children);
        self.scene.children(index).map(|child| self.reference(child)).collect()
    }

    /// An object's descendants, each parent before its children.
    pub fn descendants(&mut self, object: ObjectRef) -> Vec<ObjectRef> {
        let index = self.record_read(object, Aspect::Children);
        let all: Vec<_> = self.scene.descendants(index).map(|at| self.reference(at)).collect();
        all.iter().for_each(|&below| _ = self.record_read(below, Aspect::Children));
        all
    }

    /// An object's position, rotation and scale, relative to its parent.
    pub fn local_matrix(&mut self, object: ObjectRef) -> Affine3 {
        local_matrix(self.look(object, Aspect::LocalMatrix))
    }

    /// Where an object is in the scene, or in its embedded prefab.
    pub fn world_matrix(&mut self, object: ObjectRef) -> Affine3 {
        self.records.at(self.record_read(object, Aspect::WorldMatrix)).pose.matrix()
    }

    /// Whether an object and all its ancestors are active.
    pub fn is_active(&mut self, object: ObjectRef) -> bool {
        self.look(object, Aspect::Settings).is_active
    }

    /// Whether an object or one of its ancestors is static.
    pub fn is_static(&mut self, object: ObjectRef) -> bool {
        self.look(object, Aspect::Settings).is_static
    }

    /// The section of an object.
    pub fn section(&mut self, object: ObjectRef) -> u32 {
        self.look(object, Aspect::Settings).section
    }

    /// The contents of a file.
    ///
    /// # Errors
    /// If the file cannot be read, or is too large.
    pub fn read(&mut self, asset: &AssetPath) -> Result<Arc<[u8]>> {
        self.run.uncommon().files.push(asset.clone());
        let contents = self.assets.read(&self.scene.source, asset);
        contents.map_err(|why| Failure::new(format!("cannot read {}: {why}", quote(asset.name()))))
    }

    fn reference(&self, index: usize) -> ObjectRef {
        ObjectRef(self.scene.objects()[index].id)
    }

    fn look(&mut self, object: ObjectRef, aspect: Aspect) -> &'a Object {
        &self.scene.objects()[self.record_read(object, aspect)]
    }

    fn record_read(&mut self, object: ObjectRef, aspect: Aspect) -> usize {
        let slot = if object == self.object() { self.slot() } else { self.slot_of(object) };
        let index = self.records.index_of(slot).expect("an object that was found is in the scene");
        let found = observe(self.scene, self.records, index, aspect);
        self.run.reads.push(RecordedRead { slot, aspect, found });
        index
    }
}
