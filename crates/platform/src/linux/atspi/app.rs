//! Finds an app's top-level elements, and matches them with the window system's windows.

use std::{sync::Arc, time::Duration};

use atspi_common::{Role as Native, State};
use deskhand_tree::{MAX_DEPTH, Point, Rect, Role};
use futures_util::future::{join_all, try_join_all};
use tokio::{time::Instant, try_join};

use super::{
    bus::Bus,
    context::{Context, may_be_showing},
    menus,
    object::{Object, when},
    peer::{GTK_SUFFIX, Process, gone},
    placement::{self, FrameInfo, Placement},
    table::Table,
};
use crate::{
    Deadline, Error, ErrorKind, HANG_TIME, Result, Window, WindowId,
    linux::{
        bridges,
        display::{WindowSystem, app_hung, process},
        quirks::Quirk,
    },
};

/// How long an app may take to lay itself out at a new size.
const RESIZE_WAIT: Duration = Duration::from_secs(1);
const RESIZE_POLL: Duration = Duration::from_millis(20);

/// A process, as the accessibility bus and the window system know it.
pub struct App<'a> {
    pub bus: &'a Bus,
    pub process: Arc<Process>,
    pub windows: Vec<Window>,
    /// The processes that have windows.
    pub pids_with_windows: Vec<u32>,
    pub window_system: WindowSystem,
}

/// A window, dialog or pop-up.
pub struct Frame {
    pub object: Object,
    pub window: Option<WindowId>,
    pub context: Context,
    pub popup: bool,
    pub active: bool,
    title: String,
    extents: Option<Rect>,
    showing: bool,
}

impl Frame {
    async fn read(object: Object) -> Result<Self> {
        let (facts, title) = try_join!(object.facts(), object.name())?;
        Ok(Self {
            window: None,
            context: Context::top(Placement::default()),
            popup: matches!(
                facts.native,
                Native::Window | Native::Menu | Native::PopupMenu | Native::ToolTip
            ),
            active: facts.states.has(State::Active),
            showing: may_be_showing(object.toolkit(), facts.states),
            extents: facts.extents.filter(|extents| !extents.is_empty()),
            object,
            title,
        })
    }

    pub fn covers(&self, point: Point) -> bool {
        self.showing
            && self
                .extents
                .is_some_and(|extents| self.context.placement.to_screen(extents).contains(point))
    }
}

