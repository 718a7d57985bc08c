//! sway's IPC, which tells where windows are and arranges them.

use std::{
    collections::HashMap,
    env,
    io::{self, Read, Write},
    os::unix::net::UnixStream,
    path::PathBuf,
    time::Duration,
};

use deskhand_tree::{Point, Rect};
use serde::{Deserialize, de::DeserializeOwned};

use super::link::peer_pid;
use crate::{
    Arrange, Error, ErrorKind, HANG_TIME, Result, Window, WindowId,
    linux::{
        desktop_entries::OwnedWindow,
        display::{Job, process, window_gone},
    },
};

const RUN_COMMAND: u32 = 0;
const GET_TREE: u32 = 4;

/// The hidden workspace that is used in place of minimising.
const SCRATCHPAD: &str = "__i3_scratch";

/// How long an app may take to draw itself at a new size.
const REDRAW_WAIT: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Sway(PathBuf);

pub struct Scene {
    /// The bounding box of all outputs.
    pub screen: Rect,
    pub outputs: Vec<(String, Rect)>,
    /// The most recently used comes first.
    pub views: Vec<View>,
}

pub struct View {
    pub owned: OwnedWindow,
    /// Its id in XWayland, if it is an X11 window.
    pub xid: Option<WindowId>,
    pub visible: bool,
    /// With its border and title bar.
    pub outer: Rect,
    pub layer: Layer,
}

/// The stacking order, from back to front. While a window is full screen, only its dialogs are
/// visible, above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Tiled,
    FullScreen,
    Floating(usize),
}

impl View {
    /// Whether a window with these bounds has this view's size and lies within its border.
    pub fn is_filled_by(&self, bounds: Rect) -> bool {
        let Rect { width, height, .. } = self.owned.window.bounds;
        (bounds.width, bounds.height) == (width, height)
            && self.outer.intersection(bounds) == Some(bounds)
    }

