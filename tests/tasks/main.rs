//! A dozen of the office tasks in `bench/tasks`, each done over MCP in the fewest calls that are known
//! to work. The task's own checker judges the result.

#![cfg(target_os = "linux")]

use std::{os::unix::fs::MetadataExt, path::Path};

use deskhand_testkit::{Desktop, Options, run};
use serde_json::Value;

/// For each task, its calls: a tool's name and its arguments.
const SEQUENCES: &str = include_str!("sequences.json");
const NOBODY: u32 = 65534;
/// The most that the replies of one task may take.
const MAX_BYTES: usize = 6000;

fn do_task(id: &str) {
    let is_root = Path::new("/proc/self").metadata().unwrap().uid() == 0;
    let mut desktop = Desktop::with(Options {
        // VLC refuses to run as root.
        user: is_root.then_some(NOBODY),
        ..Options::default()
    });
    let tasks = desktop.root().join("bench");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/tasks");
    run(std::process::Command::new("cp")
        .arg("-r")
        .arg(source)
        .arg(&tasks))
    .ok();
    let mut path = desktop.deskhand_command(&[]).get_program().to_owned();
    path = Path::new(&path).parent().unwrap().into();
    path.push(":");
    path.push(&desktop.env()["PATH"]);
    desktop.set_env("PATH", path);
    let harness = |verb| run(desktop.command(tasks.join("run")).args([verb, id])).ok();

    harness("setup");
    desktop.configure("[policy]\nmode = \"trust\"\n");
    let (mut agent, mut replies) = (desktop.mcp(), String::new());
    let sequences: Value = serde_json::from_str(SEQUENCES).unwrap();
    for call in sequences[id].as_array().unwrap() {
        replies += &agent.ok(call[0].as_str().unwrap(), call[1].clone());
    }
    println!("{replies}");
    harness("check");
    assert!(replies.len() <= MAX_BYTES, "{} bytes", replies.len());
}

macro_rules! tasks {
    ($($name:ident: $id:literal,)*) => {$(
        #[test]
        #[ignore = "long: run with scripts/test --full"]
        fn $name() {
            do_task($id);
        }
    )*};
}

tasks! {
    writer_formats_a_title_and_corrects_a_word: "a01",
    writer_renames_a_project_and_makes_a_heading: "a02",
    calc_fills_a_column_and_sorts_by_it: "a03",
    calc_adds_totals_and_formats_them: "a04",
    impress_retitles_one_slide_and_deletes_another: "a05",
    thunderbird_files_three_messages: "a06",
    chromium_submits_a_form_with_a_file: "a07",
    thunar_moves_four_files_into_a_new_folder: "a08",
    gimp_scales_and_exports_a_picture: "a09",
    vlc_changes_a_setting_deep_in_a_tree: "a10",
    a_figure_goes_from_a_pdf_into_calc: "a11",
    an_address_goes_from_an_editor_into_a_page: "a12",
}
