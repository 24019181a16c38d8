//! Change tracking by entity.

use dotwork_math::simd;

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(tracked, enableable)]
pub struct Score(pub u32);
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(tracked, split)]
pub struct Stats {
    pub might: u32,
    pub wits: u32,
}
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(tracked)]
struct Deed(u32);

const COUNT: u32 = if cfg!(miri) { 70 } else { 1300 };

/// Entity number `i` has `Health(i)`, and `Shield` is switched on for every third.
fn crowd() -> (World, Vec<Entity>) {
    let mut world = World::with_pool(Pool::new(3));
    let bundle = |at| (Health(at), Score(0), Stats::default(), Shield(0), Buffer::<Deed>::new());
    let all = world.spawn_batch((0..COUNT).map(bundle));
    for (at, &entity) in all.iter().enumerate() {
        world.set_enabled::<Shield>(entity, at % 3 == 0).unwrap();
    }
    (world, all)
}

/// The entities that pass `F` because of what `act` does, in the order of their handles.
pub fn passing_after<F: Filter>(world: &mut World, act: impl FnOnce(&mut World)) -> Vec<Entity> {
    world.select::<F>();
    let since = tick(world) - 1;
    act(world);
    world.check_invariants();
    let mut query = world.query_filtered::<(), (F, IgnoreEnabled)>();
    query.changed_since(since);
    let mut entities = query.entities();
    entities.sort();
    entities
}

fn scored(world: &mut World, act: impl FnOnce(&mut World)) -> Vec<Entity> {
    passing_after::<Changed<Score>>(world, act)
}

fn every(step: usize, all: &[Entity]) -> Vec<Entity> {
    all.iter().copied().step_by(step).collect()
}

#[test]
fn chg_14_a_write_by_handle_marks_that_entity_alone() {
    let (mut world, all) = crowd();
    let writes: [fn(&mut World, Entity); 9] = [
        |world, it| world.get_mut::<Score>(it).unwrap().0 = 1,
        |world, it| world.set(it, Score(2)).unwrap(),
        |world, it| _ = world.add(it, Score(3)).unwrap(),
        |world, it| world.set_enabled::<Score>(it, true).unwrap(),
        |world, it| {
            world.run(move |mut all: Lookup<&mut Score>| all.set(it, Score(4)).unwrap()).unwrap()
        },
        |world, it| {
            world
                .run(move |mut all: Lookup<&mut Score>| all.set_enabled(it, true).unwrap())
                .unwrap()
        },
        |world, it| world.query::<&mut Score>().get_mut(it).unwrap().0 = 5,
        |world, it| world.query::<EnabledMut<Score>>().get_mut(it).unwrap().set(true),
        |world, it| world.run(move |mut commands: Commands| commands.set(it, Score(6))).unwrap(),
    ];
    for (at, write) in writes.into_iter().enumerate() {
        let entity = all[at * 7 + 1];
        assert_eq!(scored(&mut world, |world| write(world, entity)), [entity], "write {at}");
    }
    let push = |world: &mut World| world.get_mut::<Buffer<Deed>>(all[9]).unwrap().push(Deed(1));
    assert_eq!(passing_after::<Changed<Buffer<Deed>>>(&mut world, push), [all[9]]);
    let set = |world: &mut World| world.set(all[8], Stats::default()).unwrap();
    assert_eq!(passing_after::<Changed<Stats>>(&mut world, set), [all[8]]);
}

