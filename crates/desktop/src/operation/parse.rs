//! Parses and checks an operation's arguments, without touching any app.

use deskhand_tree::{Arrange, Point, Selector, keys::Chord};

use super::{
    Batch, Click, Direction, Drag, Key, Menu, Operation, Pair, Scroll, See, Set, Type, Window,
    WindowAction,
};
use crate::{Error, Result};

const MAX_CHORDS: usize = 200;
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

impl Operation {
    /// Finds what is wrong with the arguments, without touching any app.
    pub fn validate(&self) -> Result<()> {
        let selector = |text: &str| Ok(text.parse::<Selector>().map(drop)?);
        match self {
            Self::Apps(_) | Self::Open(_) | Self::Screenshot(_) => Ok(()),
            Self::See(see) => see.root().map(drop),
            Self::Find(find) => selector(&find.selector),
            Self::Read(read) => selector(&read.target),
            Self::Wait(wait) => selector(&wait.selector),
            Self::Click(click) => click.aim().map(drop),
            Self::Type(typing) => typing.field().and(typing.plain_text()).map(drop),
            Self::Set(set) => set.plain_value().and(selector(&set.target)),
            Self::Key(key) => key.parsed_chords().map(drop),
            Self::Menu(menu) => menu.titles().map(drop),
            Self::Scroll(scroll) => scroll.scrolling().map(drop),
            Self::Drag(drag) => drag.ends().map(drop),
            Self::Window(window) => window.change().map(drop),
            Self::Batch(batch) => batch.steps.iter().try_for_each(Self::validate),
        }
    }

    /// The text that it enters.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Type(typing) => Some(&mut typing.text),
            Self::Set(set) => set.value.as_mut(),
            Self::Apps(_)
            | Self::Open(_)
            | Self::See(_)
            | Self::Find(_)
            | Self::Read(_)
            | Self::Click(_)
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

impl Click {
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
        Ok(self.into.as_deref().map(str::parse).transpose()?)
    }

    /// The text, with each line end as one character.
    pub fn plain_text(&self) -> Result<String> {
        plain(&self.text)
    }
}

impl Set {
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

impl Batch {
    /// Its steps and those of the batches within it,
    /// each with its batch's app and window unless it has its own.
    pub fn flatten(self) -> Vec<Operation> {
        let mut steps = Vec::new();
        for mut step in self.steps {
            if let Some((app @ None, window)) = step.place_mut() {
                app.clone_from(&self.app);
                *window = window.take().or_else(|| self.window.clone());
            }
            match step {
                Operation::Batch(inner) => steps.extend(inner.flatten()),
                step => steps.push(step),
            }
        }
        steps
    }
}
