//! Catching up with what is spawned or moved after the group `Transforms` has run, before it is drawn.

use dotwork_ecs::{AnyOf, Cache, Changed, OrderChanged, PreparedQuery, Result, World};

use crate::links::list_children;
use crate::propagate::{place_children, place_roots};
use crate::{LocalToWorld, LocalTransform, Parent, PostTransform};

type Stale = (
    AnyOf<(LocalTransform, LocalToWorld, PostTransform, Parent)>,
    Changed<(LocalTransform, PostTransform, Parent)>,
    OrderChanged,
);

/// Runs after the simulation's last commands, so that the presentation starts from fresh matrices.
pub(crate) fn place_after_simulation(
    world: &mut World,
    mut stale: Cache<Option<PreparedQuery>>,
) -> Result {
    catch_up(world, &mut stale)
}

/// Runs after the presentation's last commands, so that the frame is drawn with fresh matrices.
pub(crate) fn place_after_presentation(
    world: &mut World,
    mut stale: Cache<Option<PreparedQuery>>,
) -> Result {
    catch_up(world, &mut stale)
}

/// Runs the library's systems of the group `Transforms` again, if anything that they read has changed.
/// Systems that a game has put in the group still run once a frame.
fn catch_up(world: &mut World, stale: &mut Option<PreparedQuery>) -> Result {
    let placed_at = match world.system_info(place_roots) {
        Ok(last) if last.is_running => last.last_run,
        _ => return Ok(()),
    };
    let mut stale = world.query_prepared(stale.get_or_insert_with(|| world.select::<Stale>()))?;
    stale.changed_since(placed_at);
    if stale.is_empty() {
        return Ok(());
    }
    world.update_system(list_children)?;
    world.update_system(place_roots)?;
    Ok(world.update_system(place_children)?)
}
