//! One accessible object, and the calls that read it.
//!
//! zbus proxies are not used: they send `Properties.GetAll`, which crashes Qt 5.

use std::{collections::HashMap, sync::Arc};

use atspi_common::{Role as Native, State};
use deskhand_tree::{CellAddress, Handle, Point, Rect};
use futures_util::future::try_join_all;
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::OnceCell;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};

use super::{
    cache::{Cache, Item},
    context::Facts,
    element::{MAX_CHILDREN, text_flow},
    mapping::NativeStates,
    peer::{Peer, gone},
    positional::{self, Position, remakes_children},
};
use crate::{
    Error, ErrorKind, Result,
    linux::quirks::{Quirk, Toolkit},
};

pub const ROOT: &str = "/org/a11y/atspi/accessible/root";
pub const NULL: &str = "/org/a11y/atspi/null";

pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const ACTION: &str = "org.a11y.atspi.Action";
pub const APPLICATION: &str = "org.a11y.atspi.Application";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
const DOCUMENT: &str = "org.a11y.atspi.Document";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const HYPERLINK: &str = "org.a11y.atspi.Hyperlink";
pub const HYPERTEXT: &str = "org.a11y.atspi.Hypertext";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TABLE: &str = "org.a11y.atspi.Table";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";

/// Only popovers and windows have this action. See [`Quirk::MisplacesPopovers`].
const POPOVER_ACTION: &str = "default.activate";

const LABELLED_BY: u32 = 2;
pub const FLOWS_TO: u32 = 10;
pub const FLOWS_FROM: u32 = 11;
const MAX_ACTIONS: i32 = 32;

/// A name on the bus and a path there.
pub type Address = (String, OwnedObjectPath);

#[derive(Clone)]
pub struct Object {
    pub peer: Arc<Peer>,
    pub path: OwnedObjectPath,
    /// Only set during a walk.
    cache: Option<Arc<Cache>>,
    /// Only set for a [positional](positional) path: the app's own, once it has been looked up.
    live: Option<Arc<OnceCell<OwnedObjectPath>>>,
}

pub struct Interfaces(Vec<String>);

impl Interfaces {
    pub fn has(&self, interface: &str) -> bool {
        self.0.iter().any(|name| name == interface)
    }
}

/// A parsed handle.
#[derive(Debug, PartialEq)]
pub struct Locator {
    /// Bus names are reused when the bus restarts, so the pid is needed to keep a handle unique.
    pub pid: u32,
    pub address: Address,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// A cell of a spreadsheet or of a Qt tree, whose own object lives only for a moment.
    Cell(CellAddress),
    /// The text before the child with this index, where text has no object of its own. In a Qt
    /// tree, the header of this column.
    Run(usize),
}

/// Builds the handle of a part of the object at `path`. An app's root has its pid as its handle.
pub fn handle(pid: u32, peer_name: &str, path: &str, part: Part) -> Handle {
    Handle::new(match part {
        Part::Whole if path == ROOT => pid.to_string(),
        Part::Whole => format!("{pid} {peer_name} {path}"),
        Part::Cell(address) => format!("{pid} {peer_name} {path} {address}"),
        Part::Run(index) => format!("{pid} {peer_name} {path} {index}"),
    })
}

impl Locator {
    pub fn parse(handle: &Handle) -> Option<Self> {
        let mut words = handle.as_str().split(' ');
        let pid = words.next()?.parse().ok()?;
        let address = (words.next()?.to_owned(), words.next()?.try_into().ok()?);
        let part = match words.next() {
            None => Part::Whole,
            Some(word) => {
                (word.parse().map(Part::Run).ok()).or_else(|| word.parse().map(Part::Cell).ok())?
            }
        };
        Some(Self { pid, address, part })
    }
}

impl Object {
    pub fn root(peer: Arc<Peer>) -> Self {
        let path = zbus::zvariant::ObjectPath::from_static_str_unchecked(ROOT).into();
        Self::at(peer, path)
    }

    pub fn at(peer: Arc<Peer>, path: OwnedObjectPath) -> Self {
        let is_positional = peer.toolkit.has(Quirk::RemakesRows) && Position::of(&path).is_some();
        Self {
            peer,
            path,
            cache: None,
            live: is_positional.then(Arc::default),
        }
    }

    /// The path that calls must go to.
    pub async fn live_path(&self) -> Result<&OwnedObjectPath> {
        match &self.live {
            Some(live) => Box::pin(live.get_or_try_init(|| positional::look_up(self))).await,
            None => Ok(&self.path),
        }
    }

    pub fn with_cache(mut self, caches: &[Arc<Cache>]) -> Self {
        let is_own = |cache: &&Arc<Cache>| Arc::ptr_eq(&cache.peer, &self.peer);
        self.cache = caches.iter().find(is_own).cloned();
        self
    }

