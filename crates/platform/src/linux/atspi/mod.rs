//! Trees and actions over AT-SPI.
//!
//! - Transport: `bus` finds an app, `peer` holds the connections to it, `events` listens to it, and
//!   `object` makes the calls that `cache` has not already answered.
//! - Without I/O: `mapping`, `corrections`, `context`, `placement` and `normalize`.
//! - Reading: `scopes` starts a `walk`, which reads each `element` with the help of `naming`,
//!   `contents`, `text_map`, `table`, `menus`, `list_search`, `loading` and `recycled`.
//!   `hit_test` finds the element at a point, and `text_selection` and `formats` tell more of a text.
//! - Acting: `actions`, `text`, `editing` and `scrolling`, on a link from `action_link`, where the
//!   table of `routes` allows it.
//!
//! What each toolkit does differently is in the table in [`quirks`](super::quirks).

mod action_link;
mod actions;
mod app;
mod bus;
mod cache;
mod contents;
mod context;
mod corrections;
mod editing;
mod element;
mod events;
mod formats;
mod hit_test;
mod list_search;
mod loading;
mod mapping;
mod menus;
mod naming;
mod normalize;
mod object;
mod peer;
mod placement;
mod positional;
mod recycled;
mod routes;
mod scopes;
mod scrolling;
mod socket;
mod styled;
mod table;
mod text;
mod text_map;
mod text_selection;
mod tool_buttons;
mod toplevels;
mod walk;

use std::{ops::Range, sync::Arc, time::Duration};

use async_trait::async_trait;
use atspi_common::Role as Native;
use deskhand_tree::{CellAddress, CellRange, Handle, Point};

use self::{
    actions::Target,
    app::App,
    bus::Bus,
    object::{Locator, Object, Part, TEXT},
    peer::gone,
    table::Table,
    text_map::TextMap,
};
use super::{
    display::WindowSystem,
    quirks::{Quirk, Toolkit},
};
use crate::{
    Accessibility, Action, AppKey, Budget, ByProcess, CellDetails, CellLayout, Deadline, Document,
    Error, ErrorKind, Events, FieldText, Finding, HANG_TIME, Result, Run, Scope, TextPage,
    TextSelection, Tree, WindowId, Windows,
};

pub use self::toplevels::Toplevels;

/// Half a second, which is the time for a double click, and a little for the dialog to be drawn.
const DIALOG_DELAY: Duration = Duration::from_millis(600);

/// Holds the connection to the accessibility bus, and reconnects after it fails or ends.
#[derive(Clone, Default)]
pub struct Connector(Arc<tokio::sync::Mutex<Option<Arc<Bus>>>>);

pub struct Atspi {
    connector: Connector,
    windows: Arc<dyn Windows>,
    window_system: WindowSystem,
}

impl Connector {
    async fn bus(&self, deadline: &Deadline) -> Result<Arc<Bus>> {
        let connect = async {
            let mut current = self.0.lock().await;
            match current.as_ref().filter(|bus| !bus.is_closed()) {
                Some(bus) => Ok(bus.clone()),
                None => Ok(current.insert(Arc::new(Bus::connect().await?)).clone()),
            }
        };
        with_bus_timeout(connect, deadline).await
    }
}

impl Atspi {
    /// Switches accessibility on, so that apps started from now on offer their trees.
    pub(super) async fn start(
        connector: Connector,
        windows: Arc<dyn Windows>,
        window_system: WindowSystem,
        deadline: &Deadline,
    ) -> Self {
        if let Err(error) = connector.bus(deadline).await {
            tracing::warn!("{error}");
        }
        Self {
            connector,
            windows,
            window_system,
        }
    }

