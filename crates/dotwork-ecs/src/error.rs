//! The errors of the ECS, and their messages.

use std::fmt;

use dotwork_describe::Entity;

use crate::component::{ComponentType, Info, MAX_SHARED, is_placeholder};

/// The result of a system, a hook or `main`. With `?` it takes any error.
pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// A refused operation. Nothing was changed.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they hold")]
pub enum Error {
    /// The handle is null, or its entity was destroyed.
    NoSuchEntity { entity: Entity, component: Option<ComponentType> },
    /// The handle came from a command buffer and stands for an entity that does not exist yet.
    Placeholder { entity: Entity },
    /// The entity lacks the component.
    Missing { entity: Entity, component: ComponentType },
    /// The entity exists, but the query or lookup does not cover it.
    NotMatched { entity: Entity },
    /// The component has no enabled bit.
    NotEnableable { component: ComponentType },
    /// A component was added without a value, and has no default.
    NoDefault { component: ComponentType },
    /// A copy was needed of a component that is not `Clone`.
    NotClone { entity: Option<Entity>, component: ComponentType },
    /// One bundle gives two values for a component.
    Repeated { component: ComponentType },
    /// An archetype would have more than 16 shared types.
    TooManyShared { component: ComponentType },
    /// The world cannot take this many more entities.
    #[non_exhaustive]
    NoRoom { entities: usize, reason: &'static str },
    /// A new archetype would take a cleanup component away.
    CleanupLost { entity: Entity, component: ComponentType },
    /// The entity was destroyed, and only its cleanup components are left.
    Remnant { entity: Entity },
    /// A linked group is empty, or does not start with its owner.
    GroupOwner { owner: Entity },
    /// A linked group lists an entity that was destroyed.
    GroupMemberGone { owner: Entity, member: Entity },
    /// A query that destroys a group's owner misses one of its members.
    GroupMemberMissed { owner: Entity, member: Entity },
    /// A link of an acyclic relationship would make its source its own ancestor.
    Loop { source: Entity, target: Entity, component: ComponentType },
    /// Singleton access found nothing.
    NoSingleton { query: String },
    /// Singleton access found more than one entity.
    SeveralSingletons { query: String, first: Entity, second: Entity },
    /// A singleton was to be created, but an entity has the type already.
    SingletonExists { entity: Entity, component: ComponentType },
    /// An enableable type was used as a singleton.
    EnableableSingleton { component: ComponentType },
    /// A query's description or filter makes no sense.
    #[non_exhaustive]
    InvalidQuery { component: ComponentType, reason: String },
    /// The query was built for another world.
    WrongWorld { query: String },
    /// An array to scatter has another length than the query has entities.
    WrongLength { component: ComponentType, values: usize, entities: usize },
    /// A buffer was viewed as elements of another size or a stricter alignment.
    Reinterpret { from: &'static str, to: &'static str },
    /// A value has a field that its description cannot see into.
    #[non_exhaustive]
    Opaque { component: ComponentType, reason: String },
    /// A described value does not fit its component.
    #[non_exhaustive]
    BadValue { entity: Entity, component: ComponentType, reason: String },
    /// A resource is missing, in use, or belongs to another thread.
    #[non_exhaustive]
    Resource { name: &'static str, reason: &'static str },
    /// A system cannot be added, found, ordered or created.
    #[non_exhaustive]
    System { name: String, reason: String },
    /// A command buffer that is for one playback was played again.
    PlayedTwice,
    /// A resource, a system's state or a command cannot be copied, hashed or saved.
    #[non_exhaustive]
    Capture { what: String, reason: String },
    /// A snapshot cannot be taken or restored now, or in this world.
    Snapshot { reason: String },
    /// A saved state is damaged, or is not of this program.
    #[non_exhaustive]
    Image { reason: String },
    /// [`World::check_determinism`](crate::World::check_determinism) got two results.
    #[non_exhaustive]
    Diverged { system: &'static str, reason: String },
    /// A layer on top, such as the code of an [`EntityCommand`](crate::EntityCommand), refused.
    Refused { reason: String },
    /// A component was to be copied or moved, but has a field whose handles cannot be rewritten.
    #[non_exhaustive]
    HiddenEntity { component: ComponentType, field: String },
}

impl Error {
    pub(crate) fn capture(what: impl fmt::Display, reason: impl fmt::Display) -> Self {
        Self::Capture { what: what.to_string(), reason: reason.to_string() }
    }

    pub(crate) fn snapshot(reason: impl fmt::Display) -> Self {
        Self::Snapshot { reason: reason.to_string() }
    }

    /// The error for a handle that names no entity.
    #[cold]
    pub(crate) fn gone(entity: Entity, component: Option<ComponentType>) -> Self {
        if is_placeholder(entity) {
            Self::Placeholder { entity }
        } else {
            Self::NoSuchEntity { entity, component }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchEntity { entity, component } => {
                if let Some(component) = component {
                    write!(f, "cannot reach `{component}`: ")?;
                }
                match entity.is_null() {
                    true => write!(f, "the entity handle is null"),
                    false => write!(f, "entity {entity} was destroyed, or is from another world"),
                }
            }
            Self::Placeholder { entity } => write!(
                f,
                "{entity} is a placeholder, which only later commands of its own buffer can use; \
                 after playback, `CommandBuffer::resolve` gives the real entity"
            ),
            Self::Loop { source, target, component } => write!(
                f,
                "a `{component}` from entity {source} to entity {target} would make {source} its own \
                 ancestor\nhelp: first remove a link in between, or make both changes in \
                 `World::defer_links`"
            ),
            Self::Missing { entity, component } => {
                write!(f, "entity {entity} has no `{component}`; add it first, or use `try_get`")
            }
            Self::HiddenEntity { component, field } => write!(
                f,
                "cannot copy or move `{component}`: the field `{field}` holds an `Entity` inside a \
                 type with no description, so the handle could not be rewritten\n\
                 help: derive `Describe` for that type; or, to leave its handles as they are, mark \
                 the field `#[describe(no_entities)]`"
            ),
            Self::NotMatched { entity } => write!(f, "entity {entity} does not match the query"),
            Self::NotEnableable { component } => {
                write!(f, "`{component}` has no enabled bit; give its derive `enableable`")
            }
            Self::NoDefault { component } => {
                write!(f, "`{component}` has no default; give a value, or implement `Default`")
            }
            Self::NotClone { entity, component } => {
                write!(f, "cannot copy `{component}`")?;
                if let Some(entity) = entity {
                    write!(f, " of entity {entity}")?;
                }
                write!(f, "; implement `Clone` for it")?;
                match component.name().contains('<') && !component.is_buffer() {
                    true => write!(f, ", and write the bounds that this needs on the type itself"),
                    false => Ok(()),
                }
            }
            Self::Repeated { component } => write!(f, "a bundle has two values for `{component}`"),
            Self::TooManyShared { component } => write!(
                f,
                "an entity can have {MAX_SHARED} shared components, and `{component}` is one more"
            ),
            Self::NoRoom { entities: 1, reason } => write!(f, "cannot create an entity: {reason}"),
            Self::NoRoom { entities, reason } => {
                write!(f, "cannot create {entities} entities: {reason}")
            }
            Self::CleanupLost { entity, component } => write!(
                f,
                "entity {entity} would lose the cleanup component `{component}`; remove it first"
            ),
            Self::Remnant { entity } => {
                write!(f, "entity {entity} was destroyed: only its cleanup components remain")
            }
            Self::GroupOwner { owner } => {
                write!(f, "the linked group of entity {owner} must start with {owner} itself")
            }
            Self::GroupMemberGone { owner, member } => write!(
                f,
                "the linked group of entity {owner} lists {member}, which was destroyed; \
                 take it out of the group"
            ),
            Self::GroupMemberMissed { owner, member } => write!(
                f,
                "the query would destroy entity {owner} but not {member} of its linked group; \
                 widen the query, or pass a list of entities"
            ),
            Self::NoSingleton { query } => write!(f, "no entity matches the singleton {query}"),
            Self::SeveralSingletons { query, first, second } => {
                write!(f, "both {first} and {second} match the singleton {query}")
            }
            Self::SingletonExists { entity, component } => {
                write!(f, "cannot create the singleton `{component}`: entity {entity} has one")
            }
            Self::EnableableSingleton { component } => {
                write!(f, "`{component}` is enableable, so it cannot be a singleton")
            }
            Self::InvalidQuery { component, reason } => {
                write!(f, "invalid query: `{component}` {reason}")
            }
            Self::WrongWorld { query } => {
                write!(f, "the query {query} was built for another world; build one for this world")
            }
            Self::WrongLength { component, values, entities } => {
                write!(f, "cannot scatter {values} values of `{component}` to {entities} entities")
            }
            Self::Reinterpret { from, to } => {
                write!(f, "cannot view a buffer of `{from}` as `{to}`: size or alignment differs")
            }
            Self::Opaque { component, reason } => write!(f, "cannot read `{component}`: {reason}"),
            Self::BadValue { entity, component, reason } => {
                write!(f, "cannot set `{component}` of entity {entity}: {reason}")
            }
            Self::Resource { name, reason } => write!(f, "the resource `{name}` {reason}"),
            Self::System { name, reason } => write!(f, "the system `{name}` {reason}"),
            Self::Capture { what, reason } => write!(f, "cannot capture {what}: {reason}"),
            Self::Image { reason } => write!(f, "cannot load the image: {reason}"),
            Self::Diverged { system, reason } => write!(
                f,
                "the system `{system}` {reason}\n\
                 help: look for state in a static, a lock, a `Cache` or a left-out resource, and \
                 for results that depend on a clock or on the order of threads"
            ),
            Self::Refused { reason } | Self::Snapshot { reason } => f.write_str(reason),
            Self::PlayedTwice => write!(
                f,
                "the command buffer was played already; clear it, or make it with \
                 `CommandBuffer::replayable`"
            ),
        }
    }
}

/// As `Display`, because that is what people see after an `unwrap`, or when `main` returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Any error. It prints its message even through `Debug`, so `main` can return it.
pub struct Failure(Box<dyn std::error::Error + Send + Sync>);

impl Failure {
    /// A failure that is only a message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }

    /// The error inside, such as to downcast it.
    pub fn error(&self) -> &(dyn std::error::Error + Send + Sync + 'static) {
        &*self.0
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Info {
    /// Checks that every handle in a value can be rewritten, as a copy or a move needs.
    pub(crate) fn check_remappable(&'static self) -> Result<(), Error> {
        match self.values.hidden_entity_field() {
            Some(field) => {
                Err(Error::HiddenEntity { component: self.public(), field: field.into() })
            }
            None => Ok(()),
        }
    }
}
