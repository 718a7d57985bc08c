//! JUnit XML: a suite for each flow, and a case for each step, or for each row where there are rows.

use std::fmt;

use super::{Escaped, Report, RowStatus, Status};

pub fn junit(reports: &[Report]) -> String {
    fmt::from_fn(|f| {
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, r#"<testsuites name="deskhand">"#)?;
        reports
            .iter()
            .try_for_each(|report| match report.rows_file {
                Some(_) => rows_suite(f, report),
                None => suite(f, report),
            })?;
        writeln!(f, "</testsuites>")
    })
    .to_string()
}

fn suite(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let (name, file) = (Escaped(&report.name), Escaped(report.file.display()));
    let unstarted = report.error.as_ref().filter(|_| report.steps.is_empty());
    writeln!(
        f,
        r#"  <testsuite name="{name}" file="{file}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3}">"#,
        report.steps.len().max(1),
        usize::from(report.halt().is_some()),
        usize::from(unstarted.is_some()),
        report.count(Status::Skipped) + report.count(Status::Absent),
        report.seconds,
    )?;
    if let Some(error) = unstarted {
        let (code, message) = (error.code, Escaped(&error.message));
        writeln!(
            f,
            r#"    <testcase classname="{name}" name="start"><error type="{code}" message="{message}"/></testcase>"#
        )?;
    }
    for step in &report.steps {
        let (number, title, seconds) = (step.label(), Escaped(&step.step), step.seconds);
        write!(
            f,
            r#"    <testcase classname="{name}" name="{number}. {title}" time="{seconds:.3}">"#
        )?;
        if let Some(error) = &step.error {
            write!(
                f,
                r#"<failure type="{}" message="{}"/>"#,
                error.code,
                Escaped(&error.message)
            )?;
        } else if !step.status.was_run() {
            write!(f, "<skipped/>")?;
        }
        if !step.matches.is_empty() || step.saved.is_some() {
            write!(f, "<system-out>{}</system-out>", Escaped(step))?;
        }
        writeln!(f, "</testcase>")?;
    }
    writeln!(f, "  </testsuite>")
}

fn rows_suite(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    use RowStatus::*;
    let (name, file) = (Escaped(&report.name), Escaped(report.file.display()));
    let count = |statuses: [RowStatus; 2]| {
        statuses
            .map(|it| report.rows_with(it).count())
            .iter()
            .sum::<usize>()
    };
    writeln!(
        f,
        r#"  <testsuite name="{name}" file="{file}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}">"#,
        report.rows.len(),
        count([Unknown, Stopped]),
        count([Skipped, Waiting]),
        report.seconds,
    )?;
    for row in &report.rows {
        let (number, status, seconds) = (row.row, row.status, row.seconds);
        let message = Escaped(row.message.as_deref().unwrap_or_default());
        write!(
            f,
            r#"    <testcase classname="{name}" name="row {number}" time="{seconds:.3}">"#
        )?;
        if !row.saved.is_empty() {
            write!(f, "<properties>")?;
            for (name, value) in &row.saved {
                write!(
                    f,
                    r#"<property name="{}" value="{}"/>"#,
                    Escaped(name),
                    Escaped(value)
                )?;
            }
            write!(f, "</properties>")?;
        }
        match status {
            Done => {}
            Unknown | Stopped => write!(f, r#"<failure type="{status}" message="{message}"/>"#)?,
            Skipped | Waiting => write!(f, r#"<skipped message="{status}"/>"#)?,
        }
        writeln!(f, "</testcase>")?;
    }
    writeln!(f, "  </testsuite>")
}
