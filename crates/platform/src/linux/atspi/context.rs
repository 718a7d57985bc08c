//! Works out an element's role, bounds and visibility from its ancestors. Nothing here does I/O.

use atspi_common::{Role as Native, State};
use deskhand_tree::{CellAddress, Point, Rect, Role, States};

use super::{
    mapping::{self, Ancestry, NativeStates},
    placement::Placement,
};
use crate::linux::quirks::{Quirk, Toolkit};

/// What an element inherits from its ancestors.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub ancestry: Ancestry,
    pub placement: Placement,
    /// The area outside which nothing shows, in the toolkit's coordinates.
    pub clip: Option<Rect>,
    /// An ancestor is not showing.
    pub hidden: bool,
    /// That ancestor is only scrolled out of view.
    offscreen: bool,
    /// The element is in a word processor's document.
    in_text_flow: bool,
    /// Scrolling could bring into view what is not showing here.
    pub scrolls: bool,
    /// The element's address, if its parent is a table.
    pub cell: Option<CellAddress>,
    /// That table has no other column.
    pub only_column: bool,
    /// The element is a modal window, although its toolkit does not say so.
    pub modal: bool,
    /// The element's role according to the window system, if it is a window.
    pub window: Option<Role>,
    /// The visible area of the web page that it is in, in the toolkit's coordinates.
    pub page: Option<Rect>,
    /// The parent's extents, in the toolkit's coordinates.
    pub parent: Option<Rect>,
    /// How far below their reported position the elements here really are.
    y_offset: i32,
    /// Where the app's open pop-up windows are, if that is known.
    pub popups: Option<[Option<Rect>; 4]>,
    /// The element is in a popover whose window was not found, so its bounds are unknown.
    unlocated: bool,
}

/// The properties that are read first of every element.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub toolkit: Toolkit,
    pub native: Native,
    pub states: NativeStates,
    /// `None` if the element never has a position, and empty if it has none at present.
    pub extents: Option<Rect>,
    /// It is drawn in a window of its own, at a position that the toolkit does not report.
    pub popover: bool,
}

/// An element's role, visibility and bounds, once its context is applied.
#[derive(Clone, Copy, Debug)]
pub struct Resolved {
    pub role: Role,
    pub showing: bool,
    pub scrolled_away: bool,
    /// It or an ancestor is scrolled away, and nothing else hides it.
    offscreen: bool,
    /// The area in which its contents can show, in the toolkit's coordinates.
    pub view: Option<Rect>,
    /// In screen coordinates.
    pub bounds: Option<Rect>,
    /// The context of its children.
    pub below: Context,
}

impl Resolved {
    /// Returns the states that say whether it shows, and why not.
    pub fn visibility(&self) -> States {
        match (self.showing, self.offscreen) {
            (true, _) => States::empty(),
            (false, true) => States::HIDDEN | States::OFFSCREEN,
            (false, false) => States::HIDDEN,
        }
    }
}

impl Context {
    /// Returns the context of a top-level element.
    pub fn top(placement: Placement) -> Self {
        Self {
            ancestry: Ancestry {
                parent: Role::Application,
                ..Ancestry::default()
            },
            placement,
            ..Self::default()
        }
    }

    /// Whether an element here could show although its states say otherwise.
    pub fn may_show_unmarked(&self, toolkit: Toolkit, states: NativeStates) -> bool {
        self.may_be_viewport(toolkit, states) || self.may_miss_scrolling(toolkit)
    }

    fn may_miss_scrolling(&self, toolkit: Toolkit) -> bool {
        self.in_text_flow && toolkit.has(Quirk::MissesScrollIntoView)
    }

    /// Whether an element is taller than its parent, which is a box in a page.
    pub fn is_overflowed_by(&self, extents: Option<Rect>) -> bool {
        let is_taller =
            |(own, parent): (Rect, Rect)| parent.height > 0 && own.height / 2 > parent.height;
        self.ancestry.parent != Role::Document && extents.zip(self.parent).is_some_and(is_taller)
    }

    /// Whether an element has been moved out of sight. See [`Quirk::ParksDocks`].
    fn parks(&self, toolkit: Toolkit, extents: Option<Rect>) -> bool {
        let is_parked = |(own, parent): (Rect, Rect)| {
            let gap = parent.x.saturating_sub(own.right());
            gap >= 500 && gap == parent.y.saturating_sub(own.bottom())
        };
        toolkit.has(Quirk::ParksDocks) && extents.zip(self.parent).is_some_and(is_parked)
    }

    /// Whether this could be a viewport that shows although its states say otherwise.
    fn may_be_viewport(&self, toolkit: Toolkit, states: NativeStates) -> bool {
        toolkit.has(Quirk::HidesScrolledViewport)
            && self.ancestry.parent == Role::ScrollArea
            && states.has(State::Visible)
    }

    /// Whether an element whose states say that it is not showing can be scrolled to.
    pub fn hides_by_scrolling(&self, states: NativeStates) -> bool {
        self.scrolls && states.has(State::Visible) && self.ancestry.parent != Role::ScrollArea
    }

