//! Commands that wait in a save: on lists, queries and groups, and custom ones.

use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_math::Vec3;
use dotwork_saves::*;
use dotwork_transform::*;

use super::campaign::saved;
use super::versions::with_deleted_type;
use crate::sample::*;
use crate::support::*;

fn program() -> World {
    let mut world = World::new();
    world.set_error_policy(ErrorPolicy::Collect);
    world
}

fn squad(motto: &str) -> Squad {
    Squad { leader: Entity::NULL, motto: motto.into() }
}

/// Records with a group's owner and all the guards, of which the first four are its members.
type Recorder = fn(&mut CommandBuffer, &mut World, Entity, &[Entity]);

fn waiting(record: Recorder) -> World {
    let (mut world, mut commands) = (program(), CommandBuffer::new());
    let motto = |at: u32| if at.is_multiple_of(2) { "even" } else { "odd" };
    let guards = world.spawn_batch((0..12).map(|at| (Gold(at), Asleep, squad(motto(at)))));
    world.set_enabled::<Asleep>(guards[3], false).unwrap();
    world.remove::<Gold>(guards[1]);
    let owner = world.spawn((Name::new("Owner"), LocalTransform::IDENTITY));
    let members: LinkedGroup = [owner].iter().chain(&guards[..4]).map(|&at| Linked(at)).collect();
    world.add(owner, members).unwrap();
    world.add(guards[5], (LocalTransform::IDENTITY, Parent(owner))).unwrap();
    world.update(0.1);
    world.get_mut::<Gold>(guards[2]).unwrap().0 += 1;
    record(&mut commands, &mut world, owner, &guards);
    world.defer::<groups::BeginSimulation>(commands);
    world
}

fn load(bytes: &[u8], world: &mut World, migrations: Migrations) -> Result<Vec<String>, SaveError> {
    Save::from_bytes(bytes.to_vec())?.load_into(world, &types(), migrations)
}

#[test]
fn each_of_the_librarys_commands_does_after_a_load_what_it_would_have_done() {
    let recorders: &[Recorder] = &[
        |c, w, owner, _| c.add_all(w.select::<With<Asleep>>(), (Follows(owner), squad("new"))),
        |c, _, _, guards| {
            let new = c.spawn(Gold(1));
            c.add_all([guards[0], new], Follows(new));
        },
        |c, w, _, _| c.remove_all::<(Gold, Asleep)>(w.select::<WithDisabled<Asleep>>()),
        |c, _, _, guards| c.remove_all::<Squad>(&guards[2..6]),
        |c, w, _, _| c.despawn_all(w.select::<With<Squad>>().with_shared(squad("odd")).unwrap()),
        |c, w, _, _| {
            type Idle = (With<Squad>, Or<(Without<Gold>, Without<Asleep>)>);
            c.despawn_all(w.select::<Idle>());
        },
        |c, w, _, _| c.despawn_all(w.select::<(AnyOf<(Gold, Ticket)>, IgnoreEnabled)>()),
        |c, w, _, _| {
            let since = w.version() - 1;
            let mut changed = w.query_filtered::<(), Changed<Gold>>();
            changed.changed_since(since);
            c.despawn_all(changed.prepared());
        },
        |c, w, _, _| {
            let since = w.version() - 1;
            type Either =
                Or<(With<Name>, Changed<Gold>, (With<Asleep>, Without<Gold>, IgnoreEnabled))>;
            let mut either = w.query_filtered::<(), Either>();
            either.changed_since(since + 1);
            c.add_all(either.prepared(), Ticket('x'));
        },
        |c, w, _, _| {
            type Either = Or<(With<Name>, (With<Asleep>, IgnoreEnabled))>;
            c.despawn_all(w.select::<Either>());
        },
        |c, _, _, guards| c.despawn_all(&guards[6..]),
        |c, w, _, _| c.set_enabled_all::<Asleep>(w.select::<With<Gold>>(), false),
        |c, _, _, guards| c.set_enabled_all::<Asleep>(&guards[2..5], true),
        |c, w, owner, _| c.add_in_group(owner, &w.select::<With<Gold>>(), Follows(owner)),
        |c, w, owner, _| c.set_in_group(owner, &w.select::<With<Gold>>(), Gold(50)),
        |c, _, owner, _| c.replace_in_group(owner, Gold(60)),
        |c, _, owner, _| _ = c.instantiate_at(owner, Vec3::X),
        |c, _, _, guards| {
            let parent = c.spawn(LocalTransform::from(Vec3::Y));
            c.reparent_in_place(guards[5], Some(parent));
        },
        |c, _, owner, _| c.despawn_recursive(owner),
    ];
    for (number, &record) in recorders.iter().enumerate() {
        let (mut straight, mut resumed) = (waiting(record), program());
        let (bytes, before) = (saved(&mut straight), straight.state_hash().unwrap());
        load(&bytes, &mut resumed, Migrations::new()).unwrap();
        assert!(saved(&mut resumed) == bytes, "command {number} is saved otherwise after a load");
        for world in [&mut straight, &mut resumed] {
            step(world, 1);
            assert_eq!(reports(world), "", "command {number}");
        }
        assert_ne!(straight.state_hash().unwrap(), before, "command {number} does nothing");
        // The bytes also hold the order of chunks, and their change versions.
        assert!(saved(&mut resumed) == saved(&mut straight), "command {number} plays otherwise");
    }
}

