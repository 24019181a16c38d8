//! The small values that commands carry. Each can describe itself, so that an image can hold it.

use std::marker::PhantomData;

use dotwork_describe::{Encoder, Entity};

use super::command::Payload;
use super::contents::{CommandKind, CustomOperand, Operands, Scope};
use super::custom::EntityCommand;
use crate::bundle::{Bundle, types_of};
use crate::component::{Buffer, BufferElement, ComponentType, EntityMapper, info_of};
use crate::error::Error;
use crate::query::{DetachedQuery, PreparedQuery};

macro_rules! operands {
    ($($(#[$doc:meta])* $name:ident[$($generics:tt)*][$($args:tt)*]($type:ty) {
        describe: |$value:pat_param, $out:pat_param| $describe:expr
        $(, map: |$mapped:ident, $map:ident| $remap:expr)?
    })*) => {$(
        $(#[$doc])*
        pub(crate) struct $name<$($args)*>(pub $type);

        impl<$($generics)*> Payload for $name<$($args)*> {
            fn duplicate(&self) -> Result<Self, Error> {
                Ok(Self(Clone::clone(&self.0)))
            }

            $(fn map_entities(&mut self, $map: &mut EntityMapper<'_>) {
                let $mapped = &mut self.0;
                $remap
            })?

            fn describe(&self, $out: &mut Operands) {
                let $value = &self.0;
                $describe
            }
        }
    )*};
}

operands! {
    /// For a command that needs only its target.
    Nothing[][](()) { describe: |_, _| {} }
    /// The types of a bundle.
    TypesOf[B: Bundle][B](PhantomData<B>) { describe: |_, out| out.types.extend(types_of::<B>()) }
    TypeList[][](Vec<ComponentType>) {
        describe: |types, out| out.types.extend(types.iter().map(|of| of.0))
    }
    IsEnabled[][](bool) { describe: |is_on, out| out.kind = Some(CommandKind::SetEnabled(*is_on)) }
    IsActive[][](bool) { describe: |is_on, out| out.kind = Some(CommandKind::SetActive(*is_on)) }
    /// The entity to copy.
    Original[][](Entity) {
        describe: |source, out| out.kind = Some(CommandKind::Instantiate(*source)),
        map: |source, map| *source = map(*source)
    }
    /// One element for a buffer.
    Element[T: BufferElement + Clone][T](T) {
        describe: |element, out| {
            let mut buffer = Encoder::new();
            buffer.list(&[std::slice::from_ref(element)]);
            out.values.push((info_of::<Buffer<T>>(), buffer));
        },
        map: |element, map| element.map_entities(map)
    }
    /// The query that picks members of a group.
    Mask[][](PreparedQuery) {
        describe: |mask, out| out.scope = Scope::Members(DetachedQuery::of(mask))
    }
    /// For a command on the members of a group that have its type.
    Holders[][](()) { describe: |_, out| out.scope = Scope::Holders }
    /// A command of the user's.
    Custom[C: EntityCommand][C](C) {
        describe: |command, out| {
            let mut value = Encoder::new();
            command.encode(&mut value);
            out.kind = C::IS_SAVED.then_some(CommandKind::Custom);
            out.custom = Some(CustomOperand { path: std::any::type_name::<C>(), shape: C::shape, value });
        },
        map: |command, map| command.map_entities(map)
    }
}
