//! Blobs in a program whose blob types have changed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_graphics::{Mesh, Submesh};
use dotwork_math::{Aabb, Affine3, IVec3, Quat, Random, Vec2, Vec3};
use dotwork_saves::*;

use crate::blob_layouts::{as_first_release, resealed};
use crate::migration::as_format_1;
use crate::support::*;

#[blob]
#[derive(Clone, Debug, PartialEq)]
pub enum Branch {
    Bare = 3,
    Bud,
    Leaf = 9,
}

#[blob]
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    End(Branch),
    Wide(u8, u128),
    Fork { left: Box<Tree>, others: Vec<Tree> },
}

/// It has each kind of field that a blob can hold.
#[blob]
#[derive(Clone, Debug, PartialEq)]
pub struct Everything {
    numbers: (bool, f64, u8, char, i16, i128),
    texts: Vec<String>,
    links: (Box<str>, Arc<str>, Box<[u16]>, Arc<[String]>, Vec<Arc<Tree>>),
    options: [Option<Option<u64>>; 3],
    empty: (Vec<()>, BTreeSet<()>, [u64; 0], Box<()>),
    queue: VecDeque<(u8, u32)>,
    map: BTreeMap<String, (u8, u64)>,
    set: BTreeSet<u8>,
    bounds: Aabb,
    turn: Option<Quat>,
    cell: IVec3,
    matrices: Vec<Affine3>,
    rings: Vec<Vec<Vec3>>,
}

fn everything(seed: u64) -> Everything {
    let mut random = Random::new(seed, 0, 0);
    let mut len = |most: u32| (random.u32() % most) as u8;
    let others = vec![Tree::Wide(1, u128::MAX), Tree::End(Branch::Bud), Tree::End(Branch::Leaf)];
    let tree = Arc::new(Tree::Fork { left: Tree::End(Branch::Bare).into(), others });
    Everything {
        numbers: (true, -0.5, len(255), 'ї', -2, i128::MIN),
        texts: (0..12).chain([len(255)]).map(|len| "x".repeat(len.into()) + "é").collect(),
        links: ("".into(), "shared".into(), [1, 2].into(), [String::new()].into(), vec![tree; 2]),
        options: [None, Some(None), Some(Some(7))],
        empty: (vec![(); 3], [()].into(), [], ().into()),
        queue: (0..len(4)).map(|at| (at, 1000)).collect(),
        map: (0..len(250)).map(|at| (format!("item number {at}"), (at, 5))).collect(),
        set: (0..len(40)).collect(),
        bounds: Aabb::new(Vec3::NEG_X, Vec3::ONE),
        turn: Some(Quat::from_xyzw(0.1, 0.2, 0.3, 0.4)),
        cell: IVec3::new(-1, 2, 3),
        matrices: vec![Affine3::from_cols(Vec3::Y, Vec3::Z, Vec3::X, Vec3::splat(4.0))],
        rings: vec![vec![], vec![Vec3::X; len(9).into()]],
    }
}

mod first {
    use super::*;

    #[blob]
    pub struct Atlas {
        pub scale: u8,
        pub all: Everything,
    }

    #[derive(Component, Clone)]
    pub struct Chart(pub Blob<Atlas>);
}

mod second {
    use super::*;

    #[blob]
    #[derive(Debug, PartialEq)]
    #[describe(alias = "Atlas")]
    pub struct Globe {
        pub all: Box<Everything>,
        #[describe(default = "Earth".into())]
        pub name: String,
        #[describe(alias = "scale")]
        pub radius: f32,
    }

    #[derive(Component, Clone)]
    pub struct Chart(pub Blob<Globe>);
}

use second::{Chart, Globe};

fn atlas(seed: u64) -> Blob<first::Atlas> {
    Blob::new(&first::Atlas { scale: 4, all: everything(seed) }).unwrap()
}

fn globe(seed: u64) -> Globe {
    Globe { all: everything(seed).into(), name: "Earth".into(), radius: 4.0 }
}

#[test]
fn mig_03_each_kind_of_field_survives_the_migration_of_a_blob() -> Result {
    for seed in 0..60 {
        assert_eq!(
            Blob::<Globe>::from_bytes(&atlas(seed).to_bytes(0), 0)?.to_value()?,
            globe(seed)
        );
    }
    Ok(())
}

#[test]
fn mig_03_the_blobs_of_a_save_migrate_and_keep_their_identities() -> Result {
    let (mut old, mut world, shared) = (World::new(), World::new(), atlas(1));
    let holders = old.spawn_batch([shared.clone(), shared, atlas(1)].map(first::Chart));
    let save = Save::from_bytes(Save::new(&mut old)?.to_bytes()?)?;
    save.load_into(&mut world, &ComponentTypes::new().with::<Chart>(), Migrations::new())?;
    let [a, b, c] = [0, 1, 2].map(|at| &world.get::<Chart>(holders[at]).unwrap().0);
    assert!(a == b && a != c && a.as_bytes().as_ptr() == c.as_bytes().as_ptr());
    assert_eq!(c.to_value()?, globe(1));
    Ok(())
}

