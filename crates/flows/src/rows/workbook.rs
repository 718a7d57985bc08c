//! Reads a sheet of an `.xlsx` file, with each value as a person would type it.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use deskhand_tree::text::quote_start;

use super::table::{
    Heading, MAX_COLUMNS, MAX_ROWS, Row, Table, Wanted, too_many_columns, too_many_rows,
};

const MAX_UNPACKED_BYTES: u128 = 512 << 20;
const MAX_CELLS: usize = 5_000_000;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn read(bytes: Vec<u8>, wanted: &Wanted<'_>) -> Result<Table, String> {
    let archive = zip::ZipArchive::new(Cursor::new(&bytes)).map_err(not_a_workbook)?;
    if archive
        .decompressed_size()
        .is_some_and(|it| it > MAX_UNPACKED_BYTES)
    {
        return Err(format!(
            "it unpacks to more than {} MB; save the rows as CSV",
            MAX_UNPACKED_BYTES >> 20
        ));
    }
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(not_a_workbook)?;
    let sheets = workbook
        .sheets_metadata()
        .iter()
        .filter(|it| it.typ == SheetType::WorkSheet);
    let all = Vec::from_iter(sheets.clone().map(|it| quote_start(&it.name, 40)));
    let candidates = sheets.filter(|it| match wanted.sheet {
        Some(name) => it.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => it.visible == SheetVisible::Visible,
    });
    let mut headings = Vec::new();
    for name in Vec::from_iter(candidates.map(|it| it.name.clone())) {
        let first = rows(&mut workbook, &name, Heading::MAX_ROWS)?;
        headings.push((name, Heading::find(first.into_iter(), wanted.names)));
    }
    let fitting = headings.iter().filter(|(_, it)| it.missing.is_empty());
    let fitting = Vec::from_iter(fitting.map(|(name, _)| quote_start(name, 40)));
    if fitting.len() > 1 {
        return Err(format!(
            "the sheets {} all have these columns; choose one with --sheet",
            fitting.join(", ")
        ));
    }
    let Some((name, heading)) = headings.into_iter().rev().max_by_key(|(_, it)| it.rank()) else {
        return Err(format!("it has no such sheet; it has {}", all.join(", ")));
    };
    let most = MAX_ROWS + heading.at + 1;
    let mut rows = rows(&mut workbook, &name, most + 1)?;
    if rows.len() > most {
        return Err(too_many_rows());
    }
    flag_unworked_formulas(&mut workbook, &name, &mut rows).map_err(not_a_workbook)?;
    Ok(Table {
        sheet: Some(name),
        ..heading.into_table(rows, wanted)?
    })
}

fn not_a_workbook(cause: impl std::fmt::Display) -> String {
    format!("it is no .xlsx file, or is damaged ({cause}); save it as .xlsx or CSV")
}

/// Up to `limit` of the rows that are not empty.
fn rows(workbook: &mut Workbook, sheet: &str, limit: usize) -> Result<Vec<Row>, String> {
    let mut reader = workbook
        .worksheet_cells_reader(sheet)
        .map_err(not_a_workbook)?;
    let (mut rows, mut cells) = (Vec::<Row>::new(), 0);
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(not_a_workbook)? {
        let format = reader
            .styles()
            .get(style)
            .and_then(|it| it.number_format.as_ref());
        let text = text_of(cell.get_value(), format.map_or("", |it| &it.format_code));
        if text.trim().is_empty() {
            continue;
        }
        let (number, column) = (
            cell.get_position().0 as usize + 1,
            cell.get_position().1 as usize,
        );
        if column >= MAX_COLUMNS {
            return Err(too_many_columns(number));
        }
        if rows.last().is_none_or(|row| row.number != number) {
            if rows.len() == limit {
                break;
            }
            rows.push(Row {
                number,
                ..Row::default()
            });
        }
        let Some(row) = rows.last_mut() else { continue };
        let added = (column + 1).saturating_sub(row.cells.len());
        cells += added;
        if cells > MAX_CELLS {
            return Err(format!("it has more than {MAX_CELLS} cells; split it"));
        }
        row.cells.resize(row.cells.len() + added, String::new());
        if matches!(cell.get_value(), DataRef::Error(_)) {
            row.flaws
                .push((Some(column), format!("a cell shows the error {text}")));
        }
        row.cells[column] = text;
    }
    Ok(rows)
}

/// A program that writes a workbook may leave out its formulas' results, which must not read as empty.
fn flag_unworked_formulas(
    workbook: &mut Workbook,
    sheet: &str,
    rows: &mut [Row],
) -> Result<(), XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = reader.next_cell_with_formula_metadata()? {
        let (row, column) = cell.pos;
        if cell.formula.is_some()
            && cell.value == DataRef::Empty
            && let Ok(at) = rows.binary_search_by_key(&(row as usize + 1), |it| it.number)
        {
            let why = "a formula has no stored result; open the file in a spreadsheet and save it";
            rows[at].flaws.push((Some(column as usize), why.into()));
        }
    }
    Ok(())
}

