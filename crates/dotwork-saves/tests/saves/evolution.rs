//! Old saves in a program whose types have changed.

use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::saved;
use super::versions::with_deleted_type;
use crate::sample::Gold;
use crate::support::step;

mod first {
    use super::*;

    #[derive(Component, Clone, Default)]
    pub struct Ship {
        pub hull: u8,
        pub escort: Entity,
    }

    #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    pub struct Fleet(pub u8);

    #[derive(BufferElement, Clone)]
    pub struct Crate {
        pub mass: u8,
    }

    #[derive(Describe, Clone)]
    pub struct Score {
        pub points: u8,
    }

    pub fn count(mut frames: Local<u8>, mut score: ResMut<Score>) {
        *frames += 1;
        score.points = *frames;
    }
}

/// Everything is renamed, reordered, widened or added to.
mod second {
    use super::*;

    #[derive(Component, Clone, Debug, Default, PartialEq)]
    #[describe(alias = "Ship")]
    pub struct Vessel {
        pub escort: Entity,
        #[describe(default = 50)]
        pub shield: u32,
        #[describe(alias = "hull")]
        pub armour: u32,
    }

    #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    #[describe(alias = "Fleet")]
    pub struct Armada(pub u16);

    #[derive(BufferElement, Clone, Debug, PartialEq)]
    #[describe(alias = "Crate")]
    pub struct Cargo {
        pub is_fragile: bool,
        pub mass: u32,
    }

    #[derive(Describe, Clone, Default)]
    #[describe(alias = "Score")]
    pub struct Tally {
        pub best: u32,
        pub points: u32,
    }

    pub fn tick(mut frames: Local<u32>, mut tally: ResMut<Tally>) {
        *frames += 1;
        tally.best = *frames;
    }
}

/// A save of two ships and their handles. The second one's `Ship` is still in a command.
fn two_ships() -> (Save, [Entity; 2]) {
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    let escort = world.spawn(Gold(5));
    let flagship = world.spawn((first::Ship { hull: 9, escort }, Gold(6)));
    commands.add(escort, first::Ship { hull: 3, escort: flagship });
    commands.remove::<first::Ship>(flagship);
    world.defer::<groups::BeginSimulation>(commands);
    (Save::from_bytes(saved(&mut world)).unwrap(), [flagship, escort])
}

fn load<B: Bundle>(save: &Save, migrations: Migrations) -> Result<(World, Vec<String>), SaveError> {
    let mut world = World::new();
    world.spawn(Gold(77));
    step(&mut world, 1);
    let before = saved(&mut world);
    let outcome =
        save.clone().load_into(&mut world, &ComponentTypes::new().with::<B>(), migrations);
    world.check_invariants();
    assert!(outcome.is_ok() || saved(&mut world) == before, "a failed load left a trace");
    outcome.map(|dropped| (world, dropped))
}

#[test]
fn components_and_waiting_commands_follow_added_reordered_and_renamed_fields() {
    use second::Vessel;
    let (save, [flagship, escort]) = two_ships();
    let (mut world, _) = load::<(Vessel, second::Armada)>(&save, Migrations::new()).unwrap();
    assert_eq!(world.get(flagship).ok(), Some(&Vessel { escort, shield: 50, armour: 9 }));
    assert_eq!(world.get(flagship).ok(), Some(&Gold(6)));
    step(&mut world, 1);
    assert_eq!(world.get(escort).ok(), Some(&Vessel { escort: flagship, shield: 50, armour: 3 }));
    assert!(!world.has::<Vessel>(flagship));
}

