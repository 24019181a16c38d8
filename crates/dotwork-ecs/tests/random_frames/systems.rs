//! The kinds of system that a random frame is made of. Each is written twice: as a job, and as a
//! plain loop on the main thread whose orders are carried out one by one.

use dotwork_ecs::*;
use dotwork_jobs::{JobCell, JobList};
use dotwork_math::Random;

use crate::data::*;
use crate::orders::{Direct, Order};

/// What the systems share besides entities.
#[derive(Default)]
pub struct Shelf {
    list: JobList<(Entity, u64)>,
    total: JobCell<u64>,
    seen: u64,
    /// The plain run's commands, for the midway point and for the end of the simulation group.
    orders: [Vec<Order>; 2],
    pub failed_commands: usize,
}

impl Shelf {
    /// Sums up what the systems saw, and empties the list.
    pub fn digest(&mut self) -> u64 {
        let start = mix(self.seen, *self.total.get());
        self.list.get_mut().drain(..).fold(start, |sum, (at, value)| mix(sum, number(at) ^ value))
    }
}

fn number(entity: Entity) -> u64 {
    u64::from(entity.generation()) << 32 | u64::from(entity.index())
}

struct Midway;
impl PlaybackPoint for Midway {}

/// The random choices of one system.
#[derive(Clone, Copy)]
struct Setup {
    is_plain: bool,
    is_serial: bool,
    has_keys: bool,
    salt: u64,
}

impl Setup {
    /// Whether to act on a value, which is so for one in `rarity`.
    fn picks(self, value: u64, rarity: u64) -> bool {
        mix(value, self.salt).is_multiple_of(rarity)
    }

    fn order(self, target: Entity, value: u64, other: Entity) -> Option<(u64, Order)> {
        let key = if self.has_keys { value >> 62 } else { 0 };
        self.picks(value, 24).then_some((key, Order { kind: value >> 8, value, target, other }))
    }

    /// Narrows a query that requires a team to one of them.
    fn narrow<D: QueryData, F: Filter>(self, query: &mut Query<D, F>) {
        _ = query.filter_shared(Team(self.salt % 2));
    }
}

/// Starts a job in the way that the setup says.
macro_rules! schedule {
    ($setup:expr, $job:expr, $code:expr) => {
        match $setup.is_serial {
            true => _ = $job.schedule($code),
            false => _ = $job.schedule_parallel($code),
        }
    };
}

/// A system that runs `code` on each entity, with no arguments.
fn each<D: QueryData + 'static, F: Filter>(setup: Setup, code: fn(Setup, Item<D>)) -> SystemConfig {
    let system = move |mut query: Query<D, F>| {
        setup.narrow(&mut query);
        if setup.is_plain {
            return query.iter_mut().for_each(|item| code(setup, item));
        }
        schedule!(setup, query, move |item| code(setup, item));
    };
    system.into_config()
}

fn stir<W: Number, R: Number, F: Filter>(setup: Setup) -> SystemConfig {
    each::<(&mut W, &R), F>(setup, |_, (written, read)| written.stir(read.get()))
}

/// Writes so seldom that most chunks stay unchanged.
fn touch<W: Number, R: Number>(setup: Setup) -> SystemConfig {
    each::<(Mut<W>, &R), ()>(setup, |setup, (mut written, read)| {
        if setup.picks(read.get(), 900) {
            written.stir(read.get());
        }
    })
}

fn switch<R: Number>(setup: Setup) -> SystemConfig {
    each::<(EnabledMut<Lit>, &R), ()>(setup, |setup, (mut lit, read)| {
        if setup.picks(read.get(), 3) {
            lit.set(!lit.get());
        }
    })
}

fn stir_chunks<W: Number, F: Filter>(setup: Setup) -> SystemConfig {
    fn code<W: Number>(chunk: QueryChunk<&mut W>) {
        chunk.rows.iter().for_each(|row| chunk.columns[row].stir(chunk.index as u64));
    }
    let system = move |mut query: Query<&mut W, F>| {
        if setup.is_plain {
            return query.chunks_mut().for_each(code);
        }
        schedule!(setup, query.job().chunks(), code);
    };
    system.into_config()
}

fn pull<W: Number, L: Number, F: Filter, G: Filter>(setup: Setup) -> SystemConfig {
    fn code<W: Number, L: Number, G: Filter>((own, link): (&mut W, &Link), others: &Lookup<&L, G>) {
        let is_new = u64::from(others.did_change(link.0));
        others.try_get(link.0).into_iter().for_each(|other| own.stir(other.get() ^ is_new));
    }
    let system = move |mut query: Query<(&mut W, &Link), F>, others: Lookup<&L, G>| {
        if setup.is_plain {
            return query.iter_mut().for_each(|item| code(item, &others));
        }
        schedule!(setup, query.job().with(others.read()), |item, others| code(item, &others));
    };
    system.into_config()
}

