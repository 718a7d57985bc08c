//! Apps, their windows and their pixels.

use deskhand_platform::{AppKey, ByProcess};
use deskhand_tree::{Point, Rect};

use crate::{
    backend::system::TextLine,
    fake::{screen::DISPLAYS, widget::*, *},
    *,
};

#[test]
fn windows_are_listed_front_to_back_and_arranged() {
    let mac = Mac::new();
    let notes = mac.state().start(
        "com.example.Notes",
        [window("First", []), window("Second", [])],
    );
    let front = mac.catalyst();
    let apps = mac.wait(mac.backend.windows.apps(&deadline())).unwrap();
    let listed: Vec<_> = apps.iter().map(|app| (&*app.name, app.frontmost)).collect();
    assert_eq!(
        listed,
        [("MobileSMS", true), ("Notes", false), ("finder", false)]
    );

    let first = mac.window("First");
    let arrange = |change| {
        mac.wait(mac.backend.windows.arrange(first, change, &deadline()))
            .unwrap();
        mac.app(notes)
            .windows
            .into_iter()
            .find(|window| window.id == first)
    };
    assert!(arrange(Arrange::Minimize).unwrap().minimized);
    let raised = arrange(Arrange::Focus).unwrap();
    assert!(raised.active && !raised.minimized && !mac.app(front).frontmost);
    arrange(Arrange::Move(Point { x: -900, y: 0 }));
    let resized = arrange(Arrange::Resize {
        width: 500,
        height: 400,
    });
    assert_eq!(resized.unwrap().bounds, Rect::new(-900, 0, 500, 400));
    assert_eq!(arrange(Arrange::Maximize).unwrap().bounds, DISPLAYS[1]);
    assert_eq!(arrange(Arrange::Close), None);
}

#[test]
fn a_click_passes_through_the_docks_clear_window_and_not_through_a_solid_one() {
    let mac = Mac::new();
    let pid = mac.appkit();
    let dock = mac.state().pid_of("com.apple.dock");
    let root = mac.state().app(dock).root;
    let overlay = |window: Widget| {
        mac.state().add(
            root,
            Widget {
                layer: 20,
                ..window
            },
        )
    };
    overlay(window("Clear", []).at(0, 0, 1440, 900).quirk(Quirk::Clear));
    overlay(window("Tiles", []).at(0, 700, 1440, 200));
    mac.app(pid);
    let at = |y| {
        mac.wait(
            mac.backend
                .windows
                .window_at(Point { x: 500, y }, &deadline()),
        )
        .unwrap()
        .unwrap()
    };
    assert_eq!(
        at(300),
        WindowHit {
            app: AppKey::of_process(pid),
            window: Some(mac.window("Draft"))
        }
    );
    assert_eq!(at(720).app.pid(), dock);
}

#[test]
fn a_screenshot_has_the_scale_of_its_own_display() {
    let mac = Mac::new();
    let windows = [
        window("Retina", []).at(10, 40, 200, 100),
        window("Plain", []).at(-900, -50, 200, 100),
    ];
    mac.state().start("com.example.Notes", windows);
    let shoot = |title| {
        mac.wait(
            mac.backend
                .capture
                .screenshot(mac.window(title), &deadline()),
        )
        .unwrap()
    };
    let (retina, plain) = (shoot("Retina"), shoot("Plain"));
    assert_eq!(
        (retina.image.dimensions(), retina.bounds),
        ((400, 200), Rect::new(10, 40, 200, 100))
    );
    assert_eq!(
        (plain.image.dimensions(), plain.bounds),
        ((200, 100), Rect::new(-900, -50, 200, 100))
    );

    // Vision counts from the bottom left.
    let line = |text: &str, x, y| TextLine {
        text: text.into(),
        x,
        y,
        width: 0.25,
        height: 0.1,
    };
    mac.state().devices.text_on_screen = vec![
        line("low", 0.0, 0.0),
        line("right", 0.5, 0.9),
        line("left", 0.0, 0.89),
    ];
    let phrases = mac
        .wait(mac.backend.capture.recognize(&retina.image, &deadline()))
        .unwrap();
    let texts: Vec<_> = phrases.iter().map(|phrase| &*phrase.text).collect();
    assert_eq!(texts, ["left", "right", "low"]);
    assert_eq!(phrases[2].bounds, Rect::new(0, 180, 100, 20));
}
