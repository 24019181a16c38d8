//! The components that the session derives from the hierarchy and from bakers' requests: transforms,
//! parent links, names, tags and sections.
//!
//! Whether an object moves depends on its ancestors. Whether it needs an entity, to link a moving
//! ancestor to a descendant, depends on its children. So the hierarchy is walked down and then up.

use std::collections::BinaryHeap;

use dotwork_assets::{Name, Section};
use dotwork_ecs::{Component, ComponentType, Disabled, Entity, Prefab, Static, World, sorting};
use dotwork_graphics::{Camera, FacesBackward, Light, Refacing};
use dotwork_transform::{LocalToWorld, Parent};

use super::BakeSession;
use super::output::Requested;
use super::pose::Pose;
use super::records::{EntityRecord, Records};
use crate::authoring::messages::quote;
use crate::authoring::scene::AuthoringScene;
use crate::baker::{BakingOnlyEntity, TransformUsage as Usage};

/// What holds for all the entities of an object.
#[derive(Clone, Copy)]
struct Settings {
    is_static: bool,
    section: u32,
}

impl Settings {
    /// Objects in a prefab are never static and are in section 0, since instances may move and any
    /// section may create them.
    fn of(scene: &AuthoringScene, index: usize) -> Self {
        let object = &scene.objects[index];
        match scene.prefab_of(index) {
            Some(_) => Self { is_static: false, section: 0 },
            None => Self { is_static: object.is_static, section: object.section },
        }
    }
}

/// Which transform components one entity needs, given all requests for it.
#[derive(Clone, Copy)]
struct TransformNeeds {
    has_matrix: bool,
    is_dynamic: bool,
    /// Whether it would get a parent link, if it needed a transform.
    follows: bool,
    is_baking_only: bool,
}

impl TransformNeeds {
    fn of(
        node: &EntityRecord,
        settings: Settings,
        has_moving_parent: bool,
        is_baking_only: bool,
    ) -> Self {
        let is_manual = node.requests.has(Usage::Manual);
        let has = |usage| !is_manual && node.requests.has(usage);
        let is_unparented =
            is_manual || settings.is_static || is_baking_only || has(Usage::WorldSpace);
        Self {
            has_matrix: has(Usage::Renderable) || has(Usage::Dynamic) || has(Usage::WorldSpace),
            is_dynamic: has(Usage::Dynamic) && !settings.is_static,
            follows: has_moving_parent && !is_unparented,
            is_baking_only,
        }
    }

    fn of_primary(scene: &AuthoringScene, records: &Records, index: usize) -> Self {
        let record = records.at(index);
        let mut node = record.node;
        if scene.prefab_of(index) == Some(index) {
            node.requests.add(Usage::Dynamic);
        }
        let is_baking_only = scene.objects[index].is_baking_only
            || record.owner(node.entity, ComponentType::of::<BakingOnlyEntity>()).is_some();
        let has_moving_parent = record.parent.is_some_and(|parent| records[parent].moves_children);
        Self::of(&node, Settings::of(scene, index), has_moving_parent, is_baking_only)
    }
}

/// The derived state that one entity should have.
struct Desired {
    needs: TransformNeeds,
    /// Its parent, and its pose relative to that.
    link: Option<(Entity, Pose)>,
    is_requested: bool,
}

