//! Notices the user's keys and clicks. The tap only listens, and is off while nobody asks.

use std::{
    cell::RefCell,
    ffi::c_void,
    ptr::{self, NonNull},
    sync::LazyLock,
};

use objc2::MainThreadMarker;
use objc2_core_foundation::{CFMachPort, CFRetained, CFRunLoop, kCFRunLoopDefaultMode};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventTapCallBack, CGEventTapLocation, CGEventTapOptions,
    CGEventTapPlacement, CGEventTapProxy, CGEventType,
};
use tokio::sync::broadcast;

use super::{events::MARK, main_thread};
use crate::{UserEvent, macos::backend::ESCAPE};

const KINDS: [CGEventType; 4] = [
    CGEventType::KeyDown,
    CGEventType::LeftMouseDown,
    CGEventType::RightMouseDown,
    CGEventType::OtherMouseDown,
];

static EVENTS: LazyLock<broadcast::Sender<UserEvent>> =
    LazyLock::new(|| broadcast::Sender::new(64));

thread_local! {
    /// Used on the main thread only, so switching it on and off cannot race.
    static TAP: RefCell<Option<CFRetained<CFMachPort>>> = const { RefCell::new(None) };
}

pub fn subscribe() -> broadcast::Receiver<UserEvent> {
    let receiver = EVENTS.subscribe();
    main_thread::spawn(|main| {
        start(main);
    });
    receiver
}

/// Creates the tap if needed, and returns whether it exists.
pub fn start(_: MainThreadMarker) -> bool {
    if TAP.with_borrow(Option::is_none) {
        // SAFETY: `observe` has the callback's signature, and takes no context.
        TAP.set(unsafe { create(CGEventTapLocation::SessionEventTap, &KINDS, Some(observe)) });
    }
    enable_while_wanted();
    TAP.with_borrow(Option::is_some)
}

fn enable_while_wanted() {
    if let Some(tap) = TAP.with_borrow(Clone::clone) {
        let wanted = EVENTS.receiver_count() > 0;
        // Switching it off sends it an event, which must not switch it off again.
        if CGEvent::tap_is_enabled(&tap) != wanted {
            CGEvent::tap_enable(&tap, wanted);
        }
    }
}

/// Makes a tap that only listens, on the main thread's run loop.
///
/// # Safety
/// `observe` must not use its context, which is null.
pub unsafe fn create(
    place: CGEventTapLocation,
    kinds: &[CGEventType],
    observe: CGEventTapCallBack,
) -> Option<CFRetained<CFMachPort>> {
    // SAFETY: the caller vouches for the callback.
    let tap = unsafe {
        CGEvent::tap_create(
            place,
            CGEventTapPlacement::HeadInsertEventTap,
            CGEventTapOptions::ListenOnly,
            kinds.iter().map(|kind| 1 << kind.0).sum(),
            observe,
            ptr::null_mut(),
        )
    }?;
    let source = CFMachPort::new_run_loop_source(None, Some(&tap), 0)?;
    // SAFETY: the mode is a constant of CoreFoundation.
    CFRunLoop::main()?.add_source(Some(&source), unsafe { kCFRunLoopDefaultMode });
    Some(tap)
}

unsafe extern "C-unwind" fn observe(
    _: CGEventTapProxy,
    kind: CGEventType,
    event: NonNull<CGEvent>,
    _: *mut c_void,
) -> *mut CGEvent {
    // SAFETY: the event lives until the callback returns.
    let field = |field| CGEvent::integer_value_field(Some(unsafe { event.as_ref() }), field);
    let seen = match kind {
        CGEventType::TapDisabledByTimeout | CGEventType::TapDisabledByUserInput => None,
        _ if field(CGEventField::EventSourceUserData) == MARK => None,
        // The key that started the work may still be down.
        CGEventType::KeyDown if field(CGEventField::KeyboardEventAutorepeat) != 0 => None,
        CGEventType::KeyDown if field(CGEventField::KeyboardEventKeycode) == i64::from(ESCAPE) => {
            Some(UserEvent::Escape)
        }
        _ => Some(UserEvent::Other),
    };
    if let Some(seen) = seen {
        let _ = EVENTS.send(seen);
    }
    enable_while_wanted();
    event.as_ptr()
}
