//! Which entities a query matches.

use crate::support::*;

/// Entities whose `Stunned` is on, off and absent.
fn three_states(world: &mut World) -> [Entity; 3] {
    let all = [world.spawn((Stunned, Red)), world.spawn((Stunned, Red)), world.spawn(Red)];
    world.set_enabled::<Stunned>(all[1], false).unwrap();
    all
}

#[test]
fn qry_01_all_and_any_need_enabled_types() -> Result {
    let mut world = World::new();
    let [on, off, absent] = three_states(&mut world);
    let blue = world.spawn((Stunned, Blue));
    world.set_enabled::<Stunned>(blue, false)?;
    assert_eq!(matching::<With<(Stunned, Red)>>(&mut world), [on]);
    assert_eq!(matching::<AnyOf<(Stunned, Blue)>>(&mut world), [on, blue]);
    assert_eq!(matching::<AnyOf<(Stunned, Shield)>>(&mut world), [on]);
    assert_eq!(matching::<AnyOf<()>>(&mut world), [on, off, absent, blue]);
    assert_eq!(matching::<(AnyOf<(Stunned, Blue)>, AnyOf<(Red, Mana)>)>(&mut world), [on]);
    Ok(())
}

#[test]
fn qry_02_none_allows_a_disabled_type_and_absent_does_not() {
    let mut world = World::new();
    let [_, off, absent] = three_states(&mut world);
    assert_eq!(matching::<Without<Stunned>>(&mut world), [off, absent]);
    assert_eq!(matching::<Absent<Stunned>>(&mut world), [absent]);
    assert_eq!(matching::<Without<(Blue, Red)>>(&mut world), []);
}

#[test]
fn qry_03_disabled_needs_the_bit_off_and_present_ignores_it() {
    let mut world = World::new();
    let [on, off, _] = three_states(&mut world);
    assert_eq!(matching::<WithDisabled<Stunned>>(&mut world), [off]);
    assert_eq!(matching::<WithPresent<Stunned>>(&mut world), [on, off]);
    assert_eq!(world.query_filtered::<&Stunned, WithDisabled<Stunned>>().entities(), [off]);
    let built = QueryBuilder::<()>::new().disabled(types::<Red>()).build(&world);
    assert_eq!(built.err(), Some(Error::NotEnableable { component: of::<Red>() }));
}

#[test]
fn qry_04_a_type_is_in_one_clause_and_a_union_visits_an_entity_once() -> Result {
    let mut world = World::new();
    let built = QueryBuilder::<()>::new().all(types::<Red>()).any(types::<Red>()).build(&world);
    let message = "invalid query: `Red` is in two clauses, `all` and `any`";
    assert_eq!(built.unwrap_err().to_string(), message);
    assert!(QueryBuilder::<&Red>::new().none(types::<Red>()).build(&world).is_err());

    let all = [world.spawn(Red), world.spawn((Red, Blue)), world.spawn(Blue)];
    world.spawn(Health(1));
    assert_eq!(matching::<Or<(With<Red>, With<Blue>)>>(&mut world), all);
    let builder = QueryBuilder::<()>::new().all(types::<Red>()).or();
    let mut union = builder.all(types::<Blue>()).none(types::<Red>()).build(&world)?;
    assert_eq!(world.query_prepared(&mut union)?.count(), 3);
    Ok(())
}

#[test]
fn qry_05_each_kind_of_hidden_entity_needs_its_own_opt_in() -> Result {
    let mut world = World::new();
    let (plain, prefab) = (world.spawn(Red), world.spawn((Red, Prefab)));
    let (disabled, both) = (world.spawn((Red, Disabled)), world.spawn((Red, Prefab, Disabled)));
    let system = world.add_system(|| {})?;
    let of_system = world.system_entity(system)?;
    world.add(of_system, Red)?;

    assert_eq!(matching::<With<Red>>(&mut world), [plain]);
    assert_eq!(matching::<IncludePrefabs>(&mut world), [plain, prefab]);
    assert_eq!(matching::<IncludeDisabled>(&mut world), [plain, disabled]);
    assert_eq!(matching::<(With<Red>, IncludeSystems)>(&mut world), [plain, of_system]);
    assert_eq!(matching::<With<Prefab>>(&mut world), [prefab]);
    assert_eq!(matching::<With<Disabled>>(&mut world), [disabled]);
    assert_eq!(matching::<With<(Red, OfSystem)>>(&mut world), [of_system]);
    assert_eq!(matching::<(With<Prefab>, IncludeDisabled)>(&mut world), [prefab, both]);
    Ok(())
}

#[test]
fn qry_06_ignoring_bits_leaves_only_the_archetype() {
    let mut world = World::new();
    let all = three_states(&mut world);
    assert_eq!(matching::<(With<Stunned>, IgnoreEnabled)>(&mut world), all[..2]);
    assert_eq!(matching::<(Without<Stunned>, IgnoreEnabled)>(&mut world), all);
    assert_eq!(matching::<(Without<Red>, IgnoreEnabled)>(&mut world), []);
}

