//! Finding today's type for a saved component or resource, among namesakes too.

use dotwork_describe::{Shape, ValueType};
use dotwork_ecs::ComponentType;
use dotwork_ecs::image::{Identity, Stored};

use crate::migrations::is_label_of;
use crate::namesakes::Namesake;

/// A type that may claim saved data.
pub(crate) trait Claimant: Copy + Into<Identity> {
    fn shape(self) -> Shape;
    fn has_alias(self, saved: &Identity) -> bool;
}

fn has_label(aliases: &[&str], saved: &Identity) -> bool {
    aliases.iter().any(|alias| is_label_of(alias, &saved.name, &saved.path))
}

impl Claimant for ValueType {
    fn shape(self) -> Shape {
        (self.shape)()
    }

    fn has_alias(self, saved: &Identity) -> bool {
        has_label((self.shape)().aliases(), saved)
    }
}

impl Claimant for ComponentType {
    fn shape(self) -> Shape {
        ComponentType::shape(self)
    }

    fn has_alias(self, saved: &Identity) -> bool {
        // A chunk component goes by the names of the type that it wraps.
        match saved.name.strip_prefix("PerChunk<").and_then(|rest| rest.strip_suffix('>')) {
            Some(name) => {
                self.stored() == Stored::PerChunk && self.shape().aliases().contains(&name)
            }
            None => has_label(self.aliases(), saved),
        }
    }
}

/// The types of one kind that the program has, beside those that the save has.
pub(crate) struct Heirs<'a, T> {
    /// Those that the program was set up with.
    used: Vec<(T, Identity)>,
    /// Those that it only could create.
    others: Vec<(T, Identity)>,
    stored: Vec<Identity>,
    namesakes: &'a [Namesake],
}

impl<'a, T: Claimant> Heirs<'a, T> {
    pub fn new(
        used: impl IntoIterator<Item = T>,
        others: impl IntoIterator<Item = T>,
        stored: Vec<Identity>,
        namesakes: &'a [Namesake],
    ) -> Self {
        let named = |of: T| (of, of.into());
        let (used, others) = (used.into_iter().map(named), others.into_iter().map(named));
        Self { used: used.collect(), others: others.collect(), stored, namesakes }
    }

    /// The types of this name that the program was set up with.
    pub fn used_named(&self, name: &str) -> Vec<T> {
        self.used.iter().filter(|of| of.1.name == name).map(|of| of.0).collect()
    }

    /// Whether the save has data of another type with this name.
    pub fn is_contested(&self, saved: &Identity) -> bool {
        self.stored.iter().filter(|of| of.name == saved.name).count() > 1
    }

    /// What a message calls a saved type: its name, or its path if the name does not say which.
    pub fn label<'n>(&self, saved: &'n Identity) -> &'n str {
        let has_namesakes = self.is_contested(saved) || self.used_named(&saved.name).len() > 1;
        if has_namesakes && !saved.path.is_empty() { &saved.path } else { &saved.name }
    }

    /// The very type that was saved, or else the one that has taken its place, if that is certain.
    pub fn find(&self, saved: &Identity, shape: Option<&Shape>) -> Option<T> {
        let itself = |among: &[(T, Identity)]| {
            let found = among.iter().filter(|of| of.1 == *saved).map(|of| of.0);
            found.min_by_key(|of| shape.is_some_and(|shape| of.shape() != *shape))
        };
        if let Some(used) = itself(&self.used) {
            return Some(used);
        }
        let unused = itself(&self.others);
        // A type that the writer had beside the saved one is not that one in a new place, unless the
        // program has since begun to use it instead.
        let is_successor = |of: &Identity, is_used: bool| {
            let known = self.namesakes.iter().find(|other| other.identity == *of);
            !self.stored.contains(of)
                && known.map_or(unused.is_none(), |known| is_used && !known.was_used)
        };
        for (among, is_used) in [(&self.used, true), (&self.others, false)] {
            let named = among.iter().filter(|of| of.1.name == saved.name);
            let mut found = Vec::from_iter(named.filter(|of| is_successor(&of.1, is_used)));
            if found.is_empty() {
                found.extend(among.iter().filter(|of| of.0.has_alias(saved)));
            }
            if !found.is_empty() || unused.is_some() {
                return self.choose(&found, saved, shape).or(unused);
            }
        }
        None
    }

    fn choose(
        &self,
        found: &[&(T, Identity)],
        saved: &Identity,
        shape: Option<&Shape>,
    ) -> Option<T> {
        let only = |fits: &dyn Fn(&(T, Identity)) -> bool| {
            let mut fitting = found.iter().filter(|of| fits(of));
            fitting.next().filter(|_| fitting.next().is_none()).map(|of| of.0)
        };
        let by_shape = || only(&|of| Some(&of.0.shape()) == shape);
        let by_tail = |count| {
            let tail = saved.tail(count);
            let alike = self.stored.iter().filter(|of| of.tail(count) == tail);
            only(&|of| of.1.tail(count) == tail).filter(|_| alike.count() <= 1)
        };
        let by_place = || by_tail(3).or_else(|| by_tail(2));
        if !self.is_contested(saved) {
            only(&|_| true).or_else(by_place).or_else(by_shape)
        } else if saved.path.is_empty() {
            by_shape()
        } else {
            let path_alone = Identity::new("", &saved.path);
            only(&|of| of.0.has_alias(&path_alone)).or_else(by_place)
        }
    }
}
