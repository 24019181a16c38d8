//! Which transform components an entity gets, and which objects are output at all.

use dotwork_bake::{Authoring, Baking, TransformUsage};
use dotwork_ecs::World;
use dotwork_math::Vec3;
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform, transform_plugin};

use crate::game::*;

const MOVING: &str = "LocalToWorld LocalTransform";
const LINKED: &str = "LocalToWorld LocalTransform Parent";

fn position(world: &World, name: &str) -> Vec3 {
    get::<LocalToWorld>(world, name).position()
}

#[test]
fn bak_11_usage_is_the_union_of_all_requests() {
    let world = bake(&[
        ("A", "Use = ['none']"),
        ("B", "Use = ['none', 'renderable']"),
        ("C", "Use = ['dynamic', 'renderable']"),
        ("D", "Use = ['none']"),
        ("E", "Aim = 'D'"),
    ]);
    let found = ["A", "B", "C", "D"].map(|name| types(&world, name));
    assert_eq!(found, ["", "LocalToWorld", MOVING, "LocalToWorld"]);
}

#[test]
fn bak_12_only_a_dynamic_ancestor_gives_parent_links() {
    let world = bake(&[
        ("Car", "Use = ['dynamic']\nposition = [10, 0, 0]\nExtras = ['renderable']"),
        ("Door", "parent = 'Car'\nUse = ['renderable']\nposition = [1, 0, 0]"),
        ("Smoke", "parent = 'Car'\nUse = ['dynamic', 'world_space']\nposition = [2, 0, 0]"),
        ("Owner", "parent = 'Car'\nUse = ['none']"),
        ("House", "Use = ['renderable']\nposition = [0, 5, 0]\nrotation = [0, 90, 0]\nscale = 2"),
        ("Cat", "parent = 'House'\nUse = ['dynamic']\nposition = [1, 0, 0]"),
    ]);
    let found = ["Door", "Car+0", "Smoke", "Owner", "Cat"].map(|name| types(&world, name));
    assert_eq!(found, [LINKED, LINKED, MOVING, "", MOVING]);
    assert_eq!(get::<Parent>(&world, "Door").0, named(&world, "Car"));
    let local = |name| *get::<LocalTransform>(&world, name);
    assert_near(local("Door").position, [1.0, 0.0, 0.0]);
    assert_near(position(&world, "Door"), [11.0, 0.0, 0.0]);
    assert_eq!(local("Car+0"), LocalTransform::IDENTITY);
    assert_near(local("Smoke").position, [12.0, 0.0, 0.0]);
    assert_near(local("Cat").position, [0.0, 5.0, -2.0]);
    assert_eq!(local("Cat").scale, 2.0);
}

#[test]
fn bak_13_non_uniform_scale_goes_into_the_post_transform_and_manual_cancels_all() {
    let world = bake(&[
        ("Plank", "Use = ['dynamic']\nscale = [2, 3, 4]"),
        ("Wall", "Use = ['renderable']\nscale = [2, 3, 4]"),
        ("Own", "parent = 'Plank'\nUse = ['dynamic', 'manual', 'renderable']"),
    ]);
    assert_eq!(get::<LocalTransform>(&world, "Plank").scale, 1.0);
    let post = get::<PostTransform>(&world, "Plank");
    assert_eq!(post.0, PostTransform::from_scale(Vec3::new(2.0, 3.0, 4.0)).0);
    assert_eq!(get::<LocalToWorld>(&world, "Wall").0, post.0);
    assert_eq!(["Wall", "Own"].map(|name| types(&world, name)), ["LocalToWorld", ""]);
}

#[test]
fn bak_13_a_transform_written_by_hand_needs_manual_usage() {
    #[derive(Authoring)]
    struct Placed;
    let baking: Baking = baking().baker("place", 0, |_: &Placed, baker| {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, LocalTransform::from_scale(9.0))
    });
    let error = baking.bake(&source(&[("A", "Placed = {}")])).unwrap_err().to_string();
    assert!(error.contains("the baker `place` added `LocalTransform` on `A`"), "{error}");
    let world = baking.bake(&source(&[("A", "Placed = {}\nUse = ['manual']")])).unwrap().world;
    assert_eq!(get::<LocalTransform>(&world, "A").scale, 9.0);
}

#[test]
fn bak_14_an_object_nobody_asked_for_is_output_only_to_join_a_hierarchy() {
    let world = bake(&[
        ("Folder", ""),
        ("Body", "parent = 'Folder'\nUse = ['dynamic']"),
        ("Arm", "parent = 'Body'"),
        ("Elbow", "parent = 'Arm'"),
        ("Hand", "parent = 'Elbow'\nUse = ['dynamic']"),
        ("Socket", "parent = 'Body'"),
        ("Data", "parent = 'Socket'\nUse = ['none']"),
    ]);
    assert_eq!(names(&world), ["Arm", "Body", "Data", "Elbow", "Hand"]);
    let parents = [MOVING, LINKED, LINKED].map(|types| format!("Child {types}"));
    assert_eq!(["Body", "Arm", "Elbow"].map(|name| types(&world, name)), parents);
}

#[test]
fn trf_08_a_static_object_gets_only_a_world_matrix() {
    let world = bake(&[
        ("Ship", "Use = ['dynamic']\nposition = [1, 0, 0]"),
        ("Buoy", "parent = 'Ship'\nstatic = true\nUse = ['dynamic']\nposition = [1, 0, 0]"),
    ]);
    assert_eq!(types(&world, "Buoy"), "LocalToWorld Static");
    assert_near(position(&world, "Buoy"), [2.0, 0.0, 0.0]);
}

#[test]
fn baked_matrices_agree_with_the_transform_system_even_with_shear() {
    let turned = "rotation = [20, 30, 40]\nposition = [1, 2, 3]";
    let tip = |root: &str| {
        let mut world = bake(&[
            ("Root", &format!("{turned}\nscale = [1, 2, 0.5]\n{root}")),
            ("Arm", &format!("{turned}\nparent = 'Root'\nscale = [-1, 1, 2]\nGold = 1")),
            ("Tip", &format!("{turned}\nparent = 'Arm'\nGold = 2")),
        ]);
        let corner =
            |world: &World| get::<LocalToWorld>(world, "Tip").0.transform_point3(Vec3::ONE);
        let baked = corner(&world);
        world.add_plugin(transform_plugin).unwrap();
        world.update(0.0);
        assert_near(corner(&world), baked.to_array());
        baked
    };
    assert_near(tip(""), tip("Gold = 0").to_array());
}

#[test]
fn a_hierarchy_10_000_deep_is_baked() {
    let link =
        |n| format!("[[object]]\nname = 'N{n}'\nparent = 'N{}'\nposition = [1, 0, 0]\n", n - 1);
    let chain: String = (1..=10_000).map(link).collect();
    let text = format!("[[object]]\nname = 'N0'\nGold = 0\n{chain}Gold = 1");
    let world = baking().bake(&dotwork_bake::SceneSource::text("deep.toml", text)).unwrap().world;
    assert_eq!(world.entity_count(), 10_001);
    assert_eq!(position(&world, "N10000").x, 10_000.0);
}
