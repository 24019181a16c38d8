//! Making a live scene of one that was loaded in the ordinary way.
//!
//! Baking the same bytes gives the same entities in the same order. So a load keeps only the
//! scene's text and the handles in that order, and a later session lines up with them.

use std::collections::HashMap;
use std::path::PathBuf;

use dotwork_ecs::{Entity, Failure, World};

use super::LiveBake;
use super::mirror::Mirror;
use crate::{AuthoringScene, BakeError, BakeSession, Baking, Problem, SceneSource, SourceFile};

/// What is kept of a load.
pub(crate) struct Loaded {
    baking: Baking,
    source: SceneSource,
    /// The source with its scene and prefab files as they were.
    as_read: SceneSource,
    files: Vec<SourceFile>,
    handles: Vec<Entity>,
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) warnings: Vec<Problem>,
}

impl Loaded {
    pub(crate) fn load(
        baking: &Baking,
        source: &SceneSource,
        world: &mut World,
    ) -> Result<Self, BakeError> {
        let (mut baked, prefabs) = baking.bake_with_prefabs(source)?;
        prefabs.provide(baking, source, world)?;
        let moved = world.move_from(&mut baked.world);
        baked
            .order
            .iter_mut()
            .for_each(|entity| *entity = moved.get(*entity).unwrap_or(Entity::NULL));
        Ok(Self {
            baking: baking.clone(),
            source: source.clone(),
            as_read: source.with_texts(baked.texts),
            files: baked.files,
            handles: baked.order,
            inputs: baked.inputs,
            warnings: baked.warnings,
        })
    }
}

impl LiveBake {
    pub(crate) fn attach(loaded: &Loaded) -> Result<Self, Failure> {
        if let Some(file) = loaded.files.iter().find(|file| !file.is_current(&loaded.as_read)) {
            return Err(Failure::new(format_args!(
                "`{}` has changed since it was loaded\nhelp: start the program again",
                file.path.display()
            )));
        }
        let scene = loaded.baking.read(&loaded.as_read)?;
        let (session, mirror) = line_up(&loaded.baking, &scene, &loaded.handles)?;
        let warnings = loaded.warnings.clone();
        Ok(Self::new(&loaded.baking, &loaded.source, scene, session, mirror, warnings))
    }
}

/// Bakes a scene anew, given the running world's handle for each entity that it outputs.
pub(super) fn line_up(
    baking: &Baking,
    scene: &AuthoringScene,
    handles: &[Entity],
) -> Result<(BakeSession, Mirror), BakeError> {
    let mut session = BakeSession::new(baking);
    session.update(scene)?;
    session.changed = Some(Vec::new());
    let entities = session.output_entities()?;
    if entities.len() != handles.len() {
        let message = "baking it again gave other entities; a baker must keep no state";
        return Err(BakeError::Output(Failure::new(message)));
    }
    let mut mirror = Mirror::new(&session, entities.iter().copied()).map_err(BakeError::output)?;
    let handles: HashMap<_, _> = entities.into_iter().zip(handles).collect();
    mirror.connect(|entity| *handles[&entity]);
    Ok((session, mirror))
}
