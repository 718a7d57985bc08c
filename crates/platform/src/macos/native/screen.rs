//! The session, its displays, and the window server's list.

use std::{ffi::c_void, sync::LazyLock};

use deskhand_tree::{Point, Rect};
use objc2::MainThreadMarker;
use objc2_app_kit::NSScreen;
use objc2_application_services::{AXError, AXUIElement};
use objc2_core_foundation::{
    CFBoolean, CFDictionary, CFNumber, CFRetained, CFString, CFType, CGPoint, CGRect, ConcreteType,
};
use objc2_core_graphics::{
    CGRectMakeWithDictionaryRepresentation, CGSessionCopyCurrentDictionary,
    CGWindowListCopyWindowInfo, CGWindowListOption, kCGNullWindowID, kCGWindowAlpha,
    kCGWindowBounds, kCGWindowLayer, kCGWindowName, kCGWindowNumber, kCGWindowOwnerPID,
};

use crate::{
    WindowId,
    macos::backend::system::{Session, Surface},
};

pub fn session() -> Session {
    let Some(session) = CGSessionCopyCurrentDictionary() else {
        return Session::Absent;
    };
    let flag = |name| {
        let flag = entry::<CFBoolean>(&session, &CFString::from_static_str(name));
        flag.map(|flag| flag.as_bool())
    };
    // Off the console, another user has the screen.
    match (
        flag("CGSSessionScreenIsLocked"),
        flag("kCGSSessionOnConsoleKey"),
    ) {
        (Some(true), _) | (_, Some(false)) => Session::Locked,
        _ => Session::Open,
    }
}

pub fn surfaces() -> Vec<Surface> {
    let which = CGWindowListOption::OptionOnScreenOnly | CGWindowListOption::ExcludeDesktopElements;
    let Some(list) = CGWindowListCopyWindowInfo(which, kCGNullWindowID) else {
        return Vec::new();
    };
    // SAFETY: the list is documented to hold dictionaries.
    let list = unsafe { list.cast_unchecked::<CFDictionary>() };
    list.iter().filter_map(|info| surface(&info)).collect()
}

fn surface(info: &CFDictionary) -> Option<Surface> {
    // SAFETY: these are constants of CoreGraphics.
    let [id, pid, layer, alpha, place, title] = unsafe {
        [
            kCGWindowNumber,
            kCGWindowOwnerPID,
            kCGWindowLayer,
            kCGWindowAlpha,
            kCGWindowBounds,
            kCGWindowName,
        ]
    };
    let number = |key| entry::<CFNumber>(info, key);
    let (place, mut bounds) = (entry::<CFDictionary>(info, place)?, CGRect::ZERO);
    // SAFETY: the dictionary is the documented form of a rectangle, and `bounds` outlives the call.
    let has_bounds = unsafe { CGRectMakeWithDictionaryRepresentation(Some(&place), &mut bounds) };
    let is_clear = number(alpha).and_then(|alpha| alpha.as_f64()) == Some(0.0);
    (has_bounds && !is_clear).then_some(Surface {
        id: WindowId(number(id)?.as_i64()?.try_into().ok()?),
        pid: number(pid)?.as_i64()?.try_into().ok()?,
        layer: number(layer)?.as_i32()?,
        bounds: rect(bounds),
        title: entry::<CFString>(info, title).map_or_else(String::new, |title| title.to_string()),
    })
}

fn entry<T: ConcreteType>(info: &CFDictionary, key: &CFString) -> Option<CFRetained<T>> {
    // SAFETY: the dictionaries of CoreGraphics have strings as keys and objects as values.
    let info = unsafe { info.cast_unchecked::<CFString, CFType>() };
    info.get(key)?.downcast().ok()
}

fn rect(CGRect { origin, size }: CGRect) -> Rect {
    let [x, y, width, height] =
        [origin.x, origin.y, size.width, size.height].map(|number| number.round() as i32);
    Rect::new(x, y, width, height)
}

/// Returns the window server's number for a window. Only a private function gives it.
pub fn window_id(window: &AXUIElement) -> Option<WindowId> {
    type GetWindow = unsafe extern "C" fn(&AXUIElement, &mut u32) -> AXError;
    static GET_WINDOW: LazyLock<Option<GetWindow>> = LazyLock::new(|| {
        let address = super::private_function(c"_AXUIElementGetWindow")?;
        // SAFETY: this is the function's signature.
        Some(unsafe { std::mem::transmute::<*mut c_void, GetWindow>(address) })
    });
    let mut number = 0;
    // SAFETY: both references outlive the call.
    let error = unsafe { (*GET_WINDOW)?(window, &mut number) };
    (error == AXError::Success && number != 0).then_some(WindowId(number.into()))
}

/// Whether a display shows this point. It asks CoreGraphics, since AppKit's list of screens goes
/// stale in a process that is not an app.
pub fn is_on_screen(point: Point) -> bool {
    #[link(name = "CoreGraphics", kind = "framework")]
    unsafe extern "C" {
        fn CGGetDisplaysWithPoint(at: CGPoint, room: u32, ids: &mut u32, count: &mut u32) -> i32;
    }
    let (at, mut count) = (CGPoint::new(point.x.into(), point.y.into()), 0);
    // SAFETY: there is room for the one id that is asked for.
    let error = unsafe { CGGetDisplaysWithPoint(at, 1, &mut 0, &mut count) };
    error == 0 && count > 0
}

/// Lists each display's work area. AppKit counts upwards from the bottom of the first display, so
/// `y` is flipped.
pub fn work_areas(main: MainThreadMarker) -> Vec<Rect> {
    let screens = NSScreen::screens(main).to_vec();
    let top = screens.first().map_or(0.0, |s| s.frame().size.height);
    let areas = screens.iter().map(|screen| {
        let mut area = screen.visibleFrame();
        area.origin.y = top - area.origin.y - area.size.height;
        rect(area)
    });
    areas.collect()
}
