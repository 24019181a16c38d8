//! What the crate being compiled calls its dependencies, from its `Cargo.toml`.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::{env, fs};

use toml::de::{DeTable, DeValue};

/// The name under which code can use `package`, if it is this crate or one of its dependencies.
pub(crate) fn name_of(package: &str) -> Option<String> {
    with_names(|names| names.get(package))
}

/// Whether every build of this crate has `package`: not only its tests, a feature or a platform.
pub(crate) fn is_required(package: &str) -> bool {
    with_names(|names| names.required.iter().any(|name| name == package).then_some(())).is_some()
}

fn with_names<T>(read: impl FnOnce(&Names) -> Option<T>) -> Option<T> {
    // An editor keeps the macros loaded while it moves among crates, and while manifests change.
    static LAST: Mutex<Option<Names>> = Mutex::new(None);
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|names| names.folder != folder || !names.is_current());
    read(last.get_or_insert_with(|| Names::read(folder)))
}

#[derive(Default)]
struct Names {
    folder: PathBuf,
    /// The manifests that were looked for, and when they were last written.
    sources: Vec<(PathBuf, Option<SystemTime>)>,
    /// Each package, and its key in the manifest.
    packages: Vec<(String, String)>,
    /// Those of the packages that every build has.
    required: Vec<String>,
}

impl Names {
    fn read(folder: PathBuf) -> Self {
        let mut names = Self { folder: folder.clone(), ..Self::default() };
        let text = names.text_in(&folder);
        let Some(manifest) = parse(&text) else { return names };
        if let Some(own) = text_at(&manifest, &["package", "name"]) {
            names.packages.push((own.into(), own.into()));
            names.required.push(own.into());
        }

        let workspace_text = names.workspace_text(&folder, &manifest);
        let workspace = parse(&workspace_text);
        let targets = entries(&manifest, "target").map(|(_, target)| target);
        for (index, table) in [&manifest].into_iter().chain(targets).enumerate() {
            for kind in ["dependencies", "dev-dependencies"] {
                for (key, dependency) in entries(table, kind) {
                    let inherited = || {
                        dependency.get("workspace")?;
                        text_at(workspace.as_ref()?, &["workspace", "dependencies", key, "package"])
                    };
                    let package =
                        text_at(dependency, &["package"]).or_else(inherited).unwrap_or(key);
                    names.packages.push((package.into(), key.into()));
                    let optional = dependency.get("optional").and_then(|it| it.get_ref().as_bool());
                    if index == 0 && kind == "dependencies" && optional != Some(true) {
                        names.required.push(package.into());
                    }
                }
            }
        }
        names
    }

    /// The manifest of the workspace that the package names, or else of the nearest around it.
    fn workspace_text(&mut self, folder: &Path, manifest: &DeValue<'_>) -> String {
        if let Some(root) = text_at(manifest, &["package", "workspace"]) {
            return self.text_in(&folder.join(root));
        }
        let is_root = |text: &String| parse(text).is_some_and(|all| all.get("workspace").is_some());
        folder.ancestors().map(|folder| self.text_in(folder)).find(is_root).unwrap_or_default()
    }

    fn text_in(&mut self, folder: &Path) -> String {
        let path = folder.join("Cargo.toml");
        self.sources.push((path.clone(), modified(&path)));
        fs::read_to_string(path).unwrap_or_default()
    }

    fn is_current(&self) -> bool {
        self.sources.iter().all(|(path, time)| modified(path) == *time)
    }

    fn get(&self, package: &str) -> Option<String> {
        self.packages.iter().find(|(name, _)| name == package).map(|(_, key)| key.replace('-', "_"))
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

fn parse(text: &str) -> Option<DeValue<'_>> {
    Some(DeValue::Table(DeTable::parse(text).ok()?.into_inner()))
}

fn text_at<'a>(value: &'a DeValue<'_>, keys: &[&str]) -> Option<&'a str> {
    keys.iter().try_fold(value, |value, &key| Some(value.get(key)?.get_ref()))?.as_str()
}

fn entries<'a, 'i>(
    value: &'a DeValue<'i>,
    key: &str,
) -> impl Iterator<Item = (&'a str, &'a DeValue<'i>)> + use<'a, 'i> {
    let table = value.get(key).and_then(|table| table.get_ref().as_table());
    table.into_iter().flatten().map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the package in the folder `game` calls dotwork.
    fn name(test: &str, workspace: &str, game: &str) -> Option<String> {
        let root = env::temp_dir().join(format!("dotwork-macros-{test}-{}", std::process::id()));
        fs::create_dir_all(root.join("game")).unwrap();
        fs::write(root.join("Cargo.toml"), format!("[workspace]\n{workspace}")).unwrap();
        fs::write(root.join("game/Cargo.toml"), game).unwrap();
        let names = Names::read(root.join("game"));
        assert!(names.is_current());
        fs::remove_dir_all(root).unwrap();
        assert!(!names.is_current());
        names.get("dotwork")
    }

    #[test]
    fn a_dependency_is_found_in_each_spelling() {
        for (manifest, expected) in [
            ("[dependencies]\ndotwork = '1'", Some("dotwork")),
            ("[dependencies.my-engine]\npackage = 'dotwork'", Some("my_engine")),
            ("[dev-dependencies]\nengine.package = 'dotwork'", Some("engine")),
            ("[target.'cfg(unix)'.dependencies]\nengine = { package = 'dotwork' }", Some("engine")),
            ("[package]\nname = 'dotwork'", Some("dotwork")),
            ("[dependencies]\ndotwork = { package = 'another' } # dotwork = '1'", None),
        ] {
            assert_eq!(name("spelling", "", manifest).as_deref(), expected, "{manifest}");
        }
    }

    #[test]
    fn a_workspace_may_rename_it_for_its_members() {
        let workspace = "dependencies.engine = { package = 'dotwork' }";
        let found = |manifest| name("workspace", workspace, manifest);
        assert_eq!(found("dependencies.engine.workspace = true").unwrap(), "engine");
        assert!(found("package.workspace = '..'\ndependencies.engine.workspace = true").is_some());
        assert_eq!(found("dependencies.engine = '1'"), None);
    }
}