fn text_of(value: &DataRef<'_>, format: &str) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Bool(is_true) => is_true.to_string().to_uppercase(),
        DataRef::Int(value) => number(*value as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::DateTime(moment) => iso(moment),
        DataRef::Error(error) => error.to_string(),
    }
}

/// Writes a number in full, with the zeros and the percent sign that its format adds. A format's
/// rounding, currency and separators of thousands are no part of the value.
fn number(value: f64, format: &str) -> String {
    let parts = format_parts(format);
    let has = |symbol| parts.contains(&Part::Symbol(symbol));
    let value = if has('%') { value * 100.0 } else { value };
    // A spreadsheet keeps 15 digits, so 0.1 + 0.2 is 0.3.
    let mut text = format!("{value:.14e}").parse().unwrap_or(value).to_string();
    let is_zero = |it: &&Part| **it == Part::Symbol('0');
    let mut sections = parts.split(|it| *it == Part::Symbol('.'));
    let [whole, fraction] = [sections.next(), sections.next()].map(Option::unwrap_or_default);
    let is_code = whole.iter().filter(is_zero).count() > 1
        && text.bytes().all(|it| it.is_ascii_digit())
        && !['.', ',', '#', '%', 'E'].into_iter().any(has);
    if is_code {
        return fill_code(&text, whole);
    }
    let decimals = text.split_once('.').map_or(0, |(_, it)| it.len());
    let lacking = fraction
        .iter()
        .take_while(is_zero)
        .count()
        .saturating_sub(decimals);
    if lacking > 0 && !has('E') {
        text += if decimals == 0 { "." } else { "" };
        text += &"0".repeat(lacking);
    }
    text + if has('%') { "%" } else { "" }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Symbol(char),
    Literal(char),
}

/// The first section of a number format, without its colours, conditions and padding.
fn format_parts(format: &str) -> Vec<Part> {
    let (mut parts, mut chars) = (Vec::new(), format.chars());
    while let Some(c) = chars.next() {
        match c {
            ';' => break,
            '"' => parts.extend(
                chars
                    .by_ref()
                    .take_while(|it| *it != '"')
                    .map(Part::Literal),
            ),
            '\\' => parts.extend(chars.next().map(Part::Literal)),
            '[' => _ = chars.find(|it| *it == ']'),
            '_' | '*' => _ = chars.next(),
            '0' | '#' | '.' | ',' | '%' | 'E' => parts.push(Part::Symbol(c)),
            _ => parts.push(Part::Literal(c)),
        }
    }
    parts
}

/// Puts digits into a format such as `00000` or `"INV-"0000`, from the right.
fn fill_code(digits: &str, format: &[Part]) -> String {
    let places = format
        .iter()
        .filter(|it| matches!(it, Part::Symbol(_)))
        .count();
    let padded = format!("{digits:0>places$}");
    let (extra, own) = padded.split_at(padded.len() - places);
    let (mut extra, mut own, mut text) = (extra, own.chars(), String::new());
    for part in format {
        match part {
            Part::Literal(c) => text.push(*c),
            Part::Symbol(_) => text.extend(std::mem::take(&mut extra).chars().chain(own.next())),
        }
    }
    text
}

/// A date, a time or both in ISO form, which `set` takes whatever the app's own order of day and month.
fn iso(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    let seconds = (days.abs() * 86_400.0).round() as u64;
    let clock = |hours: u64| match (seconds / 60 % 60, seconds % 60) {
        (minute, 0) => format!("{hours:02}:{minute:02}"),
        (minute, second) => format!("{hours:02}:{minute:02}:{second:02}"),
    };
    // The last date that a spreadsheet has is the end of the year 9999.
    if moment.is_duration() || !(1.0..2_958_466.0).contains(&days) {
        return format!(
            "{}{}",
            if days < 0.0 { "-" } else { "" },
            clock(seconds / 3600)
        );
    }
    let (year, month, day, hour, ..) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (seconds % 86_400, hour) {
        (0, 0) => date,
        // Half a second before midnight is still that day.
        (0, _) => date + " 23:59:59",
        _ => format!("{date} {}", clock(seconds / 3600 % 24)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_the_zeros_of_its_format_and_all_its_digits() {
        for (value, format, text) in [
            (7.0, "General", "7"),
            (7.0, "000", "007"),
            (1234.0, "000", "1234"),
            (7.0, r#""INV-"0000"#, "INV-0007"),
            (51234.0, r"000\-0000", "005-1234"),
            (0.1 + 0.2, "General", "0.3"),
            (12.5, "0.00", "12.50"),
            (0.125, "0.00", "0.125"),
            (-1234.0, r"#,##0.00\ [$€-407];[Red]\-#,##0.00", "-1234.00"),
            (0.07, "0%", "7%"),
            (4_006_381_333_931.0, "0.00E+00", "4006381333931"),
        ] {
            assert_eq!(number(value, format), text, "{format}");
        }
    }
}
