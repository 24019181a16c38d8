//! A component type of every kind, and a table through which a test can pick one at run time.

use std::sync::LazyLock;

use dotwork_ecs::*;

use super::ledger::Token;
use super::relations::{Follows, HeldBy, Likes, Needs, Obeys, Precedes, TiedTo};

/// What a component of any type holds. A type leaves out what it has no room for.
#[derive(dotwork_describe::Describe, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub number: u32,
    pub links: Vec<Entity>,
}

impl Value {
    pub fn first_link(&self) -> Entity {
        self.links.first().copied().unwrap_or_default()
    }
}

/// On every entity that is not a remnant. It shows which entity an instance is a copy of.
#[derive(Component, Clone, Copy, Default)]
pub struct Origin {
    /// As a number, which instantiating does not rewrite.
    pub source: u64,
    pub owner: Entity,
}

#[derive(Component, Clone, Copy, Default)]
pub struct Plain(pub u32);
#[derive(Component, Clone, Copy, Default)]
pub struct Tag;
#[derive(Component, Clone, Default)]
pub struct Managed(Token);
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Team(pub u32);
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Banner(Token, Entity);
#[derive(Component, Clone, Default)]
struct Zone(Token, Entity);
#[derive(BufferElement, Clone)]
#[buffer(inline = 2, enableable)]
pub struct Stock(Token, Entity);
#[derive(Component, Clone, Copy, Default)]
#[component(enableable)]
pub struct Switch(pub u32);
#[derive(Component, Default)]
#[component(enableable)]
struct Flag;
#[derive(Component, Clone, Copy, Default)]
#[component(chunk_rows = 3)]
pub struct Small(u32, Entity);
#[derive(Component, Clone, Copy, Default)]
#[component(chunk_rows = 16)]
#[repr(align(128))]
struct Aligned(u32);
#[derive(Component, Clone, Default)]
struct Links(Vec<Option<Entity>>);
#[derive(Component, Clone, Copy, Default)]
#[component(cleanup)]
struct CleanPlain(u32, Entity);
#[derive(Component, Default)]
#[component(cleanup, enableable)]
struct CleanTag;
#[derive(Component, Clone, Default)]
#[component(cleanup, chunk_rows = 16)]
pub struct CleanManaged(Token);
#[derive(BufferElement, Clone)]
#[buffer(inline = 0, cleanup)]
struct CleanItem(Token, Entity);
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared, cleanup)]
struct CleanShared(Token);
#[derive(Component, Clone, Default)]
#[component(cleanup)]
struct CleanZone(Token, Entity);
#[derive(Component, Clone, Copy, Default)]
#[component(split)]
pub struct Fields(u8, Entity, Halves);
#[derive(Component, Clone, Copy, Default)]
#[component(split, enableable, chunk_rows = 16)]
struct SwitchFields(u8, Entity, Halves);
#[derive(Component, Clone, Copy, Default)]
#[component(split, cleanup)]
struct CleanFields(u8, Entity, Halves);
#[derive(dotwork_describe::Describe, Split, Clone, Copy, Default)]
struct Halves(u16, u8);
#[derive(Component, Clone, Copy, Default)]
#[component(tracked, enableable)]
pub struct Tracked(u32, Entity);
#[derive(Component, Clone, Default)]
#[component(tracked, cleanup, chunk_rows = 16)]
pub struct CleanTracked(Token);
#[derive(Component, Clone, Copy, Default)]
#[component(require(Managed, Fields, Follows, Tracked))]
struct Armed(u32);
#[derive(Component, Clone, Copy, Default)]
#[component(require(Armed, Team))]
struct Crewed(u32);
// These own heap memory, so that a sanitizer sees what becomes of them.
#[derive(Component, Clone, Default)]
pub struct Text(pub String);
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Title(String);
#[derive(Component, Clone, Default)]
#[component(chunk_rows = 8)]
#[repr(align(4096))]
struct Page(String);

pub trait Sample: Component + Default {
    fn make(value: &Value) -> Self;
    fn read(&self) -> Value;
    fn tokens(value: &Value) -> usize;

