//! At most one writer: among our replicas, and between us and the operator that we replace.

use rustix::process::Signal;
use serde_json::{Value, json};
use windlass_e2e::{Controller, Fault, Kind, Sandbox, Seen, eventually, objects::annotation};

use crate::runtime::{answered, ask};

const LEASE: &str = "windlass-probe";
const LEGACY: &str = "control-plane.alpha.kubernetes.io/leader";
const BRISK: &str =
    "--leader-elect-lease-duration=8s --leader-elect-renew-deadline=7s --leader-elect-retry-period=100ms";
/// Under these, whatever happens within a test was set off by a watch.
const GLACIAL: &str = "--leader-elect-retry-period=1h";
const EAGER: &str = "--leader-elect-retry-period=100ms";
const WAITING: &str = "writing nothing while another holds the lock";

fn hold_lease_writes(seen: &Seen) -> Fault {
    if seen.is_lease() && seen.method != "GET" { Fault::Hold } else { Fault::None }
}

fn holder(lease: &Value) -> &str {
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default()
}

/// Changes whenever the Lease is taken, even by its last holder.
async fn term(sandbox: &Sandbox) -> [Value; 2] {
    let lease = sandbox.get(Kind::Lease, LEASE).await;
    ["holderIdentity", "leaseTransitions"].map(|field| lease["spec"][field].clone())
}

async fn leader_and_standby(sandbox: &Sandbox, leader: &str, standby: &str) -> (Controller, Controller) {
    let leader = sandbox.start("probe", leader).await;
    leader.logged("acquired the lock").await;
    let standby = sandbox.start("probe", standby).await;
    standby.logged(WAITING).await;
    (leader, standby)
}

#[tokio::test]
async fn of_two_candidates_that_both_saw_a_free_lease_exactly_one_leads() {
    let far_ahead = "2999-01-01T00:00:00.000000Z";
    let abandoned_by_a_fast_clock =
        json!({"holderIdentity": "gone", "leaseDurationSeconds": 1, "renewTime": far_ahead});
    for record in [None, Some(json!({})), Some(abandoned_by_a_fast_clock)] {
        for first in [0, 1] {
            let sandbox = Sandbox::new().await;
            if let Some(spec) = &record {
                sandbox.create(Kind::Lease, json!({"metadata": {"name": LEASE}, "spec": spec})).await;
            }
            let mut candidates = Vec::new();
            for _ in 0..2 {
                let proxy = sandbox.proxy().await;
                proxy.inject(hold_lease_writes);
                candidates.push(sandbox.start_behind(proxy, "probe", EAGER));
            }
            candidates[0].proxy.held(1).await;
            candidates[1].proxy.held(1).await;

            let (winner, loser) = (&candidates[first], &candidates[1 - first]);
            winner.proxy.heal().await;
            loser.proxy.heal().await;

            winner.logged("acquired the lock").await;
            let ours = holder(&sandbox.get(Kind::Lease, LEASE).await).to_owned();
            loser.logged(&ours).await;
            assert!(!loser.log().contains("acquired the lock"), "{record:?}");
        }
    }
}

#[tokio::test]
async fn a_holder_whose_clock_is_far_behind_is_not_displaced_while_it_renews() {
    let sandbox = Sandbox::new().await;
    let spec = json!({"holderIdentity": "slow-clock", "leaseDurationSeconds": 1, "leaseTransitions": 0});
    sandbox.create(Kind::Lease, json!({"metadata": {"name": LEASE}, "spec": spec})).await;
    let proxy = sandbox.proxy().await;
    proxy.inject(
        |seen| if seen.method == "GET" && seen.path.ends_with(LEASE) { Fault::Hold } else { Fault::None },
    );
    let candidate = sandbox.start_behind(proxy, "probe", EAGER);

    // Twenty looks, 100 ms apart at the least, span the lease twice over.
    for look in 1..=20 {
        candidate.proxy.held(look).await;
        let renewed = format!("1990-01-01T00:00:{look:02}.000000Z");
        sandbox.patch(Kind::Lease, LEASE, json!({"spec": {"renewTime": renewed}})).await;
        candidate.proxy.release();
    }
    assert_eq!(candidate.proxy.changes_where(Seen::is_lease), [""; 0]);

    candidate.proxy.heal().await;
    candidate.logged("acquired the lock").await;
}

