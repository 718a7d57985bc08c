//! Tells the formulas and the formatting of many cells in few words, by the ranges that share them.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_platform::{CellDetails, CellLayout};
use deskhand_tree::{CellAddress, CellRange, text::quote_start};

const FORMULAS_BYTES: usize = 3000;
const FORMATTING_BYTES: usize = 1200;
const HIDDEN_BYTES: usize = 600;

type Cell = (CellAddress, CellDetails);

/// `None` if no cell has a formula.
pub fn formulas(cells: &[Cell]) -> Option<String> {
    let with_formula = BTreeMap::from_iter(
        cells
            .iter()
            .filter(|(_, it)| !it.formula.is_empty())
            .map(|(at, it)| (*at, it)),
    );
    let key = |(at, cell): (&CellAddress, &&CellDetails)| {
        (*at, (cell.is_cut, relative(&cell.formula, *at)))
    };
    let ranges = ranges(with_formula.iter().map(key));
    let is_filled = ranges.iter().any(|(range, _)| range.size() > 1);
    let parts = ranges.iter().map(|(range, _)| {
        let cell = with_formula[&range.first];
        format!(
            "{range} {}{}",
            quote_start(&cell.formula, 1000),
            if cell.is_cut { "…" } else { "" }
        )
    });
    let heading = if is_filled {
        "formulas, each range filled from its first cell"
    } else {
        "formulas"
    };
    let cut = match with_formula.values().any(|it| it.is_cut) {
        true => {
            ". Those that end in … are known only that far. For the rest, read fewer cells, with the window in front and no dialog or edit open"
        }
        false => "",
    };
    (!ranges.is_empty()).then(|| format!("{heading}: {}{cut}", within(parts, FORMULAS_BYTES)))
}

/// Names those of these cells, which show nothing, whose entry is a formula. Calc gives no text for
/// an error.
pub fn without_value<'a>(blank: impl Iterator<Item = (CellAddress, &'a str)>) -> Option<String> {
    let formulas = Vec::from_iter(blank.filter(|(_, entry)| entry.starts_with('=')));
    let verdict = match formulas.iter().all(|(_, formula)| formula.contains("\"\"")) {
        true => "an empty text or an error",
        false => "an ERROR such as #NAME? or #DIV/0!, most likely,",
    };
    let ranges = ranges(formulas.iter().map(|(at, _)| (*at, ())));
    let list = within(ranges.iter().map(|(range, ())| range.to_string()), 100);
    (!formulas.is_empty()).then(|| {
        format!("{verdict} in {list}. With such a cell selected, the status bar names the error")
    })
}

/// Names the hidden rows and columns, if there are any.
pub fn hidden(layout: &CellLayout) -> Option<String> {
    let list = |kind: &str, lines: &BTreeSet<u32>, name: fn(u32) -> String| {
        let lines = Vec::from_iter(lines.iter().copied());
        let runs = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{}:{}", name(*first), name(*last)),
            _ => name(run[0]),
        });
        (!lines.is_empty()).then(|| format!("{kind} {}", within(runs, HIDDEN_BYTES)))
    };
    let letters = |column| CellAddress { row: 0, column }.to_string().replace('1', "");
    let parts = [
        list("rows", &layout.hidden_rows, |row| (row + 1).to_string()),
        list("columns", &layout.hidden_columns, letters),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    (!parts.is_empty()).then(|| format!("hidden or filtered out: {}", parts.join(", and ")))
}

pub fn formatting(cells: &[Cell]) -> String {
    let mut words: Vec<&String> = Vec::new();
    for word in cells.iter().flat_map(|(_, it)| &it.style) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    let parts = words.iter().map(|word| {
        let having = Vec::from_iter(
            cells
                .iter()
                .filter(|(_, it)| it.style.contains(word))
                .map(|(at, _)| (*at, ())),
        );
        match having.len() == cells.len() {
            true => format!("{word} all"),
            false => format!(
                "{word} {}",
                Vec::from_iter(ranges(having).iter().map(|(range, ())| range.to_string()))
                    .join(" ")
            ),
        }
    });
    match words.is_empty() {
        true => "the app tells no formatting of these cells".into(),
        false => format!(
            "formatting, but no number formats, which the app does not tell: {}",
            within(parts, FORMATTING_BYTES)
        ),
    }
}

