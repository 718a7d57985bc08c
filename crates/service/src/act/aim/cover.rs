//! Works out what lies over a target, from a view and the result of a hit test. Nothing here does I/O.

use deskhand_desktop::{Code, Error};
use deskhand_tree::{
    Node, Point, Rect, Role, States,
    outline::mention,
    text::{normalize, quote_start},
};

use crate::model::{
    fields::is_tiny,
    focus::{is_in_page, is_page},
    target::Target,
};

/// How much larger than a control its own label, icon or frame can be.
const MARGIN: i32 = 32;

/// What a hit test says about a target.
pub enum Verdict {
    /// The target is there, or something that passes a click on to it.
    Hit,
    /// The app names only something around the target, or nothing.
    Unknown,
    Covered(Cover),
}

/// Something that would take a click meant for the target.
pub struct Cover {
    /// How a message names it.
    pub name: String,
    /// `None` if its shape is not known.
    pub bounds: Option<Rect>,
    /// It lies over the whole page or window.
    pub is_backdrop: bool,
}

impl Cover {
    /// Whether it is a bar across the top of the target's page, from under which a person scrolls.
    pub fn is_header(&self, target: &Target) -> bool {
        let places = self.bounds.zip(scope(target).bounds);
        places.is_some_and(|(own, view)| {
            own.width >= view.width / 4 * 3 && own.bottom() < view.center().y
        })
    }

    pub fn refusal(&self, target: &Target) -> Error {
        let message = format!(
            "{} is under {}. Nothing was sent to it; get that out of the way first",
            mention(target.node()),
            self.name
        );
        Error::new(Code::Covered, message)
    }
}

/// Compares what a hit test has found with the target. Both are from the same view.
pub fn verdict(target: &Target, hit: Option<&Target>) -> Verdict {
    let Some(hit) = hit else {
        return Verdict::Unknown;
    };
    let (own, ours, theirs) = (target.node(), target.lineage(), hit.lineage());
    // By handle, since an option or a cell that was read by itself can be in the view twice.
    if theirs.iter().any(|node| node.handle == own.handle) {
        return Verdict::Hit;
    }
    let pairs = ours.iter().zip(&theirs);
    let shared = pairs.take_while(|(a, b)| a.handle == b.handle).count();
    let Some(&around) = theirs[..shared].last() else {
        return Verdict::Unknown;
    };
    let branch = &theirs[shared..];
    match branch.first() {
        _ if around.role.is_control()
            && around.role != Role::Tab
            && !branch.iter().any(|node| node.role.is_control()) =>
        {
            Verdict::Hit
        }
        None if is_under_unlisted(target, around) => Verdict::Covered(Cover {
            name: backdrop_name(target, "a layer that the page does not describe"),
            bounds: None,
            is_backdrop: false,
        }),
        None => Verdict::Unknown,
        // A list's rows scroll under its header, and its hit test knows only the rows.
        Some(row)
            if own.role == Role::ColumnHeader && row.role.is_item() && !is_in_page(target) =>
        {
            Verdict::Hit
        }
        // A tool tip goes when the pointer moves.
        Some(_) if branch.iter().any(|node| node.role == Role::Tooltip) => Verdict::Unknown,
        Some(top) if belongs_to(own, top, around) => Verdict::Hit,
        Some(_) => Verdict::Covered(describe(target, branch)),
    }
}

/// Whether a hit on an element around the target means that something is over it. A page's hit test
/// is exact, and answers so for a layer that is hidden from accessibility.
fn is_under_unlisted(target: &Target, around: &Node) -> bool {
    let own = target.node();
    // Pages often let the pointer through these, to a drawing of their own.
    let may_be_restyled = own.role.is_checkable() || own.role == Role::ComboBox;
    let is_wrapper = own.role != Role::Link && (may_be_restyled || holds_only(around, own));
    // The hit test can miss a modal menu. One that holds the focus is the top layer itself.
    let is_active_menu =
        |it: &&Node| it.role == Role::Menu && it.walk().any(|part| part.is(States::FOCUSED));
    is_in_page(target)
        && own.role.is_control()
        && !target.lineage().iter().any(is_active_menu)
        && !is_tiny(own)
        && !around.role.is_window()
        && (is_page(around) || !is_wrapper)
        && target.lineage().iter().position(|it| is_page(it))
            <= (target.lineage().iter()).position(|it| it.handle == around.handle)
}

