//! An order form that tells the test of each order that it takes.

use deskhand_testkit::{Desktop, Page};

/// It refuses an address that ends in "bad", and cuts a name at 30 letters.
pub const FORM: &str = r#"<h1>Orders</h1>
<form id=f>
<p><label>Name <input name=who maxlength=30></label>
<p><label>Email <input name=email></label>
<p><label>Quantity <input name=qty></label>
<p><label>Country <select name=country><option>Germany<option>France<option>Spain</select></label>
<p><label><input type=checkbox name=vip> VIP</label>
<p><button>Save order</button>
</form>
<p role=status id=said></p>
<p><label>Last order <input id=last readonly></label>
<script>
let count = 0;
f.onsubmit = event => {
  event.preventDefault();
  if (f.email.value.endsWith("bad")) return said.textContent = "Error: the address is invalid";
  report({ order: [f.who.value, f.email.value, f.qty.value, f.country.value, f.vip.checked].join("|") });
  last.value = `=A-${++count}`;
  said.textContent = `Order ${count} saved`;
  f.reset();
};
</script>"#;

pub const HEADER: &str = "Name;EMAIL;qty;Country;VIP\r\n";

/// Records the flow `order` from a first order, and gives the page that has taken it.
pub fn record(desktop: &Desktop) -> Page {
    let page = Page::serve("Orders", FORM);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Save order");
    let values = "name=Ada email=ada@x.example qty=42 country=Spain vip=true";
    let values = Vec::from_iter(values.split(' ').flat_map(|it| ["--set", it]));
    desktop.ok(&[&["flow", "record", "order"], &values[..]].concat());
    for step in [
        &["set", r#"textbox "Name""#, "Ada"][..],
        &["set", r#"textbox "Email""#, "ada@x.example"],
        &["set", r#"textbox "Quantity""#, "42"],
        &["set", r#"combobox "Country""#, "Spain"],
        &["set", r#"checkbox "VIP""#, "true"],
        &["click", r#"button "Save order""#],
    ] {
        desktop.ok(&[step, &["--app", "chromium"]].concat());
    }
    desktop.ok(&["flow", "save"]);
    page.wait_for("order", "Ada|ada@x.example|42|Spain|true");
    page
}

/// Writes `rows.csv` with these rows, and gives the orders that they must become.
pub fn write_rows(desktop: &Desktop, numbers: std::ops::Range<usize>) -> Vec<String> {
    let names = ["Müller, Jörg", "Zoë O'Neil", "李雷", "Bob"];
    let orders = Vec::from_iter(numbers.map(|it| {
        let (name, country) = (names[it % 4], ["Germany", "France", "Spain"][it % 3]);
        let quantity = ["007", "12,5", "3"][it / 3 % 3];
        format!(
            "{name}|p{it}@x.example|{quantity}|{country}|{}",
            it % 2 == 0
        )
    }));
    let lines = orders.iter().map(|it| it.replace('|', ";") + "\r\n");
    desktop.write(
        "rows.csv",
        format!("\u{feff}{HEADER}{}", String::from_iter(lines)),
    );
    orders
}

/// The orders that the page has taken, once it has handled all that was sent to it.
pub fn orders(page: &Page) -> Vec<String> {
    page.eval("0");
    let orders = page.history("order").into_iter();
    orders.map(|it| it.as_str().unwrap().to_owned()).collect()
}
