//! Names, generics, recursion and opaque fields.

use std::collections::{BTreeSet, HashMap};
use std::marker::PhantomData;

use dotwork_describe::{DecodeErrorKind, Describe, EncodeError, Encoder, Entity, Shape};
use dotwork_describe::{Primitive, StateHasher};
use dotwork_math::{Vec3, glam};

use crate::support::{Everything, Foreign, Plain, Tag, Tree, decode, encode, entity, hash};

#[derive(Describe, Debug, PartialEq)]
#[describe(name = "Hp")]
struct Health(u8);

#[derive(Describe, Debug, PartialEq)]
struct Slots<T, Marker, const N: usize> {
    items: [T; N],
    marker: PhantomData<Marker>,
}

fn field_shapes<T: Describe>() -> Vec<(String, Shape)> {
    let Shape::Struct(record) = T::shape() else { panic!("not a struct") };
    record.fields.into_iter().map(|field| (field.name.to_string(), field.shape)).collect()
}

#[test]
fn stable_names_have_arguments_but_no_paths() {
    assert_eq!(Plain::stable_name(), "Plain");
    assert_eq!(<Slots<Health, Option<Foreign>, 2>>::stable_name(), "Slots<Hp, Option<Foreign>, 2>");
    assert_eq!(<HashMap<usize, [Vec3; 2]>>::stable_name(), "HashMap<usize, [Vec3; 2]>");
    assert_eq!(<(glam::Mat4, Vec<Entity>)>::stable_name(), "(Mat4, Vec<Entity>)");
}

#[test]
fn generic_fields_are_described() {
    #[derive(Describe, Debug, PartialEq)]
    struct Sorted<T>(BTreeSet<T>);
    #[derive(Describe, Debug, PartialEq)]
    struct Node<T>(T, Vec<Node<T>>);

    let slots = Slots { items: [Health(1), Health(2)], marker: PhantomData::<Foreign> };
    assert_eq!(encode(&slots), [1, 2]);
    assert_eq!(decode(&[1, 2]), Ok(slots));
    let both = (Sorted(BTreeSet::from([entity(4)])), Node(1_u8, vec![Node(2, vec![])]));
    assert_eq!(decode(&encode(&both)), Ok(both));
    assert_eq!([<Sorted<Entity>>::HAS_ENTITIES, <Sorted<u8>>::HAS_ENTITIES], [true, false]);
    assert_eq!([<Node<Entity>>::HAS_ENTITIES, <Node<u8>>::HAS_ENTITIES], [true, false]);
}

#[test]
fn has_entities_sees_through_nesting_and_recursion() {
    #[derive(Describe)]
    struct Chain(Option<Box<(Self, Link)>>);
    #[derive(Describe)]
    struct Link(Chain, Entity);

    let without = [Tag::HAS_ENTITIES, Tree::HAS_ENTITIES, <Vec<Vec<Vec<f32>>>>::HAS_ENTITIES];
    assert_eq!(without, [false; 3]);
    type Deep = Vec<Vec<Vec<Vec<Vec<Entity>>>>>;
    assert_eq!([Everything::HAS_ENTITIES, Chain::HAS_ENTITIES, Deep::HAS_ENTITIES], [true; 3]);
}

#[test]
fn types_may_contain_each_other() {
    #[derive(Describe, Debug, PartialEq)]
    struct Room(Vec<Door>);
    #[derive(Describe, Debug, PartialEq)]
    struct Door(Entity, Room);

    let mut room = Room(vec![Door(entity(1), Room(vec![Door(entity(2), Room(vec![]))]))]);
    room.map_entities(&mut |old| entity(old.index() + 10));
    assert_eq!(room.0[0].1.0[0].0, entity(12));
    assert_eq!(decode(&encode(&room)), Ok(room));

    let Shape::List(door) = &field_shapes::<Room>()[0].1 else { panic!("not a list") };
    let Shape::Struct(door) = &**door else { panic!("not a struct") };
    assert_eq!(door.fields[1].shape, Shape::Recursive(1));
}

#[test]
fn an_opaque_field_is_named_by_whatever_it_stops() {
    #[derive(Describe, Debug)]
    enum Engine {
        Off,
        On { sound: Vec<Foreign> },
    }
    #[derive(Describe, Debug)]
    struct Car {
        wheels: u8,
        engine: Engine,
        radio: Option<Foreign>,
        on_crash: fn(Entity),
    }

    let engine = Engine::On { sound: vec![] };
    let car = Car { wheels: 4, engine, radio: None, on_crash: |_| {} };
    let mut out = Encoder::new();
    car.encode(&mut out);
    let Err(EncodeError::Opaque(field)) = out.finish() else { panic!("it was encoded") };
    assert_eq!([&field.owner, &field.path], ["Car", "engine.On.sound"]);
    assert_eq!(field.field_type, "Vec<Foreign>");

    let mut hasher = StateHasher::new();
    hasher.value(&Engine::Off);
    assert_eq!(hasher.opaque(), None);
    hasher.values(&[car]);
    hasher.value(&Engine::On { sound: vec![] });
    assert_eq!(hasher.opaque(), Some(&field));

    let error = decode::<Car>(&[4, 0]).unwrap_err();
    assert_eq!(error.path(), "radio");
    assert_eq!(error.kind(), &DecodeErrorKind::Opaque("Option<Foreign>".into()));
}

#[test]
fn skipped_fields_are_left_out_and_come_back_as_defaults() {
    #[derive(Describe, Debug, PartialEq)]
    struct Cached {
        #[describe(skip)]
        cache: Vec<(Foreign, Entity)>,
        r#type: u8,
        #[describe(skip, default = 5)]
        age: u32,
    }

    let cached = Cached { cache: vec![(Foreign, entity(1))], r#type: 3, age: 9 };
    assert_eq!(encode(&cached), [3]);
    assert_eq!(hash(&cached), hash(&3_u8));
    assert_eq!(decode(&[3]), Ok(Cached { cache: vec![], r#type: 3, age: 5 }));
    assert_eq!(field_shapes::<Cached>(), [("type".into(), Shape::Primitive(Primitive::U8))]);
}

#[test]
fn an_enum_with_no_variants_has_no_values() {
    #[derive(Describe, Debug)]
    enum Never {}

    assert!(decode::<Never>(&[0]).is_err());
    assert!(decode::<Option<Never>>(&[0]).unwrap().is_none());
}

#[test]
fn a_shape_survives_encoding_and_its_fingerprint_tells_types_apart() {
    let shape = Everything::shape();
    assert_eq!(decode::<Shape>(&encode(&shape)).unwrap().fingerprint(), shape.fingerprint());
    assert_eq!(decode(&encode(&shape)), Ok(shape));

    let shapes = [u32::shape(), i32::shape(), Tag::shape(), <()>::shape(), Vec3::shape()];
    let more = [<[f32; 3]>::shape(), <[f32; 4]>::shape(), Shape::shape(), Health::shape()];
    let distinct: BTreeSet<_> = shapes.iter().chain(&more).map(Shape::fingerprint).collect();
    assert_eq!(distinct.len(), 9);
}

#[test]
fn the_encoding_of_shapes_is_fixed() {
    let name = |text: &str| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat();
    let (a_struct, tuple_style, a_u8) = (vec![9], vec![1], vec![0, 2]);
    let one_field = 1_u64.to_le_bytes().to_vec();
    let expected = [a_struct, name("Hp"), tuple_style, one_field, name("0"), a_u8].concat();
    assert_eq!(encode(&Health::shape()), expected);
}
