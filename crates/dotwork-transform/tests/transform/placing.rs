//! What is in its right place in the frame in which it is made or moved.

use dotwork_ecs::groups::*;
use dotwork_ecs::*;
use dotwork_math::{Quat, Vec3, vec3};
use dotwork_transform::*;

use crate::support::*;

#[test]
fn trf_10_an_instance_keeps_its_prefabs_look_and_has_its_matrices_at_once() -> Result {
    let mut world = World::new();
    world.add_plugin(transform_plugin)?;
    let own =
        LocalTransform { position: Vec3::X, rotation: Quat::from_rotation_y(1.0), scale: 2.0 };
    let tower = world.spawn((Prefab, own, LocalToWorld::default()));
    let top = LocalTransform::from_xyz(0.0, 1.0, 0.0);
    let flag = world.spawn((Prefab, top, LocalToWorld::default(), Parent(tower)));
    world.add(tower, LinkedGroup::from([Linked(tower), Linked(flag)]))?;

    let place = vec3(5.0, 0.0, 7.0);
    let direct = world.instantiate_at(tower, place)?;
    assert_eq!(world.get::<LocalTransform>(direct)?, &own.with_position(place));

    let mut commands = CommandBuffer::new();
    let large = commands.instantiate_at(tower, LocalTransform::from(place).with_scale(3.0));
    commands.play(&mut world)?;
    let flag = world.get::<LinkedGroup>(commands.resolve(large)?)?[1].0;
    let at_once = *world.get::<LocalToWorld>(flag)?;
    assert!(at_once.position().distance(vec3(5.0, 6.0, 7.0)) < 1e-5);
    world.update(0.1);
    assert_eq!(world.get::<LocalToWorld>(flag)?.0, at_once.0);
    Ok(())
}

#[test]
fn a_prefab_with_no_transform_cannot_be_placed() {
    let mut world = World::new();
    let prefab = world.spawn(Prefab);
    let error = world.instantiate_at(prefab, Vec3::X).unwrap_err();
    assert!(error.to_string().contains("LocalTransform") && world.entity_count() == 1, "{error}");
}

fn spawn_late<P: PlaybackPoint>(group: impl Group) -> Result {
    let mut world = new_world();
    let (parent, moved) = (world.spawn(at(50.0)), world.spawn(at(0.0)));
    let carried = world.spawn((at(1.0), Parent(moved)));
    let spawn = move |time: Time, mut commands: Commands<P>| {
        if time.tick() == 3 {
            commands.spawn((at(2.0), Parent(parent), Apart(1)));
            commands.spawn((at(7.0), PostTransform::from_scale(vec3(1.0, 0.5, 1.0)), Apart(2)));
        } else if time.tick() == 4 {
            commands.set(moved, LocalTransform::from_xyz(9.0, 0.0, 0.0));
        }
    };
    world.add_system(spawn.in_group(group))?;
    (0..3).for_each(|_| update(&mut world));
    let spawned = world.query::<(&LocalToWorld, &Apart)>();
    let mut seen = Vec::from_iter(spawned.iter().map(|(at, _)| (at.position().x, at.0.y_axis.y)));
    seen.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(seen, [(7.0, 0.5), (52.0, 1.0)]);
    update(&mut world);
    assert_eq!((x_of(&world, moved), x_of(&world, carried)), (9.0, 10.0));
    Ok(())
}

#[test]
fn trf_12_what_a_command_spawns_or_moves_is_in_place_in_that_frame() -> Result {
    spawn_late::<EndSimulation>(Simulation)?;
    spawn_late::<BeginPresentation>(Simulation)?;
    spawn_late::<EndPresentation>(Presentation)
}

#[test]
fn trf_12_the_presentation_sees_what_a_late_system_moved() -> Result {
    let mut world = new_world();
    let camera = world.spawn(at(0.0));
    let follow =
        |all: Query<&mut LocalTransform>| all.into_iter().for_each(|it| it.position.x += 1.0);
    world.add_system(follow.in_group(LateSimulation))?;
    let check = |one: Single<(&LocalTransform, &LocalToWorld)>| {
        assert_eq!(one.0.position, one.1.position())
    };
    world.add_system(check.in_group(Presentation))?;
    (0..3).for_each(|_| update(&mut world));
    assert_eq!(x_of(&world, camera), 3.0);

    world.set_system_enabled(Transforms, false)?;
    world.remove_system(check)?;
    update(&mut world);
    assert_eq!(x_of(&world, camera), 3.0);
    Ok(())
}

#[test]
fn trf_13_a_transform_that_always_turns_keeps_its_size() {
    let turns: [fn(&mut LocalTransform, f32); 5] = [
        LocalTransform::rotate_x,
        LocalTransform::rotate_y,
        LocalTransform::rotate_z,
        |it, angle| it.rotation = Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), angle) * it.rotation,
        |it, angle| *it = *it * LocalTransform::from_rotation(Quat::from_rotation_y(angle)),
    ];
    for turn in turns {
        for degrees_per_second in [30.0_f32, 100.0, 720.0] {
            let mut transform = askew(1.0).0;
            for _ in 0..if cfg!(miri) { 50 } else { 20_000 } {
                turn(&mut transform, degrees_per_second.to_radians() / 60.0);
                assert!((transform.rotation.length() - 1.0).abs() < 2e-6, "{transform:?}");
            }
        }
    }
}
