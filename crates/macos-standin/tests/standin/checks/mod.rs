mod acting;
mod contract;
mod cost;
mod input;
mod misbehaviour;
mod permission;
mod reading;
mod windows;
