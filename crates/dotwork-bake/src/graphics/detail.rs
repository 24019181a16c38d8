//! Detail levels. A group's baker may not write to its members, so it lists them for a system.

use dotwork_ecs::{Buffer, BufferElement, Commands, Entity, Failure, IncludeDisabled};
use dotwork_ecs::{IncludePrefabs, Query, Result, sorting};
use dotwork_graphics::DetailLevel;
use foldhash::HashMap;

use crate::authoring::builtin::{LodGroup, MeshRenderer};
use crate::authoring::messages::quote;
use crate::authoring::model::ModelNode;
use crate::baker::{Baker, TransformUsage};
use crate::baking::Bake;

#[derive(BufferElement, Clone, Copy)]
#[buffer(baking_only)]
pub(super) struct DetailMember {
    entity: Entity,
    level: DetailLevel,
    /// Decides between groups of one size that list the same entity, the same way in every bake.
    rank: u64,
}

/// Marks a [`DetailLevel`] that came from a group, so that it can be taken away again.
#[derive(dotwork_ecs::Component, Clone, Copy)]
#[component(baking_only)]
pub(super) struct InDetailGroup;

impl Bake for LodGroup {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let group = baker.entity(TransformUsage::Renderable);
        let (mut members, mut near) = (Buffer::new(), 0.0);
        let rank = baker.object().id().0.short();
        for level in &self.levels {
            let far = level.far.unwrap_or(f32::INFINITY);
            if far <= near {
                let name = quote(baker.name(level.object));
                let message = format!("the level {name} must end beyond the level before it");
                return Err(Failure::new(message));
            }
            for object in [level.object].into_iter().chain(baker.descendants(level.object)) {
                let has_model = baker.get::<ModelNode>(object).is_some_and(|n| n.mesh.is_some());
                if has_model || baker.get::<MeshRenderer>(object).is_some() {
                    let entity = baker.entity_of(object, TransformUsage::Renderable);
                    let level = DetailLevel { group, near, far };
                    members.push(DetailMember { entity, level, rank });
                }
            }
            near = far;
        }
        baker.add(group, members)
    }
}

pub(super) fn assign_detail_levels(
    groups: Query<&Buffer<DetailMember>, (IncludePrefabs, IncludeDisabled)>,
    assigned: Query<(Entity, &DetailLevel, &InDetailGroup), (IncludePrefabs, IncludeDisabled)>,
    mut commands: Commands,
) {
    // Of nested groups that list an entity, the innermost wins. That is the one with the fewest members.
    let mut wanted = HashMap::default();
    for members in groups.iter() {
        for member in members {
            let claim = ((members.len(), member.rank), member.level);
            let best = wanted.entry(member.entity).or_insert(claim);
            if claim.0 < best.0 {
                *best = claim;
            }
        }
    }
    for (entity, level, _) in assigned.iter() {
        match wanted.get(&entity) {
            Some((_, wanted_level)) if wanted_level == level => _ = wanted.remove(&entity),
            Some(_) => {}
            None => commands.remove::<(DetailLevel, InDetailGroup)>(entity),
        }
    }
    let mut wanted = Vec::from_iter(wanted);
    sorting::sort_by_key(&mut wanted, |&(entity, _)| entity);
    for (entity, (_, level)) in wanted {
        commands.add(entity, (level, InDetailGroup));
    }
}