    fn get(world: &World, entity: Entity) -> Result<Value, Error> {
        world.get(entity).map(Self::read)
    }
}

macro_rules! samples {
    ($($($type:ty),+ => |$value:pat_param| $make:expr, |$own:pat_param| $read:expr, $tokens:expr;)*) => {$($(
        impl Sample for $type {
            fn make($value: &Value) -> Self {
                $make
            }

            fn read(&self) -> Value {
                let $own = self;
                let (number, links) = $read;
                Value { number, links }
            }

            fn tokens(value: &Value) -> usize {
                let count: fn(usize) -> usize = $tokens;
                count(value.links.len())
            }
        }
    )+)*};
}

pub(super) use samples;

samples! {
    Tag, Flag, CleanTag, Prefab, Disabled, OmitLinkedGroup => |_| Self, |_| (0, vec![]), |_| 0;
    Plain, Team, Switch, Aligned, Armed, Crewed => |value| Self(value.number), |own| (own.0, vec![]), |_| 0;
    Small, CleanPlain, Tracked =>
        |value| Self(value.number, value.first_link()), |own| (own.0, vec![own.1]), |_| 0;
    Managed, CleanManaged, CleanShared, CleanTracked =>
        |value| Self(Token::new(value.number)), |own| (own.0.number(), vec![]), |_| 1;
    Banner, Zone, CleanZone =>
        |value| Self(Token::new(value.number), value.first_link()),
        |own| (own.0.number(), vec![own.1]),
        |_| 1;
    Text, Title, Page =>
        |value| Self(if value.number == 0 { String::new() } else { value.number.to_string() }),
        |own| (own.0.parse().unwrap_or(0), vec![]),
        |_| 0;
    Links =>
        |value| Self(value.links.iter().flat_map(|&link| [None, Some(link)]).collect()),
        |own| (0, own.0.iter().flatten().copied().collect()),
        |_| 0;
    LinkedGroup =>
        |value| value.links.iter().copied().map(Linked).collect(),
        |own| (0, own.iter().map(|member| member.0).collect()),
        |_| 0;
    Buffer<Stock> =>
        |value| value.links.iter().map(|&link| Stock(Token::new(value.number), link)).collect(),
        |own| (own.last().map_or(0, |item| item.0.number()), own.iter().map(|item| item.1).collect()),
        |links| links;
    Buffer<CleanItem> =>
        |value| value.links.iter().map(|&link| CleanItem(Token::new(value.number), link)).collect(),
        |own| (own.last().map_or(0, |item| item.0.number()), own.iter().map(|item| item.1).collect()),
        |links| links;
}

/// These keep each part of the number in another column.
macro_rules! split_samples {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn make(value: &Value) -> Self {
                let halves = Halves((value.number >> 8) as u16, (value.number >> 24) as u8);
                Self(value.number as u8, value.first_link(), halves)
            }

            fn read(&self) -> Value {
                let Self(low, link, Halves(middle, high)) = *self;
                let number = u32::from(low) | u32::from(middle) << 8 | u32::from(high) << 24;
                Value { number, links: vec![link] }
            }

            fn tokens(_: &Value) -> usize {
                0
            }

            fn get(world: &World, entity: Entity) -> Result<Value, Error> {
                world.get_copy::<Self>(entity).map(|own| own.read())
            }
        }
    )*};
}

split_samples!(Fields, SwitchFields, CleanFields);

impl<T: Sample + Clone> Sample for PerChunk<T> {
    fn make(value: &Value) -> Self {
        Self(T::make(value))
    }

    fn read(&self) -> Value {
        self.0.read()
    }

    fn tokens(value: &Value) -> usize {
        T::tokens(value)
    }
}

