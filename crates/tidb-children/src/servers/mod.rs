//! How each component differs. A module here turns its part of the spec into a [`Description`].
//!
//! The structs that implement [`Layout`] and [`Start`] hold resolved inputs and nothing else. They are hashed
//! into the fingerprint as they are, so what they render cannot depend on anything that it misses.

mod dm;
mod microservice;
mod observers;
mod pd;
mod pump;
mod ticdc;
mod tidb;
mod tiflash;
mod tikv;
mod tiproxy;

use serde::Serialize;
use windlass_runtime::Digest;

pub(crate) use self::tidb::is_exposed;
use crate::component::{self, Declared};
use crate::config::Config;
use crate::pod::{Inputs, Layout};
use crate::service::WantedService;
use crate::storage::{Claim, storage_mounts};
use crate::{Component, Family, Invalid, Names, given, image, is_on};

/// The inputs of a start script. An adopted script is kept until they change, so they must also cover all that
/// upstream's script is rendered from.
pub(crate) trait Start {
    fn script(&self) -> String;
}

/// Inputs behind a trait, with their digest.
pub(crate) struct Hashed<T: ?Sized> {
    pub digest: Digest,
    pub inputs: T,
}

fn hashed<T: Serialize>(inputs: T) -> Box<Hashed<T>> {
    Box::new(Hashed { digest: Digest::of(&inputs), inputs })
}

pub(crate) struct Description<'a> {
    pub pod: Inputs<'a>,
    pub layout: Box<Hashed<dyn Layout + Send + Sync + 'a>>,
    /// The script in the ConfigMap. One in the pod template is part of the layout.
    pub start: Option<Box<Hashed<dyn Start + Send + Sync + 'a>>>,
    pub config: Config<'a>,
    pub claims: Vec<Claim<'a>>,
    pub services: Vec<WantedService>,
}

/// Errors name fields from the component down.
pub(crate) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
) -> Option<Result<Description<'a>, Invalid>> {
    let spec = names.spec();
    let mut pod =
        Inputs::resolve(names, declared.component.name(), declared.common, image::image(spec, declared));
    pod.service_account = declared.service_account.or(given(&spec.service_account)).map(Into::into);
    pod.storage_mounts = storage_mounts(declared);
    Some(match declared.component {
        Component::Tso | Component::Scheduling => {
            microservice::describe(names, declared, component::microservice(spec, declared.component)?, pod)
        }
        Component::Pd => pd::describe(names, declared, spec.pd.as_ref()?, pod),
        Component::TiProxy => tiproxy::describe(names, declared, spec.tiproxy.as_ref()?, pod),
        Component::TiFlash => tiflash::describe(names, declared, spec.tiflash.as_ref()?, pod),
        Component::TiKv => tikv::describe(names, declared, spec.tikv.as_ref()?, pod),
        Component::Pump => pump::describe(names, declared, spec.pump.as_ref()?, pod),
        Component::TiDb => tidb::describe(names, declared, spec.tidb.as_ref()?, pod),
        Component::TiCdc => ticdc::describe(names, declared, spec.ticdc.as_ref()?, pod),
        Component::DmMaster | Component::DmWorker | Component::NgMonitoring | Component::Dashboard => {
            match names.family() {
                Family::Dm(dm) if declared.component == Component::DmMaster => {
                    dm::master(names, dm, dm.master.as_ref()?, pod)
                }
                Family::Dm(dm) => dm::worker(names, dm, dm.worker.as_ref()?, pod),
                Family::NgMonitoring(own, served) => {
                    observers::ng_monitoring(names, declared, own, served, pod)
                }
                Family::Dashboard(own, served) => observers::dashboard(names, declared, own, served, pod),
                Family::Tidb | Family::Monitor => return None,
            }
        }
    })
}

/// The facts of a cluster that several components depend on.
impl<'a> Names<'a> {
    pub(crate) fn has_v2_scripts(self) -> bool {
        self.spec().start_script_version.as_deref() == Some("v2")
    }

    fn time_zone(self) -> &'a str {
        self.spec().timezone.as_deref().unwrap_or_default()
    }

    pub(crate) fn time_zone_or_utc(self) -> &'a str {
        given(&self.spec().timezone).unwrap_or("UTC")
    }

    /// TiDB's TLS for SQL clients, if it is on.
    pub fn sql_tls(self) -> Option<&'a windlass_api::tidb::TidbTlsClient> {
        self.spec().tidb.as_ref()?.tls_client.as_ref().filter(|tls| is_on(tls.enabled))
    }

    pub fn skips_tls_to_tidb(self) -> bool {
        self.annotation("tidb.tidb.pingcap.com/skip-tls-when-connect-tidb").is_some()
    }

    pub fn sql_client_secret(self, chosen: &Option<String>) -> String {
        given(chosen).map_or_else(|| format!("{}-tidb-client-secret", self.cluster()), Into::into)
    }
}

fn sql_server_secret(cluster: &str) -> String {
    format!("{cluster}-tidb-server-secret")
}

fn any_address(ipv6: bool) -> &'static str {
    if ipv6 { "[::]" } else { "0.0.0.0" }
}