    async fn app<'a>(&self, bus: &'a Bus, pid: u32, deadline: &Deadline) -> Result<App<'a>> {
        let apps = self.windows.apps(deadline).await?;
        Ok(App {
            bus,
            process: bus.process(pid),
            pids_with_windows: apps.iter().map(|app| app.pid).collect(),
            windows: apps
                .into_iter()
                .filter(|app| app.pid == pid)
                .flat_map(|app| app.windows)
                .collect(),
            window_system: self.window_system.clone(),
        })
    }

    async fn app_with_roots<'a>(
        &self,
        bus: &'a Bus,
        pid: u32,
        deadline: &Deadline,
    ) -> Result<(App<'a>, Vec<Object>)> {
        let (app, registered) = tokio::try_join!(
            self.app(bus, pid, deadline),
            with_bus_timeout(bus.registered(), deadline)
        )?;
        let roots = deadline
            .run(app.process.while_responsive(app.roots(&registered)))
            .await??;
        Ok((app, roots))
    }

    /// Calls `read` with an element that has text of its own, and is no password field.
    async fn with_text<T, F: Future<Output = Result<T>>>(
        &self,
        element: &Handle,
        deadline: &Deadline,
        read: impl FnOnce(Object) -> F,
    ) -> Result<T> {
        let bus = self.connector.bus(deadline).await?;
        let (object, part) = locate(&bus, element, deadline).await?;
        let read = async {
            let object = resolve_part(&object, part).await?;
            object.states().await?;
            let (role, interfaces) = tokio::try_join!(object.role(), object.interfaces())?;
            if role == Native::PasswordText || !interfaces.has(TEXT) || matches!(part, Part::Run(_))
            {
                return Err(Error::unsupported(
                    "the element has no text that can be read",
                ));
            }
            read(object).await
        };
        deadline
            .run(object.peer.process().while_responsive(read))
            .await?
    }

    async fn read_app(
        &self,
        bus: &Bus,
        pid: u32,
        scope: &Scope,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let (app, roots) = self.app_with_roots(bus, pid, deadline).await?;
        let read = async {
            match scope {
                Scope::Menus { window, .. } => {
                    app.read_menus(&roots, *window, budget, deadline).await
                }
                Scope::App { skip, .. } => app.read_all(&roots, skip, budget, deadline).await,
                _ => app.read_all(&roots, &[], budget, deadline).await,
            }
        };
        app.process.while_responsive(read).await
    }
}

#[async_trait]
impl Accessibility for Atspi {
    async fn read(&self, scope: &Scope, budget: Budget, deadline: &Deadline) -> Result<Tree> {
        let bus = self.connector.bus(deadline).await?;
        let handle = match scope {
            Scope::App { app, .. } | Scope::Menus { app, .. } => {
                return self
                    .read_app(&bus, app.pid(), scope, budget, deadline)
                    .await;
            }
            Scope::Element(handle) | Scope::Cells { table: handle, .. } => handle,
        };
        // An app's own handle is its pid.
        if let Ok(pid) = handle.as_str().parse() {
            return self.read_app(&bus, pid, scope, budget, deadline).await;
        }
        let (object, part) = locate(&bus, handle, deadline).await?;
        let app = self.app(&bus, object.peer.process().pid, deadline).await?;
        let read = async {
            match *scope {
                Scope::Cells {
                    first,
                    rows,
                    columns,
                    ..
                } => {
                    app.read_cells(&object, first, (rows, columns), budget, deadline)
                        .await
                }
                _ => app.read_element(&object, part, budget, deadline).await,
            }
        };
        app.process.while_responsive(read).await
    }

