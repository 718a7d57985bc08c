//! `deskhand demo`: 12 × 34 in a real calculator, through its tree.

use std::process::ExitCode;

use deskhand_desktop::{
    Caller, Client, Code, Error, Operation, Reply, Result,
    operation::{Click, Open, See, Wait},
};
use deskhand_tree::{Node, Role, text::normalize};
use serde_json::{Value, json};

use super::block_on;
use crate::{output::Output, settings::Settings};

const CALCULATORS: [&str; 5] = [
    "galculator",
    "gnome-calculator",
    "kcalc",
    "mate-calc",
    "Calculator",
];
const FACTORS: (u32, u32) = (12, 34);

pub fn run(output: Output) -> Result<ExitCode> {
    Settings::load()?;
    let mut demo = Demo {
        desktop: Client::new(Caller::Person),
        output,
        replies: Vec::new(),
    };
    let (app, result) = block_on(demo.multiply())?;
    let (a, b) = FACTORS;
    output.print(
        format!("{a} × {b} = {result}, read from {app}."),
        || json!({ "app": app, "result": result, "steps": demo.replies }),
    );
    Ok(ExitCode::SUCCESS)
}

struct Demo {
    desktop: Client,
    output: Output,
    replies: Vec<Value>,
}

impl Demo {
    /// The calculator's name, and what its display shows.
    async fn multiply(&mut self) -> Result<(String, String)> {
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
        Ok((
            calculator.app.name,
            text.trim_matches(|c: char| !c.is_ascii_digit()).to_owned(),
        ))
    }

    /// The pid of the first calculator that is installed.
    async fn open(&mut self) -> Result<u32> {
        for app in CALCULATORS {
            let open = Operation::Open(Open {
                app: app.to_owned(),
                timeout: None,
            });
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
        self.output.say(format!("$ deskhand {command}\n{reply}\n"));
        self.replies.push(reply.to_json());
        Ok(reply)
    }
}

/// The ref of a key, by the names that calculators give it.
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
