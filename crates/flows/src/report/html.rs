//! The HTML report, which draws each heal old beside new. It has no scripts and loads nothing.

use std::{collections::BTreeSet, fmt};

use deskhand_heal::Verdict;

use super::{Escaped, Match, Report, Status, sketch::sketches};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>deskhand flow report</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 0 } p { margin: .4rem 0 }
th, td { padding: .2rem 1.5rem .2rem 0; text-align: left }
ol { list-style: none; padding: 0 }
li { padding: .5rem 0; border-top: 1px solid #8884 }
li > b { display: inline-block; min-width: 5rem }
.held, .passed, .done, .same { color: #2a8a4a } .healed, .similar { color: #2f80d8 }
.stopped, .failed, .unknown, .gone, .suggested, .different { color: #d9503a }
.skipped, .absent, .waiting, .one_sided, small { color: #888 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 1rem }
figure { display: grid; grid-template: 1fr auto / 88% 1fr; gap: 0 .3rem; margin: .4rem 0 }
figcaption { grid-column: span 2 }
.view, .list { width: 100%; box-sizing: border-box; border: 1px solid #8886; background: #8881 }
.list { padding: .4rem .8rem }
.map { width: 100%; max-height: 6rem }
.map > .shown { fill: #8885 }
rect { fill: none; stroke: #888a; vector-effect: non-scaling-stroke }
rect.target { fill: currentColor; fill-opacity: .15; stroke: currentColor; stroke-width: 2.5 }
rect.gone { fill: none; stroke-dasharray: 5 4 }
text { fill: CanvasText; font-size: 12px; dominant-baseline: central }
text.field { fill: #888; font-style: italic }
.signals span { padding: 0 .5rem; border: 1px solid; border-radius: 1rem; font-size: 13px; display: inline-block }
</style>
<h1>Flow report</h1>"#;

pub fn html(reports: &[Report]) -> String {
    fmt::from_fn(|f| {
        let passed = reports.iter().filter(|report| report.passed).count();
        writeln!(f, "{HEAD}\n<p>{passed} of {} passed.</p>", reports.len())?;
        overview(f, reports)?;
        let mut numbered = reports.iter().enumerate();
        numbered.try_for_each(|(number, report)| section(f, number, report))?;
        writeln!(f, "</html>")
    })
    .to_string()
}

fn overview(f: &mut fmt::Formatter<'_>, reports: &[Report]) -> fmt::Result {
    writeln!(
        f,
        "<table><tr><th>Flow<th>Result<th>Steps<th>Held<th>Healed<th>Seconds"
    )?;
    for (number, report) in reports.iter().enumerate() {
        let result = match report.halt() {
            Some(step) => step.status.to_string(),
            None if report.passed => "passed".into(),
            None => "failed".into(),
        };
        write!(
            f,
            r##"<tr><td><a href="#flow-{number}">{}</a>"##,
            Escaped(&report.name)
        )?;
        let [held, healed] = [Status::Held, Status::Healed].map(|status| report.count(status));
        let (steps, seconds) = (report.steps.len(), report.seconds);
        writeln!(
            f,
            r#"<td class="{result}">{result}<td>{steps}<td>{held}<td>{healed}<td>{seconds:.1}"#
        )?;
    }
    writeln!(f, "</table>")
}

fn section(f: &mut fmt::Formatter<'_>, number: usize, report: &Report) -> fmt::Result {
    writeln!(
        f,
        r#"<h2 id="flow-{number}">{}</h2>"#,
        Escaped(&report.name)
    )?;
    writeln!(f, "<small>{}</small>", Escaped(report.file.display()))?;
    writeln!(f, "<p>{}</p>\n<ol>", Escaped(report.summary()))?;
    for step in &report.steps {
        let (label, status, text) = (step.label(), step.status, Escaped(&step.step));
        writeln!(
            f,
            r#"<li>{label}. <b class="{status}">{status}</b> <code>{text}</code>"#
        )?;
        let error = step.error.as_ref().map(|error| &error.message);
        for note in error.into_iter().chain(step.notes()) {
            writeln!(f, "<p>{}</p>", Escaped(note))?;
        }
        step.matches.iter().try_for_each(|found| pair(f, found))?;
        writeln!(f, "</li>")?;
    }
    writeln!(f, "</ol>")?;
    rows(f, report)
}

fn rows(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let Some(file) = &report.rows_file else {
        return Ok(());
    };
    let names = BTreeSet::from_iter(report.rows.iter().flat_map(|row| row.saved.keys()));
    writeln!(
        f,
        "<h3>Rows</h3>\n<small>{}</small>",
        Escaped(file.display())
    )?;
    write!(f, "<table><tr><th>Row<th>Status<th>Seconds")?;
    (names.iter()).try_for_each(|name| write!(f, "<th>{}", Escaped(name)))?;
    writeln!(f, "<th>Message")?;
    for row in &report.rows {
        let (number, status, seconds) = (row.row, row.status, row.seconds);
        write!(
            f,
            r#"<tr><td>{number}<td class="{status}">{status}<td>{seconds:.1}"#
        )?;
        let saved = names.iter().map(|name| row.saved.get(*name));
        for text in saved.chain([row.message.as_ref()]) {
            write!(f, "<td>{}", Escaped(text.map_or("", String::as_str)))?;
        }
        writeln!(f)?;
    }
    writeln!(f, "</table>")
}

fn pair(f: &mut fmt::Formatter<'_>, found: &Match) -> fmt::Result {
    let [old, new] = sketches(&found.drawing, found.verdict);
    let (was, now) = (
        Escaped(&found.was),
        Escaped(found.now.as_deref().unwrap_or_default()),
    );
    let caption = match found.verdict {
        Verdict::Gone => "Now: gone",
        Verdict::Suggested => "Nearest, and not acted on:",
        Verdict::Same | Verdict::Healed => "Now:",
    };
    writeln!(f, r#"<div class="pair">"#)?;
    writeln!(
        f,
        "<figure><figcaption>Recorded: <code>{was}</code></figcaption>{old}</figure>"
    )?;
    writeln!(
        f,
        "<figure><figcaption>{caption} <code>{now}</code></figcaption>{new}</figure>"
    )?;
    writeln!(f, r#"</div><p class="signals">"#)?;
    for (signal, names) in found.evidence.by_signal() {
        let class = serde_json::json!(signal);
        writeln!(
            f,
            "<span class={class}>{signal}: {}</span>",
            names.join(", ")
        )?;
    }
    writeln!(f, "</p>")
}
