//! Performs AX actions and attribute writes. Support is checked before anything is sent, and a
//! write counts only once it reads back.

use std::{ops::Range, time::Duration};

use deskhand_tree::MAX_DEPTH;
use objc2_core_foundation::CFRange;

use super::{
    Mac, describe,
    element::{Element, Fault, Result},
    poll_until,
    value::{Attributes, Value},
};
use crate::{Action, Deadline, Error, ErrorKind};

/// Web engines apply a write in another process, and report the old value until then.
const READ_BACK: Duration = Duration::from_millis(500);

const SELECTION: &str = "AXSelectedTextRange";

pub struct Actor<'a> {
    pub mac: &'a Mac,
    pub pid: u32,
    pub deadline: &'a Deadline,
}

impl Actor<'_> {
    pub fn perform(&self, element: &Element, action: &Action) -> Result<()> {
        let names = ["AXRole", "AXSubrole", "AXValue", "AXFocused", "AXParent"];
        let found = element.get_all(&names)?;
        match action {
            Action::Press | Action::PressUnfocused => self.press(element, &found),
            Action::Activate => self.act(element, &["AXOpen"]),
            Action::ShowMenu => self.act(element, &["AXShowMenu"]),
            Action::Focus => self.focus(element, &found),
            Action::SetHiddenText(_) => Err(unsupported(
                "on macOS, only a password field hides its text",
            )),
            Action::SetText(_)
            | Action::SetTextSilently(_)
            | Action::InsertText(_)
            | Action::ReplaceText(..)
                if describe::is_secure(&found) =>
            {
                Err(unsupported("a password field cannot be read back"))
            }
            Action::SetText(text) | Action::SetTextSilently(text) => {
                self.set_text(element, &found, text)
            }
            Action::InsertText(text) => self.insert_text(element, &found, text),
            // No app promises that Undo takes back a write, and a document has the most to lose.
            Action::ReplaceText(..) if found.role() == "AXTextArea" => Err(unsupported(
                "a direct edit of a document could not be undone",
            )),
            Action::ReplaceText(range, text) => {
                self.select_text(element, &found, range)?;
                self.insert_text(element, &element.get_all(&names)?, text)
            }
            Action::SelectText(range) => self.select_text(element, &found, range),
            Action::SetNumber(number) | Action::SetNumberSilently(number) => {
                self.write(element, "AXValue", &Value::Number(*number))
            }
            Action::Select => self.select(element, &found),
            Action::Mark { alone: true } => self.select(element, &found),
            // AppKit replaces the selection when an item is told that it is selected.
            Action::Mark { alone: false } | Action::AddCells(_) => {
                Err(Error::unsupported("only a click adds to a selection").into())
            }
            Action::Deselect => self.write(element, "AXSelected", &Value::Flag(false)),
            Action::ScrollIntoView | Action::ScrollToEdge(_) => {
                or_else(self.act(element, &["AXScrollToVisible"]), || {
                    self.move_scroll_bar(element)
                })
            }
        }
    }

    fn press(&self, element: &Element, found: &Attributes) -> Result<()> {
        let press = || self.act(element, &["AXPress", "AXPick"]);
        match found.role() {
            // Finder's rows list AXPress and fail it.
            "AXRow" => or_else(self.select_item(element, found), press),
            "AXTextField" | "AXTextArea" | "AXSearchField" | "AXSecureTextField" => {
                or_else(press(), || self.focus(element, found))
            }
            "AXCell" => or_else(press(), || self.select(element, found)),
            _ => press(),
        }
    }

    fn select(&self, element: &Element, found: &Attributes) -> Result<()> {
        match (found.role(), found["AXParent"].element()) {
            // Selecting a menu item only highlights it.
            ("AXMenuItem" | "AXRadioButton", _) => self.act(element, &["AXPress", "AXPick"]),
            ("AXCell", Some(row)) => or_else(self.select_item(element, found), || {
                self.select_item(row, &row.get_all(&["AXRole", "AXParent"])?)
            }),
            _ => self.select_item(element, found),
        }
    }

    /// Selects an item, through its container if possible: `AXSelected` may add to the selection
    /// instead of replacing it.
    fn select_item(&self, item: &Element, found: &Attributes) -> Result<()> {
        let list = match found.role() {
            "AXRow" => "AXSelectedRows",
            _ => "AXSelectedChildren",
        };
        let only = Value::Elements(vec![item.clone()]);
        let by_container = match found["AXParent"].element() {
            Some(container) => self.write(container, list, &only),
            None => Err(unsupported("the element is not in a list")),
        };
        or_else(by_container, || {
            self.write(item, "AXSelected", &Value::Flag(true))
        })
    }

    fn focus(&self, element: &Element, found: &Attributes) -> Result<()> {
        if found["AXFocused"].is_true() {
            return Ok(());
        }
        self.write(element, "AXFocused", &Value::Flag(true))?;
        // AppKit selects a field's text as it gets the focus, and the next key would replace it.
        let length = utf16_length(found);
        if length > 0 && element.get(SELECTION) == Ok(Value::Range(CFRange::new(0, length))) {
            let end = Value::Range(CFRange::new(length, 0));
            self.write(element, SELECTION, &end)?;
        }
        Ok(())
    }

    fn set_text(&self, element: &Element, found: &Attributes, text: &str) -> Result<()> {
        self.require_settable(element, "AXValue")?;
        // A field tells its controller of a new text only while it is being edited.
        or_else(self.focus(element, found), || Ok(()))?;
        self.write(element, "AXValue", &Value::Text(text.to_owned()))
    }

    fn insert_text(&self, element: &Element, found: &Attributes, text: &str) -> Result<()> {
        or_else(self.focus(element, found), || Ok(()))?;
        self.require_settable(element, "AXSelectedText")?;
        let state = || {
            element
                .get_all(&["AXValue", SELECTION])
                .map(|found| found.0)
        };
        let before = state()?;
        if !matches!(before[0].1, Value::Text(_)) {
            return Err(unsupported("the element's text cannot be read back"));
        }
        let text = Value::Text(text.to_owned());
        self.confirmed(element, "AXSelectedText", &text, || Ok(state()? != before))
    }

    fn select_text(
        &self,
        element: &Element,
        found: &Attributes,
        range: &Range<usize>,
    ) -> Result<()> {
        or_else(self.focus(element, found), || Ok(()))?;
        let units = |count| super::text::units(found["AXValue"].text(), count);
        let (start, end) = (units(range.start), units(range.end));
        let wanted = Value::Range(CFRange::new(start, end - start));
        self.require_settable(element, SELECTION)?;
        self.confirmed(element, SELECTION, &wanted, || {
            Ok(element.get(SELECTION)? == wanted)
        })
    }

    /// Scrolls to an element by setting its scroll bar. AppKit's rows and controls have no action
    /// for that.
    fn move_scroll_bar(&self, element: &Element) -> Result<()> {
        let names = [
            "AXRole",
            "AXParent",
            "AXPosition",
            "AXSize",
            "AXVerticalScrollBar",
        ];
        let mut inner = element.get_all(&names)?;
        let target = inner.bounds();
        for _ in 0..MAX_DEPTH {
            self.deadline.check()?;
            let Some(parent) = inner["AXParent"].element() else {
                break;
            };
            let outer = parent.get_all(&names)?;
            if let Some(bar) = outer["AXVerticalScrollBar"].element()
                && let (Some(target), Some(page), Some(view)) =
                    (target, inner.bounds(), outer.bounds())
                && page.height > view.height
            {
                let offset = f64::from(target.center().y) - f64::from(page.y);
                let travel = f64::from(page.height) - f64::from(view.height);
                let fraction = (offset - f64::from(view.height) / 2.0) / travel;
                return self.write(bar, "AXValue", &Value::Number(fraction.clamp(0.0, 1.0)));
            }
            inner = outer;
        }
        Err(unsupported("the element is not in a scroll area"))
    }

    /// Performs the first of these actions that the element lists.
    pub fn act(&self, element: &Element, wanted: &[&str]) -> Result<()> {
        let listed = element.actions()?;
        let action = wanted.iter().find(|a| listed.iter().any(|l| l == *a));
        let action = action.ok_or_else(|| unsupported("the element has no such action"))?;
        self.deadline.check()?;
        match element.perform(action) {
            Ok(()) => Ok(()),
            Err(Fault::Unsupported) => Err(unsupported("the app refused the action")),
            Err(Fault::Disabled) => Err(Fault::Disabled),
            // A menu or a modal dialog runs its own loop inside the action, and answers from there.
            Err(Fault::TimedOut) if Element::application(self.pid).get("AXRole").is_ok() => Ok(()),
            Err(fault) => Err(self.after_sending(fault)),
        }
    }

    /// Writes an attribute. Any change of its value counts as success, since apps round, clamp and
    /// reformat.
    pub fn write(&self, element: &Element, name: &str, value: &Value) -> Result<()> {
        let same =
            |a: &Value, b: &Value| a == b || a.number().is_some() && a.number() == b.number();
        let before = match element.get(name) {
            Err(Fault::Unsupported | Fault::Other(_)) => Value::Absent,
            other => other?,
        };
        if same(&before, value) {
            return Ok(());
        }
        self.require_settable(element, name)?;
        let changed = || Ok(!same(&element.get(name)?, &before));
        self.confirmed(element, name, value, changed)
    }

    fn confirmed(
        &self,
        element: &Element,
        name: &str,
        value: &Value,
        took_effect: impl FnMut() -> Result<bool>,
    ) -> Result<()> {
        self.deadline.check()?;
        // A write's error code proves nothing, so it is read back. Only a timeout leaves the
        // outcome unknown.
        let sent = element.set(name, value);
        match (poll_until(READ_BACK, self.deadline, took_effect), sent) {
            (Ok(true), _) => Ok(()),
            (Err(fault), _) | (_, Err(fault @ Fault::TimedOut)) => Err(self.after_sending(fault)),
            (Ok(false), _) => Err(unsupported("the app ignored the write")),
        }
    }

    fn require_settable(&self, element: &Element, name: &str) -> Result<()> {
        match element.is_settable(name)? {
            true => Ok(()),
            false => Err(unsupported("the app does not let this attribute be set")),
        }
    }

    fn after_sending(&self, fault: Fault) -> Fault {
        let mut error = self.mac.explain(self.pid, fault);
        if matches!(error.kind, ErrorKind::Unsupported | ErrorKind::NoTree) {
            error = Error::failed("the app did not confirm the action; look whether it happened");
        }
        error.after_sending().into()
    }
}

/// Runs `second` only if `first` is known to have done nothing.
pub fn or_else(first: Result<()>, second: impl FnOnce() -> Result<()>) -> Result<()> {
    match first {
        Err(Fault::Explained(error)) if error.kind == ErrorKind::Unsupported => second(),
        other => other,
    }
}

fn unsupported(why: &str) -> Fault {
    Error::unsupported(why).into()
}

fn utf16_length(found: &Attributes) -> isize {
    found["AXValue"].text().encode_utf16().count().cast_signed()
}
