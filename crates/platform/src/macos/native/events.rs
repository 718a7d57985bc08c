//! Posting one event, where the pointer is, and when a key last went down.

use std::time::Duration;

use deskhand_tree::Point;
use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags, CGEventSource, CGEventSourceStateID, CGEventTapLocation,
    CGEventType, CGMouseButton, CGScrollEventUnit,
};

use crate::{Button, Error, Result, keys::Modifiers, macos::backend::system::Event};

/// Put in the user data of each event of ours, so that the tap can tell it from the user's.
pub const MARK: i64 = i64::from_be_bytes(*b"deskhand");

/// Returns the pointer's position, which a new event with no source carries.
pub fn pointer() -> Option<Point> {
    Some(point_of(&*CGEvent::new(None)?))
}

pub fn point_of(event: &CGEvent) -> Point {
    let at = CGEvent::location(Some(event));
    let (x, y) = (at.x.round() as i32, at.y.round() as i32);
    Point { x, y }
}

pub fn since_key_down() -> Option<Duration> {
    let state = CGEventSourceStateID::HIDSystemState;
    let seconds = CGEventSource::seconds_since_last_event_type(state, CGEventType::KeyDown);
    Duration::try_from_secs_f64(seconds).ok()
}

pub fn post(event: Event) -> Result<()> {
    let made = make(event).ok_or_else(|| Error::failed("macOS refused to make an input event"))?;
    CGEvent::set_integer_value_field(Some(&made), CGEventField::EventSourceUserData, MARK);
    CGEvent::post(CGEventTapLocation::HIDEventTap, Some(&made));
    Ok(())
}

fn make(event: Event) -> Option<CFRetained<CGEvent>> {
    let source = CGEventSource::new(CGEventSourceStateID::HIDSystemState)?;
    // By default, the user's own keys and pointer are ignored for a moment after each event.
    CGEventSource::set_local_events_suppression_interval(Some(&source), 0.0);
    let source = Some(&*source);
    let point = |at: Point| CGPoint::new(at.x.into(), at.y.into());
    let mouse = |kind, at, button| CGEvent::new_mouse_event(source, kind, point(at), button);
    let made = match event {
        Event::Key {
            code,
            down,
            held,
            text,
        } => return key(source, code, down, held, text),
        Event::Move(at) => mouse(CGEventType::MouseMoved, at, CGMouseButton::Left)?,
        Event::Drag(at, _) => mouse(CGEventType::LeftMouseDragged, at, CGMouseButton::Left)?,
        Event::Button {
            at,
            button,
            down,
            click,
            ..
        } => {
            let (kind, button) = match (button, down) {
                (Button::Left, true) => (CGEventType::LeftMouseDown, CGMouseButton::Left),
                (Button::Left, false) => (CGEventType::LeftMouseUp, CGMouseButton::Left),
                (Button::Right, true) => (CGEventType::RightMouseDown, CGMouseButton::Right),
                (Button::Right, false) => (CGEventType::RightMouseUp, CGMouseButton::Right),
            };
            let (made, field) = (mouse(kind, at, button)?, CGEventField::MouseEventClickState);
            CGEvent::set_integer_value_field(Some(&made), field, click.into());
            made
        }
        Event::Wheel { at, up, left } => {
            let lines = CGScrollEventUnit::Line;
            let made = CGEvent::new_scroll_wheel_event2(source, lines, 2, up, left, 0)?;
            CGEvent::set_location(Some(&made), point(at));
            made
        }
    };
    let held = match event {
        Event::Drag(_, held) | Event::Button { held, .. } => held,
        _ => Modifiers::default(),
    };
    // Always set, since a modifier that the user still holds would make it another gesture.
    CGEvent::set_flags(Some(&made), flags_of(held));
    Some(made)
}

fn flags_of(held: Modifiers) -> CGEventFlags {
    let mut flags = CGEventFlags::empty();
    flags.set(CGEventFlags::MaskControl, held.ctrl);
    flags.set(CGEventFlags::MaskAlternate, held.alt);
    flags.set(CGEventFlags::MaskShift, held.shift);
    flags.set(CGEventFlags::MaskCommand, held.meta);
    flags
}

fn key(
    source: Option<&CGEventSource>,
    code: u16,
    down: bool,
    held: Modifiers,
    text: Option<char>,
) -> Option<CFRetained<CGEvent>> {
    let made = CGEvent::new_keyboard_event(source, code, down)?;
    let mut flags = flags_of(held);
    // Real arrow and function keys carry these two, and system shortcuts look for them. Other keys
    // would inherit them from the last arrow, and become shortcuts with the Globe key.
    flags.set(
        CGEventFlags::MaskSecondaryFn,
        matches!(code, 64 | 79 | 80 | 90 | 96..=109 | 111..),
    );
    flags.set(CGEventFlags::MaskNumericPad, matches!(code, 123..=126));
    CGEvent::set_flags(Some(&made), flags);
    if let Some(character) = text {
        let mut buffer = [0; 2];
        let units = character.encode_utf16(&mut buffer);
        // SAFETY: the length is that of `units`, which the call copies.
        unsafe {
            CGEvent::keyboard_set_unicode_string(Some(&made), units.len() as _, units.as_ptr());
        }
    }
    Some(made)
}
