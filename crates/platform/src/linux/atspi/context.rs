//! What an element inherits from those above it, and whether it shows. Nothing here does I/O.

use atspi_common::{Role as Native, State};
use deskhand_tree::{CellAddress, Point, Rect, Role};

use super::{
    mapping::{self, NativeStates, Setting},
    placement::Placement,
};
use crate::linux::quirks::{Quirk, Toolkit};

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
    /// That table has no other column.
    pub only_column: bool,
    /// Its window keeps the user from the app's others, although the toolkit does not say so.
    pub modal: bool,
    /// What kind of window it is to the window system, if it is one.
    pub window: Option<Role>,
    /// The visible area of the web page that it is in, in the toolkit's coordinates.
    pub page: Option<Rect>,
    parent: Option<Rect>,
    /// How far below their reported place the elements here really are.
    lowered: i32,
    /// Where the app's open pop-up windows are, if that is known.
    pub popups: Option<[Option<Rect>; 4]>,
    /// Inside a popover whose window was not found. No bounds are better than wrong ones.
    lost: bool,
}

/// What every element is asked first.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub toolkit: Toolkit,
    pub native: Native,
    pub states: NativeStates,
    /// `None` if the element has no notion of a place; empty if it has none at present.
    pub extents: Option<Rect>,
    /// It is drawn in a window of its own, at a place that the toolkit does not tell.
    pub popover: bool,
}

/// An element seen in its context.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub role: Role,
    pub showing: bool,
    pub scrolled_away: bool,
    /// On the screen.
    pub bounds: Option<Rect>,
    /// The context of its children.
    pub below: Context,
}

impl Context {
    /// The context of an app's window.
    pub fn top(placement: Placement) -> Self {
        Self {
            setting: Setting {
                parent: Role::Application,
                ..Setting::default()
            },
            placement,
            ..Self::default()
        }
    }

    /// Whether this could be a viewport that shows although its states say otherwise.
    pub fn may_be_viewport(&self, toolkit: Toolkit, states: NativeStates) -> bool {
        toolkit.has(Quirk::HidesScrolledViewport)
            && self.setting.parent == Role::ScrollArea
            && states.has(State::Visible)
    }

    /// Whether an element whose states say that it is not showing can be scrolled to.
    pub fn hides_by_scrolling(&self, states: NativeStates) -> bool {
        self.scrolls && states.has(State::Visible) && self.setting.parent != Role::ScrollArea
    }

    /// A point of the toolkit's coordinates, as the elements here want to be told it.
    pub fn as_reported(&self, point: Point) -> Point {
        Point {
            y: point.y.saturating_sub(self.lowered),
            ..point
        }
    }

    pub fn stand(mut self, facts: Facts) -> Standing {
        let Facts {
            toolkit,
            native,
            states,
            ..
        } = facts;
        let role = mapping::role(native, states, self.setting);
        let popup = matches!(role, Role::Menu | Role::Tooltip)
            || role.is_window()
            || native == Native::Menu;
        // A window has the mark of a popover too.
        let popover = facts.popover && self.window.is_none();
        if popup || popover {
            (self.clip, self.scrolls, self.lowered) = (None, false, 0);
        }
        let reported = facts.extents.filter(|extents| !extents.is_empty());
        if let Some(own) = reported.filter(|_| popover) {
            let placement = self
                .placement
                .in_popup(own, self.popups.into_iter().flatten().flatten());
            (self.placement, self.lost) =
                (placement.unwrap_or(self.placement), placement.is_none());
            // Its elements are there a moment before its window is.
            self.hidden |= self.lost && self.popups.is_some();
        }
        self.lowered = y_offset(toolkit, native, reported, self.parent, self.lowered);
        let extents = reported.map(|extents| Rect {
            y: extents.y.saturating_add(self.lowered),
            ..extents
        });
        let clipped = extents
            .zip(self.clip)
            .is_some_and(|(extents, clip)| extents.intersection(clip).is_none());
        let sizeless = facts.extents.is_some() && extents.is_none() && hides_by_size(toolkit, role);
        let may_show = may_be_showing(toolkit, states)
            || (native == Native::Viewport && self.may_be_viewport(toolkit, states));
        let showing = !self.hidden && may_show && !clipped && !sizeless;

        let collection = matches!(role, Role::List | Role::ListBox | Role::Table | Role::Tree);
        // Qt and GTK 4 report what is scrolled away as showing, so extents have to decide.
        let clips = (collection || may_scroll(toolkit, native) || native == Native::Viewport)
            && !toolkit.has(Quirk::ElementsOverflow);
        let clip = match (extents, self.clip) {
            _ if role == Role::ComboBox => None,
            (Some(extents), Some(clip)) if clips => extents.intersection(clip).or(Some(clip)),
            (Some(extents), None) if clips => Some(extents),
            _ => self.clip,
        };
        let scrolls =
            self.scrolls || collection || matches!(role, Role::ScrollArea | Role::Document);
        let setting = Setting {
            parent: role,
            in_combo: self.setting.in_combo || role == Role::ComboBox,
            in_web: self.setting.in_web
                || toolkit.has(Quirk::WebControls)
                || native == Native::DocumentWeb,
            in_page: self.setting.in_page || native == Native::DocumentWeb,
        };
        let in_list = matches!(self.setting.parent, Role::List | Role::ListBox);
        // A row can be wider than its list, and its middle then lies outside.
        let own_clip = self
            .clip
            .filter(|_| role.is_item() && !toolkit.has(Quirk::ElementsOverflow));
        let visible = extents
            .zip(own_clip)
            .and_then(|(own, clip)| own.intersection(clip));
        Standing {
            role,
            showing,
            scrolled_away: clipped || (sizeless && in_list),
            bounds: visible
                .or(extents)
                .filter(|_| !self.lost)
                .map(|extents| self.placement.to_screen(extents)),
            below: Self {
                setting,
                clip,
                hidden: !showing,
                scrolls: scrolls && !role.is_control() && role != Role::MenuBar,
                cell: None,
                only_column: false,
                modal: false,
                window: None,
                page: match native {
                    Native::DocumentWeb => self.page.or(extents),
                    _ => self.page,
                },
                parent: extents,
                ..self
            },
        }
    }
}

