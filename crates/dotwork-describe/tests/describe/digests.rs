//! Digests: the fast paths for arrays must agree with hashing one value at a time.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use dotwork_describe::{DecodeError, Decoder, Describe, Digester, Encoder, Entity, Shape};
use dotwork_math::{Affine3, Quat, Random, Simd, SimdLevel, Vec3, glam};

use crate::support::{Foreign, Tag, Team, entity, everything, plain};

const LEN: usize = if cfg!(miri) { 70 } else { 700 };

fn digest(write: impl FnOnce(&mut Encoder)) -> u64 {
    Digester::default().digest(write).unwrap().hash
}

/// Bits that are special as a float, and must stay as they are as an integer.
fn bits(random: &mut Random) -> u32 {
    let special = [0, 1 << 31, 0x7fc0_0000, 0xff80_0001, u32::MAX, 0x7f80_0000, 1, 0x8000_0001];
    special.get(random.range(0..12_usize)).copied().unwrap_or_else(|| random.u32())
}

fn float(random: &mut Random) -> f32 {
    f32::from_bits(bits(random))
}

fn vector(random: &mut Random) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| float(random)))
}

#[track_caller]
fn check<T: Describe>(make: impl Fn(&mut Random) -> T) {
    let random = &mut Random::new(5, 0, 0);
    let values = Vec::from_iter((0..LEN).map(|_| make(random)));
    for (before, split) in [(0, 0), (1, 3), (12, LEN / 3), (2044, LEN - 1)] {
        let expected = digest(|out| {
            out.write(&vec![0xff; before]);
            values.iter().for_each(|value| value.encode(out));
        });
        for simd in SimdLevel::all().filter_map(|level| Simd::exactly(level).ok()) {
            let found = Digester::new(simd).digest(|out| {
                out.write(&vec![0xff; before]);
                out.values(&values[..split]);
                out.values(&values[split..]);
            });
            assert_eq!(found.unwrap().hash, expected, "after {before} bytes, at {simd:?}");
        }
    }
}

#[test]
fn an_array_has_the_digest_of_its_values_in_any_layout() {
    #[derive(Describe)]
    #[repr(C)]
    struct InOrder(Vec3, u32, Entity, Tag, f32, [bool; 4]);
    #[derive(Describe)]
    struct Reordered(u8, Team, u16, Vec3, Quat, u64, char);
    #[derive(Describe)]
    #[repr(C, packed)]
    struct Packed(u8, f32);
    #[derive(Describe)]
    struct Skipping(#[describe(skip)] u32, f32, u32);
    #[derive(Describe)]
    #[repr(align(16))]
    struct Padded<T>(T);

    check(bits);
    check(vector);
    check(|it| InOrder(vector(it), bits(it), entity(bits(it)), Tag, float(it), [it.bool(); 4]));
    check(|it| {
        let turn = Quat { x: float(it), y: float(it), z: 0.0, w: -0.0 };
        Reordered(it.u32() as u8, Team::Blue, 7, vector(it), turn, bits(it).into(), 'é')
    });
    check(|it| Packed(it.u32() as u8, float(it)));
    check(|it| (float(it), it.u32() as u8));
    check(|it| Skipping(it.u32(), float(it), bits(it)));
    check(|it| Padded((bits(it), float(it))));
    check(|it| glam::Vec3A::from(vector(it)));
    check(|it| Affine3 { translation: vector(it), ..Affine3::IDENTITY });
    check(|it| [(); 32].map(|()| (bits(it), float(it))));
    check(|it| [(); 65].map(|()| float(it)));
    check(|it| (float(it), [(); 70].map(|()| bits(it))));
    check(|it| [it.u32() as u8; 3]);
    check(plain);
    check(|it| it.bool().then(|| vector(it)));
}

#[test]
fn a_digest_sees_each_bit_and_place_but_not_the_kind_of_a_nan_or_a_zero() {
    let of = |values: &[f32]| digest(|out| out.values(values));
    let (mut values, mut seen) = (vec![0.0; 1100], HashSet::new());
    assert!(seen.insert(of(&values)) && seen.insert(of(&values[1..])));
    for at in (0..values.len()).step_by(if cfg!(miri) { 401 } else { 3 }) {
        for bit in [0, 9, 22, 30] {
            values[at] = f32::from_bits(1 << bit);
            assert!(seen.insert(of(&values)), "bit {bit} of {at}");
        }
        values[at] = -0.0;
    }
    assert_eq!(of(&values), of(&[0.0; 1100]));
    assert_eq!(of(&[f32::NAN; 1100]), of(&[f32::from_bits(0xff80_0001); 1100]));
    assert_ne!(of(&[f32::NAN; 1100]), of(&[f32::INFINITY; 1100]));
}

#[test]
fn a_digest_is_the_same_on_every_platform() {
    let values = Vec::from_iter((0..1000_u16).map(|at| (f32::from(at), u32::from(at))));
    assert_eq!(digest(|out| out.value(&values)), 1_844_694_649_053_112_010);
}

/// A description by hand, which says nothing of interior mutability.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Unknown;

impl Describe for Unknown {
    const HAS_ENTITIES: bool = false;

    fn shape() -> Shape {
        <()>::shape()
    }

    fn encode(&self, _: &mut Encoder) {}

    fn decode(_: &mut Decoder) -> Result<Self, DecodeError> {
        Ok(Self)
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

#[test]
fn a_digest_finds_interior_mutability_at_any_depth() {
    #[derive(Describe)]
    struct Node(Vec<Node>, Vec<(u8, Option<[Unknown; 1]>)>);
    #[derive(Describe)]
    enum Either {
        Other(Result<u8, Unknown>),
    }

    fn finds<T: Describe>(value: T) -> bool {
        Digester::default().digest(|out| out.value(&value)).unwrap().has_interior_mutability
    }
    assert!(!finds(everything(1)) && !finds(Node(vec![Node(vec![], vec![])], vec![])));
    assert!(finds(Node(vec![Node(vec![], vec![(1, Some([Unknown]))])], vec![])));
    assert!(finds(Either::Other(Err(Unknown))) && finds(Unknown..Unknown));
    assert!(finds(Box::new(Unknown)) && finds(Arc::new(Unknown)));
    assert!(finds(VecDeque::from([Unknown])) && finds(Arc::<[_]>::from([Unknown])));
    assert!(finds(BTreeSet::from([Unknown])) && finds(HashSet::from([Unknown])));
    assert!(finds(BTreeMap::from([(Unknown, 1)])) && finds(HashMap::from([(1, Unknown)])));
}

#[test]
fn a_digester_reports_an_opaque_field_and_then_starts_afresh() {
    #[derive(Describe)]
    struct Holder(Foreign);

    let mut digester = Digester::default();
    let error = digester.digest(|out| out.value(&(Unknown, 7, Holder(Foreign)))).unwrap_err();
    assert!(error.to_string().contains("Foreign"), "{error}");
    assert_eq!(digester.digest(|_| {}), Digester::default().digest(|_| {}));
}
