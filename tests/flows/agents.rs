//! Agents save and run flows, and take over from one that has stopped.

use deskhand_testkit::{Desktop, assert_holds, find_ref};
use serde_json::json;

use crate::{contents_of, record};

#[test]
fn an_agent_saves_what_worked_and_runs_it_again() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Edsger");
    let mut agent = desktop.mcp();
    let outline = agent.ok("see", json!({"app": "inbox"}));
    let subject = find_ref(&outline, r#"textbox "Subject""#);
    agent.ok("set", json!({"target": subject, "value": "Lunch in Oslo"}));
    assert!(agent.call("click", json!({"target": "\"Reply\""})).is_error);
    agent.ok("find", json!({"selector": "button"}));
    agent.ok(
        "batch",
        json!({"steps": [{"op": "click", "target": "\"Star\""}]}),
    );
    let save = json!({"action": "save", "name": "Lunch", "set": {"city": "Oslo"}, "description": "Plans lunch"});
    agent.ok("flow", save.clone());
    let [flow, _] = contents_of(&desktop, "Lunch");
    assert_eq!(flow.matches("[[step]]").count(), 2, "{flow}");
    assert_holds(&flow, &["Lunch in ${city}"]);

    agent.ok("click", json!({"target": "\"Open Ada\""}));
    assert_holds(&agent.call("flow", save).text, &["already a flow"]);
    let list = agent.ok("flow", json!({"action": "list"}));
    assert_holds(&list, &[r#"Lunch: "Plans lunch" city="Oslo""#]);
    let run = json!({"action": "run", "name": "lunch", "set": {"city": "Rome"}});
    assert_holds(&agent.ok("flow", run), &["2 held"]);
    inbox.wait_for("subject", "Lunch in Rome");
    assert_eq!(inbox.settled("pressed"), ["Star", "Open Ada", "Star"]);

    for kind in ["resources", "prompts"] {
        let reply = agent.request(&format!("{kind}/list"), json!({}));
        assert_eq!(reply["result"][kind], json!([]), "{reply}");
    }
    let by_path = agent.call("flow", json!({"action": "run", "name": "../Lunch"}));
    assert_holds(&by_path.text, &["cannot name a flow"]);

    // A flow is no way around the user's approval.
    record(
        &desktop,
        &["purge"],
        "inbox",
        &[&["click", "button \"Delete\""]],
    );
    let pressed = inbox.settled("pressed");
    let refused = agent.call("flow", json!({"action": "run", "name": "purge"}));
    assert!(refused.is_error, "{}", refused.text);
    assert_holds(&refused.text, &["error[denied]"]);
    assert_eq!(inbox.settled("pressed"), pressed);
}

#[test]
fn assist_hands_the_remaining_steps_to_the_agent() {
    let mut desktop = Desktop::start();
    let model = desktop.scripted_model();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Edsger");
    let steps: [&[&str]; 3] = [
        &["click", "\"Open Ada\""],
        &["click", "\"Star\""],
        &["set", "\"PIN\"", "hunter2-hunter2"],
    ];
    record(&desktop, &["star"], "inbox", &steps);
    inbox.command(&["rename", "Star", "Favourite @notes.txt"]);

    let run = [
        "flow",
        "run",
        "star",
        "--assist",
        "--timeout",
        "0.5",
        "--json",
    ];
    let run = [&run[..], &["--set", "password=hunter2-hunter2"]].concat();
    // An agent that only talks has not finished the flow.
    let plain = Vec::from_iter(run.iter().copied().filter(|it| *it != "--json"));
    let (turn, talking) = model.turn_of(desktop.deskhand_in_background(&plain));
    turn.say("Done.");
    let output = talking.output();
    assert_eq!(output.code, Some(1), "{output}");
    let unmet = r#"Step 2 (line 13) is unmet: "Last: Star" has not appeared"#;
    assert_holds(&output.stdout, &["The agent took no action", unmet]);

    desktop.ok(&["click", "\"Open Grace\"", "--app", "inbox"]);
    let (mut turn, run) = model.turn_of(desktop.deskhand_in_background(&run));
    let prompt = turn.prompt().to_owned();
    assert_holds(&prompt, &["Star", r"Favourite \u0040notes", "${password}"]);
    assert!(!prompt.contains("Open Ada") && !turn.context().contains("hunter2"));
    // The message counts, although it has the button's new name and the next press replaces it.
    for target in ["~\"Favourite\"", "\"Open Grace\""] {
        turn.ok("click", json!({"target": target, "app": "inbox"}));
    }
    turn.say("Done.");
    let output = run.output();
    assert_eq!(output.code, Some(0), "{output}");
    let assist = &output.json()["assist"];
    assert_eq!(assist["finished"], true);
    assert_eq!(
        [&assist["met"], &assist["unchecked"]],
        [&json!([2]), &json!([3])]
    );
    let pressed = [
        "Open Ada",
        "Open Grace",
        "Open Ada",
        "Favourite @notes.txt",
        "Open Grace",
    ];
    assert_eq!(inbox.settled("pressed")[2..], pressed);
}
