//! The index that the plugin keeps.

use dotwork_assets::{ComponentTypes, Migrations, Name};
use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_math::{Affine3, Random, Vec3};
use dotwork_saves::Save;
use dotwork_spatial::{Indexed, Spatial, SpatialLayers, spatial_plugin};
use dotwork_transform::{LocalToWorld, LocalTransform, transform_plugin};

fn world(threads: usize) -> World {
    let mut world = World::with_pool(Pool::new(threads));
    world.add_plugin(transform_plugin).unwrap();
    world.add_plugin(spatial_plugin).unwrap();
    world
}

fn at(x: f32) -> LocalToWorld {
    LocalToWorld(Affine3::from_translation(x * Vec3::X))
}

/// All the entities of the index, from the origin outwards.
fn listed(world: &World) -> Vec<Entity> {
    let spatial = world.resource::<Spatial>().unwrap();
    spatial.nearest(Vec3::ZERO, usize::MAX).map(|(item, _)| item.value).collect()
}

#[test]
fn spa_10_the_shared_index_matches_the_components_whenever_it_is_borrowed() -> Result {
    let mut world = world(1);
    assert_eq!(listed(&world), []);
    let [a, b, c] = [1.0, 2.0, 3.0].map(|x| world.spawn((at(x), Indexed::POINT)));
    let prefab = world.spawn((at(9.0), Indexed::POINT, Prefab));
    world.spawn(at(0.0));
    assert_eq!(listed(&world), [a, b, c]);

    *world.get_mut(a)? = at(2.5);
    assert_eq!(listed(&world), [b, a, c]);
    world.query::<&mut LocalToWorld>().schedule_parallel(|place| place.0.translation.x -= 3.0);
    assert_eq!(listed(&world), [c, a, b]);
    *world.get_mut(b)? = Indexed::sphere(4.0).in_layers(SpatialLayers::only(5));
    assert_eq!(listed(&world), [b, c, a]);
    let in_layer =
        world.resource::<Spatial>()?.within(Vec3::ZERO, 9.0).in_layers(SpatialLayers::only(5));
    assert!(in_layer.map(|item| item.value).eq([b]));

    world.set_enabled::<Indexed>(b, false)?;
    assert_eq!(listed(&world), [c, a]);
    world.add(c, Disabled)?;
    assert_eq!(listed(&world), [a]);
    let copy = world.instantiate(prefab)?;
    assert_eq!(listed(&world), [a, copy]);
    world.despawn(a);
    assert_eq!(listed(&world), [copy]);
    world.remove::<Indexed>(copy);
    assert_eq!(listed(&world), []);
    world.update(0.1);
    assert!(world.take_reports().is_empty());
    Ok(())
}

fn huddle(mut all: Query<&mut LocalTransform>, spatial: Res<Spatial>) {
    all.job().with(&spatial).schedule_parallel(|place, spatial| {
        if let Some(other) = spatial.within(place.position, 1.0).next() {
            place.position = place.position.lerp(other.position, 0.2);
        }
    });
}

#[test]
fn spa_11_its_results_are_the_same_after_a_restore_or_a_load_and_on_any_threads() -> Result {
    let run = |world: &mut World, frames| {
        (0..frames).for_each(|_| world.update(0.1));
        world.state_hash()
    };
    let [mut world, mut loaded] = [world(1), world(4)];
    world.add_system(huddle.in_group(groups::Initialization).first())?;
    loaded.add_system(huddle.in_group(groups::Initialization).first())?;
    let place = |n: u64| LocalTransform::from_position(Random::new(2, n, 0).in_sphere() * 14.0);
    world.spawn_batch((0..9000).map(|n| (place(n), LocalToWorld::from(place(n)), Indexed::POINT)));
    let before = run(&mut world, 1)?;
    let (snapshot, save) = (world.snapshot()?, Save::new(&mut world)?.to_bytes()?);
    let items = world.resource::<Spatial>()?.items().to_vec();
    assert_eq!(world.state_hash()?, before, "a rebuild is no part of the state");
    let expected = run(&mut world, 2)?;
    assert!(world.resource::<Spatial>()?.items() != items);

    world.restore(&snapshot)?;
    assert!(world.resource::<Spatial>()?.items() == items);
    assert_eq!(run(&mut world, 2)?, expected);

    loaded.spawn((at(0.0), Indexed::POINT));
    assert_eq!(listed(&loaded).len(), 1);
    Save::from_bytes(save)?.load_into(&mut loaded, &ComponentTypes::new(), Migrations::new())?;
    assert_eq!(run(&mut loaded, 2)?, expected);
    Ok(())
}

#[test]
fn spa_12_an_entity_with_a_bad_value_is_reported_once_and_the_rest_are_found() -> Result {
    let mut world = world(1);
    world.set_error_policy(ErrorPolicy::Collect);
    let good = world.spawn((at(1.0), Indexed::POINT));
    let lost = world.spawn((at(f32::NAN), Indexed::POINT, Name::new("Scout")));
    let hollow = world.spawn((at(2.0), Indexed::sphere(-1.0)));
    let errors_after = |world: &mut World, x: f32| {
        world.set(good, at(x)).unwrap();
        assert_eq!(listed(world)[0], good);
        world.update(0.1);
        world.take_reports().iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    let [error] = &errors_after(&mut world, 0.5)[..] else { panic!("there should be one error") };
    assert!(
        error.contains(&format!("leaves out entity {lost} (\"Scout\"): its position is")),
        "{error}"
    );
    assert!(
        error.contains(&format!("leaves out entity {hollow}: `Indexed.radius` is -1")),
        "{error}"
    );
    assert_eq!((errors_after(&mut world, 0.6).len(), listed(&world).len()), (0, 1));

    world.set(lost, at(5.0))?;
    assert_eq!((errors_after(&mut world, 0.7).len(), listed(&world)), (0, vec![good, lost]));
    world.set(lost, at(f32::INFINITY))?;
    assert_eq!(errors_after(&mut world, 0.8).len(), 1);
    Ok(())
}
