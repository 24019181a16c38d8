//! Follows docs/tutorial.md as a reader would, and runs the game as it is after each step.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::process::Command;

use super::compiler::{Project, passes};

const TUTORIAL: &str = include_str!("../../../../../docs/tutorial.md");
const MAIN: &str = "src/main.rs";

/// The reader's files, by path.
type Files = BTreeMap<&'static str, String>;

/// Does what the first line of a block says.
fn apply(block: &'static str, files: &mut Files) {
    let (instruction, code) = block.split_once('\n').unwrap();
    let (action, path) = instruction.trim_start_matches(['/', '#', ' ']).rsplit_once(' ').unwrap();
    let file = files.entry(path).or_default();
    match action {
        "Add to" => *file += code,
        "Replace all of" => *file = code.into(),
        "Replace `game` in" => {
            let start = file.find("fn game(").unwrap();
            let length = file[start..].find("\n}\n").unwrap() + 3;
            file.replace_range(start..start + length, code);
        }
        _ => panic!("a block must start with what to do with it, not with: {instruction}"),
    }
}

/// The files after each step that changes any.
fn steps() -> Vec<Files> {
    let (mut files, mut steps) = (Files::new(), Vec::new());
    for section in TUTORIAL.split("\n## ") {
        for fenced in section.split("```").skip(1).step_by(2) {
            match fenced.split_once('\n').unwrap() {
                ("sh" | "text", _) => {}
                (_, block) => apply(block, &mut files),
            }
        }
        if !files.is_empty() && steps.last() != Some(&files) {
            steps.push(files.clone());
        }
    }
    steps
}

/// Added to each step. It also checks what the tutorial says about threads and saves.
const PLAY: &str = r#"
#[test]
fn plays_alike_on_any_threads_and_across_a_save() -> Result {
    let _ = main;
    let start = |threads, load: Option<&str>| {
        let mut options = Options::default();
        (options.threads, options.load) = (Some(threads), load.map(Into::into));
        game().start(&options)
    };
    let mut whole = start(1, None)?;
    whole.step(200)?;
    whole.save("early.save")?;
    whole.step(200)?;
    let mut resumed = start(4, Some("early.save"))?;
    resumed.step(200)?;
    assert_eq!(whole.world().state_hash()?, resumed.world().state_hash()?);
    Ok(())
}
"#;

#[test]
fn each_step_compiles_without_warnings_and_runs() {
    let (project, steps) = (Project::new("tutorial"), steps());
    assert_eq!(steps.len(), 6);
    // One program holds them all, since linking takes longest.
    let mut source = String::new();
    for (step, files) in steps.iter().enumerate() {
        writeln!(source, "mod step_{step} {{\n{}{PLAY}}}", files[MAIN]).unwrap();
    }
    let program = project.folder.join(format!("coins{}", std::env::consts::EXE_SUFFIX));
    let flags = ["--test", "-Dwarnings", "-Cstrip=debuginfo", "-o", program.to_str().unwrap()];
    passes(project.compile("rustc", &source, &flags));

    for (step, files) in steps.iter().enumerate() {
        files.iter().for_each(|(path, text)| fs::write(project.folder.join(path), text).unwrap());
        let output = passes(project.run(Command::new(&program).arg(format!("step_{step}::"))));
        let tests = 1 + files[MAIN].matches("#[test]").count();
        assert!(output.contains(&format!("ok. {tests} passed")), "{output}");
    }
}