#[test]
fn qry_07_a_query_sees_later_archetypes_in_an_order_that_history_does_not_change() -> Result {
    let spawns: [fn(&mut World) -> Entity; 3] = [
        |world| world.spawn((Health(1), Red)),
        |world| world.spawn((Health(2), Blue)),
        |world| world.spawn(Health(3)),
    ];
    for order in [[0, 1, 2], [2, 0, 1]] {
        let mut world = World::new();
        let mut query = QueryBuilder::<&Health>::new().build(&world)?;
        order.into_iter().for_each(|at| _ = spawns[at](&mut world));
        assert_eq!(world.query_prepared(&mut query)?.gather::<Health>()?, [2, 3, 1].map(Health));
    }
    Ok(())
}

#[test]
fn qry_08_a_chunk_must_have_all_values_of_a_shared_filter() -> Result {
    let mut world = World::new();
    let pairs = [(1, 1), (1, 2), (2, 1)];
    let all = world.spawn_batch(pairs.map(|(team, flag)| (Team(team), Banner(Token::new(flag)))));
    let mut query = world.query_filtered::<&Team, With<Banner>>();
    query.filter_shared(Team(1))?;
    assert_eq!(query.entities(), all[..2]);
    query.filter_shared(Banner(Token::new(1)))?;
    assert_eq!(query.entities(), [all[0]]);
    query.filter_shared(Team(7))?;
    assert!(query.is_empty());
    drop(query);

    let refused = world.query::<Option<&Team>>().filter_shared(Team(1));
    assert!(
        matches!(refused, Err(Error::InvalidQuery { component, .. }) if component == of::<Team>())
    );
    assert!(world.select::<With<Red>>().with_shared(Team(1)).is_err());
    Ok(())
}

#[test]
fn qry_09_any_change_or_order_filter_suffices_but_a_shared_one_must_hold() -> Result {
    fn since<F: Filter>(world: &mut World, version: u64, team: Option<u32>) -> Vec<u32> {
        let mut query = world.query_filtered::<&Team, F>();
        query.changed_since(version);
        team.into_iter().for_each(|team| query.filter_shared(Team(team)).unwrap());
        query.into_iter().map(|team| team.0).collect()
    }
    let mut world = World::new();
    let all = world.spawn_batch([0, 1, 2, 3, 2].map(|team| (Health(0), Mana(0), Team(team))));
    tick(&mut world);
    world.set(all[0], Health(1))?;
    world.set(all[1], Mana(1))?;
    world.despawn(all[4]);

    assert_eq!(since::<Changed<Health>>(&mut world, 1, None), [0]);
    assert_eq!(since::<Changed<(Health, Mana)>>(&mut world, 1, None), [0, 1]);
    assert_eq!(since::<OrderChanged>(&mut world, 1, None), [2]);
    assert_eq!(since::<(Changed<Mana>, OrderChanged)>(&mut world, 1, None), [1, 2]);
    assert_eq!(since::<(Changed<Mana>, OrderChanged)>(&mut world, 1, Some(2)), [2]);
    assert_eq!(since::<(Changed<Mana>, OrderChanged)>(&mut world, 1, Some(3)), []);
    Ok(())
}

#[test]
fn qry_10_filters_stay_until_reset_and_unfiltered_forms_ignore_them() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([1, 1, 2].map(|team| (Shield(team), Team(team))));
    world.set_enabled::<Shield>(all[1], false)?;
    let mut kept = QueryBuilder::<(&Shield, &Team)>::new().build(&world)?;
    world.query_prepared(&mut kept)?.filter_shared(Team(1))?;

    let mut query = world.query_prepared(&mut kept)?;
    assert_eq!((query.count(), query.count_unfiltered()), (1, 3));
    assert_eq!(query.gather::<Shield>()?, [Shield(1)]);
    assert_eq!([0, 1, 2].map(|at| query.matches(all[at])), [true, false, false]);
    query.filter_shared(Team(3))?;
    assert!(query.is_empty() && !query.is_empty_unfiltered());
    query.reset_filters();
    assert_eq!(query.entities(), [all[0], all[2]]);
    Ok(())
}

#[test]
fn qry_10_unfiltered_forms_never_wait_for_jobs() {
    let mut world = World::with_pool(Pool::new(2));
    let all = world.spawn_batch((0..2000).map(Shield));
    let (sender, receiver) = std::sync::mpsc::channel::<()>();
    let mut query = world.query::<&mut Shield>();
    // The job cannot end before the sender is dropped.
    let job = query.schedule(move |_| _ = receiver.recv()).handle();
    assert_eq!((query.count_unfiltered(), query.is_empty_unfiltered()), (2000, false));
    assert!(query.matches_unfiltered(all[0]) && !job.is_complete());
    drop(sender);
}