#[test]
fn chg_14_mut_and_switches_mark_only_the_rows_written_in_every_shape_of_loop() {
    let (mut world, all) = crowd();
    // The tuner tries each shape in turn.
    for round in 0..if cfg!(miri) { 2 } else { 40 } {
        let step = [1, 2, 5, 61][round % 4];
        let is_picked = move |health: &Health| (health.0 as usize).is_multiple_of(step);
        let write = |world: &mut World| {
            world.query::<(&Health, Mut<Score>)>().schedule_parallel(move |(health, mut score)| {
                if is_picked(health) {
                    score.0 += 1;
                }
            });
        };
        assert_eq!(scored(&mut world, write), every(step, &all));
        let write_shielded = |world: &mut World| {
            let mut shielded = world.query_filtered::<(&Health, Mut<Stats>), With<Shield>>();
            shielded.for_each(|(health, mut stats)| {
                if is_picked(health) {
                    stats.wits += 1;
                }
            });
        };
        let changed = passing_after::<Changed<Stats>>(&mut world, write_shielded);
        assert_eq!(changed, every(3 * step, &all));
        let switch = |world: &mut World| {
            world.query::<(&Health, EnabledMut<Score>)>().for_each(|(health, mut switch)| {
                if is_picked(health) {
                    switch.set(true);
                }
            });
        };
        assert_eq!(scored(&mut world, switch), every(step, &all));
    }
    let iterate = |world: &mut World| world.query::<Mut<Score>>().iter_mut().nth(65).unwrap().0 = 9;
    assert_eq!(scored(&mut world, iterate), [all[65]]);
}

#[test]
#[expect(unsafe_code, reason = "tests an unsafe method")]
fn chg_14_threads_can_mark_rows_of_one_chunk_through_a_lookup() {
    fn scatter(mut sources: Query<&Follows>, mut scores: Lookup<&mut Score>) {
        // SAFETY: no two entities follow the same one.
        let scores = unsafe { scores.write_parallel() };
        sources.job().with(scores).schedule_parallel(|target, mut scores| {
            scores.get_mut(target.0).unwrap().0 += 1;
        });
    }
    let (mut world, all) = crowd();
    world.spawn_batch(every(2, &all).into_iter().map(|target| (Follows(target), Small)));
    assert_eq!(scored(&mut world, |world| world.run(scatter).unwrap()), every(2, &all));
}

#[test]
fn chg_14_did_change_is_exact_as_a_term_and_on_a_lookup() {
    let (mut world, all) = crowd();
    let (written, checked) = (all[66], all.clone());
    let check =
        move |time: Time, mut terms: Query<(Entity, DidChange<Score>)>, scores: Lookup<&Score>| {
            let is_expected = |entity| time.tick() == 1 || time.tick() == 2 && entity == written;
            terms.for_each(|(entity, changed)| assert_eq!(changed.get(), is_expected(entity)));
            assert!(terms.iter().all(|(entity, changed)| changed.get() == is_expected(entity)));
            assert!(checked.iter().all(|&entity| scores.did_change(entity) == is_expected(entity)));
            for chunk in terms.chunks() {
                assert_eq!(chunk.columns.1.get(), chunk.entities.iter().copied().any(is_expected));
            }
        };
    world.add_system(check).unwrap();
    world.update(0.1);
    world.set(written, Score(1)).unwrap();
    world.update(0.1);
    world.update(0.1);
    assert_eq!(world.time().tick(), 3);
}

#[test]
fn chg_15_a_mutable_reference_marks_the_rows_that_it_lends() {
    #[simd]
    fn train_two(mut all: Query<&mut Stats, With<Shield>>) {
        let mut left = 2;
        for stats in &mut all {
            stats.might += 1;
            left -= 1;
            if left == 0 {
                break;
            }
        }
    }
    let (mut world, all) = crowd();
    type Shielded = With<Shield>;
    let lend: [fn(&mut World); 5] = [
        |world| world.query_filtered::<&mut Score, Shielded>().for_each(|_| {}),
        |world| {
            _ = world.query_filtered::<Option<&mut Score>, Shielded>().schedule_parallel(|_| {})
        },
        |world| world.query_filtered::<&mut Score, Shielded>().iter_mut().for_each(|_| {}),
        |world| for _ in world.query_filtered::<&mut Score, Shielded>() {},
        |world| {
            let mut shielded = world.query_filtered::<&mut Score, Shielded>();
            shielded.scatter(&vec![Score(1); shielded.count()]).unwrap();
        },
    ];
    for (at, lend) in lend.into_iter().enumerate() {
        assert_eq!(scored(&mut world, lend), every(3, &all), "loan {at}");
    }
    assert_eq!(scored(&mut world, |world| world.query::<&mut Score>().for_each(|_| {})), all);
    assert_eq!(scored(&mut world, |world| _ = world.query::<&mut Score>().iter().count()), []);
    let first_two = |world: &mut World| _ = world.query::<&mut Score>().iter_mut().nth(1);
    assert_eq!(scored(&mut world, first_two), all[..2]);
    let trained =
        passing_after::<Changed<Stats>>(&mut world, |world| world.run(train_two).unwrap());
    assert_eq!(trained, [all[0], all[3]]);
}