/// Joins as many parts as fit, and says if there are more.
fn within(parts: impl Iterator<Item = String>, limit: usize) -> String {
    let mut text = String::new();
    for part in parts {
        if text.len() + part.len() > limit {
            return text + "and more: read fewer cells";
        }
        text += &(part + "; ");
    }
    text.trim_end_matches("; ").into()
}

/// Joins neighbouring cells that have the same key into ranges: down first, then across.
fn ranges<K: PartialEq>(cells: impl IntoIterator<Item = (CellAddress, K)>) -> Vec<(CellRange, K)> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_by_key(|(at, _)| (at.column, at.row));
    let mut runs: Vec<(CellRange, K)> = cells
        .into_iter()
        .map(|(at, key)| (at.into(), key))
        .collect();
    let join = |runs: &mut Vec<(CellRange, K)>, follows: fn(CellRange, CellRange) -> bool| {
        runs.dedup_by(|(next, its), (run, own)| {
            let joins = its == own && follows(*run, *next);
            if joins {
                run.last = next.last;
            }
            joins
        });
    };
    join(&mut runs, |run, next| {
        run.first.column == next.first.column && run.last.row + 1 == next.first.row
    });
    runs.sort_by_key(|(run, _)| run.first);
    join(&mut runs, |run, next| {
        (run.first.row, run.last.row, run.last.column + 1)
            == (next.first.row, next.last.row, next.first.column)
    });
    runs
}

/// A form of a formula that is the same for all cells that it was filled into.
fn relative(formula: &str, at: CellAddress) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '$' | '_');
    let (mut form, mut quote) = (String::new(), None);
    for piece in formula.split_inclusive(|c| !is_in_word(c)) {
        let (word, end) = piece.split_at(piece.trim_end_matches(|c| !is_in_word(c)).len());
        match word.replace('$', "").parse::<CellAddress>() {
            Ok(cell) if quote.is_none() && !matches!(end, "(" | "." | "!") => {
                let part = |is_fixed: bool, own: u32, from: u32| match is_fixed {
                    true => format!("${own}"),
                    false => format!("[{}]", i64::from(own) - i64::from(from)),
                };
                form += &part(word.starts_with('$'), cell.column, at.column);
                form += &part(word.rfind('$').is_some_and(|it| it > 0), cell.row, at.row);
            }
            // Whole columns or rows, as in A:A, would have moved with a fill along them.
            Err(_) if quote.is_none() && end == ":" => {
                let own = if word.ends_with(char::is_alphabetic) {
                    at.column
                } else {
                    at.row
                };
                form += &format!("{word}@{own}");
            }
            _ => form += word,
        }
        form += end;
        if matches!(end, "\"" | "'") && quote.is_none_or(|open| open == end) {
            quote = quote.xor(Some(end));
        }
    }
    form
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(cells: &[(&str, &str)]) -> String {
        let cell = |(at, formula): &(&str, &str)| {
            let details = CellDetails {
                formula: (*formula).into(),
                ..CellDetails::default()
            };
            (at.parse().unwrap(), details)
        };
        let note = formulas(&Vec::from_iter(cells.iter().map(cell))).unwrap();
        note.split_once(": ").unwrap().1.into()
    }

    #[test]
    fn only_formulas_that_a_fill_would_give_are_told_as_one_range() {
        assert_eq!(
            told(&[("C2", "=LOG10(A2)*$B$1"), ("C3", "=LOG10(A3)*$B$1")]),
            r#"C2:C3 "=LOG10(A2)*$B$1""#
        );
        assert_eq!(
            told(&[("A9", "=SUM(A1:A8)"), ("B9", "=SUM(B1:B8)")]),
            r#"A9:B9 "=SUM(A1:A8)""#
        );
        assert_eq!(
            told(&[("C2", "=A2"), ("C3", "=A2")]),
            r#"C2 "=A2"; C3 "=A2""#
        );
        assert_eq!(
            told(&[("C2", "=SUM(A:A)"), ("D2", "=SUM(A:A)")]),
            r#"C2 "=SUM(A:A)"; D2 "=SUM(A:A)""#
        );
        assert!(told(&[("C2", "=\"A2\""), ("C3", "=\"A3\"")]).contains("; C3"));
    }
}
