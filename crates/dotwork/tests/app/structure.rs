//! Keeps the layout that `docs/architecture.md` shows. The ECS has a test of its own for its folders.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The rows of the architecture, from the lowest. A crate may use those of its own row and below.
const ROWS: [&[&str]; 5] = [
    &["macros", "math", "jobs", "describe"],
    &["ecs"],
    &["app"],
    RUN_TIME_LAYERS,
    &["bake", "gltf", "editor", "inspector", "cli", "tools"],
];
const RUN_TIME_LAYERS: &[&str] = &[
    "transform",
    "assets",
    "saves",
    "graphics",
    "input",
    "local",
    "camera",
    "window",
    "render",
    "spatial",
    "terrain",
    "navigation",
    "physics",
    "rollback",
];

#[test]
fn the_app_crate_has_no_features() {
    assert!(!manifest("app").contains("[features]"));
    for (path, code) in sources("app") {
        assert!(!code.contains("feature ="), "{} tests for a feature", path.display());
    }
}

#[test]
fn each_crate_uses_only_its_own_row_and_those_below() {
    let row = |name: &str| {
        let row = ROWS.iter().position(|row| row.contains(&name));
        row.unwrap_or_else(|| panic!("give dotwork-{name} a row, here and in the architecture"))
    };
    for name in crate_names() {
        for (used, line) in dependencies(&name) {
            // A layer's bakers are a tool of its own, which a shipped game leaves out.
            let is_for_bakers = used == "bake"
                && line.contains("optional = true")
                && RUN_TIME_LAYERS.contains(&name.as_str());
            assert!(
                row(&used) <= row(&name) || is_for_bakers,
                "dotwork-{name} uses dotwork-{used}"
            );
        }
    }
}

#[test]
fn no_run_time_layer_uses_a_hidden_item_of_another_crate() {
    let mut uses = Vec::new();
    for layer in RUN_TIME_LAYERS {
        let mut hidden = Vec::new();
        for used in all_dependencies(layer) {
            hidden.extend(sources(&used).iter().flat_map(|(_, code)| hidden_names(code)));
        }
        for (path, code) in sources(layer) {
            let found = hidden.iter().filter(|name| name.is_used_in(&code));
            uses.extend(found.map(|name| format!("{} uses {name:?}", path.display())));
        }
    }
    assert!(uses.is_empty(), "{}", uses.join("\n"));
}

#[test]
fn the_search_finds_each_form_of_hidden_item() {
    let library = "#[doc(hidden)]\npub use a::{B, c as d};\n#[doc(hidden)]\n#[inline]\npub unsafe fn e() {}\n\
        #[doc(hidden)]\npub mod f;\n#[doc(hidden)]\nconst G: u8 = 0;\npub fn shown() {}\n\
        pub trait H {\n#[doc(hidden)]\nunsafe fn read();\n}";
    let is_refused = |code| hidden_names(library).iter().any(|name| name.is_used_in(code));
    for code in [
        "let b: B;",
        "x::d()",
        "x.e()",
        "x.e::<T>()",
        "fn e() {}",
        "use x::f::y;",
        "T::G",
        "unsafe { <T as H>::read() }",
    ] {
        assert!(is_refused(code), "{code}");
    }
    for code in ["x.shown()", "let e = f;", "Big::new()", "x::c()", "unsafe { p.read() }"] {
        assert!(!is_refused(code), "{code}");
    }
}

/// The name of an item that is marked `#[doc(hidden)]`.
#[derive(Debug)]
struct Hidden {
    name: String,
    /// For an unsafe function of a trait, that trait. Such functions have everyday names, such as
    /// `read`, so they count only in a file that names the trait and has unsafe code.
    owner: Option<String>,
}

