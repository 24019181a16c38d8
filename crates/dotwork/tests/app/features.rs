//! Which of the tools each set of Cargo features compiles.

use std::process::Command;

const TOOLS: [&str; 4] = ["bake", "editor", "gltf", "inspector"];

/// The tools' crates that a program with these features depends on.
fn tools_of(features: &str) -> Vec<&'static str> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--edges=normal", "--prefix=none", "--package=dotwork"])
        .args(["--no-default-features", "--features", features])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    TOOLS.into_iter().filter(|tool| tree.contains(&format!("\ndotwork-{tool} "))).collect()
}

#[test]
fn bak_45_a_server_compiles_no_editor() {
    assert_eq!(tools_of("default"), ["bake"]);
    assert_eq!(tools_of("app"), [""; 0]);
    #[cfg(all(feature = "gltf", feature = "physics", feature = "rollback"))]
    assert_eq!(tools_of("gltf,physics,rollback"), ["bake", "gltf"]);
}

#[test]
#[cfg(feature = "inspector")]
fn bak_45_a_window_brings_the_tools_only_with_baking() {
    assert_eq!(tools_of("render"), [""; 0]);
    assert_eq!(tools_of("bake,render"), ["bake", "editor", "gltf"]);
    assert_eq!(tools_of("inspector"), TOOLS);
}
