//! Reads one element, with as few calls as its role allows.

use atspi_common::{Role as Native, State};
use deskhand_tree::{CellAddress, Node, Role, States};
use futures_util::future::try_join_all;
use tokio::{time::Instant, try_join};

use super::{
    context::{Context, Facts, Resolved, may_be_showing},
    corrections, list_search, mapping,
    normalize::TITLE_WIDTH,
    object::{ACTION, Address, Object, Part, TABLE, or_default, when},
    recycled::Items,
    styled,
    table::Table,
};
use crate::{Deadline, ErrorKind, Result, linux::quirks::Quirk};

mod cell_parts;
pub mod drop_down;
pub mod text_flow;
mod virtual_list;

/// The maximum number of children to fetch in one call.
pub const MAX_CHILDREN: i32 = 100_000;
/// How many children are read of a container that claims more than that.
const FIRST_CHILDREN: i32 = 200;

#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// Read the element even if it is not showing.
    pub itself: bool,
    pub hidden: bool,
    pub shortcuts: bool,
    /// How many more children the budget allows.
    pub max_children: usize,
    /// When to stop listing children that take a call each.
    pub until: Instant,
}

/// Returns when listing must stop, to leave time for reading what was listed.
pub fn listing_end(deadline: &Deadline) -> Instant {
    Instant::now() + deadline.remaining() / 2
}

/// The children to read, and what is left out.
#[derive(Default)]
pub struct Children {
    pub listed: Vec<Child>,
    pub more: u64,
    /// Those of the parent's states that describe what is left out.
    pub states: States,
}

impl From<Vec<Child>> for Children {
    fn from(listed: Vec<Child>) -> Self {
        Self {
            listed,
            ..Self::default()
        }
    }
}

impl Children {
    fn unread(addresses: impl IntoIterator<Item = Address>, more: u64, states: States) -> Self {
        let listed = addresses.into_iter().map(|it| Child::Unread(it, None));
        Self {
            listed: listed.collect(),
            more,
            states,
        }
    }

    async fn all(object: &Object) -> Result<Self> {
        Ok(Self::unread(object.children().await?, 0, States::empty()))
    }
}

pub enum Child {
    Unread(Address, Option<CellAddress>),
    Read(Box<Node>),
}

pub enum ReadResult {
    /// It is not showing and was not wanted.
    Skipped {
        scrolled_away: bool,
    },
    Found(Box<Found>),
}

pub struct Found {
    pub node: Node,
    pub children: Vec<Child>,
    /// The context of its children.
    pub below: Context,
    /// The role of its table, if the element was read by itself and the table has only one column.
    pub only_column_of: Option<Role>,
}

pub async fn read(object: &Object, context: Context, options: ReadOptions) -> Result<ReadResult> {
    let toolkit = object.toolkit();
    let mut states = object.states().await?;
    // A browser can leave this state off a read-only field. A disabled one takes no focus.
    if context.ancestry.in_page && states.has(State::ReadOnly) && states.has(State::Focusable) {
        states = states.with(State::Enabled);
    }
    let keep = options.itself || options.hidden;
    let may_show = may_be_showing(toolkit, states) || context.may_show_unmarked(toolkit, states);
    let may_be_styled = styled::may_be_styled(&context, states);
    if !keep && !may_show && !may_be_styled {
        return Ok(ReadResult::Skipped {
            scrolled_away: context.hides_by_scrolling(states),
        });
    }
    // Boxed, to keep the future small for the many hidden elements that return above.
    Box::pin(async move {
        let facts = if may_be_styled {
            styled::as_drawn(object, &context, object.facts_with(states).await?).await?
        } else if may_show || options.itself {
            object.facts_with(states).await?
        } else {
            Facts {
                toolkit,
                native: object.role().await?,
                states,
                extents: None,
                popover: false,
            }
        };
        let resolved = context.resolve(facts);
        if !keep && !resolved.showing {
            return Ok(ReadResult::Skipped {
                scrolled_away: resolved.scrolled_away
                    || !may_show && context.hides_by_scrolling(states),
            });
        }
        let element = Element {
            object,
            facts,
            resolved,
            context,
            options,
        };
        Ok(ReadResult::Found(Box::new(element.describe().await?)))
    })
    .await
}

