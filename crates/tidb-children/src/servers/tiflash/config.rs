//! TiFlash's two files: one for the server, and one for the Raft proxy inside it.

use std::sync::LazyLock;

use toml::Table;
use windlass_api::tidb::TiflashSpec;

use super::TLS;
use crate::config::{File, merge};
use crate::names::qualified;
use crate::script::PdAddress;
use crate::servers::any_address;
use crate::{Component, Invalid, Names, given, image, is_on};

const KEEP_PORTS: &str = "tidb.pingcap.com/tiflash-710-keep-ports";

static BEFORE_5_4: LazyLock<Table> =
    LazyLock::new(|| include_str!("before_5_4.toml").parse().expect("the built-in defaults are TOML"));

pub(super) fn files<'a>(
    names: Names,
    spec: &'a TiflashSpec,
    image: &str,
    reads_templates: bool,
) -> Result<[File<'a>; 2], Invalid> {
    let sources = spec.config.as_ref();
    let mut server =
        File::read("config_templ.toml", "config.config", sources.and_then(|both| both.config.as_ref()))?;
    let mut proxy =
        File::read("proxy_templ.toml", "config.proxy", sources.and_then(|both| both.proxy.as_ref()))?;
    let threshold = server.get("flash.overlap_threshold");
    if threshold.is_some_and(|value| !value.as_float().is_some_and(|ratio| (0.0..=1.0).contains(&ratio))) {
        return Err(server.refuse("flash.overlap_threshold", "must be a float from 0.0 to 1.0"));
    }

    let is_old = image::is_at_least(image, 5, 4) != Some(true);
    let disks = (0..spec.storage_claims.len()).map(|disk| format!("/data{disk}/db")).collect();
    match is_old {
        true => lay_out_before_5_4(&mut server, disks, names.has_tls())?,
        false => lay_out(&mut server, disks)?,
    }
    server.set_default("tmp_path", "/data0/tmp")?;
    server.set_default("logger.log", "/data0/logs/server.log")?;
    server.set_default("logger.errorlog", "/data0/logs/error.log")?;
    server.set_default("flash.flash_cluster.log", "/data0/logs/flash_cluster_manager.log")?;
    server.set_default("flash.proxy.data-dir", "/data0/proxy")?;
    proxy.set_default("log-level", "info")?;

    set_addresses(names, &mut server, &mut proxy, is_old, reads_templates && !is_old)?;
    if image::is_at_least(image, 7, 1) != Some(true) || names.annotation(KEEP_PORTS).is_some() {
        let [tcp, http] =
            if names.has_tls() { ["tcp_port_secure", "https_port"] } else { ["tcp_port", "http_port"] };
        server.set_default(tcp, 9000)?;
        server.set_default(http, 8123)?;
    }
    if names.has_tls() {
        secure(&mut server, &mut proxy)?;
    }
    Ok([server, proxy])
}

/// `path` and `raft.kvstore_path` are older spellings, which must not be contradicted.
fn lay_out(server: &mut File, disks: Vec<String>) -> Result<(), Invalid> {
    if server.get("path").is_none() {
        server.set_default("storage.main.dir", disks)?;
    }
    if server.get("raft.kvstore_path").is_none() {
        server.set_default("storage.raft.dir", vec!["/data0/kvstore"])?;
    }
    Ok(())
}

fn lay_out_before_5_4(server: &mut File, disks: Vec<String>, tls: bool) -> Result<(), Invalid> {
    let own = std::mem::replace(&mut server.table, BEFORE_5_4.clone());
    merge(&mut server.table, &own);
    if !tls {
        server.table.retain(|key, _| !matches!(key, "tcp_port_secure" | "https_port"));
    }
    server.set_default("path", disks.join(","))
}

fn set_addresses(
    names: Names,
    server: &mut File,
    proxy: &mut File,
    is_old: bool,
    by_flags: bool,
) -> Result<(), Invalid> {
    let spec = names.spec();
    let ipv6 = is_on(spec.prefer_ipv6);
    let any = any_address(ipv6);
    if ipv6 || is_old {
        server.set_default("listen_host", any.trim_matches(['[', ']']))?;
        server.set_default("status.metrics_port", 8234)?;
    }
    server.set_default("flash.proxy.addr", format!("{any}:20170"))?;
    proxy.set_default("server.status-addr", format!("{any}:20292"))?;
    if by_flags {
        server.set_default("flash.proxy.config", "/etc/tiflash/proxy_templ.toml")?;
    } else {
        let host =
            format!("{}-POD_NUM.{}", names.set(Component::TiFlash), names.pod_domain(Component::TiFlash));
        server.set_default("flash.proxy.config", "/data0/proxy.toml")?;
        server.set_default("flash.service_addr", format!("{any}:3930"))?;
        server.set_default("flash.proxy.advertise-addr", format!("{host}:20170"))?;
        proxy.set_default("server.engine-addr", format!("{host}:3930"))?;
        proxy.set_default("server.advertise-status-addr", format!("{host}:20292"))?;
    }

    let service =
        |component: Component, is_local: bool, suffix: &str| match names.joined().filter(|_| !is_local) {
            Some(joined) => {
                let namespace = given(&joined.namespace).unwrap_or(names.namespace());
                qualified(
                    &format!("{}-{}{suffix}", joined.name, component.name()),
                    namespace,
                    given(&joined.cluster_domain),
                )
            }
            None => qualified(&names.set(component), names.namespace(), None),
        };
    let tidb =
        service(Component::TiDb, spec.tidb.is_some(), if names.is_across_k8s() { "-peer" } else { "" });
    server.set_default("flash.tidb_status_addr", format!("{tidb}:10080"))?;
    let pd = if !is_old && names.has_v2_scripts() && PdAddress::are_listed_preferred(spec) {
        spec.pd_addresses.join(",")
    } else if names.is_across_k8s() {
        "PD_ADDR".into()
    } else {
        format!("{}:2379", service(Component::Pd, spec.pd.is_some(), ""))
    };
    server.set_default("raft.pd_addr", pd)
}

fn secure(server: &mut File, proxy: &mut File) -> Result<(), Invalid> {
    server.table.retain(|key, _| !matches!(key, "tcp_port" | "http_port"));
    server.set_tls(TLS, Some("security.ca_path"), "security.cert_path", "security.key_path")?;
    proxy.set_tls(TLS, Some("security.ca-path"), "security.cert-path", "security.key-path")?;
    match server.get("security.cert_allowed_cn") {
        Some(allowed) => proxy.set_default("security.cert-allowed-cn", allowed.clone()),
        None => Ok(()),
    }
}
