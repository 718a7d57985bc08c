//! Heals single stored elements, whose tree was not kept.
//!
//! Without the old tree, a look-alike may have been there all along. So one is accepted only if it
//! has the same parent type and sibling index.

use std::cmp::Reverse;

use deskhand_tree::{Rect, text::normalize};
use foldhash::{HashMap, HashSet};

use crate::{
    Caution, Doubt, Element, Evidence, Finding, Signal, Verdict, evidence::agrees,
    links::ElementIndex, names,
};

const SAME: Option<Signal> = Some(Signal::Same);

/// An element, with as much of its place as a locator repository stores.
#[derive(Clone, Debug)]
pub struct Locator {
    pub key: String,
    pub element: Element,
    pub parent_type: String,
    pub index: usize,
    /// How many children its parent had; 0 if unknown.
    pub count: usize,
}

/// An element of a tree, with the facts about its position that a [`Locator`] has.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub element: &'a Element,
    pub parent: Option<ElementIndex>,
    pub parent_type: &'a str,
    pub index: usize,
    pub count: usize,
}

/// Flattens a tree into reading order.
pub(crate) fn place(root: &Element) -> Vec<Placed<'_>> {
    let mut all = Vec::new();
    let mut pending = vec![Placed {
        element: root,
        parent: None,
        parent_type: "",
        index: 0,
        count: 1,
    }];
    while let Some(placed) = pending.pop() {
        let children = &placed.element.children;
        pending.extend(
            children
                .iter()
                .enumerate()
                .rev()
                .map(|(index, element)| Placed {
                    element,
                    parent: Some(all.len()),
                    parent_type: &placed.element.control_type,
                    index,
                    count: children.len(),
                }),
        );
        all.push(placed);
    }
    all
}

fn path(placed: &[Placed], mut at: ElementIndex) -> Vec<usize> {
    let mut path = Vec::new();
    while let Some(parent) = placed[at].parent {
        path.push(placed[at].index);
        at = parent;
    }
    path.reverse();
    path
}

/// A locator's best candidate.
struct Claim {
    new: ElementIndex,
    evidence: Evidence,
    doubt: Option<Doubt>,
}

/// Returns one finding for each locator, in order. Its `old` path is the locator's index.
pub fn heal_locators(locators: &[Locator], new: &Element, caution: Caution) -> Vec<Finding> {
    let placed = place(new);
    let names: Vec<String> = placed.iter().map(|p| normalize(&p.element.name)).collect();
    let mut claims: Vec<Option<Claim>> = (locators.iter())
        .map(|locator| claim(locator, &placed, &names, caution))
        .collect();
    resolve_conflicts(locators, &mut claims);
    let named: Vec<bool> = (locators.iter().zip(&claims))
        .filter(|(locator, _)| !locator.element.name.trim().is_empty())
        .filter(|(locator, _)| locator.parent_type != "TitleBar")
        .map(|(_, claim)| {
            claim
                .as_ref()
                .is_some_and(|claim| agrees(claim.evidence.name))
        })
        .collect();
    let is_elsewhere = named.iter().filter(|&&found| found).count() * 2 < named.len();

    let findings = claims.into_iter().enumerate().map(|(number, claim)| {
        let evidence = claim
            .as_ref()
            .map(|claim| claim.evidence)
            .unwrap_or_default();
        let doubt = claim
            .as_ref()
            .and_then(|c| c.doubt.or(is_elsewhere.then_some(Doubt::Window)));
        let unchanged = evidence.signals().all(|(_, signal)| signal == Signal::Same);
        Finding {
            old: vec![number],
            verdict: match &claim {
                None => Verdict::Gone,
                Some(_) if doubt.is_some() => Verdict::Suggested,
                Some(_) if unchanged => Verdict::Same,
                Some(_) => Verdict::Healed,
            },
            new: claim.map(|claim| path(&placed, claim.new)),
            doubt,
            reworded: evidence.name.is_some_and(|name| name != Signal::Same),
            evidence,
        }
    });
    findings.collect()
}

