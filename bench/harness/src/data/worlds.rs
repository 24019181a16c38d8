//! Inputs of the workloads on worlds that are untidy: half disabled, split up, or always changing.

use super::{Random, shuffled};
use crate::{Check, Contender};

/// Entities in each archetype of `archetypes_10k`.
pub const ARCHETYPE_LEN: usize = 10;
/// Tag types in `archetypes_10k`: ten for each of five decimal places.
pub const DIGIT_TAGS: usize = 50;
/// Queries in `archetypes_10k`.
pub const SWEEPS: usize = 200;
/// `churn_1m` replaces one entity in this many each frame.
pub const TURNOVER: usize = 100;

/// Whether entity `index` is switched off in `half_disabled_1m`.
pub fn is_disabled(index: usize) -> bool {
    Random::keyed(index as u64).below(2) == 1
}

/// The tags of entity `index` in `archetypes_10k`: one for each digit of its archetype's number.
pub fn digit_tags(index: usize) -> impl Iterator<Item = usize> {
    let number = index / ARCHETYPE_LEN;
    let places = if number < 10_000 { 4 } else { 5 };
    (0..places).map(move |place| place * 10 + number / 10_usize.pow(place as u32) % 10)
}

/// The two tags that query number `sweep` requires. It matches one archetype in a hundred, and
/// two queries match each archetype.
pub fn sweep_tags(sweep: usize) -> [usize; 2] {
    [sweep / 10, (sweep / 100 + 1) * 10 + sweep % 10]
}

/// The entities that `churn_1m` replaces: each frame, one at random from every hundred.
pub(crate) struct Victims {
    hundreds: Vec<usize>,
    chosen: Vec<usize>,
    random: Random,
}

impl Victims {
    /// Frames before the first step, so that the world has lost the order it was built in.
    pub(crate) const WARM_UP: usize = 50;

    pub(crate) fn new(entities: usize) -> Self {
        let hundreds = shuffled((0..entities).step_by(TURNOVER).collect());
        Self { hundreds, chosen: Vec::new(), random: Random(3) }
    }

    pub(crate) fn next_frame(&mut self) -> &[usize] {
        self.chosen.clear();
        self.chosen.extend(self.hundreds.iter().map(|first| first + self.random.below(TURNOVER)));
        &self.chosen
    }
}

/// A contender for `churn_1m`. `handles` are in the order of creation. `replace` destroys the
/// entities at the given indices, spawns their bodies anew, and stores the new handles there.
pub fn churning<World: 'static, Handle: 'static>(
    (mut world, mut handles): (World, Vec<Handle>),
    mut replace: impl FnMut(&mut World, &[usize], &mut [Handle]) + 'static,
    mut advance: impl FnMut(&mut World) + 'static,
    report: fn(&mut World, &mut Check),
) -> Contender {
    let mut victims = Victims::new(handles.len());
    (0..Victims::WARM_UP).for_each(|_| replace(&mut world, victims.next_frame(), &mut handles));
    let step = move |world: &mut World, _| {
        replace(world, victims.next_frame(), &mut handles);
        advance(world);
    };
    Contender::new(world, step, report)
}