    async fn text(
        &self,
        element: &Handle,
        offset: usize,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<TextPage> {
        let read = async |object: Object| {
            let (text, total) = text::page(&object, offset, limit).await?;
            Ok(TextPage { text, total })
        };
        self.with_text(element, deadline, read).await
    }

    async fn field_text(&self, element: &Handle, deadline: &Deadline) -> Result<FieldText> {
        let read = async |object: Object| {
            let text_map = TextMap::of(&object).await?;
            Ok(FieldText {
                text: text_map.text(),
                boundaries: Some(text_map.boundaries().await?),
                inserts: text_map.inserts().await?,
            })
        };
        self.with_text(element, deadline, read).await
    }

    async fn selected_text(&self, element: &Handle, deadline: &Deadline) -> Result<String> {
        let read = async |object: Object| text::selected(&object).await;
        self.with_text(element, deadline, read).await
    }

    async fn text_selection(&self, element: &Handle, deadline: &Deadline) -> Result<TextSelection> {
        let read = async |object: Object| text_selection::read(&object).await;
        self.with_text(element, deadline, read).await
    }

    async fn formats(
        &self,
        element: &Handle,
        range: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Run>> {
        let read =
            async |object: Object| TextMap::of(&object).await?.runs(&range, Run::LIMIT).await;
        self.with_text(element, deadline, read).await
    }

    async fn cell_details(
        &self,
        table: &Handle,
        cells: &[CellAddress],
        styled: bool,
        deadline: &Deadline,
    ) -> Result<Vec<CellDetails>> {
        let bus = self.connector.bus(deadline).await?;
        let (object, _) = locate(&bus, table, deadline).await?;
        let read = async { Table::sheet(&object).await?.details(cells, styled).await };
        deadline
            .run(object.peer.process().while_responsive(read))
            .await?
    }

    async fn cell_layout(
        &self,
        table: &Handle,
        range: CellRange,
        with_merged: bool,
        deadline: &Deadline,
    ) -> Result<CellLayout> {
        let bus = self.connector.bus(deadline).await?;
        let (object, _) = locate(&bus, table, deadline).await?;
        let read = async {
            Table::sheet(&object)
                .await?
                .layout(range, with_merged)
                .await
        };
        deadline
            .run(object.peer.process().while_responsive(read))
            .await?
    }

    async fn input_line(&self, bar: &Handle, deadline: &Deadline) -> Result<String> {
        let bus = self.connector.bus(deadline).await?;
        let (bar, _) = locate(&bus, bar, deadline).await?;
        deadline
            .run(bar.peer.process().while_responsive(table::input_line(&bar)))
            .await?
    }

    async fn tool_tip(&self, app: AppKey, deadline: &Deadline) -> Result<Option<String>> {
        let bus = self.connector.bus(deadline).await?;
        let (_, roots) = self.app_with_roots(&bus, app.pid(), deadline).await?;
        let tips = deadline
            .run(futures_util::future::join_all(
                roots.iter().map(menus::tool_tip),
            ))
            .await?;
        Ok(tips.into_iter().flatten().find(|text| !text.is_empty()))
    }

    async fn perform(&self, element: &Handle, action: &Action, deadline: &Deadline) -> Result<()> {
        let bus = self.connector.bus(deadline).await?;
        let (object, part) = locate(&bus, element, deadline).await?;
        let process = object.peer.process();
        let inspect = async { Target::inspect(resolve_part(&object, part).await?).await };
        let target = deadline.run(process.while_responsive(inspect)).await??;
        deadline.check()?;
        let done = deadline
            .run(process.while_responsive(target.perform(action)))
            .await;
        done.flatten().map_err(|error| match error.kind {
            ErrorKind::Unresponsive | ErrorKind::Stopped => error.after_sending(),
            _ => error,
        })
    }

    async fn hit_test(
        &self,
        app: AppKey,
        point: Point,
        deadline: &Deadline,
    ) -> Result<Option<Handle>> {
        let pid = app.pid();
        let bus = self.connector.bus(deadline).await?;
        let (app, roots) = self.app_with_roots(&bus, pid, deadline).await?;
        deadline
            .run(app.process.while_responsive(app.element_at(&roots, point)))
            .await?
    }

    async fn topmost_at(
        &self,
        app: AppKey,
        window: Option<WindowId>,
        point: Point,
        deadline: &Deadline,
    ) -> Result<Option<Handle>> {
        let bus = self.connector.bus(deadline).await?;
        let (app, roots) = self.app_with_roots(&bus, app.pid(), deadline).await?;
        let find = app.topmost_at(&roots, window, point);
        deadline.run(app.process.while_responsive(find)).await?
    }

    async fn parent(&self, element: &Handle, deadline: &Deadline) -> Result<Option<Handle>> {
        let bus = self.connector.bus(deadline).await?;
        let (object, part) = locate(&bus, element, deadline).await?;
        if part != Part::Whole {
            return Ok(Some(object.handle(Part::Whole)));
        }
        let find = object.peer.process().while_responsive(object.parent());
        Ok((deadline.run(find).await??).map(|parent| parent.handle(Part::Whole)))
    }

    async fn focused(&self, app: AppKey, deadline: &Deadline) -> Result<Option<Handle>> {
        let pid = app.pid();
        let bus = self.connector.bus(deadline).await?;
        let process = bus.process(pid);
        let Some((name, path)) = process.focused.lock().clone() else {
            return Ok(None);
        };
        let peer = deadline
            .run(process.while_responsive(bus.peer(&process, &name)))
            .await??;
        Ok(Some(Object::at(peer, path).handle(Part::Whole)))
    }

    async fn events(&self, app: AppKey, deadline: &Deadline) -> Result<Events> {
        let pid = app.pid();
        let bus = self.connector.bus(deadline).await?;
        if !bus.is_connected_to(pid) {
            self.app_with_roots(&bus, pid, deadline).await?;
        }
        Ok(bus.process(pid).events.subscribe())
    }

    async fn document(&self, app: AppKey, title: &str, deadline: &Deadline) -> Option<Document> {
        let (pid, title) = (app.pid(), title.to_owned());
        let find = move || Document::at(super::documents::shown_file(pid, &title)?);
        (deadline.run(tokio::task::spawn_blocking(find)).await.ok()?).ok()?
    }

    fn dialog_delay(&self, app: AppKey) -> Duration {
        match Toolkit::of_process(app.pid()).has(Quirk::GuardsNewDialogs) {
            true => DIALOG_DELAY,
            false => Duration::ZERO,
        }
    }

    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding> {
        let registered = async {
            with_bus_timeout(self.connector.bus(deadline).await?.registered(), deadline).await
        };
        vec![match registered.await {
            Ok(apps) => Finding::passed(
                "accessibility",
                format!("the AT-SPI bus answers; apps on it: {}", apps.len()),
            ),
            Err(error) => {
                let cause = error
                    .message
                    .trim_end_matches(bus::REMEDY)
                    .trim_end_matches(". ");
                Finding::failed("accessibility", cause, bus::REMEDY)
            }
        }]
    }
}

/// Waits for a call to the bus itself, and blames a timeout on the bus instead of an app.
async fn with_bus_timeout<T>(
    work: impl Future<Output = Result<T>>,
    deadline: &Deadline,
) -> Result<T> {
    match deadline.run(tokio::time::timeout(HANG_TIME, work)).await? {
        Ok(result) => result,
        Err(_) => Err(bus::broken("it does not answer")),
    }
}

async fn locate(bus: &Bus, handle: &Handle, deadline: &Deadline) -> Result<(Object, Part)> {
    let Locator {
        pid,
        address: (name, path),
        part,
    } = Locator::parse(handle).ok_or_else(gone)?;
    // The bus may have restarted, and given this name to another app.
    if !bus.has_peer(pid, &name) {
        return Err(peer::closed());
    }
    let process = bus.process(pid);
    let peer = deadline
        .run(process.while_responsive(bus.peer(&process, &name)))
        .await??;
    Ok((Object::at(peer, path), part))
}

/// Looks up the object that currently represents a part.
async fn resolve_part(object: &Object, part: Part) -> Result<Object> {
    match part {
        Part::Cell(address) => object.cell(address).await?.ok_or_else(gone),
        Part::Whole | Part::Run(_) => Ok(object.clone()),
    }
}

fn is_running(pid: u32) -> bool {
    std::path::Path::new(&format!("/proc/{pid}/exe")).exists()
}
