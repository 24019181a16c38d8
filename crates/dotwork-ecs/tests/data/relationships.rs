//! Links, and the reverse lists that the world keeps of them.

use dotwork_describe::Describe;

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(relationship)]
struct Aims(Entity);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(relationship(despawn_source, acyclic))]
struct PartOf {
    slot: u8,
    whole: Entity,
}

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(relationship(acyclic, target = on))]
struct Needs {
    on: Entity,
    because: Entity,
}

fn part_of(whole: Entity) -> PartOf {
    PartOf { slot: 0, whole }
}

fn needs<const N: usize>(all: [Entity; N]) -> Buffer<Needs> {
    all.map(|on| Needs { on, because: Entity::NULL }).into()
}

fn sources<R: Relationship>(world: &World, target: Entity) -> Vec<Entity> {
    world.check_invariants();
    world.sources::<R>(target).collect()
}

fn empties<const N: usize>(world: &mut World) -> [Entity; N] {
    [(); N].map(|()| world.spawn(()))
}

#[test]
fn rel_01_a_target_lists_its_sources_in_the_order_of_linking() -> Result {
    let mut world = World::new();
    let [castle, mill, late] = empties(&mut world);
    let [first, second] = [(); 2].map(|()| world.spawn(Aims(castle)));
    world.add(late, Aims(castle))?;
    world.set(first, Aims(castle))?;
    assert_eq!(sources::<Aims>(&world, castle), [first, second, late]);

    world.set(first, Aims(mill))?;
    assert_eq!(sources::<Aims>(&world, castle), [second, late]);
    assert_eq!(sources::<Aims>(&world, mill), [first]);
    world.remove::<Aims>(second);
    world.despawn(late);
    assert!(!world.has::<Sources<Aims>>(castle));

    let army = world.spawn_batch((0..700).map(|_| Red));
    world.add_all(world.select::<With<Red>>(), Aims(castle))?;
    assert_eq!(sources::<Aims>(&world, castle), army);
    world.despawn_all(&army[100..600])?;
    assert_eq!(sources::<Aims>(&world, castle), [&army[..100], &army[600..]].concat());
    world.remove_all::<Aims>(world.select::<With<Red>>())?;
    assert!(!world.has::<Sources<Aims>>(castle));
    Ok(())
}

#[test]
fn rel_02_a_buffer_of_links_has_many_targets() -> Result {
    let mut world = World::new();
    let [wood, iron, coal] = empties(&mut world);
    let (axe, oven) = (world.spawn(needs([iron, wood, iron])), world.spawn(needs([coal, iron])));
    assert_eq!(sources::<Needs>(&world, iron), [axe, oven]);

    world.set(axe, needs([coal, iron]))?;
    assert_eq!(sources::<Needs>(&world, iron), [axe, oven]);
    assert_eq!(sources::<Needs>(&world, coal), [oven, axe]);
    assert_eq!(sources::<Needs>(&world, wood), []);

    world.despawn(iron);
    assert_eq!(world.get::<Buffer<Needs>>(oven)?, &needs([coal]));
    world.despawn(coal);
    assert!(world.get::<Buffer<Needs>>(oven)?.is_empty());
    Ok(())
}

#[test]
fn rel_03_a_dead_target_takes_its_links_or_its_sources() -> Result {
    let mut world = World::new();
    let ship = world.spawn(Handle(0));
    let (pirate, sail) = (world.spawn(Aims(ship)), world.spawn(()));
    let mast = world.spawn(part_of(ship));
    link(&mut world, &[mast, sail]);
    (0..5000).fold(sail, |above, _| world.spawn(part_of(above)));
    world.despawn(ship);
    assert_eq!(matching::<()>(&mut world), [ship, pirate]);
    assert!(!world.has::<Aims>(pirate) && !world.has::<Sources<Aims>>(ship));

    for gone in [ship, mast] {
        world.add(pirate, Aims(gone))?;
        let plank = world.spawn(part_of(gone));
        assert!(!world.has::<Aims>(pirate) && !world.contains(plank));
    }
    for nobody in [Entity::NULL, Entity::from_parts(1 << 30, 1)] {
        let waiting = world.spawn(part_of(nobody));
        assert_eq!(world.get::<PartOf>(waiting)?.whole, nobody);
        assert_eq!(world.ancestors::<PartOf>(waiting).count(), 0);
    }

    let island = world.spawn(Blue);
    world.add(pirate, Aims(island))?;
    let islands = world.select::<With<Blue>>();
    World::new().move_matching_from(&mut world, &islands)?;
    assert!(!world.has::<Aims>(pirate));
    world.check_invariants();
    Ok(())
}

