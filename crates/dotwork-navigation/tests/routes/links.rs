//! Links, in paths and in fields.

use crate::support::*;

/// A ledge 3 m up, with the ground beside it.
fn ledge() -> World {
    let mut world = world_of(&[[6.0, 0.0, 20.0, 10.0]]);
    world.spawn(floor(AgentSize::PERSON, 3.0, &[[0.0, 0.0, 2.0, 10.0]]));
    world
}

const TOP: Vec3 = Vec3::new(1.0, 3.0, 5.0);
const BOTTOM: Vec3 = Vec3::new(9.0, 0.0, 5.0);

#[test]
fn pth_07_a_link_leads_one_way_or_both_while_it_is_enabled() {
    let mut world = ledge();
    let jump = NavLink::new(vec3(0.0, 3.0, 0.0), vec3(3.0, 0.0, 0.0));
    let link = world.spawn((at(2.5, 0.0, 5.0), jump.one_way()));
    let fields = [BOTTOM, TOP]
        .map(|goal| world.spawn((FlowField::default(), LocalTransform::from_position(goal))));
    let open = |world: &mut World| {
        step(world);
        let by_path = [(TOP, BOTTOM), (BOTTOM, TOP)]
            .map(|(from, to)| path(world, from, to).status() == PathStatus::Complete);
        assert_eq!(
            by_path,
            [(0, TOP), (1, BOTTOM)]
                .map(|(it, from)| sample(world, fields[it], from).unwrap().is_reachable)
        );
        by_path
    };
    assert_eq!(open(&mut world), [true, false]);
    let (down, ends) = (path(&world, TOP, BOTTOM), [vec3(2.0, 3.0, 5.0), ground(6.0, 5.0)]);
    let links: Vec<_> = down.waypoints().iter().map(|waypoint| waypoint.link).collect();
    assert_eq!(
        (positions(&down), links, down.cost()),
        (vec![TOP, ends[0], ends[1], BOTTOM], vec![None, Some(link), None, None], 9.0)
    );
    for from in [TOP, ends[0]] {
        let way = sample(&world, fields[0], from).unwrap();
        assert_eq!(
            (way.corner, way.link.map(|it| (it.entity, it.end))),
            (ends[0], Some((link, ends[1])))
        );
    }

    world.set(link, jump).unwrap();
    assert_eq!(open(&mut world), [true, true]);
    world.set_enabled::<NavLink>(link, false).unwrap();
    assert_eq!(open(&mut world), [false, false]);
    world.set_enabled::<NavLink>(link, true).unwrap();
    world.set(link, jump.with_max_radius(0.4)).unwrap();
    assert_eq!(open(&mut world), [false, false]);
    world.set(link, NavLink::new(jump.start, vec3(1.0, 0.0, 0.0))).unwrap();
    assert_eq!(open(&mut world), [false, false]);
}

#[test]
fn pth_08_a_link_is_taken_when_it_is_cheaper() {
    let mut world =
        world_of(&[[-20.0, 0.0, 0.0, 4.0], [0.0, 0.0, 50.0, 4.0], [50.0, 0.0, 100.0, 4.0]]);
    // It starts behind the walker, where a search that trusted straight distances would never look.
    let link = world.spawn(NavLink::new(ground(-10.0, 2.0), ground(90.0, 2.0)));
    let (from, to, any) = (ground(5.0, 2.0), ground(95.0, 2.0), NavFilter::default());
    let field = world.spawn((FlowField::default(), LocalTransform::from_position(to)));
    let shut = any.excluding(NavAreas::of(3));
    for (cost, filter, total) in
        [(2.0, any, 22.0), (80.0, any, 90.0), (2.0, any.with_cost(3, 10), 40.0), (2.0, shut, 90.0)]
    {
        world
            .set(
                link,
                NavLink::new(ground(-10.0, 2.0), ground(90.0, 2.0)).with_cost(cost).with_area(3),
            )
            .unwrap();
        world.set(field, FlowField::default().with_filter(filter)).unwrap();
        step(&mut world);
        assert_eq!(
            navigation(&world).find_path(&PathRequest::new(from, to).with_filter(filter)).cost(),
            total
        );
        assert_eq!(sample(&world, field, from).unwrap().distance, total);
    }
}
