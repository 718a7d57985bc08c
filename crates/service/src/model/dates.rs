//! Dates and times: their ISO forms, and how fields show them.

use deskhand_tree::{Node, Role};
use jiff::civil::{Date, ISOWeekDate, Time, Weekday};

/// A part of a date or a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    /// 0 before noon, and 1 after.
    HalfDay,
}

use Unit::*;

/// What browsers call each part, in the commonest languages.
const WORDS: [(Unit, &str); 8] = [
    (Year, "year jahr année año anno ano jaar år rok год 年 연도"),
    (
        Month,
        "month monat mois mes mese mês maand månad måned miesiąc měsíc месяц 月 월",
    ),
    (Week, "week woche semaine semana settimana"),
    (Day, "day tag jour día giorno dia dag dzień den день 日 일"),
    (
        Hour,
        "hour hours stunden heures horas ore uren timmar timer godziny hodiny часы 時 时 시",
    ),
    (
        Minute,
        "minute minutes minuten minutos minuti minuter minutter minuty минуты 分 분",
    ),
    (
        Second,
        "second seconds sekunden secondes segundos secondi seconden sekunder sekundy секунды 秒 초",
    ),
    (
        Millisecond,
        "millisecond milliseconds millisekunden millisecondes",
    ),
];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// A date, a time, both, a month or a week.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Moment(Vec<(Unit, i32)>);

impl Moment {
    /// Reads the forms that [`example`] gives. `None` for anything else, and for a day that no
    /// calendar has.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (date, time) = match text.split_once(['T', ' ']) {
            Some((date, time)) => (Some(date), Some(time)),
            None if text.contains(':') => (None, Some(text)),
            None => (Some(text), None),
        };
        let mut parts = date.map_or(Some(Vec::new()), parse_date)?;
        if let Some(time) = time {
            // A field has no time zone, so one that is given cannot be honoured.
            let is_plain = time.chars().all(|c| c.is_ascii_digit() || ":.".contains(c));
            let time: Time = time
                .parse()
                .ok()
                .filter(|_| is_plain && time.contains(':'))?;
            parts.extend([
                (Hour, time.hour().into()),
                (Minute, time.minute().into()),
                (Second, time.second().into()),
                (Millisecond, time.millisecond().into()),
            ]);
        }
        Some(Self(parts))
    }

    /// Gives the number for each of a field's parts. `None` if the field has a part that this
    /// lacks, or would lose one.
    pub fn numbers(&self, units: &[Unit]) -> Option<Vec<i32>> {
        let is_lost = |&(unit, number): &(Unit, i32)| {
            !units.contains(&unit) && (number != 0 || !matches!(unit, Second | Millisecond))
        };
        let get = |unit| Some(self.0.iter().find(|(own, _)| *own == unit)?.1);
        let number = |&unit| match unit {
            HalfDay => Some(get(Hour)? / 12),
            Hour if units.contains(&HalfDay) => Some((get(Hour)? + 11) % 12 + 1),
            _ => get(unit),
        };
        let numbers = units.iter().map(number).collect::<Option<_>>()?;
        (!self.0.iter().any(is_lost)).then_some(numbers)
    }
}

fn parse_date(text: &str) -> Option<Vec<(Unit, i32)>> {
    let (year, rest) = text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    if let Some(week) = rest.strip_prefix('W') {
        let date =
            ISOWeekDate::new(year.parse().ok()?, week.parse().ok()?, Weekday::Monday).ok()?;
        return Some(vec![(Year, date.year().into()), (Week, date.week().into())]);
    }
    let has_day = rest.contains('-');
    let date: Date = [text, if has_day { "" } else { "-01" }]
        .concat()
        .parse()
        .ok()?;
    let mut parts = vec![(Year, date.year().into()), (Month, date.month().into())];
    parts.extend(has_day.then_some((Day, date.day().into())));
    Some(parts)
}

