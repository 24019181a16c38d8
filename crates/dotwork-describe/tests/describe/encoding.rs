//! The byte format, round trips and corrupt input.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZero;
use std::time::Duration;

use dotwork_describe::{
    DecodeErrorKind, Decoder, Describe, EncodeError, Encoder, Entity, MAX_DEPTH,
};
use dotwork_math::{Affine3, IVec2, Mat3, Random, UVec4, Vec3, glam};

use crate::support::{Everything, Plain, Tag, Team, Tree};
use crate::support::{corrupt, decode, encode, everything, plain};

#[test]
fn the_format_is_little_endian_with_no_padding() {
    assert_eq!(encode(&(1_u8, 0x0203_u16, -2_i32)), [1, 3, 2, 0xfe, 0xff, 0xff, 0xff]);
    assert_eq!(encode(&(5_usize, 1.0_f32)), [5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x3f]);
    assert_eq!(encode(&Entity::from_parts(12, 1)), [12, 0, 0, 0, 1, 0, 0, 0]);
    assert_eq!(encode(&[Some(Team::Blue), None]), [1, 1, 0]);
    assert_eq!(encode(&String::from("é")), [2, 0, 0, 0, 0, 0, 0, 0, 0xc3, 0xa9]);
    assert_eq!(encode(&vec![Tag; 2]), [2, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn random_values_survive_a_round_trip() {
    for seed in 0..300 {
        let value = everything(seed);
        assert_eq!(decode(&encode(&value)), Ok(value), "seed {seed}");
    }
}

#[test]
fn math_types_survive_a_round_trip_with_their_exact_bits() {
    let matrix3 = Mat3::from_cols_array(&std::array::from_fn(|i| i as f32));
    let mat4 = glam::Mat4::from_cols_array(&std::array::from_fn(|i| i as f32));
    let affine = Affine3 { matrix3, translation: Vec3::X };
    let value = (affine, mat4, glam::Quat::from_rotation_x(1.0), IVec2::NEG_Y, UVec4::W);
    assert_eq!(decode(&encode(&value)), Ok(value));
    assert_eq!(decode(&encode(&vec![value; 3])), Ok(vec![value; 3]));

    let odd = [0xffc0_1234_u32, 0x8000_0000];
    let floats: [f32; 2] = decode(&encode(&odd.map(f32::from_bits))).unwrap();
    assert_eq!(floats.map(f32::to_bits), odd);
}

#[test]
fn a_column_has_the_bytes_of_its_values_in_turn() {
    let random = &mut Random::new(1, 0, 0);
    let column: Vec<_> = (0..1000).map(|_| plain(random)).collect();
    let mut out = Encoder::new();
    out.write(&[0xaa]);
    out.values(&column);
    let mut bytes = out.finish().unwrap().split_off(1);
    assert_eq!(bytes, column.iter().flat_map(encode).collect::<Vec<_>>());
    assert_eq!(Decoder::new(&bytes).values(1000), Ok(column));

    let team = 700 * (bytes.len() / 1000) + 13;
    bytes[team] = 2;
    let error = Decoder::new(&bytes).values::<Plain>(1000).unwrap_err();
    let message =
        format!("cannot decode `[700].team` at byte {team}: there is no variant 2 among 2");
    assert_eq!(error.to_string(), message);
}

#[test]
fn hash_maps_are_written_in_one_order() {
    let entries = || (0..100_u32).map(|key| (key.to_string(), key));
    let (forward, backward): (HashMap<_, _>, HashMap<_, _>) =
        (entries().collect(), entries().rev().collect());
    assert_eq!(encode(&forward), encode(&backward));
}

#[test]
fn invalid_values_are_refused() {
    fn refused<T: Describe>(bytes: &[u8]) -> bool {
        let invalid = |error: dotwork_describe::DecodeError| {
            matches!(error.kind(), DecodeErrorKind::Invalid(_))
        };
        decode::<T>(bytes).is_err_and(invalid)
            && Decoder::new(bytes).values::<T>(1).is_err_and(invalid)
    }
    assert!(refused::<bool>(&[2]));
    assert!(refused::<[bool; 2]>(&[1, 2]));
    assert!(refused::<char>(&encode(&0xd800_u32)));
    assert!(refused::<Option<u8>>(&[2, 0]));
    assert!(refused::<Tree>(&[4]));
    assert!(refused::<NonZero<u8>>(&[0]));
    assert!(refused::<Entity>(&encode(&u64::MAX)));
    assert!(refused::<Duration>(&encode(&(u64::MAX, 1_000_000_000_u32))));
    assert!(refused::<String>(&encode(&vec![0xff_u8])));
    assert!(refused::<Vec<Tag>>(&encode(&vec![1_u8])));
    assert!(refused::<BTreeSet<u8>>(&encode(&vec![1_u8, 1])));
    assert!(refused::<HashMap<u8, u8>>(&encode(&vec![(1_u8, 2_u8), (1, 3)])));
    assert_eq!(decode::<u8>(&[1, 2]).unwrap_err().kind(), &DecodeErrorKind::TrailingBytes(1));
}

#[test]
fn absurd_lengths_are_refused_before_any_work() {
    let (bytes, too_long) = (encode(&(u64::MAX, 0_u64)), DecodeErrorKind::Length(u64::MAX));
    assert_eq!(decode::<Vec<u64>>(&bytes).unwrap_err().kind(), &too_long);
    assert_eq!(decode::<Vec<()>>(&bytes).unwrap_err().kind(), &too_long);
    assert_eq!(decode::<String>(&bytes).unwrap_err().kind(), &too_long);
    let error = Decoder::new(&bytes).values::<u64>(usize::MAX).unwrap_err();
    assert_eq!(error.kind(), &DecodeErrorKind::UnexpectedEnd);
}

#[test]
fn what_is_too_deep_to_read_is_too_deep_to_write() {
    let nest = |depth| (0..depth).fold(Tree::Empty, |tree, _| Tree::Many(vec![tree]));
    let deepest = encode(&nest(MAX_DEPTH));
    assert_eq!(decode(&deepest), Ok(nest(MAX_DEPTH)));

    let mut out = Encoder::new();
    nest(MAX_DEPTH + 1).encode(&mut out);
    assert_eq!(out.finish(), Err(EncodeError::TooDeep));
    let bytes = [&deepest[..9], &deepest].concat();
    assert_eq!(decode::<Tree>(&bytes).unwrap_err().kind(), &DecodeErrorKind::TooDeep);
}

#[test]
fn every_truncation_is_an_error() {
    for seed in 0..5 {
        let bytes = encode(&everything(seed));
        assert!((0..bytes.len()).all(|len| decode::<Everything>(&bytes[..len]).is_err()));
    }
}

#[test]
fn corrupt_input_gives_an_error_or_a_value_of_the_same_size() {
    let mut refused = 0;
    for seed in 0..3000 {
        let bytes = corrupt(&encode(&everything(seed % 50)), &mut Random::new(seed, 1, 0));
        match decode::<Everything>(&bytes) {
            Ok(value) => assert_eq!(encode(&value).len(), bytes.len(), "seed {seed}"),
            Err(error) => refused += u32::from(error.offset() <= bytes.len()),
        }
    }
    assert!((1000..3000).contains(&refused), "{refused} were refused");
}
