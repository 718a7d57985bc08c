//! What a model has to read stays small, and what is left out can be had.

use std::collections::BTreeSet;

use deskhand_testkit::{Desktop, Mcp, Options, Page, wait_for};
use serde_json::{Value, json};

const REPLY_LIMIT: usize = 16_000;

#[test]
fn all_tool_schemas_together_are_under_14_kb() {
    let desktop = Desktop::with(Options {
        screen: None,
        ..Options::default()
    });
    let mut agent = desktop.mcp();
    let tools = agent.tools();
    let size = json!(tools).to_string().len();
    assert!(size < 14_000, "{size} bytes");
    assert!(
        agent.server["instructions"]
            .as_str()
            .unwrap()
            .contains("ref")
    );

    let operations =
        "apps open see find read click type set key menu scroll drag window wait screenshot batch";
    for operation in operations.split(' ') {
        let tool = tools
            .iter()
            .find(|tool| tool["name"] == operation)
            .expect(operation);
        let help = desktop
            .ok(&[operation, "--help"])
            .to_lowercase()
            .replace('-', "_");
        let arguments = tool["inputSchema"]["properties"]
            .as_object()
            .into_iter()
            .flatten();
        for (name, _) in arguments {
            let positional = (operation, name.as_str()) == ("window", "to");
            assert!(
                positional || help.contains(name.trim_end_matches('s')),
                "{operation} lacks {name}"
            );
        }
    }
}

/// Follows each reply's `--under` and `--offset` to the end, and returns all the replies.
fn all_pages(agent: &mut Mcp, tool: &str, mut arguments: Value) -> Vec<String> {
    let mut pages = Vec::new();
    loop {
        let page = send_once(agent, tool, arguments.clone());
        assert!(page.len() < REPLY_LIMIT, "{tool}: {} bytes", page.len());
        let next = page.rsplit_once("--offset ").map(|(_, rest)| {
            let digits: String = rest.chars().take_while(char::is_ascii_digit).collect();
            digits.parse::<u64>().unwrap()
        });
        let note = page
            .rsplit_once("--offset ")
            .and_then(|(before, _)| before.rsplit_once('('));
        if let Some((_, rest)) = note.and_then(|(_, note)| note.split_once("--under ")) {
            arguments["under"] = json!(rest.split(' ').next());
        }
        pages.push(page);
        let Some(next) = next else { return pages };
        assert!(
            Some(next) > arguments["offset"].as_u64(),
            "{tool} goes in circles"
        );
        arguments["offset"] = next.into();
    }
}

