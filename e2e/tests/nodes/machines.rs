//! What the other tests take for granted about the nodes themselves.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::ensure;
use windlass_cluster::process::Daemon;

use crate::harness::{Turn, eventually};

#[tokio::test]
async fn a_node_reboots_while_a_command_from_outside_runs_on_it() {
    let turn = Turn::take().await;
    let [node, _] = turn.workers();
    let boot = node.boot().unwrap();
    let mut command = node.command("sh").unwrap();
    command.args(["-c", "echo running; exec sleep infinity"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut visitor = Daemon(command.spawn().unwrap());
    let mut greeting = String::new();
    BufReader::new(visitor.0.stdout.take().unwrap()).read_line(&mut greeting).unwrap();
    assert_eq!(greeting, "running\n");

    // The reboot may end this command too, before it can succeed.
    node.sh("systemctl reboot").ok();

    eventually("a new boot", async || {
        ensure!(node.boot()? != boot, "it is still the old one");
        Ok(())
    })
    .await;
}
