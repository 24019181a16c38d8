//! Serving requests for paths, oldest first, under a budget of work.
//!
//! Requests are served in waves, each in parallel. The size of a wave follows from the work that
//! earlier paths took, and never from the threads or the clock.

use dotwork_assets::Name;
use dotwork_describe::Describe;
use dotwork_ecs::{Component, EnabledMut, Entity, Jobs, Local, Lookup, Mut, Query, Res, Result};

use super::find::BASE_WORK;
use super::{Path, PathRequest};
use crate::route::Navigation;
use crate::route::check::Faults;

/// The most requests in the first wave of a step. Each further wave may be four times as large.
const FIRST_WAVE: usize = 32;

/// How much work each step may spend on [`PathRequest`]s. A world without one has the default, and
/// of several the least counts.
///
/// A unit is one look at an edge of the mesh, or the like. A search is never cut short: what a step
/// spends beyond its budget is taken from the next steps.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathBudget(pub u32);

impl Default for PathBudget {
    /// 50,000 units.
    fn default() -> Self {
        Self(50_000)
    }
}

/// What one step leaves for the next.
#[derive(Describe, Clone, Default)]
pub(in crate::route) struct PathLedger {
    last_ticket: u64,
    /// Work that was spent beyond the budget.
    debt: u64,
    /// The work of a path, as a mean over recent waves.
    usual_work: u64,
}

type Requests<'w> = Query<
    'w,
    (Entity, Mut<'static, PathRequest>, EnabledMut<'static, PathRequest>, Mut<'static, Path>),
>;

pub(in crate::route) fn serve_path_requests(
    navigation: Res<Navigation>,
    budgets: Query<&PathBudget>,
    mut requests: Requests,
    mut ledger: Local<PathLedger>,
    names: Lookup<&Name>,
    jobs: Jobs,
) -> Result {
    let budget =
        u64::from(budgets.iter().map(|budget| budget.0).min().unwrap_or(PathBudget::default().0));
    let queue = queue(&mut requests, &mut ledger);
    let (navigation, mut faults) = (&*navigation, Faults::default());
    let (mut waiting, mut spent, mut most) = (&queue[..], ledger.debt, FIRST_WAVE);
    while spent < budget && !waiting.is_empty() {
        let affordable = (budget - spent).div_ceil(ledger.usual_work.max(BASE_WORK.into()));
        let wave;
        (wave, waiting) = waiting.split_at(waiting.len().min(most).min(affordable as usize));
        most = most.saturating_mul(4);

        let trip = |entity| requests.get(entity).ok().and_then(|(_, request, ..)| request.trip);
        let mut wave: Vec<_> =
            wave.iter().map(|&(_, entity)| (entity, trip(entity), Default::default())).collect();
        jobs.pool().for_each_mut(&mut wave, 1, |_, (_, trip, found)| {
            *found = navigation.find_counting_work(*trip)
        });

        let work: u64 = wave.iter().map(|(.., (_, work))| u64::from(*work)).sum();
        spent += work;
        ledger.usual_work = ledger.usual_work.midpoint(work / wave.len() as u64);
        for (entity, trip, (found, _)) in wave {
            if let Some(Err(why)) = trip.map(|trip| trip.check()) {
                faults.add("path request", entity, why);
            }
            let (_, mut request, mut is_waiting, mut path) = requests.get_mut(entity)?;
            (request.ticket, *path) = (0, found);
            is_waiting.set(false);
        }
    }
    ledger.debt = spent.saturating_sub(budget);
    faults.into_result(&names)
}

/// Gives each new request a ticket, and lists all that wait, oldest first.
fn queue(requests: &mut Requests, ledger: &mut PathLedger) -> Vec<(u64, Entity)> {
    let mut queue = Vec::new();
    requests.for_each(|(entity, mut request, mut is_waiting, _)| {
        if request.trip.is_none() {
            return is_waiting.set(false);
        } else if request.ticket == 0 || request.ticket > ledger.last_ticket {
            ledger.last_ticket = ledger.last_ticket.wrapping_add(1);
            request.ticket = ledger.last_ticket;
        }
        queue.push((request.ticket, entity));
    });
    queue.sort_by_key(|&(ticket, _)| ticket);
    queue
}