#[test]
fn long_replies_are_cut_and_the_rest_can_be_had() {
    let desktop = Desktop::start();
    let title = " and so on".repeat(9);
    let links: String = (0..150)
        .map(|n| format!("<a href=#{n}>Chapter {n:03}{title}</a><br>"))
        .collect();
    let essay = "語".repeat(8000);
    let body = format!("<textarea aria-label=Essay>{essay}</textarea><br>{links}");
    let page = Page::serve("Book", &body);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Chapter 000");
    let mut agent = desktop.mcp();

    for (tool, arguments) in [
        ("see", json!({"all": true, "timeout": 80})),
        ("find", json!({"selector": r#"link ~"Chapter""#})),
    ] {
        let pages = all_pages(&mut agent, tool, arguments).concat();
        let chapters: BTreeSet<_> = pages
            .split("Chapter ")
            .skip(1)
            .map(|rest| &rest[..3])
            .collect();
        assert_eq!(chapters.len(), 150, "{tool}");
    }
    let pages = all_pages(&mut agent, "read", json!({"target": r#"textbox "Essay""#}));
    assert_eq!(pages.concat().matches('語').count(), 8000);

    let look = json!({"op": "see", "all": true});
    for (tool, arguments) in [
        ("see", json!({"all": true, "format": "json"})),
        ("see", json!({"all": true, "format": "uitree"})),
        ("click", json!({"target": "link"})),
        (
            "click",
            json!({"target": format!("{:?}", "x".repeat(30_000))}),
        ),
        ("batch", json!({"steps": [look, look, look]})),
    ] {
        let size = agent.call(tool, arguments).text.len();
        assert!(size < REPLY_LIMIT, "{tool}: {size} bytes");
    }
    // The browser searches the one, and the other is bisected.
    for length in [200, 1600] {
        a_long_list_gives_what_shows_and_counts_the_rest(&desktop, &page, length);
    }
}

fn a_long_list_gives_what_shows_and_counts_the_rest(desktop: &Desktop, page: &Page, length: usize) {
    let items: String = (0..length)
        .map(|n| format!(r#"<li id=item{n} style="height: 100px">Item {n} of {length}"#))
        .collect();
    let pinned = r#"<li><button style="position: fixed; top: 0; right: 0">Pinned</button>"#;
    page.replace(&format!("<ul>{items}{pinned}</ul>"));
    page.eval("item100.scrollIntoView(); scrollBy(0, 5)");
    let whole_rows = page.eval("Math.floor(innerHeight / 100)").as_u64().unwrap() as usize;
    wait_for("the rows that show", || {
        let outline = desktop.deskhand(&["see", "--app", "chromium"]).text();
        let shown: Vec<usize> = (outline.split("\"Item ").skip(1))
            .filter_map(|rest| rest.split_once(&format!(" of {length}"))?.0.parse().ok())
            .collect();
        let expected = |rows: usize| {
            let counted = format!("({} more items", length + 1 - rows);
            outline.contains(&counted)
                && shown
                    .iter()
                    .copied()
                    .take(whole_rows)
                    .eq(100..100 + whole_rows)
        };
        let is_right = (expected(whole_rows + 1) || expected(whole_rows + 2))
            && outline.contains(r#"button "Pinned""#);
        is_right.then_some(()).ok_or(outline)
    });
}

/// Keeps the tip of the day and the release notes from covering the document.
const QUIET_START: &str = r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Save/Document"><prop oor:name="WarnAlienFormat"><value>false</value></prop></item>
</oor:items>"#;

/// On a busy machine a large app can miss a deadline. Only a look, or a step that was not sent, is
/// tried again.
fn send_once(agent: &mut Mcp, tool: &str, arguments: Value) -> String {
    wait_for(tool, || match agent.call(tool, arguments.clone()) {
        reply if reply.is_error && !reply.text.contains("outcome: unknown") => Err(reply.text),
        reply
            if ["see", "find"].contains(&tool) && reply.text.contains("(partial: time ran out") =>
        {
            Err(reply.text)
        }
        reply => Ok(reply.text),
    })
}

#[test]
fn ten_actions_in_a_word_processor_cost_less_than_two_looks() {
    let mut desktop = Desktop::start();
    desktop.set_env("SAL_USE_VCLPLUGIN", "gtk3");
    desktop.write(
        ".config/libreoffice/4/user/registrymodifications.xcu",
        QUIET_START,
    );
    desktop.write("letter.txt", "\n");
    desktop.launch(
        "soffice",
        &["--writer", "--nologo", "letter.txt"],
        "letter.txt",
    );
    let mut agent = desktop.mcp();
    agent.ok("wait", json!({"selector": "document", "timeout": 60}));
    let look = agent.ok("see", json!({}));
    assert!(look.len() < REPLY_LIMIT, "{} bytes", look.len());

    let mut replies = Vec::new();
    for (text, chord) in [
        ("Dear Ada,", "Return"),
        ("Thank you", "ctrl+b"),
        (" so much", "ctrl+b"),
        (" for it.", "Return"),
        ("Grace", "Home"),
    ] {
        replies.push(send_once(&mut agent, "type", json!({"text": text})));
        replies.push(send_once(&mut agent, "key", json!({"chords": [chord]})));
    }
    desktop.press("ctrl+s");
    wait_for("the letter to be saved", || {
        let saved = std::fs::read_to_string(desktop.home().join("letter.txt")).unwrap_or_default();
        let done = saved.contains("Dear Ada,\nThank you so much for it.\nGrace");
        done.then_some(()).ok_or(saved)
    });
    let replies = replies.join("\n");
    assert!(
        replies.len() < 2 * look.len(),
        "a look is {} bytes, against:\n{replies}",
        look.len()
    );
}
