//! Reads the formatting of one object's text. Offsets here are the app's own.

use std::{collections::HashMap, ops::Range};

use atspi_common::Role as Native;
use deskhand_tree::format::{Alignment, Format, Mark};
use futures_util::future::try_join_all;
use tokio::try_join;

use super::object::{HYPERLINK, HYPERTEXT, Object, TEXT, or_default, when};
use crate::{Result, linux::quirks::Quirk};

/// How many links of one paragraph are read.
const MAX_LINKS: i32 = 200;

type Attributes = HashMap<String, String>;

/// Reads the marks that an object gives to all the text in it, such as a heading's level.
pub async fn of_container(object: &Object) -> Result<Format> {
    let (role, attributes) = try_join!(object.role(), object.attributes())?;
    let attribute = |name| attributes.get(name).map_or("", String::as_str);
    let own = match role {
        Native::Heading => Some(Mark::Heading(attribute("level").parse().unwrap_or(1))),
        Native::ListItem => Some(Mark::ListItem),
        Native::Link => Some(Mark::Link(address(object).await?)),
        Native::Superscript => Some(Mark::Superscript),
        Native::Subscript => Some(Mark::Subscript),
        _ => None,
    };
    let is_inline = attribute("display").starts_with("inline");
    let alignment = alignment(attribute("text-align")).filter(|_| !is_inline);
    Ok(own.into_iter().chain(alignment).collect())
}

/// Reads up to `limit` runs of equal formatting in a range. An empty range has one.
pub async fn runs(
    object: &Object,
    range: Range<i32>,
    limit: usize,
) -> Result<Vec<(Range<i32>, Format)>> {
    let defaults =
        async { or_default::<Attributes>(object.get(TEXT, "GetDefaultAttributes", &()).await) };
    let has_link_objects = object.toolkit().has(Quirk::NestsRichText);
    let (mut defaults, links) = try_join!(defaults, when(!has_link_objects, links(object)))?;
    if may_repeat_itself(object, &defaults).await? {
        // Asking about another character ends that. Nothing does for the paragraph's own attributes.
        let other = i32::from(range.start == 0);
        or_default::<(Attributes, i32, i32)>(
            object.get(TEXT, "GetAttributeRun", &(other, false)).await,
        )?;
        defaults.retain(|name, _| !matches!(name.as_str(), "justification" | "line-height"));
    }
    if range.is_empty() {
        return Ok(vec![(range, format(&defaults))]);
    }
    let (mut found, mut at) = (Vec::new(), range.start);
    while at < range.end && found.len() < limit {
        let run = object.get(TEXT, "GetAttributeRun", &(at, false)).await;
        let (own, _, end): (Attributes, i32, i32) = or_default(run)?;
        // The answer is about hidden text before this character.
        if end == at && own.get("invisible").is_some_and(|it| it == "true") {
            found.push((at..at + 1, format(&defaults)));
            at += 1;
            continue;
        }
        let mut all = defaults.clone();
        all.extend(own);
        let mut format = format(&all);
        let link = links.iter().find(|(link, _)| link.contains(&at));
        format.extend(link.map(|(_, address)| Mark::Link(address.clone())));
        let end = if end > at {
            end.min(range.end)
        } else {
            range.end
        };
        found.push((at..end, format));
        at = end;
    }
    Ok(found)
}

/// See [`Quirk::RepeatsTextAttributes`]. Only the paragraphs of a word processor have a style.
async fn may_repeat_itself(object: &Object, defaults: &Attributes) -> Result<bool> {
    Ok(object.toolkit().has(Quirk::RepeatsTextAttributes)
        && !defaults.contains_key("paragraph-style")
        && object.role().await? == Native::Paragraph
        && or_default(object.property::<i32>(TEXT, "CaretOffset").await)? >= 0)
}

/// Lists the links in a text that has no objects for them.
async fn links(object: &Object) -> Result<Vec<(Range<i32>, String)>> {
    let count: i32 = or_default(object.get(HYPERTEXT, "GetNLinks", &()).await)?;
    let read = async |index: i32| {
        let Some(link) = object.related(HYPERTEXT, "GetLink", &index).await? else {
            return Ok(Default::default());
        };
        let edge = async |name| or_default(link.property::<i32>(HYPERLINK, name).await);
        let (start, end, address) =
            try_join!(edge("StartIndex"), edge("EndIndex"), address(&link))?;
        Ok((start..end, address))
    };
    try_join_all((0..count.min(MAX_LINKS)).map(read)).await
}

