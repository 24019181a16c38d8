//! What a recorded command does and holds, in a form that can be read without knowing its types.

use dotwork_describe::{Encoder, Entity, Shape, StateHasher};

use super::command::Command;
use crate::component::Info;
use crate::query::DetachedQuery;

/// The [commands](crate::CommandWriter) that an image can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    /// Creates an entity with the values.
    Spawn,
    /// Copies this entity.
    Instantiate(Entity),
    /// Destroys the target.
    Despawn,
    /// Gives it the values.
    Add,
    /// Gives it the default of each of the types that it lacks.
    AddDefault,
    /// Gives it exactly the types.
    SetArchetype,
    /// Takes the types from it.
    Remove,
    /// Replaces the values.
    Set,
    /// Switches the types on or off.
    SetEnabled(bool),
    /// Shows or hides it with its linked group.
    SetActive(bool),
    /// Appends the elements of the values, which are buffers.
    Append,
    /// Applies its one value, which is an [`EntityCommand`](crate::EntityCommand) under its `NAME`.
    Custom,
}

/// The contents of a command, as its payload describes them.
#[derive(Default)]
pub(crate) struct Operands {
    /// The kind of the command, if the action alone does not decide it.
    pub kind: Option<CommandKind>,
    pub scope: Scope,
    pub types: Vec<&'static Info>,
    pub values: Vec<(&'static Info, Encoder)>,
    pub custom: Option<CustomOperand>,
}

/// An [`EntityCommand`](crate::EntityCommand).
pub(crate) struct CustomOperand {
    pub path: &'static str,
    pub shape: fn() -> Shape,
    pub value: Encoder,
}

/// The entities that a command changes. It is an image's `Reach`, with the program's own types.
#[derive(Clone, Default)]
pub(crate) enum Scope {
    #[default]
    Target,
    List(Vec<Entity>),
    Query(DetachedQuery),
    Members(DetachedQuery),
    Holders,
}

impl Operands {
    pub fn of(command: &Command) -> Self {
        let mut operands = Self::default();
        command.describe(&mut operands);
        operands
    }

    pub fn hash(self, hasher: &mut StateHasher) {
        match self.kind {
            Some(CommandKind::Instantiate(source)) => hasher.value(&source),
            Some(CommandKind::SetEnabled(is_on) | CommandKind::SetActive(is_on)) => {
                hasher.value(&is_on)
            }
            _ => {}
        }
        self.types.iter().for_each(|info| hasher.write(info.name().as_bytes()));
        if let Scope::List(list) = &self.scope {
            hasher.values(list);
        }
        let custom = self.custom.map(|custom| custom.value);
        let values = self.values.into_iter().map(|value| value.1).chain(custom);
        values.filter_map(|value| value.finish().ok()).for_each(|bytes| hasher.write(&bytes));
    }
}
