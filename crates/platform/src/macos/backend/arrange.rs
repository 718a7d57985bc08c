//! Raising, moving and closing windows.

use deskhand_tree::Rect;
use objc2_core_foundation::{CGPoint, CGSize};

use super::{
    Mac,
    actions::{Actor, or_else},
    element::{Element, Fault, Result},
    poll_until,
    quirks::ENHANCED,
    value::Value,
};
use crate::{
    AppKey, Arrange, ByProcess, Deadline, Error, ErrorKind, HANG_TIME, Receiver, WindowId,
};

impl Mac {
    pub(super) fn arrange(
        &self,
        id: WindowId,
        change: Arrange,
        deadline: &Deadline,
    ) -> crate::Result<()> {
        let gone = || Error::new(ErrorKind::Gone, "the window no longer exists");
        let (pid, window) = self.find_window(id).ok_or_else(gone)?;
        let actor = Actor {
            mac: self,
            pid,
            deadline,
        };
        self.in_app(pid, || match (change, window.as_ref()) {
            (Arrange::Focus, window) => focus(&actor, id, window),
            (_, None) => {
                self.require_permission()?;
                Err(Error::unsupported("the app does not let its window be arranged").into())
            }
            (Arrange::Move(to), Some(window)) => without_animation(pid, || {
                actor.write(window, "AXPosition", &position(to.x, to.y))
            }),
            (Arrange::Resize { width, height }, Some(window)) => {
                without_animation(pid, || actor.write(window, "AXSize", &size(width, height)))
            }
            (Arrange::Maximize, Some(window)) => {
                without_animation(pid, || maximize(&actor, window))
            }
            (Arrange::Minimize, Some(window)) => minimize(&actor, window, true),
            (Arrange::Close, Some(window)) => match window.get("AXCloseButton")?.element() {
                Some(button) => actor.act(button, &["AXPress"]),
                None => Err(Error::unsupported("the window has no close button").into()),
            },
        })
    }
}

fn focus(actor: &Actor, id: WindowId, window: Option<&Element>) -> Result<()> {
    let (mac, pid, yes) = (actor.mac, actor.pid, Value::Flag(true));
    let to = Receiver {
        app: AppKey::of_process(pid),
        window: Some(id),
    };
    let has_keyboard = || Ok(mac.has_keyboard(to));
    actor.deadline.check()?;
    if let Some(window) = window {
        or_else(minimize(actor, window, false), || Ok(()))?;
        // Panels cannot be main, so only the outcome is checked.
        let _ = window.set("AXMain", &yes);
        or_else(actor.act(window, &["AXRaise"]), || Ok(()))?;
    }
    if !mac.has_keyboard(to) {
        // Since macOS 14 a background process may be refused activation; through AX it is not.
        mac.system.activate(pid);
        let _ = Element::application(pid).set("AXFrontmost", &yes);
    }
    if poll_until(HANG_TIME, actor.deadline, has_keyboard)? {
        return Ok(());
    }
    mac.require_permission()?;
    Err(Error::failed("the window did not get the keyboard; a dialog may be holding it").into())
}

/// Minimises or restores a window. It waits longer than for other writes, because of the animation.
fn minimize(actor: &Actor, window: &Element, wanted: bool) -> Result<()> {
    let holds = || Ok(window.get("AXMinimized")?.is_true() == wanted);
    let written = actor.write(window, "AXMinimized", &Value::Flag(wanted));
    or_else(written, || {
        let can = holds()? || window.is_settable("AXMinimized")?;
        match can && poll_until(HANG_TIME, actor.deadline, holds)? {
            true => Ok(()),
            false => Err(Error::unsupported("the window cannot be minimised").into()),
        }
    })
}

/// Fills the display that holds most of the window. The green button would open a new Space.
fn maximize(actor: &Actor, window: &Element) -> Result<()> {
    let bounds = window.get_all(&["AXPosition", "AXSize"])?.bounds();
    let shared = |area: &Rect| {
        let part = bounds.and_then(|bounds| bounds.intersection(*area));
        part.map(|part| i64::from(part.width) * i64::from(part.height))
    };
    let areas = actor.mac.system.work_areas(actor.deadline)?;
    let area = areas.into_iter().rev().max_by_key(shared);
    let area = area.ok_or_else(|| Fault::from(Error::failed("there is no display")))?;
    actor.write(window, "AXPosition", &position(area.x, area.y))?;
    actor.write(window, "AXSize", &size(area.width, area.height))
}

/// Runs `change` with the enhanced mode off. In that mode a window slides into place, and a second
/// change cuts the first short.
fn without_animation(pid: u32, change: impl FnOnce() -> Result<()>) -> Result<()> {
    let app = Element::application(pid);
    if !app.get(ENHANCED).is_ok_and(|value| value.is_true()) {
        return change();
    }
    let _ = app.set(ENHANCED, &Value::Flag(false));
    let changed = change();
    let _ = app.set(ENHANCED, &Value::Flag(true));
    changed
}

fn position(x: i32, y: i32) -> Value {
    Value::Point(CGPoint::new(x.into(), y.into()))
}

fn size(width: i32, height: i32) -> Value {
    Value::Size(CGSize::new(width.into(), height.into()))
}
