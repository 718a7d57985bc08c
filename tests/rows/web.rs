//! Rows go into a web form, through a recorded flow and through one that was written by hand.

use deskhand_testkit::{Desktop, Page, assert_holds};

use crate::{
    contents, each, refused,
    shop::{self, HEADER, orders},
};

#[test]
fn rows_stop_at_a_fault_and_go_on_after_it() {
    let desktop = Desktop::start();
    let page = shop::record(&desktop);
    let flow = ".config/deskhand/flows/order.flow.toml";
    let read = "\n[[step]]\nop = 'read'\ntarget = 'textbox \"Last order\"'\nsave_as = 'number'\n";
    desktop.write(flow, contents(&desktop, flow) + read);
    let rows = |third: &str, fourth: &str| {
        let first = "\"Müller; \"\"J\"\"\";=a@x.example;007;france;x\r\n;;;;\r\n";
        let text = format!(
            "\u{feff}Orders\r\n{HEADER}{first}{third};c@x.example;12,5;Spain;\r\nDi;{fourth};1;Germany;FALSE\r\n"
        );
        desktop.write("rows.csv", text);
    };

    // The field cuts the name short, so that row is never submitted.
    rows(&"C".repeat(31), "bad");
    let text = refused(&desktop, &each("order", &[]));
    assert_holds(
        &text,
        &["row 5 is stopped", "does not hold the value", "1 done"],
    );
    let again = refused(&desktop, &each("order", &[]));
    assert_holds(&again, &["1 of these 3 rows", "--resume", "--restart"]);

    rows("Cy", "bad");
    let reports = [
        "--out", "out.csv", "--junit", "out.xml", "--html", "out.html",
    ];
    let resume =
        |more: &[&'static str]| each("order", &[&["--resume"], &reports[..], more].concat());
    let text = refused(&desktop, &resume(&["--timeout", "5"]));
    assert_holds(
        &text,
        &["row 6 is unknown", "address is invalid", "--retry 6"],
    );
    assert_holds(
        &contents(&desktop, "out.xml"),
        &[r#"tests="3" failures="1""#, r#"value="=A-2""#],
    );
    desktop.run("xmllint", &["--noout", "out.xml"]);
    assert_holds(&refused(&desktop, &resume(&[])), &["row 6 is unknown"]);

    let from_results = refused(
        &desktop,
        &["flow", "run", "order", "--each", "out.csv", "--resume"],
    );
    assert_holds(&from_results, &["rows.csv has entered rows 2, 3, 4"]);

    rows("Cy", "di@x.example");
    let report = desktop.json(&resume(&["--retry", "6"]));
    assert_eq!(report["rows"][2]["saved"]["number"], "=A-4", "{report:#}");
    assert_eq!(
        orders(&page)[1..],
        [
            "Müller; \"J\"|=a@x.example|007|France|true",
            "Cy|c@x.example|12,5|Spain|false",
            "Di|di@x.example|1|Germany|false",
        ]
    );
    assert_eq!(
        Vec::from_iter(contents(&desktop, "out.csv").split_terminator("\r\n")),
        [
            "\u{feff}\"Name\";\"EMAIL\";\"qty\";\"Country\";\"VIP\";\"row\";\"status\";\"number\";\"message\"",
            r#""Müller; ""J""";"'=a@x.example";"007";"france";"x";"3";"done";"'=A-2";"""#,
            r#""Cy";"c@x.example";"12,5";"Spain";"";"5";"done";"'=A-3";"""#,
            r#""Di";"di@x.example";"1";"Germany";"FALSE";"6";"done";"'=A-4";"""#,
        ]
    );
    assert_holds(
        &contents(&desktop, "out.html"),
        &[r#"<td>6<td class="done">"#, "<td>=A-4"],
    );
}

/// The form comes after a log-in. A banner comes in the middle of the second row, and a question a
/// while after the third is sent.
const GATED: &str = r#"
<form id=login><label>Password <input type=password name=pw></label><button>Log in</button></form>
<form id=f hidden>
<label>Name <input name=who></label><label>Email <input name=email></label><button>Add</button>
</form>
<p role=status id=said></p>
<dialog id=banner aria-label=Cookies><button onclick="banner.close(); report({ accepted: true })">Accept all</button></dialog>
<dialog id=question aria-label=Duplicate><button onclick="question.close(); take()">Add anyway</button></dialog>
<script>
login.onsubmit = event => {
  event.preventDefault();
  report({ password: login.pw.value });
  [login.hidden, f.hidden] = [true, false];
};
const take = () => {
  report({ order: `${f.who.value}|${f.email.value}` });
  said.textContent = `${f.who.value} was added`;
  f.reset();
};
f.email.oninput = () => said.textContent = "";
f.email.onchange = () => f.who.value == "Bob" && banner.showModal();
f.onsubmit = event => {
  event.preventDefault();
  if (f.email.value == "bad") said.textContent = "Sorry, that address is invalid";
  else if (f.who.value == "Cy") setTimeout(() => question.showModal(), 1500);
  else take();
};
</script>"#;

const LOGIN: &str = r#"version = 1
parameters.secret = { secret = true }
step = [
  { op = "set", target = 'textbox "Password"', value = "${secret}" },
  { op = "click", target = 'button "Log in"', expect = 'button "Add"' },
]"#;

const ADD: &str = r#"version = 1
app = "chromium"
parameters = { name = "", email = "", password = { secret = true } }
step = [
  { op = "click", target = 'button "Accept all"', optional = true },
  { op = "flow", flow = "login", set.secret = "${password}", optional = true },
  { op = "set", target = 'textbox "Name"', value = "${name}" },
  { op = "set", target = 'textbox "Email"', value = "${email}" },
  { op = "click", target = 'button "Add"' },
  { op = "click", target = 'button "Add anyway"', optional = true },
  { op = "wait", selector = '"${name} was added"', timeout = 60 },
]"#;

#[test]
fn a_written_flow_logs_in_once_and_answers_what_comes_late() {
    let desktop = Desktop::start();
    let page = Page::serve("People", GATED);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Log in");
    desktop.write("jobs/login.flow.toml", LOGIN);
    desktop.write("jobs/add.flow.toml", ADD);
    desktop.write("password", "open sesame\n");
    desktop.write("rows.csv", "name,email\nAda,a\nBob,b\nCy,c\nDi,bad\nEd,e\n");
    let add = |more: &[&'static str]| {
        each(
            "jobs/add",
            &[&["--set-from", "password=password"], more].concat(),
        )
    };

    // The button expects nothing, and the row still does not pass for entered.
    let text = refused(&desktop, &add(&["--timeout", "5"]));
    assert_holds(
        &text,
        &["row 5 is unknown", "that address is invalid", "1 waiting"],
    );
    desktop.ok(&add(&["--resume", "--skip", "5"]));
    assert_eq!(orders(&page), ["Ada|a", "Bob|b", "Cy|c", "Ed|e"]);
    assert_eq!(page.history("password"), ["open sesame"]);
    assert_eq!(page.history("accepted"), [true]);
    assert_eq!(desktop.files_with("open sesame").len(), 1);
}
