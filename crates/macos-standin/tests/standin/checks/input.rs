//! Keys and the pointer.

use deskhand_platform::{AppKey, ByProcess};
use deskhand_tree::{Point, keys::Modifiers};

use crate::{
    backend::system::Event,
    fake::{screen::*, widget::*, world::State, *},
    *,
};

fn editor() -> (Mac, Receiver) {
    let mac = Mac::new();
    let pid = mac.start([field("Body", "")]);
    let body = mac.state().find("Body");
    mac.state().focus(body);
    let window = Some(mac.window("Notes"));
    (
        mac,
        Receiver {
            app: AppKey::of_process(pid),
            window,
        },
    )
}

fn body(mac: &Mac) -> String {
    mac.state().widget("Body").text("AXValue").to_owned()
}

/// The key codes that went down, in order. All must have come up again.
fn keys_pressed(mac: &Mac) -> Vec<u16> {
    let (mut pressed, mut held) = (Vec::new(), Vec::new());
    for event in std::mem::take(&mut mac.state().devices.events) {
        match event {
            Event::Key {
                code, down: true, ..
            } => {
                pressed.push(code);
                held.push(code);
            }
            Event::Key { code, .. } => assert_eq!(held.pop(), Some(code)),
            other => panic!("{other:?}"),
        }
    }
    assert_eq!(held, [0; 0]);
    pressed
}

#[test]
fn chords_and_text_mean_the_same_on_any_layout() {
    const COMMAND: u16 = 55;
    for (layouts, q, equals) in [
        ([US; 2], 12, 24),
        ([FRENCH; 2], 0, 44),
        ([RUSSIAN; 2], 12, 24),
        ([DVORAK; 2], 7, 30),
        ([DVORAK, US], 12, 24),
    ] {
        let (mac, to) = editor();
        mac.state().devices.layouts = layouts;
        let press = |chord: &str| {
            mac.wait(
                mac.backend
                    .input
                    .key(&chord.parse().unwrap(), to, &deadline()),
            )
            .unwrap();
            keys_pressed(&mac)
        };
        assert_eq!(press("cmd+q"), [COMMAND, q]);
        assert_eq!(press("cmd+plus"), [56, COMMAND, equals]);
        assert_eq!(press("shift+F5"), [56, 96]);
        assert_eq!(press("Escape"), [backend::ESCAPE]);

        mac.wait(mac.backend.input.text("Qé Я\r\n💾", to, &deadline()))
            .unwrap();
        assert_eq!(body(&mac), "Qé Я\n💾");
        assert!(
            keys_pressed(&mac).contains(&36),
            "a line break goes as Return"
        );
    }
}

#[test]
fn typing_ends_when_the_keyboard_moves_or_the_user_takes_over() {
    let other_app: fn(&mut State) = |state| state.front = state.pid_of("com.apple.finder");
    let other_window: fn(&mut State) = |state| {
        let root = state.widgets[state.find("Body")]
            .parent
            .and_then(|id| state.widgets[id].parent);
        state.add(root.unwrap(), window("Other", []));
    };
    let user: fn(&mut State) = |state| drop(state.devices.user.send(UserEvent::Other));
    for interruption in [other_app, other_window, user] {
        let (mac, to) = editor();
        // While Shift and the third letter are both down.
        mac.state().devices.after_each_event = Some(Box::new(move |state| {
            if state.devices.events.len() == 6 {
                interruption(state);
            }
        }));
        let error = mac
            .wait(mac.backend.input.text("abCdef", to, &deadline()))
            .unwrap_err();
        assert_eq!((error.kind, error.sent), (ErrorKind::Interrupted, true));
        assert_eq!((body(&mac), keys_pressed(&mac).len()), ("abC".into(), 4));
    }
}

#[test]
fn the_users_last_key_is_told_from_ours() {
    let (mac, to) = editor();
    let input = &mac.backend.input;
    let user_types = || mac.state().devices.last_key_down = Some(std::time::Instant::now());
    assert_eq!(input.since_user_key(), None);
    user_types();
    assert!(input.since_user_key().is_some());

    mac.wait(input.text("ours", to, &deadline())).unwrap();
    assert_eq!(input.since_user_key(), None);
    deskhand_testkit::wait_until("a later key to count", || {
        user_types();
        input.since_user_key().is_some()
    });
}