/// Whether `part`, which lies over a control, is its label, its icon or a part of its frame. Both
/// are inside `around`.
fn belongs_to(control: &Node, part: &Node, around: &Node) -> bool {
    let is_distinct = |node: &Node| node.role.is_control() || node.role.is_window();
    if part.role.is_item() || part.walk().any(is_distinct) {
        return false;
    }
    let mut texts = (part.walk().map(|node| normalize(node.caption()))).filter(|it| !it.is_empty());
    let text = texts.next();
    if (text.as_ref()).is_some_and(|text| normalize(&control.name).starts_with(text)) {
        return true;
    }
    if control.role == Role::Link && text.is_some() {
        return false;
    }
    let Some((own, its)) = control.bounds.zip(part.bounds) else {
        return false;
    };
    let fits = |length: i32, own: i32| length <= own.saturating_add(MARGIN);
    let fits_width = fits(its.width, own.width);
    // A field's placeholder, or the drawing of a check box with its caption, is wider than the control.
    let may_be_wider = !matches!(control.role, Role::Button | Role::Link);
    fits(its.height, own.height)
        && (fits_width && text.is_none()
            || (fits_width || may_be_wider) && holds_only(around, control))
}

/// Whether `wrapper` is there for this control alone.
fn holds_only(wrapper: &Node, control: &Node) -> bool {
    let mut controls = wrapper.walk().filter(|node| node.role.is_control());
    !is_page(wrapper) && !wrapper.role.is_window() && controls.all(|it| it.handle == control.handle)
}

/// Describes the elements from the outermost one that is not around the target down to the one that
/// was hit.
fn describe(target: &Target, branch: &[&Node]) -> Cover {
    let innermost = || branch.iter().rev();
    let is_backdrop = innermost().any(|node| fills_view(target, node));
    let known = (innermost().find(|node| node.role.is_window()))
        .or_else(|| innermost().find(|node| node.role.is_control() || node.role.is_item()));
    let name = match (known, innermost().find_map(|node| contents(node))) {
        (Some(node), _) => mention(node),
        (None, Some(contents)) => format!("an overlay with {contents}"),
        (None, None) if is_backdrop => backdrop_name(target, "a backdrop"),
        (None, None) => innermost().map(|node| mention(node)).take(1).collect(),
    };
    let solid = innermost().filter(|node| !is_inline(node));
    Cover {
        name,
        bounds: solid.filter_map(|node| node.bounds).next(),
        is_backdrop,
    }
}

/// The first text and the first controls in an element, by which a reader can recognise it.
fn contents(node: &Node) -> Option<String> {
    let is_text = |part: &&Node| !part.role.is_control() && !part.caption().trim().is_empty();
    let text = (node.walk().find(is_text)).map(|part| quote_start(part.caption().trim(), 80));
    let controls = node.walk().filter(|part| part.role.is_control());
    let parts = Vec::from_iter(text.into_iter().chain(controls.take(3).map(mention)));
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// Names a layer that has nothing in it after what it most likely belongs to: the page's dialog,
/// or else what follows the layer.
fn backdrop_name(target: &Target, layer: &str) -> String {
    if let Some(dialog) = other_dialog(target) {
        return format!("the backdrop of {}", mention(dialog));
    }
    let is_blank = |node: &Node| node.children.is_empty() && fills_view(target, node);
    let mut pairs = scope(target).walk().flat_map(|it| it.children.windows(2));
    let panel = pairs.find_map(|pair| contents(&pair[1]).filter(|_| is_blank(&pair[0])));
    match panel {
        Some(contents) => format!("{layer} for a panel with {contents}"),
        None => layer.into(),
    }
}

/// The outermost elements at a point that are neither around the target nor in it. Only a hit test
/// tells whether they are over it or under it.
pub fn overlapping(target: &Target, point: Point) -> Vec<&Node> {
    fn collect<'a>(node: &'a Node, point: Point, found: &mut Vec<&'a Node>) {
        match node.bounds {
            _ if node.is(States::HIDDEN) => {}
            Some(bounds) if bounds.contains(point) => found.push(node),
            Some(_) if node.role == Role::ScrollArea => {}
            _ => (node.children.iter()).for_each(|child| collect(child, point, found)),
        }
    }
    let (lineage, scope) = (target.lineage(), &scope(target).handle);
    let mut found = Vec::new();
    for pair in lineage.windows(2).skip_while(|it| it[0].handle != *scope) {
        let others = (pair[0].children.iter()).filter(|child| child.handle != pair[1].handle);
        others.for_each(|other| collect(other, point, &mut found));
    }
    found
}

/// Whether it is a run of text. The box around one that wraps also holds parts of its neighbours.
pub fn is_inline(node: &Node) -> bool {
    matches!(node.role, Role::Text | Role::Link)
}

