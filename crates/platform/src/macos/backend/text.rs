//! A field's selection, and the formatting that its attributed string tells.
//!
//! Colours are left out, which come as objects of CoreGraphics. So is the alignment, whose numbers
//! mean different things on Intel and on Apple silicon.

use std::ops::Range;

use deskhand_tree::format::{Format, Mark};
use objc2_core_foundation::{
    CFAttributedString, CFDictionary, CFRange, CFRetained, CFString, CFType,
};

use super::{
    describe,
    element::{Element, Result},
    value::{Attributes, Value},
};
use crate::{Deadline, Error, Run, TextSelection};

/// How many runs of a selection tell its formatting.
const MAX_SELECTED_RUNS: usize = 60;

pub fn selection(element: &Element, deadline: &Deadline) -> Result<TextSelection> {
    let found = text_of(element)?;
    let (text, Value::Range(units)) = (found["AXValue"].text(), &found["AXSelectedTextRange"])
    else {
        return Err(Error::unsupported("the element has no caret").into());
    };
    let ends = [units.location, units.location.saturating_add(units.length)];
    let [start, end] = ends.map(|units| characters(text, units));
    let mut selection = TextSelection::within(text, &(start..end.max(start)));
    if found.role() == "AXTextArea" {
        // Typed text takes the formatting of the character before the caret.
        let formatted = match start < end {
            true => start..end.min(start + TextSelection::MAX_CHARS),
            false => start.saturating_sub(1)..start.max(1),
        };
        let runs = runs(element, text, &formatted, MAX_SELECTED_RUNS, deadline)?;
        selection.formats = runs.into_iter().map(|run| run.format).collect();
    }
    Ok(selection)
}

pub fn formats(element: &Element, range: &Range<usize>, deadline: &Deadline) -> Result<Vec<Run>> {
    let found = text_of(element)?;
    runs(
        element,
        found["AXValue"].text(),
        range,
        Run::LIMIT,
        deadline,
    )
}

fn text_of(element: &Element) -> Result<Attributes> {
    let found = element.get_all(&["AXRole", "AXSubrole", "AXValue", "AXSelectedTextRange"])?;
    match matches!(found["AXValue"], Value::Text(_)) && !describe::is_secure(&found) {
        true => Ok(found),
        false => Err(Error::unsupported("the element has no text that can be read").into()),
    }
}

/// Reads up to `limit` runs among these characters of an element's whole text.
fn runs(
    element: &Element,
    text: &str,
    range: &Range<usize>,
    limit: usize,
    deadline: &Deadline,
) -> Result<Vec<Run>> {
    let (start, end) = (units(text, range.start), units(text, range.end));
    if start >= end {
        return Ok(Vec::new());
    }
    let wanted = Value::Range(CFRange::new(start, end - start));
    let styled = element.get_for("AXAttributedStringForRange", &wanted)?;
    let Some(styled) = styled.and_then(|it| it.downcast::<CFAttributedString>().ok()) else {
        return Ok(Vec::new());
    };
    let own = String::from_iter(text.chars().skip(range.start).take(range.len()));
    let (mut found, mut at) = (Vec::new(), 0);
    while at < styled.length().min(end - start) && found.len() < limit {
        deadline.check()?;
        let mut run = CFRange::new(at, 1);
        // SAFETY: `at` lies within the string, and `run` outlives the call.
        let attributes = unsafe { styled.attributes(at, &raw mut run) };
        let next = run.location.saturating_add(run.length).max(at + 1);
        found.push(Run {
            range: range.start + characters(&own, at)..range.start + characters(&own, next),
            format: attributes.map(|it| format(&it)).unwrap_or_default(),
        });
        at = next;
    }
    Ok(found)
}

fn format(attributes: &CFDictionary) -> Format {
    let value = |within: Option<&CFDictionary>, name| {
        let value = within.and_then(|within| entry(within, name));
        value.map_or(Value::Absent, |value| Value::from_cf(&value))
    };
    let font = entry(attributes, "AXFont").and_then(|it| it.downcast::<CFDictionary>().ok());
    let own = |name| value(Some(attributes), name);
    let of_font = |name| value(font.as_deref(), name);
    // AppKit tells the weight and the slant only through the font's name.
    let (face, family) = (of_font("AXFontName"), of_font("AXFontFamily"));
    let is_bold = of_font("AXFontBold").is_true() || face.text().contains("Bold");
    let is_slanted = ["Italic", "Oblique"]
        .iter()
        .any(|it| face.text().contains(it));
    let rise = own("AXSuperscript").number().unwrap_or(0.0);
    let link = own("AXLink").element().map(|link| link.get("AXURL"));
    let marks = [
        is_bold.then_some(Mark::Bold),
        (is_slanted || of_font("AXFontItalic").is_true()).then_some(Mark::Italic),
        own("AXUnderline").is_true().then_some(Mark::Underline),
        own("AXStrikethrough").is_true().then_some(Mark::Strike),
        (rise > 0.0).then_some(Mark::Superscript),
        (rise < 0.0).then_some(Mark::Subscript),
        (own("AXHeadingLevel").number()).map(|level| Mark::Heading(level as u8)),
        own("AXListItemLevel").number().map(|_| Mark::ListItem),
        (of_font("AXFontSize").number()).map(|size| Mark::Size((size * 10.0).round() as u32)),
        (!family.text().is_empty()).then(|| Mark::Font(family.text().into())),
        link.map(|address| Mark::Link(address.unwrap_or(Value::Absent).text().into())),
    ];
    marks.into_iter().flatten().collect()
}

fn entry(dictionary: &CFDictionary, name: &str) -> Option<CFRetained<CFType>> {
    // SAFETY: the dictionaries that AX returns hold CoreFoundation objects only.
    let dictionary = unsafe { dictionary.cast_unchecked::<CFString, CFType>() };
    dictionary.get(&CFString::from_str(name))
}

/// How many UTF-16 units the first characters of a text take.
pub fn units(text: &str, characters: usize) -> isize {
    let start = text.chars().take(characters);
    start.map(char::len_utf16).sum::<usize>().cast_signed()
}

/// How many characters begin within the first UTF-16 units of a text.
fn characters(text: &str, units: isize) -> usize {
    let starts = text.chars().scan(0, |at, c| {
        Some(std::mem::replace(at, *at + c.len_utf16().cast_signed()))
    });
    starts.take_while(|&start| start < units).count()
}
