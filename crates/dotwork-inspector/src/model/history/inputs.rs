//! Left-out resources that a replay must see as each frame saw them.

use std::any::Any;

use dotwork_ecs::World;

/// One copy for each recorded type, unless the world lacked the resource.
pub(super) type Copies = Vec<Option<Box<dyn Any + Send>>>;

#[derive(Debug)]
struct Recorded {
    copy: fn(&World) -> Option<Box<dyn Any + Send>>,
    put: fn(&mut World, &dyn Any),
}

#[derive(Debug, Default)]
pub(super) struct Inputs(Vec<Recorded>);

impl Inputs {
    pub fn add<T: Clone + Send + 'static>(&mut self) {
        self.0.push(Recorded {
            copy: |world| Some(Box::new(T::clone(world.resource::<T>().ok()?))),
            put: |world, copy| {
                if let (Ok(held), Some(copy)) = (world.resource_mut::<T>(), copy.downcast_ref()) {
                    T::clone_from(held, copy);
                }
            },
        });
    }

    pub fn copy(&self, world: &World) -> Copies {
        self.0.iter().map(|recorded| (recorded.copy)(world)).collect()
    }

    pub fn put(&self, world: &mut World, copies: &Copies) {
        for (recorded, copy) in self.0.iter().zip(copies) {
            copy.iter().for_each(|copy| (recorded.put)(world, &**copy));
        }
    }
}