/// The typed calls of a world, for one component type.
pub struct Kind {
    pub of: ComponentType,
    /// What the type keeps of a value.
    pub kept: fn(&Value) -> Value,
    pub default: fn() -> Value,
    pub tokens: fn(&Value) -> usize,
    pub get: fn(&World, Entity) -> Result<(Value, bool), Error>,
    pub set: fn(&mut World, Entity, &Value) -> Result<(), Error>,
    pub spawn_batch: fn(&mut World, &[Value]) -> Vec<Entity>,
    pub add: fn(&mut World, Entity, &Value) -> Result<bool, Error>,
    pub add_all: fn(&mut World, Targets, &Value) -> Result<(), Error>,
    pub remove: fn(&mut World, Entity) -> bool,
    pub remove_all: fn(&mut World, Targets) -> Result<(), Error>,
    pub set_enabled: fn(&mut World, Entity, bool) -> Result<(), Error>,
    pub set_enabled_all: fn(&mut World, Targets, bool) -> Result<(), Error>,
    pub record: Commanded,
}

/// The same as commands.
pub struct Commanded {
    pub spawn: fn(&mut CommandWriter, &Value) -> Entity,
    pub set: fn(&mut CommandWriter, Entity, &Value),
    pub add: fn(&mut CommandWriter, Entity, &Value),
    pub add_all: fn(&mut CommandWriter, Targets, &Value),
    pub remove: fn(&mut CommandWriter, Entity),
    pub set_enabled: fn(&mut CommandWriter, Entity, bool),
}

fn kind<T: Sample>() -> Kind {
    Kind {
        of: ComponentType::of::<T>(),
        kept: |value| T::make(value).read(),
        default: || T::default().read(),
        tokens: T::tokens,
        get: |world, entity| Ok((T::get(world, entity)?, world.is_enabled::<T>(entity)?)),
        set: |world, entity, value| world.set(entity, T::make(value)),
        spawn_batch: |world, values| {
            world.spawn_batch(values.iter().map(|value| (Origin::default(), T::make(value))))
        },
        add: |world, entity, value| world.add(entity, T::make(value)),
        add_all: |world, targets, value| world.add_all(targets, T::make(value)),
        remove: World::remove::<T>,
        remove_all: |world, targets| world.remove_all::<T>(targets),
        set_enabled: World::set_enabled::<T>,
        set_enabled_all: |world, targets, enabled| world.set_enabled_all::<T>(targets, enabled),
        record: Commanded {
            spawn: |commands, value| commands.spawn((Origin::default(), T::make(value))),
            set: |commands, entity, value| commands.set(entity, T::make(value)),
            add: |commands, entity, value| commands.add(entity, T::make(value)),
            add_all: |commands, targets, value| commands.add_all(targets, T::make(value)),
            remove: CommandWriter::remove::<T>,
            set_enabled: CommandWriter::set_enabled::<T>,
        },
    }
}

pub static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    macro_rules! kinds {
        ($($type:ty),*) => { vec![$(kind::<$type>()),*] };
    }
    kinds! {
        Plain, Tag, Managed, Team, Banner, PerChunk<Zone>, Buffer<Stock>, Switch, Flag, Small,
        Aligned, Links, CleanPlain, CleanTag, CleanManaged, Buffer<CleanItem>, CleanShared,
        PerChunk<CleanZone>, Prefab, Disabled, LinkedGroup, OmitLinkedGroup, Text, Title, Page,
        PerChunk<Text>, Fields, SwitchFields, CleanFields, Follows, Obeys, TiedTo, HeldBy,
        Buffer<Likes>, Buffer<Precedes>, Buffer<Needs>, Tracked, CleanTracked, Armed, Crewed
    }
});

/// What a type requires, directly or through others.
pub fn required_by(component: ComponentType) -> Vec<ComponentType> {
    let of_armed = ComponentType::list::<(Managed, Fields, Follows, Tracked)>;
    match component {
        _ if component == ComponentType::of::<Armed>() => of_armed(),
        _ if component == ComponentType::of::<Crewed>() => {
            [of_armed(), ComponentType::list::<(Armed, Team)>()].concat()
        }
        _ => Vec::new(),
    }
}

pub fn kind_of(component: ComponentType) -> &'static Kind {
    KINDS.iter().find(|kind| kind.of == component).expect("the table has every type in use")
}
