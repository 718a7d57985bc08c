//! Forms that say little: one that only reloads, and one that empties itself before its server answers.

use deskhand_testkit::{Desktop, Page, assert_holds};

use crate::{each, refused};

/// It loads anew after each item, with the item at the end of a long list, or else with a complaint.
const LIST: &str = r#"<h1>Stock</h1><p id=complaint></p>
<form id=f><label>Item <input name=what></label>
<label>Bin <select name=bin><option value="">---<option>Top<option>Low</select></label><button>Add</button></form>
<table id=list><tr><th>Item<th>Bin</table>
<script>
const items = JSON.parse(sessionStorage.items ?? "[]");
for (const item of [...Array(Number(sessionStorage.more ?? 0)).keys(), ...items])
  list.insertRow().innerHTML = `<td>${item}<td>-`;
complaint.textContent = sessionStorage.complaint ?? "";
f.what.value = sessionStorage.complaint ? sessionStorage.last : "";
f.onsubmit = event => {
  event.preventDefault();
  const item = sessionStorage.last = f.what.value;
  sessionStorage.complaint = item.startsWith("Locked") ? "Artikel ist gesperrt." : "";
  if (item == "Long") sessionStorage.more = 80;
  if (!sessionStorage.complaint) {
    report({ item: `${item}|${f.bin.value}` });
    sessionStorage.items = JSON.stringify([...items, item]);
  }
  location.assign(`/${Date.now()}`);
};
</script>"#;

/// Records these steps as the flow `add`.
fn record(desktop: &Desktop, parameters: &[&str], steps: &[&[&str]]) {
    desktop.see_until("chromium", "Add");
    desktop.ok(&[&["flow", "record", "add"], parameters].concat());
    for step in steps {
        desktop.ok(&[step, &["--app", "chromium"][..]].concat());
    }
    desktop.ok(&["flow", "save"]);
}

const ITEM: &[&str] = &["set", r#"textbox "Item""#, "Bolt"];
const ADD: &[&str] = &["click", r#"button "Add""#];

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_form_that_only_reloads_must_show_that_it_took_the_row() {
    let desktop = Desktop::start();
    let page = Page::serve("Stock", LIST);
    desktop.chromium(&page);
    let bin = &["set", r#"combobox "Bin""#, "Top"];
    record(
        &desktop,
        &["--set=item=Bolt", "--set=bin=Top"],
        &[ITEM, bin, ADD],
    );
    desktop.write(
        "rows.csv",
        "item,bin\nNut,\nLocked 1,Low\nLocked 2,Low\nPin,Low\n",
    );
    let resume = each("add", &["--resume", "--timeout", "8"]);
    assert_holds(
        &refused(&desktop, &resume),
        &["row 3 is unknown", "Artikel ist gesperrt."],
    );
    // The complaint is no news the second time.
    assert_holds(
        &refused(&desktop, &resume),
        &["row 4 is unknown", "still holds the row"],
    );
    assert_holds(&refused(&desktop, &resume), &["2 done, 2 unknown"]);

    let steps = r#"{ op = "set", target = 'textbox "Item"', value = "${item}" },
        { op = "click", target = 'button "Add"', expect = 'cell "${item}"' }"#;
    let flow = format!("version = 1\napp = 'chromium'\nparameters.item = ''\nstep = [{steps}]");
    desktop.write("listed.flow.toml", flow);
    desktop.write("rows.csv", "item\nLong\nWasher\n");
    desktop.ok(&each("./listed", &[]));
    assert_eq!(
        page.history("item"),
        ["Bolt|Top", "Nut|", "Pin|Low", "Long|", "Washer|"]
    );
}

/// The old message stays until the answer comes, which for "Slow" is a refusal after three seconds.
const HASTY: &str = r#"<form id=f><label>Item <input name=what></label><button>Add</button></form>
<p role=status id=said></p>
<script>
let count = 0;
f.onsubmit = event => {
  event.preventDefault();
  const item = f.what.value;
  f.reset();
  if (item == "Slow") return setTimeout(() => said.textContent = "Order refused", 3000);
  report({ item });
  said.textContent = `Order ${++count} saved`;
};
</script>"#;

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_message_of_the_row_before_does_not_count_for_a_slow_one() {
    let desktop = Desktop::start();
    let page = Page::serve("Orders", HASTY);
    desktop.chromium(&page);
    record(&desktop, &["--set=item=Bolt"], &[ITEM, ADD]);
    desktop.write("rows.csv", "item\nNut\nSlow\nPin\n");
    let text = refused(&desktop, &each("add", &["--timeout", "8"]));
    assert_holds(&text, &["row 3 is unknown", "Order refused"]);
    assert_eq!(page.history("item"), ["Bolt", "Nut"]);
}

const LOGIN: &str = r#"<form id=f><label>Password <input type=password name=pw></label><button>Add</button></form>
<script>
if (location.pathname == "/in") f.outerHTML = "<h1>Stock</h1><a href=/>Leave</a>";
else f.onsubmit = event => {
  event.preventDefault();
  location.assign(f.pw.value == "open sesame" ? "/in" : `/${Date.now()}`);
};
</script>"#;

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_recorded_log_in_fails_if_its_form_comes_back() {
    let desktop = Desktop::start();
    let page = Page::serve("Log in", LOGIN);
    desktop.chromium(&page);
    let password = &["set", r#"textbox "Password""#, "open sesame"];
    record(&desktop, &[], &[password, ADD]);
    for (password, code) in [("open sesame", 0), ("wrong one", 1)] {
        desktop.ok(&["click", r#"link "Leave""#, "--app", "chromium"]);
        desktop.see_until("chromium", "Password");
        let set = format!("--set=password={password}");
        let run = desktop.deskhand(&["flow", "run", "add", "--timeout", "8", &set]);
        assert_eq!(run.code, Some(code), "{run}");
        assert_eq!(run.text().contains("is still there"), code == 1, "{run}");
    }
}
