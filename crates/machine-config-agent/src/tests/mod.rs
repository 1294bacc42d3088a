//! The agent and the watchdog against a host in a temporary folder.

mod configs;
mod disk;
mod forecast;
mod generated;
mod machine;
mod protocol;
mod reboots;
mod recovery;
mod reverts;
mod world;
