//! One page, with no scripts or links, that draws each heal: the recorded window beside the live one.

use std::fmt;

use deskhand_tree::{Node, Rect, Role, States, outline::title};

use super::{Escaped, Match, Report};

const MAX_SHAPES: usize = 1500;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>deskhand flow report</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
li { padding: .4rem 0; border-top: 1px solid #8884; overflow-wrap: anywhere }
b { display: inline-block; min-width: 4.5rem }
.held { color: #2a8a4a } .healed { color: #2878d0 } .skipped { color: #888 }
.stopped, .failed, .gone, .suggested { color: #d2452f }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem }
figure { margin: .5rem 0; min-width: 0 }
figure > svg { width: 100%; max-height: 28rem; background: #8881 }
rect { fill: none; stroke: #8888; vector-effect: non-scaling-stroke }
rect.target { fill: currentColor; fill-opacity: .2; stroke: currentColor; stroke-width: 3 }
text { fill: CanvasText; font-size: 12px; dominant-baseline: central }
</style>
<h1>Flow report</h1>"#;

pub fn html(reports: &[Report]) -> String {
    fmt::from_fn(|f| {
        let passed = reports.iter().filter(|report| report.passed).count();
        writeln!(f, "{HEAD}\n<p>{passed} of {} passed.</p>", reports.len())?;
        reports.iter().try_for_each(|report| section(f, report))?;
        writeln!(f, "</html>")
    })
    .to_string()
}

fn section(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    writeln!(
        f,
        "<h2>{}</h2>\n<p>{}</p>\n<ol>",
        Escaped(&report.name),
        Escaped(report.summary())
    )?;
    for step in &report.steps {
        let status = step.status;
        writeln!(
            f,
            r#"<li><b class="{status}">{status}</b> <code>{}</code>"#,
            Escaped(&step.step)
        )?;
        for note in step
            .error
            .iter()
            .map(|error| &error.message)
            .chain(&step.note)
        {
            writeln!(f, "<p>{}</p>", Escaped(note))?;
        }
        step.matches.iter().try_for_each(|found| pair(f, found))?;
        writeln!(f, "</li>")?;
    }
    writeln!(f, "</ol>")
}

fn pair(f: &mut fmt::Formatter<'_>, found: &Match) -> fmt::Result {
    let (drawing, verdict) = (&found.drawing, found.verdict);
    write!(
        f,
        r#"<div class="pair"><figure><figcaption>Recorded: <code>{}</code></figcaption>"#,
        Escaped(&found.was)
    )?;
    draw(f, &drawing.old, Some(&drawing.old_path), "held")?;
    let now = Escaped(found.now.as_deref().unwrap_or_default());
    write!(
        f,
        "</figure><figure><figcaption>Now, {verdict}: <code>{now}</code></figcaption>"
    )?;
    draw(
        f,
        &drawing.new,
        drawing.new_path.as_deref(),
        &verdict.to_string(),
    )?;
    writeln!(f, "</figure></div><p>{}</p>", Escaped(found.evidence))
}

/// The target's window as boxes; or its siblings as a list, where nothing has a place.
fn draw(
    f: &mut fmt::Formatter<'_>,
    tree: &Node,
    path: Option<&[usize]>,
    class: &str,
) -> fmt::Result {
    let target = path.and_then(|path| tree.at(path));
    let is_target = |node: &Node| target.is_some_and(|target| std::ptr::eq(target, node));
    let window = tree
        .children
        .get(path.and_then(<[_]>::first).copied().unwrap_or(0));
    let Some((window, frame)) = window.and_then(|window| Some((window, window.bounds?))) else {
        let parent = path
            .and_then(|path| tree.at(path.split_last()?.1))
            .unwrap_or(tree);
        for node in parent.children.iter().take(MAX_SHAPES) {
            let class = if is_target(node) { class } else { "skipped" };
            write!(f, r#"<div class="{class}">{}</div>"#, Escaped(title(node)))?;
        }
        return Ok(());
    };
    let place = |Rect {
                     x,
                     y,
                     width,
                     height,
                 }| format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
    write!(
        f,
        r#"<svg role="img" viewBox="{} {} {} {}">"#,
        frame.x, frame.y, frame.width, frame.height
    )?;
    let is_drawn = |node: &&Node| {
        !node.is(States::HIDDEN)
            && (node.role.is_control() || node.role.is_window() || !node.name.is_empty())
    };
    for node in window.walk().filter(is_drawn).take(MAX_SHAPES) {
        let Some(bounds) = node.bounds.and_then(|bounds| bounds.intersection(frame)) else {
            continue;
        };
        if node.role != Role::Text {
            write!(f, "<rect {}/>", place(bounds))?;
        }
        // A nested drawing clips its text.
        if node.walk().skip(1).all(|inner| inner.name.is_empty()) {
            let name: String = node.name.chars().take(120).collect();
            write!(
                f,
                r#"<svg {}><text x="3" y="50%">{}</text></svg>"#,
                place(bounds),
                Escaped(name)
            )?;
        }
    }
    if let Some(bounds) = target.and_then(|target| target.bounds) {
        write!(f, r#"<rect class="target {class}" {}/>"#, place(bounds))?;
    }
    write!(f, "</svg>")
}
