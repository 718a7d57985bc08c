//! Reads a selector's text.

use super::{Condition, Name, Selector, Step};
use crate::{Role, text::quote_start};

const MAX_BYTES: usize = 4096;
const MAX_STEPS: usize = 32;
const MAX_SUBJECTS: usize = 8;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{} is not a valid selector: {problem}. Write a ref such as e9, or the likes of \
     button \"Save\", \"Save\", ~\"sav\", #id, dialog > button \"OK\", button \"Pay\" for \"INV-1002\", \
     textbox = \"408\", checkbox checked, row [2]",
    quote_start(.text, 80)
)]
pub struct SelectorError {
    text: String,
    problem: String,
}

pub(super) fn is_word(c: char) -> bool {
    !c.is_whitespace() && !c.is_control() && !"\"'>[]~#".contains(c)
}

pub(super) fn selector(text: &str) -> Result<Selector, SelectorError> {
    let steps = match text.len() {
        ..=MAX_BYTES => Parser { rest: text }.steps(),
        _ => Err(format!("it is longer than {MAX_BYTES} bytes")),
    };
    let start = || text.chars().take(100).collect();
    steps
        .map(|steps| Selector { steps })
        .map_err(|problem| SelectorError {
            text: start(),
            problem,
        })
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn steps(&mut self) -> Result<Vec<Step>, String> {
        let mut steps = vec![self.step()?];
        while self.take('>') {
            steps.push(self.step()?);
        }
        match steps.len() {
            ..=MAX_STEPS => Ok(steps),
            _ => Err(format!("it has more than {MAX_STEPS} steps")),
        }
    }

    fn step(&mut self) -> Result<Step, String> {
        let mut step = Step::default();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with('>') {
                break;
            } else if self.take('~') {
                once(&mut step.name, Name::Contains(self.string()?), "names")?;
            } else if self.at_quote() {
                once(&mut step.name, Name::Is(self.string()?), "names")?;
            } else if self.take('=') {
                self.value(&mut step)?;
            } else if self.take('#') {
                once(&mut step.id, self.id()?, "ids")?;
            } else if self.take('[') {
                once(&mut step.nth, self.position()?, "positions")?;
            } else {
                self.ref_or_role(&mut step)?;
            }
        }
        let is_named = step.reference.is_some() || step.role.is_some() || step.name.is_some();
        if !(is_named || step.id.is_some() || has_value(&step)) {
            return Err("a step has no ref, role, name or id".into());
        }
        Ok(step)
    }

    fn ref_or_role(&mut self, step: &mut Step) -> Result<(), String> {
        let word = self.until(|c| !is_word(c) || c == '=');
        if word.is_empty() {
            Err(format!("{} is out of place", quote_start(self.rest, 10)))
        } else if word.eq_ignore_ascii_case("for") {
            self.subject(step)
        } else if let Ok(reference) = word.parse() {
            once(&mut step.reference, reference, "refs")
        } else if let Ok(role) = word.parse::<Role>() {
            once(&mut step.role, role, "roles (a name goes in quotes)")
        } else if let Some(state) = Condition::of_state(word) {
            if !step.conditions.contains(&state) {
                step.conditions.push(state);
            }
            Ok(())
        } else {
            let word = quote_start(word, 40);
            Err(format!(
                "{word} is not a role or a state (a name goes in quotes, which a shell needs quoted: '{word}')"
            ))
        }
    }

    fn value(&mut self, step: &mut Step) -> Result<(), String> {
        if has_value(step) {
            return Err("a step has two values".into());
        }
        let value = self.name("a quoted value must follow =")?;
        step.conditions.push(Condition::Value(value));
        Ok(())
    }

    /// Reads `"text"` or `~"text"`.
    fn name(&mut self, missing: &str) -> Result<Name, String> {
        self.rest = self.rest.trim_start();
        let name = if self.take('~') {
            Name::Contains
        } else {
            Name::Is
        };
        if !self.at_quote() {
            return Err(missing.into());
        }
        self.string().map(name)
    }

    fn subject(&mut self, step: &mut Step) -> Result<(), String> {
        let name = self.name("a quoted name must follow for")?;
        step.subjects.push(name);
        match step.subjects.len() {
            ..=MAX_SUBJECTS => Ok(()),
            _ => Err(format!("a step has for more than {MAX_SUBJECTS} times")),
        }
    }

    fn id(&mut self) -> Result<String, String> {
        let id = if self.at_quote() {
            self.string()?
        } else {
            self.word().to_owned()
        };
        if id.is_empty() {
            Err("an id must follow #".into())
        } else {
            Ok(id)
        }
    }

    fn position(&mut self) -> Result<usize, String> {
        self.rest = self.rest.trim_start();
        let nth = self.word().parse().ok().filter(|&nth| nth > 0);
        self.rest = self.rest.trim_start();
        nth.filter(|_| self.take(']'))
            .ok_or("a position is a number from 1 in brackets".into())
    }

    fn string(&mut self) -> Result<String, String> {
        let closer = self
            .next()
            .filter(|c| matches!(c, '"' | '\''))
            .ok_or("a quoted name must follow ~")?;
        let mut text = String::new();
        loop {
            match self.next().ok_or("a quote is not closed")? {
                '\\' => text.push(self.escape()?),
                c if c == closer => return Ok(text),
                c => text.push(c),
            }
        }
    }

    fn escape(&mut self) -> Result<char, String> {
        let escaped = match self.next() {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('u') => self.code_point(),
            other => other.filter(|c| matches!(c, '"' | '\'' | '\\')),
        };
        escaped.ok_or("a backslash in a name is written twice".into())
    }

    fn code_point(&mut self) -> Option<char> {
        let (digits, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }

    fn word(&mut self) -> &'a str {
        self.until(|c| !is_word(c))
    }

    fn until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(is_end).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    fn at_quote(&self) -> bool {
        self.rest.starts_with(['"', '\''])
    }

    fn take(&mut self, c: char) -> bool {
        self.rest
            .strip_prefix(c)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }
}

fn has_value(step: &Step) -> bool {
    (step.conditions.iter()).any(|it| matches!(it, Condition::Value(_)))
}

fn once<T>(slot: &mut Option<T>, value: T, what: &str) -> Result<(), String> {
    match slot.replace(value) {
        Some(_) => Err(format!("a step has two {what}")),
        None => Ok(()),
    }
}
