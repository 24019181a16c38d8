//! The filters that pass single entities: `Changed`, `Added` and the filter by target.

use dotwork_ecs::*;

use super::versions::*;
use crate::support::step;

#[derive(Component, Clone)]
#[component(tracked)]
struct Wounds(u32);

#[derive(Component, Clone)]
struct Cursed;

#[derive(Component, Clone)]
struct Noticed;

fn notice(
    wounded: Query<Entity, Changed<Wounds>>,
    cursed: Query<(), Added<Cursed>>,
    noticed: Query<(), With<Noticed>>,
    mut commands: Commands<groups::BeginInitialization>,
    notes: Option<ResMut<Notes>>,
) {
    note(notes, format!("{} {} {}", wounded.count(), cursed.count(), noticed.count()));
    commands.add_all(cursed.prepared(), Noticed);
}

#[test]
fn chg_16_filters_and_waiting_commands_reach_the_same_entities_after_a_load() {
    let mut straight = played([notice.into_config()], 0);
    let all = straight.spawn_batch((0..700).map(|_| (Wounds(0), Cursed)));
    step(&mut straight, 2);
    straight.remove_all::<Noticed>(&all).unwrap();
    straight.spawn((Wounds(0), Cursed));
    step(&mut straight, 1);
    straight.set(all[3], Wounds(1)).unwrap();
    straight.set(all[600], Wounds(1)).unwrap();

    let mut resumed = played([notice.into_config()], 0);
    carry_whole(&mut straight, &mut resumed);
    assert_eq!(next_notes(&mut resumed), ["2 0 1"]);
}

#[derive(Component, Clone)]
#[component(relationship)]
struct Serves(Entity);

#[derive(Component, Clone)]
struct Lord;

fn muster(
    time: Time,
    lord: Single<Entity, With<Lord>>,
    mut vassals: Query<&Wounds>,
    noticed: Query<(), With<Noticed>>,
    mut commands: Commands<groups::BeginInitialization>,
    notes: Option<ResMut<Notes>>,
) {
    if time.tick() == 1 {
        vassals.filter_target::<Serves>(*lord);
    }
    note(notes, format!("{} {}", vassals.count(), noticed.count()));
    commands.add_all(vassals.prepared(), Noticed);
}

#[test]
fn qry_20_a_save_holds_the_filters_by_target_of_systems_and_commands() {
    let mut straight = played([muster.into_config()], 0);
    let [lord, other] = [straight.spawn(Lord), straight.spawn(())];
    let all = straight.spawn_batch([lord, other, lord].map(|it| (Wounds(0), Serves(it))));
    step(&mut straight, 2);
    straight.remove_all::<Noticed>(&all).unwrap();

    let mut resumed = played([muster.into_config()], 0);
    carry_whole(&mut straight, &mut resumed);
    assert_eq!(next_notes(&mut resumed), ["2 2"]);
}