#[test]
fn rel_04_a_forbidden_loop_is_refused() -> Result {
    let mut world = World::new();
    let root = world.spawn(Red);
    let leaf = (0..50).fold(root, |above, _| world.spawn(part_of(above)));
    let before = world.state_hash()?;
    let error = world.add(root, (Blue, part_of(leaf))).unwrap_err();
    assert_eq!(error, Error::Loop { source: root, target: leaf, component: of::<PartOf>() });
    assert!(world.set(leaf, part_of(leaf)).is_err());
    assert!(world.add_all(world.select::<With<Red>>(), part_of(leaf)).is_err());
    assert_eq!(world.state_hash()?, before);

    let [ore, bar, wire] = empties(&mut world);
    world.add(bar, needs([ore]))?;
    world.add(wire, needs([ore, bar]))?;
    assert!(world.add(ore, needs([root, wire])).is_err());
    world.add(ore, Aims(bar))?;
    world.add(bar, Aims(ore))?;

    let top = world.sources::<PartOf>(root).next().unwrap();
    world.set_error_policy(ErrorPolicy::Collect);
    world.get_mut::<PartOf>(top)?.whole = leaf;
    world.update_links();
    assert!(world.contains(top) && !world.has::<PartOf>(top));
    assert!(world.take_reports()[0].to_string().contains("its own ancestor"));
    world.check_invariants();
    Ok(())
}

#[test]
fn rel_04_a_link_to_null_or_to_a_destroyed_entity_closes_no_loop() -> Result {
    let mut world = World::new();
    let [dead, cart] = empties(&mut world);
    world.despawn(dead);
    let wheel = world.spawn(needs([cart]));
    assert_eq!(wheel.index(), dead.index());
    world.add(cart, needs([dead, Entity::NULL]))?;
    assert_eq!(world.get::<Buffer<Needs>>(cart)?.len(), 1);
    Ok(())
}

#[test]
fn rel_04_the_check_for_loops_sees_links_that_were_just_written_in_place() -> Result {
    let mut world = World::new();
    let [cart, shed] = empties(&mut world);
    let wheel = world.spawn(part_of(cart));
    world.get_mut::<PartOf>(wheel)?.whole = shed;
    assert!(world.add(shed, part_of(wheel)).is_err());
    world.get_mut::<PartOf>(wheel)?.whole = cart;
    world.add(shed, part_of(wheel))?;
    assert_eq!(sources::<PartOf>(&world, wheel), [shed]);
    Ok(())
}

#[test]
fn rel_05_a_target_that_was_written_in_place_always_reaches_the_change_log() -> Result {
    let mut world = World::new();
    let [old, new, lone] = empties(&mut world);
    let [first, second, idle] = [old, old, Entity::NULL].map(|at| world.spawn(Aims(at)));
    let mut log = ChangeLog::<Aims>::default();
    let mut moves = |source, to, then: &dyn Fn(&mut World)| {
        log.read(&world);
        world.get_mut::<Aims>(source).unwrap().0 = to;
        then(&mut world);
        world.update_links();
        assert!(log.read(&world).unwrap().contains(&source));
        assert!(sources::<Aims>(&world, to).contains(&source));
    };
    let list = |source| Sources::<Aims>::from([Source::new(source)]);
    moves(first, new, &|world| world.set(old, list(second)).unwrap());
    moves(second, new, &|world| _ = world.despawn(old));
    moves(idle, lone, &|world| _ = world.add(lone, list(idle)).unwrap());
    Ok(())
}

#[test]
fn rel_07_an_instance_gets_no_list_for_sources_that_are_not_copied() -> Result {
    let mut world = World::new();
    let original = world.spawn(Red);
    let archer = world.spawn(Aims(original));
    let mut lists = ChangeLog::<Sources<Aims>>::default();
    lists.read(&world);
    world.instantiate(original)?;
    assert_eq!(lists.read(&world), Some(&[][..]));
    assert_eq!(sources::<Aims>(&world, original), [archer]);
    Ok(())
}

#[test]
fn rel_08_waiting_commands_do_the_same_to_links_after_an_import() -> Result {
    let mut world = World::new();
    let [castle, mill, first, second] = empties(&mut world);
    let archer = world.spawn(Aims(castle));
    world.add(first, needs([]))?;
    let record = move |mut commands: Commands<groups::BeginSimulation>| {
        commands.remove::<Sources<Aims>>(castle);
        commands.append(first, Needs { on: mill, because: Entity::NULL });
        commands.add(second, needs([mill]));
    };
    let mut loaded = World::new();
    loaded.add_system(record)?;
    world.add_system(record)?;
    world.update(0.1);
    loaded.import(&world.snapshot()?.export()?, &registered_components())?;
    for world in [&mut world, &mut loaded] {
        world.update(0.1);
        assert!(!world.has::<Aims>(archer));
    }
    assert_eq!(sources::<Needs>(&loaded, mill).len(), 2);
    assert_eq!(sources::<Needs>(&loaded, mill), sources::<Needs>(&world, mill));
    Ok(())
}

