//! The event tap for a recording. It only listens, and exists only while the recording does.

use std::{cell::RefCell, ffi::c_void, ptr::NonNull};

use objc2::MainThreadMarker;
use objc2_core_foundation::{CFMachPort, CFRetained};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags, CGEventTapLocation, CGEventTapProxy, CGEventType,
};
use tokio::{sync::mpsc, time::Instant};

use super::{events, main_thread, tap};
use crate::{
    Button, InputKind,
    keys::Modifiers,
    macos::backend::system::{Tapped, TappedKey, TappedKind},
};

// The objc2 crates do not cover Carbon.
#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    fn IsSecureEventInputEnabled() -> u8;
}

const KINDS: [CGEventType; 9] = [
    CGEventType::KeyDown,
    CGEventType::LeftMouseDown,
    CGEventType::LeftMouseUp,
    CGEventType::RightMouseDown,
    CGEventType::RightMouseUp,
    CGEventType::OtherMouseDown,
    CGEventType::MouseMoved,
    CGEventType::LeftMouseDragged,
    CGEventType::ScrollWheel,
];

struct Tap {
    port: CFRetained<CFMachPort>,
    events: mpsc::UnboundedSender<Tapped>,
}

impl Drop for Tap {
    fn drop(&mut self) {
        CGEvent::tap_enable(&self.port, false);
        // This also takes its source off the run loop.
        self.port.invalidate();
    }
}

thread_local! {
    /// Used on the main thread only.
    static TAP: RefCell<Option<Tap>> = const { RefCell::new(None) };
}

/// Replaces the tap. `None` if macOS refuses to make one.
pub fn start(_: MainThreadMarker) -> Option<mpsc::UnboundedReceiver<Tapped>> {
    // Only this late in their way do events name the process that gets them.
    let place = CGEventTapLocation::AnnotatedSessionEventTap;
    // SAFETY: `observe` has the callback's signature, and takes no context.
    let port = unsafe { tap::create(place, &KINDS, Some(observe)) }?;
    let (events, receiver) = mpsc::unbounded_channel();
    TAP.set(Some(Tap { port, events }));
    Some(receiver)
}

unsafe extern "C-unwind" fn observe(
    _: CGEventTapProxy,
    kind: CGEventType,
    event: NonNull<CGEvent>,
    _: *mut c_void,
) -> *mut CGEvent {
    TAP.with_borrow(|tap| match (tap, kind) {
        (None, _) => {}
        // The tap is not freed inside its own callback.
        (Some(tap), _) if tap.events.is_closed() => main_thread::spawn(|_| {
            TAP.with_borrow_mut(|tap| drop(tap.take_if(|tap| tap.events.is_closed())));
        }),
        (Some(tap), CGEventType::TapDisabledByTimeout | CGEventType::TapDisabledByUserInput) => {
            CGEvent::tap_enable(&tap.port, true);
        }
        // SAFETY: the event lives until the callback returns.
        (Some(tap), _) => drop(tap.events.send(read(kind, unsafe { event.as_ref() }))),
    });
    event.as_ptr()
}

fn read(kind: CGEventType, event: &CGEvent) -> Tapped {
    let field = |field| CGEvent::integer_value_field(Some(event), field);
    let (point, flags) = (events::point_of(event), CGEvent::flags(Some(event)));
    let held = Modifiers {
        ctrl: flags.contains(CGEventFlags::MaskControl),
        alt: flags.contains(CGEventFlags::MaskAlternate),
        shift: flags.contains(CGEventFlags::MaskShift),
        meta: flags.contains(CGEventFlags::MaskCommand),
    };
    let press = |button| {
        TappedKind::Pointer(InputKind::Press {
            point,
            button,
            held,
        })
    };
    let release = |button| TappedKind::Pointer(InputKind::Release { point, button });
    let kind = match kind {
        CGEventType::KeyDown => TappedKind::Key(TappedKey {
            code: field(CGEventField::KeyboardEventKeycode) as u16,
            held,
            text: text_of(event),
            pid: field(CGEventField::EventTargetUnixProcessID)
                .try_into()
                .ok(),
            // SAFETY: it takes no arguments, and the tap's callback runs on the main thread.
            is_secure: unsafe { IsSecureEventInputEnabled() } != 0,
        }),
        CGEventType::LeftMouseDown => press(Button::Left),
        CGEventType::RightMouseDown => press(Button::Right),
        CGEventType::LeftMouseUp => release(Button::Left),
        CGEventType::RightMouseUp => release(Button::Right),
        CGEventType::OtherMouseDown => TappedKind::Pointer(InputKind::OtherButton),
        CGEventType::ScrollWheel => TappedKind::Pointer(InputKind::Wheel),
        _ => TappedKind::Pointer(InputKind::Move),
    };
    Tapped {
        at: Instant::now(),
        is_ours: field(CGEventField::EventSourceUserData) == events::MARK,
        kind,
    }
}

fn text_of(event: &CGEvent) -> String {
    let (mut units, mut length) = ([0u16; 20], 0);
    // SAFETY: the capacity is the buffer's own, and both pointers outlive the call.
    unsafe {
        let (capacity, buffer) = (units.len() as _, units.as_mut_ptr());
        CGEvent::keyboard_get_unicode_string(Some(event), capacity, &raw mut length, buffer);
    }
    String::from_utf16_lossy(units.get(..length as usize).unwrap_or(&units))
}
