//! Only a broken permission sends the user to System Settings.

use deskhand_desktop::Caller;
use deskhand_platform::{AppKey, ByProcess};
use deskhand_service::Service;

use crate::{
    backend::system::{Permission, TextLine},
    fake::{ax::AXError, widget::*, *},
    *,
};

const REFUSES: Option<AXError> = Some(AXError::CannotComplete);
const QUIT: Option<AXError> = Some(AXError::InvalidUIElement);

#[test]
fn a_broken_permission_is_told_from_an_app_that_does_not_answer() {
    let disabled = Some(AXError::APIDisabled);
    for (front, finder, dock, works) in [
        (None, REFUSES, REFUSES, true),
        (Some(AXError::NoValue), REFUSES, REFUSES, true),
        (Some(AXError::NotImplemented), REFUSES, REFUSES, true),
        (Some(AXError::AttributeUnsupported), REFUSES, REFUSES, true),
        (disabled, disabled, disabled, false),
        (REFUSES, None, REFUSES, true),
        (REFUSES, REFUSES, REFUSES, false),
        (REFUSES, disabled, disabled, false),
        (REFUSES, QUIT, None, true),
        (REFUSES, QUIT, REFUSES, false),
    ] {
        // What macOS says of the grant can be stale either way.
        for said_to_be_granted in [true, false] {
            let mac = Mac::new();
            let pid = mac.start([button("Save")]);
            {
                let mut state = mac.state();
                state.devices.granted.retain(|_| said_to_be_granted);
                for (id, error) in [
                    ("com.example.Notes", front),
                    ("com.apple.finder", finder),
                    ("com.apple.dock", dock),
                ] {
                    let pid = state.pid_of(id);
                    state.app(pid).error = error;
                    if error == QUIT {
                        state.quit(pid);
                    }
                }
            }
            let row = format!("{front:?} {finder:?} {dock:?} {said_to_be_granted}");
            let finding = mac
                .wait(mac.backend.accessibility.diagnose(&deadline()))
                .remove(0);
            assert_eq!(finding.ok, works, "{row}");
            assert_eq!(
                finding.remedy.contains(r#""Terminal" in System Settings"#),
                !works,
                "{row}"
            );
            let resets = finding
                .remedy
                .contains("tccutil reset Accessibility com.apple.Terminal");
            assert_eq!(resets, !works && said_to_be_granted, "{row}");

            for _ in 0..2 {
                let kind = mac.see(pid).err().map(|error| error.kind);
                assert_eq!(kind == Some(ErrorKind::NoPermission), !works, "{row}");
                assert_eq!(
                    kind == Some(ErrorKind::NoTree),
                    works && front.is_some(),
                    "{row}: {kind:?}"
                );
            }
            assert_eq!(
                mac.state().devices.prompts.len(),
                usize::from(!works),
                "{row}"
            );
        }
    }
}

#[test]
fn an_app_with_no_tree_is_read_from_pixels_without_a_permission_prompt() {
    for error in [REFUSES, Some(AXError::NotImplemented), None] {
        let mac = Mac::new();
        let game = window("Game", [group([])]).at(-600, 100, 200, 100);
        let pid = mac.state().start("com.example.Game", [game]);
        mac.state().app(pid).error = error;
        let play = TextLine {
            text: "Play".into(),
            x: 0.5,
            y: 0.0,
            width: 0.25,
            height: 0.2,
        };
        mac.state().devices.text_on_screen = vec![play];

        let client = Service::new(mac.backend.clone(), mac.folder.path()).client(Caller::Person);
        let run = |line| mac.wait(client.run(operation(line))).unwrap().to_string();
        let outline = run("see");
        assert!(
            outline.contains(r#""Play""#) && !outline.contains("System Settings"),
            "{outline}"
        );
        run(r#"click '"Play"'"#);
        let state = mac.state();
        let at = deskhand_tree::Point { x: -475, y: 190 };
        assert_eq!(state.devices.events[0], backend::system::Event::Move(at));
        assert_eq!(state.devices.prompts, []);
    }
}

#[test]
fn screen_recording_is_asked_for_only_by_a_screenshot() {
    let mac = Mac::new();
    let pid = mac.appkit();
    mac.state().devices.granted = vec![Permission::Accessibility];
    assert!(mac.see(pid).is_ok());
    assert_eq!(mac.app(pid).windows[0].title, "Draft");
    let findings = mac.wait(mac.backend.windows.diagnose(&deadline()));
    let failed: Vec<_> = findings
        .iter()
        .filter(|f| !f.ok)
        .map(|f| (&*f.check, f.optional))
        .collect();
    assert_eq!(failed, [("screenshots", true)]);
    assert_eq!(mac.state().devices.prompts, []);

    for _ in 0..2 {
        let error = mac
            .wait(
                mac.backend
                    .capture
                    .screenshot(mac.window("Draft"), &deadline()),
            )
            .err()
            .unwrap();
        assert_eq!(error.kind, ErrorKind::NoPermission);
        assert!(
            error.message.contains(r#""Terminal""#)
                && error.message.contains("Privacy_ScreenCapture")
        );
    }
    assert_eq!(mac.state().devices.prompts, [Permission::ScreenRecording]);
}

#[test]
fn keys_that_would_vanish_are_refused_and_the_doctor_shows_no_prompt() {
    let mac = Mac::new();
    let pid = mac.appkit();
    mac.state().denial = Some(AXError::APIDisabled);
    mac.state().devices.granted.clear();
    let findings = mac.wait(mac.backend.windows.diagnose(&deadline()));
    assert!(
        findings
            .iter()
            .any(|finding| finding.check == "input" && !finding.ok)
    );
    assert_eq!(mac.state().devices.prompts, []);

    let typed = mac.wait(mac.backend.input.text(
        "a",
        Receiver {
            app: AppKey::of_process(pid),
            window: None,
        },
        &deadline(),
    ));
    assert_eq!(
        typed.map_err(|e| (e.kind, e.sent)),
        Err((ErrorKind::NoPermission, false))
    );
}
