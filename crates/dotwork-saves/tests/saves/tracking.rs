//! The versions of single entities, which `Changed` and `Added` test.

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
