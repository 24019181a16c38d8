//! Shared shapes in saves, snapshots and restarts.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_saves::Save;
use dotwork_terrain::TerrainComponents;

use crate::support::*;

fn saved(world: &mut World) -> Vec<u8> {
    Save::new(world).unwrap().to_bytes().unwrap()
}

fn loaded(bytes: Vec<u8>) -> World {
    let (mut world, types) =
        (world(), ComponentTypes::new().with::<(PhysicsComponents, TerrainComponents)>());
    Save::from_bytes(bytes).unwrap().load_into(&mut world, &types, Migrations::new()).unwrap();
    world
}

#[test]
fn shp_07_a_save_holds_each_terrain_and_mesh_once() {
    let size = |side: u32| {
        let (mut world, terrain) = (world(), hills(side));
        let mesh = mesh_of(&Vec::from_iter(hills(side / 4).triangles()));
        for x in [0.0, 200.0, 400.0] {
            world.spawn((at(x, 0.0, 0.0), GROUND, terrain.clone()));
            world.spawn((at(x, 0.0, 200.0), Collider::new(ColliderShape::Mesh), mesh.clone()));
        }
        run(&mut world, 3);
        let content = 4 * (side + 1).pow(2) + 48 * 2 * (side / 4).pow(2);
        saved(&mut world).len() as i64 - i64::from(content)
    };
    assert!((size(100) - size(4)).abs() < 200, "{} and {}", size(100), size(4));
}

#[test]
fn shp_07_every_shape_goes_on_bit_for_bit_from_a_save_or_a_snapshot() {
    let pieces = mesh_of(&arch()).decomposed(QUICK).unwrap();
    let mut straight = world();
    let ground = straight.spawn((at(0.0, 0.0, 0.0), GROUND, hills(40)));
    for n in 0..12 {
        let place = at(3.0 * (n % 4) as f32, 4.0, 3.0 * (n / 4) as f32).with_scale(0.5);
        let collider = [HULLS, HULL, Collider::cone(1.0, 2.0)][n % 3];
        let body = straight.spawn((place, Body::DYNAMIC, collider, pieces.clone()));
        if n % 2 == 0 {
            let place =
                LocalTransform { rotation: Quat::from_rotation_z(n as f32), ..at(1.0, 2.0, 0.5) };
            straight.spawn((place, Parent(body), Collider::default()));
        }
    }
    for round in 0..4 {
        run(&mut straight, 45);
        // Physics has yet to see the new heights, and its history has the old ones.
        if round == 2 {
            let lower = hills(40).heights().iter().map(|height| height - 0.5).collect();
            straight
                .add(ground, Terrain::new(UVec2::splat(41), Vec2::splat(40.0), lower).unwrap())
                .unwrap();
        }
        let (snapshot, mut resumed) = (straight.snapshot().unwrap(), loaded(saved(&mut straight)));
        [&mut straight, &mut resumed].into_iter().for_each(|world| run(world, 30));
        let hash = straight.state_hash();
        straight.restore(&snapshot).unwrap();
        run(&mut straight, 30);
        assert_eq!(
            [resumed.state_hash(), straight.state_hash()],
            [hash.clone(), hash],
            "in round {round}"
        );
    }
}

#[test]
fn shp_07_a_restart_does_not_shake_a_stack_of_bodies_that_share_a_hull() {
    let (mut world, cube) = (world(), mesh_of(&slab(Vec3::ZERO, Vec3::ONE)));
    world.spawn((at(0.0, 0.0, 0.0), GROUND, land(8, |_| 0.0)));
    let block =
        |n| (at(0.2, 0.5 + n as f32, 0.1), Body::DYNAMIC, HULL, cube.clone(), Impulse::default());
    let stack = Vec::from_iter((0..10).map(|n| world.spawn(block(n))));
    let mut heights = Vec::new();
    for _ in 0..400 {
        world.get_mut::<Impulse>(stack[0]).unwrap().linear.y = -1e-6;
        run(&mut world, 1);
        heights.push(position(&world, stack[9]).y);
    }
    let jump = heights[150..].windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    assert!(jump < 3e-3 && heights[399] > 9.4, "it jumped by {jump}");
}
