//! Refusing outputs that would overwrite a run's inputs, or one another.

use std::io;
use std::path::{Path, PathBuf};

use dotwork_ecs::{Failure, Result};

use super::output::{check_replaceable, failure, is_same_file};

/// The files that a run reads and writes, from [`RunningApp::files`](crate::RunningApp::files).
///
/// A plugin adds its own before it does any work. A clash is then refused at once, in whichever
/// order its two sides are added.
#[derive(Debug, Default)]
pub struct FilesInUse {
    inputs: Vec<(&'static str, PathBuf)>,
    outputs: Vec<(&'static str, PathBuf)>,
    protected: Vec<(&'static str, fn(&Path) -> bool)>,
}

impl FilesInUse {
    /// Notes a file that `owner`, such as "the scene" or a flag, reads.
    ///
    /// # Errors
    /// If an output would replace it.
    pub fn add_input(&mut self, owner: &'static str, path: &Path) -> Result {
        if let Some((flag, output)) = self.outputs.iter().find(|it| is_same_file(&it.1, path)) {
            return Err(clash(flag, output, owner));
        }
        // A scene is added again at each restart.
        if self.inputs.iter().all(|(_, known)| known != path) {
            self.inputs.push((owner, path.to_owned()));
        }
        Ok(())
    }

    /// Notes a file that a flag will write at the end of the run.
    ///
    /// # Errors
    /// If it is in use or protected, or could not be written. A long run is then not wasted.
    pub fn add_output(&mut self, flag: &'static str, path: &Path) -> Result {
        let mut taken = self.inputs.iter().chain(&self.outputs);
        if let Some((owner, _)) = taken.find(|(_, used)| is_same_file(path, used)) {
            return Err(clash(flag, path, owner));
        }
        if let Some((kind, _)) = self.protected.iter().find(|(_, is_one)| is_one(path)) {
            let why = format!("that would overwrite {kind}\nhelp: give the output another name");
            return Err(failure(path, &io::Error::other(why)));
        }
        check_replaceable(path)?;
        self.outputs.push((flag, path.to_owned()));
        Ok(())
    }

    /// Keeps outputs off every file of a `kind`, such as "a model", which the game may load at any time.
    pub fn protect(&mut self, kind: &'static str, is_one: fn(&Path) -> bool) {
        self.protected.push((kind, is_one));
    }
}

fn clash(flag: &str, path: &Path, owner: &str) -> Failure {
    Failure::new(format_args!(
        "{flag} would overwrite `{}`, which {owner} uses\nhelp: give the output another name",
        path.display()
    ))
}
