//! The scripts for a Mac, with Apple's tools replaced by programs that record their arguments.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use deskhand_testkit::{binary, run};
use serde_json::json;

#[test]
fn the_app_has_a_stable_id_no_dock_icon_and_the_given_signature() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, project) = (folder.path(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let codesign = folder.join("codesign");
    fs::write(&codesign, "#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$0.log\"\n").unwrap();
    fs::set_permissions(&codesign, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", folder.display());

    for (identity, signer) in [
        ("", "-"),
        (
            "Developer ID Application: A B",
            "Developer ID Application: A B",
        ),
    ] {
        let mut bundle = Command::new(project.join("scripts/macos-bundle"));
        bundle
            .env("PATH", &path)
            .env("DESKHAND_SIGNING_IDENTITY", identity);
        let output = run(bundle.arg(binary()).arg(folder.join("My Apps")));
        assert_eq!(
            output.stderr.contains("permissions again"),
            identity.is_empty()
        );
        output.ok();
        let log = fs::read_to_string(folder.join("codesign.log")).unwrap();
        assert!(log.contains(&format!("--sign\n{signer}\n")), "{log}");
    }

    let read = |file: &Path| {
        let program =
            "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
        run(Command::new("python3").args(["-c", program]).arg(file)).json()
    };
    let contents = folder.join("My Apps/Deskhand.app/Contents");
    let info = read(&contents.join("Info.plist"));
    let keys = [
        "CFBundleIdentifier",
        "LSUIElement",
        "CFBundleShortVersionString",
    ];
    assert_eq!(
        json!(keys.map(|key| &info[key])),
        json!(["app.deskhand.Deskhand", true, env!("CARGO_PKG_VERSION")])
    );
    assert!(info["NSMicrophoneUsageDescription"].is_string());
    assert_eq!(
        read(&project.join("packaging/entitlements.plist"))["com.apple.security.device.audio-input"],
        true
    );

    // Finder starts it with no arguments, which here means the launcher and not the help.
    let program = contents
        .join("MacOS")
        .join(info["CFBundleExecutable"].as_str().unwrap());
    let started = run(Command::new(program)
        .env_clear()
        .env("HOME", folder)
        .env("XDG_RUNTIME_DIR", folder));
    assert!(started.stderr.contains("error[no_display]"), "{started}");
}
