use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use windlass_runtime::{
    SignedDuration, Timestamp, Write,
    certificates::{Algorithm, Certificate, Name, PrivateKey},
};

use super::{NOW, view};
use crate::certificates::plan::{Observed, plan};

const SIGNER: &str = "Secret machine-config-server-ca";
const BUNDLE: &str = "ConfigMap machine-config-server-ca";
const LEAF: &str = "Secret machine-config-server-tls";
const USER_DATA: &str = "Secret user-data";
const DAY: SignedDuration = SignedDuration::from_hours(24);
const AUTHORITIES: &str = "/ignition/security/tls/certificateAuthorities";

struct Cluster {
    objects: BTreeMap<String, Value>,
    host: &'static str,
    now: Timestamp,
}

fn user_data(authorities: usize) -> Value {
    let tls = json!({"certificateAuthorities": vec![json!({"source": "data:,old"}); authorities]});
    let stub = json!({"ignition": {"version": "3.5.0", "security": {"tls": tls}}});
    json!({"metadata": {"name": "user-data"}, "data": {"userData": BASE64_STANDARD.encode(stub.to_string())}})
}

fn decoded(text: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(text).unwrap()
}

pub fn an_authority() -> String {
    let mut cluster = Cluster::new();
    cluster.settle();
    cluster.bundle().into()
}

impl Cluster {
    fn new() -> Self {
        Self { objects: [(USER_DATA.into(), user_data(1))].into(), host: "api-int.test", now: NOW }
    }

    /// Returns what was written, in order. After each write a new machine must trust the server.
    fn settle(&mut self) -> Vec<String> {
        let mut order = Vec::new();
        while let Some(write) = self.next_write() {
            let name = format!("{} {}", write.target().kind.name(), write.target().key.name);
            match write {
                Write::Create { object, .. } => _ = self.objects.insert(name.clone(), object),
                Write::Patch(patch) => patch.apply_to(self.objects.get_mut(&name).unwrap()),
                _ => panic!("{name} is neither made nor changed"),
            }
            order.push(name);
            assert!(order.len() < 10, "{order:?}");
            let is_trusted = |leaf: Certificate| self.trusted().iter().any(|it| leaf.is_signed_by(it));
            assert!(
                self.leaf().filter(|leaf| leaf.not_after() > self.now).is_none_or(is_trusted),
                "{order:?}"
            );
        }
        order
    }

    fn next_write(&self) -> Option<Write> {
        let observed = Observed {
            namespace: "own".into(),
            names: [Name::parse(self.host).unwrap()].into(),
            signer: self.objects.get(SIGNER).map(view),
            bundle: self.objects.get(BUNDLE).map(view),
            leaf: self.objects.get(LEAF).map(view),
            user_data: vec![view(&self.objects[USER_DATA])],
            fresh: Some((PrivateKey::generate(Algorithm::EcdsaP256).unwrap(), 1)),
        };
        plan(&observed, self.now).writes().next().cloned()
    }

    fn bundle(&self) -> &str {
        self.objects[BUNDLE]["data"]["ca-bundle.crt"].as_str().unwrap()
    }

    fn leaf(&self) -> Option<Certificate> {
        Certificate::parse(&decoded(self.objects.get(LEAF)?["data"]["tls.crt"].as_str()?)).ok()
    }

    /// By a machine that boots now.
    fn trusted(&self) -> Vec<Certificate> {
        let stub: Value =
            serde_json::from_slice(&decoded(self.objects[USER_DATA]["data"]["userData"].as_str().unwrap()))
                .unwrap();
        let source = stub.pointer(AUTHORITIES).unwrap()[0]["source"].as_str().unwrap();
        Certificate::all(&decoded(source.split_once("base64,").unwrap().1))
    }
}

#[test]
fn the_bundle_and_the_user_data_come_before_each_leaf_for_thirty_years() {
    let mut cluster = Cluster::new();
    assert_eq!(cluster.settle(), [SIGNER, BUNDLE, USER_DATA, LEAF]);
    cluster.now += DAY * (8 * 365 - 1);
    assert_eq!(cluster.settle(), [""; 0]);

    cluster.now += DAY;
    assert_eq!(cluster.settle(), [SIGNER, BUNDLE, USER_DATA]);
    cluster.now += DAY;
    assert_eq!((cluster.settle(), cluster.trusted().len()), (vec![LEAF.to_owned()], 2));

    cluster.now += DAY * (2 * 365);
    assert_eq!(
        (cluster.settle(), cluster.trusted().len()),
        (vec![BUNDLE.to_owned(), USER_DATA.to_owned()], 1)
    );
    for _ in 0..40 {
        cluster.now += DAY * 183;
        cluster.settle();
        assert!(cluster.leaf().unwrap().not_after() > cluster.now + DAY * 365);
    }
}

#[test]
fn what_is_lost_is_made_again_without_a_gap_in_trust() {
    for (lost, expected) in [(SIGNER, &[SIGNER, BUNDLE, USER_DATA][..]), (BUNDLE, &[BUNDLE]), (LEAF, &[LEAF])]
    {
        let mut cluster = Cluster::new();
        cluster.settle();
        cluster.now += DAY;

        cluster.objects.remove(lost);

        assert_eq!(cluster.settle(), expected);
    }
}

#[test]
fn a_new_name_gets_a_new_leaf() {
    let mut cluster = Cluster::new();
    cluster.settle();

    cluster.host = "192.0.2.1";

    assert_eq!(cluster.settle(), [LEAF]);
    assert_eq!(cluster.leaf().unwrap().names(), [Name::parse("192.0.2.1").unwrap()].into());
}

#[test]
fn user_data_that_is_someone_elses_work_is_left_alone() {
    let mut labelled = user_data(1);
    labelled["metadata"]["labels"] =
        json!({"machineconfiguration.openshift.io/managed-ca-bundle-derived-from-configmap": ""});
    let mut cluster = Cluster::new();
    cluster.settle();
    for (secret, is_written) in
        [(user_data(2), false), (user_data(0), false), (labelled, false), (user_data(1), true)]
    {
        cluster.objects.insert(USER_DATA.into(), secret);

        assert_eq!(cluster.next_write().is_some(), is_written);
    }
}
