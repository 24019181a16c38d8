//! Short sequences of changes, which can be recorded as commands or made at once.

use dotwork_ecs::*;

use crate::data::*;

#[derive(Clone, Copy)]
pub struct Order {
    pub kind: u64,
    pub value: u64,
    pub target: Entity,
    pub other: Entity,
}

impl Order {
    pub fn give(self, to: &mut impl Changes) {
        let Self { kind, value, target, other } = self;
        match kind % 14 {
            0 => _ = to.spawn(A(value)),
            1 => _ = to.spawn((A(value), B(value), Pieces::new(value), Team(value % 3))),
            2 => _ = to.spawn((A(value), B(value), C(value), Lit(value), Link(other))),
            3 => {
                let new = to.spawn(A(value));
                to.add(new, (B(value), Lit(value)));
                to.add(new, Link(new));
                to.set(target, Link(new));
            }
            4 => {
                let (first, second) = (to.spawn(()), to.spawn(()));
                to.add(second, (A(value), Link(first)));
                to.add(second, Team(value % 2));
                to.add(second, B(value));
                to.add(first, Link(second));
            }
            5 => {
                let new = to.spawn((A(value), Team(value % 2)));
                to.add(new, B(0));
                to.add(new, B(value));
            }
            6 => {
                let copy = to.instantiate(other);
                to.set(copy, A(value));
            }
            7 => {
                let new = to.spawn(A(value));
                to.despawn(new);
            }
            8 => to.despawn(other),
            9 => to.add(other, (Tag, C(value), Pieces::new(value))),
            10 => to.add(target, Team(value % 3)),
            11 => to.remove::<(Tag, C)>(target),
            12 => to.set(other, B(value)),
            _ => to.set_enabled::<Lit>(other, value % 3 > 0),
        }
    }
}

pub trait Changes {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity;
    fn instantiate(&mut self, source: Entity) -> Entity;
    fn despawn(&mut self, entity: Entity);
    fn add(&mut self, entity: Entity, bundle: impl Bundle);
    fn remove<T: Bundle>(&mut self, entity: Entity);
    fn set(&mut self, entity: Entity, value: impl Component);
    fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool);
}

impl Changes for CommandWriter {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        Self::spawn(self, bundle)
    }

    fn instantiate(&mut self, source: Entity) -> Entity {
        Self::instantiate(self, source)
    }

    fn despawn(&mut self, entity: Entity) {
        Self::despawn(self, entity);
    }

    fn add(&mut self, entity: Entity, bundle: impl Bundle) {
        Self::add(self, entity, bundle);
    }

    fn remove<T: Bundle>(&mut self, entity: Entity) {
        Self::remove::<T>(self, entity);
    }

    fn set(&mut self, entity: Entity, value: impl Component) {
        Self::set(self, entity, value);
    }

    fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool) {
        Self::set_enabled::<T>(self, entity, enabled);
    }
}

/// Calls the world's own methods, and counts those that fail on an entity that exists.
pub struct Direct<'w> {
    pub world: &'w mut World,
    pub failures: usize,
}

impl Direct<'_> {
    fn count<T>(&mut self, entity: Entity, result: &Result<T, Error>) {
        self.failures += usize::from(result.is_err() && self.world.contains(entity));
    }
}

impl Changes for Direct<'_> {
    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world.spawn(bundle)
    }

    fn instantiate(&mut self, source: Entity) -> Entity {
        let copy = self.world.instantiate(source);
        self.count(source, &copy);
        copy.unwrap_or(source)
    }

    fn despawn(&mut self, entity: Entity) {
        self.world.despawn(entity);
    }

    fn add(&mut self, entity: Entity, bundle: impl Bundle) {
        let result = self.world.add(entity, bundle);
        self.count(entity, &result);
    }

    fn remove<T: Bundle>(&mut self, entity: Entity) {
        self.world.remove::<T>(entity);
    }

    fn set(&mut self, entity: Entity, value: impl Component) {
        let result = self.world.set(entity, value);
        self.count(entity, &result);
    }

    fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool) {
        let result = self.world.set_enabled::<T>(entity, enabled);
        self.count(entity, &result);
    }
}