    /// Converts a true point, in the toolkit's coordinates, to the one that the elements here
    /// expect.
    pub fn as_reported(&self, point: Point) -> Point {
        Point {
            y: point.y.saturating_sub(self.y_offset),
            ..point
        }
    }

    /// Applies this context to an element, and derives the context of its children.
    pub fn resolve(mut self, facts: Facts) -> Resolved {
        let Facts {
            toolkit,
            native,
            states,
            ..
        } = facts;
        let role = mapping::role(native, states, self.ancestry);
        let popup = matches!(role, Role::Menu | Role::Tooltip)
            || role.is_window()
            || native == Native::Menu;
        // Windows have the action that marks a popover too.
        let popover = facts.popover && self.window.is_none();
        if popup || popover {
            (self.clip, self.scrolls, self.y_offset) = (None, false, 0);
        }
        let reported = facts.extents.filter(|extents| !extents.is_empty());
        if let Some(own) = reported.filter(|_| popover) {
            let placement = self
                .placement
                .in_popup(own, self.popups.into_iter().flatten().flatten());
            (self.placement, self.unlocated) =
                (placement.unwrap_or(self.placement), placement.is_none());
            // A popover's elements appear a moment before its window does.
            self.hidden |= self.unlocated && self.popups.is_some();
        }
        self.y_offset = y_offset(toolkit, native, reported, self.parent, self.y_offset);
        let extents = reported.map(|extents| Rect {
            y: extents.y.saturating_add(self.y_offset),
            ..extents
        });
        let clipped = extents
            .zip(self.clip)
            .is_some_and(|(extents, clip)| extents.intersection(clip).is_none());
        let sizeless = facts.extents.is_some() && extents.is_none() && hides_by_size(toolkit, role);
        let may_show = may_be_showing(toolkit, states)
            || (native == Native::Viewport && self.may_be_viewport(toolkit, states));
        // Such a paragraph gets its extents back, but never its state.
        let may_show =
            may_show || self.may_miss_scrolling(toolkit) && extents.is_some_and(|it| it.height > 1);
        let showing =
            !self.hidden && may_show && !clipped && !sizeless && !self.parks(toolkit, extents);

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
        let ancestry = Ancestry {
            parent: role,
            in_combo: self.ancestry.in_combo || role == Role::ComboBox,
            in_web: self.ancestry.in_web
                || toolkit.has(Quirk::WebControls)
                || native == Native::DocumentWeb,
            in_page: self.ancestry.in_page || native == Native::DocumentWeb,
        };
        let in_list = matches!(self.ancestry.parent, Role::List | Role::ListBox);
        // A row can be wider than its list, and its middle then lies outside.
        let own_clip = self
            .clip
            .filter(|_| role.is_item() && !toolkit.has(Quirk::ElementsOverflow));
        let visible = extents
            .zip(own_clip)
            .and_then(|(own, clip)| own.intersection(clip));
        let scrolled_away = clipped || (sizeless && in_list);
        // A table marks its distant cells as invisible. A tab or an expander holds its own page.
        let is_laid_out = (states.has(State::Visible) || role.is_item())
            && !(popup || popover || self.ancestry.in_combo)
            && !matches!(self.ancestry.parent, Role::Tab | Role::Button);
        let offscreen = !showing
            && is_laid_out
            && match self.hidden {
                true => self.offscreen,
                false => {
                    scrolled_away
                        || self.scrolls && self.ancestry.parent != Role::ScrollArea && !sizeless
                }
            };
        let is_misplaced =
            toolkit.has(Quirk::MisplacesMenuItems) && self.ancestry.parent == Role::MenuItem;
        let around = [self.parent, self.page].into_iter().flatten();
        Resolved {
            role,
            showing,
            scrolled_away,
            offscreen,
            view: extents
                .map(|own| around.fold(own, |view, it| view.intersection(it).unwrap_or(view))),
            bounds: visible
                .or(extents)
                .filter(|_| !self.unlocated && !is_misplaced)
                .map(|extents| self.placement.to_screen(extents)),
            below: Self {
                ancestry,
                clip,
                hidden: !showing,
                offscreen,
                in_text_flow: self.in_text_flow
                    || native == Native::DocumentText && !ancestry.in_web,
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
    matches!(native, Native::ScrollPane | Native::DirectoryPane)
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
        let inside = Context::default().resolve(area).below;
        let far = Rect::new(0, 500, 50, 20);
        let button = inside.resolve(facts(Toolkit::named("qt", "6"), Native::Button, far));
        assert!(!button.showing && button.scrolled_away);
        assert!(
            inside
                .resolve(facts(Toolkit::named("qt", "6"), Native::PopupMenu, far))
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
            let resolved = context.resolve(facts(
                Toolkit::named("gtk", "3"),
                native,
                Rect::new(x, y, width, height),
            ));
            assert_eq!(
                resolved.bounds.map(|bounds| bounds.y),
                Some(real),
                "{native:?}"
            );
            context = resolved.below;
        }
    }
}
