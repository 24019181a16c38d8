//! Dynamic values: reading, writing, JSON and diffs.

use std::collections::BTreeMap;

use dotwork_describe::{DecodeErrorKind, Decoder, Describe, Encoder, Entity, MAX_DEPTH};
use dotwork_describe::{Field, Record, Shape, Style, Value};
use dotwork_math::{Quat, Random, Vec3};

use crate::support::{Everything, Foreign, Tag, Team, Tree};
use crate::support::{corrupt, decode, encode, entity, everything, hash};

fn json<T: Describe>(value: &T) -> String {
    let text = Value::of(value).unwrap().to_string();
    serde_json::from_str::<serde_json::Value>(&text).expect(&text);
    text
}

fn write(value: &Value, shape: &Shape) -> Vec<u8> {
    let mut out = Encoder::new();
    value.write(shape, &mut out).unwrap();
    out.finish().unwrap()
}

fn diff<T: Describe>(left: T, right: T) -> String {
    let values = Value::of_each(&[left, right]).unwrap();
    values[0].diff(&values[1]).map_or("same".into(), |found| found.to_string())
}

#[test]
fn a_value_writes_back_the_bytes_it_was_read_from() {
    let shape: Shape = decode(&encode(&Everything::shape())).unwrap();
    for seed in 0..200 {
        let bytes = encode(&everything(seed));
        let mut input = Decoder::new(&bytes);
        let value = Value::read(&shape, &mut input).unwrap();
        assert_eq!(input.finish(), Ok(()));
        assert_eq!(write(&value, &shape), bytes, "seed {seed}");
        assert_eq!(json(&everything(seed)), value.to_string());
    }
}

#[test]
fn an_edited_value_decodes_and_one_that_does_not_fit_writes_nothing() {
    let mut value = Value::of(&Vec3::ZERO).unwrap();
    *value.field_mut("y").unwrap() = Value::F32(2.0);
    assert_eq!(decode(&write(&value, &Vec3::shape())), Ok(Vec3::new(0.0, 2.0, 0.0)));

    *value.field_mut("z").unwrap() = Value::U8(1);
    let mut out = Encoder::new();
    let error = Value::List(vec![value]).write(&<Vec<Vec3>>::shape(), &mut out).unwrap_err();
    assert_eq!(error.to_string(), "cannot write `[0].z`: expected `f32`");
    assert_eq!(out.position(), 0);
}