async fn address(link: &Object) -> Result<String> {
    or_default(link.get(HYPERLINK, "GetURI", &0).await)
}

/// Translates text attributes, which toolkits name after ATK or after CSS.
fn format(attributes: &Attributes) -> Format {
    let mark = |(name, value): (&String, &String)| {
        let value = value.trim().trim_matches('"');
        let is_on = !matches!(value, "" | "none" | "false" | "normal");
        match name.as_str() {
            "weight" | "font-weight" => {
                (value == "bold" || number(value)? >= 600.0).then_some(Mark::Bold)
            }
            "style" | "font-style" => is_on.then_some(Mark::Italic),
            // GTK draws a spelling checker's wavy line as an underline of the kind `error`.
            "underline" | "text-underline-style" | "text-underline-type" => {
                (is_on && value != "error").then_some(Mark::Underline)
            }
            "strikethrough" | "text-line-through-style" | "text-line-through-type" => {
                is_on.then_some(Mark::Strike)
            }
            "text-position" | "vertical-align" | "rise" => script(value),
            "text-tracked-change" if value == "insertion" => Some(Mark::Inserted),
            "text-tracked-change" if value == "deletion" => Some(Mark::Deleted),
            "size" | "font-size" => {
                let size = number(value).filter(|&size| size > 0.0)?;
                Some(Mark::Size((size * 10.0).round() as u32))
            }
            // A browser's own fonts, such as that of bullets, begin with a hyphen.
            "family-name" | "font-family" => {
                (is_on && !value.starts_with('-')).then(|| Mark::Font(value.into()))
            }
            "fg-color" | "color" => color(value).map(Mark::Color),
            "bg-color" | "background-color" => color(value).map(Mark::Highlight),
            "justification" | "text-align" => alignment(value),
            "line-height" => is_on.then(|| Mark::Spacing(value.into())),
            "paragraph-style" => is_on.then(|| Mark::Style(value.into())),
            _ => None,
        }
    };
    attributes.iter().filter_map(mark).collect()
}

/// Reads a number that may have a unit.
fn number(value: &str) -> Option<f64> {
    let digits = value.trim_end_matches(|c: char| !c.is_ascii_digit());
    digits.parse().ok()
}

fn script(value: &str) -> Option<Mark> {
    match (value, number(value).unwrap_or(0.0)) {
        ("super", _) => Some(Mark::Superscript),
        ("sub", _) => Some(Mark::Subscript),
        (_, rise) if rise > 0.0 => Some(Mark::Superscript),
        (_, rise) if rise < 0.0 => Some(Mark::Subscript),
        _ => None,
    }
}

/// Reads `r,g,b` or `rgb(r, g, b)`. GTK gives each part 16 bits.
fn color(value: &str) -> Option<[u8; 3]> {
    let parts = value.trim_start_matches("rgb(").trim_end_matches(')');
    let parts = parts.split(',').map(|part| part.trim().parse::<u16>().ok());
    let parts: [u16; 3] = parts.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let is_wide = parts.iter().any(|&part| part > 255);
    Some(parts.map(|part| part.to_be_bytes()[usize::from(!is_wide)]))
}

fn alignment(value: &str) -> Option<Mark> {
    // Browsers put a prefix such as `-moz-` before the value of an `align` attribute.
    Some(Mark::Align(match value.rsplit('-').next()? {
        "left" | "start" => Alignment::Left,
        "center" => Alignment::Center,
        "right" | "end" => Alignment::Right,
        "fill" | "justify" => Alignment::Justified,
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolkits_attributes_give_the_same_marks() {
        for (attributes, marks) in [
            (
                "weight:600;style:normal;size:10.5;vertical-align:-14000%;justification:fill",
                "bold subscript justified 10.5pt",
            ),
            (
                "weight:400;size:24pt;text-position:super;fg-color:rgb(255, 0, 16)",
                "superscript 24pt color #ff0010",
            ),
            (
                "underline:error;strikethrough:true;rise:0;bg-color:65535,32896,0",
                "strike highlight #ff8000",
            ),
            ("weight:;size:huge;fg-color:1,2;justification:?", ""),
        ] {
            let pairs = attributes.split(';').filter_map(|it| it.split_once(':'));
            let attributes = pairs.map(|(name, value)| (name.into(), value.into()));
            assert_eq!(format(&attributes.collect()).to_string(), marks);
        }
    }
}
