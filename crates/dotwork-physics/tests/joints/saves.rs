//! Joints across saves, snapshots and restarts.

use dotwork_describe::{Decoder, Describe};

use crate::support::*;

/// One of everything, in motion.
fn fairground() -> World {
    let mut world = world();
    let ground = floor(&mut world);
    world.spawn(SolverSettings { joint_substeps: 6, ..SolverSettings::default() });
    ragdoll(&mut world, vec3(-5.0, 2.0, 0.0));
    let planks = bridge(&mut world, 4, 5.0);
    edit::<Joint>(&mut world, planks[1]).break_force = Some(2500.0);
    block(&mut world, at(1.0, 9.0, 5.0), Vec3::splat(0.5), 60.0);
    door(&mut world, |hinge| hinge.to(ground).with_motor(Motor::position(3.0, 1.0)));
    let kite = joined(&mut world, at(9.0, 3.0, 0.0), 1.0, Joint::spring(1.0, 50.0, 0.1));
    world
        .add(kite, Force { point: Some(Vec3::Y), is_local: true, ..Force::linear(Vec3::X) })
        .unwrap();
    world
}

/// Edits, switches or destroys some joint.
fn meddle(world: &mut World, round: u64) {
    let joints = world.query_filtered::<Entity, (With<Joint>, IgnoreEnabled)>().entities();
    let mut random = Random::new(5, round, 0);
    let mut pick = || joints[random.range(0..joints.len())];
    edit::<Joint>(world, pick()).collides ^= true;
    world.set_enabled::<Joint>(pick(), round.is_multiple_of(2)).unwrap();
    world.despawn(pick());
}

#[test]
fn jnt_11_a_loaded_or_restored_game_has_the_bits_of_one_that_never_stopped() {
    let (mut straight, mut saving, mut sizes) = (fairground(), fairground(), Vec::new());
    for round in 0..6 {
        for world in [&mut straight, &mut saving] {
            run(world, 55);
            meddle(world, round);
        }
        saving = loaded(&mut saving);
        sizes.push(bytes(&saving).len());
        let snapshot = saving.snapshot().unwrap();
        meddle(&mut saving, 99);
        run(&mut saving, 3);
        saving.restore(&snapshot).unwrap();
        for steps in [0, 1, 9] {
            [&mut straight, &mut saving].into_iter().for_each(|world| run(world, steps));
            assert_eq!(saving.state_hash(), straight.state_hash(), "in round {round}");
        }
    }
    assert!(!sizes.is_sorted(), "there was no restart: {sizes:?}");
}

#[test]
fn jnt_11_a_restart_neither_shakes_a_loaded_bridge_nor_breaks_it_nor_wakes_a_ragdoll() {
    let mut world = world();
    floor(&mut world);
    let parts = ragdoll(&mut world, vec3(-5.0, 1.5, 0.0));
    let planks = bridge(&mut world, 12, 0.0);
    let load = block(&mut world, at(3.0, 4.9, 0.0), Vec3::splat(0.6), 80.0);
    // This keeps the bridge awake.
    world.add(load, Force::linear(-Vec3::Y)).unwrap();
    run(&mut world, 400);
    for &plank in &planks {
        edit::<Joint>(&mut world, plank).break_force =
            Some(1.1 * state(&world, plank).force.length());
    }
    let poses = |world: &World, all: &[Entity]| -> Vec<_> {
        all.iter().map(|&it| position(world, it)).collect()
    };
    let (lying, hanging) = (poses(&world, &parts), poses(&world, &planks));

    force_restart(&mut world);
    for _ in 0..30 {
        assert_eq!(events::<JointBroken>(&mut world, 1), []);
        assert!(parts.iter().all(|&part| physics(&world).is_asleep(part)));
        for (&plank, &before) in planks.iter().zip(&hanging) {
            assert_near(position(&world, plank), before, 1e-3);
            assert_near(speed(&world, plank), Vec3::ZERO, 0.02);
        }
    }
    assert_eq!(poses(&world, &parts), lying);
    edit::<Impulse>(&mut world, parts[1]).linear.y = 100.0;
    run(&mut world, 10);
    assert!(parts[1..].iter().all(|&part| state(&world, part).offset < 0.01));
    assert!(position(&world, parts[0]).y > lying[0].y + 0.02);
}

#[test]
fn jnt_11_forged_bytes_behind_a_good_checksum_are_an_error_or_a_sound_simulation() {
    let mut world = world();
    world.spawn(SolverSettings { joint_substeps: 5, ..SolverSettings::default() });
    let door =
        door(&mut world, |it| it.with_limits(-1.0, 1.0).with_motor(Motor::position(1.0, 1.0)));
    let knob = joined(
        &mut world,
        at(1.0, 0.0, 0.0),
        1.0,
        Joint::cone(Vec3::X, 0.5).to(door).with_break_force(99.0),
    );
    world.add(knob, Force::linear(Vec3::Z)).unwrap();
    run(&mut world, 2);
    world.set_error_policy(ErrorPolicy::Collect);
    let (good, start) = (bytes(&world), world.snapshot().unwrap());

    let end = good.len() - checksum(&[]).len();
    let first = (0..end).find(|&at| checksum(&good[at..end]) == good[end..]).unwrap();
    let (mut accepted, mut refused) = (0, 0);
    for at in first..end {
        let mut forged = good[..end].to_vec();
        forged[at] ^= [0x40, 0x01, 0x80, 0x7f, 0x10][at % 5];
        forged.extend(checksum(&forged[first..]));
        let Ok(read) = Physics::decode(&mut Decoder::new(&forged)) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        world.restore(&start).unwrap();
        world.insert_resource(read);
        run(&mut world, 1);
        assert!(position(&world, knob).is_finite(), "with byte {at} forged");
        assert!(world.take_reports().iter().all(|it| !it.to_string().contains("panic")), "at {at}");
    }
    assert!(accepted > 100 && refused > 100, "{accepted} were accepted, and {refused} refused");
}
