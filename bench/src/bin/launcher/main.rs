//! Times the launcher's hotkey beside rofi. Run `bench/launcher`.

#[cfg(target_os = "linux")]
mod hotkey;
#[cfg(target_os = "linux")]
mod screen;

fn main() {
    #[cfg(target_os = "linux")]
    hotkey::run();
    #[cfg(not(target_os = "linux"))]
    eprintln!("this benchmark needs Linux");
}
