//! Reads one element, with as few calls as its role allows.

use std::collections::HashMap;

use atspi_common::{Role as Native, State};
use deskhand_tree::{CellAddress, MAX_VALUE_CHARS, Node, Range, Rect, Role, States};
use futures_util::future::try_join_all;
use tokio::try_join;

use super::{
    mapping::{self, EMBEDDED, NativeStates, Setting},
    object::{
        ACCESSIBLE, ACTION, Address, Object, Part, SELECTION, TEXT, VALUE, optional, or_default,
        when,
    },
    placement::Placement,
    quirks::Toolkit,
    table::Table,
};
use crate::Result;

/// The most children that are asked for in one call.
const MOST_CHILDREN: i32 = 100_000;
/// How many are read of a container that claims more.
const FIRST_CHILDREN: i32 = 200;

/// What an element inherits from those above it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub setting: Setting,
    pub placement: Placement,
    /// The area outside which nothing shows, in the toolkit's coordinates.
    pub clip: Option<Rect>,
    /// An ancestor is not showing.
    pub hidden: bool,
    /// Scrolling could bring into view what is not showing here.
    pub scrolls: bool,
    /// Its place in the table that is its parent.
    pub cell: Option<CellAddress>,
}

#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    /// Read the element even if it is not showing.
    pub itself: bool,
    pub hidden: bool,
    pub shortcuts: bool,
    /// The most children that could still be used.
    pub room: usize,
}

pub enum Child {
    Unread(Address, Option<CellAddress>),
    Read(Box<Node>),
}

pub enum Reading {
    /// It is not showing and was not wanted.
    Passed {
        scrolled_away: bool,
    },
    Found(Box<Found>),
}

pub struct Found {
    pub node: Node,
    pub children: Vec<Child>,
    /// The context of its children.
    pub below: Context,
}

impl Context {
    pub fn shows(&self, toolkit: Toolkit, states: NativeStates, extents: Option<Rect>) -> bool {
        let inside = match (extents, self.clip) {
            (Some(extents), Some(clip)) => extents.intersection(clip).is_some(),
            (None, _) => toolkit != Toolkit::Gtk4,
            (Some(_), None) => true,
        };
        !self.hidden && toolkit.may_be_showing(states) && inside
    }

    /// The context of an element itself: a pop-up is not cut off by what it hangs from.
    pub fn of(self, native: Native) -> Self {
        use Native::*;
        match native {
            Menu | PopupMenu | Window | Dialog | Frame | ToolTip => Self {
                clip: None,
                scrolls: false,
                ..self
            },
            _ => self,
        }
    }

    pub fn below(
        self,
        toolkit: Toolkit,
        native: Native,
        role: Role,
        extents: Option<Rect>,
        showing: bool,
    ) -> Self {
        let collection = matches!(role, Role::List | Role::ListBox | Role::Table | Role::Tree);
        let clips = toolkit.clips(native) || (collection && !toolkit.is_browser());
        let clip = match (extents, self.clip) {
            _ if role == Role::ComboBox => None,
            (Some(extents), Some(clip)) if clips => extents.intersection(clip).or(Some(clip)),
            (Some(extents), None) if clips => Some(extents),
            _ => self.clip,
        };
        Self {
            setting: Setting {
                parent: role,
                in_combo: self.setting.in_combo || role == Role::ComboBox,
                in_web: self.setting.in_web
                    || toolkit.is_browser()
                    || native == Native::DocumentWeb,
            },
            placement: self.placement,
            clip,
            hidden: !showing,
            scrolls: role != Role::ComboBox
                && !role.is_menu_item()
                && role != Role::Tab
                && (self.scrolls
                    || collection
                    || matches!(role, Role::ScrollArea | Role::Document)),
            cell: None,
        }
    }
}

pub async fn read(object: &Object, context: Context, wanted: Wanted) -> Result<Reading> {
    let toolkit = object.toolkit();
    let states = object.states().await?;
    let keep = wanted.itself || wanted.hidden;
    let passed = Reading::Passed {
        scrolled_away: context.scrolls && states.has(State::Visible),
    };
    if !keep && !toolkit.may_be_showing(states) {
        return Ok(passed);
    }
    // Boxed, so that the many elements which end above do not pay for the size of the rest.
    Box::pin(async move {
        let (native, extents) = try_join!(object.role(), object.extents())?;
        let context = context.of(native);
        let showing = context.shows(toolkit, states, extents);
        if !keep && !showing {
            return Ok(Reading::Passed {
                scrolled_away: context.scrolls && extents.is_some(),
            });
        }
        let role = mapping::role(native, states, context.setting);
        let below = context.below(toolkit, native, role, extents, showing);
        let element = Element {
            object,
            native,
            role,
            states,
            extents,
            context,
            below,
            wanted,
        };
        let mut found = element.describe().await?;
        found.node.states.set(States::HIDDEN, !showing);
        Ok(Reading::Found(Box::new(found)))
    })
    .await
}

struct Element<'a> {
    object: &'a Object,
    native: Native,
    role: Role,
    states: NativeStates,
    extents: Option<Rect>,
    context: Context,
    below: Context,
    wanted: Wanted,
}