/// Writes a value that a field with these parts takes.
pub fn example(units: &[Unit]) -> String {
    let has = |unit| units.contains(&unit);
    let pieces = [
        (has(Year), "2030"),
        (has(Week), "-W52"),
        (has(Month), "-12"),
        (has(Day), "-31"),
        (has(Year) && has(Hour), "T"),
        (has(Hour), "18:45"),
        (has(Second), ":30"),
    ];
    String::from_iter(pieces.map(|(has, text)| if has { text } else { "" }))
}

/// Finds the parts of a field that has a small spin button for each. Empty if it is not built so.
pub fn segments(field: &Node) -> Vec<&Node> {
    let is_part = |it: &&Node| matches!(it.role, Role::SpinButton | Role::TextBox);
    let parts = Vec::from_iter(field.walk().skip(1).filter(is_part));
    let spinners = parts
        .iter()
        .filter(|it| it.role == Role::SpinButton)
        .count();
    match (2..=8).contains(&spinners) && parts.len() <= spinners + 1 {
        true => parts,
        false => Vec::new(),
    }
}

/// The ISO form of what a field's segments hold. `None` while one of them is empty.
pub fn date_in(field: &Node) -> Option<String> {
    let segments = segments(field);
    let units = units_of(field, &segments)?;
    let text = |unit| {
        Some(
            segments[units.iter().position(|it| *it == unit)?]
                .value
                .trim(),
        )
    };
    let number = |unit| {
        let text = text(unit)?;
        let month = MONTHS.iter().position(|it| *it == text).map(|at| at + 1);
        month.or(text.parse().ok())
    };
    let mut iso = String::new();
    for (unit, mark) in [
        (Year, ""),
        (Week, "-W"),
        (Month, "-"),
        (Day, "-"),
        (Hour, "T"),
        (Minute, ":"),
        (Second, ":"),
    ] {
        if !units.contains(&unit) {
            continue;
        }
        let number = match (unit, text(HalfDay).map(str::to_lowercase).as_deref()) {
            (Hour, Some("am" | "1")) => number(unit)? % 12,
            (Hour, Some("pm" | "2")) => number(unit)? % 12 + 12,
            (Hour, Some(_)) => return None,
            _ => number(unit)?,
        };
        let width = if unit == Year { 4 } else { 2 };
        iso += &format!("{mark}{number:0width$}");
    }
    let iso = iso.trim_start_matches('T');
    Moment::parse(iso).map(|_| iso.to_owned())
}

/// Tells which part each segment is, by its name or else by its range.
pub fn units_of(field: &Node, segments: &[&Node]) -> Option<Vec<Unit>> {
    let range = |it: &Node| it.range.map(|range| (range.min as i32, range.max as i32));
    let mut units = Vec::new();
    for (index, segment) in segments.iter().enumerate() {
        // A segment's name can end in that of the field.
        let name = segment
            .name
            .strip_suffix(&field.name)
            .filter(|it| !it.is_empty());
        let name = name.unwrap_or(&segment.name).to_lowercase();
        let named = name.split([' ', ',']).find_map(|word| {
            let is_it = |(_, words): &&(Unit, &str)| words.split(' ').any(|it| it == word);
            WORDS.iter().find(is_it).map(|(unit, _)| *unit)
        });
        let is_before_minutes = segments.get(index + 1).and_then(|it| range(it)) == Some((0, 59));
        let unit = named.or(match range(segment) {
            _ if segment.role == Role::TextBox || name.contains("am/pm") || name == "meridiem" => {
                Some(HalfDay)
            }
            Some((1, 2)) => Some(HalfDay),
            Some((0, 59)) if units.contains(&Minute) => Some(Second),
            Some((0, 59)) => Some(Minute),
            Some((0, 999)) => Some(Millisecond),
            Some((0, 11 | 23) | (1, 12 | 24)) if is_before_minutes => Some(Hour),
            Some((1, 12)) => Some(Month),
            Some((1, 28..=31)) => Some(Day),
            Some((1, 52 | 53)) => Some(Week),
            Some((_, 1000..)) => Some(Year),
            _ => None,
        });
        units.push(unit.filter(|unit| !units.contains(unit))?);
    }
    let has = |unit| units.contains(&unit);
    (has(Year) && (has(Month) || has(Week)) || has(Hour) && has(Minute)).then_some(units)
}

