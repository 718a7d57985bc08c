//! Lists the buttons of an app, and presses one if it is named.
//!
//! ```sh
//! cargo run -p deskhand-desktop --example buttons -- galculator 7
//! ```
//!
//! `deskhand` must be on the `PATH`, since it hosts the desktop service.

use std::process::ExitCode;

use deskhand_desktop::{
    Caller, Client, Result,
    operation::{Click, Open, See},
    tree::{Role, outline::mention, text::quote},
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let app = arguments.next().unwrap_or("galculator".into());
    match buttons(&app, arguments.next()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

async fn buttons(app: &str, press: Option<String>) -> Result<()> {
    let desktop = Client::new(Caller::Person);
    desktop.run(Open::new(app)).await?;

    let snapshot = desktop.snapshot(See::default().in_app(app)).await?;
    for button in snapshot
        .root
        .walk()
        .filter(|node| node.role == Role::Button)
    {
        println!("{}", mention(button));
    }

    if let Some(name) = press {
        let click = Click::new(format!("button {}", quote(&name))).in_app(app);
        println!("{}", desktop.run(click).await?);
    }
    Ok(())
}