#[test]
fn chg_15_a_slice_lends_its_whole_chunk() {
    let (mut world, all) = crowd();
    let first_chunk = &all[..all.len().min(CHUNK_ROWS)];
    let take = |world: &mut World| {
        world.query_filtered::<&mut Score, With<Shield>>().chunks_mut().next();
    };
    assert_eq!(scored(&mut world, take), first_chunk);
    let write_first = |world: &mut World| {
        world.query::<Mut<Score>>().job().chunks().run(|mut chunk| {
            if chunk.index == 0 {
                chunk.columns[0].0 += 1;
            }
        });
    };
    assert_eq!(scored(&mut world, write_first), first_chunk);
}

#[test]
fn chg_16_a_move_neither_hides_nor_invents_a_change() {
    let (mut world, all) = crowd();
    let (written, quiet) = (all[all.len() - 1], all[5]);
    let changed = scored(&mut world, |world| {
        world.set(written, Score(1)).unwrap();
        world.despawn(all[all.len() - 9]);
        world.add(written, Red).unwrap();
        world.query_filtered::<&mut Score, With<Red>>().for_each(|_| {});
        world.add(quiet, Red).unwrap();
        world.add_all(world.select::<With<Health>>(), Team(1)).unwrap();
        world.compact();
    });
    assert_eq!(changed, [written]);
}

#[test]
fn chg_16_fused_jobs_react_to_each_others_writes_by_entity() {
    fn score(mut all: Query<(&Health, Mut<Score>)>) {
        all.schedule_parallel(|(health, mut score)| {
            if health.0.is_multiple_of(7) {
                score.0 += 1;
            }
        });
    }
    fn react(mut scored: Query<&mut Stats, Changed<Score>>) {
        scored.schedule_parallel(|stats| stats.might += 1);
    }
    fn react_in_turn(mut trained: Query<&mut Shield, (Changed<Stats>, IgnoreEnabled)>) {
        trained.schedule_parallel(|shield| shield.0 += 1);
    }
    let (mut world, all) = crowd();
    world.add_systems_in(groups::Simulation, (score, react, react_in_turn)).unwrap();
    world.update(0.1);
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        (0..2).for_each(|_| world.update(0.1));
        for (at, &entity) in all.iter().enumerate() {
            assert_eq!(world.get::<Shield>(entity).unwrap().0, if at % 7 == 0 { 3 } else { 1 });
        }
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn chg_16_an_image_with_misfit_row_versions_is_refused_and_one_with_none_loads() {
    let (mut world, entities) = (World::new(), 0..3);
    let all = world.spawn_batch(entities.map(Score));
    assert_eq!(scored(&mut world, |world| world.set(all[1], Score(9)).unwrap()), [all[1]]);
    let (image, since) = (world.snapshot().unwrap().export().unwrap(), world.version() - 1);
    let load = |edit: fn(&mut Vec<u64>)| {
        let (mut image, mut world) = (image.clone(), World::new());
        edit(&mut image.archetypes[0].chunks[0].columns[0].changed);
        world.import(&image, &types::<Score>()).map_err(|error| error.to_string())?;
        let mut query = world.query_filtered::<(), Changed<Score>>();
        query.changed_since(since);
        Ok::<_, String>(query.entities())
    };
    assert_eq!(load(|_| {}).unwrap(), [all[1]]);
    assert_eq!(load(Vec::clear).unwrap(), all);
    assert!(load(|each| each.push(1)).unwrap_err().contains("4 versions for 3 rows"));
    assert!(load(|each| each[0] = 99).unwrap_err().contains("later version"));
}