#[test]
fn a_command_on_many_entities_that_fails_changes_none_after_a_load_either() {
    let mut world = program();
    let bytes = saved(&mut waiting(|commands, world, owner, guards| {
        commands.set_in_group(owner, &world.select::<With<Squad>>(), Gold(50));
        commands.set_enabled_all::<Asleep>([guards[0], owner], false);
    }));
    load(&bytes, &mut world, Migrations::new()).unwrap();
    let before = world.state_hash().unwrap();
    step(&mut world, 1);
    assert_eq!((world.take_reports().len(), world.state_hash().unwrap()), (2, before));
}

#[test]
fn a_command_whose_query_names_a_discarded_type_is_dropped_whole() {
    #[derive(Component, Clone)]
    struct Cursed;

    let mut old = waiting(|commands, world, _, _| {
        commands.despawn_all(world.select::<(With<Gold>, With<Cursed>)>());
    });
    let (bytes, mut world) = (with_deleted_type(&saved(&mut old), "Cursed", "Doomed"), program());
    let error = load(&bytes, &mut world, Migrations::new()).unwrap_err();
    assert!(error.to_string().contains("query names `Doomed`"), "{error}");
    assert_eq!(load(&bytes, &mut world, Migrations::new().discard("Doomed")).unwrap().len(), 1);
    step(&mut world, 1);
    assert_eq!(world.entity_count(), old.entity_count());
}

#[test]
fn a_query_of_another_world_is_not_saved() {
    let mut world = waiting(|commands, _, _, _| commands.despawn_all(World::new().select::<()>()));
    let error = Save::new(&mut world).unwrap_err().to_string();
    assert!(error.contains("`despawn_all`") && error.contains("another world"), "{error}");
}

#[derive(Describe, Clone)]
struct Earn<const IS_SAVED: bool>(u32);

impl<const IS_SAVED: bool> EntityCommand for Earn<IS_SAVED> {
    const NAME: &'static str = "earn";
    const IS_SAVED: bool = IS_SAVED;

    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
        world.get_mut::<Gold>(entity).map(|gold| gold.0 += self.0)
    }
}

#[test]
fn a_command_of_the_users_is_saved_if_it_says_so_and_loads_where_it_is_accepted() {
    let mut world = waiting(|commands, _, _, guards| commands.custom(guards[0], Earn::<false>(99)));
    let error = Save::new(&mut world).unwrap_err().to_string();
    assert!(error.contains("`earn`") && error.contains("commands.rs"), "{error}");

    let mut world = waiting(|commands, _, _, guards| commands.custom(guards[0], Earn::<true>(99)));
    let (bytes, mut world) = (saved(&mut world), program());
    let error = load(&bytes, &mut world, Migrations::new()).unwrap_err().to_string();
    assert!(error.contains("`earn`") && error.contains("accept_command"), "{error}");
    let dropped = load(&bytes, &mut world, Migrations::new().discard("earn")).unwrap();
    assert_eq!(dropped, ["the command `earn`"]);

    world.accept_command::<Earn<true>>();
    load(&bytes, &mut world, Migrations::new()).unwrap();
    step(&mut world, 1);
    assert!(world.query::<&Gold>().iter().any(|gold| gold.0 == 99));
}

#[test]
fn damage_to_any_byte_of_these_commands_is_refused_or_plays() {
    let bytes = saved(&mut waiting(|commands, world, owner, guards| {
        commands.set_in_group(owner, &world.select::<AnyOf<(Gold, Follows)>>(), Gold(50));
        commands.add_all(&guards[..2], Follows(owner));
        commands.despawn_all(world.select::<With<Squad>>().with_shared(squad("odd")).unwrap());
        commands.reparent_in_place(guards[5], None);
        commands.spawn(PostLoadCommands::new(CommandBuffer::new()));
    }));
    let find = |text: &[u8]| bytes.windows(text.len()).rposition(|found| found == text).unwrap();
    let (mut world, mut refused) = (program(), 0);
    let places = find(b"BeginSimulation")..find(b"POSTLOAD") + 48;
    for at in places.clone() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        reseal(&mut damaged);
        refused += usize::from(load(&damaged, &mut world, Migrations::new()).is_err());
        step(&mut world, 1);
    }
    assert!((1..places.len()).contains(&refused));
}
