//! Bringing the entities of a file of format 1 up to date. Its cameras and lights face -Z.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use dotwork_ecs::columns::LooseChunk;
use dotwork_ecs::{Entity, IncludeDisabled, IncludePrefabs, World};
use dotwork_transform::{LocalTransform, Parent};

use super::{Numbering, Whole, private_world};
use crate::StoredLayer;
use crate::{ComponentTypes, SceneError, SceneFile};

/// For each group that has been asked about, the rising numbers of the entities that get a half turn.
pub(super) type Turned = Mutex<HashMap<usize, Arc<[(u32, LocalTransform)]>>>;

/// Changes what was read from a file of format 1, so that it means today what it meant then.
fn upgrade_from_format_1(world: &mut World) {
    StoredLayer::all().iter().for_each(|layer| (layer.upgrade_world)(world));
}

impl SceneFile {
    pub(super) fn upgraded(&self, whole: Whole) -> Whole {
        if self.contents.version() > 1 {
            return whole;
        }
        let (mut world, mut numbering) = (private_world(), Numbering::default());
        let (_, root) = whole.attach(&mut world);
        upgrade_from_format_1(&mut world);
        world.chunks().for_each(|chunk| numbering.add(0, chunk));
        let mut chunks = world.detach_chunks();
        LooseChunk::map_entities(&mut chunks, &mut |entity| numbering.get(entity));
        Whole::in_one_group(chunks, numbering.get(root))
    }

    /// Upgrades one group, which has `world` to itself. `outside` gives the group and number of the
    /// entity that a reference names in another.
    pub(crate) fn upgrade_group(
        &self,
        world: &mut World,
        types: &ComponentTypes,
        outside: fn(Entity) -> Option<(usize, u32)>,
    ) -> Result<(), SceneError> {
        if self.contents.version() > 1 {
            return Ok(());
        }
        upgrade_from_format_1(world);
        // A child undoes its parent's half turn, even if the parent is in another section.
        type Child<'a> = (&'a Parent, &'a mut LocalTransform);
        for (parent, local) in world.query_filtered::<Child, (IncludePrefabs, IncludeDisabled)>() {
            if let Some((group, number)) =
                outside(parent.0).filter(|it| it.0 < self.sections().len())
                && let turned = self.turned_in(group, types)?
                && let Ok(at) = turned.binary_search_by_key(&number, |it| it.0)
            {
                *local = turned[at].1 * *local;
            }
        }
        Ok(())
    }

    fn turned_in(
        &self,
        group: usize,
        types: &ComponentTypes,
    ) -> Result<Arc<[(u32, LocalTransform)]>, SceneError> {
        let mut known = self.contents.turned.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(turned) = known.get(&group) {
            return Ok(turned.clone());
        }
        let mut world = private_world();
        let arrivals = world.attach_chunks(self.read_group(group, types)?.0, |_, _| Entity::NULL);
        let layers = StoredLayer::all();
        let turned = (0..).zip(arrivals.iter()).filter_map(|(number, entity)| {
            Some((number, layers.iter().find_map(|it| (it.child_correction)(&world, entity))?))
        });
        Ok(known.entry(group).or_insert(turned.collect()).clone())
    }
}