/// Whether these states allow that the element shows. Its extents can still hide it.
pub fn may_be_showing(toolkit: Toolkit, states: NativeStates) -> bool {
    states.has(State::Showing)
        || (toolkit.has(Quirk::OnlyWindowsShow) && states.has(State::Visible))
}

/// Whether an element with this role can be a scroll area.
pub fn may_scroll(toolkit: Toolkit, native: Native) -> bool {
    native == Native::ScrollPane
        || (toolkit.has(Quirk::UnmarkedScrollAreas)
            && matches!(native, Native::Filler | Native::Panel))
}

/// Whether an element with no size is hidden although its states say otherwise. Examples are the
/// list of a closed combo box in Qt, and LibreOffice's copy of its menu bar.
fn hides_by_size(toolkit: Toolkit, role: Role) -> bool {
    toolkit.has(Quirk::OnlyWindowsShow)
        || (!toolkit.has(Quirk::ElementsOverflow)
            && matches!(role, Role::ListBox | Role::MenuBar | Role::Cell))
}

/// Works out how far below its reported position an element is, from its parent's true extents and
/// offset. The misplaced widgets of [`Quirk::OmitsMenuBarHeight`] begin at a root pane that fills
/// its GTK parent, and end at a GTK panel that fills its parent and is placed correctly.
fn y_offset(
    toolkit: Toolkit,
    native: Native,
    own: Option<Rect>,
    parent: Option<Rect>,
    inherited: i32,
) -> i32 {
    let fills = |(own, parent): &(Rect, Rect)| {
        toolkit.has(Quirk::OmitsMenuBarHeight) && (own.x, own.width) == (parent.x, parent.width)
    };
    match (native, own.zip(parent).filter(fills)) {
        (Native::RootPane, Some((own, parent))) if own.height == parent.height => {
            parent.y.saturating_sub(own.y)
        }
        (Native::Panel, Some((own, parent))) if own.y == parent.y => 0,
        _ => inherited,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(toolkit: Toolkit, native: Native, extents: Rect) -> Facts {
        let states = NativeStates::from_words(&[State::Showing as u32 | State::Visible as u32]);
        Facts {
            toolkit,
            native,
            states,
            extents: Some(extents),
            popover: false,
        }
    }

    #[test]
    fn what_lies_outside_a_scroll_area_does_not_show_but_its_menu_does() {
        let area = facts(
            Toolkit::named("qt", "6"),
            Native::Filler,
            Rect::new(0, 0, 100, 100),
        );
        let inside = Context::default().stand(area).below;
        let far = Rect::new(0, 500, 50, 20);
        let button = inside.stand(facts(Toolkit::named("qt", "6"), Native::Button, far));
        assert!(!button.showing && button.scrolled_away);
        assert!(
            inside
                .stand(facts(Toolkit::named("qt", "6"), Native::PopupMenu, far))
                .showing
        );
    }

    #[test]
    fn an_embedded_toolkit_is_moved_to_its_holder_and_native_widgets_in_it_are_not() {
        let mut context = Context::default();
        for (native, reported, real) in [
            (Native::Panel, (0, 44, 1600, 956), 44),
            (Native::RootPane, (0, 19, 1600, 956), 44),
            (Native::Panel, (4, 99, 162, 34), 124),
            (Native::Panel, (4, 124, 162, 34), 124),
            (Native::Text, (4, 124, 126, 34), 124),
        ] {
            let (x, y, width, height) = reported;
            let standing = context.stand(facts(
                Toolkit::named("gtk", "3"),
                native,
                Rect::new(x, y, width, height),
            ));
            assert_eq!(
                standing.bounds.map(|bounds| bounds.y),
                Some(real),
                "{native:?}"
            );
            context = standing.below;
        }
    }
}