#[test]
fn shared_and_chunk_components_buffers_resources_and_system_state_follow_too() {
    use second::*;
    let mut old = World::new();
    let cargo = Buffer::from_iter([first::Crate { mass: 4 }]);
    let flagship = PerChunk(first::Ship { hull: 2, escort: Entity::NULL });
    let ship = old.spawn((first::Fleet(7), cargo, flagship));
    old.insert_resource(first::Score { points: 0 });
    old.add_system(first::count.named("count")).unwrap();
    step(&mut old, 3);

    let mut world = World::new();
    world.insert_resource(Tally::default());
    world.add_system(tick.named("tick")).unwrap();
    let types = ComponentTypes::new().with::<(Armada, Buffer<Cargo>, PerChunk<Vessel>)>();
    let save = Save::from_bytes(saved(&mut old)).unwrap();
    let refusal = save.clone().load_into(&mut world, &types, Migrations::new()).unwrap_err();
    assert!(refusal.to_string().contains("the system `count`"), "{refusal}");
    save.load_into(&mut world, &types, Migrations::new().rename_system("count", "tick")).unwrap();
    step(&mut world, 1);
    assert_eq!(world.get::<Armada>(ship).unwrap().0, 7);
    assert_eq!(
        world.get::<Buffer<Cargo>>(ship).unwrap()[..],
        [Cargo { is_fragile: false, mass: 4 }]
    );
    assert_eq!(world.get::<PerChunk<Vessel>>(ship).unwrap().0.armour, 2);
    let tally = world.resource::<Tally>().unwrap();
    assert_eq!((tally.points, tally.best), (3, 4));
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Wreck(String);

#[test]
fn conversions_chain_and_reach_waiting_commands() {
    let (save, [flagship, escort]) = two_ships();
    let migrations = Migrations::new()
        .convert(|old: second::Vessel| Ok(Wreck(format!("{} of {}", old.armour, old.shield))))
        .convert(|first::Ship { hull, escort }| {
            Ok(second::Vessel { escort, shield: 10, armour: hull.into() })
        });
    let (mut world, _) = load::<Wreck>(&save, migrations).unwrap();
    assert_eq!(world.get::<Wreck>(flagship).unwrap().0, "9 of 10");
    step(&mut world, 1);
    assert_eq!(world.get::<Wreck>(escort).unwrap().0, "3 of 10");
    assert!(!world.has::<Wreck>(flagship));
}

#[test]
fn a_step_edits_the_loaded_world_and_a_failed_migration_changes_nothing() {
    let (save, [flagship, _]) = two_ships();
    let sink = move |world: &mut World| {
        world.despawn(flagship);
        Ok(())
    };
    let (world, _) = load::<first::Ship>(&save, Migrations::new().then(sink)).unwrap();
    assert_eq!(world.entity_count(), 1);
    for failing in [
        Migrations::new().then(sink).then(|_| Err(Failure::new("no harbour"))),
        Migrations::new().convert::<first::Ship, Wreck>(|_| Err(Failure::new("no harbour"))),
    ] {
        let error = load::<(first::Ship, Wreck)>(&save, failing).map(drop).unwrap_err();
        assert!(
            matches!(error.kind(), SaveErrorKind::Migration(why) if why.contains("no harbour"))
        );
    }
}

#[test]
fn an_unclaimed_component_is_an_error_unless_it_is_discarded() {
    let (save, [flagship, _]) = two_ships();
    let save =
        Save::from_bytes(with_deleted_type(&save.to_bytes().unwrap(), "Ship", "Raft")).unwrap();
    for migrations in [Migrations::new(), Migrations::new().discard("Boat")] {
        let error = load::<Gold>(&save, migrations).map(drop).unwrap_err();
        assert_eq!(*error.kind(), SaveErrorKind::Unclaimed("the component `Raft`".into()));
    }
    for migrations in [Migrations::new().discard("Raft"), Migrations::new().discard_unclaimed()] {
        let (mut world, dropped) = load::<Gold>(&save, migrations).unwrap();
        assert_eq!(dropped, ["a command on `Raft`", "the component `Raft`"]);
        step(&mut world, 1);
        assert_eq!(world.get(flagship).ok(), Some(&Gold(6)));
    }
}

#[test]
fn an_unclaimed_field_or_resource_is_an_error_unless_it_is_discarded() {
    #[derive(Component, Clone)]
    struct Ship {
        hull: u8,
    }
    let (save, [flagship, _]) = two_ships();
    let error = load::<Ship>(&save, Migrations::new()).map(drop).unwrap_err();
    assert_eq!(*error.kind(), SaveErrorKind::Unclaimed("the field `Ship.escort`".into()));
    let (world, dropped) = load::<Ship>(&save, Migrations::new().discard("Ship.escort")).unwrap();
    assert_eq!((world.get::<Ship>(flagship).unwrap().hull, dropped.len()), (9, 1));

    let mut old = World::new();
    old.insert_resource(first::Score { points: 1 });
    let save = Save::from_bytes(with_deleted_type(&saved(&mut old), "Score", "Merit")).unwrap();
    let error = load::<Gold>(&save, Migrations::new()).map(drop).unwrap_err();
    assert_eq!(*error.kind(), SaveErrorKind::Unclaimed("the resource `Merit`".into()));
    assert_eq!(load::<Gold>(&save, Migrations::new().discard("Merit")).unwrap().1.len(), 1);
}

#[test]
fn a_field_of_another_type_is_an_error_that_names_it_even_when_discarding() {
    #[derive(Component, Clone)]
    struct Ship {
        hull: String,
        escort: Entity,
    }
    let error = load::<Ship>(&two_ships().0, Migrations::new().discard_unclaimed()).map(drop);
    assert!(error.unwrap_err().to_string().contains("Ship.hull"));
}