/// Gives an element that several locators claim to the one that fits best. Identical locators all
/// keep it.
fn resolve_conflicts(locators: &[Locator], claims: &mut [Option<Claim>]) {
    let mut by_element: HashMap<ElementIndex, Vec<(i32, usize)>> = HashMap::default();
    for (number, claim) in claims.iter().enumerate() {
        if let Some(claim) = claim {
            let claimants = by_element.entry(claim.new).or_default();
            claimants.push((claim.evidence.points(), number));
        }
    }
    for claimants in by_element.values_mut() {
        claimants.sort_unstable_by_key(|&claimant| Reverse(claimant));
        let (most, best) = claimants[0];
        let mut tied = HashSet::default();
        for &(points, number) in &claimants[1..] {
            if points < most {
                claims[number] = None;
            } else if locators[number].element != locators[best].element {
                tied.extend([best, number]);
            }
        }
        for number in tied {
            claims[number]
                .iter_mut()
                .for_each(|claim| claim.doubt = Some(Doubt::Rival));
        }
    }
}

fn claim(
    locator: &Locator,
    placed: &[Placed],
    names: &[String],
    caution: Caution,
) -> Option<Claim> {
    let name = normalize(&locator.element.name);
    let candidates: Vec<(ElementIndex, Evidence)> = (placed.iter().zip(names).enumerate())
        .filter(|(_, (new, _))| new.element.control_type == locator.element.control_type)
        .map(|(at, (new, new_name))| (at, compare(locator, &name, new, new_name)))
        .collect();
    let &(new, evidence) = candidates
        .iter()
        .max_by_key(|(_, evidence)| evidence.points())?;
    let is_only = |test: &dyn Fn(&Evidence) -> bool| {
        test(&evidence) && candidates.iter().filter(|(_, other)| test(other)).count() == 1
    };
    let in_slot =
        |e: &Evidence| e.parent == SAME && e.siblings == SAME && e.size != Some(Signal::Different);
    let in_place = |e: &Evidence| in_slot(e) && e.position == SAME;
    let has_id = is_only(&|e| e.id == SAME) && !locator.element.id.contains(char::is_numeric);
    if !(agrees(evidence.name)
        || evidence.id == SAME
        || in_slot(&evidence)
        || evidence.position == SAME)
    {
        return None;
    }
    let fits = |e: &Evidence| e.name == evidence.name && e.class == evidence.class;
    let is_placed = is_only(&|e| fits(e) && in_slot(e)) || is_only(&|e| fits(e) && in_place(e));
    let doubt = match evidence.name {
        Some(Signal::Different | Signal::OneSided) => Some(Doubt::Name),
        Some(Signal::Similar) if caution == Caution::Strict => Some(Doubt::Name),
        _ if has_id || is_placed => None,
        SAME if is_only(&|e| e.name == SAME) => {
            (evidence.parent != SAME && evidence.position != SAME).then_some(Doubt::Moved)
        }
        _ => Some(Doubt::Rival),
    };
    Some(Claim {
        new,
        evidence,
        doubt,
    })
}

fn compare(locator: &Locator, name: &str, new: &Placed, new_name: &str) -> Evidence {
    let old = &locator.element;
    let near = |measure: fn(Rect) -> [i32; 2]| {
        let (a, b) = old.bounds.zip(new.element.bounds)?;
        let (a, b) = (measure(a), measure(b));
        Some(match a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])) {
            0..=3 => Signal::Same,
            4..=16 => Signal::Similar,
            _ => Signal::Different,
        })
    };
    Evidence {
        role: SAME,
        name: match Signal::of_text(name, new_name) {
            Some(Signal::Different) => Some(names::compare(name, new_name, old.role.is_item())),
            other => other,
        },
        id: Signal::of_text(&*old.id, &new.element.id),
        class: Signal::of_text(&*old.class, &new.element.class),
        parent: Some(Signal::of(locator.parent_type == new.parent_type)),
        siblings: (locator.count > 0)
            .then(|| Signal::of((locator.index, locator.count) == (new.index, new.count))),
        size: near(|rect| [rect.width, rect.height]),
        position: near(|rect| [rect.x, rect.y]),
        ..Evidence::default()
    }
}
