//! What a patched scene can tell an editor about its objects. None of it touches the running world.

use dotwork_ecs::{ComponentType, Entity, sorting};
use dotwork_graphics::DebugLines;

use super::ScenePatcher;
use crate::authoring::object::ObjectId;
use crate::gizmo::Gizmo;

/// An entity of the running world that was baked from an object. The game may have destroyed it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakedEntity {
    /// Its handle in the running world.
    pub entity: Entity,
    /// What baking gave it, with bakers' components first.
    pub components: Vec<BakedComponent>,
}

/// One component that baking gave an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakedComponent {
    /// Its type.
    pub component: ComponentType,
    /// The baker that added it. There is none for what a baking system added, or for names,
    /// transforms and the like.
    pub baker: Option<&'static str>,
}

impl ScenePatcher {
    /// What an object was baked to: its own entity, if that is output, and then its extra ones.
    pub fn entities_of(&self, id: ObjectId) -> Vec<BakedEntity> {
        let records = self.session.records();
        let Some(record) = records.find(id).map(|slot| &records[slot]) else { return Vec::new() };
        let entities = record.entities().filter_map(|baked| {
            let (entity, types) = self.counterparts.get(baked)?;
            let baker = |ty| record.owner(baked, ty).map(|baker| self.baking.bakers[baker].name);
            let each = types.map(|component| BakedComponent { component, baker: baker(component) });
            let mut components: Vec<_> = each.collect();
            sorting::sort_by_key(&mut components, |component| {
                (component.baker.is_none(), component.baker)
            });
            Some(BakedEntity { entity, components })
        });
        entities.collect()
    }

    /// The object that an entity of the running world was baked from. There is none for one that
    /// the game made, an instance of a prefab included.
    pub fn object_of(&self, entity: Entity) -> Option<ObjectId> {
        let pairs = || {
            let records = self.session.records().in_order();
            let baked = records.flat_map(|record| record.entities().map(|at| (at, record.id)));
            baked.filter_map(|(at, id)| Some((self.counterparts.get(at)?.0, id))).collect()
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
}
