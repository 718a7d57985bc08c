//! Enters a date or a time, given in ISO form, in the way that its field takes it.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::quote_start,
};

use crate::{
    act::{
        maybe_sent,
        permit::Permit,
        routes::{commit::Visit, keyboard::Keyboard},
        settle::Expect,
    },
    model::{
        dates::{Format, Moment, Unit, example, is_same_date, looks_like_date, segments, units_of},
        focus::is_in_page,
        target::Target,
        view::{ALONE, EVERYTHING},
    },
};

/// How long a field may take to show what was typed.
const ECHO_TIME: Duration = Duration::from_secs(2);

/// Whether this is a date or time field, and the value is one for [`set`].
pub(super) fn applies(target: &Target, value: &str) -> bool {
    let (node, is_iso) = (target.node(), Moment::parse(value).is_some());
    match node.role {
        Role::SpinButton => (is_iso || looks_like_date(value)) && looks_like_date(&node.value),
        Role::Group | Role::Generic if is_in_page(target) => {
            let parts = segments(node);
            !parts.is_empty() && (is_iso || units_of(node, &parts).is_some())
        }
        _ => false,
    }
}

pub(super) async fn set(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    match target.node().role {
        Role::SpinButton => set_text(permit, target, value).await,
        _ => set_segments(permit, target, value).await,
    }
}

/// Gives the number for each of a field's parts, or says which form it takes.
fn numbers(field: &Node, units: &[Unit], value: &str) -> Result<Vec<i32>> {
    let numbers = Moment::parse(value).and_then(|moment| moment.numbers(units));
    numbers.ok_or_else(|| {
        let (field, example) = (mention(field), example(units));
        Error::invalid(format!(
            "{field} takes a real date or time in the form {example}"
        ))
    })
}

/// Writes an ISO value as a field of one text shows its own.
fn as_shown(field: &Node, value: &str) -> Result<String> {
    let format = Format::of(&field.value).ok_or_else(|| {
        let message = format!(
            "{} shows {}, which does not tell how it writes other dates. Nothing was sent; give the value in that same form",
            mention(field),
            quote_start(&field.value, 60)
        );
        Error::new(Code::Unsupported, message)
    })?;
    Ok(format.write(&numbers(field, &format.units(), value)?))
}

/// Sets a toolkit's field, which holds the whole date as one text.
async fn set_text(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let (node, location) = (target.node(), &target.view.location);
    let text = match Moment::parse(value) {
        Some(_) => as_shown(node, value)?,
        None => value.into(),
    };
    let has_it = |now: &Node| is_same_date(&now.value, &text);
    if has_it(node) {
        return Ok(Expect::Nothing);
    }
    let visit = Visit::begin(permit, target).await?;
    let keyboard = Keyboard::for_element(permit, target).await?;
    keyboard.press(&[Chord::shortcut('a')]).await?;
    let entered = async {
        // Typed, each key that leaves no whole date would be refused.
        keyboard.paste_or_type(&text, node).await?;
        (permit.observer)
            .watch(location, node, ALONE, ECHO_TIME, &has_it)
            .await?;
        visit.commit(false).await?;
        permit.observer.probe(location, &node.handle, ALONE).await
    };
    let now = entered.await.map_err(maybe_sent)?;
    Ok(Expect::Checked {
        changed: now.value != node.value,
        met: has_it(&now),
    })
}

/// One part of a page's field, and what it is to hold.
struct Segment {
    target: Target,
    unit: Unit,
    /// `None` to empty it.
    number: Option<i32>,
}

impl Segment {
    fn new(target: Target, unit: Unit, number: Option<i32>) -> Self {
        // Some clocks of twelve hours count from 0 to 11.
        let ends_at_11 = target.node().range.is_some_and(|range| range.max == 11.0);
        let number = number.map(|it| {
            if unit == Unit::Hour && ends_at_11 {
                it % 12
            } else {
                it
            }
        });
        Self {
            target,
            unit,
            number,
        }
    }

    fn keys(&self, number: i32) -> String {
        let is_numbered = self
            .target
            .node()
            .range
            .is_some_and(|range| range.max == 2.0);
        match self.unit {
            Unit::HalfDay if is_numbered => (number + 1).to_string(),
            Unit::HalfDay => ["a", "p"][number as usize].into(),
            Unit::Year => format!("{number:04}"),
            Unit::Millisecond => format!("{number:03}"),
            _ => format!("{number:02}"),
        }
    }

    fn is_met_by(&self, now: &Node) -> bool {
        let shown = now.value.trim().parse::<i32>().ok();
        match (self.number, self.unit, shown.zip(now.range)) {
            (None, ..) => shown.is_none_or(|it| it == 0),
            (Some(half), Unit::HalfDay, Some((shown, range))) => {
                f64::from(shown) == [range.min, range.max][half as usize]
            }
            (Some(half), Unit::HalfDay, None) => {
                now.value.to_lowercase().starts_with(&self.keys(half))
            }
            (number, ..) => shown == number,
        }
    }

