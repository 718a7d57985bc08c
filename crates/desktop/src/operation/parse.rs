//! Parses and checks an operation's arguments, without touching any app.

use deskhand_tree::{
    Arrange, Point, Selector,
    keys::{Chord, Modifiers},
};

use super::{
    Batch, BatchStep, Caret, ChooseFile, Click, Direction, Drag, Hover, Key, Menu, Operation, Pair,
    Read, Replace, Scroll, See, Select, Set, Type, Window, WindowAction,
};
use crate::{Error, Result};

const MAX_CHORDS: usize = 200;
const MAX_ITEMS: usize = 200;
const MAX_PAGES: f64 = 50.0;
const MAX_MENU_LEVELS: usize = 12;

/// What an argument points at.
#[derive(Clone, Debug)]
pub enum Target {
    Element(Selector),
    Point(Point),
}

impl Target {
    fn parse(text: &str) -> Result<Self> {
        match text.parse::<Pair>() {
            Ok(point) => Ok(Self::Point(point.into())),
            Err(_) => Ok(Self::Element(text.parse()?)),
        }
    }
}

/// The two forms of `scroll`.
#[derive(Clone, Debug)]
pub enum Scrolling {
    By {
        direction: Direction,
        pages: f64,
        within: Option<Target>,
    },
    To(Selector),
}

/// The two forms of `select`.
#[derive(Clone, Debug)]
pub enum Selecting {
    Text {
        /// Without one, the focused document or field.
        field: Option<Selector>,
        query: TextQuery,
        caret: Option<Caret>,
    },
    Items(Vec<Selector>),
}

/// A text to find, with what must stand before and after it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextQuery {
    pub prefix: String,
    pub text: String,
    pub suffix: String,
}

impl Operation {
    /// Finds what is wrong with the arguments, without touching any app.
    pub fn validate(&self) -> Result<()> {
        let selector = |text: &str| Ok(text.parse::<Selector>().map(drop)?);
        match self {
            Self::Apps(_) | Self::Open(_) | Self::Screenshot(_) => Ok(()),
            Self::See(see) => see.root().map(drop),
            Self::Find(find) => selector(&find.selector),
            Self::Read(read) => read.selector().map(drop),
            Self::Wait(wait) => selector(&wait.selector),
            Self::Click(click) => click.aim().and(click.modifiers()).map(drop),
            Self::Hover(hover) => hover.aim().map(drop),
            Self::Select(select) => select.selecting().map(drop),
            Self::Replace(replace) => replace.field().and(replace.texts()).map(drop),
            Self::ChooseFile(choose) => choose.check(),
            Self::Type(typing) => typing.field().and(typing.plain_text()).map(drop),
            Self::Set(set) => set.plain_value().and(set.field()).map(drop),
            Self::Key(key) => key.parsed_chords().map(drop),
            Self::Menu(menu) => menu.titles().map(drop),
            Self::Scroll(scroll) => scroll.scrolling().map(drop),
            Self::Drag(drag) => drag.ends().and(drag.modifiers()).map(drop),
            Self::Window(window) => window.change().map(drop),
            Self::Batch(batch) => batch.steps.iter().try_for_each(BatchStep::validate),
        }
    }

    /// The text that it enters.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Type(typing) => Some(&mut typing.text),
            Self::Set(set) => set.value.as_mut(),
            Self::Replace(replace) => Some(&mut replace.new),
            Self::Apps(_)
            | Self::Open(_)
            | Self::See(_)
            | Self::Find(_)
            | Self::Read(_)
            | Self::Click(_)
            | Self::Hover(_)
            | Self::Select(_)
            | Self::ChooseFile(_)
            | Self::Key(_)
            | Self::Menu(_)
            | Self::Scroll(_)
            | Self::Drag(_)
            | Self::Window(_)
            | Self::Wait(_)
            | Self::Screenshot(_)
            | Self::Batch(_) => None,
        }
    }
}

impl See {
    /// The element that `under` names.
    pub fn root(&self) -> Result<Option<Selector>> {
        Ok(self.under.as_deref().map(str::parse).transpose()?)
    }
}

impl Read {
    /// The element to read.
    pub fn selector(&self) -> Result<Selector> {
        if self.raw && self.styled {
            return Err(Error::invalid("read takes either raw or styled"));
        }
        Ok(self.target.parse()?)
    }
}

