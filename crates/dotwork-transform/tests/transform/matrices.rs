use std::f32::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex};

use dotwork_ecs::groups::LateSimulation;
use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_math::{Affine3, Quat, Vec3, vec3};
use dotwork_transform::*;

use crate::support::*;

#[test]
fn trf_01_scales_then_rotates_then_translates() {
    let rotation = Quat::from_rotation_z(FRAC_PI_2);
    let local = LocalTransform { position: vec3(10.0, 0.0, 0.0), rotation, scale: 2.0 };
    let mut world = new_world();
    let root = world.spawn((local, LocalToWorld::default()));
    let child = world.spawn((at(1.0), Parent(root)));
    update(&mut world);

    let expected = vec3(10.0, 2.0, 0.0);
    assert!(local.transform_point(Vec3::X).abs_diff_eq(expected, 1e-6));
    assert!(matrix(&world, root).transform_point3(Vec3::X).abs_diff_eq(expected, 1e-6));
    assert!(matrix(&world, child).translation.abs_diff_eq(expected, 1e-6));
}

#[test]
fn trf_01_helpers_agree_with_matrices() {
    let (first, second) = (askew(1.0).0, askew(3.0).0);
    assert_near((first * second).to_matrix(), first.to_matrix() * second.to_matrix());
    assert_near(first.inverse().to_matrix(), first.to_matrix().inverse());
    assert_near(LocalTransform::from_matrix(&first.to_matrix()).to_matrix(), first.to_matrix());

    let mut turned = first;
    turned.rotate_x(0.1);
    turned.rotate_y(0.2);
    turned.rotate_z(0.3);
    let turns = Affine3::from_rotation_x(0.1) * Affine3::from_rotation_y(0.2);
    assert_near(turned.to_matrix(), first.to_matrix() * turns * Affine3::from_rotation_z(0.3));
    turned.look_at(turned.position + Vec3::X, Vec3::Y);
    assert!(turned.forward().abs_diff_eq(Vec3::X, 1e-6) && turned.up().abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn trf_02_children_inherit_the_post_transform() {
    let mut world = new_world();
    let stretch = PostTransform::from_scale(vec3(1.0, 3.0, 0.5));
    let root = world.spawn((askew(1.0), stretch));
    let middle = world.spawn((askew(2.0), stretch, Parent(root)));
    let leaf = world.spawn((askew(3.0), Parent(middle)));
    update(&mut world);

    let [a, b, c] = [1.0, 2.0, 3.0].map(|seed| askew(seed).0.to_matrix());
    assert_near(matrix(&world, root), a * stretch.0);
    assert_near(matrix(&world, middle), a * stretch.0 * b * stretch.0);
    assert_near(matrix(&world, leaf), a * stretch.0 * b * stretch.0 * c);

    world.remove::<PostTransform>(root);
    world.set(middle, PostTransform::default()).unwrap();
    update(&mut world);
    assert_near(matrix(&world, root), a);
    assert_near(matrix(&world, leaf), a * b * c);
}

#[test]
fn trf_02_an_ancestor_needs_no_world_matrix() {
    let mut world = new_world();
    let root = world.spawn(at(1.0).0);
    let folder = world.spawn(Parent(root));
    let leaf = world.spawn((at(2.0), Parent(folder)));
    update(&mut world);
    assert_eq!(x_of(&world, leaf), 3.0);
}

#[test]
fn trf_03_matrices_wait_for_the_group_but_a_fresh_one_does_not() {
    let mut world = new_world();
    let root = world.spawn((askew(1.0), PostTransform::from_scale(vec3(1.0, 2.0, 3.0))));
    let leaf = world.spawn((askew(2.0), Parent(root)));
    update(&mut world);
    let before = matrix(&world, leaf);

    move_to(&mut world, root, 50.0);
    let fresh = world.world_matrix(leaf).unwrap();
    let from_a_job = move |jobs: Jobs, a: Ancestry| {
        let job = jobs.with((a.0.read(), a.1.read(), a.2.read(), a.3.read()));
        job.schedule(move |ancestry| assert_eq!(world_matrix(leaf, &ancestry), Ok(fresh)));
    };
    world.run(from_a_job).unwrap();
    assert_eq!(matrix(&world, leaf), before);
    assert_ne!(fresh, before);

    world.update_system(Transforms).unwrap();
    assert_eq!(matrix(&world, leaf), fresh);
    world.despawn(leaf);
    assert!(matches!(world.world_matrix(leaf), Err(HierarchyError::Entity(_))));
}

#[test]
fn trf_03_one_update_settles_a_depth_of_10_000() {
    let mut world = new_world();
    let chain = chain(&mut world, 10_000);
    update(&mut world);
    assert!(chain.iter().zip(1..).all(|(&entity, depth)| x_of(&world, entity) == depth as f32));

    move_to(&mut world, chain[0], 11.0);
    assert_eq!(world.world_matrix(chain[9999]).unwrap().translation.x, 10_010.0);
    update(&mut world);
    assert_eq!(x_of(&world, chain[9999]), 10_010.0);

    assert!(world.despawn_recursive(chain[0]));
    update(&mut world);
    assert_eq!(world.entity_count(), 0);
}

#[test]
fn trf_09_a_matrix_without_a_local_transform_is_its_owners() {
    let mut world = new_world();
    let root = world.spawn(at(100.0));
    let alone = world.spawn(own(3.0));
    let middle = world.spawn((own(5.0), Parent(root)));
    let leaf = world.spawn((at(1.0), Parent(middle)));
    update(&mut world);
    assert_eq!([alone, middle, leaf].map(|entity| x_of(&world, entity)), [3.0, 5.0, 6.0]);

    world.set(middle, own(7.0)).unwrap();
    update(&mut world);
    assert_eq!([middle, leaf].map(|entity| x_of(&world, entity)), [7.0, 8.0]);
}

#[test]
fn trf_09_a_member_of_the_write_group_takes_the_matrix_over() {
    #[derive(Component)]
    #[component(write_group = LocalToWorld)]
    struct Billboard;

    let mut world = new_world();
    let chain = chain(&mut world, 3);
    let alone = world.spawn((at(1.0).0, own(3.0), Billboard));
    world.add(chain[1], (own(20.0), Billboard)).unwrap();
    update(&mut world);
    assert_eq!([alone, chain[1], chain[2]].map(|entity| x_of(&world, entity)), [3.0, 20.0, 21.0]);
    assert_eq!(world.world_matrix(chain[2]).unwrap().translation.x, 21.0);

    world.remove_all::<Billboard>([alone, chain[1]]).unwrap();
    update(&mut world);
    assert_eq!([alone, chain[1], chain[2]].map(|entity| x_of(&world, entity)), [1.0, 2.0, 3.0]);
}

#[test]
fn trf_09_a_member_that_is_switched_off_hands_the_matrix_back() {
    let mut world = new_world();
    let chain = chain(&mut world, 3);
    world.add_all(&chain[..2], (own(20.0), Puppet)).unwrap();
    for _ in 0..2 {
        update(&mut world);
        assert_eq!(x_of(&world, chain[2]), 21.0);
    }
    world.set_enabled_all::<Puppet>(&chain[..2], false).unwrap();
    update(&mut world);
    assert_eq!([0, 1, 2].map(|depth| x_of(&world, chain[depth])), [1.0, 2.0, 3.0]);
}

#[test]
fn sys_12_transforms_run_after_normal_systems_and_before_the_late_group() {
    let (mut world, seen) = (new_world(), Arc::new(Mutex::new(Vec::new())));
    world.spawn(at(0.0));
    let note = |name: &'static str| {
        let seen = seen.clone();
        move |matrix: Single<&LocalToWorld>| seen.lock().unwrap().push((name, matrix.position().x))
    };
    let (late, after, normal) = (note("late"), note("after"), note("normal"));
    world.add_system((move |m: Single<&LocalToWorld>| late(m)).in_group(LateSimulation)).unwrap();
    world.add_system((move |m: Single<&LocalToWorld>| after(m)).after(Transforms)).unwrap();
    world.add_system(|mut local: Single<&mut LocalTransform>| local.position.x = 4.0).unwrap();
    world.add_system(move |m: Single<&LocalToWorld>| normal(m)).unwrap();
    update(&mut world);
    assert_eq!(*seen.lock().unwrap(), [("normal", 0.0), ("after", 4.0), ("late", 4.0)]);
}

#[test]
fn a_job_visits_each_host_transform_once() {
    struct Actor(Vec3);
    impl HostTransform for Actor {
        fn transform(&self) -> LocalTransform {
            LocalTransform::from_position(self.0)
        }
        fn set_transform(&mut self, transform: LocalTransform) {
            self.0 = transform.position;
        }
    }

    for threads in [1, 2, 7] {
        let new = |_| -> Box<dyn HostTransform + Send> { Box::new(Actor(Vec3::ONE)) };
        let mut actors: Vec<_> = (0..5000).map(new).collect();
        for_each_transform(&Pool::new(threads), &mut actors, |index, transform| {
            transform.translate(Vec3::Y * index as f32);
        });
        let heights = actors.iter().map(|actor| actor.transform().position.y);
        assert!(heights.eq((1..=5000).map(|height| height as f32)));
    }
}