/// How a field of one text writes its date or time, as far as that text tells.
pub struct Format<'a> {
    /// Its numbers, words and separators.
    tokens: Vec<&'a str>,
    /// The part that each number or word is, with its index among the tokens.
    parts: Vec<(usize, Unit)>,
}

impl<'a> Format<'a> {
    /// `None` where the text leaves the order or the century open, as `1/2/27` does.
    pub fn of(text: &'a str) -> Option<Self> {
        let tokens = tokens(text);
        let at = |index: Option<usize>| index.and_then(|it| tokens.get(it)).copied();
        let mut parts = Vec::new();
        let mut open = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let is_timed = [index.checked_sub(1), Some(index + 1)]
                .map(at)
                .contains(&Some(":"));
            let is_unused = |unit: &Unit| parts.iter().all(|(_, own)| own != unit);
            let unit = match token.parse::<u32>() {
                Ok(_) if is_timed => [Hour, Minute, Second].into_iter().find(is_unused)?,
                Ok(_) if token.len() == 4 => Year,
                Ok(number) => {
                    open.push((index, number));
                    continue;
                }
                Err(_) if ["am", "pm"].contains(&&*token.to_lowercase()) => HalfDay,
                Err(_) if month_number(token).is_some() => Month,
                Err(_) if *token == "T" || !token.chars().any(char::is_alphanumeric) => continue,
                Err(_) => return None,
            };
            parts.push((index, unit));
        }
        let place = |unit| parts.iter().find(|(_, own)| *own == unit).map(|it| it.0);
        let order: &[Unit] = match (place(Year), place(Month), &open[..]) {
            (None, None, []) | (Some(_), Some(_), []) => &[],
            (Some(_), Some(_), [_]) => &[Day],
            (Some(_), None, [_]) => &[Month],
            (Some(year), None, &[(first, a), (_, b)]) => match () {
                () if a > 12 => &[Day, Month],
                () if b > 12 || year < first => &[Month, Day],
                // No country writes the month first with dots.
                () if at(Some(first + 1)) == Some(".") => &[Day, Month],
                () => return None,
            },
            _ => return None,
        };
        parts.extend(open.iter().map(|it| it.0).zip(order.iter().copied()));
        (!parts.is_empty()).then_some(Self { tokens, parts })
    }

    pub fn units(&self) -> Vec<Unit> {
        self.parts.iter().map(|(_, unit)| *unit).collect()
    }

    /// Writes a number for each of [`units`](Self::units) in this format.
    pub fn write(&self, numbers: &[i32]) -> String {
        let mut tokens = Vec::from_iter(self.tokens.iter().map(|it| it.to_string()));
        for (&(index, unit), &number) in self.parts.iter().zip(numbers) {
            let old = self.tokens[index];
            tokens[index] = match unit {
                HalfDay if old.starts_with(char::is_lowercase) => {
                    ["am", "pm"][number as usize].into()
                }
                HalfDay => ["AM", "PM"][number as usize].into(),
                Month if month_number(old).is_some() => {
                    let name = MONTHS[number as usize - 1];
                    name[..if old.len() == 3 { 3 } else { name.len() }].into()
                }
                _ => format!("{number:0width$}", width = old.len()),
            };
        }
        tokens.concat()
    }
}