#[test]
fn mig_03_the_sections_of_a_scene_share_a_migrated_blob() -> Result {
    let (mut source, path) = (World::new(), folder("charts").join("charts.scene"));
    source.spawn_batch([0, 1, 2].map(|number| (Section(number), first::Chart(atlas(2)))));
    BakedScene::new(&source, 0)?.write(&path)?;
    let mut world = World::new();
    world.add_plugin(Streaming::new(ComponentTypes::new().with::<Chart>()))?;
    world.load_scene(&path, blocking());
    step(&mut world, 1);
    let charts = Vec::from_iter(world.query::<&Chart>().iter().map(|chart| chart.0.clone()));
    assert_eq!(charts, vec![charts[0].clone(); 3]);
    assert_eq!(charts[0].to_value()?, globe(2));
    Ok(())
}

#[test]
fn mig_03_a_field_that_a_blob_has_lost_is_refused_by_name_unless_it_is_discarded() -> Result {
    #[blob]
    struct Atlas {
        scale: u8,
    }
    #[derive(Component, Clone)]
    struct Chart(Blob<Atlas>);

    let (mut old, mut world, types) = (World::new(), World::new(), ComponentTypes::new());
    old.spawn(first::Chart(atlas(3)));
    let (scene, types) = (SceneFile::from_bytes(bytes_of(&old))?, types.with::<Chart>());
    let (save, lost) = (Save::new(&mut old)?, "the field `Atlas.all`".to_owned());
    let refusal = scene.load_into(&mut world, &types).unwrap_err();
    assert_eq!(*refusal.kind(), SceneErrorKind::Unclaimed(lost.clone()));
    let refusal = save.clone().load_into(&mut world, &types, Migrations::new()).unwrap_err();
    assert_eq!(*refusal.kind(), SaveErrorKind::Unclaimed(lost.clone()));
    let refusal = Blob::<Atlas>::from_bytes(&atlas(3).to_bytes(0), 0).unwrap_err();
    assert!(refusal.to_string().contains(&lost), "{refusal}");
    assert_eq!(world.entity_count(), 0);

    let discard = || Migrations::new().discard("Atlas.all");
    assert_eq!(save.load_into(&mut world, &types, discard())?, [lost]);
    scene.load_into(&mut world, &types.with_migrations(discard))?;
    assert!(world.query::<&Chart>().iter().map(|chart| chart.0.scale).eq([4, 4]));
    assert_eq!(Blob::<Atlas>::from_bytes_with(&atlas(3).to_bytes(0), 0, discard())?.scale, 4);
    Ok(())
}

#[test]
fn mig_03_a_conversion_of_a_save_changes_the_meaning_of_each_blob_once() -> Result {
    use first::{Atlas, Chart};
    let mut world = World::new();
    world.spawn(Chart(atlas(4)));
    let migrations = Migrations::new()
        .convert(|old: Atlas| Ok(Atlas { scale: old.scale * 10, ..old }))
        .convert(|chart: Chart| Ok(chart));
    Save::new(&mut world)?.load_into(
        &mut world,
        &ComponentTypes::new().with::<Chart>(),
        migrations,
    )?;
    assert_eq!(world.singleton::<Chart>()?.0.scale, 40);
    Ok(())
}

#[test]
fn mig_03_a_forged_type_or_block_is_refused_or_gives_a_valid_blob() {
    let good = atlas(5).to_bytes(0);
    let opens = |&seed: &u64| {
        let (mut bytes, mut random) = (good.clone(), Random::new(seed, 1, 0));
        let at = 20 + random.u32() as usize % (good.len() - 28);
        bytes[at] = [0, 1, 9, 0x7f, 0xff][random.u32() as usize % 5];
        let lenient = Migrations::new().discard_unclaimed();
        let blob = Blob::<Globe>::from_bytes_with(&resealed(bytes), 0, lenient);
        blob.is_ok_and(|blob| blob.to_value().map(|_| true).unwrap())
    };
    assert!((100..900).contains(&(0..1000).filter(opens).count()));
}