#[test]
fn json_has_the_form_that_dumps_promise() {
    #[derive(Describe)]
    struct Transform {
        position: Vec3,
        rotation: Quat,
        scale: f32,
    }
    #[derive(Describe)]
    struct Id(u8);

    let rotation = Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };
    assert_eq!(
        json(&Transform { position: Vec3::Y, rotation, scale: 0.1 }),
        r#"{"position": [0, 1, 0], "rotation": [0, 0, 0, 1], "scale": 0.1}"#
    );
    let mixed = (entity(12), Entity::NULL, None::<u8>, Tag, Id(3), Team::Red, 'x');
    assert_eq!(json(&mixed), r#"["12v1", null, null, {}, 3, "Red", "x"]"#);
    assert_eq!(
        json(&Tree::Many(vec![Tree::Leaf(1, "a".into())])),
        r#"{"Many": [{"Leaf": [1, "a"]}]}"#
    );
    let by_entity = BTreeMap::from([(Entity::NULL, 1_u8), (entity(2), 2)]);
    assert_eq!(json(&by_entity), r#"{"null": 1, "2v1": 2}"#);
    assert_eq!(json(&BTreeMap::from([((1_u8, 2_u8), true)])), "[[[1, 2], true]]");
}

#[test]
fn any_float_and_any_text_make_valid_json() {
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-40];
    assert_eq!(json(&odd), r#"["NaN", "Infinity", "-Infinity", 3.4028235e38, 1e-40]"#);
    let random = &mut Random::new(3, 0, 0);
    for number in (0..2000).map(|_| f32::from_bits(random.u32())).filter(|x| x.is_finite()) {
        assert_eq!(json(&number).parse(), Ok(number));
    }
    let text: String = ('\0'..='\u{ff}').chain(['\u{2028}', '🦀']).collect();
    assert_eq!(serde_json::from_str::<String>(&json(&text)).unwrap(), text);
}

#[test]
fn an_opaque_field_is_shown_as_such_and_cannot_be_written() {
    #[derive(Describe)]
    struct Speaker {
        device: Foreign,
        volume: u8,
    }

    let speaker = Speaker { device: Foreign, volume: 4 };
    assert_eq!(json(&speaker), r#"{"device": {"$opaque": "Foreign"}, "volume": 4}"#);
    let value = Value::of(&speaker).unwrap();
    assert_eq!(value.field("volume"), Some(&Value::U8(4)));
    assert_eq!(value.write(&Speaker::shape(), &mut Encoder::new()).unwrap_err().path, "device");
}

#[test]
fn a_diff_names_the_first_field_and_both_sides() {
    let leaf = |number| Tree::Many(vec![Tree::Empty, Tree::Leaf(number, number.to_string())]);
    assert_eq!(diff(leaf(1), leaf(2)), "`Many.0[1].Leaf.0` differs: 1 against 2");
    assert_eq!(diff(Some(Vec3::Y), Some(Vec3::Z)), "`y` differs: 1 against 0");
    assert_eq!(diff(Team::Red, Team::Blue), r#"the value differs: "Red" against "Blue""#);
    assert_eq!(diff(vec![1_u8], vec![1, 2]), "`[1]` differs: nothing against 2");
    assert_eq!(diff([f32::NAN, 0.0], [-f32::NAN, -0.0]), "same");

    let map = |keys: &[u8]| keys.iter().map(|&key| (key, key * 10)).collect::<BTreeMap<_, _>>();
    assert_eq!(diff(map(&[1, 2, 3]), map(&[1, 3])), "`[2]` differs: 20 against nothing");
    assert_eq!(diff(map(&[1, 3]), map(&[1, 2, 3])), "`[2]` differs: nothing against 20");
    assert_eq!(diff(map(&[1]), [(1, 11)].into()), "`[1]` differs: 10 against 11");
}

#[test]
fn a_diff_finds_something_exactly_when_the_hashes_differ() {
    let mut compared = 0;
    for seed in 0..1000 {
        let original = everything(seed % 20);
        let bytes = corrupt(&encode(&original), &mut Random::new(seed, 2, 0));
        if let Ok(changed) = decode::<Everything>(&bytes) {
            let same_hash = hash(&original) == hash(&changed);
            assert_eq!(diff(original, changed) == "same", same_hash, "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared > 100);
}

#[test]
fn the_deepest_encodable_tree_can_be_shown() {
    let tree = (0..MAX_DEPTH).fold(Tree::Empty, |tree, _| Tree::Many(vec![tree]));
    let value = Value::of(&tree).unwrap();
    assert_eq!(value.to_string().matches("Many").count(), MAX_DEPTH as usize);
    assert_eq!(write(&value, &Tree::shape()), encode(&tree));
    assert_eq!(Value::of(&vec![tree]).unwrap_err().kind(), &DecodeErrorKind::TooDeep);
}

#[test]
fn shapes_that_loop_or_explode_are_refused() {
    let read = |shape| Value::read(&shape, &mut Decoder::new(&[])).unwrap_err().kind().clone();
    let holding =
        |shape| Shape::Struct(Record::new("A", Style::Named, vec![Field::new("a", shape)]));
    assert_eq!(read(holding(Shape::Recursive(0))), DecodeErrorKind::TooDeep);
    assert!(matches!(read(holding(Shape::Recursive(1))), DecodeErrorKind::Invalid(_)));
    let endless = Shape::Array(Box::new(Tag::shape()), u64::MAX);
    assert!(matches!(read(endless), DecodeErrorKind::Invalid(_)));
}

#[test]
fn whatever_is_read_from_corrupt_bytes_is_valid_json_and_writes_back() {
    let (shape, mut accepted) = (Everything::shape(), 0);
    for seed in 0..1500 {
        let bytes = corrupt(&encode(&everything(seed % 20)), &mut Random::new(seed, 3, 0));
        let mut input = Decoder::new(&bytes);
        let Ok(value) = Value::read(&shape, &mut input) else {
            assert!(decode::<Everything>(&bytes).is_err(), "seed {seed}");
            continue;
        };
        assert_eq!(write(&value, &shape), bytes[..input.position()], "seed {seed}");
        serde_json::from_str::<serde_json::Value>(&value.to_string()).unwrap();
        accepted += 1;
    }
    assert!(accepted > 100);
}
