use std::time::Instant;

use windlass_tidb_client::Member;

use super::{caller, cluster, member};
use crate::discovery::cluster::Cluster;
use crate::discovery::founding::Sighting::{self, Members, Nothing, Unclear};
use crate::discovery::founding::{Founding, STILL_ASKING, Wait};
use crate::discovery::joining::{LONGEST_TURN, SETTLING};

const THREE: &str = "spec: {pd: {replicas: 3}}";
const FOUND: &str = "--initial-cluster=db-pd-0=http://db-pd-0.db-pd-peer.shop.svc:2380";

struct Service {
    founding: Founding,
    cluster: Cluster,
    now: Instant,
}

impl Service {
    fn new(yaml: &str) -> Self {
        Self { founding: Founding::default(), cluster: cluster(yaml), now: Instant::now() }
    }

    /// Members 1 and 2 are waiting with empty disks.
    fn with_others_asking(yaml: &str) -> Self {
        let mut service = Self::new(yaml);
        let _ = [1, 2].map(|ordinal| service.ask(ordinal, Nothing));
        service
    }

    fn ask(&mut self, ordinal: u32, sighting: Sighting) -> Result<String, Wait> {
        self.founding
            .decide(&caller(ordinal), &self.cluster, sighting, self.now)
            .map(|answer| answer.to_string())
    }
}

#[test]
fn member_0_founds_once_every_member_has_asked() {
    let mut service = Service::new(THREE);

    assert_eq!(service.ask(0, Nothing), Err(Wait::ForMember(1)));
    assert_eq!(service.ask(1, Nothing), Err(Wait::ForFounder));
    assert_eq!(service.ask(7, Nothing), Err(Wait::ForFounder));
    assert_eq!(service.ask(0, Nothing), Err(Wait::ForMember(2)));
    assert_eq!(service.ask(2, Nothing), Err(Wait::ForFounder));
    assert_eq!(service.ask(0, Nothing).unwrap(), FOUND);
}

#[test]
fn a_founder_whose_answer_was_lost_is_told_again_and_nobody_else_is() {
    let mut service = Service::with_others_asking(THREE);

    assert_eq!(service.ask(0, Nothing).unwrap(), FOUND);
    assert_eq!(service.ask(1, Nothing), Err(Wait::ForFounder));
    assert_eq!(service.ask(0, Nothing).unwrap(), FOUND);
}

#[test]
fn the_founders_name_and_scheme_follow_the_spec() {
    let long = "--initial-cluster=db-pd-0.db-pd-peer.shop.svc=http://db-pd-0.db-pd-peer.shop.svc:2380";
    for (setting, flag) in [
        ("clusterDomain: ''", FOUND),
        ("clusterDomain: east.example", long),
        ("acrossK8s: true", long),
        ("tlsCluster: {enabled: true}", &FOUND.replace("http", "https")),
    ] {
        assert_eq!(
            Service::new(&format!("spec: {{pd: {{replicas: 1}}, {setting}}}")).ask(0, Nothing).unwrap(),
            flag
        );
    }
}

#[test]
fn any_sign_of_a_cluster_stops_a_founding() {
    let hangs = || Unclear("no answer".into());
    for (yaml, sighting, wait) in [
        ("{spec: {pd: {replicas: 3}}, status: {clusterID: '7'}}", Nothing, Wait::Exists("7".into())),
        ("spec: {pd: {replicas: 3}, cluster: {name: main}}", Nothing, Wait::ReferencedPdDown),
        (THREE, hangs(), Wait::Unclear("no answer".into())),
        (THREE, Members(vec![member(0)]), Wait::NobodyToJoin),
        ("spec: {pd: {replicas: 0}}", Nothing, Wait::ForFounder),
        ("spec: {}", Nothing, Wait::NoLocalPd),
    ] {
        assert_eq!(Service::with_others_asking(yaml).ask(0, sighting), Err(wait), "{yaml}");
    }
}

#[test]
fn a_pd_that_has_answered_is_remembered_until_the_cluster_is_made_anew() {
    let mut service = Service::new("{metadata: {uid: first}, spec: {pd: {replicas: 1}}}");
    service.ask(1, Members(vec![member(0)])).unwrap();

    assert_eq!(service.ask(0, Nothing), Err(Wait::SeenBefore));

    service.cluster.metadata.uid = "second".into();
    assert_eq!(service.ask(0, Nothing).unwrap(), FOUND);
}

#[test]
fn a_member_that_stopped_asking_no_longer_counts_as_empty() {
    let mut service = Service::with_others_asking(THREE);
    service.now += STILL_ASKING;

    assert_eq!(service.ask(0, Nothing), Err(Wait::ForMember(1)));
}

#[test]
fn a_member_joins_the_others_that_have_started() {
    let not_started =
        Member { peer_urls: vec!["http://db-pd-3.db-pd-peer.shop.svc:2380".into()], ..Member::default() };
    let by_long_name = Member { name: caller(1).host, ..member(1) };

    assert_eq!(
        Service::new(THREE)
            .ask(1, Members(vec![member(0), member(1), by_long_name, member(2), not_started]))
            .unwrap(),
        "--join=http://db-pd-0.db-pd-peer.shop.svc:2379,http://db-pd-2.db-pd-peer.shop.svc:2379"
    );
}

#[test]
fn pd_addresses_are_joined_until_a_local_member_answers() {
    let mut service = Service::new(
        "spec: {pd: {replicas: 3}, pdAddresses: ['http://10.0.0.1:2379', 'http://10.0.0.2:2379']}",
    );

    assert_eq!(service.ask(0, Nothing).unwrap(), "--join=http://10.0.0.1:2379,http://10.0.0.2:2379");
    assert_eq!(service.ask(1, Nothing), Err(Wait::Joining(0)));
    service.now += LONGEST_TURN;
    assert_eq!(
        service.ask(1, Members(vec![member(0)])).unwrap(),
        "--join=http://db-pd-0.db-pd-peer.shop.svc:2379"
    );
}

#[test]
fn a_pd_address_that_is_not_one_word_is_refused() {
    for address in ["", "http://a:2379 http://b:2379"] {
        let mut service = Service::new(&format!("spec: {{pd: {{replicas: 1}}, pdAddresses: ['{address}']}}"));

        assert_eq!(service.ask(0, Nothing), Err(Wait::BadUrl(address.into())));
    }
}

#[test]
fn members_join_one_at_a_time() {
    let mut service = Service::new(THREE);
    let listing = |count| Members((0..count).map(member).collect());

    assert!(service.ask(1, listing(1)).is_ok());
    assert_eq!(service.ask(2, listing(1)), Err(Wait::Joining(1)));
    assert!(service.ask(1, listing(1)).is_ok());
    assert_eq!(service.ask(2, listing(2)), Err(Wait::Joining(1)));
    service.now += SETTLING;
    assert!(service.ask(2, listing(2)).is_ok());
}

#[test]
fn a_member_that_keeps_failing_to_join_loses_its_turn() {
    let mut service = Service::new(THREE);

    for _ in 0..2 {
        assert!(service.ask(1, Members(vec![member(0)])).is_ok());
        service.now += LONGEST_TURN / 2;
    }

    assert!(service.ask(2, Members(vec![member(0)])).is_ok());
}
