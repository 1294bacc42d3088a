//! What is inside an instance's own API.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::{
        admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration},
        core::v1::{Namespace, Service},
        rbac::v1::{ClusterRole, ClusterRoleBinding},
    },
    kube_aggregator::pkg::apis::apiregistration::v1::APIService,
};
use windlass_runtime::{Cache, Object, ObjectRef, Reader, View, Watch};

use super::Live;
use crate::{
    names::{SYSTEM_NAMESPACE, label},
    render::registrations::{MUTATING, PROXY_ADMIN, VALIDATING},
    view::{Crd, Registered, Registration},
};

#[derive(Default)]
pub struct Api {
    pub crds: BTreeMap<String, Live<Crd>>,
    pub registrations: Vec<Object<Registration>>,
}

impl Api {
    pub fn get(&self, target: &ObjectRef) -> Option<&Object<Registration>> {
        self.registrations.iter().find(|live| live.id.key == target.key && live.id.kind == target.kind)
    }
}

type Lister = Box<dyn Fn() -> Vec<Object<Registration>> + Send + Sync>;

pub(super) struct ApiCaches {
    pub reader: Reader,
    crds: Cache<Crd>,
    registrations: [Lister; 7],
}

impl ApiCaches {
    pub fn open(reader: Reader) -> Self {
        let karmadas = format!("{}=true", label::SYSTEM).parse().expect("it is made of constants");
        let registrations = [
            lister::<Namespace>(reader.watch().named(SYSTEM_NAMESPACE)),
            lister::<Service>(reader.watch().in_namespace(SYSTEM_NAMESPACE)),
            lister::<APIService>(reader.watch()),
            lister::<MutatingWebhookConfiguration>(reader.watch().named(MUTATING)),
            lister::<ValidatingWebhookConfiguration>(reader.watch().named(VALIDATING)),
            lister::<ClusterRole>(reader.watch().labels(&karmadas)),
            lister::<ClusterRoleBinding>(reader.watch().named(PROXY_ADMIN)),
        ];
        Self { crds: reader.watch().start(), registrations, reader }
    }

    pub fn contents(&self) -> Api {
        Api {
            crds: self.crds.all().into_iter().map(|crd| (crd.name().into(), crd)).collect(),
            registrations: self.registrations.iter().flat_map(|list| list()).collect(),
        }
    }
}

fn lister<K>(watch: Watch<Registered<K>>) -> Lister
where
    Registered<K>: View,
{
    let cache = watch.start();
    Box::new(move || cache.all().iter().map(|live| live.with_view(live.0.clone())).collect())
}