#[test]
fn qry_11_gather_copies_in_order_and_scatter_writes_in_that_order() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..6).map(|number| (Shield(number), Mana(0), Small)));
    world.set_enabled::<Shield>(all[1], false)?;
    let now = tick(&mut world);
    let mut query = world.query::<(&mut Shield, &Mana, Option<&Health>)>();
    assert_eq!(query.entities(), [0, 2, 3, 4, 5].map(|at| all[at]));
    let mut values = query.gather::<Shield>()?;
    assert_eq!(values, [0, 2, 3, 4, 5].map(Shield));
    values.reverse();
    query.scatter(&values)?;

    let wrong = Error::WrongLength { component: of::<Shield>(), values: 2, entities: 5 };
    assert_eq!(query.scatter(&[Shield(9); 2]), Err(wrong));
    assert!(query.scatter(&[Mana(1); 5]).is_err());
    assert!(query.gather::<Health>().is_err() && query.gather::<Small>().is_err());
    let shields = all.iter().map(|&entity| world.get::<Shield>(entity).unwrap().0);
    assert!(shields.eq([5, 1, 4, 3, 2, 0]));
    assert_eq!(
        (version_of::<Shield>(&world, all[5]), version_of::<Mana>(&world, all[5])),
        (now, 1)
    );
    Ok(())
}

#[test]
fn qry_12_a_mask_tests_the_archetype_alone() -> Result {
    let mut world = World::new();
    let ([on, off, absent], gone) = (three_states(&mut world), dead(&mut world));
    let mut query = world.query_filtered::<(), Changed<Stunned>>();
    query.changed_since(1);
    assert!(query.is_empty());
    let matches = [on, off, absent, gone].map(|entity| query.matches_unfiltered(entity));
    assert_eq!(matches, [true, true, false, false]);
    Ok(())
}

#[derive(Component, Default)]
#[component(write_group = Health)]
struct Undead;
#[derive(Component, Default)]
#[component(write_group = Health, enableable)]
struct Ward;
#[derive(Component, Default)]
#[component(write_group = Health, write_group = Mana)]
struct Pact;

fn written<D: QueryData, F: Filter>(world: &mut World) -> Vec<Entity> {
    let mut entities = world.query_filtered::<D, F>().entities();
    entities.sort();
    entities
}

#[test]
fn qry_13_a_writer_skips_the_members_of_a_write_group_that_it_does_not_mention() -> Result {
    let mut world = World::new();
    let (plain, undead) = (world.spawn(Health(1)), world.spawn((Health(1), Undead)));
    let (warded, unwarded) = (world.spawn((Health(1), Ward)), world.spawn((Health(1), Ward)));
    world.set_enabled::<Ward>(unwarded, false)?;
    let all = [plain, undead, warded, unwarded];
    assert_eq!(written::<&mut Health, ()>(&mut world), all);
    assert_eq!(written::<&Health, WriteGroups>(&mut world), all);
    assert_eq!(written::<&mut Health, WriteGroups>(&mut world), [plain, unwarded]);
    assert_eq!(written::<&mut Health, (WriteGroups, With<Undead>)>(&mut world), [undead]);
    let optional = written::<(&mut Health, Option<&Undead>), WriteGroups>(&mut world);
    assert_eq!(optional, [plain, undead, unwarded]);
    Ok(())
}

#[test]
fn qry_14_members_of_the_group_of_a_read_type_count_as_mentioned() {
    let mut world = World::new();
    let entity = world.spawn((Health(1), Mana(1), Pact));
    assert_eq!(written::<&mut Health, WriteGroups>(&mut world), []);
    assert_eq!(written::<(&mut Health, &Mana), WriteGroups>(&mut world), [entity]);
    assert_eq!(written::<(&mut Health, &mut Mana), WriteGroups>(&mut world), []);
}

#[test]
fn a_change_filter_sees_a_write_group_member_hand_its_entity_back() -> Result {
    let mut world = World::new();
    let entity = world.spawn((Health(1), Mana(1), Ward));
    tick(&mut world);
    world.set_enabled::<Ward>(entity, false)?;
    let mut query = world.query_filtered::<(Entity, &mut Health), (WriteGroups, Changed<Mana>)>();
    query.changed_since(1);
    assert_eq!(query.entities(), [entity]);
    assert_eq!(query.into_iter().count(), 1);
    Ok(())
}

#[test]
fn a_world_lists_the_types_that_its_queries_name() -> Result {
    let mut world = World::new();
    world.spawn(Blue);
    world.add_system(|_: Query<Option<&Mana>, Without<Red>>, _: Lookup<&Health>| {})?;
    assert_eq!(world.named_types(), types::<(Disabled, Health, Mana, OfSystem, Prefab, Red)>());
    assert_eq!(World::new().named_types(), []);
    Ok(())
}
