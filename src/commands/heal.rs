//! `deskhand heal`: what became of each element of one tree in another.

use std::{
    fmt,
    path::{Path, PathBuf},
    process::ExitCode,
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_heal::{
    Caution, Element, Finding, MAX_FILE_BYTES, TreeFile, Verdict, heal, heal_locators,
};
use deskhand_os::files;
use deskhand_tree::text::quote_start;
use serde::Serialize;
use serde_json::json;

use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A tree from `see --format json` or `--format uitree`, or a locator repository
    old: PathBuf,
    /// The tree to find its elements in
    new: PathBuf,
    /// balanced, or strict, which heals across no change of wording
    #[arg(long, default_value_t)]
    caution: Caution,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    finding: Finding,
    /// A locator's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip)]
    element: &'a Element,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let (old, new) = (read(&arguments.old)?, read_tree(&arguments.new)?);
    let rows: Vec<Row> = match &old {
        TreeFile::Tree(old) => {
            let matching = heal(old, &new, arguments.caution);
            let rows = matching.findings().zip(old.walk());
            rows.map(|(finding, element)| Row {
                finding,
                key: None,
                element,
            })
            .collect()
        }
        TreeFile::Locators(locators) => {
            let rows = heal_locators(locators, &new, arguments.caution)
                .into_iter()
                .zip(locators);
            rows.map(|(finding, locator)| Row {
                finding,
                key: Some(&locator.key),
                element: &locator.element,
            })
            .collect()
        }
    };
    let verdicts = [
        Verdict::Same,
        Verdict::Healed,
        Verdict::Suggested,
        Verdict::Gone,
    ];
    let counts = verdicts.map(|verdict| {
        (
            verdict,
            rows.iter()
                .filter(|row| row.finding.verdict == verdict)
                .count(),
        )
    });
    let text = fmt::from_fn(|f| {
        for row in rows
            .iter()
            .filter(|row| row.finding.verdict != Verdict::Same)
        {
            describe(f, row, &new)?;
        }
        f.write_str(
            &counts
                .map(|(verdict, count)| format!("{count} {verdict}"))
                .join(", "),
        )
    });
    output.print(text, || {
        let summary: serde_json::Map<_, _> = counts
            .iter()
            .map(|(verdict, count)| (verdict.to_string(), json!(count)))
            .collect();
        json!({ "elements": rows, "summary": summary })
    });
    Ok(ExitCode::SUCCESS)
}

fn describe(f: &mut fmt::Formatter<'_>, row: &Row, new: &Element) -> fmt::Result {
    let finding = &row.finding;
    let place = row
        .key
        .map_or_else(|| format!("{:?}", finding.old), |key| quote_start(key, 80));
    write!(f, "{:<10}{} {place}", finding.verdict, row.element)?;
    if let Some((path, now)) = finding
        .new
        .as_ref()
        .and_then(|path| Some((path, new.at(path)?)))
    {
        write!(f, " -> {now} {path:?}")?;
        finding
            .doubt
            .iter()
            .try_for_each(|doubt| write!(f, ", but {doubt}"))?;
        write!(f, "\n{:10}{}", "", finding.evidence)?;
    }
    writeln!(f)
}

fn read(file: &Path) -> Result<TreeFile> {
    let bytes = files::read(file, MAX_FILE_BYTES).map_err(|error| unreadable(file, error))?;
    TreeFile::parse(&bytes).map_err(|error| unreadable(file, error))
}

pub fn read_tree(file: &Path) -> Result<Element> {
    match read(file)? {
        TreeFile::Tree(tree) => Ok(tree),
        TreeFile::Locators(_) => Err(unreadable(
            file,
            "it is a locator repository, and a whole tree is needed here",
        )),
    }
}

fn unreadable(file: &Path, cause: impl fmt::Display) -> Error {
    Error::new(
        Code::InvalidFile,
        format!("cannot read {}: {cause}", file.display()),
    )
}