/// Parses the modifiers to hold, such as `ctrl+shift`.
fn modifiers(with: Option<&str>) -> Result<Modifiers> {
    let Some(with) = with else {
        return Ok(Modifiers::default());
    };
    let chord = format!("{}+F1", with.replace(',', "+")).parse::<Chord>();
    chord.map(|chord| chord.modifiers).map_err(|_| {
        Error::invalid("with takes shift, ctrl, alt, cmd or mod, or several joined by +")
    })
}

impl Hover {
    /// The element or the point to rest on.
    pub fn aim(&self) -> Result<Target> {
        Target::parse(&self.target)
    }
}

impl Select {
    pub fn selecting(&self) -> Result<Selecting> {
        let targets = self.targets.iter().map(|target| target.parse());
        let mut targets = targets.collect::<std::result::Result<Vec<Selector>, _>>()?;
        let Some(text) = &self.text else {
            if self.prefix.is_some() || self.suffix.is_some() || self.caret.is_some() {
                return Err(Error::invalid("prefix, suffix and caret go with text"));
            }
            if !(1..=MAX_ITEMS).contains(&targets.len()) {
                return Err(Error::invalid(format!(
                    "select takes a text, or 1 to {MAX_ITEMS} targets"
                )));
            }
            return Ok(Selecting::Items(targets));
        };
        if text.is_empty() || targets.len() > 1 {
            return Err(Error::invalid(
                "select takes a text that is not empty, and at most one field to find it in",
            ));
        }
        let beside = |text: &Option<String>| plain(text.as_deref().unwrap_or_default());
        Ok(Selecting::Text {
            field: targets.pop(),
            query: TextQuery {
                prefix: beside(&self.prefix)?,
                text: plain(text)?,
                suffix: beside(&self.suffix)?,
            },
            caret: self.caret,
        })
    }
}

impl Replace {
    /// The element that `in` names.
    pub fn field(&self) -> Result<Option<Selector>> {
        Ok(self.within.as_deref().map(str::parse).transpose()?)
    }

    /// The old and the new text, with each line end as one character.
    pub fn texts(&self) -> Result<(String, String)> {
        if self.old.is_empty() {
            return Err(Error::invalid(
                "replace needs a text to find; to add text, use type",
            ));
        }
        Ok((plain(&self.old)?, plain(&self.new)?))
    }
}

impl ChooseFile {
    fn check(&self) -> Result<()> {
        let is_path = |path: &String| !path.is_empty() && !path.contains(char::is_control);
        if !(1..=MAX_ITEMS).contains(&self.paths.len()) || !self.paths.iter().all(is_path) {
            return Err(Error::invalid(format!(
                "choose_file takes 1 to {MAX_ITEMS} paths, none empty or with a control character"
            )));
        }
        Ok(())
    }
}

impl Click {
    /// The modifiers to hold.
    pub fn modifiers(&self) -> Result<Modifiers> {
        modifiers(self.with.as_deref())
    }

    /// The element or the point to click.
    pub fn aim(&self) -> Result<Target> {
        match (&self.target, self.at) {
            (Some(target), None) => Ok(Target::Element(target.parse()?)),
            (None, Some(point)) => Ok(Target::Point(point.into())),
            _ => Err(Error::invalid(
                "click takes either a target or a point with at",
            )),
        }
    }
}

impl Type {
    /// The element that `into` names.
    pub fn field(&self) -> Result<Option<Selector>> {
        let field = self.into.as_deref().map(str::parse).transpose()?;
        Ok(field.map(Selector::of_field))
    }

    /// The text, with each line end as one character.
    pub fn plain_text(&self) -> Result<String> {
        plain(&self.text)
    }
}

impl Set {
    /// The element to set.
    pub fn field(&self) -> Result<Selector> {
        Ok(self.target.parse::<Selector>()?.of_field())
    }

    /// The value, with each line end as one character. Empty where a secret is named instead.
    pub fn plain_value(&self) -> Result<String> {
        if self.value.is_some() == self.secret.is_some() {
            return Err(Error::invalid(
                "set takes either a value or the name of a secret",
            ));
        }
        plain(self.value.as_deref().unwrap_or_default())
    }
}

/// Refuses control characters other than line ends and tabs, since they would act as keys.
fn plain(text: &str) -> Result<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_control = |c: &char| c.is_control() && !matches!(c, '\n' | '\t');
    match text.chars().find(is_control) {
        Some(control) => Err(Error::invalid(format!(
            "the text holds the control character {control:?}; for keys, use key"
        ))),
        None => Ok(text),
    }
}

