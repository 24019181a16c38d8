//! Compiles a user's crate against the libraries that Cargo built for this test, so that nothing is
//! built twice.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

/// What the tool printed, if it failed.
pub type Outcome = Result<(), String>;

static DOTWORK: LazyLock<PathBuf> = LazyLock::new(|| {
    let features = [
        (cfg!(feature = "bake"), "use dotwork::bake;"),
        (cfg!(feature = "physics"), "use dotwork::physics;"),
        (cfg!(feature = "render"), "use dotwork::render;"),
        (cfg!(feature = "rollback"), "use dotwork::rollback;"),
    ];
    let uses: String =
        features.iter().filter(|feature| feature.0).map(|feature| feature.1).collect();
    library("dotwork", &format!("use dotwork::prelude; {uses}"))
});

/// Where build scripts have said that libraries are. On Windows, the linker needs them for winit.
static SEARCH_FLAGS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let scripts = fs::read_dir(built().with_file_name("build")).unwrap().map(Result::unwrap);
    let said: String = scripts
        .filter_map(|script| fs::read_to_string(script.path().join("output")).ok())
        .collect();
    let folders = said.lines().filter_map(|line| line.split_once(":rustc-link-search="));
    folders.map(|(_, folder)| format!("-L{folder}")).collect()
});

fn built() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// The newest build of a package that `probe` compiles with. Others may lie beside the one that this
/// test links, with other features or from another compiler, but none that is newer is out of date.
pub fn library(package: &str, probe: &str) -> PathBuf {
    let name = package.replace('-', "_");
    let prefix = format!("lib{name}-");
    let mut builds: Vec<_> = (fs::read_dir(built()).unwrap().map(Result::unwrap))
        .filter(|file| file.file_name().to_string_lossy().starts_with(&prefix))
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "rlib"))
        .map(|file| (file.metadata().unwrap().modified().unwrap(), file.path()))
        .collect();
    builds.sort();
    let mut failures = String::new();
    for (_, path) in builds.into_iter().rev() {
        match Project::depending_on(&format!("probe_{name}"), &name, package, &path).check(probe) {
            Ok(()) => return path,
            Err(errors) => failures += &errors,
        }
    }
    panic!("no build of {package} can be used:\n{failures}");
}

/// A crate with one dependency, in a folder of its own that goes with it.
pub struct Project {
    pub folder: PathBuf,
    dependency: String,
}

impl Project {
    pub fn new(name: &str) -> Self {
        Self::renaming(name, "dotwork")
    }

    pub fn renaming(name: &str, alias: &str) -> Self {
        Self::depending_on(name, alias, "dotwork", &DOTWORK)
    }

    pub fn depending_on(name: &str, alias: &str, package: &str, library: &Path) -> Self {
        let folder = format!("{name}-{}", std::process::id());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
        fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = format!(
            "[package]\nname = '{name}'\n[workspace]\n\
             [dependencies]\n{alias} = {{ package = '{package}', version = '*' }}"
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        Self { folder, dependency: format!("{alias}={}", library.display()) }
    }

    /// Checks a library, which may have unused items.
    pub fn check(&self, source: &str) -> Outcome {
        self.compile("rustc", source, &["--crate-type=lib", "--emit=metadata", "-Aunused"])
    }

    /// Runs `rustc` or `rustdoc` as Cargo would.
    pub fn compile(&self, tool: &str, source: &str, flags: &[&str]) -> Outcome {
        fs::write(self.folder.join("src/lib.rs"), source).unwrap();
        let program = env::var_os(tool.to_uppercase()).unwrap_or_else(|| tool.into());
        let mut command = Command::new(program);
        command.args([
            "src/lib.rs",
            "--edition=2024",
            "--color=never",
            "--extern",
            &self.dependency,
        ]);
        command.arg(format!("-Ldependency={}", built().display())).args(flags);
        command.args(&*SEARCH_FLAGS);
        command.env("CARGO", env!("CARGO")).env("CARGO_MANIFEST_DIR", &self.folder);
        self.run(&mut command).map(drop)
    }

    /// Runs a program in the folder, and gives its standard output.
    pub fn run(&self, command: &mut Command) -> Result<String, String> {
        let Output { status, stdout, stderr } = command.current_dir(&self.folder).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if status.success() { Ok(stdout) } else { Err(stdout + &stderr) }
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

/// Like `unwrap`, but leaves the compiler's lines readable.
#[track_caller]
pub fn passes<T>(outcome: Result<T, String>) -> T {
    outcome.unwrap_or_else(|errors| panic!("{errors}"))
}
