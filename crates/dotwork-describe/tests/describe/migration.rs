//! Reading what older types wrote.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::error::Error;

use dotwork_describe::{DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity, Shape};
use dotwork_describe::{Field, Record, Style};
use dotwork_describe::{Migration, MigrationError, MigrationErrorKind, Unclaimed, Value};
use dotwork_math::{Quat, Random, Vec3, glam};

use crate::support::{Everything, Tag, Tree, corrupt, decode, encode, entity, everything};

/// Plans from a shape that has been through a file, as an old one has.
fn plan<Old: Describe, New: Describe>(unclaimed: Unclaimed) -> Result<Migration, MigrationError> {
    Migration::new(&decode(&encode(&Old::shape())).unwrap(), &New::shape(), unclaimed)
}

fn convert(migration: &Migration, bytes: &[u8]) -> Result<Vec<u8>, DecodeError> {
    let mut out = Encoder::new();
    let result = migration.convert(&mut Decoder::new(bytes), &mut out);
    assert!(result.is_ok() || out.position() == 0);
    result.map(|()| out.finish().unwrap())
}

fn migrate<Old: Describe, New: Describe>(old: Old) -> Result<New, Box<dyn Error>> {
    Ok(decode(&convert(&plan::<Old, New>(Unclaimed::Refuse)?, &encode(&old))?)?)
}

fn refusal<Old: Describe, New: Describe>() -> MigrationError {
    plan::<Old, New>(Unclaimed::Refuse).unwrap_err()
}

#[derive(Describe)]
struct Ship {
    hp: u8,
    pilot: Entity,
}

fn ship() -> Ship {
    Ship { hp: 9, pilot: entity(4) }
}

#[test]
fn fields_may_be_reordered_renamed_widened_and_added() {
    #[derive(Describe, Debug, PartialEq)]
    #[describe(alias = "Boat", alias = "Ship")]
    struct Vessel {
        pilot: Entity,
        cargo: Vec<u8>,
        #[describe(alias = "life", alias = "hp")]
        health: f32,
        #[describe(default = Vec3::X)]
        heading: Vec3,
    }

    let expected = Vessel { pilot: entity(4), cargo: vec![], health: 9.0, heading: Vec3::X };
    assert_eq!(migrate::<_, Vessel>(ship()).unwrap(), expected);
}

#[test]
fn a_new_field_prefers_its_own_default_and_then_its_structs() {
    #[derive(Describe, Debug, PartialEq)]
    #[describe(name = "Tag", default)]
    struct Sized {
        scale: f32,
        #[describe(default)]
        age: u8,
    }
    impl Default for Sized {
        fn default() -> Self {
            Self { scale: 1.0, age: 5 }
        }
    }

    assert_eq!(migrate::<_, Sized>(Tag).unwrap(), Sized { scale: 1.0, age: 0 });
}

#[test]
fn a_new_field_with_no_default_is_an_error() {
    #[derive(Describe)]
    #[describe(name = "Tag")]
    struct Grown {
        tree: Tree,
    }

    let error = refusal::<Tag, Grown>();
    assert_eq!((&*error.path, error.kind), ("Tag.tree", MigrationErrorKind::NoDefault));
}

#[test]
fn unclaimed_data_is_an_error_unless_the_caller_drops_it() {
    #[derive(Describe, Debug, PartialEq)]
    #[describe(name = "Ship")]
    struct Drone {
        pilot: Entity,
    }

    let message = refusal::<Vec<Ship>, Vec<Drone>>().to_string();
    assert!(message.starts_with("cannot migrate `Vec<Ship>[].hp`: the old data has"), "{message}");
    let migration = plan::<Ship, Drone>(Unclaimed::Drop).unwrap();
    assert_eq!(migration.dropped(), ["Ship.hp"]);
    let bytes = convert(&migration, &encode(&ship())).unwrap();
    assert_eq!(decode(&bytes), Ok(Drone { pilot: entity(4) }));
}

