use clap::{Args, Command, FromArgMatches};

use super::*;

const UPSTREAM: UpstreamFlags = UpstreamFlags {
    subcommand: Some("start"),
    renamed: &[("metrics-listen-address", "metrics-addr")],
    // The program has two of these itself, so it does not ignore them.
    ignored: &["templates", "workers"],
    ignored_switches: &["dry-run"],
};

fn try_parse(line: &str) -> Result<(Flags, Vec<&'static str>), clap::Error> {
    let words = std::iter::once("binary").chain(line.split_whitespace()).map(Into::into);
    let matches = UPSTREAM.parse(Flags::augment_args(Command::new("test")), words)?;
    Ok((Flags::from_arg_matches(&matches)?, UPSTREAM.ignored_in(&matches)))
}

fn parse(line: &str) -> Flags {
    try_parse(line).unwrap().0
}

#[test]
fn upstreams_command_line_is_understood() {
    let line = "start -workers=3 -leader-elect=false --v=2 -metrics-listen-address 127.0.0.1:8797 --templates /t -logtostderr";
    let (flags, ignored) = try_parse(line).unwrap();

    assert_eq!((flags.workers.get(), flags.leader_elect, flags.v), (3, false, 2));
    assert_eq!(flags.metrics_addr.unwrap().to_string(), "127.0.0.1:8797");
    assert_eq!(ignored, ["templates", "logtostderr"]);
}

#[test]
fn defaults_elect_a_leader_and_open_no_debug_port() {
    let flags = parse("");

    assert_eq!((flags.leader_elect, flags.dry_run, flags.debug_addr), (true, false, None));
    assert_eq!(flags.timings().unwrap(), Timings::from_secs(15, 10, 2));
}

#[test]
fn a_value_stays_a_value_whatever_it_looks_like() {
    let flags = parse("--namespace start --controllers -workers -dry-run -v 4");

    assert_eq!((flags.namespace, flags.controllers), (vec!["start".into()], vec!["-workers".into()]));
    assert_eq!((flags.dry_run, flags.v), (true, 4));
}

#[test]
fn the_last_of_a_repeated_flag_wins() {
    assert_eq!(parse("--workers 1 --workers 2").workers.get(), 2);
}

#[test]
fn bad_values_are_refused_by_name() {
    for line in [
        "--workers 0",
        "--resync-period 5",
        "--debug-addr 0.0.0.0:6060",
        "--selector a=b=c",
        "--feature-gates A",
        "--typo",
    ] {
        let flag = line.split(' ').next().unwrap();
        assert!(try_parse(line).unwrap_err().to_string().contains(flag), "{line}");
    }
}

#[test]
fn timings_that_could_overlap_two_leaders_are_refused() {
    for line in [
        "--leader-elect-lease-duration 10s",
        "--leader-elect-lease-duration 10.9s",
        "--leader-elect-retry-period 9s",
        "--leader-elect-retry-period 0",
    ] {
        assert!(parse(line).timings().is_err(), "{line}");
    }
}

#[test]
fn the_first_entry_that_names_a_controller_decides() {
    let chosen = |list: &str| parse(&format!("--controllers={list}")).chosen_controllers(&["a", "b"]).ok();

    assert_eq!(chosen("*"), Some(vec!["a", "b"]));
    assert_eq!(chosen("*,-a,a"), Some(vec!["b"]));
    assert_eq!(chosen("a"), Some(vec!["a"]));
    assert_eq!(chosen("-a"), None);
    assert_eq!(chosen("*,c"), None);
}

#[test]
fn gates_override_their_defaults() {
    let gates = parse("--feature-gates A=false,Unknown=true,").gates(&[("A", true), ("B", true)]);

    assert_eq!(gates, BTreeMap::from([("A", false), ("B", true)]));
}

#[test]
fn a_duration_is_never_guessed_and_never_panics() {
    for text in ["", "+", "h", "1", "1d", "-1s", "1h-5m", "99999999999999999999h", "999999999999999h"] {
        assert!(parse_duration(text).is_err(), "{text:?}");
    }
    assert_eq!(["0", "1.5h30s"].map(|text| parse_duration(text).unwrap().as_secs()), [0, 5430]);
}

#[test]
fn a_named_gate_wins_over_its_stage_in_either_order() {
    let flags = parse("--feature-gates A=true,AllBeta=false,AllAlpha=true,D=false");

    let gates = flags.gates(&[("A", true), ("B", true), ("C", false), ("D", false)]);

    assert_eq!(gates, BTreeMap::from([("A", true), ("B", false), ("C", true), ("D", false)]));
}
