//! Changes a tree on purpose and tracks its elements, so that calibration knows the right answers.

use deskhand_tree::Role;
use fastrand::Rng;

use crate::Element;

const UNRELATED: [&str; 8] = [
    "Quarterly forecast",
    "Invite teammate",
    "Calibrate sensor",
    "Redeem voucher",
    "Water plants",
    "Tune radio",
    "Book flight",
    "Feed parrot",
];

/// An element that remembers which one of the original tree it is.
#[derive(Clone)]
pub(crate) struct Tracked {
    /// Without its children.
    element: Element,
    /// Its place in the original's reading order; none if it was added.
    origin: Option<usize>,
    children: Vec<Tracked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutation {
    Id,
    Name,
    Position,
    NameAndPosition,
    Remove,
    /// An unrelated control takes its slot.
    Replace,
    Wrap,
    /// An unrelated control is put before it.
    Insert,
    /// It trades places with the next sibling.
    Reorder,
}

impl Tracked {
    pub fn new(root: &Element) -> Self {
        Self::number(root.clone(), &mut (0..))
    }

    fn number(mut element: Element, numbers: &mut impl Iterator<Item = usize>) -> Self {
        let origin = numbers.next();
        let children = std::mem::take(&mut element.children).into_iter();
        Self {
            children: children.map(|child| Self::number(child, numbers)).collect(),
            element,
            origin,
        }
    }

    /// Returns the changed tree, and each element's index in the original, in reading order.
    pub fn finish(self) -> (Element, Vec<Option<usize>>) {
        let mut origins = Vec::new();
        (self.into_element(&mut origins), origins)
    }

    fn into_element(self, origins: &mut Vec<Option<usize>>) -> Element {
        origins.push(self.origin);
        let children = self.children.into_iter();
        (self.element).with_children(children.map(|child| child.into_element(origins)))
    }

    fn for_each(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        for child in &mut self.children {
            child.for_each(visit);
        }
    }

    pub fn scramble_ids(&mut self, rng: &mut Rng) {
        self.for_each(&mut |tracked| {
            if !tracked.element.id.is_empty() {
                tracked.element.id = format!("ablation-{:08x}", rng.u32(..));
            }
        });
    }

    pub fn strip_ids_and_classes(&mut self) {
        self.for_each(&mut |tracked| {
            tracked.element.id.clear();
            tracked.element.class.clear();
        });
    }

    /// Scales and shifts all bounds, as if the window had moved to a display of another density.
    pub fn scale(&mut self, factor: f32) {
        self.for_each(&mut |tracked| {
            if let Some(bounds) = &mut tracked.element.bounds {
                let scaled = |length: i32| (length as f32 * factor).round() as i32;
                bounds.x = scaled(bounds.x).saturating_add(90);
                bounds.y = scaled(bounds.y).saturating_add(40);
                (bounds.width, bounds.height) = (scaled(bounds.width), scaled(bounds.height));
            }
        });
    }

    /// Turns the tree into an unrelated window with the same layout and a fifth of the names.
    pub fn disguise(&mut self, rng: &mut Rng) {
        let salt = rng.u64(..);
        self.for_each(&mut |tracked| {
            let element = &mut tracked.element;
            let mut rng = Rng::with_seed(crate::vocabulary::hash((salt, &element.name)));
            let is_title = element.role.is_window() || element.role == Role::Document;
            if !element.name.trim().is_empty() && (is_title || rng.u8(..5) > 0) {
                element.name = (0..8).map(|_| rng.lowercase()).collect();
            }
            element.label.clear();
            tracked.origin = None;
        });
    }

    /// Applies the changes that `plan` gives for original elements.
    pub fn apply(&mut self, plan: &impl Fn(usize) -> Option<Mutation>, rng: &mut Rng) {
        let mut swaps = Vec::new();
        for mut child in std::mem::take(&mut self.children) {
            child.apply(plan, rng);
            let change = child.origin.and_then(plan);
            if matches!(change, Some(Mutation::Name | Mutation::NameAndPosition)) {
                child.element.name = reworded(&child.element.name);
            }
            if matches!(change, Some(Mutation::Position | Mutation::NameAndPosition))
                && let Some(bounds) = &mut child.element.bounds
            {
                (bounds.x, bounds.y) = (bounds.x.saturating_add(140), bounds.y.saturating_add(80));
            }
            match change {
                Some(Mutation::Remove) => continue,
                Some(Mutation::Replace) => child = child.unrelated(rng),
                Some(Mutation::Insert) => self.children.push(child.unrelated(rng)),
                Some(Mutation::Reorder) => swaps.push(self.children.len()),
                Some(Mutation::Wrap) => {
                    child = Self {
                        element: Element {
                            bounds: child.element.bounds,
                            ..Element::new(Role::Generic, "")
                        },
                        origin: None,
                        children: vec![child],
                    };
                }
                _ => {}
            }
            self.children.push(child);
        }
        for at in swaps {
            if let Some([first, second]) = self.children.get_mut(at..at + 2) {
                if let Some((a, b)) = first
                    .element
                    .bounds
                    .as_mut()
                    .zip(second.element.bounds.as_mut())
                {
                    (a.x, a.y, b.x, b.y) = (b.x, b.y, a.x, a.y);
                }
                std::mem::swap(first, second);
            }
        }
    }

    fn unrelated(&self, rng: &mut Rng) -> Self {
        Self {
            element: Element {
                name: UNRELATED[rng.usize(..UNRELATED.len())].to_owned(),
                label: String::new(),
                ..self.element.clone()
            },
            origin: None,
            children: Vec::new(),
        }
    }
}

/// Rewords a name in the way that AutomationSandbox's calibration does.
fn reworded(name: &str) -> String {
    match name.strip_suffix("...") {
        Some(stem) => stem.to_owned(),
        None if name.trim().is_empty() => name.to_owned(),
        None if name.chars().count() <= 4 => format!("{name}..."),
        None => format!("{name} Options"),
    }
}