#[test]
fn numbers_widen_only_without_loss() {
    let wide: (i16, f64, f64, i128) = migrate((u8::MAX, i32::MIN, 0.1_f32, u64::MAX)).unwrap();
    assert_eq!(wide, (255, i32::MIN.into(), 0.1_f32.into(), u64::MAX.into()));

    let changed = |old: &str, current: &str| MigrationErrorKind::ChangedType {
        old: old.into(),
        current: current.into(),
    };
    assert_eq!(refusal::<u16, u8>().kind, changed("u16", "u8"));
    assert_eq!(refusal::<i8, u64>().kind, changed("i8", "u64"));
    assert_eq!(refusal::<u32, f32>().kind, changed("u32", "f32"));
    assert_eq!(refusal::<u64, Entity>().kind, changed("u64", "Entity"));
    assert_eq!(refusal::<[u8; 2], [u8; 3]>().kind, changed("[u8; 2]", "[u8; 3]"));
    assert_eq!(refusal::<Quat, glam::Vec4>().kind, changed("Quat", "Vec4"));
}

#[test]
fn changes_reach_inside_containers_and_generics() {
    let old = HashMap::from([(1_u8, vec![Some([2_u8..3, 4..5])])]);
    let new: BTreeMap<u32, VecDeque<Option<[std::ops::Range<u64>; 2]>>> = migrate(old).unwrap();
    assert_eq!(new, [(1, [Some([2..3, 4..5])].into())].into());
}

#[test]
fn variants_may_be_reordered_renamed_and_changed_at_any_depth() {
    #[derive(Describe, Debug, PartialEq)]
    #[describe(alias = "Tree")]
    enum Bush {
        Many(Vec<Bush>),
        Seed,
        #[describe(alias = "Leaf")]
        Berry {
            ripe: bool,
            #[describe(alias = "1")]
            name: String,
            #[describe(alias = "0")]
            size: i64,
            shoots: Vec<Bush>,
        },
        Empty,
    }

    let nest = |tree| Tree::Many(vec![Tree::Empty, Tree::Many(vec![tree])]);
    let berry = Bush::Berry { ripe: false, name: "a".into(), size: -3, shoots: vec![] };
    let expected = Bush::Many(vec![Bush::Empty, Bush::Many(vec![berry])]);
    assert_eq!(migrate::<_, Bush>(nest(Tree::Leaf(-3, "a".into()))).unwrap(), expected);

    let pair = Tree::Pair { left: Tree::Empty.into(), right: Tree::Empty.into() };
    let migration = plan::<Tree, Bush>(Unclaimed::Drop).unwrap();
    let error = convert(&migration, &encode(&nest(pair))).unwrap_err();
    assert_eq!(error.kind(), &DecodeErrorKind::RemovedVariant("Pair".into()));
    assert_eq!(error.path(), "Many.0[1].Many.0[0]");
}

#[test]
fn an_unchanged_type_keeps_its_bytes() {
    let migration = plan::<Everything, Everything>(Unclaimed::Refuse).unwrap();
    for bytes in (0..100).map(|seed| encode(&everything(seed))) {
        assert_eq!(convert(&migration, &bytes), Ok(bytes));
    }
}

#[test]
fn a_corrupt_shape_gives_an_error_or_data_of_the_current_shape() {
    let (current, mut converted) = (Everything::shape(), 0);
    let saved = encode(&current);
    for seed in 0..4000 {
        let bytes = corrupt(&saved, &mut Random::new(seed, 4, 0));
        let Ok(old) = decode::<Shape>(&bytes) else { continue };
        let Ok(migration) = Migration::new(&old, &current, Unclaimed::Drop) else { continue };
        let Ok(bytes) = convert(&migration, &encode(&everything(seed))) else { continue };
        let mut input = Decoder::new(&bytes);
        assert!(Value::read(&current, &mut input).is_ok() && input.finish().is_ok(), "seed {seed}");
        converted += 1;
    }
    assert!(converted > 50, "{converted} were converted");
}

#[test]
fn shapes_beyond_the_nesting_limit_are_refused() {
    let wrap = |shape| Shape::Struct(Record::new("A", Style::Named, vec![Field::new("a", shape)]));
    let deep = (0..300).fold(u8::shape(), |shape, _| wrap(shape));
    let error = Migration::new(&deep, &deep, Unclaimed::Refuse).unwrap_err();
    assert_eq!(error.kind, MigrationErrorKind::TooDeep);
}
