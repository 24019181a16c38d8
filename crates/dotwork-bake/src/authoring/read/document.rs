//! One file's objects, linked to their parents.
//!
//! A document numbers everything that placing it creates: its own objects first, then the whole
//! of each file that they place. Parents, references and overrides are such indices, so a copy of
//! the document needs only an offset. Finding an index by name is in [`super::names`].

use std::any::Any;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::Loader;
use super::draft::{Draft, Parent, Placed};
use super::names::Match;
use crate::authoring::fingerprint::{Digest, Fingerprint};
use crate::authoring::limits;
use crate::authoring::messages::quote;
use crate::authoring::problem::Place;

pub(crate) struct Document {
    pub(crate) source: u32,
    pub(super) objects: Vec<Draft>,
    pub(super) parents: Vec<Option<usize>>,
    /// For each object, a hash that tells it from the others of this file. Its identity comes from this.
    pub(super) keys: Vec<Fingerprint>,
    /// The objects that were written with no parent.
    pub(super) roots: Vec<usize>,
    /// Each object that places a file, with the index at which that file's objects start.
    pub(super) placements: Vec<(usize, usize)>,
    /// For each distinct placed file, its first position in `placements` and whether it is placed again.
    pub(super) placed_files: Vec<(usize, bool)>,
    /// The number of objects, placed ones included.
    pub(super) size: usize,
    /// The longest chain of files, this one included.
    pub(super) nesting: usize,
    /// Whether an object was dropped because of an error, without its name being known.
    pub(super) has_lost_objects: bool,
    pub(super) by_name: HashMap<Arc<str>, Match>,
    /// The objects of the placed files by name, once one has been looked for.
    pub(super) placed_by_name: OnceCell<HashMap<Arc<str>, Match>>,
    /// The file's own objects. The key is the parent, and the index of the first object of that name.
    pub(super) children: HashMap<(Option<usize>, usize), Match>,
    /// The blobs that an asset loader made of the file.
    pub(crate) blobs: Vec<Box<dyn Any>>,
}

impl Document {
    /// The source of a document that no file holds.
    pub(super) const NO_SOURCE: u32 = u32::MAX;

    pub(crate) fn link(
        source: u32,
        objects: Vec<Draft>,
        has_lost_objects: bool,
        loader: &mut Loader,
    ) -> Self {
        let count = objects.len();
        let is_root = |draft: &Draft| matches!(draft.parent, Parent::None) && !draft.is_broken;
        let mut document = Self {
            source,
            roots: (0..count).filter(|&index| is_root(&objects[index])).collect(),
            objects,
            parents: vec![None; count],
            keys: Vec::with_capacity(count),
            placements: Vec::new(),
            placed_files: Vec::new(),
            size: count,
            nesting: 1,
            has_lost_objects,
            by_name: HashMap::with_capacity(count),
            placed_by_name: OnceCell::new(),
            children: HashMap::with_capacity(count),
            blobs: Vec::new(),
        };
        document.number_placements(loader);
        document.index_names();
        document.attach_all();
        document.check_parents(loader);
        document.break_loops(loader);
        document
    }

    /// What the object at position `placement` of `placements` places, and where that starts.
    pub(super) fn placed(&self, placement: usize) -> (&Placed, usize) {
        let (owner, start) = self.placements[placement];
        (self.objects[owner].placed.as_ref().expect("only objects that place are listed"), start)
    }

    /// The position in `placements` of the file that holds `index`, unless it is an own object.
    pub(super) fn placement_of(&self, index: usize) -> Option<usize> {
        self.placements.partition_point(|&(_, start)| start <= index).checked_sub(1)
    }

    /// The own object that `index` is, or was placed by.
    pub(super) fn owner(&self, index: usize) -> usize {
        self.placement_of(index).map_or(index, |placement| self.placements[placement].0)
    }

    fn number_placements(&mut self, loader: &mut Loader) {
        let mut seen = HashMap::new();
        for (index, draft) in self.objects.iter().enumerate() {
            let Some(Placed { document, .. }) = &draft.placed else { continue };
            if self.size + document.size > limits::OBJECTS {
                return loader.over_limit(draft.place, "too many objects", limits::OBJECTS);
            }
            let file = *seen.entry(document.source).or_insert(self.placed_files.len());
            match self.placed_files.get_mut(file) {
                Some((_, recurs)) => *recurs = true,
                None => self.placed_files.push((self.placements.len(), false)),
            }
            self.placements.push((index, self.size));
            self.size += document.size;
            self.nesting = self.nesting.max(document.nesting + 1);
        }
    }

