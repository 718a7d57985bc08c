//! What the screen hides stays hidden, and so do card numbers and codes.

use deskhand_testkit::{Desktop, Mcp, Page, Process, assert_holds, find_ref, wait_until};
use serde_json::json;

use crate::assert_error;

pub fn vault(desktop: &Desktop, gtk: &str) -> Process {
    desktop.write("vault.py", include_str!("vault.py"));
    desktop.launch("/usr/bin/python3", &["vault.py", gtk], "Vault")
}

/// Looks in every way that there is.
fn pry(agent: &mut Mcp, field: &str) {
    agent.ok("see", json!({"all": true}));
    for format in ["outline", "json", "uitree"] {
        agent.ok("see", json!({"under": field, "format": format}));
    }
    agent.ok("find", json!({"selector": "textbox"}));
    assert_error(&agent.call("read", json!({"target": field})), "denied");
}

#[test]
fn a_masked_entry_stays_masked_when_it_is_uncovered_hidden_or_met_by_a_new_service() {
    for gtk in ["3.0", "4.0"] {
        let desktop = Desktop::start();
        let app = vault(&desktop, gtk);
        let field = find_ref(&desktop.see_until("vault", "Eye"), r#""Mine""#);
        let mut agent = desktop.mcp();
        pry(&mut agent, &field);
        agent.ok("screenshot", json!({}));

        agent.ok("click", json!({"target": r#"checkbox "Eye""#}));
        desktop.see_until("vault", "password filled uncovered");
        pry(&mut agent, &field);
        assert_error(&agent.call("screenshot", json!({})), "denied");
        agent.ok("click", json!({"target": field}));
        let copy = json!({"chords": ["ctrl+a", "ctrl+c"]});
        assert_error(&agent.call("key", copy), "denied");

        let show_or_hide = || desktop.run("kill", &["-USR1", &app.pid().to_string()]);
        show_or_hide();
        wait_until("the window to go", || {
            !agent.ok("apps", json!({})).contains("Vault")
        });
        show_or_hide();
        desktop.focus("Vault");
        desktop.see_until("vault", "Eye");
        pry(&mut agent, &field);

        desktop.end_service();
        desktop.see_until("vault", "password filled uncovered");
        pry(&mut agent, r#"textbox "Mine""#);

        // An empty GTK 4 entry does not say that it is masked.
        agent.ok(
            "set",
            json!({"target": r#"textbox "Empty""#, "value": "new-Xylophone"}),
        );
        desktop.wait_for_file("Empty", "new-Xylophone");
        agent.ok("flow", json!({"action": "save", "name": "fill", "last": 1}));
        assert!(
            !agent.transcript.contains("Xylophone"),
            "{}",
            agent.transcript
        );
        assert_eq!(desktop.files_with("new-Xylophone"), ["home/Empty"]);
    }
}

const CHECKOUT: &str = r#"
<p><label>User <input id=user></label> <label>Key <input id=key type=password></label>
<p><label>Token <input id=token type=password value=one-Xylophone></label>
<button onclick="token.type = 'text'">Peek</button>
<p><input aria-label=Phrase id=phrase type=password value=two-Xylophone>
<button onclick="phrase.outerHTML = `<input aria-label=Phrase value=${phrase.value}>`">Swap</button>
<p><label>Memo <input id=memo style="-webkit-text-security: disc"></label>
<table><tr><td><label>Long number <input id=card></label><td><label>CVC <input id=cvc></label></table>
<p>Last paid with 5555 5555 5555 4444.
<h3>Enter the verification code</h3><input id=digit size=1><input size=1>
<p><textarea id=note aria-label=Note>Card 3782 822463 10005, teh old one</textarea>"#;

#[test]
fn a_pages_passwords_cards_and_codes_are_filled_and_are_in_no_reply_or_flow() {
    let desktop = Desktop::start();
    let page = Page::serve("Checkout", CHECKOUT);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Note");
    let mut agent = desktop.mcp();
    for button in ["Peek", "Swap"] {
        agent.ok("click", json!({"target": format!("button {button:?}")}));
    }
    page.wait_for_eval("document.querySelectorAll('[type=password]').length", 1);
    for (id, value) in [
        ("memo", "three-Xylophone"),
        ("card", "4242 4242 4242 4242"),
        ("cvc", "7391"),
        ("digit", "Q"),
    ] {
        agent.ok("set", json!({"target": format!("#{id}"), "value": value}));
        page.wait_for_eval(&format!("{id}.value"), value);
    }
    agent.ok(
        "type",
        json!({"into": "#user", "text": "ada\tfour-Xylophone"}),
    );
    page.wait_for_eval("[user.value, key.value]", json!(["ada", "four-Xylophone"]));

    // What is masked in a longer text stays in it when the rest is edited.
    let masked = "Card •••••••••••••••••, teh old one";
    assert_holds(&agent.ok("read", json!({"target": "#note"})), &[masked]);
    agent.ok(
        "set",
        json!({"target": "#note", "value": masked.replace("teh", "the")}),
    );
    page.wait_for_eval("note.value", "Card 3782 822463 10005, the old one");

    pry(&mut agent, "#card");
    agent.ok("read", json!({"target": "document"}));
    assert_error(&agent.call("screenshot", json!({})), "denied");
    agent.ok("flow", json!({"action": "save", "name": "pay"}));
    let flows = desktop.run("sh", &["-c", "cat .config/deskhand/flows/*"]);
    assert_holds(&flows, &["password5", r"ada\t"]);
    for secret in [
        "Xylophone",
        "4242 4242",
        "5555 5555",
        "822463",
        "\"7391",
        "\"Q\\",
        "\"Q\"",
    ] {
        assert!(
            !agent.transcript.contains(secret),
            "{secret} in {}",
            agent.transcript
        );
        assert!(!flows.contains(secret), "{secret} in {flows}");
    }

    desktop.ok(&["key", "ctrl+l"]);
    desktop.ok(&["type", "chrome://password-manager/settings\n"]);
    desktop.see_until("chromium", "Import passwords");
    for tool in ["see", "screenshot"] {
        let reply = agent.call(tool, json!({"app": "chromium"}));
        assert_error(&reply, "denied");
    }
}

#[test]
fn a_secret_that_a_page_uncovers_as_text_is_masked() {
    let desktop = Desktop::start();
    let body = r#"
<p><input aria-label=Key id=key type=password value=one-Xylophone> <span id=echo></span>
<button onclick="echo.textContent = key.value">Peek</button>
<p style="margin: 5em 0">Token: <code id=token>••••••••</code>
<button onclick="token.textContent = 'two-Xylophone'">Eye</button>
<p><input size=4 value=5105><input size=4 value=1051><input size=4 value=0510><input size=4 value=5100>"#;
    let page = Page::serve("Account", body);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Eye");
    let mut agent = desktop.mcp();
    for button in ["Peek", "Eye"] {
        agent.ok("click", json!({"target": format!("button {button:?}")}));
    }
    page.wait_for_eval("document.body.innerText.split('Xylophone').length", 3);
    agent.ok("see", json!({"all": true}));
    agent.ok("read", json!({"target": "document"}));
    assert_error(&agent.call("screenshot", json!({})), "denied");
    for secret in ["Xylophone", "\"5105\\", "\"5105\""] {
        let transcript = &agent.transcript;
        assert!(!transcript.contains(secret), "{secret} in {transcript}");
    }
}

#[test]
fn a_password_goes_into_its_field_while_the_address_bar_has_the_keyboard() {
    let desktop = Desktop::start();
    let page = Page::serve(
        "Login",
        "<input aria-label=Key id=key type=password autofocus>",
    );
    desktop.chromium(&page);
    let _inbox = desktop.inbox();
    let address = format!("{}\" focused", &page.url()[7..].trim_end_matches('/'));
    for (front, password) in [("Login", "one-Xylophone"), ("Inbox", "two-Xylophone")] {
        desktop.focus("Login");
        desktop.see_until("chromium", "focused password");
        desktop.press("ctrl+l");
        desktop.see_until("chromium", &address);
        desktop.focus(front);
        desktop.ok(&["set", r#"textbox "Key""#, password, "--app", "chromium"]);
        page.wait_for_eval("key.value", password);
    }
}