#[test]
fn rel_05_a_target_can_be_written_in_place() -> Result {
    let mut world = World::new();
    let [old, new] = empties(&mut world);
    let archers = world.spawn_batch((0..2000).map(|_| Aims(old)));
    let retarget = world.add_system(move |mut all: Query<&mut Aims>| {
        all.schedule_parallel(move |aims| aims.0 = new);
    })?;
    world.update(0.1);
    assert_eq!(
        (sources::<Aims>(&world, old), sources::<Aims>(&world, new)),
        (vec![], archers.clone())
    );
    world.remove_system(retarget)?;

    let (first, second) = (archers[0], archers[1]);
    world.run(move |mut aims: Lookup<&mut Aims>| aims.get_mut(first).unwrap().0 = old)?;
    assert_eq!(sources::<Aims>(&world, old), [first]);

    // The old target's end does not break a link that has already left it.
    world.get_mut::<Aims>(first)?.0 = second;
    world.despawn(old);
    assert_eq!(sources::<Aims>(&world, second), [first]);
    Ok(())
}

#[test]
fn rel_06_a_walk_visits_each_entity_once() -> Result {
    let mut world = World::new();
    let [ore, bar, wire, coil] = empties(&mut world);
    world.add(bar, needs([ore]))?;
    world.add(wire, needs([bar]))?;
    world.add(coil, needs([wire, bar]))?;
    assert_eq!(Vec::from_iter(world.ancestors::<Needs>(coil)), [wire, bar, ore]);
    assert_eq!(Vec::from_iter(world.descendants::<Needs>(ore)), [bar, wire, coil]);

    let ring = world.spawn_batch((0..40).map(|_| ()));
    (0..40).try_for_each(|at| world.add(ring[at], Aims(ring[(at + 1) % 40])).map(drop))?;
    let outside = world.spawn(Aims(ring[0]));
    assert_eq!(Vec::from_iter(world.ancestors::<Aims>(outside)), ring);
    assert_eq!(world.descendants::<Aims>(ring[0]).count(), 40);
    world.run(move |mut all: Query<&Aims>, up: Lookup<&Aims>, down: Lookup<&Sources<Aims>>| {
        all.job().with((up.read(), down.read())).schedule_parallel(|aims, (up, down)| {
            assert_eq!((up.ancestors(aims.0).count(), down.descendants(aims.0).count()), (39, 40));
        });
    })?;
    Ok(())
}

#[test]
fn rel_07_copies_have_their_own_sources() -> Result {
    let mut world = World::new();
    let [enemy, left, right, stray] = empties(&mut world);
    let cart = world.spawn(Aims(enemy));
    [right, stray, left].into_iter().try_for_each(|it| world.add(it, part_of(cart)).map(drop))?;
    link(&mut world, &[cart, left, right]);

    let copy = world.instantiate(cart)?;
    let members = group(&world, copy);
    assert_eq!(sources::<PartOf>(&world, copy), [members[2], members[1]]);
    assert_eq!(sources::<PartOf>(&world, cart), [right, stray, left]);
    assert_eq!(sources::<Aims>(&world, enemy), [cart, copy]);
    let twin = world.instantiate(enemy)?;
    assert!(!world.has::<Sources<Aims>>(twin));

    let mut other = World::new();
    let copied = other.copy_from(&world, &[left, cart, right])?;
    let new = |old| copied.get(old).unwrap();
    assert_eq!(sources::<PartOf>(&other, new(cart)), [new(right), new(left)]);
    let moved = other.move_from(&mut world);
    let all = [right, stray, left].map(|old| moved.get(old).unwrap());
    assert_eq!(sources::<PartOf>(&other, moved.get(cart).unwrap()), all);
    Ok(())
}

