//! The agent and the watchdog against a host in a temporary folder.

mod configs;
mod disk;
mod forecast;
mod machine;
mod protocol;
mod recovery;
mod reverts;
mod world;