    fn floats(&self) -> bool {
        matches!(self.layer, Layer::Floating(_))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: u64,
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    pid: Option<u32>,
    app_id: Option<String>,
    window: Option<u64>,
    window_properties: X11Properties,
    rect: Rect,
    window_rect: Rect,
    deco_rect: Rect,
    focused: bool,
    visible: bool,
    fullscreen_mode: u8,
    focus: Vec<u64>,
    nodes: Vec<Node>,
    floating_nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct X11Properties {
    instance: Option<String>,
    class: Option<String>,
    transient_for: Option<u64>,
}

#[derive(Deserialize)]
struct CommandReply {
    error: Option<String>,
}

impl Sway {
    /// Finds the IPC socket of the compositor with this pid. `None` if it is not sway.
    pub fn find(pid: Option<u32>) -> Option<Self> {
        let usual = env::var_os("XDG_RUNTIME_DIR")
            .zip(pid)
            .map(|(folder, pid)| {
                PathBuf::from(folder).join(format!(
                    "sway-ipc.{}.{pid}.sock",
                    crate::folders::own_user()
                ))
            });
        let mut sockets = usual
            .into_iter()
            .chain(env::var_os("SWAYSOCK").map(PathBuf::from));
        // A compositor that runs in a window of sway inherits sway's variable.
        let is_its = |socket| pid.is_none_or(|pid| peer_pid(&socket) == Some(pid));
        sockets
            .find(|path| UnixStream::connect(path).is_ok_and(is_its))
            .map(Self)
    }

    pub fn scene(&self) -> Result<Scene> {
        Ok(Scene::of(&self.call(GET_TREE, "")?))
    }

    pub fn arrange(&self, id: WindowId, change: Arrange, job: &Job) -> Result<()> {
        let scene = self.scene()?;
        let view = scene.view(id)?;
        let (before, outer) = (view.owned.window.bounds, view.outer);
        let run = |command: &str| self.run(id, command);
        let now = || Ok::<_, Error>(self.scene()?.view(id)?.owned.window.clone());
        let becomes =
            |wanted: &dyn Fn(&Window) -> bool| job.until(HANG_TIME, || Ok(wanted(&now()?)));
        // sway reports a size as soon as it has asked for it, before the app has taken it.
        let pid = view.owned.pid;
        let redrawn = || match process::is_stopped(pid) {
            true => Ok(false),
            false => process::wait_until_idle(pid, REDRAW_WAIT, job, || now().map(drop)),
        };
        if change != Arrange::Focus {
            job.sending()?;
        }
        let applied = match change {
            Arrange::Close => return run("kill"),
            Arrange::Focus => run("focus").and_then(|()| becomes(&|it| it.active))?,
            Arrange::Minimize => {
                run("move scratchpad").and_then(|()| becomes(&|it| it.minimized))?
            }
            Arrange::Maximize if view.layer == Layer::FullScreen => true,
            Arrange::Maximize => {
                run("fullscreen enable")?;
                job.until(HANG_TIME, || {
                    Ok(self.scene()?.view(id)?.layer == Layer::FullScreen)
                })?
            }
            // A tiled window cannot be moved or resized freely, so it is made to float first.
            Arrange::Move(_) | Arrange::Resize { .. } if !view.floats() => {
                redrawn()?;
                run("fullscreen disable, floating enable")?;
                job.until(REDRAW_WAIT, || Ok(now()?.bounds != before))?;
                if !self.scene()?.view(id)?.floats() {
                    return Err(Error::failed("sway did not let the window float"));
                }
                // A floating window gets the size that its app draws, and a slow app may still be
                // drawing one that it had as a tile.
                let Rect { width, height, .. } = now()?.bounds;
                redrawn()?;
                let drawn = now()?.bounds;
                if (drawn.width, drawn.height) != (width, height) {
                    self.arrange(id, Arrange::Resize { width, height }, job)?;
                }
                return self.arrange(id, change, job);
            }
            Arrange::Move(to) => {
                let x = to.x.saturating_sub(before.x - outer.x);
                let y = to.y.saturating_sub(before.y - outer.y);
                run(&format!("move absolute position {x} {y}"))?;
                becomes(&|it| (it.bounds.x, it.bounds.y) == (to.x, to.y) || it.bounds != before)?
            }
            Arrange::Resize { width, height } => {
                let wide = width.saturating_add(outer.width - before.width);
                let high = height.saturating_add(outer.height - before.height);
                run(&format!("resize set {wide} px {high} px"))?;
                becomes(&|it| {
                    (it.bounds.width, it.bounds.height) == (width, height) || it.bounds != before
                })?
            }
        };
        if matches!(change, Arrange::Maximize | Arrange::Resize { .. }) {
            redrawn()?;
        }
        applied
            .then_some(())
            .ok_or_else(|| Error::failed("sway did not do it; the screen may be locked"))
    }

    fn run(&self, id: WindowId, command: &str) -> Result<()> {
        let outcomes: Vec<CommandReply> =
            self.call(RUN_COMMAND, &format!("[con_id={}] {command}", id.0))?;
        match outcomes.into_iter().find_map(|outcome| outcome.error) {
            Some(cause) => Err(Error::failed(format!("sway refused: {cause}"))),
            None => Ok(()),
        }
    }

    fn call<T: DeserializeOwned>(&self, kind: u32, request: &str) -> Result<T> {
        let exchange = || {
            let mut socket = UnixStream::connect(&self.0)?;
            socket.set_read_timeout(Some(HANG_TIME))?;
            let length = (request.len() as u32).to_ne_bytes();
            socket.write_all(
                &[
                    b"i3-ipc",
                    &length[..],
                    &kind.to_ne_bytes(),
                    request.as_bytes(),
                ]
                .concat(),
            )?;
            let mut header = [0; 14];
            socket.read_exact(&mut header)?;
            let length = u32::from_ne_bytes([header[6], header[7], header[8], header[9]]);
            let mut reply = Vec::new();
            socket.take(length.into()).read_to_end(&mut reply)?;
            Ok(reply)
        };
        let reply = exchange().map_err(|error: io::Error| match error.kind() {
            io::ErrorKind::WouldBlock => {
                Error::new(ErrorKind::Unresponsive, "sway does not answer")
            }
            _ => Error::new(ErrorKind::NoDisplay, format!("sway has ended: {error}")),
        })?;
        // Titles come from apps, and need not be valid UTF-8.
        serde_json::from_str(&String::from_utf8_lossy(&reply))
            .map_err(|error| Error::failed(format!("sway's answer cannot be read: {error}")))
    }
}

impl Scene {
    fn of(root: &Node) -> Self {
        let outputs = root
            .nodes
            .iter()
            .filter_map(|it| Some((it.name.clone()?, it.rect)));
        let mut views = Vec::new();
        root.collect(Layer::Tiled, false, &mut views);
        // sway does not say which Wayland windows are dialogs, but it floats them.
        let ages: Vec<_> = views
            .iter()
            .map(|it| (it.owned.pid, it.owned.window.id.0))
            .collect();
        for view in views
            .iter_mut()
            .filter(|it| it.xid.is_none() && it.floats())
        {
            let OwnedWindow { pid, window, .. } = &mut view.owned;
            window.dialog = ages
                .iter()
                .any(|(owner, id)| owner == pid && *id < window.id.0);
        }
        Self {
            screen: root.rect,
            outputs: outputs
                .filter(|(name, _)| !name.starts_with("__"))
                .collect(),
            views,
        }
    }

    pub fn view(&self, id: WindowId) -> Result<&View> {
        (self.views.iter().find(|view| view.owned.window.id == id)).ok_or_else(window_gone)
    }

    pub fn is_laid_out_as(&self, other: &Self) -> bool {
        let layout = |scene: &Self| {
            let showing = scene.views.iter().filter(|it| it.visible);
            let positions =
                showing.map(|it| (it.owned.window.id, (it.owned.window.bounds, it.layer)));
            positions.collect::<HashMap<_, _>>()
        };
        layout(self) == layout(other)
    }

    pub fn view_at(&self, point: Point) -> Option<&View> {
        let there = self
            .views
            .iter()
            .filter(|view| view.visible && view.outer.contains(point));
        there.max_by_key(|view| view.layer)
    }
}

impl Node {
    fn collect(&self, layer: Layer, hidden: bool, views: &mut Vec<View>) {
        let workspace = self.kind == "workspace";
        let hidden = hidden || (workspace && self.name.as_deref() == Some(SCRATCHPAD));
        // Workspaces always claim to be full screen.
        let layer = if self.fullscreen_mode != 0 && !workspace {
            Layer::FullScreen
        } else {
            layer
        };
        if let Some(pid) = self.pid {
            views.push(self.view(pid, layer, hidden));
        }
        let tiles = self.nodes.iter().map(|node| (layer, node));
        let floating = (0..).map(Layer::Floating).zip(&self.floating_nodes);
        let mut children: Vec<_> = tiles.chain(floating).collect();
        let recency = |node: &Node| self.focus.iter().position(|id| *id == node.id);
        children.sort_by_key(|(_, node)| recency(node).unwrap_or(usize::MAX));
        for (layer, child) in children {
            child.collect(layer, hidden, views);
        }
    }

    fn view(&self, pid: u32, layer: Layer, minimized: bool) -> View {
        let (rect, inner, bar) = (self.rect, self.window_rect, self.deco_rect.height);
        let X11Properties {
            instance,
            class,
            transient_for,
        } = &self.window_properties;
        // sway counts a top border even where it draws none, as on a full-screen window.
        let top = inner.y.min((rect.height - inner.height).max(0));
        let window = Window {
            id: WindowId(self.id),
            title: self.name.clone().unwrap_or_default(),
            bounds: Rect {
                x: rect.x + inner.x,
                y: rect.y + top,
                ..inner
            },
            active: self.focused,
            minimized,
            dialog: transient_for.is_some(),
            ..Window::default()
        };
        let classes = [&self.app_id, instance, class]
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        View {
            owned: OwnedWindow {
                pid,
                classes,
                window,
            },
            xid: self.window.map(WindowId),
            visible: self.visible,
            outer: Rect {
                y: rect.y - bar,
                height: rect.height + bar,
                ..rect
            },
            layer,
        }
    }
}
