//! Systems and observers that write down what they hear, and the model's own record of it.

use dotwork_describe::Describe;
use dotwork_ecs::*;

use super::kinds::*;
use super::ledger::Token;
use super::relations::{Follows, HeldBy, Obeys};

#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Add,
    Set,
    Remove,
    Destroy,
    /// The filters of those names passed the entity.
    Added,
    Changed,
    /// An [`Order`] has reached the entity.
    Order,
    /// The events that each frame's reader gets. Their order is exact, so they name no entity.
    Sent,
    /// The same for an observer.
    SentToObserver,
}

/// One thing that a reader heard. `kind` is the name of the component's type, if there is one.
#[derive(Describe, Clone, Debug, PartialEq)]
pub struct Record {
    pub topic: Topic,
    pub kind: String,
    pub entity: Entity,
    pub value: Value,
}

impl Record {
    pub fn new(topic: Topic, kind: Option<ComponentType>, entity: Entity, value: Value) -> Self {
        Self { topic, kind: kind.map(|of| of.to_string()).unwrap_or_default(), entity, value }
    }

    /// How many tokens the world keeps until it has been heard.
    pub fn tokens(&self) -> usize {
        let kind = || KINDS.iter().find(|kind| kind.of.to_string() == self.kind).unwrap();
        match self.topic {
            Topic::Remove | Topic::Destroy => (kind().tokens)(&self.value),
            _ => 0,
        }
    }
}

/// What the readers have heard since the last frame step. It is part of the world's state.
#[derive(Describe, Clone, Default)]
pub struct Heard(pub Vec<Record>);

/// It has no token, since a job may make it on another thread.
#[derive(Event, Clone)]
pub struct Ping(pub u32, pub Entity);

/// Its number says what the observer does at each entity that it reaches.
#[derive(Event, Clone)]
#[event(travels = Obeys)]
pub struct Order(pub Token);

pub const STOP: u32 = 0;
pub const DESPAWN: u32 = 1;
pub const REMOVE_MANAGED: u32 = 2;

fn hear<T: Sample + Clone>(added: OnAdd<T>, removed: OnRemove<T>, mut heard: ResMut<Heard>) {
    let record =
        |topic, entity, value| Record::new(topic, Some(ComponentType::of::<T>()), entity, value);
    heard.0.extend(added.iter().map(|&entity| record(Topic::Add, entity, Value::default())));
    heard.0.extend(removed.iter().map(|(entity, old)| record(Topic::Remove, *entity, old.read())));
}

/// For links this would depend on the order within a cascade, which is the world's own choice.
fn hear_more<T: Sample + Clone>(set: OnSet<T>, destroyed: OnDestroy<T>, mut heard: ResMut<Heard>) {
    let record =
        |topic, entity, value| Record::new(topic, Some(ComponentType::of::<T>()), entity, value);
    heard.0.extend(set.iter().map(|&entity| record(Topic::Set, entity, Value::default())));
    heard
        .0
        .extend(destroyed.iter().map(|(entity, old)| record(Topic::Destroy, *entity, old.read())));
}

/// Writes down the entities that pass a filter of the type `T`.
fn filter<T: Component, F: Filter, const IS_ADDED: bool>(
    passed: Query<Entity, (F, IncludePrefabs, IncludeDisabled, IgnoreEnabled)>,
    mut heard: ResMut<Heard>,
) {
    let (topic, of) =
        (if IS_ADDED { Topic::Added } else { Topic::Changed }, ComponentType::of::<T>());
    heard
        .0
        .extend(passed.iter().map(|entity| Record::new(topic, Some(of), entity, Value::default())));
}

/// The types that have a system with each filter, in a world that watches types at all.
pub fn filtered_types() -> [(Topic, Vec<ComponentType>); 2] {
    [
        (
            Topic::Added,
            ComponentType::list::<(Tag, Managed, Team, Fields, Follows, CleanTracked)>(),
        ),
        (Topic::Changed, ComponentType::list::<(Tracked, CleanTracked)>()),
    ]
}

pub fn ping_record(topic: Topic, &Ping(number, link): &Ping) -> Record {
    Record::new(topic, None, Entity::NULL, Value { number, links: vec![link] })
}

fn read_pings(pings: EventReader<Ping>, mut heard: ResMut<Heard>) {
    heard.0.extend(pings.iter().map(|ping| ping_record(Topic::Sent, ping)));
}

fn observe_pings(pings: EventReader<Ping>, mut heard: ResMut<Heard>) {
    heard.0.extend(pings.iter().map(|ping| ping_record(Topic::SentToObserver, ping)));
}

pub fn order_record(target: Entity, origin: Entity, number: u32) -> Record {
    Record::new(Topic::Order, None, target, Value { number, links: vec![origin] })
}

fn obey(orders: On<Order>, mut commands: Commands, mut heard: ResMut<Heard>) {
    for order in &orders {
        let number = order.0.number();
        heard.0.push(order_record(order.target, order.origin, number));
        match number {
            STOP => order.stop(),
            DESPAWN => commands.despawn(order.target),
            REMOVE_MANAGED => commands.remove::<Managed>(order.target),
            _ => {}
        }
    }
}

/// The types that have readers, in a world that watches types at all.
pub fn watched_types() -> Vec<ComponentType> {
    ComponentType::list::<(
        Tag,
        Managed,
        Banner,
        Buffer<Stock>,
        Fields,
        Small,
        CleanManaged,
        Disabled,
        Follows,
        HeldBy,
    )>()
}

/// A world with readers of events. Only if `is_watched` does it have readers of changes too, which
/// take it off its quickest paths.
pub fn new_world(is_watched: bool) -> Result<World> {
    let mut world = World::new();
    world.insert_resource(Heard::default());
    world.add_system(read_pings)?;
    world.add_observer(observe_pings)?;
    world.add_observer(obey)?;
    macro_rules! watch {
        ($($type:ty),*) => {$(
            world.add_observer(hear::<$type>)?;
            world.add_system(hear_more::<$type>)?;
        )*};
    }
    macro_rules! filter {
        ($filter:ident, $is_added:literal: $($type:ty),*) => {
            $(world.add_system(filter::<$type, $filter<$type>, $is_added>)?;)*
        };
    }
    if is_watched {
        filter!(Added, true: Tag, Managed, Team, Fields, Follows, CleanTracked);
        filter!(Changed, false: Tracked, CleanTracked);
        watch!(Tag, Managed, Banner, Buffer<Stock>, Fields, Small, CleanManaged, Disabled);
        world.add_system(hear::<Follows>)?;
        world.add_observer(hear::<HeldBy>)?;
    }
    Ok(world)
}
