//! Weapons strike, shields block, and the wounded fall.
//!
//! A parallel job sends each `Strike`, and two systems read those at different rates. One of them
//! aims a `Blow` at the victim's shield, from which it travels on to the victim unless it is blocked.

use dotwork::prelude::*;

use super::Rules;
use super::armies::{HeldBy, Soldier};
use super::orders::{Attacks, Heading};

/// What is left of a soldier or a shield. It is tracked, so `Changed` passes just the ones that were hit.
#[derive(Authoring, Component, Clone, Copy)]
#[component(tracked)]
pub struct Health(pub u32);

/// Strikes the target of its holder.
#[derive(Authoring, Component, Clone, Copy)]
#[component(require(Reload, Smoothed))]
pub(super) struct Weapon {
    /// The health that a blow takes.
    #[authoring(range = 1..)]
    damage: u32,
    /// From how far it strikes.
    #[authoring(range = 1.2..)]
    reach: f32,
    /// The mean seconds between two strikes.
    #[authoring(range = 0.05..)]
    interval: f64,
}

/// The time until a weapon can strike again. It starts ready.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct Reload(Timer);

/// Blocks some of the blows at its holder, and loses one health for each.
#[derive(Authoring, Component, Clone, Copy)]
pub(super) struct Shield {
    /// The share of the blows that it blocks.
    #[authoring(range = 0.0..=1.0)]
    cover: f32,
}

/// A weapon has struck at a soldier.
#[derive(Event, Clone, Copy)]
pub struct Strike {
    victim: Entity,
    blow: Blow,
}

#[derive(Event, Clone, Copy)]
#[event(travels = HeldBy)]
pub(super) struct Blow {
    damage: u32,
    /// From 0 to 1. A shield blocks a blow with less than its cover.
    skill: f32,
}

/// What has happened in this round.
#[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// How many strikes were sent.
    pub strikes: u32,
    /// How many of those a shield stopped.
    pub blocked: u32,
    /// How many reached a soldier.
    pub landed: u32,
    /// The health that soldiers have lost.
    pub damage: u32,
    /// How many soldiers have fallen.
    pub fallen: u32,
}

/// What a weapon needs to know of its holder.
type Holder<'a> = (OfTarget<'a, HeldBy, Attacks>, OfTarget<'a, HeldBy, Heading>);

pub(super) fn swing(
    time: Time,
    rules: Single<&Rules>,
    mut weapons: Query<(Entity, &Weapon, &mut Reload, &mut LocalTransform, Holder)>,
    mut strikes: EventWriter<Strike>,
) {
    let (seed, job) = (rules.seed, weapons.job().with(strikes.writer()));
    job.schedule_parallel(move |(entity, weapon, reload, place, (target, heading)), strikes| {
        reload.0.tick(time);
        let is_in_reach = heading.and_then(|it| it.0).is_some_and(|it| it.length() <= weapon.reach);
        if let Some(target) = target.filter(|_| is_in_reach && reload.0.is_finished()) {
            let mut random = Random::new(seed, entity, time.tick());
            let blow = Blow { damage: weapon.damage, skill: random.f32() };
            strikes.send(Strike { victim: target.0, blow });
            reload.0 = Timer::once(weapon.interval * f64::from(0.5 + random.f32()));
        }
        // It falls level as it strikes, and rises as it gets ready.
        place.rotation = Quat::from_rotation_x(1.5 - 1.2 * reload.0.fraction());
    });
}

pub(super) fn deliver(
    strikes: EventReader<Strike>,
    held: Lookup<&Sources<HeldBy>>,
    shields: Lookup<&Shield>,
    mut commands: Commands<super::Blows>,
) {
    for &Strike { victim, blow } in &strikes {
        let shield = held.sources(victim).find(|&item| shields.has(item));
        commands.trigger(shield.unwrap_or(victim), blow);
    }
}

/// It runs once a frame, and still sees each strike of each fixed step once.
pub(super) fn count_strikes(strikes: EventReader<Strike>, mut tally: ResMut<Tally>) {
    tally.strikes += strikes.len() as u32;
}

pub(super) fn block(
    blows: On<Blow>,
    shields: Lookup<&Shield>,
    mut health: Lookup<&mut Health>,
    mut tally: ResMut<Tally>,
) {
    for blow in &blows {
        if shields.try_get(blow.target).is_some_and(|shield| blow.skill < shield.cover)
            && let Some(Health(left @ 1..)) = health.try_get_mut(blow.target)
        {
            *left -= 1;
            tally.blocked += 1;
            blow.stop();
        }
    }
}

pub(super) fn wound(
    blows: On<Blow>,
    mut soldiers: Lookup<&mut Health, With<Soldier>>,
    mut tally: ResMut<Tally>,
) {
    for blow in &blows {
        if let Some(Health(left)) = soldiers.try_get_mut(blow.target) {
            let damage = blow.damage.min(*left);
            *left -= damage;
            (tally.landed, tally.damage) = (tally.landed + 1, tally.damage + damage);
        }
    }
}

/// Destroys the soldiers and shields that have no health left.
pub(super) fn bury(hit: Query<(Entity, &Health), Changed<Health>>, mut commands: Commands) {
    for (entity, _) in hit.iter().filter(|(_, health)| health.0 == 0) {
        commands.despawn(entity);
    }
}

pub(super) fn count_fallen(fallen: OnDestroy<Soldier>, mut tally: ResMut<Tally>) {
    tally.fallen += fallen.len() as u32;
}
