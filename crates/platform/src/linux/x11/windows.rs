//! Lists windows, and finds the one that has the focus or lies at a point.

use deskhand_tree::{Point, Rect, WindowStyle};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, MapState, Window as Xid, WindowClass};

use super::server::{Server, unless_gone};
use crate::{
    AppKey, ByProcess, Result, Window, WindowHit, WindowId, linux::desktop_entries::OwnedWindow,
};

/// The flag by which Motif's hints say that their third number, the decorations, counts.
const SETS_DECORATIONS: u32 = 2;

/// A child of the root that is on the screen: a window manager's frame, or a pop-up.
pub struct Layer {
    pub window: Xid,
    pub popup: bool,
    pub bounds: Rect,
}

impl Server {
    /// Lists the apps' windows, front to back.
    pub fn windows(&self) -> Result<Vec<OwnedWindow>> {
        let stacking = self.property(self.root, self.atoms._NET_CLIENT_LIST_STACKING)?;
        let focus = self.focus()?;
        let mut ids = stacking.numbers()?;
        if ids.is_empty() {
            ids = self
                .property(self.root, self.atoms._NET_CLIENT_LIST)?
                .numbers()?;
        }
        if ids.is_empty() && self.window_manager()?.is_none() {
            let layers = self.layers()?.into_iter().filter(|layer| !layer.popup);
            ids = layers.map(|layer| layer.window).collect();
        }
        // Every request is sent before the first reply is read.
        let asked: Result<Vec<_>> = ids.iter().rev().map(|&id| self.query_window(id)).collect();
        let active = self.active_among(&ids, focus)?;
        let answers = asked?.into_iter().map(|answer| unless_gone(answer(active)));
        answers
            .filter_map(|it| it.map(Option::flatten).transpose())
            .collect()
    }

    /// Requests a window's properties, and returns a function that reads the replies, given the
    /// active window.
    fn query_window(
        &self,
        id: Xid,
    ) -> Result<impl FnOnce(Option<Xid>) -> Result<Option<OwnedWindow>>> {
        let atoms = &self.atoms;
        let title = self.property(id, atoms._NET_WM_NAME)?;
        let old_title = self.property(id, AtomEnum::WM_NAME)?;
        let class = self.property(id, AtomEnum::WM_CLASS)?;
        let states = self.property(id, atoms._NET_WM_STATE)?;
        let kinds = self.property(id, atoms._NET_WM_WINDOW_TYPE)?;
        let owner = self.property(id, AtomEnum::WM_TRANSIENT_FOR)?;
        let hints = self.property(id, atoms._MOTIF_WM_HINTS)?;
        let (pid, bounds) = (self.query_pid(id), self.query_bounds(id)?);
        Ok(move |active: Option<Xid>| {
            let (states, kinds) = (states.numbers()?, kinds.numbers()?);
            let desktop_parts = [
                atoms._NET_WM_WINDOW_TYPE_DESKTOP,
                atoms._NET_WM_WINDOW_TYPE_DOCK,
                atoms._NET_WM_WINDOW_TYPE_NOTIFICATION,
            ];
            let active = active == Some(id);
            if !active && kinds.iter().any(|kind| desktop_parts.contains(kind)) {
                return Ok(None);
            }
            let Some(pid) = pid()? else {
                return Ok(None);
            };
            let title = title.text()?;
            let window = Window {
                id: WindowId(id.into()),
                title: if title.is_empty() {
                    old_title.text()?
                } else {
                    title
                },
                bounds: bounds()?,
                active,
                minimized: states.contains(&atoms._NET_WM_STATE_HIDDEN),
                dialog: owner.number()?.is_some()
                    || kinds.contains(&atoms._NET_WM_WINDOW_TYPE_DIALOG)
                    || states.contains(&atoms._NET_WM_STATE_MODAL),
                style: match hints.numbers()?[..] {
                    _ if kinds.contains(&atoms._NET_WM_WINDOW_TYPE_SPLASH) => WindowStyle::Splash,
                    [flags, _, 0, ..] if flags & SETS_DECORATIONS != 0 => WindowStyle::Borderless,
                    _ => WindowStyle::Normal,
                },
            };
            let classes = split_classes(&class.text()?);
            Ok(Some(OwnedWindow {
                pid,
                classes,
                window,
            }))
        })
    }

    pub fn classes(&self, window: Xid) -> Result<Vec<String>> {
        Ok(split_classes(
            &self.property(window, AtomEnum::WM_CLASS)?.text()?,
        ))
    }

    /// Returns a window's bounds without the shadow that its app may draw.
    pub fn bounds(&self, window: Xid) -> Result<Rect> {
        self.query_bounds(window)?()
    }

    fn query_bounds(&self, window: Xid) -> Result<impl FnOnce() -> Result<Rect>> {
        let shadow = self.property(window, self.atoms._GTK_FRAME_EXTENTS)?;
        let whole = self.query_geometry(window)?;
        Ok(move || {
            let whole = whole()?;
            let sides = shadow
                .numbers()?
                .into_iter()
                .map(|side| i32::from(side as u16));
            Ok(match sides.collect::<Vec<_>>()[..] {
                [left, right, top, bottom] => Rect::new(
                    whole.x + left,
                    whole.y + top,
                    whole.width - left - right,
                    whole.height - top - bottom,
                ),
                _ => whole,
            })
        })
    }

    /// Returns the part of the screen that panels leave free.
    pub fn work_area(&self) -> Result<Option<Rect>> {
        let areas = self
            .property(self.root, self.atoms._NET_WORKAREA)?
            .numbers()?;
        let first = areas.first_chunk().map(|area| area.map(u32::cast_signed));
        Ok(first.map(|[x, y, width, height]| Rect::new(x, y, width, height)))
    }

