//! Reading and writing components whose types are chosen at run time.

use std::ops::Range;

use bumpalo::Bump;
use dotwork_describe::{Decoder, Encoder, Entity, Value};
use dotwork_jobs::parts::Mode;

use super::World;
use crate::component::ComponentType;
use crate::error::Error;

impl World {
    /// The entity's value of a type, as a tree. That of a buffer is a list.
    #[expect(unsafe_code, reason = "reads and replaces values in raw columns")]
    pub fn value(&self, entity: Entity, component: ComponentType) -> Result<Value, Error> {
        let (column, row) = self.wait_for_value(entity, component.0, Mode::Read)?;
        // SAFETY: `wait_for_value` found a value of the type, and has waited for its writers.
        let values =
            unsafe { column.lend(row..row + 1, |one| column.info.values.to_trees(one, 1)) };
        let unreadable = |reason| Error::Opaque { component, reason };
        values.map(|mut values| values.remove(0)).map_err(|error| unreadable(error.to_string()))
    }

    /// How many elements the entity's buffer has.
    pub fn buffer_len(&self, entity: Entity, buffer: ComponentType) -> Result<usize, Error> {
        self.elements(entity, buffer, 0..0).map(|found| found.0)
    }

    /// Those elements of the entity's buffer that are in `range`, as trees.
    pub fn buffer_values(
        &self,
        entity: Entity,
        buffer: ComponentType,
        range: Range<usize>,
    ) -> Result<Vec<Value>, Error> {
        self.elements(entity, buffer, range).map(|found| found.1)
    }

    /// Replaces the entity's value of a type, as [`set`](Self::set) does, after waiting for all
    /// jobs. A type with an opaque field, or one marked `skip`, is refused: a tree cannot hold those.
    ///
    /// ```
    /// # use dotwork_describe::Value;
    /// # use dotwork_ecs::*;
    /// #[derive(Component)]
    /// struct Health { points: u32 }
    ///
    /// let (mut world, health) = (World::new(), ComponentType::of::<Health>());
    /// let orc = world.spawn(Health { points: 10 });
    /// let mut value = world.value(orc, health)?;
    /// *value.field_mut("points").unwrap() = Value::U32(3);
    /// world.set_value(orc, health, &value)?;
    /// assert_eq!(world.get::<Health>(orc)?.points, 3);
    /// # Ok::<(), Error>(())
    /// ```
    #[expect(unsafe_code, reason = "reads and replaces values in raw columns")]
    pub fn set_value(
        &mut self,
        entity: Entity,
        component: ComponentType,
        value: &Value,
    ) -> Result<(), Error> {
        self.wait_for_value(entity, component.0, Mode::Read)?;
        let refusal = |reason: String| Error::BadValue { entity, component, reason };
        let shape = component.shape();
        if let Some(field) = shape.skipped_field() {
            return Err(refusal(format!("`{field}` is marked `skip`, and an edit would reset it")));
        }
        let (info, mut out, memory) = (component.0, Encoder::new(), Bump::new());
        value.write(&shape, &mut out).map_err(|error| refusal(error.to_string()))?;
        let blobs = out.blobs().to_vec();
        let bytes = out.finish().map_err(|error| refusal(error.to_string()))?;
        self.restructure(|storage| {
            let at = storage.entities.locate(entity).expect("it was just found");
            let place = memory.alloc_layout(info.layout).as_ptr();
            // SAFETY: the place has room for one value of the type.
            unsafe { info.values.decode(&mut Decoder::new(&bytes).with_blobs(&blobs), place, 1) }
                .map_err(|error| refusal(error.to_string()))?;
            // SAFETY: the place now holds a value of the type, which is dropped if it is refused.
            unsafe {
                let checked = storage.check_loops(entity, [(info, place)].into_iter());
                checked.inspect_err(|_| info.values.destroy(place, 1))?;
            }
            let archetype = storage.chunk(at.chunk()).archetype;
            // SAFETY: the entity has the type already, and the arena never drops the new value.
            unsafe { storage.change(at, archetype, [(info, place)].into_iter()) };
            Ok(())
        })
    }

    /// [`is_enabled`](Self::is_enabled) for a type that is chosen at run time.
    pub fn is_enabled_by_type(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Result<bool, Error> {
        self.wait_for_value(entity, component.0, Mode::Read)
            .map(|(column, row)| column.is_enabled(row))
    }

    /// [`set_enabled`](Self::set_enabled) for a type that is chosen at run time.
    pub fn set_enabled_by_type(
        &mut self,
        entity: Entity,
        component: ComponentType,
        enabled: bool,
    ) -> Result<(), Error> {
        self.switch(entity, component.0, enabled)
    }

    #[expect(unsafe_code, reason = "reads and replaces values in raw columns")]
    fn elements(
        &self,
        entity: Entity,
        component: ComponentType,
        range: Range<usize>,
    ) -> Result<(usize, Vec<Value>), Error> {
        let (column, row) = self.wait_for_value(entity, component.0, Mode::Read)?;
        if !component.is_buffer() {
            return Err(Error::Refused { reason: format!("`{component}` is not a buffer") });
        }
        // SAFETY: `wait_for_value` found a value of the type, which is a buffer, and has waited for
        // its writers.
        let elements = unsafe { column.info.values.elements(column.at(row), range) };
        elements.map_err(|error| Error::Opaque { component, reason: error.to_string() })
    }
}
