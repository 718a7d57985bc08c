//! Hotkeys, the bar, chat windows and the tray icon.