#[tokio::test]
async fn a_standby_is_warm_and_silent_and_takes_over_as_soon_as_the_leader_stops() {
    let sandbox = Sandbox::new().await;
    let (mut leader, standby) = leader_and_standby(&sandbox, GLACIAL, GLACIAL).await;
    standby.ready().await;
    let name = ask(&sandbox, "a", json!({"question": "first"})).await;
    answered(&sandbox, &name, "first").await;
    assert_eq!(standby.proxy.changes_where(|_| true), [""; 0]);
    assert_eq!(standby.metric("leader_election_master_status").await, 0.0);
    standby
        .proxy
        .inject(|seen| if seen.path.ends_with("/configmaps") { Fault::Refuse(500) } else { Fault::None });

    assert!(leader.stop().await.success());
    sandbox.patch(Kind::ConfigMap, &name, json!({"data": {"question": "second"}})).await;

    answered(&sandbox, &name, "second").await;
    assert_eq!(standby.metric("leader_election_master_status").await, 1.0);
}

#[tokio::test]
async fn a_standby_that_stops_touches_nothing() {
    let sandbox = Sandbox::new().await;
    let (_leader, mut standby) = leader_and_standby(&sandbox, GLACIAL, GLACIAL).await;

    assert!(standby.stop().await.success());
    assert_eq!(standby.proxy.changes_where(|_| true), [""; 0]);
}

#[tokio::test]
async fn a_leader_that_cannot_renew_stops_and_its_late_renewal_wins_nothing_back() {
    let sandbox = Sandbox::new().await;
    let (mut leader, standby) = leader_and_standby(&sandbox, BRISK, BRISK).await;
    leader.proxy.inject(hold_lease_writes);

    assert_eq!(leader.exited().await.code(), Some(1));
    standby.logged("acquired the lock").await;
    let successor = term(&sandbox).await;
    leader.proxy.heal().await;

    assert_eq!(term(&sandbox).await, successor);
}

#[tokio::test]
async fn a_leader_that_was_frozen_past_its_lease_writes_nothing_when_it_wakes() {
    let sandbox = Sandbox::new().await;
    let (mut leader, standby) = leader_and_standby(&sandbox, BRISK, BRISK).await;
    leader.signal(Signal::STOP);
    standby.logged("acquired the lock").await;
    standby.signal(Signal::STOP);
    ask(&sandbox, "a", json!({"question": "who leads?"})).await;

    leader.signal(Signal::CONT);

    assert_eq!(leader.exited().await.code(), Some(1));
    assert_eq!(leader.proxy.writes_and_events(), [""; 0]);
}

#[tokio::test]
async fn a_late_release_does_not_evict_the_successor() {
    let sandbox = Sandbox::new().await;
    let (mut leader, standby) = leader_and_standby(&sandbox, BRISK, BRISK).await;
    leader.proxy.inject(hold_lease_writes);
    leader.stop().await;
    standby.logged("acquired the lock").await;
    let successor = term(&sandbox).await;

    leader.proxy.heal().await;

    assert_eq!(term(&sandbox).await, successor);
}

#[tokio::test]
async fn the_lease_is_not_released_while_a_write_may_be_under_way() {
    let sandbox = Sandbox::new().await;
    let mut leader = sandbox.start("probe", GLACIAL).await;
    leader.proxy.inject(|seen| if seen.write.is_some() { Fault::Hold } else { Fault::None });
    ask(&sandbox, "a", json!({"question": "slow"})).await;
    leader.proxy.held(1).await;

    leader.signal(Signal::TERM);
    leader.logged("stopping").await;
    leader.signal(Signal::INT);

    assert_eq!(leader.exited().await.code(), Some(1));
    assert_ne!(holder(&sandbox.get(Kind::Lease, LEASE).await), "");
}

#[tokio::test]
async fn deleting_the_lease_makes_no_second_leader() {
    let sandbox = Sandbox::new().await;
    let (leader, standby) = leader_and_standby(&sandbox, GLACIAL, GLACIAL).await;
    let before = holder(&sandbox.get(Kind::Lease, LEASE).await).to_owned();
    leader.proxy.inject(hold_lease_writes);
    let misses = r#"rest_client_requests_total{code="404""#;

    sandbox.delete(Kind::Lease, LEASE).await;
    eventually("the standby to notice", async || (standby.metric(misses).await > 0.0).then_some(())).await;
    leader.proxy.heal().await;

    sandbox.until(Kind::Lease, LEASE, |lease| holder(lease) == before).await;
    assert_eq!(standby.proxy.changes_where(|_| true), [""; 0]);
}

