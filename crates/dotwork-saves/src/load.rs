//! Replacing a world's state with that of a save, whole or not at all.

use std::panic::{self, AssertUnwindSafe};

use dotwork_assets::migration::Migrator;
use dotwork_assets::{ComponentTypes, Format1Upgrade, Migrations};
use dotwork_ecs::World;
use dotwork_jobs::panic_message;

use crate::error::{Result, SaveErrorKind, import_error, refused};
use crate::migrate::migrate;
use crate::post_load;
use crate::records::Contents;

/// Returns a line for each thing that was dropped.
pub(crate) fn load(
    mut contents: Contents,
    world: &mut World,
    types: &ComponentTypes,
    migrations: Migrations,
) -> Result<Vec<String>> {
    let migrator = Migrator::new(types, migrations)?;
    post_load::references(&mut contents.image).for_each(|blob| migrator.note_stored_blob(blob));
    migrator.with_blobs(|| migrate_and_import(contents, world, types, &migrator))?;
    Ok(migrator.dropped())
}

fn migrate_and_import(
    mut contents: Contents,
    world: &mut World,
    types: &ComponentTypes,
    migrator: &Migrator,
) -> Result<()> {
    let mut types = migrate(&mut contents, world, types, migrator)?;
    let Contents { mut image, format, .. } = contents;
    let upgrades = || Format1Upgrade::all().filter(|_| format == 1);
    upgrades().for_each(|upgrade| (upgrade.commands)(&mut image, &mut types));
    dotwork_transform::accept_hierarchy_commands(world);
    post_load::import(&mut image, world, &types)?;

    let import = |world: &mut World| {
        let pending = world.begin_import(&image, &types).map_err(import_error)?;
        upgrades().for_each(|upgrade| (upgrade.world)(world));
        Ok(pending)
    };
    if !migrator.has_steps() {
        return import(world).map(|pending| pending.finish(world));
    }
    // A panic in the import is caught too. An old value's destructor could panic once the value has
    // been replaced, and leave a world that the steps have not seen.
    let before = world.snapshot().map_err(refused)?;
    let run = AssertUnwindSafe(|| {
        let pending = import(world)?;
        Ok(migrator.run_steps(world).map(|()| pending).map_err(SaveErrorKind::from))
    });
    let panicked = |payload: Box<_>| {
        Ok(Err(SaveErrorKind::Migration(format!("it panicked: {}", panic_message(&*payload)))))
    };
    let outcome: Result<_> = panic::catch_unwind(run).unwrap_or_else(panicked);
    outcome?.map(|pending| pending.finish(world)).map_err(|mut failure| {
        if let (Err(error), SaveErrorKind::Migration(why)) = (world.restore(&before), &mut failure)
        {
            *why += &format!("\nThe load could not be undone: {error}");
        }
        failure
    })
}
