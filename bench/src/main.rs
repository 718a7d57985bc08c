//! Times deskhand and its peers in turn, in real apps on one private desktop. Run `bench/speed`.

#[cfg(target_os = "linux")]
mod bench;
#[cfg(target_os = "linux")]
mod peers;
#[cfg(target_os = "linux")]
mod profile;
#[cfg(target_os = "linux")]
mod race;
#[cfg(target_os = "linux")]
mod scenes;

use std::process::ExitCode;

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    let mut args = std::env::args().skip(1);
    let peers = args.next().expect("bench/speed names the peers' folder");
    let wanted: Vec<String> = args.collect();
    let names = scenes::ALL.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no scene {unknown}; choose from {names:?}");
        return ExitCode::from(2);
    }

    let mut bench = bench::Bench::start(peers.as_ref());
    let mut complete = true;
    for (name, scene) in scenes::ALL {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            // The panic has said what failed, and the other scenes are still worth having.
            let run = std::panic::AssertUnwindSafe(|| scene(&mut bench));
            complete &= std::panic::catch_unwind(run).is_ok();
            bench.close_apps();
        }
    }
    bench.print_tables();
    ExitCode::from(u8::from(!complete))
}

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    eprintln!("this benchmark needs Linux");
    ExitCode::FAILURE
}
