//! Finding an object of a document by name or path, and explaining a failure.

use std::collections::HashMap;
use std::sync::Arc;

use super::Loader;
use super::document::Document;
use super::draft::Parent;
use crate::authoring::messages::{nearest, quote};
use crate::authoring::problem::Place;

/// The first object that a name matches.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) index: usize,
    /// Whether the name matches another object too.
    pub(super) is_ambiguous: bool,
}

impl Match {
    pub(super) fn at(index: usize) -> Self {
        Self { index, is_ambiguous: false }
    }

    fn shifted(self, start: usize) -> Self {
        Self { index: self.index + start, ..self }
    }

    fn and(self, _other: Self) -> Self {
        Self { is_ambiguous: true, ..self }
    }
}

/// A path that names no object, or several, and how far the search got.
pub(crate) struct FailedLookup<'a> {
    document: &'a Document,
    /// The part of the path that matches no object, or several.
    pub(super) name: &'a str,
    /// The object whose child `name` should be, and the path from `name` on.
    pub(super) resume: Option<(usize, &'a str)>,
    /// One of the objects that `name` matches, if it is ambiguous.
    candidate: Option<usize>,
}

impl Document {
    /// The index of the object that `path` means.
    ///
    /// A path starts at a name that is unique in the file, or else at a root, which a leading `/`
    /// also asks for. A name that no own object has is looked for in the placed files.
    pub(crate) fn find<'a>(&'a self, path: &'a str) -> Result<usize, FailedLookup<'a>> {
        // A model's node may have a slash in its name.
        let (name, rest) = match path.split_once('/') {
            Some(_) if self.by_name.contains_key(path) => (path, None),
            Some(("", rest)) => return self.walk(None, rest),
            Some((name, rest)) => (name, Some(rest)),
            None => (path, None),
        };
        let mut found = self.named(name);
        if rest.is_some() && found.is_some_and(|found| found.is_ambiguous) {
            found = self.child(None, name).or(found);
        }
        match (found, rest) {
            (Some(Match { index, is_ambiguous: false }), None) => Ok(index),
            (Some(Match { index, is_ambiguous: false }), Some(rest)) => {
                self.walk(Some(index), rest)
            }
            _ => Err(FailedLookup {
                document: self,
                name,
                resume: None,
                candidate: found.map(|f| f.index),
            }),
        }
    }

    /// Follows `path` down from an object, or from above the roots.
    pub(super) fn walk<'a>(
        &'a self,
        mut at: Option<usize>,
        mut path: &'a str,
    ) -> Result<usize, FailedLookup<'a>> {
        loop {
            let (name, rest) = path.split_once('/').map_or((path, None), |(a, b)| (a, Some(b)));
            match (self.child(at, name), rest) {
                (Some(Match { index, is_ambiguous: false }), None) => return Ok(index),
                (Some(Match { index, is_ambiguous: false }), Some(rest)) => {
                    (at, path) = (Some(index), rest);
                }
                (found, _) => {
                    let (resume, candidate) =
                        (at.map(|at| (at, path)), found.map(|found| found.index));
                    return Err(FailedLookup { document: self, name, resume, candidate });
                }
            }
        }
    }

    fn named(&self, name: &str) -> Option<Match> {
        self.by_name.get(name).or_else(|| self.placed_names().get(name)).copied()
    }

    /// The objects of the placed files, by name. The result does not depend on the order of any hash map.
    fn placed_names(&self) -> &HashMap<Arc<str>, Match> {
        self.placed_by_name.get_or_init(|| {
            let mut names = HashMap::<_, Match>::new();
            for &(placement, recurs) in &self.placed_files {
                let (placed, start) = self.placed(placement);
                let (own, deeper) = (&placed.document.by_name, placed.document.placed_names());
                let deeper = deeper.iter().filter(|(name, _)| !own.contains_key(*name));
                for (name, found) in own.iter().chain(deeper) {
                    let found = if recurs { found.and(*found) } else { *found }.shifted(start);
                    let known = names.entry(Arc::clone(name));
                    known.and_modify(|first| *first = first.and(found)).or_insert(found);
                }
            }
            names
        })
    }

    fn child(&self, parent: Option<usize>, name: &str) -> Option<Match> {
        let own =
            self.by_name.get(name).and_then(|named| self.children.get(&(parent, named.index)));
        let placed = self
            .below(parent)
            .and_then(|(file, start, parent)| Some(file.child(parent, name)?.shifted(start)));
        own.copied().into_iter().chain(placed).reduce(Match::and)
    }

    /// The placed file that may hold children of `parent`, the index at which its objects start, and
    /// the index of `parent` within it. The last is `None` if `parent` is the object that placed it.
    fn below(&self, parent: Option<usize>) -> Option<(&Document, usize, Option<usize>)> {
        let parent = parent?;
        let placement = match self.placement_of(parent) {
            Some(placement) => placement,
            None => self.placements.binary_search_by_key(&parent, |&(owner, _)| owner).ok()?,
        };
        let (placed, start) = self.placed(placement);
        Some((&placed.document, start, parent.checked_sub(start)))
    }

    /// The name and parent of any object, placed ones included.
    fn describe(&self, index: usize) -> (&str, Option<usize>) {
        let Some(placement) = self.placement_of(index) else {
            return (&self.objects[index].name, self.parents[index]);
        };
        let (placed, start) = self.placed(placement);
        let (name, parent) = placed.document.describe(index - start);
        (name, Some(parent.map_or(self.owner(index), |parent| parent + start)))
    }

    /// A short path that means `index` alone, if there is one.
    fn path_to(&self, index: usize) -> Option<String> {
        const LONGEST: usize = 16;
        let (name, mut parent) = self.describe(index);
        let mut path = name.to_owned();
        for _ in 0..LONGEST {
            let (name, above) = parent.map_or(("", None), |parent| self.describe(parent));
            (path, parent) = (format!("{name}/{path}"), above);
            if self.find(&path).ok() == Some(index) {
                return Some(path);
            }
        }
        None
    }

    /// Adds the names of an object's children, or of every object, while `budget` lasts.
    fn gather<'a>(&'a self, among: ParentFilter, budget: &mut usize, names: &mut Vec<&'a str>) {
        let Some(left) = budget.checked_sub(self.objects.len()) else { return };
        *budget = left;
        let own = self.objects.iter().zip(&self.parents);
        let fits = own.filter(|(_, parent)| among.is_none_or(|wanted| wanted == **parent));
        names.extend(fits.map(|(draft, _)| &*draft.name).filter(|name| !name.is_empty()));
        match among.map(|parent| self.below(parent)) {
            Some(Some((file, _, parent))) => file.gather(Some(parent), budget, names),
            Some(None) => {}
            None => {
                for &(placement, _) in &self.placed_files {
                    self.placed(placement).0.document.gather(None, budget, names);
                }
            }
        }
    }
}

