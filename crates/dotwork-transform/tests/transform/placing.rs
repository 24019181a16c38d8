//! Instances that are given a place.

use dotwork_ecs::*;
use dotwork_math::{Quat, Vec3, vec3};
use dotwork_transform::*;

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
