//! Types and shorthands that several modules use.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, StateHasher};
use dotwork_math::{Aabb, Quat, Random, Vec3};

pub fn entity(index: u32) -> Entity {
    Entity::from_parts(index, 1)
}

pub fn encode<T: Describe>(value: &T) -> Vec<u8> {
    let mut out = Encoder::new();
    value.encode(&mut out);
    out.finish().unwrap()
}

pub fn decode<T: Describe>(bytes: &[u8]) -> Result<T, DecodeError> {
    let mut input = Decoder::new(bytes);
    let value = T::decode(&mut input)?;
    input.finish().map(|()| value)
}

pub fn hash<T: Describe>(value: &T) -> u64 {
    let mut hasher = StateHasher::new();
    hasher.value(value);
    hasher.finish()
}

/// A type with no description.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Foreign;

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub struct Tag;

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub enum Team {
    Red = 7,
    Blue = 3,
}

/// Of fixed size, with padding in memory and bit patterns that are invalid.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    pub alive: bool,
    pub position: Vec3,
    pub team: Team,
    pub target: Entity,
    pub weights: [f64; 2],
    pub letter: char,
}

#[derive(Describe, Clone, Debug, PartialEq)]
pub enum Tree {
    Empty,
    Leaf(i16, String),
    Pair { left: Box<Tree>, right: Box<Self> },
    Many(Vec<Tree>),
}

#[derive(Describe, Clone, Debug, PartialEq)]
pub struct Everything {
    pub plain: Vec<Plain>,
    pub tree: Tree,
    pub tags: Vec<Tag>,
    pub queue: VecDeque<Option<u16>>,
    pub scores: HashMap<String, i128>,
    pub seen: HashSet<Entity>,
    pub ordered: BTreeMap<(u8, u8), Result<usize, Arc<str>>>,
    pub set: BTreeSet<isize>,
    pub names: [String; 2],
    pub span: Range<f32>,
    pub wait: Duration,
    pub shared: Arc<(Quat, Aabb, Random)>,
}

fn some<T, C: FromIterator<T>>(random: &mut Random, make: impl Fn(&mut Random) -> T) -> C {
    (0..random.u32() % 4).map(|_| make(random)).collect()
}

fn text(random: &mut Random) -> String {
    some(random, |random| ['a', '"', '\n', 'ß', '森', '🦀'][random.u32() as usize % 6])
}

fn float(random: &mut Random) -> f32 {
    random.u32() as i32 as f32 / 1024.0
}

pub fn plain(random: &mut Random) -> Plain {
    Plain {
        alive: random.u32() & 1 == 0,
        position: Vec3::new(float(random), float(random), float(random)),
        team: if random.u32() & 1 == 0 { Team::Red } else { Team::Blue },
        target: Entity::from_parts(random.u32(), random.u32()),
        weights: [float(random).into(), 0.1],
        letter: char::from_u32(random.u32() % 0xd800).unwrap(),
    }
}

fn tree(random: &mut Random, depth: u32) -> Tree {
    match random.u32() % if depth == 0 { 2 } else { 4 } {
        0 => Tree::Empty,
        1 => Tree::Leaf(random.u32() as i16, text(random)),
        2 => Tree::Pair {
            left: tree(random, depth - 1).into(),
            right: tree(random, depth - 1).into(),
        },
        _ => Tree::Many(some(random, |random| tree(random, depth - 1))),
    }
}

pub fn everything(seed: u64) -> Everything {
    let random = &mut Random::new(seed, 0, 0);
    let rotation = Quat { x: float(random), y: 0.0, z: 0.5, w: 1.0 };
    let bounds = Aabb::new(Vec3::splat(float(random)), Vec3::ONE);
    Everything {
        plain: some(random, plain),
        tree: tree(random, 3),
        tags: some(random, |_| Tag),
        queue: some(random, |random| u16::try_from(random.u32() >> 15).ok()),
        scores: some(random, |random| (text(random), -i128::from(random.u64()) << 40)),
        seen: some(random, |random| entity(random.u32())),
        ordered: some(random, |random| {
            let value = if random.u32() & 1 == 0 { Ok(9) } else { Err(text(random).into()) };
            ((random.u32() as u8, 1), value)
        }),
        set: some(random, |random| random.u32() as i32 as isize),
        names: [text(random), text(random)],
        span: float(random)..float(random),
        wait: Duration::from_nanos(random.u64()),
        shared: Arc::new((rotation, bounds, *random)),
    }
}

/// `bytes` with a few random edits: changed, inserted or removed bytes.
pub fn corrupt(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..=random.u32() % 3 {
        let at = random.u32() as usize % bytes.len();
        match random.u32() % 6 {
            0 => bytes.insert(at, random.u32() as u8),
            1 => drop(bytes.remove(at)),
            2 => bytes[at] = 0xff,
            3 => bytes[at] = random.u32() as u8 % 14,
            _ => bytes[at] ^= 1 << (random.u32() % 8),
        }
    }
    bytes
}