#[test]
fn mig_03_shared_parts_cannot_expand_without_limit() {
    #[blob]
    #[derive(Clone)]
    struct Lattice(Vec<Arc<Lattice>>);
    #[blob]
    #[describe(name = "Lattice")]
    #[derive(Clone)]
    struct Grown(Vec<Arc<Grown>>, u8);

    let lattice = (0..40).fold(Lattice(Vec::new()), |below, _| {
        let below = Arc::new(below);
        Lattice(vec![below.clone(), below])
    });
    let error =
        Blob::<Grown>::from_bytes(&Blob::new(&lattice).unwrap().to_bytes(0), 0).unwrap_err();
    assert!(error.to_string().contains("without its shared parts"), "{error}");
}

#[test]
fn mig_03_a_blob_with_an_opaque_field_is_refused_even_if_that_is_discarded() {
    #[blob]
    struct Part(u8);
    #[blob]
    struct Kit(Arc<Part>, Vec<u8>);
    #[blob]
    #[describe(name = "Kit")]
    struct Bare(#[describe(name = "1")] Vec<u8>);

    let bytes = Blob::new(&Kit(Part(1).into(), vec![2])).unwrap().to_bytes(0);
    let error = Blob::<Bare>::from_bytes_with(&bytes, 0, Migrations::new().discard_unclaimed());
    assert!(error.unwrap_err().to_string().contains("`Arc<Part>` has no description"));
}

/// The library's meshes as the first release had them.
mod released {
    use super::*;

    #[blob]
    pub struct Mesh {
        pub name: String,
        pub submeshes: Vec<Submesh>,
    }

    #[blob]
    #[derive(Default)]
    pub struct Submesh {
        pub positions: Vec<Vec3>,
        pub normals: Vec<Vec3>,
        pub tangents: Vec<[f32; 4]>,
        pub uvs: Vec<Vec2>,
        pub second_uvs: Vec<Vec2>,
        pub colors: Vec<[f32; 4]>,
        pub triangles: Vec<[u32; 3]>,
    }

    pub fn shard() -> Mesh {
        let (positions, triangles) = (Vec3::AXES.into(), vec![[0, 1, 2]]);
        let submeshes = vec![Submesh { positions, triangles, ..Submesh::default() }];
        Mesh { name: "Shard".into(), submeshes }
    }
}

#[test]
fn mig_06_a_type_of_the_library_migrates_inside_a_games_blob_or_component_of_format_1() -> Result {
    /// It has the name of one of the library's types.
    #[blob]
    struct Image(u8);
    #[blob]
    struct Terrain(Box<released::Mesh>, Image);
    #[blob]
    #[describe(name = "Terrain")]
    struct NewTerrain(Box<Mesh>, Image);
    #[derive(Component)]
    struct Debris(released::Mesh);
    #[derive(Component)]
    #[describe(name = "Debris")]
    struct NewDebris(Mesh);

    let shard = Mesh::new("Shard", [Submesh::new(Vec3::AXES.into(), vec![[0, 1, 2]])]);
    let bytes = as_first_release(&Blob::new(&Terrain(released::shard().into(), Image(7)))?);
    let NewTerrain(mesh, Image(number)) = Blob::<NewTerrain>::from_bytes(&bytes, 0)?.to_value()?;
    assert_eq!((&*mesh, number), (&shard, 7));

    let (mut source, mut world) = (World::new(), World::new());
    source.spawn(Debris(released::shard()));
    as_format_1(&source).load_into(&mut world, &ComponentTypes::new().with::<NewDebris>())?;
    assert_eq!(world.singleton::<NewDebris>()?.0, shard);
    Ok(())
}

#[test]
fn mig_06_a_blob_of_format_1_migrates_once_a_conversion_gives_its_old_fields() -> Result {
    #[blob]
    struct Tolls(Vec<u8>, i32);
    #[blob]
    #[describe(name = "Tolls")]
    struct Boxed(Vec<u8>, Box<i32>);
    #[derive(Describe)]
    #[describe(name = "Tolls")]
    struct Old(Vec<u8>, i32);
    #[blob]
    #[describe(name = "Tolls")]
    struct New(Vec<u32>, i64, bool);

    let bytes = as_first_release(&Blob::new(&Tolls(vec![1, 2], 30))?);
    let refusal = BlobError::OtherType { expected: "Tolls".into() };
    assert_eq!(Blob::<New>::from_bytes(&bytes, 0).err(), Some(refusal));
    let migrations = || Migrations::new().convert(|old: Old| Ok(old));
    let tolls = Blob::<New>::from_bytes_with(&bytes, 0, migrations())?.to_value()?;
    assert_eq!((tolls.0, tolls.1, tolls.2), (vec![1, 2], 30, false));

    // The old type does not say that there was a box, whose link must not be taken for the number.
    let bytes = as_first_release(&Blob::new(&Boxed(vec![1, 2], 30.into()))?);
    assert!(Blob::<New>::from_bytes_with(&bytes, 0, migrations()).is_err());
    Ok(())
}
