//! What a live scene can tell an editor. None of it touches the running world.

use dotwork_ecs::{Entity, sorting};
use dotwork_scene::graphics::DebugLines;

use super::LiveBake;
use crate::edit::{BakedComponent, BakedEntity, SourceObject};
use crate::session::records::Record;
use crate::{AuthoringScene, Gizmo, ObjectId, Registry};

impl LiveBake {
    /// The scene as it was last baked, with any unsaved edits.
    pub fn scene(&self) -> &AuthoringScene {
        &self.scene
    }

    /// The authoring types that its objects can have.
    pub fn registry(&self) -> &Registry {
        self.baking.registry()
    }

    /// A number that rises with each rebake, so that an editor knows when to look again.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// An object's source values and baked entities. This scans its file, so keep the answer
    /// until the [`revision`](Self::revision) changes.
    pub fn object(&self, id: ObjectId) -> Option<SourceObject> {
        let mut object = SourceObject::read(&self.scene, self.registry(), self.scene.index_of(id)?);
        let records = self.session.records();
        if let Some(slot) = records.find(id) {
            object.entities = self.baked_entities(&records[slot]).collect();
        }
        Some(object)
    }

    /// The object that an entity of the running world was baked from. There is none for one that
    /// the game made, an instance of a prefab included.
    pub fn object_of(&self, entity: Entity) -> Option<ObjectId> {
        let pairs = || {
            let records = self.session.records().in_order();
            let baked = records.flat_map(|record| record.entities().map(|at| (at, record.id)));
            baked.filter_map(|(at, id)| Some((self.mirror.counterpart(at)?.0, id))).collect()
        };
        self.objects_by_entity.get_or_init(pairs).get(&entity).copied()
    }

    /// Draws the [gizmos](crate::Baking::gizmo) of an object's enabled components.
    pub fn draw_gizmos(&self, id: ObjectId, lines: &mut DebugLines) {
        let records = self.session.records();
        let Some((index, slot)) = self.scene.index_of(id).zip(records.find(id)) else { return };
        let gizmo = &mut Gizmo { lines, matrix: records[slot].pose.matrix(), records };
        self.baking.gizmos.iter().for_each(|draw| draw(&self.scene.objects[index], gizmo));
    }

    fn baked_entities(&self, record: &Record) -> impl Iterator<Item = BakedEntity> {
        record.entities().filter_map(|baked| {
            let (entity, types) = self.mirror.counterpart(baked)?;
            let baker = |ty| record.owner(baked, ty).map(|baker| self.baking.bakers[baker].name);
            let each = types.map(|component| BakedComponent { component, baker: baker(component) });
            let mut components: Vec<_> = each.collect();
            sorting::sort_by_key(&mut components, |component| {
                (component.baker.is_none(), component.baker)
            });
            Some(BakedEntity { entity, components })
        })
    }
}
