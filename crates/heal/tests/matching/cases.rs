//! Redesigns that must heal, and look-alikes that must not.

use deskhand_heal::{Caution, Element, heal};
use deskhand_tree::{Rect, Role};

use crate::redaction::{restored, stored};

/// Reads `role name [ children ]`, with commas between siblings, into a window. Each element lies
/// below the one before, so those after a removed one slide up. `*` marks the target, and `#` an id.
pub fn window(text: &str) -> (Element, Option<Vec<usize>>) {
    let mut open = vec![Element::new(Role::Window, "Shop")];
    let mut target = None;
    let mut y = 0;
    for piece in format!("{text},").split_inclusive([',', '[', ']']) {
        let (words, end) = piece.split_at(piece.len() - 1);
        let words = words.trim();
        if !words.is_empty() {
            if words.starts_with('*') {
                target = Some(open.iter().map(|parent| parent.children.len()).collect());
            }
            let words = words.trim_start_matches('*');
            let (words, id) = words.split_once(" #").unwrap_or((words, ""));
            let (role, name) = words.split_once(' ').unwrap_or((words, ""));
            y += 30;
            open.push(Element {
                id: id.into(),
                bounds: Some(Rect::new(0, y, 120, 24)),
                ..Element::new(role.parse().unwrap(), name)
            });
        }
        let closes = usize::from(!words.is_empty() && end != "[") + usize::from(end == "]");
        for _ in 0..closes {
            let done = open.pop().unwrap();
            open.last_mut().unwrap().children.push(done);
        }
    }
    (open.remove(0), target)
}

/// The old target must be found at the new one, or nowhere if the new text marks none. That
/// holds for the whole old tree, and for what a flow stores of it.
fn check(cases: &[(&str, &str)]) {
    let around = |text: &str| {
        window(&format!(
            "heading Orders of this week, {text}, link Imprint"
        ))
    };
    let failures = cases.iter().filter_map(|(old, new)| {
        let ((before, target), (after, expected)) = (around(old), around(new));
        let target = target.unwrap();
        let redacted = restored(&stored(&before, &target, &[]), &after);
        [[before, after], redacted]
            .iter()
            .find_map(|[before, after]| {
                let finding = heal(before, after, Caution::Balanced)
                    .find(&target)
                    .unwrap();
                let found = finding.new.clone().filter(|_| finding.verdict.is_found());
                (found != expected).then(|| format!("{old}\n{new}\n{finding:?}\n\n"))
            })
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_control_is_found_after_a_redesign() {
    check(&[
        (
            "*button Save #a, button Undo",
            "button Undo, toolbar [generic [*button Save #b]]",
        ),
        (
            "*button Save, button Undo",
            "*button Save changes, button Undo",
        ),
        ("*button Save, button Undo", "*link Save, button Undo"),
        ("*button Colour, button Undo", "*button Color…, button Undo"),
        (
            "*button [text Save], button Undo",
            "button Undo, *button Save",
        ),
        (
            "text City, *textbox, text Street, textbox",
            "text Street, textbox, text City, *textbox",
        ),
        (
            "text City, *textbox, text Street, textbox",
            "text City, *textbox City, text Street, textbox Street",
        ),
        (
            "text City, *textbox, text Street, textbox",
            "generic [text Country, textbox], generic [text City, *textbox], generic [text Street, textbox]",
        ),
        (
            "group Billing [*textbox City], group Shipping [textbox City]",
            "group Shipping [textbox City], group Billing [generic [*textbox City]]",
        ),
        (
            "*button Close, button Close all",
            "button Close all, *button Close",
        ),
        (
            "form [textbox Name, *button Save, button Undo]",
            "toolbar [generic [*button Save order]], form [button Undo, textbox Name]",
        ),
    ]);
}

#[test]
fn a_look_alike_is_not_taken_for_a_control_that_is_gone() {
    check(&[
        ("*button Minimize, button Maximize", "button Maximize"),
        ("*button Save, button Save draft", "button Save draft"),
        (
            "*button Close, button Undo",
            "button Close all, button Undo",
        ),
        (
            "*button Print, button Undo",
            "button Print preview, button Undo",
        ),
        (
            "*button Save #ok, button Undo",
            "button Discard #ok, button Undo",
        ),
        (
            "*button Save, button Undo",
            "button Save here, button Save there, button Undo",
        ),
        (
            "group Photos [*button Add, button Crop], group Users [button Invite]",
            "group Photos [button Crop], group Users [button Invite, button Add user]",
        ),
        ("*button Pay 5, button Undo", "button Pay 50, button Undo"),
        (
            "*button Notify, button Undo",
            "checkbox Notify me, button Undo",
        ),
        ("*button Delete, button Undo", "text Delete, button Undo"),
        ("*button, button, button", "button, button"),
        (
            "text City, *textbox, text Street, textbox",
            "text Street, textbox",
        ),
        (
            "text City, *textbox, text Street, textbox",
            "text Phone, textbox, text Street, textbox",
        ),
        (
            "group Billing [*textbox City], group Shipping [textbox City]",
            "group Billing, group Shipping [textbox City]",
        ),
        (
            "group Billing [*textbox City]",
            "group Shipping [textbox City]",
        ),
        (
            "dialog Save changes? [text Your draft is new, *button OK]",
            "dialog Erase disk? [text All will be lost, button OK]",
        ),
        (
            "dialog Confirm [text Keep a copy of this message?, *button OK, button Cancel]",
            "dialog Confirm [text Erase every file on the disk?, button OK, button Cancel]",
        ),
    ]);
}

#[test]
fn a_control_goes_with_its_row_or_card() {
    for shape in [
        "row [cell WHO, cell [*button Edit]]",
        "listitem [text WHO, *button Edit]",
        "listitem [*checkbox, text WHO]",
        "generic [heading WHO, *button Edit]",
        "generic [*button Edit, text WHO]",
        "text WHO, *button Edit",
    ] {
        let list = |names: &str| {
            let rows = names.split(' ').map(|name| {
                let mark = if name == "Grace" { "*" } else { "" };
                shape.replace("WHO", name).replace('*', mark)
            });
            format!("generic [{}]", Vec::from_iter(rows).join(", "))
        };
        let old = list("Ada Grace Edsger");
        let changed = [
            "Barbara Ada Grace Edsger",
            "Edsger Ada Grace",
            "Grace Edsger",
            "Ada Edsger",
            "Ada Alan Edsger",
            "Ada Edsger Alan",
            "Barbara Alan Donald",
        ]
        .map(list);
        check(&changed.each_ref().map(|new| (old.as_str(), new.as_str())));
    }
}