    fn index_names(&mut self) {
        let mut repeats = HashMap::<Fingerprint, usize>::new();
        for (index, draft) in self.objects.iter().enumerate() {
            let mut key = Digest::new();
            key.text(&draft.name);
            let named = self.by_name.entry(Arc::clone(&draft.name));
            let named =
                named.and_modify(|found| found.is_ambiguous = true).or_insert(Match::at(index));
            if named.is_ambiguous {
                key.text(match &draft.parent {
                    Parent::None => "",
                    Parent::Path(path, _) => path,
                    Parent::Index(parent) => &self.objects[*parent].name,
                });
                let order = repeats.entry(key.finish()).or_default();
                key.count(*order);
                *order += 1;
            }
            self.keys.push(key.finish());
        }
    }

    fn attach(&mut self, index: usize, parent: Option<usize>) -> (Option<usize>, usize) {
        self.parents[index] = parent;
        let key = (parent, self.by_name[&self.objects[index].name].index);
        let child = self.children.entry(key);
        child.and_modify(|found| found.is_ambiguous = true).or_insert(Match::at(index));
        key
    }

    /// A path can lead through an object whose own parent is still unknown. The search then waits
    /// for that child, and resumes where it stopped, so no path is walked over and over.
    fn attach_all(&mut self) {
        let mut searches = Vec::new();
        for index in 0..self.objects.len() {
            match self.objects[index].parent {
                Parent::None => _ = self.attach(index, None),
                Parent::Index(parent) => _ = self.attach(index, Some(parent)),
                Parent::Path(..) => searches.push((index, None)),
            }
        }
        searches.reverse();
        let mut waiting = HashMap::<_, Vec<_>>::new();
        while let Some((index, progress)) = searches.pop() {
            let Parent::Path(path, _) = &self.objects[index].parent else { continue };
            let found = match progress {
                None => self.find(path),
                Some((at, walked)) => self.walk(Some(at), &path[walked..]),
            };
            match found {
                Ok(parent) => {
                    let key = self.attach(index, Some(parent));
                    if !waiting.is_empty() {
                        searches.extend(waiting.remove(&key).into_iter().flatten());
                    }
                }
                Err(failure) => {
                    if let (Some((at, rest)), Some(named)) =
                        (failure.resume, self.by_name.get(failure.name))
                    {
                        let search = (index, Some((at, path.len() - rest.len())));
                        waiting.entry((Some(at), named.index)).or_default().push(search);
                    }
                }
            }
        }
    }

    /// Reports the parents that are missing or ambiguous, which is known only once all are attached.
    fn check_parents(&self, loader: &mut Loader) {
        for (draft, parent) in self.objects.iter().zip(&self.parents) {
            if let Parent::Path(path, place) = &draft.parent
                && (parent.is_none() || path.contains('/'))
                && let Err(failure) = self.find(path)
            {
                failure.report("`parent`", path, *place, loader);
            }
        }
    }

    /// Reports each loop of parents and cuts it, so that the rest can still be checked.
    fn break_loops(&mut self, loader: &mut Loader) {
        let mut reached_from = vec![usize::MAX; self.objects.len()];
        for start in 0..self.objects.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| reached_from[index] == usize::MAX) {
                reached_from[index] = start;
                next = self.own_parent(index);
            }
            if let Some(first) = next.filter(|&index| reached_from[index] == start) {
                let (place, message) = self.describe_loop(first);
                loader.errors.add(place, message, "make one of them a root".to_owned());
                self.parents[first] = None;
            }
        }
    }

    fn own_parent(&self, index: usize) -> Option<usize> {
        self.parents[index].map(|parent| self.owner(parent))
    }

    fn describe_loop(&self, first: usize) -> (Place, String) {
        const SHOWN: usize = 8;
        let name = |index: usize| quote(&self.objects[index].name);
        let others = std::iter::successors(self.own_parent(first), |&index| self.own_parent(index));
        let mut others = others.take_while(|&index| index != first).map(name);
        let mut chain = vec![name(first)];
        chain.extend(others.by_ref().take(SHOWN));
        chain.extend(others.next().map(|_| "...".to_owned()));
        chain.push(name(first));
        let place = match self.objects[first].parent {
            Parent::Path(_, place) => place,
            _ => self.objects[first].place,
        };
        (place, format!("parents form a loop: {}", chain.join(" -> ")))
    }
}