impl Element<'_> {
    async fn describe(&self) -> Result<Found> {
        let (object, role) = (self.object, self.role);
        let web = self.context.setting.in_web;
        let is_field = role.is_text_field()
            || matches!(role, Role::ComboBox | Role::Slider | Role::ProgressBar);
        let has_attributes =
            web && (role.is_control() || matches!(self.native, Native::Landmark | Native::Panel));
        let (name, (mut children, more), attributes, label) = try_join!(
            when(role != Role::Separator, object.name()),
            self.children(),
            when(has_attributes, object.attributes()),
            when(is_field && !web, object.label()),
        )?;
        let mut node = Node {
            role: attributes
                .get("xml-roles")
                .and_then(|roles| mapping::aria_role(roles))
                .unwrap_or(role),
            name: mapping::plain(&name),
            label,
            id: attributes.get("id").cloned().unwrap_or_default(),
            class: self.native.name().to_owned(),
            bounds: self
                .extents
                .map(|extents| self.context.placement.to_screen(extents)),
            handle: object.handle(Part::Whole),
            more,
            ..Node::default()
        };
        node.states = mapping::states(self.native, node.role, self.states);
        if self.native == Native::Menu && role == Role::MenuItem {
            let open = self.states.has(State::Selected);
            node.states |= if open {
                States::EXPANDED
            } else {
                States::COLLAPSED
            };
        }
        if self.wanted.shortcuts && role.is_menu_item() && children.is_empty() {
            let binding: String = or_default(object.get(ACTION, "GetKeyBinding", &0).await)?;
            node.shortcut = mapping::shortcut(&binding, object.toolkit());
        }
        self.read_contents(&mut node, &mut children).await?;
        if node.name.is_empty() {
            node.name = self.other_name(&node, &attributes).await?;
        }
        // A named control's picture and caption say nothing more.
        let simple = role.is_checkable() && !role.is_menu_item() || role == Role::Button;
        if simple
            && !node.name.is_empty()
            && (web || self.native == Native::Button)
            && object.toolkit() != Toolkit::Qt
        {
            children.clear();
        }
        if let Some(address) = self.context.cell {
            node.cell = address.to_string();
        }
        Ok(Found {
            node,
            children,
            below: self.below,
        })
    }

    async fn other_name(
        &self,
        node: &Node,
        attributes: &HashMap<String, String>,
    ) -> Result<String> {
        let role = self.role;
        if !node.label.is_empty() {
            return Ok(node.label.clone());
        }
        let named = role.is_control()
            || matches!(
                role,
                Role::Image | Role::Table | Role::List | Role::Tree | Role::Canvas
            );
        if !named {
            return Ok(String::new());
        }
        let native = !self.context.setting.in_web;
        let (label, description, own) = try_join!(
            when(
                native && !role.is_text_field() && role != Role::Image,
                self.object.label()
            ),
            self.object.description(),
            when(native && role.is_text_field(), self.object.attributes()),
        )?;
        let hint = ["placeholder-text", "placeholder"]
            .iter()
            .find_map(|key| attributes.get(*key).or(own.get(*key)));
        let names = [label, description, hint.cloned().unwrap_or_default()];
        Ok(names
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default())
    }

    /// Its children, and how many more it has.
    async fn children(&self) -> Result<(Vec<Child>, u64)> {
        let (object, role, toolkit) = (self.object, self.role, self.object.toolkit());
        let leaf = match role {
            Role::Separator
            | Role::ScrollBar
            | Role::Slider
            | Role::ProgressBar
            | Role::SpinButton => true,
            Role::TextBox => self.context.setting.in_web || self.native == Native::PasswordText,
            Role::Text => toolkit != Toolkit::Gecko,
            _ => !self.wanted.hidden && toolkit.is_closed_menu(self.native, role, self.states),
        };
        if leaf {
            return Ok((Vec::new(), 0));
        }
        let collection = matches!(role, Role::Table | Role::Tree | Role::List | Role::ListBox);
        if collection || self.states.has(State::ManagesDescendants) {
            if !self.context.setting.in_web
                && let Some(table) = Table::of(object).await?
            {
                return Box::pin(table.children(self.below, self.wanted)).await;
            }
            let count = object.child_count().await?;
            if !(0..=MOST_CHILDREN).contains(&count) {
                let first =
                    try_join_all((0..FIRST_CHILDREN).map(|index| object.child(index))).await?;
                let first = first
                    .into_iter()
                    .flatten()
                    .map(|child| Child::Unread(child.address(), None));
                return Ok((
                    first.collect(),
                    count.saturating_sub(FIRST_CHILDREN).try_into().unwrap_or(0),
                ));
            }
        }
        let children = object.children().await?.into_iter();
        Ok((
            children
                .map(|address| Child::Unread(address, None))
                .collect(),
            0,
        ))
    }

    async fn read_contents(&self, node: &mut Node, children: &mut Vec<Child>) -> Result<()> {
        let web = self.context.setting.in_web;
        match self.role {
            Role::TextBox | Role::Terminal => self.read_text(node).await,
            Role::Slider | Role::ProgressBar | Role::SpinButton => self.read_number(node).await,
            Role::ComboBox => self.read_choice(node).await,
            Role::Paragraph | Role::Heading if !web => self.read_text(node).await,
            Role::Text | Role::Cell | Role::Status
                if !web && node.name.is_empty() && children.is_empty() =>
            {
                let interfaces = self.object.interfaces().await?;
                if interfaces.has(TEXT) {
                    node.name =
                        mapping::plain(&or_default(self.object.text(0, MAX_VALUE_CHARS).await)?.0);
                } else if self.role == Role::Cell
                    && interfaces.has(ACTION)
                    && self.object.toolkit() == Toolkit::Gtk3
                {
                    // A check box in a GTK 3 row is a cell like any other, but for this action.
                    if mapping::action_index(&self.object.action_names().await?, &["toggle"])
                        .is_some()
                    {
                        node.role = Role::CheckBox;
                    }
                }
                Ok(())
            }
            _ if web && !self.object.toolkit().has_text_objects() => {
                self.read_runs(node, children).await
            }
            _ => Ok(()),
        }
    }

    async fn read_text(&self, node: &mut Node) -> Result<()> {
        if node.is(States::PASSWORD) {
            node.states.set(
                States::FILLED,
                or_default(self.object.character_count().await)? > 0,
            );
            return Ok(());
        }
        let (text, total) = or_default(super::text::page(self.object, 0, MAX_VALUE_CHARS).await)?;
        node.set_value(&text);
        if total > MAX_VALUE_CHARS {
            node.length = Some(total);
        }
        Ok(())
    }

    async fn read_number(&self, node: &mut Node) -> Result<()> {
        let interfaces = self.object.interfaces().await?;
        if interfaces.has(VALUE) {
            let number = |name| self.object.property::<f64>(VALUE, name);
            let numbers = try_join!(
                number("CurrentValue"),
                number("MinimumValue"),
                number("MaximumValue")
            );
            if let Some((value, min, max)) = optional(numbers)? {
                // Browsers keep single precision, whose noise would show in double.
                node.value = if value.fract() == 0.0 {
                    value.to_string()
                } else {
                    (value as f32).to_string()
                };
                node.range = (min < max && (max - min).is_finite()).then_some(Range { min, max });
            }
        }
        if self.role == Role::SpinButton && interfaces.has(TEXT) {
            let (text, _) = or_default(self.object.text(0, MAX_VALUE_CHARS).await)?;
            if !text.contains(EMBEDDED) && (!text.is_empty() || node.is(States::EDITABLE)) {
                node.set_value(&text);
            }
        }
        Ok(())
    }

    async fn read_choice(&self, node: &mut Node) -> Result<()> {
        let (object, web) = (self.object, self.context.setting.in_web);
        let interfaces = object.interfaces().await?;
        if node.is(States::EDITABLE) && interfaces.has(TEXT) {
            self.read_text(node).await?;
        } else {
            let list = if web {
                object.child(0).await?
            } else {
                Some(object.clone())
            };
            let mut chosen = None;
            if let Some(list) = list
                && list.interfaces().await?.has(SELECTION)
            {
                chosen = list.related(SELECTION, "GetSelectedChild", &0).await?;
            }
            match chosen {
                Some(option) => node.set_value(&or_default(
                    option.property::<String>(ACCESSIBLE, "Name").await,
                )?),
                None if interfaces.has(TEXT) => self.read_text(node).await?,
                None => {}
            }
        }
        // Qt and GTK 3 name a combo box after its choice.
        if object.toolkit() == Toolkit::Qt && node.value.is_empty() {
            node.value = node.name.clone();
        }
        if !web && node.name == node.value {
            node.name.clear();
        }
        Ok(())
    }

    /// Makes nodes of the text that stands between an element's children.
    async fn read_runs(&self, node: &mut Node, children: &mut Vec<Child>) -> Result<()> {
        use Role::*;
        let structure = matches!(
            self.role,
            Window | Image | Table | Row | List | Toolbar | MenuBar | Menu | TabList | Separator
        );
        if structure
            || (self.role.is_control() && !node.name.is_empty())
            || !self.object.interfaces().await?.has(TEXT)
        {
            return Ok(());
        }
        let (text, _) = or_default(self.object.text(0, MAX_VALUE_CHARS + children.len()).await)?;
        if mapping::plain(&text).trim() == node.name.trim() {
            return Ok(());
        }
        let mut elements = std::mem::take(children).into_iter();
        for (index, run) in text.split(EMBEDDED).enumerate() {
            if !run.trim().is_empty() {
                let mut text = Node::new(Text, mapping::plain(run));
                text.handle = self.object.handle(Part::Run(index));
                text.bounds = node.bounds;
                text.states.set(States::HIDDEN, self.below.hidden);
                children.push(Child::Read(Box::new(text)));
            }
            children.extend(elements.next());
        }
        children.extend(elements);
        Ok(())
    }
}