    fn check_range(&self) -> Result<()> {
        let node = self.target.node();
        let range = node
            .range
            .filter(|_| self.unit != Unit::HalfDay && self.unit != Unit::Day);
        match self.number.map(f64::from).zip(range) {
            Some((number, range)) if !(range.min..=range.max).contains(&number) => {
                let (part, min, max) = (mention(node), range.min, range.max);
                Err(Error::invalid(format!(
                    "{part} takes a number from {min} to {max}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Gives it the keyboard. An earlier key may have moved the focus, so it is read again first.
    async fn focus(&self, permit: &Permit<'_>, keys: Option<&str>) -> Result<()> {
        let (view, mut path) = (&self.target.view, self.target.path.clone());
        let now = (permit.observer).probe(&view.location, &self.target.node().handle, ALONE);
        path.pop();
        let now = Target::grafted(view, path, now.await?);
        let keyboard = Keyboard::for_element(permit, &now).await?;
        match keys {
            None => Ok(()),
            Some("") => keyboard.press(&[Chord::plain(Key::Backspace)]).await,
            Some(keys) => keyboard.type_keys(keys).await,
        }
    }

    /// Types its number, and waits until that has arrived, so that no key lands in the next part.
    async fn enter(&self, permit: &Permit<'_>, is_last: bool) -> Result<()> {
        let keys = self.number.map(|it| self.keys(it)).unwrap_or_default();
        self.focus(permit, Some(&keys)).await?;
        // An empty part can read as 0. Then only the move of the focus shows that the keys are in.
        let is_silent = self.number == Some(0) && self.unit != Unit::HalfDay && !is_last;
        let has_arrived =
            |now: &Node| self.is_met_by(now) && !(is_silent && now.is(States::FOCUSED));
        let (node, location) = (self.target.node(), &self.target.view.location);
        let arrived = (permit.observer).watch(location, node, ALONE, ECHO_TIME, &has_arrived);
        arrived.await.map(drop)
    }
}

/// Sets a page's field, which has a segment for each part.
async fn set_segments(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let (node, location) = (target.node(), &target.view.location);
    let parts = segments(node);
    let units = units_of(node, &parts).ok_or_else(|| {
        let message = format!(
            "the parts of {} do not tell which is which. Nothing was sent; set each of them: {}",
            mention(node),
            Vec::from_iter(parts.iter().map(|it| mention(it))).join(", ")
        );
        Error::new(Code::Unsupported, message)
    })?;
    let numbers = match value {
        "" => Vec::new(),
        _ => numbers(node, &units, value)?,
    };
    let segment = |(index, part): (usize, &&Node)| {
        let part = Target::of(&target.view, part);
        Segment::new(part, units[index], numbers.get(index).copied())
    };
    let all = Vec::from_iter(parts.iter().enumerate().map(segment));
    all.iter().try_for_each(Segment::check_range)?;
    let unmet = |field: &Node| {
        let is_met = |it: &Segment| {
            let handle = &it.target.node().handle;
            field
                .walk()
                .any(|now| now.handle == *handle && it.is_met_by(now))
        };
        Vec::from_iter(all.iter().filter(|it| !is_met(it)))
    };
    let may_be_empty = parts.iter().all(|it| it.value == "0") && !value.is_empty();
    if unmet(node).is_empty() && !may_be_empty {
        return Ok(Expect::Nothing);
    }
    // The field's limits can fix a part, such as the year.
    let is_fixed = |it: &&Segment| {
        it.target
            .node()
            .states
            .intersects(States::DISABLED | States::READONLY)
    };
    if let Some(fixed) = unmet(node)
        .into_iter()
        .find(is_fixed)
        .filter(|_| !value.is_empty())
    {
        let message = format!(
            "{} cannot be changed. Nothing was sent",
            mention(fixed.target.node())
        );
        return Err(Error::new(Code::Disabled, message));
    }
    let free = Vec::from_iter(all.iter().filter(|it| !is_fixed(it)));
    // Digits go on from those that were typed before, unless the part has just got the focus.
    if let [first, .., last] = free[..]
        && first.target.node().is(States::FOCUSED)
    {
        last.focus(permit, None).await?;
    }
    let read = || permit.observer.probe(location, &node.handle, EVERYTHING);
    let entered = async {
        for (index, segment) in free.iter().enumerate() {
            segment.enter(permit, index + 1 == free.len()).await?;
        }
        // A day may have been cut down to fit the month that was there before.
        for segment in unmet(&read().await?) {
            if segment.unit == Unit::Day {
                segment.enter(permit, true).await?;
            }
        }
        read().await
    };
    let now = entered.await.map_err(maybe_sent)?;
    let met = unmet(&now).is_empty();
    let values = |field| Vec::from_iter(segments(field).into_iter().map(|it| &it.value));
    let changed = met || values(&now) != values(node);
    Ok(Expect::Checked { changed, met })
}
