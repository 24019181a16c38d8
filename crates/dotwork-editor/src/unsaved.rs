//! Edits that wait in memory, and saving them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use dotwork_app::files::Staged;
use dotwork_ecs::World;

use crate::edit::{Edit, EditError, edited_file};
use crate::live::LiveBake;
use dotwork_bake::Patch;
use dotwork_bake::field::Value;
use dotwork_bake::{AuthoringScene, ObjectId, SceneSource};

/// The edited files, by their real paths.
#[derive(Clone, Default)]
pub(crate) struct Unsaved(BTreeMap<PathBuf, EditedFile>);

#[derive(Clone)]
struct EditedFile {
    /// What the file held before the first edit, and must still hold to be saved.
    original: Arc<[u8]>,
    edited: Arc<[u8]>,
    edits: Vec<(ObjectId, Edit)>,
}

impl Unsaved {
    /// The same source, with the edited contents in place of those on disk.
    pub(crate) fn over(&self, source: &SceneSource) -> SceneSource {
        source.with_contents(self.0.iter().map(|(path, file)| (path.clone(), file.edited.clone())))
    }
}

impl LiveBake {
    /// Changes an object's source text in memory, rebakes, and patches the world.
    ///
    /// An object of a placed prefab or model gets an override. If the scene would no longer read
    /// or bake, nothing changes.
    ///
    /// # Errors
    /// If the edit does not fit the object, the object is read-only, or the scene no longer bakes.
    pub fn edit(
        &mut self,
        world: &mut World,
        object: ObjectId,
        edit: Edit,
    ) -> Result<Patch, EditError> {
        let mut unsaved = self.unsaved.clone();
        let scene = self.read_edited(self.scene(), &mut unsaved, object, edit)?;
        self.adopt(world, scene, unsaved)
    }

    /// The files with edits that are not saved.
    pub fn unsaved(&self) -> impl Iterator<Item = &Path> {
        self.unsaved.0.keys().map(PathBuf::as_path)
    }

    /// Writes the edited files. Each is replaced in one step, and differs only where it was edited.
    ///
    /// If any has changed on disk since it was read, none is written and the edits are kept.
    ///
    /// # Errors
    /// If a file has changed on disk or cannot be written, or the scene has no files.
    pub fn save(&mut self) -> Result<(), EditError> {
        if self.patcher.source().is_in_memory() && !self.unsaved.0.is_empty() {
            let reason = "the scene is compiled into the program or read from a file store, \
                          so there is no file on the disk to save to";
            return Err(EditError::Refused(reason.to_owned()));
        }
        let failure = |path: &Path, error| EditError::Write { path: path.to_owned(), error };
        let mut staged = Staged::default();
        for (path, file) in &self.unsaved.0 {
            staged.add(path, |out| out.write_all(&file.edited)).map_err(|e| failure(path, e))?;
        }
        // This check comes after the slow writes, so that another program has the least time to change a
        // file between it and the rename.
        for (path, file) in &self.unsaved.0 {
            match fs::read(path) {
                Ok(bytes) if bytes == *file.original || bytes == *file.edited => {}
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(failure(path, error));
                }
                _ => return Err(EditError::ChangedOnDisk(path.clone())),
            }
        }
        self.restart_reading();
        if let Err((failed, error)) = staged.commit() {
            // Those before it have been saved.
            self.unsaved.0 = self.unsaved.0.split_off(&failed);
            return Err(failure(&failed, error));
        }
        self.unsaved.0.clear();
        Ok(())
    }

    /// Drops the unsaved edits, and patches the world to what the files hold now.
    ///
    /// # Errors
    /// If the scene cannot be read, or a baker or a baking system fails or panics.
    pub fn revert(&mut self, world: &mut World) -> Result<Patch, EditError> {
        let scene = self.patcher.baking().read(self.patcher.source())?;
        self.adopt(world, scene, Unsaved::default())
    }

    /// Makes the unsaved edits again on what the files hold now, so that they can be saved after
    /// [`EditError::ChangedOnDisk`]. If one no longer fits, nothing changes.
    ///
    /// # Errors
    /// As for [`edit`](Self::edit).
    pub fn reapply(&mut self, world: &mut World) -> Result<Patch, EditError> {
        let (mut scene, mut unsaved) =
            (self.patcher.baking().read(self.patcher.source())?, Unsaved::default());
        for (object, edit) in self.unsaved.0.values().flat_map(|file| &file.edits) {
            scene = self.read_edited(&scene, &mut unsaved, *object, edit.clone())?;
        }
        self.adopt(world, scene, unsaved)
    }

    /// Reads `scene` again with one more edit, and with no later change to its text on disk.
    fn read_edited(
        &self,
        scene: &AuthoringScene,
        unsaved: &mut Unsaved,
        object: ObjectId,
        edit: Edit,
    ) -> Result<AuthoringScene, EditError> {
        let (path, original, edited) = edited_file(scene, self.registry(), object, &edit)?;
        let file = unsaved.0.entry(path).or_insert_with(|| EditedFile {
            edited: original.clone(),
            original,
            edits: Vec::new(),
        });
        file.edited = edited.into();
        // Consecutive changes of one field, as from dragging a slider, are kept as one edit.
        file.edits.pop_if(|last| match (&last.1, &edit) {
            (Edit::Set(old, was), Edit::Set(new, is)) => {
                (last.0, old) == (object, new) && ![was, is].contains(&&Value::Option(None))
            }
            _ => false,
        });
        file.edits.push((object, edit));
        let source = unsaved.over(&scene.source_as_read());
        unsaved.0.retain(|_, file| file.edited != file.original);
        Ok(self.patcher.baking().read(&source)?)
    }

    /// Bakes a scene and patches the world, or leaves all as it was.
    fn adopt(
        &mut self,
        world: &mut World,
        scene: AuthoringScene,
        unsaved: Unsaved,
    ) -> Result<Patch, EditError> {
        self.restart_reading();
        let revision = self.revision();
        let patched = self.patcher.patch_or_undo(scene, world);
        self.watch(patched.as_ref().err());
        if self.revision() != revision {
            self.unsaved = unsaved;
        }
        Ok(patched?)
    }

    /// Discards a reading in progress, which lacks the latest edits, and has the next poll start another.
    fn restart_reading(&mut self) {
        if let (Some(_), Some(watcher)) = (self.reader.take(), &mut self.watcher) {
            watcher.note_edit();
        }
    }
}
