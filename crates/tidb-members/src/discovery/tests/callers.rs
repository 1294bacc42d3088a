use super::{caller, cluster, encoded, home};
use crate::discovery::caller::{BadRequest, Caller};
use crate::discovery::verify::pd_addresses;

#[test]
fn a_member_is_known_by_its_peer_address() {
    let path = encoded("db-pd-12.db-pd-peer.shop.svc:2380");

    assert_eq!(Caller::parse(&path, &home()), Ok(caller(12)));
    assert_eq!(Caller::parse(&format!("{path}/pd"), &home()), Ok(caller(12)));
    assert!(matches!(Caller::parse(&format!("{path}/dm"), &home()), Err(BadRequest::Stranger { .. })));
    let master =
        Caller::parse(&format!("{}/dm", encoded("db-dm-master-2.db-dm-master-peer:8291")), &home()).unwrap();
    assert_eq!((master.ordinal, master.is_dm), (2, true));
    assert_eq!(Caller::parse(&format!("{path}/tikv"), &home()), Err(BadRequest::Encoding));
}

#[test]
fn the_cluster_domain_is_part_of_a_members_host() {
    let caller = Caller::parse(&encoded("db-pd-0.db-pd-peer.shop.svc.east.example:2380"), &home()).unwrap();

    assert_eq!(caller.host, "db-pd-0.db-pd-peer.shop.svc.east.example");
}

#[test]
fn others_than_this_clusters_members_are_turned_away() {
    for address in [
        "other-pd-0.other-pd-peer.shop.svc:2380",
        "other-pd-0.db-pd-peer.shop.svc:2380",
        "db-pd-0.db-pd-peer.elsewhere.svc:2380",
        "db-pd-0.db-pd-peer.shop:2380",
        "db-pd-0.db-pd-peer.shop.svcs:2380",
        "db-pd-00.db-pd-peer.shop.svc:2380",
        "db-tikv-0.db-pd-peer.shop.svc:2380",
        "db-pd-0.db-pd-peer.shop.svc:2379",
        "db-pd-0.db-pd-peer.shop.svc.a/b:2380",
    ] {
        let refusal = Caller::parse(&encoded(address), &home());
        assert!(matches!(refusal, Err(BadRequest::Stranger { .. })), "{address}: {refusal:?}");
    }
    for path in [
        "",
        "ééé",
        "!!!!",
        &encoded("db-pd-0.db-pd-peer.shop.svc.two words:2380"),
        &encoded(&"a".repeat(600)),
    ] {
        assert_eq!(Caller::parse(path, &home()), Err(BadRequest::Encoding), "{path}");
    }
}

#[test]
fn healthy_peers_follow_the_local_pd_in_the_form_that_was_asked() {
    let cluster = cluster(
        "
        spec: {pd: {replicas: 1}, cluster: {name: west}}
        status:
          pd:
            peerMembers:
              a: {clientURL: 'https://a.west:2379', health: true}
              b: {clientURL: 'https://b.west:2379', health: false}
        ",
    );

    assert_eq!(
        pd_addresses("https://db-pd:2379", &cluster, &home()),
        "https://db-pd:2379,https://a.west:2379"
    );
    assert_eq!(pd_addresses("db-pd:2379", &cluster, &home()), "db-pd:2379,a.west:2379");
}

#[test]
fn without_a_local_pd_the_referenced_one_is_named() {
    let near = cluster("spec: {cluster: {name: main}}");
    let far = cluster("spec: {cluster: {name: main, namespace: data, clusterDomain: west.example}}");

    assert_eq!(pd_addresses("db-pd:2379", &near, &home()), "main-pd-peer.shop.svc:2379");
    assert_eq!(
        pd_addresses("http://db-pd:2379", &far, &home()),
        "http://main-pd-peer.data.svc.west.example:2379"
    );
}

#[test]
fn pd_is_looked_for_here_in_the_referenced_cluster_and_among_the_peers() {
    let cluster = cluster(
        "
        spec:
          pd: {replicas: 1}
          tlsCluster: {enabled: true}
          acrossK8s: true
          clusterDomain: east.example
          cluster: {name: main, clusterDomain: west.example}
        status: {pd: {peerMembers: {a: {clientURL: 'https://a.west:2379'}}}}
        ",
    );

    assert_eq!(
        cluster.pd_urls(&home()),
        [
            "https://db-pd.shop.svc.east.example:2379",
            "https://db-pd-0.db-pd-peer.shop.svc.east.example:2379",
            "https://main-pd-peer.shop.svc.west.example:2379",
            "https://a.west:2379",
        ]
    );
}
