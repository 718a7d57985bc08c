//! What is wrong with a flow or its rows is named before anything is sent. There is no screen to send to.

use deskhand_testkit::{Desktop, Options, assert_holds};

use crate::{contents, each, refused};

const FLOW: &str = r#"version = 1
parameters = { name = "Ada", vip = "true", pin = { secret = true } }

[[step]]
op = "set"
target = 'textbox for "${name}"'
value = "${pin}"

[[step]]
op = "set"
target = 'checkbox "VIP"'
value = "${vip}"

[[step]]
op = "click"
target = 'button "Save"'
"#;

fn desktop() -> Desktop {
    let desktop = Desktop::with(Options {
        screen: None,
        ..Options::default()
    });
    desktop.write("f.flow.toml", FLOW);
    desktop
}

#[test]
fn check_names_the_line_of_a_fault() {
    let desktop = desktop();
    let text = desktop.ok(&["flow", "check", "./f"]);
    assert_holds(
        &text,
        &["line 14, step 3: no message tells", "is valid: 3 steps"],
    );
    for (from, to, why) in [
        (
            "${vip}",
            "${vipp}",
            r#"line 9, step 2: "vipp" is not under [parameters]"#,
        ),
        ("checkbox \"", "chequebox \"", "line 9, step 2"),
        ("value = \"${vip}\"", "", "line 9, step 2: set takes either"),
        (
            "op = \"click\"\ntarget",
            "op = \"flow\"\nflow = \"bad\"\n#",
            "a cycle: bad > bad",
        ),
    ] {
        desktop.write("bad.flow.toml", FLOW.replace(from, to));
        assert_holds(&refused(&desktop, &["flow", "check", "./bad"]), &[why]);
        assert_holds(
            &refused(&desktop, &["flow", "check", "."]),
            &[why, "1 of 2 flows"],
        );
    }
}

#[test]
fn bad_rows_are_named_and_secret_columns_stay_secret() {
    let desktop = desktop();
    desktop.write("rows.csv", "Name,VIP?,PIN,Notes\nAda,yes,s3cret,\n");
    let checked = desktop.ok(&["flow", "check", "./f", "--each", "rows.csv"]);
    assert_holds(
        &checked,
        &[r#"row 2: name="Ada" vip="yes""#, r#"not entered: "Notes""#],
    );
    let ran = refused(&desktop, &each("./f", &["--out", "out.csv"]));
    assert_holds(
        &contents(&desktop, "out.csv"),
        &[r#""Ada","yes","","","2","stopped""#],
    );
    assert!(!(checked + &ran).contains("s3cret"));
    assert_eq!(desktop.files_with("s3cret").len(), 1);

    for (rows, more, parts) in [
        // The default of `name` is no stand-in for its column.
        (
            "Nme,vip,pin\nAda,1,2\n",
            &[][..],
            &["no column for name", r#""Nme""#][..],
        ),
        ("Ada,1,s3cret\n", &[], &["no row is a header"]),
        (
            "name,vip,pin\nAda,1,2\nBob,maybe,2\n,1,2\nCy,1,2,5\n",
            &[],
            &[
                "row 3:",
                r#"not "maybe""#,
                "row 4:",
                "names no element",
                "row 5: it has 4 values",
            ],
        ),
        (
            "name,vip,pin\nAda,1,2\n",
            &["--out", "./rows.csv"],
            &["choose another"],
        ),
    ] {
        desktop.write("rows.csv", rows);
        let text = refused(&desktop, &each("./f", &[more, &["--restart"]].concat()));
        assert_holds(&text, parts);
        assert_eq!(contents(&desktop, "rows.csv"), rows);
    }
}
