use std::fs;

use tempfile::TempDir;

use super::*;

/// Writes flows by their names, and loads the first. `|` stands for `[[step]]`, and `;` for a line break.
pub(crate) fn load(flows: &[(&str, &str)]) -> (TempDir, Result<Plan>) {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(format!("{name}.flow.toml"));
    for (name, text) in flows {
        let text = text.replace('|', "\n[[step]]\n").replace(';', "\n");
        fs::create_dir_all(file(name).parent().unwrap()).unwrap();
        fs::write(file(name), format!("version = 1\n{text}")).unwrap();
    }
    let plan = Plan::load(&file(flows[0].0));
    (folder, plan)
}

fn given(name: &str, value: &str) -> Variables {
    Variables::default().with_saved(&Values::from([(name.into(), value.into())]))
}

const CLICK: &str = "|op='click';target='button'";

#[test]
fn a_called_flow_has_only_the_values_that_it_is_given() {
    let main = "app='Shop';parameters.who=''|op='flow';flow='lib/login';set.user='Dr ${who}'\
                |op='type';text='${token}'";
    let login = "parameters={user='', who='nobody'}|op='type';text='${user} ${who}'\
                 |op='read';target='status';save_as='token'";
    let (_folder, plan) = load(&[("main", main), ("lib/login", login)]);
    let plan = plan.unwrap();
    assert_eq!(
        [0, 1, 2].map(|at| plan.numbers(at)),
        [vec![1, 1], vec![1, 2], vec![2]]
    );
    let inner = plan.parameters(0, &given("who", "${who}"), &Values::new());
    assert_eq!(
        Vec::from_iter(inner.values.values()),
        ["Dr ${who}", "nobody"]
    );
    assert_eq!(Vec::from_iter(&inner.data), ["user"]);
    assert_eq!(plan.app(0, None).unwrap(), "Shop");
    assert_eq!(plan.app(0, Some(&"Other".into())).unwrap(), "Other");
}

#[test]
fn flows_that_do_not_fit_together_are_refused_with_the_line() {
    let (call, read) = (
        "|op='flow';flow='b'",
        "|op='read';target='status';save_as='x'",
    );
    let secret = format!("parameters.pw={{secret=true}}{CLICK}");
    for (a, b, why) in [
        (
            call,
            "|op='flow';flow='a'",
            "b.flow.toml, line 3, step 1: the flows run each other in a cycle: a > b > a",
        ),
        ("|op='flow';flow='./a.flow.toml'", CLICK, "a cycle: a > a"),
        (
            "|op='flow';flow='./c'",
            CLICK,
            "line 3, step 1: there is no flow at",
        ),
        (
            "|op='flow';flow='b';set.x='1'",
            CLICK,
            "b has no parameter \"x\"",
        ),
        (call, &secret, "b needs a value for pw"),
        (
            "parameters.p=''|op='flow';flow='b';set.pw='${p}'",
            &secret,
            "p = { secret = true }",
        ),
        (
            &format!("|op='type';text='${{x}}'{read}"),
            CLICK,
            "no earlier step saves it",
        ),
        (
            &format!("{read}{call}"),
            "|op='type';text='${x}'",
            "no earlier step saves it",
        ),
        (&format!("{read}{call}"), read, "a saves a value as x too"),
        (
            &format!("parameters.x=''{call}"),
            read,
            "x, which is a parameter",
        ),
        (
            "|op='click';target='button';save_as='x'",
            CLICK,
            "`read`, `find` or `wait`",
        ),
    ] {
        let error = load(&[("a", a), ("b", b)]).1.unwrap_err();
        assert!(error.message.contains(why), "{a}: {error}");
    }
}

#[test]
fn flows_that_multiply_are_refused_at_the_limit() {
    let names = Vec::from_iter((0..8).map(|it| it.to_string()));
    let texts = Vec::from_iter((1..8).map(|next| format!("|op='flow';flow='{next}'").repeat(50)));
    let texts = texts.iter().map(String::as_str).chain([CLICK]);
    let flows = Vec::from_iter(names.iter().map(String::as_str).zip(texts));
    assert!(
        load(&flows)
            .1
            .unwrap_err()
            .message
            .contains("at most 2000 steps")
    );
}

#[test]
fn an_optional_call_depends_on_its_first_target() {
    let main = format!("|op='flow';flow='b';optional=true{CLICK};optional=true{CLICK}");
    let login = format!("|op='open';app='x'{CLICK};optional=true{CLICK}{CLICK}");
    let plan = load(&[("a", &main), ("b", &login)]).1.unwrap();
    let ranges = [0, 1, 2, 3, 4, 5].map(|at| plan.optional_from(at));
    assert_eq!(
        ranges,
        [None, Some(1..2), Some(2..4), None, Some(4..5), None]
    );
}

#[test]
fn whatever_may_enter_a_row_twice_counts_as_a_commit() {
    let click = |name: &str| format!("|op='click';target='button \"{name}\"'");
    let (new, save, close) = (click("New"), click("Save"), click("Close"));
    let set = "|op='set';target='textbox';value='${x}'";
    for (steps, expected) in [
        (
            format!("{new}{set}{save}|op='read';target='status'"),
            "..S.",
        ),
        // Nothing ends the form, so "New" may have made the record.
        (format!("{new}{set}{close}"), "X.S"),
        (format!("{new};irreversible=true{set}{save}"), "X.S"),
        (
            format!("{new}{set}{save}|op='wait';selector='status'"),
            "..X.",
        ),
        (
            format!("{set}{}{}", click("Add"), click("Add another")),
            ".SX",
        ),
        (format!("{set}{}{save}", click("Next")), ".XS"),
        (
            format!("{close};optional=true{set}{close};optional=true"),
            "..X",
        ),
        (
            format!("{set}{close};repeatable=true{close};expect_checked=true"),
            "...",
        ),
        (
            "|op='type';text='${x}'|op='key';chords=['Tab']|op='key';chords=['Down']".into(),
            "X.X",
        ),
        (
            "|op='open';app='http://a/'|op='open';app='http://a/${x}'".into(),
            ".X",
        ),
    ] {
        let plan = load(&[("a", &format!("parameters.x=''{steps}"))])
            .1
            .unwrap();
        let marks = plan.stakes(&given("x", "1")).into_iter();
        assert_eq!(
            String::from_iter(marks.map(|it| ['.', 'X', 'S'][it as usize])),
            expected,
            "{steps}"
        );
    }
}

#[test]
fn a_flow_that_only_sets_the_same_cells_would_lose_its_rows() {
    let set = |cell: &str| format!("|op='set';target='cell \"{cell}\"';value='${{x}}'");
    for (steps, overwrites) in [
        (format!("{CLICK}{}{}", set("A3"), set("B3")), true),
        (set("A${x}"), false),
        (set("A3") + CLICK, false),
        (set("A3") + "|op='read';target='status';save_as='y'", false),
    ] {
        let plan = load(&[("a", &format!("parameters.x=''{steps}"))])
            .1
            .unwrap();
        assert_eq!(
            plan.overwrites_rows(&given("x", "1")),
            overwrites,
            "{steps}"
        );
    }
}