/// Whether two texts give the same date in the same order, whatever their leading zeros.
pub fn is_same_date(a: &str, b: &str) -> bool {
    let plain = |text| {
        let month = |it: &str| month_number(it).map(|number| number.to_string());
        let token =
            |it: &str| month(it).unwrap_or_else(|| it.trim_start_matches('0').to_lowercase());
        Vec::from_iter(tokens(text).into_iter().map(token))
    };
    plain(a) == plain(b)
}

/// Whether a text has the look of a date or a time, in any order.
pub fn looks_like_date(text: &str) -> bool {
    let numbers = tokens(text)
        .iter()
        .filter(|it| it.parse::<u32>().is_ok())
        .count();
    numbers >= 3 || numbers == 2 && (text.contains([':', '/']) || Format::of(text).is_some())
}

fn month_number(word: &str) -> Option<usize> {
    let is_it = |name: &&str| *name == word || name[..3] == *word;
    Some(MONTHS.iter().position(is_it)? + 1)
}

/// Splits a text into runs of digits, of letters, and of anything else.
fn tokens(mut text: &str) -> Vec<&str> {
    let class = |c: char| (c.is_ascii_digit(), c.is_alphabetic());
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c| class(c) != class(first));
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        tokens.push(token);
        text = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use deskhand_tree::Range;

    use super::*;

    #[test]
    fn a_date_is_written_as_the_field_shows_its_own() {
        for (shown, value, written) in [
            ("1 Jan 2000", "2031-08-09", Some("9 Aug 2031")),
            ("June 30, 2000", "2031-08-09", Some("August 09, 2031")),
            ("01.01.2000", "2031-08-09", Some("09.08.2031")),
            ("12/25/2000", "2031-08-09", Some("08/09/2031")),
            (
                "25/12/2000 1:05 pm",
                "2031-08-09T00:30",
                Some("09/08/2031 12:30 am"),
            ),
            ("2000/01/01", "2031-08-09", Some("2031/08/09")),
            ("00:00:00", "17:05", Some("17:05:00")),
            ("01/02/2000", "2031-08-09", None),
            ("1/25/00", "2031-08-09", None),
            ("Sat 1 Jan 2000", "2031-08-09", None),
            ("00:00", "17:05:30", None),
            ("1 Jan 2000 00:00", "2031-08-09", None),
        ] {
            let moment = Moment::parse(value).unwrap();
            let write = |it: Format<'_>| Some(it.write(&moment.numbers(&it.units())?));
            assert_eq!(
                Format::of(shown).and_then(write).as_deref(),
                written,
                "{shown}"
            );
        }
    }

    #[test]
    fn only_real_dates_in_iso_form_are_read() {
        for text in [
            "2031-02-29",
            "2031-W53",
            "2031-13",
            "9/8/2031",
            "24:10",
            "10:00Z",
            "2031",
            "",
        ] {
            assert_eq!(Moment::parse(text), None, "{text}");
        }
    }

    #[test]
    fn segments_are_told_by_range_in_any_language_and_never_by_the_fields_name() {
        let units = |parts: &[(&str, i32, i32)]| {
            let part = |&(name, min, max): &(&str, i32, i32)| Node {
                range: (min < max).then(|| Range {
                    min: min.into(),
                    max: max.into(),
                }),
                ..Node::new(Role::SpinButton, format!("{name} Day off"))
            };
            let field = Node::new(Role::Group, "Day off").with_children(parts.iter().map(part));
            units_of(&field, &segments(&field))
        };
        let hungarian = [
            ("Év", 1, 275_760),
            ("Hónap", 1, 12),
            ("Nap", 1, 31),
            ("Óra", 1, 12),
            ("Perc", 0, 59),
        ];
        assert_eq!(units(&hungarian).unwrap(), [Year, Month, Day, Hour, Minute]);
        assert_eq!(
            units(&[("Tag", 0, 0), ("Monat", 0, 0), ("Jahr", 0, 0)]).unwrap(),
            [Day, Month, Year]
        );
        assert_eq!(units(&[("Width", 1, 12), ("Height", 1, 31)]), None);
    }
}
