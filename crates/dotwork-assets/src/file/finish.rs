//! The last part of a migration, which works on the entities that were read, in a world of their own.
//!
//! Layers first correct what has changed its meaning since format 1, such as the way that cameras face.
//! Then the steps from [`Migrations::then`](crate::Migrations::then) run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use dotwork_ecs::columns::LooseChunk;
use dotwork_ecs::{Entity, IncludeDisabled, IncludePrefabs, World};
use dotwork_transform::{LocalTransform, Parent};

use super::numbering::{Numbering, private_world};
use super::scene_file::{SceneFile, WholeScene};
use crate::error::SceneError;
use crate::layer::Format1Upgrade;
use crate::migration::migrator::Migrator;
use crate::sync::lock;
use crate::types::ComponentTypes;

/// For each group that has been asked about, the rising numbers of the entities whose children need a
/// correction, each with that correction.
pub(super) type Corrections = Mutex<HashMap<usize, Arc<[(u32, LocalTransform)]>>>;

impl SceneFile {
    pub(super) fn finish_whole(
        &self,
        whole: WholeScene,
        migrator: &Migrator,
    ) -> Result<WholeScene, SceneError> {
        let is_format_1 = self.contents.version() == 1;
        if !is_format_1 && !migrator.has_steps() {
            return Ok(whole);
        }
        let (mut world, mut numbering) = (private_world(), Numbering::default());
        let (_, root) = whole.attach(&mut world);
        if is_format_1 {
            Format1Upgrade::all().for_each(|upgrade| (upgrade.world)(&mut world));
        }
        migrator.run_steps(&mut world).map_err(|kind| self.error(kind))?;
        world.chunks().for_each(|chunk| numbering.add(0, chunk));
        let mut chunks = world.detach_chunks();
        LooseChunk::map_entities(&mut chunks, &mut |entity| numbering.get(entity));
        Ok(WholeScene::in_one_group(chunks, numbering.get(root)))
    }

    /// Finishes one group, which has `world` to itself. `outside` gives the group and number of the
    /// entity that a reference names in another.
    pub(crate) fn finish_group(
        &self,
        world: &mut World,
        types: &ComponentTypes,
        outside: fn(Entity) -> Option<(usize, u32)>,
    ) -> Result<(), SceneError> {
        if self.contents.version() == 1 {
            self.correct_group(world, types, outside)?;
        }
        let steps = Migrator::for_scene(types).and_then(|migrator| migrator.run_steps(world));
        steps.map_err(|kind| self.error(kind))
    }

    fn correct_group(
        &self,
        world: &mut World,
        types: &ComponentTypes,
        outside: fn(Entity) -> Option<(usize, u32)>,
    ) -> Result<(), SceneError> {
        Format1Upgrade::all().for_each(|upgrade| (upgrade.world)(world));
        // A child undoes its parent's correction, even if the parent is in another section.
        type Child<'a> = (&'a Parent, &'a mut LocalTransform);
        for (parent, local) in world.query_filtered::<Child, (IncludePrefabs, IncludeDisabled)>() {
            if let Some((group, number)) =
                outside(parent.0).filter(|it| it.0 < self.sections().len())
                && let corrections = self.corrections_in(group, types)?
                && let Ok(at) = corrections.binary_search_by_key(&number, |it| it.0)
            {
                *local = corrections[at].1 * *local;
            }
        }
        Ok(())
    }

    fn corrections_in(
        &self,
        group: usize,
        types: &ComponentTypes,
    ) -> Result<Arc<[(u32, LocalTransform)]>, SceneError> {
        let mut known = lock(&self.contents.corrections);
        if let Some(corrections) = known.get(&group) {
            return Ok(corrections.clone());
        }
        let mut world = private_world();
        let arrivals = world.attach_chunks(self.read_group(group, types)?.0, |_, _| Entity::NULL);
        let layers = Vec::from_iter(Format1Upgrade::all());
        let corrections = (0..).zip(arrivals.iter()).filter_map(|(number, entity)| {
            Some((number, layers.iter().find_map(|it| (it.child_correction)(&world, entity))?))
        });
        Ok(known.entry(group).or_insert(corrections.collect()).clone())
    }
}
