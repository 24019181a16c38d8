//! Sizes at which a cost that grows too fast would never end.

use dotwork_describe::Describe;
use dotwork_ecs::parts::SystemLabel;
use dotwork_ecs::*;
use dotwork_math::Random;

use crate::support::*;

#[test]
fn sys_06_ten_thousand_ordered_systems_are_added_run_and_removed() -> Result {
    fn last(world: &mut World) {
        world.spawn(Tag);
    }
    let (mut world, log) = (world_on(1), Log::default());
    let mut all = vec![world.add_system(last)?];
    for _ in 0..10_000 {
        let newest = all[all.len() - 1];
        all.push(world.add_system((|| {}).before(newest).before(last).create_after(newest))?);
    }
    let first = world.add_system(log.system("first").before(all[10_000]))?;
    assert_mentions(world.add_system((|| {}).after(last).before(first)).unwrap_err(), &["cycle"]);
    world.update(0.01);
    let members = world.system_info(groups::Simulation)?.members;
    let start = members.iter().position(|&member| member == first).unwrap();
    assert!(members[start + 1..][..all.len()].iter().eq(all.iter().rev()));
    all.into_iter().try_for_each(|system| world.remove_system(system))?;
    world.update(0.01);
    assert_eq!((log.take().as_str(), world.entity_count()), ("first first", 1));
    Ok(())
}

#[test]
fn sys_07_a_system_is_refused_exactly_if_it_closes_a_cycle() {
    fn nth<const N: usize>() {}
    let configs =
        || [nth::<0>.named("0"), nth::<1>.named("1"), nth::<2>.named("2"), nth::<3>.named("3")];
    let keys = [
        nth::<0>.system_key(),
        nth::<1>.system_key(),
        nth::<2>.system_key(),
        nth::<3>.system_key(),
    ];
    let mut refusals = 0;
    for seed in 0..300 {
        let (mut world, mut random) = (world_on(1), Random::new(seed, 0, 0));
        let (mut edges, mut present) = (Vec::new(), Vec::new());
        for (own, mut config) in configs().into_iter().enumerate() {
            let kept = edges.len();
            for other in (0..4).filter(|&other| other != own) {
                match random.u32() % 5 {
                    0 => (config, ()) = (config.before(keys[other]), edges.push((own, other))),
                    1 => (config, ()) = (config.after(keys[other]), edges.push((other, own))),
                    _ => {}
                }
            }
            present.push(own);
            let mut left = present.clone();
            let is_free = |at, left: &[_]| left.iter().all(|&of| !edges.contains(&(of, at)));
            while let Some(free) = left.iter().position(|&at| is_free(at, &left)) {
                left.remove(free);
            }
            assert_eq!(world.add_system(config).is_ok(), left.is_empty(), "seed {seed}");
            if !left.is_empty() {
                present.pop();
                edges.truncate(kept);
                refusals += 1;
            }
        }
        world.update(0.01);
    }
    assert!(refusals > 50);
}

#[test]
fn more_jobs_than_one_fused_run_holds_keep_their_order() -> Result {
    let (mut world, _) = crowd(2, 1100);
    for step in 0..300 {
        world.add_system(move |mut all: Query<&mut B>| {
            all.schedule_parallel(move |b| b.0 += usize::from(b.0 == step));
        })?;
    }
    world.update(0.01);
    assert_eq!(values::<B>(&mut world), [B(300); 1100]);
    Ok(())
}

#[derive(Describe, Clone)]
struct Ticks(u64);

fn count(time: Time, mut ticks: ResMut<Ticks>) {
    ticks.0 = time.tick();
}

#[test]
fn sys_15_an_empty_fixed_group_ends_a_backlog_on_the_tick_that_a_busy_one_does() -> Result {
    // The last step lies halfway between two numbers once the time has passed 2.
    for step in [1.0 / 60.0, 0.013, 0.25, 0.007_812_5 + f64::EPSILON] {
        let rates = [false, true].map(|is_busy| {
            let mut world = world_on(1);
            world.set_max_delta(f64::INFINITY);
            world.set_rate(groups::FixedStep, FixedRate::new(step)).unwrap();
            if is_busy {
                world.add_system((|| {}).in_group(groups::FixedStep)).unwrap();
            }
            [3.3, 0.01, 40.0].map(|seconds| {
                world.update(seconds);
                world.rate_mut::<FixedRate, _>(groups::FixedStep).unwrap().clone()
            })
        });
        assert_eq!(rates[0], rates[1]);
    }
    Ok(())
}

#[test]
fn sys_15_an_empty_fixed_group_passes_any_time_at_once() -> Result {
    let mut world = world_on(1);
    world.set_max_delta(f64::INFINITY);
    world.set_rate(groups::FixedStep, FixedRate::new(0.25))?;
    world.update(1e12);
    world.insert_resource(Ticks(0));
    world.add_system(count.in_group(groups::FixedStep))?;
    world.update(0.25);
    assert_eq!(world.resource::<Ticks>()?.0, 4_000_000_000_002);
    world.remove_system(count)?;
    world.update(1e300);
    assert_mentions(panic_of(|| world.update(f64::INFINITY)), &["cannot take inf seconds"]);
    Ok(())
}

#[test]
fn cmd_02_a_buffer_creates_entities_up_to_its_2048th_job() -> Result {
    let (mut world, mut buffer) = (crowd(1, 1).0, CommandBuffer::new());
    for _ in 0..2048 {
        world.query::<&A>().job().with(buffer.writer()).run(|_, out| _ = out.spawn(Tag));
    }
    assert_mentions(panic_of(|| buffer.spawn(Tag)), &["out of placeholders", "2048 jobs"]);
    buffer.play(&mut world)?;
    assert_eq!(world.query::<&Tag>().count(), 2048);
    Ok(())
}
