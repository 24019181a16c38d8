//! Who serves in which army, follows which leader and holds which equipment.
//!
//! No code here looks for a link to the dead. Each relationship says what happens to such a link.

use std::collections::BTreeMap;

use dotwork::prelude::*;

use super::Round;
use super::combat::Tally;
use super::orders::{Heading, Rival};

/// The distance between two soldiers in formation.
const SPACING: f32 = 1.3;

/// Raises an army, in a line of squads that face the object's +Z.
#[derive(Authoring)]
pub(super) struct Barracks {
    /// How many squads it has.
    #[authoring(default = 4, range = 1..=200)]
    squads: u32,
    /// How many soldiers each has, with its leader.
    #[authoring(default = 9, range = 1..=1000)]
    soldiers: u32,
    /// The colour of its soldiers.
    color: Color,
    /// What each of them is a copy of.
    soldier: EmbeddedPrefab,
    /// What each soldier holds. The squads take these lists in turn.
    kits: Vec<Vec<EmbeddedPrefab>>,
    /// What each leader holds too.
    flag: EmbeddedPrefab,
}

/// An army, which lasts from round to round.
#[derive(Component, Clone)]
pub struct Army {
    /// The colour of its soldiers.
    pub color: Color,
    squads: u32,
    soldiers: u32,
    soldier: Entity,
    kits: Vec<Vec<Entity>>,
    flag: Entity,
}

impl Bake for Barracks {
    fn bake(&self, baker: &mut Baker) -> Result {
        let Self { squads, soldiers, color, .. } = *self;
        let [soldier, flag] = [&self.soldier, &self.flag].map(|prefab| baker.prefab(prefab));
        let kits = self.kits.iter().map(|kit| kit.iter().map(|item| baker.prefab(item)).collect());
        let army = Army { color, squads, soldiers, soldier, kits: kits.collect(), flag };
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, army)
    }
}

/// Marches and fights. It brings the other components that this takes.
#[derive(Authoring, Component, Clone, Copy)]
#[component(require(Heading, Smoothed, Tint))]
pub struct Soldier {
    /// Metres a second.
    #[authoring(range = 0.1..=50.0)]
    pub speed: f32,
}

/// Chooses the squads that its own one fights.
#[derive(Component, Clone, Copy)]
#[component(require(Buffer<Rival>))]
pub struct Leader;

/// From a soldier to its army.
#[derive(Component, Clone, Copy)]
#[component(relationship)]
pub struct Serves(pub Entity);

/// From a soldier to its leader. The link is removed when the leader falls.
#[derive(Component, Clone, Copy)]
#[component(relationship(acyclic))]
pub struct Follows(pub Entity);

/// From a weapon, a shield or a flag to its holder, with whom it is destroyed.
#[derive(Component, Clone, Copy)]
#[component(relationship(despawn_source))]
pub struct HeldBy(pub Entity);

pub(super) fn muster(
    armies: Query<(Entity, &Army, &LocalTransform)>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) {
    *tally = Tally::default();
    for (entity, army, camp) in armies {
        let width = army.soldiers.isqrt();
        for squad in 0..army.squads {
            let middle = (squad as f32 - (army.squads - 1) as f32 / 2.0) * (width as f32 + 1.5);
            let kit = army.kits.iter().cycle().nth(squad as usize);
            let mut leader = None;
            for number in 0..army.soldiers {
                let file = (number % width) as f32 - (width - 1) as f32 / 2.0;
                let offset = SPACING * vec3(middle + file, 0.0, -((number / width) as f32));
                let place = *camp * LocalTransform::from_position(offset);
                let soldier = commands.instantiate_at(army.soldier, place);
                commands
                    .add(soldier, (Serves(entity), BaseColor(army.color), DespawnOnExit(Round)));
                kit.into_iter().flatten().for_each(|&item| equip(&mut commands, soldier, item));
                enlist(&mut commands, soldier, *leader.get_or_insert(soldier));
            }
        }
    }
}

fn equip(commands: &mut CommandWriter, soldier: Entity, prefab: Entity) {
    let item = commands.instantiate(prefab);
    commands.add(item, (HeldBy(soldier), Parent(soldier)));
}

fn enlist(commands: &mut CommandWriter, soldier: Entity, leader: Entity) {
    if soldier == leader {
        commands.add(soldier, Leader);
    } else {
        commands.add(soldier, Follows(leader));
    }
}

/// Gives a flag to each new leader, whether it was mustered or promoted.
pub(super) fn raise_flags(
    leaders: Query<(Entity, OfTarget<Serves, Army>), Added<Leader>>,
    mut commands: Commands,
) {
    for (leader, army) in &leaders {
        army.into_iter().for_each(|army| equip(&mut commands, leader, army.flag));
    }
}

/// When a leader falls, its followers lose their links. The first of them leads the others.
pub(super) fn promote(lost: OnRemove<Follows>, living: Lookup<&Soldier>, mut commands: Commands) {
    let mut heirs = BTreeMap::new();
    // A soldier that falls loses its link too.
    for &(soldier, Follows(fallen)) in lost.iter().filter(|(soldier, _)| living.has(*soldier)) {
        enlist(&mut commands, soldier, *heirs.entry(fallen).or_insert(soldier));
    }
}

/// An army has its list of soldiers for only as long as there are any.
pub(super) type Standing = (With<Army>, With<Sources<Serves>>);

pub(super) fn is_one_left(standing: Query<(), Standing>) -> bool {
    standing.count() <= 1
}