#[test]
fn rel_08_links_come_back_from_snapshots_and_images() -> Result {
    let mut world = World::new();
    let [castle, mill] = empties(&mut world);
    let archers = world.spawn_batch((0..5).map(|_| (Aims(castle), needs([castle, mill]))));
    world.get_mut::<Aims>(archers[4])?.0 = mill;
    let go_on = |world: &mut World| {
        world.update(0.1);
        world.set(archers[0], Aims(mill)).unwrap();
        world.despawn(archers[1]);
        assert_eq!(sources::<Aims>(world, mill), [archers[4], archers[0]]);
        world.despawn(castle);
        world.check_invariants();
        world.state_hash().unwrap()
    };
    let snapshot = world.snapshot()?;
    let end = go_on(&mut world);
    world.restore(&snapshot)?;
    assert_eq!(go_on(&mut world), end);

    let (mut image, mut loaded) = (snapshot.export()?, World::new());
    loaded.import(&image, &registered_components())?;
    assert_eq!(go_on(&mut loaded), end);

    image.links_written_since = None;
    for archetype in &mut image.archetypes {
        let is_list = |&of: &u32| image.types[of as usize].name == "Source<Needs>";
        if let Some(list) = archetype.types.iter().position(is_list) {
            archetype.types.remove(list);
            archetype.chunks.iter_mut().for_each(|chunk| _ = chunk.columns.remove(list));
        }
    }
    loaded.import(&image, &registered_components())?;
    assert_eq!(sources::<Needs>(&loaded, mill), archers);
    Ok(())
}

#[test]
fn rel_08_a_link_written_in_place_is_listed_no_sooner_after_an_import() -> Result {
    let mut world = World::new();
    let [castle, mill] = empties(&mut world);
    let archer = world.spawn(Aims(castle));
    world.get_mut::<Aims>(archer)?.0 = mill;
    let mut loaded = World::new();
    loaded.import(&world.snapshot()?.export()?, &registered_components())?;
    assert_eq!(loaded.state_hash()?, world.state_hash()?);
    loaded.update_links();
    assert_eq!(sources::<Aims>(&loaded, mill), [archer]);
    Ok(())
}

#[test]
fn rel_09_a_list_can_only_be_reordered_or_removed() -> Result {
    let mut world = World::new();
    let [cart, stranger] = empties(&mut world);
    let [one, two, three] = [(); 3].map(|()| world.spawn(part_of(cart)));
    let list: Sources<PartOf> = [three, stranger, three, two].map(Source::new).into();
    world.set(cart, list)?;
    assert_eq!(sources::<PartOf>(&world, cart), [three, two, one]);
    world.get_mut::<Sources<PartOf>>(cart)?.reverse();
    world.set_archetype(cart, types::<Red>())?;
    assert_eq!(sources::<PartOf>(&world, cart), [one, two, three]);

    world.remove::<Sources<PartOf>>(cart);
    assert!(world.contains(one) && matching::<With<PartOf>>(&mut world).is_empty());
    Ok(())
}

#[derive(Describe, Clone)]
struct Count;

impl EntityCommand for Count {
    const NAME: &'static str = "count";

    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
        world.add(entity, Health(sources::<Aims>(world, entity).len() as u32)).map(drop)
    }
}

#[test]
fn rel_10_commands_leave_the_lists_as_calls_do() -> Result {
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    let castle = world.spawn(());
    let army = world.spawn_batch((0..200).map(|_| Aims(castle)));
    army[..50].iter().for_each(|&archer| commands.remove::<Aims>(archer));
    commands.add(army[7], Aims(castle));
    commands.custom(castle, Count);
    army[100..].iter().for_each(|&archer| commands.despawn(archer));
    let tower = commands.spawn(());
    let flag = commands.spawn(Red);
    commands.add(flag, part_of(tower));
    commands.play(&mut world)?;
    assert_eq!(world.get::<Health>(castle)?.0, 151);
    assert_eq!(sources::<Aims>(&world, castle), [&army[50..100], &[army[7]]].concat());
    assert_eq!(sources::<PartOf>(&world, commands.resolve(tower)?), [commands.resolve(flag)?]);
    Ok(())
}

#[test]
fn rel_11_deferred_links_may_pass_through_a_loop() -> Result {
    let mut world = World::new();
    let [upper, doomed] = empties(&mut world);
    let lower = world.spawn(part_of(upper));
    let saved = world.spawn(part_of(doomed));
    world.defer_links(|world| {
        world.add(upper, part_of(lower)).unwrap();
        world.remove::<PartOf>(lower);
        world.despawn(doomed);
        world.set(saved, part_of(lower)).unwrap();
        assert!(world.snapshot().is_err());
    });
    assert_eq!(sources::<PartOf>(&world, lower), [upper, saved]);
    Ok(())
}

#[test]
fn rel_12_a_panic_leaves_the_lists_right() {
    let mut world = World::new();
    let castle = world.spawn(());
    let archers = (0..10).map(|at| if at < 3 { Aims(castle) } else { panic!("out of {at} bows") });
    assert_eq!(panic_message(|| world.spawn_batch(archers)), "out of 3 bows");
    assert_eq!(sources::<Aims>(&world, castle).len(), 3);
}