/// A lock as client-go writes it.
pub fn held_by(kind: Kind, holder: &str) -> Value {
    let (seconds, time) = (3600, "2020-01-01T00:00:00");
    match kind {
        Kind::Lease => {
            json!({"spec": {"holderIdentity": holder, "leaseDurationSeconds": seconds, "renewTime": format!("{time}.000000Z")}})
        }
        _ => {
            let record = json!({"holderIdentity": holder, "leaseDurationSeconds": seconds, "renewTime": format!("{time}Z")});
            json!({"metadata": {"annotations": {LEGACY: record.to_string()}}})
        }
    }
}

fn record(lock: &Value) -> Value {
    serde_json::from_str(annotation(lock, LEGACY)).unwrap_or_else(|_| lock["spec"].clone())
}

#[tokio::test]
async fn upstreams_lock_stops_us_while_it_holds_it_and_is_kept_from_it_while_we_do() {
    for (kind, flag) in
        [(Kind::Lease, "lease"), (Kind::ConfigMap, "configmap"), (Kind::Endpoints, "endpoints")]
    {
        let sandbox = Sandbox::new().await;
        let mut lock = held_by(kind, "upstream-1");
        lock["metadata"]["name"] = json!("upstream");
        sandbox.create(kind, lock).await;
        let name = ask(&sandbox, "a", json!({"question": "first"})).await;
        let probe = sandbox.start("probe", &format!("--upstream-lock={flag}")).await;
        probe.logged("upstream-1").await;
        assert_eq!((probe.passes().await, probe.proxy.writes_and_events()), (0.0, vec![]));

        sandbox.patch(kind, "upstream", held_by(kind, "")).await;
        answered(&sandbox, &name, "first").await;
        let taken = record(&sandbox.get(kind, "upstream").await);
        assert_eq!(
            (&taken["holderIdentity"], &taken["leaseDurationSeconds"]),
            (&json!("windlass"), &json!(30))
        );
        sandbox.until(kind, "upstream", |lock| record(lock)["renewTime"] != taken["renewTime"]).await;

        sandbox.patch(kind, "upstream", held_by(kind, "upstream-2")).await;
        probe.logged("upstream-2").await;
        let writes = probe.proxy.writes();
        sandbox.patch(Kind::ConfigMap, &name, json!({"data": {"question": "second"}})).await;
        eventually("the change to be queued", async || {
            (probe.metric("workqueue_depth").await > 0.0).then_some(())
        })
        .await;
        assert_eq!(probe.proxy.writes(), writes);

        sandbox.patch(kind, "upstream", held_by(kind, "")).await;
        answered(&sandbox, &name, "second").await;
    }
}

#[tokio::test]
async fn a_plan_under_way_has_no_further_effect_once_a_lock_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    // The step after the child's creation is a call in one plan, and a write in the other.
    for touch in [json!({"touch": file}), json!({})] {
        let (sandbox, mut data) = (Sandbox::new().await, touch);
        (data["mode"], data["question"]) = (json!("with-child"), json!("q"));
        let probe = sandbox.start("probe", "--upstream-lock=lease").await;
        probe.proxy.cut_after_write(1);
        ask(&sandbox, "a", data).await;
        probe.proxy.held(1).await;

        sandbox.patch(Kind::Lease, "upstream", held_by(Kind::Lease, "upstream-2")).await;
        probe.logged("upstream-2").await;
        probe.proxy.heal().await;

        probe.logged("this replica may not write now").await;
        assert_eq!((probe.proxy.writes().len(), file.exists()), (1, false));
    }
}

#[tokio::test]
async fn the_machine_config_controllers_wait_for_upstream_and_then_share_its_lock() {
    const UPSTREAM: &str = "machine-config-controller";
    let sandbox = Sandbox::new().await;
    let mut lock = held_by(Kind::Lease, "upstream-1");
    lock["metadata"]["name"] = json!(UPSTREAM);
    sandbox.create(Kind::Lease, lock).await;
    let mut controllers = Vec::new();
    for program in ["render", "node", "drain"] {
        let flags = format!("start --selector={} -payload-version=4.19.0", sandbox.selector());
        controllers.push(sandbox.start(&format!("machine-config-{program}"), &flags).await);
    }
    for controller in &controllers {
        controller.logged("upstream-1").await;
    }
    controllers[0].logged("--payload-version has no meaning here").await;

    sandbox.patch(Kind::Lease, UPSTREAM, held_by(Kind::Lease, "")).await;

    let status = format!(r#"leader_election_master_status{{name="{UPSTREAM}"}}"#);
    for controller in &controllers {
        eventually("a share of the lock", async || (controller.metric(&status).await == 1.0).then_some(()))
            .await;
    }
    assert!(controllers[0].stop().await.success());
    assert_eq!(holder(&sandbox.get(Kind::Lease, UPSTREAM).await), "windlass");
}
