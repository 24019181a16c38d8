//! The terms `OfTarget` and `OfAncestor`.

use dotwork_math::Random;

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(relationship)]
pub struct Obeys(pub Entity);
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(relationship)]
pub struct Likes(pub Entity);

pub fn likes(targets: impl IntoIterator<Item = Entity>) -> Buffer<Likes> {
    targets.into_iter().map(Likes).collect()
}

const COUNT: u32 = if cfg!(miri) { 30 } else { 2000 };

/// Entities with random links, which have many loops. A tenth of them have `Health`.
fn tangle(seed: u64) -> (World, Vec<Entity>) {
    let (mut world, mut random) = (World::with_pool(Pool::new(3)), Random::new(seed, 0, 0));
    let all = world.spawn_batch((0..COUNT).map(Mana));
    for &entity in &all {
        let [first, second, third] = [(); 3].map(|()| all[random.range(0..all.len())]);
        if random.chance(0.1) {
            world.add(entity, Health(entity.index())).unwrap();
        }
        if random.chance(0.97) {
            world.add(entity, (Obeys(first), likes([second, Entity::NULL, third]))).unwrap();
        }
    }
    (world, all)
}

fn check_against_the_world<R: Relationship>(world: &mut World, all: &[Entity]) {
    let health = |entity| world.try_get::<Health>(entity).copied();
    let expected = Vec::from_iter(all.iter().map(|&entity| {
        let links = world.try_get::<R::Links>(entity).map_or(&[][..], |own| own.links());
        let of_target = links.iter().find_map(|link| health(link.target()));
        (of_target, world.ancestors::<R>(entity).find_map(health))
    }));
    let mut query = world.query::<(&Mana, OfTarget<R, Health>, OfAncestor<R, Health>)>();
    assert_eq!(query.count(), all.len());
    let check = move |(at, near, far): (&Mana, Option<&Health>, Option<&Health>)| {
        assert_eq!((near.copied(), far.copied()), expected[at.0 as usize]);
    };
    query.iter().for_each(&check);
    check(query.get(all[7]).unwrap());
    query.for_each(&check);
    query.job().chunks().run(|chunk| {
        let (numbers, near, far) = chunk.columns;
        near.iter().enumerate().for_each(|(row, near)| check((&numbers[row], near, far.get(row))));
    });
    query.schedule_parallel(check).complete();
}

#[test]
fn qry_18_the_terms_agree_with_a_walk_by_hand_in_every_kind_of_loop() {
    for seed in 0..if cfg!(miri) { 1 } else { 3 } {
        let (mut world, all) = tangle(seed);
        check_against_the_world::<Obeys>(&mut world, &all);
        check_against_the_world::<Likes>(&mut world, &all);
    }
}

#[test]
fn qry_18_a_walk_ends_in_a_loop_that_was_just_written_in_place() {
    #[derive(Component)]
    #[component(relationship(acyclic))]
    struct Inside(Entity);

    let mut world = World::new();
    let mut chain = vec![world.spawn(Inside(Entity::NULL))];
    (0..20).for_each(|at| chain.push(world.spawn(Inside(chain[at]))));
    world.add(chain[5], Team(1)).unwrap();
    world.get_mut::<Inside>(chain[0]).unwrap().0 = chain[12];
    let query = world.query::<(OfAncestor<Inside, Health>, OfAncestor<Inside, Team>)>();
    for (at, &entity) in chain.iter().enumerate() {
        assert_eq!(query.get(entity).unwrap(), (None, (at != 5).then_some(&Team(1))));
    }
}

#[test]
fn qry_18_a_term_can_be_a_field_and_does_not_count_as_a_mention_of_its_type() {
    #[derive(QueryData)]
    struct Soldier<'a> {
        mana: &'a mut Mana,
        shield: OfTarget<'a, Obeys, Shield>,
    }
    let mut world = World::new();
    let general = world.spawn(Shield(4));
    world.set_enabled::<Shield>(general, false).unwrap();
    let soldier = world.spawn((Mana(0), Obeys(general)));
    world.query::<Soldier>().for_each(|it| it.mana.0 = it.shield.map_or(0, |shield| shield.0));
    assert_eq!(world.get::<Mana>(soldier), Ok(&Mana(4)));
    assert!(world.query_filtered::<OfTarget<Obeys, Shield>, Changed<Shield>>().is_empty());
    assert!(world.query::<OfTarget<Obeys, Shield>>().gather::<Shield>().is_err());
}

#[test]
fn qry_19_writing_what_a_term_reads_is_refused_whatever_the_filters() {
    let mut world = World::new();
    let own = panic_message(|| world.query::<(&mut Health, OfTarget<Obeys, Health>)>().count());
    assert!(own.contains("`Health`") && own.contains("Reading a neighbour"), "{own}");
    assert!(
        panic_message(|| world.query::<(Mut<Obeys>, OfTarget<Obeys, Red>)>().count())
            .contains("`Obeys`")
    );

    type Reds<'w, D> = Query<'w, D, With<Red>>;
    let errors = [
        world.add_system(|_: Reds<OfTarget<Obeys, Mana>>, _: Query<&mut Mana, Without<Red>>| {}),
        world.add_system(|_: Lookup<&mut Mana, Without<Red>>, _: Reds<OfAncestor<Obeys, Mana>>| {}),
        world.add_system(|_: Reds<OfAncestor<Obeys, Mana>>, _: Query<Mut<Obeys>, Without<Red>>| {}),
    ];
    for error in errors.map(|error| error.unwrap_err().to_string()) {
        assert!(error.contains("of any related entity") && error.contains("`ParamSet`"), "{error}");
    }
    world.run(|_: Reds<OfTarget<Obeys, Mana>>, _: Query<&mut Obeys, Without<Red>>| {}).unwrap();
    world.run(|_: ParamSet<(Query<OfTarget<Obeys, Mana>>, Query<&mut Mana>)>| {}).unwrap();
}

#[test]
fn qry_19_a_job_sees_all_writes_of_the_job_before_it_and_none_of_the_job_after() {
    fn heal(mut all: Query<&mut Health>) {
        all.schedule_parallel(|health| health.0 += 1);
    }
    fn copy(mut all: Query<(&mut Mana, OfTarget<Obeys, Health>)>) {
        all.schedule_parallel(|(mana, health)| mana.0 = health.unwrap().0);
    }
    for threads in [2, 1] {
        let mut world = World::with_pool(Pool::new(threads));
        let count = if cfg!(miri) { 1100 } else { 70_000 };
        let all = world.spawn_batch((0..count).map(|_| (Health(0), Mana(0))));
        world.defer_links(|world| {
            for (&source, &target) in all.iter().zip(all.iter().rev()) {
                world.add(source, Obeys(target)).unwrap();
            }
        });
        let systems = (heal.named("before"), copy, heal.named("after"));
        world.add_systems_in(groups::Simulation, systems).unwrap();
        world.update(0.1);
        assert!(world.query::<(&Health, &Mana)>().iter().all(|it| it == (&Health(2), &Mana(1))));
    }
}
