//! Reads CSV with commas, semicolons or tabs.

use super::table::{
    Heading, MAX_COLUMNS, MAX_ROWS, Row, Table, Wanted, too_many_columns, too_many_rows,
};

/// A table of one column has the first of these that splits none of its rows.
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

pub(super) fn read(bytes: &[u8], wanted: &Wanted<'_>) -> Result<Table, String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(at) = text
        .find('\0')
        .or(text.find('\u{fffd}').filter(|_| is_damaged))
    {
        let line = 1 + text[..at].matches('\n').count();
        return Err(format!(
            "line {line} is not UTF-8 text; save the file as \"CSV UTF-8\" or .xlsx"
        ));
    }
    let headings = DELIMITERS.map(|it| (it, Heading::find(rows(&text, it), wanted.names)));
    let splits_rows = |delimiter, heading: &Heading| {
        heading.row.cells.len() == 1
            && rows(&text, delimiter)
                .skip(heading.at)
                .any(|it| it.cells.len() > 1)
    };
    let ranked = headings.into_iter().rev();
    let best = ranked.max_by_key(|(it, heading)| (heading.rank(), !splits_rows(*it, heading)));
    let (delimiter, heading) = best.unwrap_or_default();

    let mut all = Vec::new();
    for row in rows(&text, delimiter) {
        if all.len() > MAX_ROWS + heading.at {
            return Err(too_many_rows());
        } else if row.cells.len() > MAX_COLUMNS {
            return Err(too_many_columns(row.number));
        }
        all.push(row);
    }
    let mut table = heading.into_table(all, wanted)?;
    let header = &table.header.cells;
    let named = header
        .iter()
        .rposition(|it| !it.trim().is_empty())
        .map_or(0, |at| at + 1);
    // A file that is typed as "name, city" has that space in each row, and it is no part of a value.
    let is_spaced = named > 1 && header[1..named].iter().all(|it| it.starts_with(' '));
    for row in &mut table.rows {
        let filled = row
            .cells
            .iter()
            .rposition(|it| !it.trim().is_empty())
            .map_or(0, |at| at + 1);
        let advice = match delimiter {
            _ if filled <= named && row.cells.len() >= named => None,
            _ if filled <= header.len() && row.cells.len() == header.len() => None,
            _ if filled <= named => Some(""),
            b'\t' => Some("; put quotes around a value that has a tab"),
            b';' => Some("; put quotes around a value that has a semicolon"),
            _ => Some("; put quotes around a value that has a comma"),
        };
        if let Some(advice) = advice {
            let count = row.cells.len();
            let noun = if count == 1 { "value" } else { "values" };
            row.flaws.push((
                None,
                format!("it has {count} {noun}, and the header has {named}{advice}"),
            ));
        }
        for cell in row
            .cells
            .iter_mut()
            .skip(1)
            .filter(|it| is_spaced && it.starts_with(' '))
        {
            cell.remove(0);
        }
    }
    Ok(Table {
        delimiter: Some(delimiter),
        ..table
    })
}

/// The rows that are not empty, of a text whose lines end in `\n`.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut record, mut start, mut number) = (csv::StringRecord::new(), 0, 0);
    let next = move || {
        // Valid text in memory, with rows of any length, gives no error.
        reader.read_record(&mut record).ok().filter(|it| *it)?;
        let end = usize::try_from(reader.position().byte()).ok()?;
        let written = text.get(std::mem::replace(&mut start, end)..end)?;
        // The reader passes over empty lines, which a spreadsheet counts.
        number += 1 + written.len() - written.trim_start_matches('\n').len();
        // It also takes a stray quote for the start of a value that runs on into the next rows.
        let runs_on = |cell: &str| {
            cell.contains('\n') && !written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
        };
        let flaw = (record.iter().any(runs_on)).then(|| (None, "a quote is not closed".to_owned()));
        Some(Row {
            number,
            cells: record.iter().map(String::from).collect(),
            flaws: Vec::from_iter(flaw),
        })
    };
    std::iter::from_fn(next).filter(|row| !row.is_empty())
}
