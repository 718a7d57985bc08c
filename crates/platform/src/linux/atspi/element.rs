//! Reads one element, with as few calls as its role allows.

use atspi_common::{Role as Native, State};
use deskhand_tree::{CellAddress, Node, Role, States};
use futures_util::future::try_join_all;
use tokio::try_join;

use super::{
    context::{Context, Facts, Resolved, may_be_showing},
    corrections, list_search, mapping,
    object::{ACTION, Address, Object, Part, TABLE, or_default, when},
    recycled::Items,
    styled,
    table::Table,
};
use crate::{Result, linux::quirks::Quirk};

/// The maximum number of children to fetch in one call.
const MAX_CHILDREN: i32 = 100_000;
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
    let may_show = may_be_showing(toolkit, states) || context.may_be_viewport(toolkit, states);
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
        // A named button's icon and caption add nothing, so its children are not read.
        let is_simple_control =
            (role == Role::Button || role.is_checkable()) && !self.may_hold_menu();
        let (mut names, (mut children, more), attributes) = try_join!(
            self.own_names(),
            when(!is_simple_control, self.children()),
            when(has_attributes, object.attributes())
        )?;
        let mut role = mapping::aria_role(&attributes).unwrap_or(role);
        if role == Role::Table
            && !self.is_web()
            && or_default(object.property::<i32>(TABLE, "NColumns").await)? == 1
        {
            role = Role::List;
        }
        if names.name.is_empty() {
            names.name = Box::pin(self.fallback_name(&names, &attributes)).await?;
        }
        if is_simple_control && names.name.is_empty() {
            children = self.children().await?.0;
        }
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
            more,
            ..Node::default()
        };
        node.states.set(States::HIDDEN, !self.resolved.showing);
        // A page can give a password field another role, such as a combo box's.
        if (attributes.get("text-input-type")).is_some_and(|kind| kind == "password") {
            node.states |= States::PASSWORD;
        }
        if matches!(native, Native::DocumentWeb | Native::DocumentFrame) {
            node.url = Box::pin(object.url()).await?;
        }
        // Qt gives a window the role of whatever widget it is, and GTK 4 gives some dialogs none.
        if !role.is_window() {
            node.role = self.context.window.unwrap_or(role);
        }
        if self.context.modal {
            node.states |= States::MODAL;
        }
        if self.options.shortcuts && role.is_menu_item() && children.is_empty() {
            let binding: String = or_default(object.get(ACTION, "GetKeyBinding", &0).await)?;
            node.shortcut = mapping::shortcut(&binding, toolkit);
        }
        self.read_contents(&mut node, &mut children).await?;
        Ok(Found {
            node,
            children,
            below: self.resolved.below,
            only_column_of: None,
        })
    }

    /// Lists the children to read, and counts those that are left out.
    async fn children(&self) -> Result<(Vec<Child>, u64)> {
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
                    || native == Native::PasswordText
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
            _ => false,
        };
        if leaf {
            return Ok((Vec::new(), 0));
        }
        let collection = matches!(role, Role::Table | Role::Tree | Role::List | Role::ListBox);
        if !self.is_web() && (collection || states.has(State::ManagesDescendants)) {
            return Box::pin(self.items()).await;
        }
        if matches!(role, Role::List | Role::Table)
            && toolkit.has(Quirk::ListsEveryItem)
            && self.resolved.showing
            && !self.options.hidden
            && let Some((items, more)) =
                Box::pin(list_search::showing_items(object, self.context.page)).await?
        {
            return Ok((unread(items), more));
        }
        Ok((unread(object.children().await?), 0))
    }

    /// Whether this is a button that can have a menu among its children.
    fn may_hold_menu(&self) -> bool {
        let Facts {
            toolkit, states, ..
        } = self.facts;
        let is_wrapper = toolkit.has(Quirk::WrapsButtons) && !states.has(State::Focusable);
        let is_parent = toolkit.has(Quirk::MenusInsideButtons)
            && (states.has(State::HasPopup) || states.has(State::Showing));
        self.resolved.role == Role::Button && (is_wrapper || is_parent)
    }

    /// Whether an ARIA combo box is an unfocusable wrapper around the field that takes the focus.
    fn holds_field(&self) -> bool {
        !self.facts.states.has(State::Focusable)
    }

    /// Lists the children of a collection, which may claim billions.
    async fn items(&self) -> Result<(Vec<Child>, u64)> {
        let object = self.object;
        if object.toolkit().has(Quirk::RecyclesItems)
            && self.context.ancestry.parent == Role::ScrollArea
        {
            let items = Items::of(object).await?;
            let hidden = self.options.hidden;
            let listed: Vec<_> = items.listed(hidden).map(Object::address).collect();
            let more = items.total(object).await? - listed.len();
            return Ok((unread(listed), more as u64));
        }
        if let Some(table) = Table::of(object).await? {
            return table.children(self.resolved.below, self.options).await;
        }
        let count = object.child_count().await?;
        if (0..=MAX_CHILDREN).contains(&count) {
            return Ok((unread(object.children().await?), 0));
        }
        let first = try_join_all((0..FIRST_CHILDREN).map(|index| object.child(index))).await?;
        let first = first.iter().flatten().map(Object::address).collect();
        Ok((
            unread(first),
            count.saturating_sub(FIRST_CHILDREN).try_into().unwrap_or(0),
        ))
    }
}

fn unread(addresses: Vec<Address>) -> Vec<Child> {
    addresses
        .into_iter()
        .map(|address| Child::Unread(address, None))
        .collect()
}