impl BakeSession {
    pub(super) fn update_derived(&mut self, scene: &AuthoringScene, dirty: Vec<usize>) {
        let mut visited = Vec::with_capacity(dirty.len());
        // The walk below borrows the session, so the world is read for it here.
        let is_turned = |&index: &usize| {
            self.refacing(index, self.records.at(index).node.entity) == Refacing::HalfTurn
        };
        let flips = |index: &usize| is_turned(index) != self.records.at(*index).is_turned;
        let flipped: Vec<_> = dirty.iter().copied().filter(flips).collect();
        self.visit_downwards(scene, dirty, |records, index| {
            let (needs, slot) =
                (TransformNeeds::of_primary(scene, records, index), records.order[index]);
            let moves_children = (needs.is_dynamic || needs.follows) && !needs.is_baking_only;
            visited.push(index);
            let has_flipped = flipped.binary_search(&index).is_ok();
            records[slot].is_turned ^= has_flipped;
            std::mem::replace(&mut records[slot].moves_children, moves_children) != moves_children
                || has_flipped
        });

        let mut parents = BinaryHeap::new();
        while let Some(index) = visited.last().max(parents.peek()).copied() {
            visited.pop_if(|last| *last == index);
            while parents.peek() == Some(&index) {
                parents.pop();
            }
            let slot = self.records.order[index];
            let is_linked = self.update_object(scene, index);
            let link = self.records[slot].parent.filter(|_| is_linked);
            let before = std::mem::replace(&mut self.records[slot].linked_to, link);
            for (parent, change) in [(before, -1), (link, 1)].into_iter().filter(|_| before != link)
            {
                let Some(parent) = parent else { continue };
                let links = &mut self.records[parent].links;
                *links = links.wrapping_add_signed(change);
                if *links <= 1 {
                    parents.extend(self.records.index_of(parent));
                }
            }
        }
    }

    /// Updates an object's entities, and says whether the primary one has a parent link.
    fn update_object(&mut self, scene: &AuthoringScene, index: usize) -> bool {
        let (slot, settings) = (self.records.order[index], Settings::of(scene, index));
        let (primary, moves_children) =
            (self.records[slot].node.entity, self.records[slot].moves_children);
        let on_primary = Pose::IDENTITY.under_turned_if(self.records[slot].is_turned);
        let mut has_linked_child = self.records[slot].links > 0;
        for run in 0..self.records[slot].runs.len() {
            // Only the run that made an extra entity can have added to it.
            let this = &mut self.records[slot].runs[run];
            if this.extras.is_empty() {
                continue;
            }
            let (mut extras, mut added) = (std::mem::take(&mut this.extras), this.added.clone());
            sorting::sort_by_key(&mut added, |&(entity, _)| entity);
            for node in &mut extras {
                let own = &added[added.partition_point(|added| added.0 < node.entity)..];
                let own = own.iter().take_while(|added| added.0 == node.entity);
                let own: Vec<_> = own.map(|&(_, component)| component).collect();
                let is_baking_only = own.contains(&ComponentType::of::<BakingOnlyEntity>());
                let needs = TransformNeeds::of(node, settings, moves_children, is_baking_only);
                let link = (needs.follows && needs.has_matrix).then_some((primary, on_primary));
                has_linked_child |= link.is_some();
                self.apply(scene, index, node, &own, Desired { needs, link, is_requested: true });
            }
            self.records[slot].runs[run].extras = extras;
        }

        let (needs, record) =
            (TransformNeeds::of_primary(scene, &self.records, index), &self.records[slot]);
        let parent =
            record.parent.filter(|_| needs.follows && (needs.has_matrix || has_linked_child));
        let local = Pose::local(&scene.objects[index]);
        let link = parent.map(|parent| {
            let parent = &self.records[parent];
            (parent.node.entity, local.under_turned_if(parent.is_turned))
        });
        let is_requested = link.is_some() || needs.is_dynamic || !record.node.requests.is_empty();
        let is_requested = is_requested && !scene.objects[index].is_baking_only;
        let added = record.runs.iter().flat_map(|run| &run.added);
        let own: Vec<_> = added.filter(|added| added.0 == primary).map(|added| added.1).collect();
        let mut node = record.node;
        self.apply(scene, index, &mut node, &own, Desired { needs, link, is_requested });
        self.records[slot].node = node;
        link.is_some()
    }

    /// How an entity must be turned, so that a camera or light from a baker faces +Z.
    fn refacing(&self, index: usize, entity: Entity) -> Refacing {
        let is_baked = |component| self.records.at(index).owner(entity, component).is_some();
        match [ComponentType::of::<Camera>(), ComponentType::of::<Light>()]
            .into_iter()
            .any(is_baked)
        {
            true => Refacing::of(&self.world, entity),
            false => Refacing::None,
        }
    }

