//! Meshes in saves, snapshots and damaged files.

use dotwork_assets::{Blob, ComponentTypes, Migrations, blob};
use dotwork_describe::{Decoder, Describe, Encoder};
use dotwork_ecs::World;
use dotwork_math::{Aabb, Vec2, Vec3, Vec3Swizzles, vec3};
use dotwork_navigation::{NavGeometry, NavGround, NavMesh, NavSettings};
use dotwork_saves::Save;

/// A floor with a low step on it, so that it has grids of heights.
fn uneven() -> NavMesh {
    let mut geometry = NavGeometry::new();
    for (from, to) in [
        (vec3(1., -1., 1.), vec3(9., 0., 9.)),
        (vec3(3., 0., 3.), vec3(5., 0.3, 5.)),
        (vec3(6., 0., 6.), vec3(7., 3., 7.)),
    ] {
        geometry.add_box(Aabb::new(from, to), NavGround::WALKABLE).unwrap();
    }
    NavMesh::build(&geometry, &NavSettings::default(), World::new().pool()).unwrap().remove(0)
}

#[test]
fn nav_12_a_mesh_is_in_saves_and_in_the_state_hash() {
    let mut world = World::new();
    let piece = world.spawn(uneven());
    let save = Save::from_bytes(Save::new(&mut world).unwrap().to_bytes().unwrap()).unwrap();
    let mut loaded = World::new();
    save.load_into(&mut loaded, &ComponentTypes::new(), Migrations::new()).unwrap();
    assert_eq!(loaded.get::<NavMesh>(piece).unwrap().content_hash(), uneven().content_hash());
    assert_eq!(loaded.state_hash().unwrap(), world.state_hash().unwrap());
    world.set(piece, crate::polygons::strip()).unwrap();
    assert_ne!(loaded.state_hash().unwrap(), world.state_hash().unwrap());
}

/// The stored form of a mesh. Files hold it, so it may change only with a migration.
#[blob]
#[derive(Clone)]
struct NavMeshData {
    size: [f32; 4],
    bounds: Aabb,
    polygons: Vec<NavPolygonData>,
    corners: Vec<Vec3>,
    neighbours: Vec<u32>,
    grids: Vec<NavGridData>,
    offsets: Vec<i16>,
}

#[blob]
#[derive(Clone)]
struct NavPolygonData {
    first_corner: u32,
    corner_count: u8,
    area: u8,
    is_folded: bool,
    cost: f32,
    level: f32,
    gradient: Vec2,
    grid: Option<u32>,
}

#[blob]
#[derive(Clone)]
struct NavGridData {
    origin: Vec2,
    samples_per_metre: f32,
    columns: u16,
    rows: u16,
    first_offset: u32,
    unit: f32,
}

fn reread<T: Describe>(value: &impl Describe) -> Result<T, String> {
    let mut out = Encoder::new();
    value.encode(&mut out);
    let (blobs, bytes) = (out.blobs().to_vec(), out.finish().unwrap());
    T::decode(&mut Decoder::new(&bytes).with_blobs(&blobs)).map_err(|error| error.to_string())
}

#[test]
fn nav_13_a_damaged_mesh_is_refused_as_it_is_read() {
    let sound = reread::<Blob<NavMeshData>>(&uneven()).unwrap().to_value().unwrap();
    let read = |data: &NavMeshData| reread::<NavMesh>(&Blob::new(data).unwrap());
    let mesh = read(&sound).unwrap();
    assert!(mesh.polygons().all(|it| it.height_at(it.corners()[0].xz()).is_finite()));

    let damages: [fn(&mut NavMeshData); 16] = [
        |data| data.size[0] = f32::NAN,
        |data| data.bounds.max.x = 2.0,
        |data| data.bounds.max.x = f32::INFINITY,
        |data| _ = data.corners.pop(),
        |data| _ = data.neighbours.pop(),
        |data| data.corners[1].z = f32::NAN,
        |data| data.corners.swap(0, 1),
        |data| data.neighbours[0] = 0,
        |data| data.neighbours[0] = 900,
        |data| data.polygons[1].first_corner = u32::MAX,
        |data| data.polygons[0].area = 32,
        |data| data.polygons[0].level = f32::NAN,
        |data| data.polygons[0].grid = Some(900),
        |data| data.grids[0].columns = 1,
        |data| data.grids[0].first_offset = u32::MAX,
        |data| _ = data.offsets.pop(),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let mut data = sound.clone();
        damage(&mut data);
        assert!(read(&data).is_err_and(|error| error.contains("is damaged")), "damage {index}");
    }
}