fn push<R: Number, L: Number, F: Filter>(setup: Setup) -> SystemConfig {
    let code = move |(own, link): (&R, &Link), others: &mut Lookup<&mut L>| {
        if setup.picks(own.get(), 5) {
            others.try_get_mut(link.0).into_iter().for_each(|other| other.stir(own.get()));
        }
    };
    let system = move |mut query: Query<(&R, &Link), F>, mut others: Lookup<&mut L>| {
        if setup.is_plain {
            return query.iter().for_each(|item| code(item, &mut others));
        }
        query.job().with(others.write()).schedule(move |item, mut others| code(item, &mut others));
    };
    system.into_config()
}

/// Stirs a split component and an ordinary one with each other, behind a branch.
fn stir_split<W: Number, F: Filter>(setup: Setup) -> SystemConfig {
    let code = move |(pieces, own): (&mut Pieces, &mut W)| match setup.picks(own.get(), 3) {
        true => pieces.stir(own.get()),
        false => own.stir(pieces.get()),
    };
    let system = move |mut query: Query<(&mut Pieces, &mut W), F>| {
        if !setup.is_plain {
            return schedule!(setup, query, code);
        }
        for chunk in query.chunks_mut() {
            let (columns, own) = chunk.columns;
            for row in chunk.rows.iter() {
                let (low, middle, high) =
                    (columns.low[row], columns.middle[row], columns.high[row]);
                let mut pieces = Pieces { low, middle, high };
                code((&mut pieces, &mut own[row]));
                (columns.low[row], columns.middle[row], columns.high[row]) =
                    (pieces.low, pieces.middle, pieces.high);
            }
        }
    };
    system.into_config()
}

fn stir_split_chunks<F: Filter>(setup: Setup) -> SystemConfig {
    fn code(chunk: QueryChunk<&mut Pieces>) {
        let pieces = chunk.columns;
        chunk.rows.iter().for_each(|row| pieces.middle[row] ^= u32::from(pieces.high[row]) + 1);
    }
    let system = move |mut query: Query<&mut Pieces, F>| {
        if setup.is_plain {
            return query.chunks_mut().for_each(code);
        }
        schedule!(setup, query.job().chunks(), code);
    };
    system.into_config()
}

/// Exchanges numbers with the split component of the linked entity.
fn trade<W: Number>(setup: Setup) -> SystemConfig {
    fn code((own, link): (&mut impl Number, &Link), others: &mut Lookup<&mut Pieces>) {
        if let Some(mut other) = others.try_get_copy(link.0) {
            own.stir(other.get());
            other.stir(own.get());
            others.set(link.0, other).unwrap();
        }
    }
    let system = move |mut query: Query<(&mut W, &Link)>, mut others: Lookup<&mut Pieces>| {
        if setup.is_plain {
            return query.iter_mut().for_each(|item| code(item, &mut others));
        }
        query.job().with(others.write()).schedule(|item, mut others| code(item, &mut others));
    };
    system.into_config()
}

/// Looks up the very bits that it switches.
fn spread(setup: Setup) -> SystemConfig {
    fn code((mut lit, link): (EnabledMut<Lit>, &Link), others: &Lookup<&Lit>) {
        lit.set(others.is_enabled(link.0).unwrap_or(true));
    }
    let system = move |mut query: Query<(EnabledMut<Lit>, &Link)>, others: Lookup<&Lit>| {
        if setup.is_plain {
            return query.iter_mut().for_each(|item| code(item, &others));
        }
        schedule!(setup, query.job().with(others.read()), |item, others| code(item, &others));
    };
    system.into_config()
}

fn collect<R: Number, F: Filter>(setup: Setup) -> SystemConfig {
    let system = move |mut query: Query<(Entity, &R), F>, mut shelf: ResMut<Shelf>| {
        let Shelf { list, total, .. } = &mut *shelf;
        let entry = move |entity, value| setup.picks(value, 8).then_some((entity, value));
        if setup.is_plain {
            *total.get_mut() = 0;
            return query.iter().for_each(|(entity, read)| {
                list.get_mut().extend(entry(entity, read.get()));
                *total.get_mut() ^= read.get();
            });
        }
        let job = query.job().with((list.appender(), total.reduce(0, |a, b| a ^ b)));
        schedule!(setup, job, move |(entity, read), (list, total)| {
            list.extend(entry(entity, read.get()));
            *total ^= read.get();
        });
    };
    system.into_config()
}

fn spend<W: Number, F: Filter>(setup: Setup) -> SystemConfig {
    fn code(own: &mut impl Number, index: usize, list: &[(Entity, u64)]) {
        own.stir(list.get(index).map_or(index as u64, |entry| entry.1));
    }
    let system = move |mut query: Query<&mut W, F>, shelf: Res<Shelf>| {
        if setup.is_plain {
            return query.iter_mut().zip(0..).for_each(|(own, at)| code(own, at, shelf.list.get()));
        }
        let job = query.job().with((DenseIndex, shelf.list.read()));
        schedule!(setup, job, |own, (index, list)| code(own, index, list));
    };
    system.into_config()
}

/// Reads on the main thread in both runs, so that it has to wait for jobs.
fn watch<R: Number, F: Filter>(_: Setup) -> SystemConfig {
    let system = |query: Query<(Entity, &R), F>, mut shelf: ResMut<Shelf>| {
        shelf.seen =
            query.iter().fold(shelf.seen, |sum, (at, read)| mix(sum, number(at) ^ read.get()));
    };
    system.into_config()
}