    fn cached(&self) -> Option<&Item> {
        self.cache.as_ref()?.get(&self.path)
    }

    pub fn is_root(&self) -> bool {
        self.path.as_str() == ROOT
    }

    pub fn toolkit(&self) -> Toolkit {
        self.peer.toolkit
    }

    /// Returns AT-SPI's number for the coordinates to ask in: 0 for the screen, 1 for the window.
    /// The screen's are preferred, since Qt's window coordinates are wrong.
    fn coordinates(&self) -> u32 {
        self.toolkit().has(Quirk::WindowCoordinatesOnly).into()
    }

    pub fn handle(&self, part: Part) -> Handle {
        handle(self.peer.process().pid, &self.peer.name, &self.path, part)
    }

    /// Returns another object of the same connection. `None` for the null address.
    pub fn object_at(&self, (_, path): Address) -> Option<Self> {
        (path.as_str() != NULL).then(|| Self {
            cache: self.cache.clone(),
            ..Self::at(self.peer.clone(), path)
        })
    }

    pub fn address(&self) -> Address {
        (self.peer.name.clone(), self.path.clone())
    }

    pub async fn get<R: DeserializeOwned + Type>(
        &self,
        interface: &'static str,
        method: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<R> {
        let (link, path) = (&self.peer.read_link, self.live_path().await?);
        let reply = match link.call(path, interface, method, body).await {
            Err(error) if interface != ACCESSIBLE => return Err(self.refine_error(error).await),
            reply => reply?,
        };
        reply.body().deserialize().map_err(|_| malformed(method))
    }

    /// Turns `Gone` into `Unsupported` if the object still exists. See
    /// [`Quirk::UnknownCallLooksGone`].
    pub async fn refine_error(&self, error: Error) -> Error {
        let is_ambiguous = error == gone() && self.toolkit().has(Quirk::UnknownCallLooksGone);
        let link = &self.peer.read_link;
        if is_ambiguous
            && link
                .call(&self.path, ACCESSIBLE, "GetRole", &())
                .await
                .is_ok()
        {
            return Error::unsupported("the app does not implement the call");
        }
        error
    }

    pub async fn property<R: TryFrom<OwnedValue>>(
        &self,
        interface: &'static str,
        name: &'static str,
    ) -> Result<R> {
        let value: OwnedValue = self.get(PROPERTIES, "Get", &(interface, name)).await?;
        value.try_into().map_err(|_| malformed(name))
    }

    /// Reads the states. Every object has them, so any refusal means that the object is `Gone`.
    pub async fn states(&self) -> Result<NativeStates> {
        let states = match self.cached() {
            Some(item) => Some(item.states),
            None => optional(self.get::<Vec<u32>>(ACCESSIBLE, "GetState", &()).await)?
                .map(|words| NativeStates::from_words(&words)),
        };
        states
            .filter(|states| !states.has(State::Defunct))
            .ok_or_else(gone)
    }

    pub async fn role(&self) -> Result<Native> {
        if let Some(item) = self.cached() {
            return Ok(item.role);
        }
        Ok(super::mapping::native_role(
            self.get(ACCESSIBLE, "GetRole", &()).await?,
        ))
    }

    pub async fn name(&self) -> Result<String> {
        if let Some(item) = self.cached() {
            return Ok(item.name.clone());
        }
        or_default(self.property(ACCESSIBLE, "Name").await)
    }

    pub async fn description(&self) -> Result<String> {
        if let Some(item) = self.cached() {
            return Ok(item.description.clone());
        }
        or_default(self.property(ACCESSIBLE, "Description").await)
    }

    pub async fn attributes(&self) -> Result<HashMap<String, String>> {
        or_default(self.get(ACCESSIBLE, "GetAttributes", &()).await)
    }

    pub async fn interfaces(&self) -> Result<Interfaces> {
        or_default(self.get(ACCESSIBLE, "GetInterfaces", &()).await).map(Interfaces)
    }

    pub async fn child_count(&self) -> Result<i32> {
        or_default(self.property(ACCESSIBLE, "ChildCount").await)
    }

    /// Lists the children. This hangs an app that claims billions, so check a collection's count
    /// first.
    pub async fn children(&self) -> Result<Vec<Address>> {
        if remakes_children(self).await? {
            let indices = 0..self.child_count().await?.min(MAX_CHILDREN);
            let paths = indices.filter_map(|index| Position::Child(index).below(&self.path));
            return Ok(paths.map(|path| (self.peer.name.clone(), path)).collect());
        }
        if let Some(children) = self.cached().and_then(|item| item.children.as_ref()) {
            let address = |path: &OwnedObjectPath| (self.peer.name.clone(), path.clone());
            return Ok(children.iter().map(address).collect());
        }
        let mut children: Vec<Address> =
            or_default(self.get(ACCESSIBLE, "GetChildren", &()).await)?;
        children.retain(|(_, path)| path.as_str() != NULL);
        Ok(children)
    }

    /// Lists the children as objects. They must all belong to this connection.
    pub async fn own_children(&self) -> Result<Vec<Self>> {
        let children = self.children().await?.into_iter();
        Ok(children.filter_map(|child| self.object_at(child)).collect())
    }

    /// Calls a method that returns an object. `None` if the method or the object is missing.
    pub async fn related(
        &self,
        interface: &'static str,
        method: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<Option<Self>> {
        let address = optional(self.get(interface, method, body).await)?;
        Ok(address.and_then(|address| self.object_at(address)))
    }

    pub async fn child(&self, index: i32) -> Result<Option<Self>> {
        let child = self.related(ACCESSIBLE, "GetChildAtIndex", &index).await?;
        self.known_by(Position::Child(index), child).await
    }

    /// Gives a child a positional path, where its own would not last.
    async fn known_by(&self, position: Position, child: Option<Self>) -> Result<Option<Self>> {
        if child.is_none() || !remakes_children(self).await? {
            return Ok(child);
        }
        Ok(position.below(&self.path).map(|path| Self {
            live: Some(Arc::new(OnceCell::new_with(child.map(|it| it.path)))),
            ..Self::at(self.peer.clone(), path)
        }))
    }

    pub async fn parent_address(&self) -> Result<Option<Address>> {
        if let Some((parent, _)) = self.live.as_ref().and_then(|_| Position::of(&self.path)) {
            return Ok(Some((self.peer.name.clone(), parent)));
        }
        let parent: Option<Address> = optional(self.property(ACCESSIBLE, "Parent").await)?;
        Ok(parent.filter(|(_, path)| path.as_str() != NULL))
    }

    pub async fn parent(&self) -> Result<Option<Self>> {
        let address = self.parent_address().await?;
        Ok(address.and_then(|address| self.object_at(address)))
    }

    pub async fn index(&self) -> Result<i32> {
        self.get(ACCESSIBLE, "GetIndexInParent", &()).await
    }

    pub async fn cell(&self, at: CellAddress) -> Result<Option<Self>> {
        match (i32::try_from(at.row), i32::try_from(at.column)) {
            (Ok(row), Ok(column)) => {
                let cell = self
                    .related(TABLE, "GetAccessibleAt", &(row, column))
                    .await?;
                self.known_by(Position::Cell(row, column), cell).await
            }
            _ => Ok(None),
        }
    }

    /// Reads the extents in the toolkit's coordinates. They are empty if it has no position at
    /// present.
    pub async fn extents(&self) -> Result<Option<Rect>> {
        let extents = self
            .get::<(i32, i32, i32, i32)>(COMPONENT, "GetExtents", &self.coordinates())
            .await;
        Ok(optional(extents)?.map(|extents| match extents {
            (i32::MIN, ..) | (_, i32::MIN, ..) => Rect::default(),
            (x, y, width, height) => Rect::new(x, y, width, height),
        }))
    }

    pub async fn facts(&self) -> Result<Facts> {
        self.facts_with(self.states().await?).await
    }

    pub async fn facts_with(&self, states: NativeStates) -> Result<Facts> {
        let toolkit = self.toolkit();
        let (native, mut extents) = tokio::try_join!(self.role(), self.extents())?;
        if toolkit.has(Quirk::MisplacesWindows)
            && matches!(native, Native::Frame | Native::Dialog | Native::Window)
        {
            extents = Some(Box::pin(self.extents_of_root_pane()).await?);
        }
        if let Some(Point { x, y }) = extents
            .filter(|extents| !extents.is_empty())
            .map(Rect::center)
            && may_have_stale_extents(toolkit, native, states)
            && optional(
                self.get(COMPONENT, "Contains", &(x, y, self.coordinates()))
                    .await,
            )? == Some(false)
        {
            extents = Some(Rect::default());
        }
        let children = self.cached().and_then(|item| item.children.as_ref());
        let holds_any = children.is_none_or(|children| !children.is_empty());
        let may_be_popover = toolkit.has(Quirk::MisplacesPopovers)
            && matches!(native, Native::Filler | Native::Menu | Native::Grouping)
            && holds_any;
        let popover = may_be_popover
            && self
                .action_names()
                .await?
                .iter()
                .any(|name| name == POPOVER_ACTION);
        let mut facts = Facts {
            toolkit,
            native,
            states,
            extents: extents
                .filter(|_| native != Native::Page || !toolkit.has(Quirk::MisplacesPages)),
            popover,
        };
        if text_flow::may_be_wrong(facts) {
            Box::pin(text_flow::correct(self, &mut facts)).await?;
        }
        Ok(facts)
    }

    /// Reads the extents of a window's contents. They are empty if it has no root pane.
    async fn extents_of_root_pane(&self) -> Result<Rect> {
        for child in self.own_children().await? {
            if let (Native::RootPane, Some(extents)) =
                tokio::try_join!(child.role(), child.extents())?
            {
                return Ok(extents);
            }
        }
        Ok(Rect::default())
    }

    pub async fn child_at(&self, point: Point) -> Result<Option<Self>> {
        let body = (point.x, point.y, self.coordinates());
        let child = self
            .related(COMPONENT, "GetAccessibleAtPoint", &body)
            .await?;
        let own = self.live_path().await?;
        Ok(child.filter(|child| child.path != *own))
    }

    /// Finds the element that labels this one.
    pub async fn labeller(&self) -> Result<Option<Self>> {
        self.relative(LABELLED_BY).await
    }

    /// Finds the first target of one of this element's relations.
    pub async fn relative(&self, relation: u32) -> Result<Option<Self>> {
        let relations: Vec<(u32, Vec<Address>)> =
            or_default(self.get(ACCESSIBLE, "GetRelationSet", &()).await)?;
        Ok(relations
            .into_iter()
            .filter(|(kind, _)| *kind == relation)
            .flat_map(|(_, targets)| targets)
            .find_map(|target| self.object_at(target)))
    }

    /// Reads its value, minimum and maximum.
    pub async fn numbers(&self) -> Result<(f64, f64, f64)> {
        let number = |name| self.property::<f64>(VALUE, name);
        tokio::try_join!(
            number("CurrentValue"),
            number("MinimumValue"),
            number("MaximumValue")
        )
    }

    pub async fn character_count(&self) -> Result<usize> {
        let count: i32 = self.property(TEXT, "CharacterCount").await?;
        Ok(count.try_into().unwrap_or_default())
    }

    /// Reads up to `limit` characters from `offset`, and the whole text's length. The end is always
    /// explicit, since GTK 4 returns nothing for -1.
    pub async fn text(&self, offset: usize, limit: usize) -> Result<(String, usize)> {
        let total = self.character_count().await?;
        let end = total.min(offset.saturating_add(limit));
        if offset >= end {
            return Ok((String::new(), total));
        }
        // Both are at most `total`, which came as an i32.
        Ok((
            self.get(TEXT, "GetText", &(offset as i32, end as i32))
                .await?,
            total,
        ))
    }

    /// Reads the start and end of the selected text.
    pub async fn selection(&self) -> Result<Option<(i32, i32)>> {
        if or_default(self.get::<i32>(TEXT, "GetNSelections", &()).await)? < 1 {
            return Ok(None);
        }
        let (start, end): (i32, i32) = or_default(self.get(TEXT, "GetSelection", &0).await)?;
        Ok((start != end).then_some((start.min(end), start.max(end))))
    }

    /// Reads a web page's address. It is empty for other documents.
    pub async fn url(&self) -> Result<String> {
        let attribute = match self.toolkit().has(Quirk::DocUrlAttribute) {
            true => "DocURL",
            false => "URI",
        };
        or_default(self.get(DOCUMENT, "GetAttributeValue", &attribute).await)
    }

    /// Lists the actions with one call each. `GetActions` gives translated or wrong names, and
    /// aborts older bridges.
    pub async fn action_names(&self) -> Result<Vec<String>> {
        let count: i32 = or_default(self.property(ACTION, "NActions").await)?;
        let name =
            |index: i32| async move { or_default(self.get(ACTION, "GetName", &index).await) };
        try_join_all((0..count.min(MAX_ACTIONS)).map(name)).await
    }
}

/// Whether an element needs the check for [`Quirk::KeepsStaleExtents`]. Controls are seldom pages,
/// so they skip it. The versions that mark widgets as showing answer it wrongly.
fn may_have_stale_extents(toolkit: Toolkit, native: Native, states: NativeStates) -> bool {
    use Native::*;
    toolkit.has(Quirk::KeepsStaleExtents)
        && !states.has(State::Showing)
        && matches!(
            native,
            Panel
                | Filler
                | Grouping
                | ScrollPane
                | Label
                | List
                | ListItem
                | TableCell
                | TableRow
                | TreeItem
        )
}

/// Turns `Unsupported` into `None`, and keeps other errors.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == ErrorKind::Unsupported => Ok(None),
        other => other.map(Some),
    }
}

pub fn or_default<T: Default>(result: Result<T>) -> Result<T> {
    optional(result).map(Option::unwrap_or_default)
}

/// Makes a call only if it is wanted, which lets an optional call be part of a join.
pub async fn when<T: Default>(wanted: bool, call: impl Future<Output = Result<T>>) -> Result<T> {
    if wanted { call.await } else { Ok(T::default()) }
}

fn malformed(call: &str) -> Error {
    Error::unsupported(format!("the app's answer to {call} has the wrong type"))
}