impl Hidden {
    /// This goes by the name alone, so a layer must not give that name to an item of its own.
    fn is_used_in(&self, code: &str) -> bool {
        let is_named = |owner: &String| code.split(|it| !is_in_name(it)).any(|word| word == owner);
        if !self.owner.iter().all(|owner| code.contains("unsafe") && is_named(owner)) {
            return false;
        }
        code.match_indices(&self.name).any(|(at, name)| {
            let (before, after) = (&code[..at], &code[at + name.len()..]);
            let is_whole_word = !before.ends_with(is_in_name) && !after.starts_with(is_in_name);
            // A name in lower case may be a variable or a field, unless it is called or in a path.
            let is_item = name.starts_with(char::is_uppercase)
                || before.ends_with("::")
                || after.starts_with("::")
                || after.starts_with(['(', '<']);
            is_whole_word && is_item
        })
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn hidden_names(code: &str) -> Vec<Hidden> {
    const KEYWORDS: [&str; 12] = [
        "pub",
        "unsafe",
        "const",
        "static",
        "fn",
        "mod",
        "struct",
        "enum",
        "trait",
        "type",
        "macro_rules",
        "",
    ];
    let mut names = Vec::new();
    for (at, mark) in code.match_indices("#[doc(hidden)]") {
        let mut item = code[at + mark.len()..].trim_start();
        while let Some(attribute) = item.strip_prefix("#[") {
            item = attribute.split_once("]\n").map_or("", |(_, rest)| rest).trim_start();
        }
        let last_trait = code[..at].lines().rev().find_map(|line| {
            line.strip_prefix("pub trait ").or(line.strip_prefix("pub unsafe trait "))
        });
        let owner = last_trait.filter(|_| item.starts_with("unsafe fn"));
        let owner = owner.and_then(|rest| rest.split(|it| !is_in_name(it)).next());
        let hidden = |name: &str| Hidden { name: name.to_owned(), owner: owner.map(str::to_owned) };
        if let Some(paths) = item.strip_prefix("pub use ") {
            let paths = paths.split(';').next().unwrap_or_default().split(',');
            names.extend(paths.filter_map(|path| {
                path.rsplit(|it| !is_in_name(it)).find(|it| !it.is_empty()).map(hidden)
            }));
        } else {
            names.extend(
                item.split(|it| !is_in_name(it)).find(|word| !KEYWORDS.contains(word)).map(hidden),
            );
        }
    }
    names
}

fn crates_folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The library's crates, without the prefix `dotwork-`.
fn crate_names() -> Vec<String> {
    let entries = fs::read_dir(crates_folder()).unwrap();
    let name = |entry: fs::DirEntry| {
        Some(entry.file_name().to_str()?.strip_prefix("dotwork-")?.to_owned())
    };
    entries.map(Result::unwrap).filter_map(name).collect()
}

fn manifest(name: &str) -> String {
    fs::read_to_string(crates_folder().join(format!("dotwork-{name}/Cargo.toml"))).unwrap()
}

/// The library's crates that this one uses outside its tests, each with its line of the manifest.
fn dependencies(name: &str) -> Vec<(String, String)> {
    let (mut found, mut is_in_dependencies) = (Vec::new(), false);
    for line in manifest(name).lines() {
        if line.starts_with('[') {
            is_in_dependencies = line.ends_with("dependencies]") && !line.contains("dev-");
        } else if let Some(rest) = line.strip_prefix("dotwork-").filter(|_| is_in_dependencies) {
            found.extend(
                rest.split([' ', '.']).next().map(|used| (used.to_owned(), line.to_owned())),
            );
        }
    }
    found
}

/// Those that it uses through others too, since their items may be re-exported.
fn all_dependencies(name: &str) -> BTreeSet<String> {
    let with_own = |(used, _): (String, _)| all_dependencies(&used).into_iter().chain([used]);
    dependencies(name).into_iter().flat_map(with_own).collect()
}

/// Each source file of a crate, without its comment lines.
fn sources(name: &str) -> Vec<(PathBuf, String)> {
    let mut paths = vec![crates_folder().join(format!("dotwork-{name}/src"))];
    let mut files = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            files.push((path, code.collect::<Vec<_>>().join("\n")));
        }
    }
    files
}