/// Every object (`None`), or those with this parent.
type ParentFilter = Option<Option<usize>>;

impl FailedLookup<'_> {
    /// Reports that `subject`, whose value is `path`, names no object or several.
    pub(crate) fn report(&self, subject: &str, path: &str, place: Place, loader: &mut Loader) {
        if loader.errors.is_full() || !loader.errors.is_empty() && self.follows_from_an_error() {
            return;
        }
        let (document, name) = (self.document, quote(self.name));
        let parent = self.resume.map(|(at, _)| quote(document.describe(at).0));
        let cause = match (self.candidate, parent) {
            (Some(_), Some(parent)) => {
                format!("is ambiguous: {parent} has several children {name}")
            }
            (Some(_), None) => format!("is ambiguous: several objects are named {name}"),
            (None, Some(parent)) => format!("is unknown: {parent} has no child {name}"),
            (None, None) if path.starts_with('/') => format!("is unknown: no root is named {name}"),
            (None, None) if self.name == path => "is unknown: no object has that name".to_owned(),
            (None, None) => format!("is unknown: no object is named {name}"),
        };
        let message = format!("{subject} refers to {}, which {cause}", quote(path));
        let budget = &mut loader.search_budget;
        loader.errors.add_lazily(place, message, || match self.candidate {
            Some(candidate) => Some(match document.path_to(candidate) {
                Some(path) => format!("use a path, such as {}", quote(&path)),
                None => "give the objects different names".to_owned(),
            }),
            None => {
                let at = self.resume.map(|(at, _)| at);
                let mut names = Vec::new();
                document.gather(
                    (at.is_some() || path.starts_with('/')).then_some(at),
                    budget,
                    &mut names,
                );
                let near = nearest(self.name, names)?;
                Some(match near.is_close {
                    true => format!("did you mean {}?", quote(near.name)),
                    false => format!("the nearest name is {}", quote(near.name)),
                })
            }
        });
    }

    /// Whether the object probably exists, but another error has dropped it or its link to its parent.
    fn follows_from_an_error(&self) -> bool {
        let document = self.document;
        let is_loose = |found: &Match| {
            let draft = &document.objects[found.index];
            let lost_parent = matches!(draft.parent, Parent::Path(..));
            draft.is_broken || lost_parent && document.parents[found.index].is_none()
        };
        let below_broken = |(at, _)| document.objects[document.owner(at)].is_broken;
        self.candidate.is_none()
            && (document.has_lost_objects
                || self.resume.is_some_and(below_broken)
                || document.by_name.get(self.name).is_some_and(is_loose))
    }
}
