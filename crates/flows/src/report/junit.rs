//! JUnit XML: a suite for each flow, and a case for each step.

use std::fmt;

use super::{Escaped, Report, Status};

pub fn junit(reports: &[Report]) -> String {
    fmt::from_fn(|f| {
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, r#"<testsuites name="deskhand">"#)?;
        reports.iter().try_for_each(|report| suite(f, report))?;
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
        report.count(Status::Skipped),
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
        let (number, title, seconds) = (step.number, Escaped(&step.step), step.seconds);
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
        } else if step.status == Status::Skipped {
            write!(f, "<skipped/>")?;
        }
        if !step.matches.is_empty() {
            write!(f, "<system-out>{}</system-out>", Escaped(step))?;
        }
        writeln!(f, "</testcase>")?;
    }
    writeln!(f, "  </testsuite>")
}