fn record(order: Option<(u64, Order)>, commands: &mut CommandWriter) {
    order.into_iter().for_each(|(key, order)| order.give(commands.sort_key(key)));
}

fn by_key(orders: impl Iterator<Item = (u64, Order)>) -> impl Iterator<Item = Order> {
    let mut orders = Vec::from_iter(orders);
    orders.sort_by_key(|order| order.0);
    orders.into_iter().map(|order| order.1)
}

/// `POINT` is the number of `P` among the shelf's orders.
fn command<R: Number, F: Filter, P: PlaybackPoint, const POINT: usize>(
    setup: Setup,
) -> SystemConfig {
    let order =
        move |(entity, read, link): (Entity, &R, &Link)| setup.order(entity, read.get(), link.0);
    let system = move |mut query: Query<(Entity, &R, &Link), F>,
                       mut out: Commands<P>,
                       mut shelf: ResMut<Shelf>| {
        setup.narrow(&mut query);
        if setup.is_plain {
            return shelf.orders[POINT].extend(by_key(query.iter().filter_map(order)));
        }
        schedule!(setup, query.job().with(out.writer()), move |item, out| record(order(item), out));
    };
    system.into_config()
}

/// A job over the indices of the list.
fn command_listed<L: Number>(setup: Setup) -> SystemConfig {
    let order = move |&(entity, value): &(Entity, u64), others: &Lookup<&L>| {
        setup.order(entity, mix(value, others.try_get(entity)?.get()), entity)
    };
    let system =
        move |jobs: Jobs, others: Lookup<&L>, mut out: Commands, mut shelf: ResMut<Shelf>| {
            let Shelf { list, orders, .. } = &mut *shelf;
            if setup.is_plain {
                return orders[1]
                    .extend(by_key(list.get().iter().filter_map(|at| order(at, &others))));
            }
            let job = jobs.with((list.each(), others.read(), out.writer())).all_indices();
            schedule!(setup, job, move |_, (at, others, out)| record(order(at, &others), out));
        };
    system.into_config()
}

/// The plain run's playback system.
fn carry_out<const POINT: usize>(world: &mut World) -> Result {
    let orders = std::mem::take(&mut world.resource_mut::<Shelf>()?.orders[POINT]);
    let mut calls = Direct { world, failures: 0 };
    orders.into_iter().for_each(|order| order.give(&mut calls));
    calls.world.resource_mut::<Shelf>()?.failed_commands += calls.failures;
    Ok(())
}

const KINDS: &[fn(Setup) -> SystemConfig] = &[
    stir::<A, B, ()>,
    stir::<B, A, Changed<A>>,
    stir::<C, B, (Changed<B>, With<Lit>)>,
    stir::<B, C, With<Team>>,
    stir::<Lit, A, Without<Tag>>,
    stir::<A, C, (WithDisabled<Lit>, Changed<C>)>,
    touch::<A, B>,
    touch::<C, A>,
    switch::<B>,
    stir_chunks::<C, (With<Lit>, Changed<A>)>,
    pull::<A, B, (), ()>,
    pull::<B, C, Changed<A>, ()>,
    pull::<C, C, With<Tag>, Without<Tag>>,
    push::<B, A, With<Lit>>,
    stir_split_chunks::<With<Lit>>,
    stir_split::<B, With<Lit>>,
    stir_split::<A, Changed<Pieces>>,
    trade::<A>,
    spread,
    collect::<C, Changed<C>>,
    collect::<A, With<Lit>>,
    spend::<B, Without<Lit>>,
    watch::<A, Changed<A>>,
    watch::<B, OrderChanged>,
    command::<A, (), Midway, 0>,
    command::<B, (With<Lit>, With<Team>), groups::EndSimulation, 1>,
    command::<C, Changed<C>, groups::EndSimulation, 1>,
    command_listed::<B>,
];

pub fn add_random(world: &mut World, random: &mut Random, is_plain: bool) -> Result {
    let count = random.range(4..14_usize);
    let midway = random.range(0..count);
    for at in 0..count {
        if at == midway {
            world.add_system(playback::<Midway>())?;
            if is_plain {
                world.add_system(carry_out::<0>)?;
            }
        }
        let (is_serial, has_keys) = (random.chance(0.15), random.bool());
        let setup = Setup { is_plain, is_serial, has_keys, salt: random.u64() };
        let system = KINDS[random.range(0..KINDS.len())](setup);
        match random.chance(0.1) {
            true => world.add_system(system.in_group(groups::Presentation))?,
            false => world.add_system(system)?,
        };
    }
    if is_plain {
        world.add_system(carry_out::<1>.last())?;
    }
    Ok(())
}

/// Adds a job whose commands wait until the next frame.
pub fn add_next_frame_commands(world: &mut World, salt: u64) -> Result {
    let setup = Setup { is_plain: false, is_serial: false, has_keys: salt % 2 == 1, salt };
    world.add_system(command::<A, (), groups::BeginSimulation, 0>(setup))?;
    Ok(())
}
