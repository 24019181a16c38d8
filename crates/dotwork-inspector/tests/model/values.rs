use dotwork_describe::Value;
use dotwork_ecs::*;
use dotwork_inspector::model::*;

use crate::support::*;

#[derive(Component, Clone)]
struct Title(String);

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
struct Waypoint(u32);

#[derive(Component, Clone, Copy, Default)]
struct Extent(u8);

#[derive(Component, Clone)]
struct Peer {
    port: u16,
    address: std::net::Ipv4Addr,
}

#[derive(Component, Clone)]
struct Tags(std::collections::BTreeSet<u8>);

fn everything(world: &mut World) -> Entity {
    let route = (0..5).map(Waypoint).collect::<Buffer<_>>();
    let peer = Peer { port: 80, address: [0; 4].into() };
    let own = (Health { points: 9 }, Stunned, Title("Sir".into()), Grave(2), route, peer);
    world.spawn((own, Team(1), PerChunk(Extent(3)), Tags([1].into())))
}

fn set_only_field<T: Component>(world: &mut World, entity: Entity, field: Value) {
    let mut value = world.value(entity, ComponentType::of::<T>()).unwrap();
    let Value::Struct(record) = &mut value else { panic!("a struct") };
    record.fields[0].1 = field;
    world.set_value(entity, ComponentType::of::<T>(), &value).unwrap();
}

#[test]
fn ins_04_every_kind_of_component_is_shown() {
    let mut world = world();
    let entity = everything(&mut world);
    world.add_system((|_: Query<&Health>| {}).named("heal")).unwrap();
    world.add_system(fall).unwrap();
    let view = EntityView::of(&world, entity).unwrap();
    let brief = |of: ComponentType| {
        let found = view.components.iter().find(|view| view.component == of).unwrap();
        let Contents::Value(value) = &found.contents else {
            return format!("{} {:?}", found.kind, found.contents);
        };
        format!("{} {value} {:?}", found.kind, found.enabled)
    };
    type Shown = (Health, Stunned, Title, Grave, Team, PerChunk<Extent>, Buffer<Waypoint>, Peer);
    let expected = [
        r#"plain {"points": 9} None"#,
        "tag {} Some(true)",
        r#"managed "Sir" None"#,
        "plain 2 None",
        "shared 1 None",
        "chunk 3 None",
        "buffer Buffer { len: 5 }",
        r#"plain {"port": 80, "address": {"$opaque": "Ipv4Addr"}} None"#,
    ];
    assert_eq!(ComponentType::list::<Shown>().into_iter().map(brief).collect::<Vec<_>>(), expected);
    let read_only: Vec<_> = view.components.iter().filter_map(|of| of.read_only.clone()).collect();
    assert_eq!(read_only, ["it holds a `Ipv4Addr`, which has no description"]);
    assert_eq!(view.systems.iter().map(|system| system.1).collect::<Vec<_>>(), ["heal"]);

    let page = world.buffer_values(entity, ComponentType::of::<Buffer<Waypoint>>(), 3..99).unwrap();
    assert_eq!(Value::List(page).to_string(), "[3, 4]");
    assert!(world.buffer_len(entity, ComponentType::of::<Health>()).is_err());
    world.despawn(entity);
    let remnant = EntityView::of(&world, entity).unwrap();
    assert!(remnant.row.is_remnant && remnant.components.len() == 1);
    assert!(EntityView::of(&world, Entity::NULL).is_err());
}

#[test]
fn ins_04_every_described_kind_can_be_set() {
    let mut world = world();
    let (entity, other) = (everything(&mut world), everything(&mut world));
    set_only_field::<Health>(&mut world, entity, Value::U32(4));
    set_only_field::<Title>(&mut world, entity, Value::String("Dame".into()));
    set_only_field::<PerChunk<Extent>>(&mut world, entity, Value::U8(8));
    set_only_field::<Team>(&mut world, entity, Value::U8(7));
    let route = ComponentType::of::<Buffer<Waypoint>>();
    let shorter = Value::List(world.buffer_values(entity, route, 4..5).unwrap());
    world.set_value(entity, route, &shorter).unwrap();
    world.set_enabled_by_type(entity, ComponentType::of::<Stunned>(), false).unwrap();

    assert_eq!(world.get::<Health>(entity).unwrap().points, 4);
    assert_eq!(world.get::<Title>(entity).unwrap().0, "Dame");
    assert_eq!(world.get::<PerChunk<Extent>>(other).unwrap().0.0, 8);
    assert_eq!((world.get(entity), world.get(other)), (Ok(&Team(7)), Ok(&Team(1))));
    assert_eq!(world.get::<Buffer<Waypoint>>(entity).unwrap()[..], [Waypoint(4)]);
    assert_eq!(world.is_enabled::<Stunned>(entity), Ok(false));
    world.check_invariants();
}

#[test]
fn ins_04_a_bad_value_is_refused_by_its_place_and_changes_nothing() {
    let mut world = world();
    let entity = everything(&mut world);
    let [health, peer, tags] = ComponentType::list::<(Health, Peer, Tags)>()[..] else { panic!() };
    let stamps = |world: &World| {
        [health, peer, tags].map(|of| world.chunk_of(entity).unwrap().write_stamp(of))
    };
    let before = stamps(&world);
    let mut refusal = |component, field: &str, new| {
        let mut value = world.value(entity, component).unwrap();
        *value.field_mut(field).unwrap() = new;
        world.set_value(entity, component, &value).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(health, "points", Value::F32(1.0)),
        "cannot set `Health` of entity 0v1: cannot write `points`: expected `u32`"
    );
    assert!(refusal(peer, "port", Value::U16(1)).contains("`address`"));
    assert!(refusal(tags, "0", Value::List(vec![Value::U8(1); 2])).contains("`Tags`"));
    let missing = world.set_value(entity, ComponentType::of::<Height>(), &Value::F32(0.0));
    assert!(matches!(missing, Err(Error::Missing { .. })));
    let no_bit = world.set_enabled_by_type(entity, health, false);
    assert!(matches!(no_bit, Err(Error::NotEnableable { .. })));
    assert_eq!(stamps(&world), before);
}
