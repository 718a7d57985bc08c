//! Watching the user's own keys and clicks.

use deskhand_testkit::wait_until;
use deskhand_tree::{Point, keys::Modifiers};
use tokio::time::Instant;

use crate::{
    backend::system::*,
    fake::{screen::*, widget::*, *},
    *,
};

fn watch(mac: &Mac) -> Result<UserInputs> {
    mac.wait(mac.backend.input.user_inputs(&deadline()))
}

fn key(code: u16, held: &str, text: &str) -> TappedKey {
    let chord: keys::Chord = format!("{held}a").parse().unwrap();
    TappedKey {
        code,
        held: chord.modifiers,
        text: text.into(),
        pid: None,
        is_secure: false,
    }
}

fn send(mac: &Mac, at: Instant, is_ours: bool, kind: TappedKind) {
    let tap = mac.state().devices.tap.clone().unwrap();
    assert!(tap.send(Tapped { at, is_ours, kind }).is_ok());
}

fn user(mac: &Mac, kind: TappedKind) {
    send(mac, Instant::now(), false, kind);
}

#[test]
fn a_key_has_its_text_and_its_meaning_on_any_layout() {
    let mac = Mac::new();
    mac.start([field("Body", "")]);
    let mut inputs = watch(&mac).unwrap();
    for (layout, key, chord, text) in [
        (US, key(0, "", "a"), "a", "a"),
        (US, key(0, "shift+", "A"), "shift+a", "A"),
        (US, key(24, "shift+", "+"), "plus", "+"),
        (US, key(0, "alt+", "å"), "å", "å"),
        (US, key(14, "alt+", ""), "", ""),
        (US, key(49, "", " "), "Space", " "),
        (US, key(49, "ctrl+", " "), "ctrl+Space", ""),
        (US, key(76, "", "\u{3}"), "Return", ""),
        (US, key(48, "shift+", "\t"), "shift+Tab", ""),
        (US, key(123, "alt+", "\u{1c}"), "alt+Left", ""),
        (US, key(0, "ctrl+", "\u{1}"), "ctrl+a", ""),
        (US, key(1, "cmd+shift+", "s"), "cmd+shift+s", ""),
        (FRENCH, key(0, "cmd+", "q"), "cmd+q", ""),
        (RUSSIAN, key(1, "", "ы"), "ы", "ы"),
        (RUSSIAN, key(1, "cmd+", "ы"), "cmd+s", ""),
    ] {
        mac.state().devices.layouts = [layout; 2];
        user(&mac, TappedKind::Key(key));
        let InputKind::Key(stroke) = mac.wait(inputs.recv()).unwrap().kind else {
            panic!("{chord} is no key");
        };
        assert_eq!((stroke.chord, &*stroke.text), (chord.parse().ok(), text));
    }
}

#[test]
fn input_names_the_window_that_it_went_to() {
    let mac = Mac::new();
    let behind = mac.start([field("Body", "")]);
    let front = mac.start([field("Subject", "")]);
    let mut inputs = watch(&mac).unwrap();
    let mut receiver = |kind| {
        user(&mac, kind);
        let hit = mac.wait(inputs.recv()).unwrap().to?;
        assert!(hit.window.is_some());
        Some(hit.app.pid())
    };
    // The keyboard may have moved on since the key was sent.
    for (pid, expected) in [(Some(behind), behind), (Some(0), front), (None, front)] {
        let key = TappedKey {
            pid,
            ..key(0, "", "a")
        };
        assert_eq!(receiver(TappedKind::Key(key)), Some(expected));
    }
    let press = |point| {
        TappedKind::Pointer(InputKind::Press {
            point,
            button: Button::Left,
            held: Modifiers::NONE,
        })
    };
    let field = mac.state().widget("Subject").bounds.unwrap();
    assert_eq!(receiver(press(field.center())), Some(front));
    assert_eq!(receiver(press(Point { x: -9000, y: 0 })), None);
}

#[test]
fn our_own_events_secure_keys_and_most_moves_are_left_out() {
    let mac = Mac::new();
    let mut inputs = watch(&mac).unwrap();
    let now = Instant::now();
    send(&mac, now, true, TappedKind::Key(key(0, "", "a")));
    let secure = TappedKey {
        is_secure: true,
        ..key(0, "", "a")
    };
    user(&mac, TappedKind::Key(secure));
    for kind in [InputKind::Move, InputKind::Move, InputKind::Wheel] {
        send(&mac, now, false, TappedKind::Pointer(kind));
    }
    let seen = [(); 2].map(|()| mac.wait(inputs.recv()).unwrap().kind);
    assert_eq!(seen, [InputKind::Move, InputKind::Wheel]);

    drop(inputs);
    let tap = mac.state().devices.tap.clone().unwrap();
    wait_until("the tap to end", || tap.is_closed());
}

#[test]
fn without_input_monitoring_watching_is_refused_with_the_remedy() {
    let mac = Mac::new();
    mac.state().devices.granted = vec![Permission::Accessibility];
    let error = watch(&mac).unwrap_err();
    assert_eq!(error.kind, ErrorKind::NoPermission);
    assert!(error.message.contains("> Input Monitoring"), "{error}");
    assert_eq!(mac.state().devices.prompts, [Permission::InputMonitoring]);
}
