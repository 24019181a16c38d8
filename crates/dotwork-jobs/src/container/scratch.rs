//! Containers that last a frame, in memory that is used again.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::JobArray;
use super::store::{Collection, Owned, Store};
use crate::sync::unpoisoned;

/// How many stores are checked for being unused before a new one is made.
const TRIES: usize = 16;
/// A store is kept for this many frames after the one it was lent in: the next, when it may still
/// be in use, and the one after, when it can be lent again.
const FRAMES_KEPT: u64 = 2;

/// Frame scratch memory: lends containers that need no freeing and soon need no allocating.
///
/// A lent container is an ordinary one. It is valid in the frame it was taken in, through the next,
/// and for as long after as its holder or a job keeps it; only then is its memory lent again.
/// Clones share the memory, and a job may capture one.
///
/// ```
/// use dotwork_jobs::{JobList, Scratch};
///
/// let scratch = Scratch::new();
/// let distances = scratch.array(100, 0.5);
/// let mut hits: JobList<u32> = scratch.empty();
/// hits.get_mut().push(7);
/// scratch.advance();
/// assert_eq!((distances.get()[99], hits.get()), (0.5, &[7][..]));
/// ```
#[derive(Clone, Default)]
pub struct Scratch(Arc<Mutex<StoreLists>>);

#[derive(Default)]
struct StoreLists {
    frame: u64,
    /// One for each type of container.
    lists: Vec<Box<dyn AnyStoreList>>,
}

/// The stores of one type of container, each with the frame in which it was last lent. The one that
/// was checked longest ago comes first.
struct StoreList<C: Collection>(VecDeque<(Arc<Store<C>>, u64)>);

type Discarded = Vec<Arc<dyn Send + Sync>>;

trait AnyStoreList: Any + Send {
    fn discard_old(&mut self, frame: u64, discarded: &mut Discarded);
}

impl<C: Collection> AnyStoreList for StoreList<C> {
    fn discard_old(&mut self, frame: u64, discarded: &mut Discarded) {
        self.0.retain(|(store, lent)| {
            let keep = frame - lent <= FRAMES_KEPT;
            if !keep {
                discarded.push(Arc::<Store<C>>::clone(store));
            }
            keep
        });
    }
}

impl<C: Collection> StoreList<C> {
    fn lend(&mut self, frame: u64) -> Owned<C> {
        let owned = self.take_unused().map_or_else(|| Owned::new(C::Data::default()), Owned::adopt);
        self.0.push_back((Arc::clone(owned.store()), frame));
        owned
    }

    fn take_unused(&mut self) -> Option<Arc<Store<C>>> {
        for _ in 0..TRIES.min(self.0.len()) {
            if let Some((store, _)) =
                self.0.pop_front_if(|(store, _)| Arc::strong_count(store) == 1)
            {
                return Some(store);
            }
            self.0.rotate_left(1);
        }
        None
    }
}

impl StoreLists {
    fn list<C: Collection>(&mut self) -> &mut StoreList<C> {
        let found = self.lists.iter().position(|list| (&**list as &dyn Any).is::<StoreList<C>>());
        let index = found.unwrap_or_else(|| {
            self.lists.push(Box::new(StoreList::<C>(VecDeque::new())));
            self.lists.len() - 1
        });
        let list: &mut dyn Any = &mut *self.lists[index];
        list.downcast_mut().expect("the list was picked by its type")
    }
}

impl Scratch {
    /// Makes scratch memory that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends an empty list, queue, map or multi-map.
    pub fn empty<C: Collection>(&self) -> C {
        let mut lists = unpoisoned(self.0.lock());
        let frame = lists.frame;
        let mut owned = lists.list::<C>().lend(frame);
        // Elements are dropped outside the lock, since their `Drop` may use this scratch.
        drop(lists);
        C::clear(owned.get_mut());
        C::from_owned(owned)
    }

    /// Lends an array of `len` copies of `value`.
    pub fn array<T: Clone + Send + Sync + 'static>(&self, len: usize, value: T) -> JobArray<T> {
        let mut array: JobArray<T> = self.empty();
        array.resize(len, value);
        array
    }

    /// Starts a new frame, and lets go of what has not been lent in the last two. Never waits.
    ///
    /// Elements left in a container are dropped when it is lent again or let go of.
    pub fn advance(&self) {
        let mut discarded = Discarded::new();
        let StoreLists { frame, lists } = &mut *unpoisoned(self.0.lock());
        *frame += 1;
        lists.iter_mut().for_each(|list| list.discard_old(*frame, &mut discarded));
        // `discarded` was declared first, so it is dropped after the lock is released.
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = unpoisoned(self.0.lock()).frame;
        f.debug_struct("Scratch").field("frame", &frame).finish_non_exhaustive()
    }
}
