//! The referee notices a server's end, however it comes.

use std::io::BufReader;
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Instant;

use super::*;
use crate::wire::{self, Greeting};
use crate::{Referee, UnsafeAct};

fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < 60 * SECOND, "gave up waiting");
        thread::sleep(SECOND / 100);
    }
}

/// Returns the connection that stands for the process.
fn run(referee: &Referee, pod: &str) -> TcpStream {
    let line = TcpStream::connect(referee.address()).unwrap();
    wire::send(&line, &Greeting::Start(Box::new(launch(pod)))).unwrap();
    assert_eq!(wire::receive::<Result<(), Refusal>>(&mut BufReader::new(&line)).unwrap(), Ok(()));
    line
}

fn three_pds() -> (Referee, [TcpStream; 3]) {
    let referee = Referee::start(TcpListener::bind("127.0.0.1:0").unwrap(), Settings::default()).unwrap();
    let leader = run(&referee, "db-pd-0");
    until(|| referee.with(|cluster, now| cluster.view(now).leader.is_some()));
    let pds = [leader, run(&referee, "db-pd-1"), run(&referee, "db-pd-2")];
    (referee, pds)
}

fn saw_the_leader_stop(referee: &Referee) -> bool {
    referee.with(|cluster, _| cluster.unsafe_acts() == [UnsafeAct::LeaderStopped { host: "db-pd-0".into() }])
}

#[test]
fn a_closed_connection_is_a_stop() {
    let (referee, [leader, _second, _third]) = three_pds();

    drop(leader);

    until(|| saw_the_leader_stop(&referee));
}

#[test]
fn a_second_start_shows_a_stop_that_closed_no_connection() {
    let (referee, _pds) = three_pds();

    let _again = run(&referee, "db-pd-0");

    assert!(saw_the_leader_stop(&referee));
}