pub struct Element<'a> {
    pub object: &'a Object,
    pub facts: Facts,
    pub resolved: Resolved,
    pub context: Context,
    pub options: ReadOptions,
}

impl Element<'_> {
    pub fn is_web(&self) -> bool {
        self.context.ancestry.in_web
    }

    async fn describe(&self) -> Result<Found> {
        let Facts {
            toolkit,
            native,
            states,
            ..
        } = self.facts;
        let (object, role) = (self.object, self.resolved.role);
        let has_attributes = self.context.ancestry.in_page
            && (role.is_control() || matches!(native, Native::Landmark | Native::Panel));
        // A named button's icon and caption add nothing, so its children are seldom read.
        let is_simple_control =
            (role == Role::Button || role.is_checkable()) && !self.may_hold_controls();
        let (mut names, mut contents, attributes, is_loading) = try_join!(
            self.own_names(),
            when(!is_simple_control, self.children()),
            when(has_attributes, object.attributes()),
            self.tells_of_loading()
        )?;
        let mut role = mapping::aria_role(&attributes).unwrap_or(role);
        if role == Role::Table
            && !self.is_web()
            && or_default(object.property::<i32>(TABLE, "NColumns").await)? == 1
        {
            role = Role::List;
        }
        let twin = match names.name.is_empty() && native == Native::ToggleButton {
            true => Box::pin(drop_down::hidden_twin(object)).await?,
            false => None,
        };
        if let Some(twin) = &twin {
            names.label = Box::pin(drop_down::label(twin)).await?;
        }
        if names.name.is_empty() {
            names.name = Box::pin(self.fallback_name(&names, &attributes)).await?;
        }
        let may_nest = (is_simple_control || role == Role::ComboBox && contents.listed.is_empty())
            && self.has_room_for_controls(attributes.get("tag"));
        // Markup such as `strong` or `code` has the role of a run of text, and its runs as children.
        let is_markup = role == Role::Text && toolkit.has(Quirk::TextObjects);
        if (is_simple_control || is_markup) && names.name.is_empty()
            || may_nest && Box::pin(list_search::holds_focusable(object)).await?
        {
            contents = Children::all(object).await?;
        }
        let mut children = contents.listed;
        let mut node = Node {
            role,
            name: names.name,
            label: names.label,
            id: attributes.get("id").cloned().unwrap_or_default(),
            class: native.name().to_owned(),
            cell: self
                .context
                .cell
                .map(|address| address.to_string())
                .unwrap_or_default(),
            states: corrections::states(
                toolkit,
                native,
                role,
                states,
                mapping::states(native, role, states),
            ),
            bounds: self.resolved.bounds,
            handle: object.handle(Part::Whole),
            more: contents.more,
            ..Node::default()
        };
        node.states |= self.resolved.visibility() | contents.states;
        if native == Native::ToggleButton
            && states.has(State::Expandable)
            && toolkit.has(Quirk::WidensExpanders)
            && let Some(bounds) = &mut node.bounds
        {
            bounds.width = bounds.width.min(TITLE_WIDTH);
        }
        if role == Role::Option
            && self.context.ancestry.in_combo
            && toolkit.has(Quirk::StaleOptions)
        {
            node.states
                .set(States::DISABLED, !states.has(State::Focusable));
        }
        // A page can give a password field another role, such as a combo box's.
        if (attributes.get("text-input-type")).is_some_and(|kind| kind == "password") {
            node.states |= States::PASSWORD;
        }
        if (attributes.get("autocomplete")).is_some_and(|kind| kind == "list" || kind == "both") {
            node.states |= States::SUGGESTS;
        }
        if matches!(native, Native::DocumentWeb | Native::DocumentFrame) {
            node.url = Box::pin(object.url()).await?;
        }
        // Qt gives a window the role of whatever widget it is, and GTK 4 gives some dialogs none.
        if !role.is_window() {
            node.role = self.context.window.unwrap_or(role);
        }
        if is_loading {
            node.states |= States::BUSY;
        }
        if self.context.modal {
            node.states |= States::MODAL;
        }
        if self.options.shortcuts && role.is_menu_item() && children.is_empty() {
            let binding: String = or_default(object.get(ACTION, "GetKeyBinding", &0).await)?;
            node.shortcut = mapping::shortcut(&binding, toolkit);
        }
        self.read_contents(&mut node, &mut children).await?;
        if names.is_drawn_view {
            node.role = Role::List;
        }
        if names.is_drawn_view || children.is_empty() && self.is_scrolled_panel() {
            node.states |= States::UNKNOWN_VALUE;
        }
        if role == Role::Cell && Box::pin(cell_parts::take_turns(object, &children)).await? {
            node.states |= States::UNKNOWN_VALUE;
            children.clear();
        }
        if twin.is_some() {
            drop_down::make_from_button(&mut node);
        }
        Ok(Found {
            node,
            children,
            below: self.resolved.below,
            only_column_of: None,
        })
    }

    /// Lists the children to read, and counts those that are left out.
    async fn children(&self) -> Result<Children> {
        let Facts {
            toolkit,
            native,
            states,
            ..
        } = self.facts;
        let (object, role) = (self.object, self.resolved.role);
        let leaf = match role {
            Role::Separator
            | Role::ScrollBar
            | Role::Slider
            | Role::ProgressBar
            | Role::SpinButton => true,
            Role::TextBox => {
                self.is_web()
                    || (native == Native::PasswordText
                        && !toolkit.has(Quirk::ButtonsInsidePasswords))
                    || (toolkit.has(Quirk::ViewportInsideTextAreas) && states.has(State::MultiLine))
            }
            Role::Text => !self.is_web() || toolkit.has(Quirk::TextObjects),
            Role::ComboBox if self.is_web() && !self.options.hidden => {
                states.has(State::Expandable) && !states.has(State::Expanded) && !self.holds_field()
            }
            Role::MenuItem if native == Native::MenuItem && !self.is_web() => {
                toolkit.has(Quirk::MergesItemAndSubmenu)
            }
            // Skipping a closed submenu saves asking each of its items whether it shows.
            Role::MenuItem
                if native == Native::Menu && toolkit.has(Quirk::MergesItemAndSubmenu) =>
            {
                !self.options.hidden && !states.has(State::Selected)
            }
            Role::Menu if toolkit.has(Quirk::KeepsClosedSubmenus) && !self.options.hidden => {
                self.context.ancestry.parent == Role::Menu
                    && states.has(State::Expandable)
                    && !states.has(State::Expanded)
            }
            // An open menu's items are read below their pop-up, which tells where they are.
            Role::MenuItem if native == Native::Menu && toolkit.has(Quirk::MisplacesMenuItems) => {
                !self.options.shortcuts && states.has(State::Selected)
            }
            _ => false,
        };
        if leaf {
            return Ok(Children::default());
        }
        if native == Native::DocumentText && !self.is_web() {
            return Box::pin(self.blocks()).await;
        }
        if matches!(
            native,
            Native::DocumentSpreadsheet | Native::DocumentPresentation
        ) && self.options.hidden
        {
            return Ok(Children::unread(
                object.children().await?,
                0,
                States::PARTIAL,
            ));
        }
        let collection = matches!(role, Role::Table | Role::Tree | Role::List | Role::ListBox);
        if !self.is_web() && (collection || states.has(State::ManagesDescendants)) {
            return Box::pin(self.items()).await;
        }
        let is_in_list = matches!(
            self.context.ancestry.parent,
            Role::List | Role::ListBox | Role::Tree
        );
        let is_scrolled = role == Role::Generic
            && !is_in_list
            && self.context.is_overflowed_by(self.facts.extents);
        if self.is_web() && !self.context.ancestry.in_combo && (collection || is_scrolled) {
            return Box::pin(self.web_items()).await;
        }
        Children::all(object).await
    }

    /// Lists the children of a page's list, which may be very long or have built only a few rows.
    async fn web_items(&self) -> Result<Children> {
        let (object, role) = (self.object, self.resolved.role);
        let is_searched = matches!(role, Role::List | Role::Table)
            && object.toolkit().has(Quirk::ListsEveryItem)
            && self.resolved.showing
            && !self.options.hidden;
        let (items, more) = match when(
            is_searched,
            list_search::showing_items(object, self.context.page),
        )
        .await?
        {
            Some(showing) => showing,
            None => (object.children().await?, 0),
        };
        if items.len() + more as usize > virtual_list::MAX_BUILT {
            return Ok(Children::unread(items, more, States::empty()));
        }
        let built = if more > 0 {
            object.children().await?
        } else {
            items.clone()
        };
        let (extents, view) = (self.facts.extents, self.resolved.view);
        let unbuilt =
            match virtual_list::unbuilt(object, role == Role::Table, &built, extents, view).await {
                // A row that is replaced meanwhile must not take its list along.
                Err(error) if error.kind == ErrorKind::Gone => Default::default(),
                other => other?,
            };
        Ok(Children::unread(
            items,
            more.saturating_add(unbuilt.count),
            unbuilt.states,
        ))
    }

    /// Lists the children of a word processor's document.
    async fn blocks(&self) -> Result<Children> {
        let listed = self.object.own_children().await?;
        let (blocks, states) = if self.options.hidden {
            text_flow::blocks(self.object, listed, self.options.until).await?
        } else if text_flow::goes_on(self.object, &listed).await? {
            (listed, States::PARTIAL)
        } else {
            (listed, States::empty())
        };
        Ok(Children::unread(
            blocks.iter().map(Object::address),
            0,
            states,
        ))
    }

    /// Whether this is a plain panel that scrolls and takes the focus. One without children draws
    /// its contents itself.
    fn is_scrolled_panel(&self) -> bool {
        self.facts.native == Native::Panel
            && self.facts.states.has(State::Focusable)
            && self.context.ancestry.parent == Role::ScrollArea
            && !self.is_web()
    }

    /// Whether this is a page's control that could have another inside it. Asking costs a call.
    fn has_room_for_controls(&self, tag: Option<&String>) -> bool {
        /// HTML allows no control in a button, and pages put one only in a wide one.
        const WIDE: i32 = 120;
        let is_wide = self.facts.extents.is_some_and(|it| it.width >= WIDE);
        self.context.ancestry.in_page
            && match tag.map(String::as_str) {
                Some("input" | "select") => false,
                Some("button") => is_wide,
                _ => true,
            }
    }

    /// Whether this is a button or a check box that can have a menu or a panel among its children.
    fn may_hold_controls(&self) -> bool {
        let Facts {
            toolkit, states, ..
        } = self.facts;
        let is_wrapper = toolkit.has(Quirk::WrapsButtons) && !states.has(State::Focusable);
        let is_parent = toolkit.has(Quirk::MenusInsideButtons)
            && (states.has(State::HasPopup) || states.has(State::Showing));
        let is_expander =
            !self.is_web() && (states.has(State::Expandable) || states.has(State::Expanded));
        match self.resolved.role {
            Role::Button => is_wrapper || is_parent || is_expander,
            Role::CheckBox => toolkit.has(Quirk::GroupsInsideCheckBoxes),
            _ => false,
        }
    }

    /// Whether an ARIA combo box is an unfocusable wrapper around the field that takes the focus.
    fn holds_field(&self) -> bool {
        !self.facts.states.has(State::Focusable) && self.facts.states.is_enabled()
    }

    /// Lists the children of a collection, which may claim billions.
    async fn items(&self) -> Result<Children> {
        let object = self.object;
        if object.toolkit().has(Quirk::RecyclesItems)
            && self.context.ancestry.parent == Role::ScrollArea
        {
            let items = Items::of(object).await?;
            let hidden = self.options.hidden;
            let listed: Vec<_> = items.listed(hidden).map(Object::address).collect();
            let (total, states) = items.total(object).await?;
            let more = total - listed.len();
            return Ok(Children::unread(listed, more as u64, states));
        }
        if let Some(table) = Table::of(object).await? {
            return table.children(self.resolved.below, self.options).await;
        }
        let count = object.child_count().await?;
        if (0..=MAX_CHILDREN).contains(&count) {
            return Children::all(object).await;
        }
        let first = try_join_all((0..FIRST_CHILDREN).map(|index| object.child(index))).await?;
        let first = first.iter().flatten().map(Object::address);
        let more = count.saturating_sub(FIRST_CHILDREN).try_into().unwrap_or(0);
        Ok(Children::unread(first, more, States::empty()))
    }
}
