//! Sees to it that a value arrives in its field as it is: not as keys or a formula, and not cut short.

use deskhand_desktop::{
    Code, Error, Operation, Result,
    reply::{Acted, INEXACT_NOTE},
};
use deskhand_tree::{
    Node, Role, Selector, States, diff::focus, outline::mention, text::quote_start,
};

use super::{Prepared, Replay};
use crate::{
    Step,
    cells::{is_number, looks_like_formula},
    filling::{SPILLS, last_step},
    placeholders,
    plan::Variables,
};

impl Replay<'_> {
    /// Returns the step as it must be sent for a value from a row or an app to stay text, or refuses it.
    pub(super) async fn as_text(&self, prepared: &Prepared) -> Result<Step> {
        let mut step = prepared.step.clone();
        let Variables { values, data } = &prepared.variables;
        let template = text_of(self.plan.step(prepared.at));
        let names = placeholders::names(&template).into_iter();
        let used = Vec::from_iter(names.filter(|it| data.contains(it)).map(|it| &values[&it]));
        let text = text_of(&step);
        let has_keys = prepared.variables.has_keys(&template);
        let is_own_formula = template.starts_with('=');
        let entry = text_entry(&text).filter(|_| !is_own_formula && !used.is_empty());
        let breaks_formula = is_own_formula && !used.iter().all(|it| is_plain(it));
        let unfinished = self.unfinished_text(prepared);
        let (target, is_typed) = match &step.operation {
            Operation::Type(typing) => (typing.into.clone(), true),
            Operation::Set(set)
                if last_step(&set.target)
                    .is_some_and(|it| it.role.is_none_or(|it| it == Role::Cell)) =>
            {
                (Some(set.target.clone()), false)
            }
            _ => return Ok(step),
        };
        let is_risky = !used.is_empty() && (has_keys || entry.is_some() || breaks_formula);
        if !is_risky && unfinished.is_none() {
            return Ok(step);
        }

        let tree = self.look(&step, false).await?.root;
        let selector = target.and_then(|it| it.parse::<Selector>().ok());
        let is_address = selector.as_ref().is_some_and(|it| it.cell().is_some());
        let field = match selector {
            Some(selector) => {
                (selector.of_field().targets(&tree).first()).and_then(|it| tree.at(it))
            }
            None => focus(&tree),
        };
        let is_cell =
            is_address || field.is_some_and(|it| matches!(it.role, Role::Cell | Role::Table));
        let in_sheet = is_cell && tree.walk().any(is_spreadsheet);
        let refuse = |why: &str| Err(Error::new(Code::Unsupported, why));
        if has_keys && is_cell {
            return refuse(SPILLS);
        }
        if has_keys && is_typed && !field.is_some_and(|it| takes_lines(it, &step)) {
            return refuse(
                "the value has a tab or a line break, which would act as a key here; \
                 use `set` on a field of several lines",
            );
        }
        if in_sheet && breaks_formula {
            return refuse("the value is no plain word or number, so it could change the formula");
        }
        if let Some((field, typed)) = field.zip(unfinished)
            && !field.is(States::MULTILINE)
            && ends_with_start_of(&field.value, &typed)
        {
            return refuse(&format!(
                "{} still holds {} from the row that was left unfinished; empty the form first",
                mention(field),
                quote_start(&field.value, 60)
            ));
        }
        if let Some((text, entry)) = step.operation.text_mut().zip(entry).filter(|_| in_sheet) {
            *text = entry;
        }
        Ok(step)
    }

    /// What this step has typed, or might have, for a row that was left half entered.
    fn unfinished_text(&self, prepared: &Prepared) -> Option<String> {
        let written = self.plan.step(prepared.at);
        let given = Variables {
            values: self.row?.unfinished?.clone(),
            ..Variables::default()
        };
        let values = self
            .plan
            .parameters(prepared.at, &given, &self.saved)
            .values;
        matches!(written.operation, Operation::Type(_)).then(|| text_of(&written.filled(&values)))
    }

    /// Fails if `set` has left its field with another value than a placeholder gave.
    pub(super) fn check_value_taken(&self, prepared: &Prepared, acted: &Acted) -> Result<()> {
        let step = &prepared.step;
        let has_placeholder =
            !placeholders::names(&text_of(self.plan.step(prepared.at))).is_empty();
        let is_inexact = acted.notes.iter().any(|note| note == INEXACT_NOTE);
        let (Operation::Set(_), Some(target)) = (&step.operation, &acted.target) else {
            return Ok(());
        };
        let mut changed = acted.changes.iter().map(|it| &it.element);
        let now = changed
            .find(|it| it.reference == target.reference)
            .unwrap_or(target);
        if !is_inexact
            || !has_placeholder
            || step.checks.expects_text()
            || is_restyled(&text_of(step), &now.value)
        {
            return Ok(());
        }
        let holds = match now.value.as_str() {
            "" => String::new(),
            value => format!(", but {}", quote_start(value, 60)),
        };
        let message = format!(
            "{} does not hold the value that it was given{holds}; if that is right, say so in `expect`",
            mention(target)
        );
        Err(Error::failed(message).with_outcome(acted.outcome))
    }
}

fn text_of(step: &Step) -> String {
    let mut operation = step.operation.clone();
    operation.text_mut().map(std::mem::take).unwrap_or_default()
}

/// Whether it is a document with a sheet. The cells of a page or a word processor hold elements, and
/// run no formulas.
fn is_spreadsheet(node: &Node) -> bool {
    let is_sheet = |it: &Node| {
        it.role == Role::Table && it.children.iter().all(|cell| cell.children.is_empty())
    };
    node.role == Role::Document && node.site.is_empty() && node.children.iter().any(is_sheet)
}

