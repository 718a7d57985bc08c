use super::*;

fn table(bytes: impl AsRef<[u8]>, names: &str) -> Result<Table, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let names = &Vec::from_iter(names.split(' ').map(String::from));
    read(
        file.path(),
        &Wanted {
            names,
            sheet: None,
            has_secret: false,
        },
    )
}

/// Each row as its number and its values, or its flaw.
fn rows(bytes: impl AsRef<[u8]>, names: &str) -> Vec<String> {
    let table = table(bytes, names).unwrap();
    let line = |row: &Row| match row.flaws.first() {
        Some((_, why)) => format!("{}! {why}", row.number),
        None => {
            let cells = Vec::from_iter(table.columns.iter().map(|it| row.cell(*it)));
            format!("{} {}", row.number, cells.join("|"))
        }
    };
    table.rows.iter().map(line).collect()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "first_name;qty\n\"Müller, \"\"J\"\"\nBerlin\";007\n Zoë ;\"12,5\"\n";
    let expected = ["2 Müller, \"J\"\nBerlin|007", "3  Zoë |12,5"];
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    for saved in [
        clean.as_bytes().to_vec(),
        clean.replace(';', ",").into(),
        clean.replace(';', "\t").into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean
            .replace("first_name;qty", "First Name; QTY ;;")
            .replace(" QTY", "QTY")
            .into(),
        format!("{clean};\n\n \n").into(),
        clean.trim_end().into(),
        utf16.flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(
            rows(&saved, "first_name qty"),
            expected,
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
}

#[test]
fn rows_have_the_numbers_that_a_spreadsheet_shows() {
    let text = "sep=;\nOrders, March;\n\nname;qty\n\"a\nb\";1\n;\n\n\nc;2\n";
    assert_eq!(rows(text, "name qty"), ["5 a\nb|1", "9 c|2"]);
    assert_eq!(rows("Name\nname,qty\nAda,1\n", "name"), ["3 Ada"]);
    assert_eq!(rows("name, qty\nAda, 1\n", "name qty"), ["2 Ada|1"]);
}

#[test]
fn a_single_column_is_not_split() {
    assert_eq!(rows("amount\n12,5\n007\n", "amount"), ["2 12,5", "3 007"]);
    assert_eq!(rows("note\na;b\n\"c,d\"\n", "note"), ["2 a;b", "3 c,d"]);
}

#[test]
fn a_bad_row_is_named() {
    for (row, why) in [
        (
            "Ada,12,5",
            "3! it has 3 values, and the header has 2; put quotes",
        ),
        ("Total: 2", "3! it has 1 value, and the header has 2"),
        ("name,qty", "3! it repeats the header"),
        ("Ada,\"5\nBob,6", "3! a quote is not closed"),
        ("Ada,\"5\nBob,\"6", "3! a quote is not closed"),
    ] {
        let rows = rows(format!("name,qty\n5\" disk,1\n{row}\n"), "name qty");
        assert_eq!(rows[0], "2 5\" disk|1");
        assert!(rows[1].starts_with(why), "{rows:?}");
    }
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_cause() {
    let long = format!("name,qty\n{}", "a,1\n".repeat(MAX_ROWS + 1));
    for (bytes, why) in [
        (
            &b"Orders\nname;amount\nAda;1\n"[..],
            r#"no column for qty; row 2 has "name", "amount""#,
        ),
        (b"", "it is empty"),
        (b"name,qty\n\n", "no rows below its header"),
        (b"name,qty,QTY\na,1,2\n", "several columns for qty"),
        (b"name,qty\nM\xfcller,1\n", "line 2 is not UTF-8"),
        (b"PK\x03\x04 and no more", "no .xlsx file"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        (long.as_bytes(), "more than 100000 rows"),
    ] {
        let error = table(bytes, "name qty").err().unwrap();
        assert!(error.contains(why), "{error}");
    }
}

/// LibreOffice saved this workbook. Its first sheet is a cover, and its second has a title.
#[test]
fn a_workbook_gives_its_values_as_they_were_typed() {
    assert_eq!(
        rows(include_bytes!("orders.xlsx"), "name code amount due paid"),
        [
            "4 Zoë\nO'Neil|007|12,5|2027-03-04|TRUE",
            "6 Bob|00042|1234.50|2027-03-04 14:30|FALSE",
            "7 Cy||15%|09:05|",
            "8! a cell shows the error #DIV/0!",
        ]
    );
}
