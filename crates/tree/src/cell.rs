//! Cell addresses and ranges, as spreadsheets write them.

use std::{fmt, str::FromStr};

/// Counted from 0: `B3` is row 2, column 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellAddress {
    pub row: u32,
    pub column: u32,
}

impl fmt::Display for CellAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut letters = String::new();
        let mut rest = u64::from(self.column) + 1;
        while rest > 0 {
            letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        write!(f, "{letters}{}", u64::from(self.row) + 1)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a cell's address is its column's letters and its row's number, such as B2")]
pub struct NotACell;

impl FromStr for CellAddress {
    type Err = NotACell;

    fn from_str(text: &str) -> Result<Self, NotACell> {
        let digits = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let letters = &text[..text.len() - digits.len()];
        if !(1..=3).contains(&letters.len()) || digits.starts_with('+') {
            return Err(NotACell);
        }
        let place = |letter: u8| u32::from(letter.to_ascii_uppercase() - b'A') + 1;
        let column = letters
            .bytes()
            .fold(0, |sum, letter| sum * 26 + place(letter))
            - 1;
        let row = digits
            .parse::<u32>()
            .ok()
            .and_then(|row| row.checked_sub(1));
        Ok(Self {
            row: row.ok_or(NotACell)?,
            column,
        })
    }
}

/// A block of cells, from its top left to its bottom right. Whole rows or columns end at [`Self::END`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub first: CellAddress,
    pub last: CellAddress,
}

impl CellRange {
    /// Stands for a sheet's last row or column, wherever that is.
    pub const END: u32 = u32::MAX - 1;

    /// The block of this size that starts at a cell.
    pub fn sized(first: CellAddress, rows: u32, columns: u32) -> Self {
        let end =
            |start: u32, count: u32| start.saturating_add(count.saturating_sub(1)).min(Self::END);
        let last = CellAddress {
            row: end(first.row, rows),
            column: end(first.column, columns),
        };
        Self { first, last }
    }

    pub fn rows(self) -> u32 {
        (self.last.row - self.first.row).saturating_add(1)
    }

    pub fn columns(self) -> u32 {
        (self.last.column - self.first.column).saturating_add(1)
    }

    /// How many cells it has.
    pub fn size(self) -> u64 {
        u64::from(self.rows()) * u64::from(self.columns())
    }

    /// Whether it is made of whole rows or whole columns.
    pub fn is_open_ended(self) -> bool {
        self.last.row == Self::END || self.last.column == Self::END
    }

    pub fn contains(self, cell: CellAddress) -> bool {
        (self.first.row..=self.last.row).contains(&cell.row)
            && (self.first.column..=self.last.column).contains(&cell.column)
    }

    /// Its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = CellAddress> {
        let columns = move |row| {
            (self.first.column..=self.last.column).map(move |column| CellAddress { row, column })
        };
        (self.first.row..=self.last.row).flat_map(columns)
    }
}

impl From<CellAddress> for CellRange {
    fn from(cell: CellAddress) -> Self {
        Self {
            first: cell,
            last: cell,
        }
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = *self;
        let letters =
            |cell: CellAddress| cell.to_string().replace(|c: char| c.is_ascii_digit(), "");
        if last.row == Self::END {
            write!(f, "{}:{}", letters(first), letters(last))
        } else if last.column == Self::END {
            write!(
                f,
                "{}:{}",
                u64::from(first.row) + 1,
                u64::from(last.row) + 1
            )
        } else if first == last {
            write!(f, "{first}")
        } else {
            write!(f, "{first}:{last}")
        }
    }
}

impl FromStr for CellRange {
    type Err = NotACell;

    /// Takes `B2`, `A7:C9`, `D:D` or `3:5`, with the corners in any order.
    fn from_str(text: &str) -> Result<Self, NotACell> {
        let Some((from, to)) = text.split_once(':') else {
            return text.parse::<CellAddress>().map(Self::from);
        };
        let [from, to] = [from, to].map(|corner| corner.replace('$', ""));
        let between = |from: &str, to: &str| {
            let (a, b) = (from.parse::<CellAddress>()?, to.parse::<CellAddress>()?);
            let corner = |pick: fn(u32, u32) -> u32| CellAddress {
                row: pick(a.row, b.row),
                column: pick(a.column, b.column),
            };
            Ok::<_, NotACell>(Self {
                first: corner(u32::min),
                last: corner(u32::max),
            })
        };
        let all = |test: fn(&u8) -> bool| from.bytes().chain(to.bytes()).all(|it| test(&it));
        if all(u8::is_ascii_alphabetic) {
            let top = between(&format!("{from}1"), &format!("{to}1"))?;
            Ok(Self::sized(top.first, u32::MAX, top.columns()))
        } else if all(u8::is_ascii_digit) {
            let left = between(&format!("A{from}"), &format!("A{to}"))?;
            Ok(Self::sized(left.first, left.rows(), u32::MAX))
        } else {
            between(&from, &to)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_read_in_any_order_and_print_from_the_top_left() {
        for (text, printed) in [
            ("b2", "B2"),
            ("C7:a9", "A7:C9"),
            ("$A$1:$B$2", "A1:B2"),
            ("d:D", "D:D"),
            ("5:3", "3:5"),
        ] {
            assert_eq!(text.parse::<CellRange>().unwrap().to_string(), printed);
        }
        assert_eq!("A7:C9".parse::<CellRange>().unwrap().cells().count(), 9);
        for text in [":", "A1:", "A1:B", "A:3", "0:1", "Note:Paid", "A1:B2:C3"] {
            assert!(text.parse::<CellRange>().is_err(), "{text}");
        }
    }

    #[test]
    fn addresses_read_and_print_alike() {
        for (text, row, column) in [
            ("A1", 0, 0),
            ("Z9", 8, 25),
            ("AA10", 9, 26),
            ("XFD2", 1, 16383),
        ] {
            let address = CellAddress { row, column };
            assert_eq!(text.to_lowercase().parse::<CellAddress>().unwrap(), address);
            assert_eq!(address.to_string(), text);
        }
        for text in ["", "A", "7", "A0", "A+1", "Total1", "É1"] {
            assert!(text.parse::<CellAddress>().is_err(), "{text}");
        }
    }
}
