//! The demo: 12 × 34 in a real calculator, through its tree.

use deskhand_desktop::{
    Caller, Client, Code, Error, Operation, Reply, Result,
    operation::{Click, Open, See, Wait},
};
use deskhand_tree::{Node, Role, text::normalize};

const CALCULATORS: [&str; 5] = [
    "galculator",
    "gnome-calculator",
    "kcalc",
    "mate-calc",
    "Calculator",
];
pub const FACTORS: (u32, u32) = (12, 34);

/// What the demo read from the calculator.
pub struct Product {
    pub app: String,
    pub result: String,
}

/// Multiplies the [`FACTORS`]. `on_step` gets each step's command line and reply.
pub async fn run(on_step: impl FnMut(&str, &Reply)) -> Result<Product> {
    let desktop = Client::new(Caller::Person);
    Demo { desktop, on_step }.multiply().await
}

struct Demo<F> {
    desktop: Client,
    on_step: F,
}

impl<F: FnMut(&str, &Reply)> Demo<F> {
    async fn multiply(&mut self) -> Result<Product> {
        let app = Some(self.open().await?.to_string());
        let see = See {
            app: app.clone(),
            ..See::default()
        };
        let calculator = self.desktop.snapshot(see).await?;
        let (a, b) = FACTORS;
        // Not every calculator has a key that clears it, and a new one needs none.
        let clear = button(&calculator.root, 'C').ok();
        let keys = format!("{a}*{b}=")
            .chars()
            .map(|key| button(&calculator.root, key))
            .collect::<Result<Vec<_>>>()?;
        for target in clear.into_iter().chain(keys) {
            let click = Click {
                target: Some(target.clone()),
                ..Click::default()
            };
            self.show(&format!("click {target}"), Operation::Click(click))
                .await?;
        }

        let selector = format!("~\"{}\"", a * b);
        let wait = Wait {
            selector: selector.clone(),
            app,
            ..Wait::default()
        };
        let shown = match self
            .show(&format!("wait '{selector}'"), Operation::Wait(wait))
            .await?
        {
            Reply::Matches(found) => found.matches.into_iter().next_back(),
            _ => None,
        };
        let display = shown.ok_or_else(|| Error::failed("the calculator shows no result"))?;
        let text = if display.value.is_empty() {
            display.name
        } else {
            display.value
        };
        Ok(Product {
            app: calculator.app.name,
            result: text.trim_matches(|c: char| !c.is_ascii_digit()).to_owned(),
        })
    }

    /// Opens the first calculator that is installed, and returns its pid.
    async fn open(&mut self) -> Result<u32> {
        for app in CALCULATORS {
            let open = Open::new(app).into();
            match self.show(&format!("open {app}"), open).await {
                Ok(Reply::Outline(opened)) => return Ok(opened.app.pid),
                Err(error) if error.code != Code::NoApp => return Err(error),
                _ => {}
            }
        }
        Err(Error::new(
            Code::NoApp,
            "the demo needs a calculator. Install galculator or gnome-calculator",
        ))
    }

    async fn show(&mut self, command: &str, operation: Operation) -> Result<Reply> {
        let reply = self.desktop.run(operation).await?;
        (self.on_step)(command, &reply);
        Ok(reply)
    }
}

/// Finds the ref of a key, by the names that calculators give it.
fn button(calculator: &Node, key: char) -> Result<String> {
    let own = key.to_string();
    let names: &[&str] = match key {
        'C' => &["ac", "all clear", "c", "clear"],
        '*' => &["*", "×", "multiply"],
        '=' => &["=", "equals"],
        _ => &[&own],
    };
    // Some toolkits repeat the label in the name, as in "7 7".
    let is_called = |node: &Node, name: &str| {
        [name, &format!("{name} {name}")].contains(&normalize(&node.name).as_str())
    };
    let found = names.iter().find_map(|name| {
        calculator
            .walk()
            .find(|node| node.role == Role::Button && is_called(node, name))
    });
    found
        .and_then(|node| node.reference)
        .map(|reference| reference.to_string())
        .ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("this calculator has no key {key}. Try the demo with galculator"),
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_under_any_of_its_names() {
        let mut calculator = Node::new(Role::Window, "Calculator");
        for (reference, name) in [("e1", "C"), ("e2", "All Clear"), ("e3", "7 7"), ("e4", "×")] {
            let mut key = Node::new(Role::Button, name);
            key.reference = reference.parse().ok();
            calculator.children.push(key);
        }
        let found = ['C', '7', '*'].map(|key| button(&calculator, key).unwrap());
        assert_eq!(found, ["e2", "e3", "e4"]);
        assert_eq!(button(&calculator, '=').unwrap_err().code, Code::NotFound);
    }
}