/// Whether an element takes up most of the target's page or window.
pub fn fills_view(target: &Target, node: &Node) -> bool {
    let sizes = scope(target).bounds.zip(node.bounds);
    sizes.is_some_and(|(view, own)| {
        (own.intersection(view)).is_some_and(|shared| shared.area() * 10 >= view.area() * 7)
    })
}

/// The last dialog in the target's page, unless the target is in it. A modal one is preferred.
pub fn other_dialog(target: &Target) -> Option<&Node> {
    let lineage = target.lineage();
    let page = lineage.iter().find(|node| is_page(node))?;
    // A dialog in a frame that the target is not in blocks only that frame.
    let mut pending = vec![*page];
    let mut dialogs = Vec::new();
    while let Some(node) = pending.pop() {
        let is_around = lineage.iter().any(|own| own.handle == node.handle);
        if node.is(States::HIDDEN) || is_page(node) && !is_around {
            continue;
        }
        dialogs.extend(node.role.is_window().then_some((node, is_around)));
        pending.extend(node.children.iter().rev());
    }
    let (dialog, is_around) = dialogs
        .into_iter()
        .max_by_key(|it| it.0.is(States::MODAL))?;
    (!is_around).then_some(dialog)
}

/// Whether the target can be a pop-up of this dialog, which pages put after it and not in it.
pub fn may_belong_to_dialog(target: &Target, dialog: &Node) -> bool {
    use Role::*;
    let lineage = target.lineage();
    let mut in_page = lineage.iter().skip_while(|node| !is_page(node));
    let floats = |node: &&Node| {
        node.role.is_window() || matches!(node.role, Menu | ListBox | Tooltip | Alert | Status)
    };
    let places = target.node().bounds.zip(dialog.bounds);
    let overlaps = places.is_some_and(|(own, its)| own.intersection(its).is_some());
    let dialog_path = (target.view.root).path_to(&|node| node.handle == dialog.handle);
    (in_page.any(floats) || overlaps) && dialog_path.is_some_and(|path| path < target.path)
        || lineage.iter().skip(2).any(|node| node.role.is_window())
}

/// An entry of an open menu of the toolkit's own, unless the target is a part of that. The menu takes
/// all keys, and the next click only closes it.
pub fn open_menu(target: &Target) -> Option<&Node> {
    let view = &target.view;
    if is_in_popup(target) || target.node().role == Role::ComboBox {
        return None;
    }
    let is_item = |node: &&Node| node.role.is_menu_item() && !node.is(States::HIDDEN);
    let mut tops = view.root.children.iter().enumerate();
    tops.find_map(|(index, top)| match view.window_of(&[index]) {
        None if target.path.first() == Some(&index) => None,
        None if top.walk().any(|node| node.role == Role::MenuBar) => None,
        None => top.walk().find(is_item),
        Some(_) if let Some(item) = in_modal_popover(target, top) => Some(item),
        Some(_) => {
            let bar = top.walk().find(|node| node.role == Role::MenuBar)?;
            let in_page =
                |page: &Node| is_page(page) && page.walk().any(|it| std::ptr::eq(it, bar));
            let mut items = bar.children.iter().flat_map(|title| title.walk().skip(1));
            items.find(is_item).filter(|_| !top.walk().any(in_page))
        }
    })
}

/// The first control of a window's modal popover, unless the target is in that or has opened it.
fn in_modal_popover<'a>(target: &Target, window: &'a Node) -> Option<&'a Node> {
    let lineage = target.lineage();
    let mut popovers = (window.children.iter()).filter(|node| {
        node.is(States::MODAL) && !node.is(States::HIDDEN) && !node.role.is_window()
    });
    let holds_target = |popover: &Node| lineage.iter().any(|it| it.handle == popover.handle);
    if target.node().is(States::PRESSED) || popovers.clone().any(holds_target) {
        return None;
    }
    popovers.find_map(|popover| popover.walk().find(|node| node.role.is_control()))
}

/// Whether the target is in a menu or a drop-down list that the toolkit draws. Those are on top,
/// and hit tests do not reach them.
pub fn is_in_popup(target: &Target) -> bool {
    let (lineage, in_page) = (target.lineage(), is_in_page(target));
    let is_menu = |node: &&Node| node.role.is_menu_item() || node.role == Role::Menu;
    let mut below_combo = lineage.iter().skip_while(|it| it.role != Role::ComboBox);
    !in_page && lineage.iter().any(is_menu)
        || below_combo.any(|node| matches!(node.role, Role::ListBox | Role::Option))
}

/// The target's outermost page, or else its window.
pub fn scope(target: &Target) -> &Node {
    let lineage = target.lineage();
    let page = lineage.iter().find(|node| is_page(node));
    page.or(lineage.get(1)).unwrap_or(&target.node())
}
