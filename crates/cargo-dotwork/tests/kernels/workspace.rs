//! A workspace of a game, a library of its own and a dependency, which builds in seconds.
//!
//! Its `dotwork-math` is the real crate's dispatch, without the dependencies of the rest.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const MATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../dotwork-math/src");

pub struct Workspace(PathBuf);

pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub errors: String,
}

impl Workspace {
    /// `profile` is the body of `[profile.release]`.
    pub fn new(name: &str, profile: &str, game: &str) -> Self {
        let root = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels").join(name));
        if root.0.exists() {
            fs::remove_dir_all(&root.0).unwrap();
        }
        let members = "members = ['game', 'rules']\nexclude = ['dotwork-math', 'plugin']";
        let manifest =
            format!("[workspace]\nresolver = '3'\n{members}\n[profile.release]\n{profile}");
        root.write("Cargo.toml", &manifest);
        let math = format!(
            "#![allow(warnings)]\n#[path = '{MATH}/kernel.rs'] pub mod kernel;\n\
             #[path = '{MATH}/simd.rs'] mod simd;\npub use simd::*;\n"
        );
        let math = math.replace('\'', "\"") + include_str!("fixtures/each.rs");
        root.package("dotwork-math", &[], "lib", &math);
        let library = |name, operator| {
            format!(
                "#[inline(never)]\npub fn {name}(all: &mut [f32]) {{\n\
                 dotwork_math::each(all, |x| *x {operator}= 3.0)\n}}"
            )
        };
        root.package("rules", &["dotwork-math"], "lib", &library("grow", '*'));
        root.package("plugin", &["dotwork-math"], "lib", &library("lift", '+'));
        root.package("game", &["dotwork-math", "rules", "plugin"], "main", game);
        root
    }

    fn package(&self, name: &str, needs: &[&str], file: &str, source: &str) {
        let mut manifest =
            format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n");
        for need in needs {
            manifest += &format!("[dependencies.{need}]\npath = '../{need}'\n");
        }
        self.write(&format!("{name}/Cargo.toml"), &manifest);
        self.write(&format!("{name}/src/{file}.rs"), source);
    }

    pub fn write(&self, path: &str, contents: &str) {
        fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        fs::write(self.0.join(path), contents).unwrap();
    }

    pub fn kernels(&self, arguments: &str) -> Run {
        self.run(env!("CARGO_BIN_EXE_cargo-dotwork"), &format!("dotwork kernels {arguments}"))
    }

    pub fn cargo(&self, arguments: &str) -> Run {
        self.run(env!("CARGO"), arguments)
    }

    fn run(&self, program: &str, arguments: &str) -> Run {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("CARGO_TARGET_DIR", "target").env("CARGO_TERM_COLOR", "never");
        let output = command.env("CARGO_ENCODED_RUSTFLAGS", "").output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Run { status: output.status.code(), out, errors }
    }
}

impl Run {
    /// The paragraph about one job.
    #[track_caller]
    pub fn job(&self, name: &str) -> &str {
        let found = self.out.split("\n\n").find(|job| job.starts_with(&format!("{name} (")));
        found.unwrap_or_else(|| panic!("no job `{name}` in:\n{}{}", self.out, self.errors))
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, message: &str) {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.errors);
        assert_has(&self.errors, message);
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
