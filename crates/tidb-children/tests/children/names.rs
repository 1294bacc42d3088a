//! Addresses, versions and sizes.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use windlass_runtime::quantity::bytes_of;
use windlass_tidb_children::Component::*;
use windlass_tidb_children::{Names, microservices_are_retired, replicas, version_of};

use crate::support::{elaborate, plain, remote};

#[test]
fn the_controller_dials_these_urls() {
    let joining = plain().with("{pd: null, cluster: {name: main}}");
    let cases = [
        (plain(), "http://orders-pd.db:2379", "http://orders-tikv-2.orders-tikv-peer.db:20180"),
        (joining, "http://main-pd.db:2379", "http://orders-tikv-2.orders-tikv-peer.db:20180"),
        (
            elaborate(),
            "https://ledger-pd.db.svc.east.example:2379",
            "https://ledger-tikv-2.ledger-tikv-peer.db.svc.east.example:20180",
        ),
        (
            remote(),
            "http://east-pd-peer.home.svc.east.example:2379",
            "http://west-tikv-2.west-tikv-peer.db.svc.west.example:20180",
        ),
    ];

    for (manifest, pd, tikv) in cases {
        let cluster = manifest.cluster();
        assert_eq!([Names::of(&cluster).pd_url(), Names::of(&cluster).server_url(TiKv, 2)], [pd, tikv]);
    }
}

#[test]
fn an_address_is_ours_only_if_all_of_it_is() {
    let cases = [
        (TiKv, "west-tikv-12.west-tikv-peer.db.svc.west.example:20160", Some(12)),
        (TiKv, "west-tikv-0.west-tikv-peer.db.svc:20160", Some(0)),
        (Pd, "https://west-pd-1.west-pd-peer.db.svc.west.example:2379/", Some(1)),
        (Pump, "west-pump-3.west-pump:8250", Some(3)),
        (TiKv, "west-tikv-0.west-tikv-peer.db.svc.east.example:20160", None),
        (TiKv, "west-tikv-0.west-tikv-peer.other.svc.west.example:20160", None),
        (TiKv, "far-west-tikv-0.west-tikv-peer.db.svc:20160", None),
        (TiKv, "west-tikv-01.west-tikv-peer.db.svc:20160", None),
        (TiKv, "west-tiflash-0.west-tiflash-peer.db.svc:3930", None),
        (TiKv, "10.0.0.1:20160", None),
        (TiKv, "", None),
    ];

    let cluster = remote().cluster();
    for (component, address, expected) in cases {
        assert_eq!(Names::of(&cluster).ordinal_of(component, address), expected, "{address}");
    }
}

#[test]
fn microservices_run_only_beside_a_pd_in_their_mode() {
    let [on, off] = [elaborate(), elaborate().with("pd: {mode: ''}")].map(|manifest| manifest.cluster().spec);

    assert_eq!((replicas(&on, Tso), microservices_are_retired(&on)), (Some(2), false));
    assert_eq!((replicas(&off, Tso), microservices_are_retired(&off)), (None, true));
}

#[test]
fn a_tag_gives_its_release() {
    let cases = [
        ("pingcap/pd:v8.5.3", Some("8.5.3")),
        ("mirror:5000/pd:7.1-20240101", Some("7.1.0")),
        ("pd:v8.1.0@sha256:1234", Some("8.1.0")),
        ("mirror:5000/pd", None),
        ("pd:nightly", None),
        ("pd", None),
    ];

    for (image, expected) in cases {
        assert_eq!(version_of(image).map(|version| version.to_string()).as_deref(), expected, "{image}");
    }
}

#[test]
fn a_quantity_gives_its_bytes() {
    let bytes = |text: &str| bytes_of(&Quantity(text.into()));

    for (text, expected) in [
        ("7", 7),
        ("1Ki", 1024),
        ("1.5Gi", 3 << 29),
        ("2k", 2000),
        ("1E", 10_u64.pow(18)),
        ("+.5e3", 500),
        ("1m", 1),
    ] {
        assert_eq!(bytes(text), Some(expected), "{text}");
    }
    for text in ["", "Gi", "-1", "1GB", "1 ", "1 Gi", "1gi", "1K", "1i", "1.2.3", "1e999", "99Ei"] {
        assert_eq!(bytes(text), None, "{text}");
    }
}