/// What to enter in place of a text that a spreadsheet would run, misread, or rob of digits.
fn text_entry(text: &str) -> Option<String> {
    let is_digits = text.len() > 1 && text.bytes().all(|it| it.is_ascii_digit());
    if is_digits && (text.starts_with('0') || text.len() > 15) {
        return Some(format!("'{text}"));
    }
    // Before anything but a number, some versions of Calc keep the apostrophe.
    (looks_like_formula(text) || may_be_misread(text))
        .then(|| format!("=\"{}\"", text.replace('"', "\"\"")))
}

/// Whether a spreadsheet might make a date or another number of it, as of `1/2` or `1e5`. A date or a
/// time in ISO form is meant as one.
fn may_be_misread(text: &str) -> bool {
    let is_iso = text.parse::<jiff::civil::DateTime>().is_ok()
        || text.contains(':') && text.parse::<jiff::civil::Time>().is_ok();
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.ends_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || "/-.:eE".contains(c))
        && !is_number(text)
        && !is_iso
}

fn is_plain(value: &str) -> bool {
    is_number(value) || value.chars().all(|c| c.is_alphanumeric() || c == ' ')
}

/// Whether tabs and line breaks that are typed here are inserted as text.
fn takes_lines(field: &Node, step: &Step) -> bool {
    let as_keys = matches!(&step.operation, Operation::Type(typing) if typing.keys);
    let is_editor = match field.role {
        Role::Terminal => false,
        Role::Document | Role::Paragraph => field.is(States::EDITABLE),
        role => role.is_text_field() && field.is(States::MULTILINE),
    };
    is_editor && !as_keys
}

/// Whether `value` ends with all of `typed`, or with as much as was typed before a stop.
fn ends_with_start_of(value: &str, typed: &str) -> bool {
    let mut ends = typed.char_indices().map(|(at, c)| at + c.len_utf8());
    ends.any(|end| value.ends_with(&typed[..end]))
}

/// Whether a field has only changed how a value is written, as with "5551234" and "555-1234", or
/// "1234.5" and "$1,234.50".
fn is_restyled(wanted: &str, held: &str) -> bool {
    let [wanted_numbers, held_numbers] = [wanted, held].map(amounts);
    wanted_numbers.iter().any(|it| held_numbers.contains(it)) || gist(wanted) == gist(held)
}

/// The letters and digits in lower case, with the signs and decimal marks that give them their value.
fn gist(text: &str) -> String {
    let chars = Vec::from_iter(text.trim().to_lowercase().chars());
    let is_digit = |at: usize| chars.get(at).is_some_and(char::is_ascii_digit);
    let counts = |&(at, c): &(usize, &char)| match c {
        '-' => at == 0,
        '.' | ',' => is_digit(at + 1),
        c => c.is_alphanumeric() || "@_".contains(*c),
    };
    chars
        .iter()
        .enumerate()
        .filter(counts)
        .map(|it| it.1)
        .collect()
}

/// The numbers that a text may be, with a point or a comma as its decimal mark.
fn amounts(text: &str) -> Vec<f64> {
    let bare = text.replace(|c: char| c.is_whitespace() || "$€£¥".contains(c), "");
    let read = |(decimal, group): (char, char)| {
        let (whole, fraction) = bare.split_once(decimal).unwrap_or((&bare, "0"));
        let is_grouped = whole.split(group).skip(1).all(|it| it.len() == 3);
        let number = format!("{}.{fraction}", whole.replace(group, ""));
        // More digits than this are not compared exactly.
        let is_exact = is_grouped && is_number(&number) && number.len() <= 17;
        number.parse().ok().filter(|_| is_exact)
    };
    [('.', ','), (',', '.')]
        .into_iter()
        .filter_map(read)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_may_restyle_a_value_and_not_change_it() {
        for (wanted, held, is_same) in [
            ("5551234567", "(555) 123-4567", true),
            ("de89 3704", "DE893704", true),
            ("1234.5", "$1,234.50", true),
            ("12,5", "12.50", true),
            ("12,5", "125", false),
            ("12,5", "12", false),
            ("1234", "12.34", false),
            ("-5", "5", false),
            ("Alexandra", "Alexa", false),
            ("Ada", "Adam", false),
            ("Zoë", "Zo", false),
            ("a@b.example", "ab.example", false),
            ("12345678901234567891", "12345678901234567890", false),
        ] {
            assert_eq!(is_restyled(wanted, held), is_same, "{wanted} as {held}");
        }
    }

    #[test]
    fn a_sheet_is_told_that_codes_and_formulas_are_text() {
        assert_eq!(text_entry("007").unwrap(), "'007");
        assert_eq!(text_entry("1234567890123456").unwrap(), "'1234567890123456");
        assert_eq!(text_entry("+49 171").unwrap(), r#"="+49 171""#);
        assert_eq!(text_entry(r#"=A1&"x""#).unwrap(), r#"="=A1&""x""""#);
        assert!(
            ["1/2", "1e5", "1-2", "3.4.5"]
                .map(text_entry)
                .iter()
                .all(Option::is_some)
        );
        for text in ["2027-03-04", "14:30", "0", "0.5", "-5", "70", "Ada", ""] {
            assert_eq!(text_entry(text), None);
        }
    }

    #[test]
    fn text_that_was_typed_in_part_is_noticed() {
        assert!(ends_with_start_of("Zoë", "Zoë Ray") && ends_with_start_of("Dr. Z", "Zoë"));
        assert!(!ends_with_start_of("", "Zoë") && !ends_with_start_of("Dr. ", "Zoë"));
    }
}