    /// Adds and removes the derived components of one entity. `own` has the types that bakers added to the entity.
    fn apply(
        &mut self,
        scene: &AuthoringScene,
        index: usize,
        node: &mut EntityRecord,
        own: &[ComponentType],
        Desired { needs, link, is_requested }: Desired,
    ) {
        let (object, record) = (&scene.objects[index], self.records.at(index));
        let Settings { is_static, section } = Settings::of(scene, index);
        let is_in_use = record.prefab.is_none_or(|root| self.prefabs.used.contains(&root));
        let local = link.map(|(_, local)| local).or(needs.is_dynamic.then_some(record.pose));
        let has_matrix = needs.has_matrix || link.is_some();
        let refacing = match self.refacing(index, node.entity) {
            // The session never changes a transform that a baker wrote, so a tag says that it is reversed.
            Refacing::HalfTurn if !has_matrix => Refacing::Tag,
            refacing => refacing,
        };
        let turned = |pose: Pose| pose.turned_if(refacing == Refacing::HalfTurn);
        let (local, post) = local.map(|pose| turned(pose).split()).unzip();
        let is_primary = node.entity == record.node.entity;
        self.changed.iter_mut().for_each(|changed| changed.push(node.entity));

        let mut writer = Writer { world: &mut self.world, node, own, bit: 1, clash: None };
        writer.write(has_matrix.then(|| LocalToWorld(turned(record.pose).matrix())));
        writer.write(local);
        writer.write(post.flatten());
        writer.write(link.map(|(parent, _)| Parent(parent)));
        // Only a clash of transforms is an error. A baker may add a name or one of the tags itself.
        let clash = writer.clash;
        writer.write(is_primary.then(|| Name::new(object.name.clone())));
        writer.write((refacing == Refacing::Tag).then_some(FacesBackward));
        writer.write((!object.is_active).then_some(Disabled));
        writer.write(is_static.then_some(Static));
        writer.write(record.prefab.map(|_| Prefab));
        writer.write((section != 0).then_some(Section(section)));
        writer.write((is_requested && is_in_use).then_some(Requested));
        // Undoing a baker or a derived component may have removed a type that is still required.
        let required = Vec::from_iter(own.iter().flat_map(|ty| ty.required()));
        if !required.is_empty() {
            // This fails only if a baking system destroyed the entity.
            _ = self.world.add_default(node.entity, required);
        }

        let owner = clash.map(|component| (component, record.owner(node.entity, component)));
        if let Some((component, owner)) = owner {
            let baker =
                owner.map(|baker| format!("the baker `{}`", self.baking.bakers[baker].name));
            let message = format!(
                "{} added `{component}` on {}, which its transform usage adds too\n\
                 help: ask for `TransformUsage::Manual` to write an entity's transform by hand",
                baker.as_deref().unwrap_or("a baker"),
                quote(&object.name),
            );
            self.report(scene, index, object.place, message);
        }
    }
}

/// Adds and removes derived components, always in the same order, and leaves alone what
/// bakers and baking systems added.
struct Writer<'a> {
    world: &'a mut World,
    node: &'a mut EntityRecord,
    own: &'a [ComponentType],
    /// The bit in `EntityRecord::derived` of the next type to be written.
    bit: u16,
    clash: Option<ComponentType>,
}

impl Writer<'_> {
    fn write<T: Component>(&mut self, value: Option<T>) {
        let (bit, component) = (self.bit, ComponentType::of::<T>());
        let was_written = self.node.derived & bit != 0;
        self.bit <<= 1;
        self.node.derived &= !bit;
        match value {
            value if self.own.contains(&component) => {
                self.clash = self.clash.or(value.map(|_| component));
            }
            Some(value) => {
                // This fails only if a baking system destroyed the entity.
                _ = self.world.add(self.node.entity, value);
                self.node.derived |= bit;
            }
            None if was_written => _ = self.world.remove::<T>(self.node.entity),
            None => {}
        }
    }
}
