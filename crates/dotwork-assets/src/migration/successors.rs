//! Finding the current type for a stored component or resource, even among types of one name.

use dotwork_describe::{Shape, ValueType};
use dotwork_ecs::ComponentType;
use dotwork_ecs::image::{Identity, Stored};

use super::rules::is_label_of;

/// The library's crates that have stored types. Older files name some of them under `dotwork_scene`.
const LIBRARY_CRATES: [&str; 16] = [
    "",
    "_assets",
    "_camera",
    "_describe",
    "_ecs",
    "_graphics",
    "_input",
    "_local",
    "_math",
    "_navigation",
    "_physics",
    "_saves",
    "_scene",
    "_spatial",
    "_terrain",
    "_transform",
];

/// Whether a Rust path is that of one of the library's own types.
pub fn is_of_library(path: &str) -> bool {
    let name = path.split("::").next().and_then(|name| name.strip_prefix("dotwork"));
    name.is_some_and(|name| LIBRARY_CRATES.contains(&name))
}

/// A type that a file's writer had beside a stored one of the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Namesake {
    /// Its name and path.
    pub identity: Identity,
    /// Whether the writer used it, and did not merely have its code.
    pub was_used: bool,
}

impl Namesake {
    /// A namesake with these fields.
    pub fn new(identity: Identity, was_used: bool) -> Self {
        Self { identity, was_used }
    }
}

/// A type that may claim stored data.
pub trait Claimant: Copy + Into<Identity> {
    /// Its shape.
    fn shape(self) -> Shape;
    /// Whether one of its aliases names a stored type.
    fn has_alias(self, stored: &Identity) -> bool;
}

fn has_label(aliases: &[&str], stored: &Identity) -> bool {
    aliases.iter().any(|alias| is_label_of(alias, &stored.name, &stored.path))
}

impl Claimant for ValueType {
    fn shape(self) -> Shape {
        (self.shape)()
    }

    fn has_alias(self, stored: &Identity) -> bool {
        has_label((self.shape)().aliases(), stored)
    }
}

impl Claimant for ComponentType {
    fn shape(self) -> Shape {
        ComponentType::shape(self)
    }

    fn has_alias(self, stored: &Identity) -> bool {
        // A chunk component goes by the names of the type that it wraps.
        match stored.name.strip_prefix("PerChunk<").and_then(|rest| rest.strip_suffix('>')) {
            Some(name) => {
                self.stored() == Stored::PerChunk && self.shape().aliases().contains(&name)
            }
            None => has_label(self.aliases(), stored),
        }
    }
}

/// Finds which of the program's types has taken the place of each type in a file.
#[derive(Debug)]
pub struct Successors<T> {
    used: Vec<(T, Identity)>,
    others: Vec<(T, Identity)>,
    stored: Vec<Identity>,
    namesakes: Vec<Namesake>,
}

impl<T: Claimant> Successors<T> {
    /// `used` has the types that the program was set up with, which have the first claim, and `others`
    /// those that it could only create. `stored` has the types in the file.
    pub fn new(
        used: impl IntoIterator<Item = T>,
        others: impl IntoIterator<Item = T>,
        stored: Vec<Identity>,
        namesakes: Vec<Namesake>,
    ) -> Self {
        let named = |of: T| (of, of.into());
        let (used, others) = (used.into_iter().map(named), others.into_iter().map(named));
        Self { used: used.collect(), others: others.collect(), stored, namesakes }
    }

    /// The types of this name that the program was set up with.
    pub fn used_named(&self, name: &str) -> Vec<T> {
        self.used.iter().filter(|of| of.1.name == name).map(|of| of.0).collect()
    }

    /// Whether the file has data of another type with this name.
    fn is_contested(&self, stored: &Identity) -> bool {
        self.stored.iter().filter(|of| of.name == stored.name).count() > 1
    }

    /// What a message calls a stored type: its name, or its path if the name does not say which.
    pub fn label<'n>(&self, stored: &'n Identity) -> &'n str {
        let has_namesakes = self.is_contested(stored) || self.used_named(&stored.name).len() > 1;
        if has_namesakes && !stored.path.is_empty() { &stored.path } else { &stored.name }
    }

    /// The type that wrote the data, or else the one that has taken its place, if that is certain.
    /// `shape` is the fingerprint of the stored shape.
    pub fn find(&self, stored: &Identity, shape: Option<u64>) -> Option<T> {
        let itself = |among: &[(T, Identity)]| {
            let found = among.iter().filter(|of| of.1 == *stored).map(|of| of.0);
            found.min_by_key(|of| shape.is_some_and(|shape| of.shape().fingerprint() != shape))
        };
        if let Some(used) = itself(&self.used) {
            return Some(used);
        }
        let unused = itself(&self.others);
        // A type that the writer had beside the stored one cannot be the same type after a move. It
        // takes over only if the program has since begun to use it.
        let is_successor = |of: &Identity, is_used: bool| {
            let known = self.namesakes.iter().find(|other| other.identity == *of);
            !self.stored.contains(of)
                && known.map_or(unused.is_none(), |known| is_used && !known.was_used)
        };
        for (among, is_used) in [(&self.used, true), (&self.others, false)] {
            let named = among.iter().filter(|of| of.1.name == stored.name);
            let mut found = Vec::from_iter(named.filter(|of| is_successor(&of.1, is_used)));
            if found.is_empty() {
                found.extend(among.iter().filter(|of| of.0.has_alias(stored)));
            }
            if !found.is_empty() || unused.is_some() {
                return self.choose(&found, stored, shape).or(unused);
            }
        }
        None
    }

    fn choose(&self, found: &[&(T, Identity)], stored: &Identity, shape: Option<u64>) -> Option<T> {
        let only = |accepts: &dyn Fn(&(T, Identity)) -> bool| {
            let mut accepted = found.iter().filter(|of| accepts(of));
            accepted.next().filter(|_| accepted.next().is_none()).map(|of| of.0)
        };
        let by_shape = || only(&|of| Some(of.0.shape().fingerprint()) == shape);
        let by_tail = |count| {
            let tail = stored.tail(count);
            let alike = self.stored.iter().filter(|of| of.tail(count) == tail);
            only(&|of| of.1.tail(count) == tail).filter(|_| alike.count() <= 1)
        };
        let by_module = || by_tail(3).or_else(|| by_tail(2));
        if !self.is_contested(stored) {
            only(&|_| true).or_else(by_module).or_else(by_shape)
        } else if stored.path.is_empty() {
            by_shape()
        } else {
            let path_alone = Identity::new("", &stored.path);
            only(&|of| of.0.has_alias(&path_alone)).or_else(by_module)
        }
    }
}
