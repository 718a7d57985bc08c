//! Private desktops, real apps and a scripted model for tests.
