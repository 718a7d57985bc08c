//! Reads the formulas and the formatting of a spreadsheet's cells.

use std::collections::HashMap;

use atspi_common::Role as Native;
use deskhand_tree::{CellAddress, MAX_VALUE_CHARS, text::quote_start};
use futures_util::{StreamExt, TryStreamExt, future::try_join_all, stream};
use tokio::try_join;

use super::{CELLS_IN_FLIGHT, Table};
use crate::{
    CellDetails, Error, Result,
    linux::atspi::object::{Object, TEXT, or_default, when},
};

type Attributes = HashMap<String, String>;

impl Table<'_> {
    pub async fn details(&self, cells: &[CellAddress], styled: bool) -> Result<Vec<CellDetails>> {
        let read = |at| async move {
            let Some(cell) = self.object.cell(at).await? else {
                return Ok(CellDetails::default());
            };
            let run = async {
                let run = cell.get::<(Attributes, i32, i32)>(TEXT, "GetAttributeRun", &(0, true));
                Ok(or_default(run.await)?.0)
            };
            let (own, run) = try_join!(cell.attributes(), when(styled, run))?;
            let (formula, is_cut) = unescape(own.get("Formula").map_or("", String::as_str));
            Ok(CellDetails {
                formula,
                is_cut,
                style: style(&run),
            })
        };
        stream::iter(cells.to_vec())
            .map(read)
            .buffered(CELLS_IN_FLIGHT)
            .try_collect()
            .await
    }
}

/// Reads the paragraphs in a formula bar. No tree has them, since LibreOffice calls the panel around
/// them defunct.
pub async fn input_line(bar: &Object) -> Result<String> {
    const MAX_LEVELS: usize = 16;
    let mut level = vec![bar.clone()];
    for _ in 0..MAX_LEVELS {
        let children = try_join_all(level.iter().map(Object::own_children))
            .await?
            .concat();
        let roles = try_join_all(children.iter().map(Object::role)).await?;
        level.clear();
        let mut lines = Vec::new();
        for (child, role) in children.into_iter().zip(roles) {
            match role {
                Native::Paragraph => lines.push(child.text(0, MAX_VALUE_CHARS).await?.0),
                Native::Panel | Native::Filler | Native::ScrollPane | Native::Viewport => {
                    level.push(child)
                }
                _ => {}
            }
        }
        if !lines.is_empty() {
            return Ok(lines.join("\n"));
        }
    }
    Err(Error::unsupported("the tool bar has no input line"))
}

/// Gives a formula as it is typed, and whether its end is missing. LibreOffice escapes each colon
/// and semicolon, and its bridge then cuts the attribute there all the same.
fn unescape(escaped: &str) -> (String, bool) {
    let mut formula = String::from(if escaped.is_empty() { "" } else { "=" });
    let mut characters = escaped.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(escaped) => formula.push(escaped),
                None => return (formula, true),
            },
            plain => formula.push(plain),
        }
    }
    (formula, false)
}

/// Puts text attributes into words.
fn style(run: &Attributes) -> Vec<String> {
    let get = |name: &str| {
        run.get(name)
            .map(String::as_str)
            .filter(|it| !it.is_empty())
    };
    let is_on = |name| get(name).is_some_and(|it| !matches!(it, "none" | "normal" | "false"));
    let weight = get("weight").and_then(|it| it.parse::<f64>().ok());
    let flags = [
        ("bold", weight.is_some_and(|it| it >= 600.0)),
        ("italic", is_on("style")),
        ("underlined", is_on("underline")),
        ("struck out", is_on("strikethrough")),
    ];
    let hex = |name| {
        let parts = get(name)?
            .split(',')
            .map(|part| Some(format!("{:02x}", part.trim().parse::<u8>().ok()?)));
        parts.collect::<Option<String>>()
    };
    let values = [
        hex("fg-color").map(|it| format!("colour #{it}")),
        hex("bg-color").map(|it| format!("background #{it}")),
        get("justification")
            .filter(|it| ["left", "right", "center", "fill"].contains(it))
            .map(|it| format!("aligned {it}")),
        get("size")
            .and_then(|it| it.parse::<f32>().ok())
            .map(|it| format!("{it} pt")),
        get("family-name").map(|it| format!("font {}", quote_start(it, 40))),
    ];
    let flags = flags
        .into_iter()
        .filter(|(_, on)| *on)
        .map(|(word, _)| word.to_owned());
    flags.chain(values.into_iter().flatten()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_that_ends_in_an_escape_is_cut() {
        assert_eq!(unescape(r"IF(A1\=1\,2)"), ("=IF(A1=1,2)".into(), false));
        assert_eq!(unescape(r"SUM(B2\"), ("=SUM(B2".into(), true));
        assert_eq!(unescape(""), (String::new(), false));
    }
}