#[test]
fn a_paste_gives_the_clipboard_back_once_its_text_has_arrived() {
    let (mac, to) = editor();
    mac.state().devices.clipboard = "the user's".into();
    let (arrival, deadline) = (Arrival::default(), deadline());
    std::thread::scope(|threads| {
        threads.spawn(|| {
            deskhand_testkit::wait_until("the text", || body(&mac) == "a\tb");
            assert_eq!(mac.state().devices.clipboard, "a\tb");
            arrival.confirm();
        });
        mac.wait(
            mac.backend
                .input
                .paste("a\tb", to, arrival.clone(), &deadline),
        )
        .unwrap();
    });
    assert_eq!(mac.state().devices.clipboard, "the user's");
}

#[test]
fn gestures_become_the_events_that_apps_expect() {
    let mac = Mac::new();
    let (at, to) = (Point { x: -500, y: 40 }, Point { x: 100, y: 400 });
    let send = |gesture| {
        let result = mac.wait(mac.backend.input.pointer(gesture, &deadline()));
        (
            result.is_ok(),
            std::mem::take(&mut mac.state().devices.events),
        )
    };
    let (button, held) = (Button::Left, Modifiers::default());
    let left = |at, down, click| Event::Button {
        at,
        button,
        down,
        click,
        held,
    };
    let twice = [
        Event::Move(at),
        left(at, true, 1),
        left(at, false, 1),
        left(at, true, 2),
        left(at, false, 2),
    ];
    assert_eq!(
        send(Gesture::Click {
            at,
            button,
            count: 2,
            held
        }),
        (true, twice.into())
    );
    let wheel = [
        Event::Move(at),
        Event::Wheel {
            at,
            up: -3,
            left: 3,
        },
        Event::Wheel {
            at,
            up: -3,
            left: 0,
        },
    ];
    assert_eq!(
        send(Gesture::Wheel {
            at,
            right: -1,
            down: 2
        }),
        (true, wheel.into())
    );
    let off = Point { x: 1440, y: 400 };
    for (from, to) in [(at, off), (off, to)] {
        assert_eq!(send(Gesture::Drag { from, to, held }), (false, Vec::new()));
    }
    let (done, events) = send(Gesture::Drag { from: at, to, held });
    assert!(
        done && events.len() > 10 && events.ends_with(&[Event::Drag(to, held), left(to, false, 1)])
    );

    mac.state().devices.after_each_event = Some(Box::new(|state| {
        if state.devices.events.len() == 5 {
            state.devices.user.send(UserEvent::Escape).unwrap();
        }
    }));
    let (done, events) = send(Gesture::Drag { from: at, to, held });
    assert!(!done && events.ends_with(&[Event::Drag(at, held), left(at, false, 1)]));
}

#[test]
fn modifiers_are_held_through_a_gesture_and_released_even_if_it_is_cut_short() {
    let mac = Mac::new();
    let (from, to) = (Point { x: 100, y: 40 }, Point { x: 100, y: 400 });
    let (none, held) = (
        Modifiers::default(),
        Modifiers {
            shift: true,
            ..Modifiers::default()
        },
    );
    let shift = |down, held| Event::Key {
        code: 56,
        down,
        held,
        text: None,
    };
    let left = |down| Event::Button {
        at: from,
        button: Button::Left,
        down,
        click: 1,
        held,
    };
    mac.state().devices.after_each_event = Some(Box::new(|state| {
        if state.devices.events.len() == 5 {
            state.devices.user.send(UserEvent::Escape).unwrap();
        }
    }));
    let drag = Gesture::Drag { from, to, held };
    assert!(
        mac.wait(mac.backend.input.pointer(drag, &deadline()))
            .is_err()
    );
    let events = std::mem::take(&mut mac.state().devices.events);
    assert!(events.starts_with(&[Event::Move(from), shift(true, held), left(true)]));
    assert!(events.ends_with(&[Event::Drag(from, held), left(false), shift(false, none)]));
}

#[test]
fn the_pointer_goes_back_unless_the_user_has_moved_it() {
    let mac = Mac::new();
    let [home, first, second, elsewhere] = [100, 200, 300, 400].map(|x| Point { x, y: 100 });
    let input = &mac.backend.input;
    let click = |at| {
        let (button, count) = (Button::Left, 1);
        let gesture = Gesture::Click {
            at,
            button,
            count,
            held: Modifiers::default(),
        };
        mac.wait(input.pointer(gesture, &deadline())).unwrap();
    };
    let user_moves = |to| mac.state().devices.pointer = to;
    let returned = || {
        mac.wait(input.return_pointer(&deadline())).unwrap();
        mac.state().devices.pointer
    };
    user_moves(home);
    click(first);
    click(second);
    assert_eq!(returned(), home);

    click(first);
    user_moves(elsewhere);
    assert_eq!(returned(), elsewhere);

    click(first);
    user_moves(home);
    click(second);
    assert_eq!(returned(), home);
}