impl Key {
    pub fn parsed_chords(&self) -> Result<Vec<Chord>> {
        if !(1..=MAX_CHORDS).contains(&self.chords.len()) {
            return Err(Error::invalid(format!(
                "key takes 1 to {MAX_CHORDS} chords; for text, use type"
            )));
        }
        let parse = |chord: &String| chord.parse().map_err(Error::invalid);
        self.chords.iter().map(parse).collect()
    }
}

impl Menu {
    /// The titles of the path.
    pub fn titles(&self) -> Result<Vec<String>> {
        let titles = self.path.iter().flat_map(|path| path.split('>'));
        let titles: Vec<String> = titles.map(|title| title.trim().to_owned()).collect();
        if titles.len() > MAX_MENU_LEVELS || titles.iter().any(String::is_empty) {
            return Err(Error::invalid(
                "a menu's path is its titles joined by >, such as \"File > Save As\"",
            ));
        }
        Ok(titles)
    }
}

impl Scroll {
    pub fn scrolling(&self) -> Result<Scrolling> {
        let pages = self.pages.unwrap_or(1.0);
        match (&self.to, self.direction) {
            (Some(to), None) => Ok(Scrolling::To(to.parse()?)),
            (Some(_), Some(_)) => Err(Error::invalid(
                "scroll takes either a direction or a target with to",
            )),
            _ if !(pages > 0.0 && pages <= MAX_PAGES) => Err(Error::invalid(format!(
                "pages is more than 0 and at most {MAX_PAGES}; the direction says which way"
            ))),
            (None, direction) => Ok(Scrolling::By {
                direction: direction.unwrap_or(Direction::Down),
                pages,
                within: self.target.as_deref().map(Target::parse).transpose()?,
            }),
        }
    }
}

impl Drag {
    /// The modifiers to hold.
    pub fn modifiers(&self) -> Result<Modifiers> {
        modifiers(self.with.as_deref())
    }

    /// Where it starts and ends.
    pub fn ends(&self) -> Result<[Target; 2]> {
        Ok([Target::parse(&self.from)?, Target::parse(&self.to)?])
    }
}

impl Window {
    /// The change that is asked for.
    pub fn change(&self) -> Result<Arrange> {
        match (self.action, self.to) {
            (WindowAction::Move, Some(to)) => Ok(Arrange::Move(to.into())),
            (WindowAction::Resize, Some(Pair(width @ 1.., height @ 1..))) => {
                Ok(Arrange::Resize { width, height })
            }
            (WindowAction::Move, None) => Err(Error::invalid(
                "move needs the place of the top left corner, as X,Y",
            )),
            (WindowAction::Resize, _) => Err(Error::invalid(
                "resize needs a size of at least 1,1, as WIDTH,HEIGHT",
            )),
            (_, Some(_)) => Err(Error::invalid("only move and resize take numbers")),
            (WindowAction::Focus, None) => Ok(Arrange::Focus),
            (WindowAction::Minimize, None) => Ok(Arrange::Minimize),
            (WindowAction::Maximize, None) => Ok(Arrange::Maximize),
            (WindowAction::Close, None) => Ok(Arrange::Close),
        }
    }
}

impl BatchStep {
    /// Finds what is wrong with the operation's arguments or with the checks.
    pub fn validate(&self) -> Result<()> {
        if matches!(self.operation, Operation::Batch(_)) && self.has_checks() {
            return Err(Error::invalid(
                "optional and expect go on single steps, not on a batch",
            ));
        }
        for selector in self.expect.iter().chain(&self.expect_gone) {
            selector.parse::<Selector>()?;
        }
        self.operation.validate()
    }
}

impl Batch {
    /// Its steps and those of the batches within it,
    /// each with its batch's app and window unless it has its own.
    pub fn flatten(self) -> Vec<BatchStep> {
        let mut steps = Vec::new();
        for mut step in self.steps {
            if let Some((app @ None, window)) = step.operation.place_mut() {
                app.clone_from(&self.app);
                *window = window.take().or_else(|| self.window.clone());
            }
            match step.operation {
                Operation::Batch(inner) if !step.has_checks() => steps.extend(inner.flatten()),
                _ => steps.push(step),
            }
        }
        steps
    }
}