    pub fn window_manager(&self) -> Result<Option<String>> {
        let check = self.property(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?;
        match check.number()? {
            Some(window) => unless_gone(self.property(window, self.atoms._NET_WM_NAME)?.text()),
            None => Ok(None),
        }
    }

    /// Finds the active window in fewer round trips if the focus is on one of these or on its child.
    fn active_among(&self, windows: &[Xid], focus: Xid) -> Result<Option<Xid>> {
        if windows.contains(&focus) {
            return Ok(Some(focus));
        }
        match self.link.query_tree(focus)?.reply() {
            Ok(tree) if windows.contains(&tree.parent) => Ok(Some(tree.parent)),
            _ => self.active_window(),
        }
    }

    /// Finds the top-level window that keys go to.
    pub fn active_window(&self) -> Result<Option<Xid>> {
        let focus = self.focus()?;
        if focus == x11rb::NONE {
            return Ok(None);
        }
        match unless_gone(self.top_level(focus))?.flatten() {
            Some(window) => Ok(Some(window)),
            // A pop-up has the focus, on behalf of the window that the manager knows.
            None => {
                let active = self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
                Ok(active.number()?.filter(|window| *window != x11rb::NONE))
            }
        }
    }

    /// Finds the window that has the focus, which is often a hidden child of the visible one.
    pub fn focus(&self) -> Result<Xid> {
        const FOLLOWS_POINTER: Xid = 1;
        let focus = self.link.get_input_focus()?.reply()?.focus;
        if focus == FOLLOWS_POINTER || focus == self.root {
            let under = self.link.query_pointer(self.root)?.reply()?.child;
            return Ok(unless_gone(self.client_in(under))?
                .flatten()
                .unwrap_or(under));
        }
        Ok(focus)
    }

    /// Finds the top-level window that contains this one. `None` inside a pop-up.
    pub fn top_level(&self, mut window: Xid) -> Result<Option<Xid>> {
        while !self.is_managed(window)? {
            let parent = self.link.query_tree(window)?.reply()?.parent;
            if parent == self.root || parent == x11rb::NONE {
                let popup = self
                    .link
                    .get_window_attributes(window)?
                    .reply()?
                    .override_redirect;
                return Ok((!popup).then_some(window));
            }
            window = parent;
        }
        Ok(Some(window))
    }

    /// Finds the child of the root that holds a window, which is the window manager's frame if it has one.
    pub fn frame_of(&self, mut window: Xid) -> Result<Xid> {
        loop {
            let parent = self.link.query_tree(window)?.reply()?.parent;
            if parent == self.root || parent == x11rb::NONE {
                return Ok(window);
            }
            window = parent;
        }
    }

    fn is_managed(&self, window: Xid) -> Result<bool> {
        Ok(self
            .property(window, self.atoms.WM_STATE)?
            .number()?
            .is_some())
    }

    /// Finds the app's window inside a window manager's frame.
    pub fn client_in(&self, frame: Xid) -> Result<Option<Xid>> {
        const FRAME_DEPTH: usize = 3;
        let mut level = vec![frame];
        for _ in 0..FRAME_DEPTH {
            let mut below = Vec::new();
            for window in level {
                if self.is_managed(window)? {
                    return Ok(Some(window));
                }
                below.extend(self.link.query_tree(window)?.reply()?.children.iter().rev());
            }
            level = below;
        }
        Ok(None)
    }

    /// Lists the root's visible children, back to front.
    pub fn layers(&self) -> Result<Vec<Layer>> {
        let children = self.link.query_tree(self.root)?.reply()?.children;
        let mut asked = Vec::new();
        for window in children {
            asked.push((
                window,
                self.link.get_window_attributes(window)?,
                self.link.get_geometry(window)?,
            ));
        }
        let showing = asked.into_iter().filter_map(|(window, attributes, place)| {
            let (attributes, place) = (attributes.reply().ok()?, place.reply().ok()?);
            let outer = |inner: u16| i32::from(inner) + 2 * i32::from(place.border_width);
            let bounds = Rect::new(
                place.x.into(),
                place.y.into(),
                outer(place.width),
                outer(place.height),
            );
            (attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT)
                .then_some(Layer {
                    window,
                    popup: attributes.override_redirect,
                    bounds,
                })
        });
        Ok(showing.collect())
    }

    pub fn window_at(&self, point: Point) -> Result<Option<WindowHit>> {
        let (Ok(x), Ok(y)) = (point.x.try_into(), point.y.try_into()) else {
            return Ok(None);
        };
        if !self.geometry(self.root)?.contains(point) {
            return Ok(None);
        }
        // Ask the server, which knows about shaped and click-through windows.
        let layer = self
            .link
            .translate_coordinates(self.root, self.root, x, y)?
            .reply()?
            .child;
        if layer == x11rb::NONE {
            return Ok(None);
        }
        let hit = || {
            let window = match self.client_in(layer)? {
                Some(client) => Some(client),
                None => self.top_level(layer)?,
            };
            let pid = self.pid(window.unwrap_or(layer))?;
            let window = window.map(|window| WindowId(window.into()));
            Ok(pid.map(|pid| WindowHit {
                app: AppKey::of_process(pid),
                window,
            }))
        };
        Ok(unless_gone(hit())?.flatten())
    }
}

fn split_classes(property: &str) -> Vec<String> {
    property.split_terminator('\0').map(String::from).collect()
}
