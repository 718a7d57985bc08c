//! Lists the buttons of an app, and presses one if it is named.
//!
//! ```sh
//! cargo run -p deskhand-desktop --example buttons -- galculator 7
//! ```
//!
//! `deskhand` must be on the `PATH`, since it hosts the desktop service.

use deskhand_desktop::{
    Caller, Client, Reply, Result,
    operation::{Click, Find, Open},
    tree::text::quote,
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let app = arguments.next().unwrap_or("galculator".into());
    let desktop = Client::new(Caller::Person);

    desktop
        .run(Open {
            app: app.clone(),
            timeout: None,
        })
        .await?;
    let find = Find {
        selector: "button".into(),
        app: Some(app.clone()),
        ..Find::default()
    };
    if let Reply::Matches(found) = desktop.run(find).await? {
        for button in found.matches {
            println!("{}", button.name);
        }
    }

    if let Some(name) = arguments.next() {
        let target = Some(format!("button {}", quote(&name)));
        let click = Click {
            target,
            app: Some(app),
            ..Click::default()
        };
        println!("{}", desktop.run(click).await?);
    }
    Ok(())
}