impl App<'_> {
    /// Returns the root of each of the process's registrations on the bus. A Qt app with GTK's
    /// theme has two, and its file dialogs are in the second.
    pub async fn roots(&self, registered: &[(String, u32)]) -> Result<Vec<Object>> {
        let mut names: Vec<_> = registered
            .iter()
            .filter(|(_, pid)| *pid == self.process.pid)
            .collect();
        if names.is_empty() {
            names.extend(self.behind_proxy(registered).await);
        }
        if names.is_empty() {
            return Err(self.no_tree());
        }
        let peers = join_all(
            names
                .iter()
                .map(|(name, _)| self.bus.peer(&self.process, name)),
        )
        .await;
        if let Some(Err(error)) = peers.first().filter(|_| peers.iter().all(Result::is_err)) {
            return Err(error.clone());
        }
        Ok(peers.into_iter().flatten().map(Object::root).collect())
    }

    /// Finds the registration of a sandboxed app. Such an app reaches the bus through a proxy,
    /// whose pid owns no window. The right proxy is the only one with a frame that is titled like
    /// one of the app's windows.
    async fn behind_proxy<'r>(&self, registered: &'r [(String, u32)]) -> Option<&'r (String, u32)> {
        let is_proxy = |pid: u32| {
            std::fs::read_to_string(format!("/proc/{pid}/comm"))
                .is_ok_and(|name| name.trim() == "xdg-dbus-proxy")
        };
        let has_our_title = |entry: &'r (String, u32)| async move {
            let titles = async {
                let root = Object::root(self.bus.peer(&self.bus.process(entry.1), &entry.0).await?);
                let frames = root.own_children().await?;
                try_join_all(frames.iter().map(Object::name)).await
            };
            let titles = tokio::time::timeout(crate::HANG_TIME / 2, titles)
                .await
                .ok()?
                .ok()?;
            let ours = |title: &String| {
                self.windows
                    .iter()
                    .any(|window| !window.title.is_empty() && title.starts_with(&window.title))
            };
            titles.iter().any(ours).then_some(entry)
        };
        let proxies: Vec<_> = registered
            .iter()
            .filter(|(_, pid)| !self.pids_with_windows.contains(pid) && is_proxy(*pid))
            .collect();
        let matches = join_all(proxies.into_iter().map(has_our_title).collect::<Vec<_>>()).await;
        match matches.into_iter().flatten().collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Explains why the app gave no tree: it has exited, is stopped, or offers none.
    pub fn no_tree(&self) -> Error {
        let pid = self.process.pid;
        if !super::is_running(pid) {
            return super::peer::closed();
        }
        if process::is_stopped(pid) {
            return app_hung(pid);
        }
        let message = format!(
            "the app offers no accessibility tree. {}",
            bridges::remedy(pid)
        );
        Error::new(ErrorKind::NoTree, message)
    }

    /// Reads the children of these roots, and works out each one's window and coordinates.
    pub async fn frames(&self, roots: &[Object]) -> Result<Vec<Frame>> {
        let mut objects = Vec::new();
        for root in roots {
            objects.extend(root.own_children().await?);
            objects.extend(menus::open(root).await);
        }
        for object in &mut objects {
            if object.toolkit().has(Quirk::ListsGtkDialogs)
                && let Ok(attributes) = object.attributes().await
                && attributes.get("toolkit").is_some_and(|name| name == "gtk")
            {
                let name = format!("{}{GTK_SUFFIX}", object.peer.name);
                object.peer = self.bus.peer(&self.process, &name).await?;
            }
        }
        let has_popovers = roots
            .iter()
            .any(|root| root.toolkit().has(Quirk::WindowCoordinatesOnly));
        let (frames, popups) = tokio::join!(
            join_all(objects.into_iter().map(Frame::read)),
            when(has_popovers, self.open_popups())
        );
        let mut frames: Vec<Frame> = frames.into_iter().flatten().collect();
        for frame in &mut frames {
            frame.context.popups = popups.clone().unwrap_or_default();
        }
        let wayland = matches!(self.window_system, WindowSystem::Wayland);
        let infos: Vec<_> = (frames.iter())
            .map(|frame| FrameInfo {
                title: &frame.title,
                extents: frame.extents,
                active: frame.active,
                popup: frame.popup || !frame.showing,
            })
            .collect();
        let paired = placement::pair(&infos, &self.windows);
        let mut latest = Placement::default();
        for (frame, window) in frames.iter_mut().zip(paired) {
            let Some(window) = window.map(|index| &self.windows[index]) else {
                continue;
            };
            (frame.window, frame.popup) = (Some(window.id), false);
            frame.context.window = Some(match window.dialog {
                true => Role::Dialog,
                false => Role::Window,
            });
            if window.dialog && frame.object.toolkit().has(Quirk::UnmarkedModals) {
                frame.context.modal = match &self.window_system {
                    WindowSystem::X11(popups) => {
                        let modal = popups
                            .is_modal(window.id, &Deadline::after(HANG_TIME))
                            .await;
                        modal.unwrap_or(false)
                    }
                    // Wayland does not report modality. Assume it for every real dialog, since Qt
                    // would press the buttons behind a modal one.
                    WindowSystem::Wayland => frame
                        .object
                        .role()
                        .await
                        .is_ok_and(|role| role != Native::Frame),
                };
            }
            if let Some(mut extents) = frame.extents {
                let unplaced = wayland && placement::is_unplaced(extents, window.bounds);
                if unplaced && !window.minimized {
                    extents = self.wait_for_resize(&frame.object, extents, window).await;
                }
                latest = match unplaced || frame.object.toolkit().has(Quirk::WindowCoordinatesOnly)
                {
                    true => Placement::relative(extents, window.bounds),
                    false => Placement::absolute(extents, window.bounds),
                };
                (frame.extents, frame.context.placement) = (Some(extents), latest);
            }
        }
        for frame in frames.iter_mut().filter(|frame| frame.window.is_none()) {
            frame.context.placement = if wayland { latest } else { latest.scale_only() };
        }
        Ok(frames)
    }

    /// Waits for the app to take the size that the compositor gave it, and returns the frame's new
    /// extents. A compositor reports a size as soon as it has requested it, while the app's
    /// elements are still in their old positions. A size that the app refuses is waited for only
    /// once.
    async fn wait_for_resize(&self, frame: &Object, mut extents: Rect, window: &Window) -> Rect {
        let (refused_sizes, end) = (&self.process.refused_sizes, Instant::now() + RESIZE_WAIT);
        let size = |rect: Rect| Rect { x: 0, y: 0, ..rect };
        while !placement::sizes_match(extents, window.bounds) {
            let sizes = (size(extents), size(window.bounds));
            if refused_sizes.lock().get(&window.id) == Some(&sizes) || Instant::now() > end {
                refused_sizes.lock().insert(window.id, sizes);
                return extents;
            }
            tokio::time::sleep(RESIZE_POLL).await;
            match frame.extents().await {
                Ok(Some(now)) if !now.is_empty() => extents = now,
                _ => break,
            }
        }
        refused_sizes.lock().remove(&window.id);
        extents
    }

    async fn open_popups(&self) -> Result<Option<[Option<Rect>; 4]>> {
        let WindowSystem::X11(popups) = &self.window_system else {
            return Ok(None);
        };
        let open = popups
            .of(self.process.pid, &Deadline::after(HANG_TIME))
            .await?;
        Ok(Some(std::array::from_fn(|index| open.get(index).copied())))
    }

    /// Builds the context that a walk from the root would give this element.
    pub async fn context_of(&self, object: &Object) -> Result<Context> {
        object.states().await?;
        let mut ancestors = vec![object.clone()];
        let mut root = None;
        while root.is_none() && ancestors.len() <= MAX_DEPTH {
            let last = &ancestors[ancestors.len() - 1];
            let Some(parent) = last.parent_address().await? else {
                break;
            };
            let parent = self.bus.object(&last.peer, parent).await?;
            if parent.is_root() {
                root = Some(parent)
            } else {
                ancestors.push(parent)
            }
        }
        if root.is_none() && object.toolkit().has(Quirk::KeepsRemovedElements) {
            return Err(gone());
        }
        let root = root.unwrap_or_else(|| Object::root(object.peer.clone()));
        let roots = [root];
        let (frames, mut facts) = try_join!(
            self.frames(&roots),
            try_join_all(ancestors[1..].iter().map(Object::facts))
        )?;
        let top = &ancestors[ancestors.len() - 1];
        let frame = frames
            .iter()
            .find(|frame| frame.object.path == top.path)
            .or(frames.first());
        let mut context = frame.map(|frame| frame.context).unwrap_or_default();
        if let [.., pane, _] = &facts[..]
            && pane.native == Native::RootPane
            && pane.toolkit.has(Quirk::OmitsMenuBarHeight)
        {
            let pane = &ancestors[ancestors.len() - 2];
            for frame in frames.iter().filter(|frame| frame.showing) {
                if let Some(holder) = holder_of(pane, &frame.object).await? {
                    let (holder, window) = try_join!(holder.facts(), frame.object.facts())?;
                    facts.pop();
                    facts.extend([holder, window]);
                    context = frame.context;
                    break;
                }
            }
        }
        for facts in facts.into_iter().rev() {
            // A page's pop-up shows although its wrapper has no size, and so does not.
            let may_overflow = context.ancestry.in_page && !context.hidden;
            context = context.resolve(facts).below;
            context.hidden &= !may_overflow;
        }
        if matches!(
            context.ancestry.parent,
            Role::Table | Role::Tree | Role::List
        ) && !context.ancestry.in_web
            && let Some(table) = Table::of(&ancestors[1]).await?
        {
            context.cell = table.address_of(object).await?;
            context.only_column = table.columns == 1;
        }
        Ok(context)
    }
}

/// Finds the panel that lists a root pane as its child. The pane itself names a frame as its
/// parent, which can be one that the app does not list, and only the panel tells where it really
/// is. See [`Quirk::OmitsMenuBarHeight`].
async fn holder_of(pane: &Object, frame: &Object) -> Result<Option<Object>> {
    const MAX_LEVELS: usize = 4;
    let mut level = vec![frame.clone()];
    for _ in 0..MAX_LEVELS {
        let children = try_join_all(level.iter().map(Object::own_children)).await?;
        let lists_pane = |own: &Vec<Object>| own.iter().any(|child| child.path == pane.path);
        if let Some(index) = children.iter().position(lists_pane) {
            return Ok(Some(level.swap_remove(index)).filter(|it| it.path != frame.path));
        }
        let children = children.concat();
        let roles = try_join_all(children.iter().map(Object::role)).await?;
        let panels = (children.into_iter().zip(roles)).filter(|(_, role)| *role == Native::Panel);
        level = panels.map(|(panel, _)| panel).collect();
    }
    Ok(None)
}
