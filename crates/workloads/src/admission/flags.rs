//! The webhooks' flags, which also take upstream's environment.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, ensure};
use windlass_runtime::{
    Key, is_dns_label, parse_duration,
    webhook::{Certificates, Endpoint, Lifetimes},
};

const HEADING: &str = "Webhooks";
const UPSTREAM_SECRET: &str = "kruise-webhook-certs";
/// With the longest controller's name, it must fit an annotation's 63 characters.
const LONGEST_PREFIX: usize = 42;

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct WebhookFlags {
    /// Serve and register the webhooks, given --webhook-service or --webhook-host
    #[arg(long, default_value_t = true, help_heading = HEADING)]
    pub webhooks: bool,
    /// The Service, in the controller's own namespace, whose port 443 leads to --webhook-port
    #[arg(long, env = "SERVICE_NAME", value_name = "NAME", help_heading = HEADING)]
    webhook_service: Option<String>,
    /// The host at which the API server reaches a controller that has no Service
    #[arg(long, env = "WEBHOOK_HOST", value_name = "HOST", help_heading = HEADING)]
    webhook_host: Option<String>,
    /// 0 picks a free one
    #[arg(long, env = "WEBHOOK_PORT", default_value = "9876", value_name = "PORT", help_heading = HEADING)]
    webhook_port: u16,
    /// The address to listen on. By default all, or --webhook-host if that is a loopback address
    #[arg(long, value_name = "IP", help_heading = HEADING)]
    webhook_bind_address: Option<IpAddr>,
    /// The start of the webhook configurations' names, which decide the order of webhooks. The default sorts where
    /// upstream's do. Installs that run the same controller each need their own
    #[arg(long, default_value = "kruise-windlass", value_parser = parse_prefix, value_name = "NAME", help_heading = HEADING)]
    pub webhook_prefix: String,
    /// A ClusterRole with which the configurations and the Secret are to be deleted
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub webhook_owner: Option<String>,
    /// The Secret with the certificate, in the controller's own namespace
    #[arg(long, env = "SECRET_NAME", default_value = "windlass-workloads-certs", value_name = "NAME", help_heading = HEADING)]
    pub webhook_secret: String,
    /// How long a certificate lasts. A CA lasts ten times as long
    #[arg(long, default_value = "1y", value_parser = parse_term, value_name = "TIME", help_heading = HEADING)]
    webhook_cert_lifetime: Duration,
    /// How long before its end it is renewed: by default a third of its lifetime, and at most half
    #[arg(long, env = "CERTS_RENEW_BEFORE", value_parser = parse_calendar, value_name = "TIME", help_heading = HEADING)]
    webhook_cert_renew_before: Option<Duration>,
    /// Take over from kruise-manager though kinds that no Windlass install serves are in use
    #[arg(long, help_heading = HEADING)]
    pub force_takeover: bool,
}

impl WebhookFlags {
    fn host(&self) -> Option<&str> {
        self.webhook_host.as_deref().filter(|host| !host.is_empty())
    }

    pub fn service(&self) -> Option<&str> {
        self.webhook_service.as_deref().filter(|name| !name.is_empty())
    }

    pub fn is_reachable(&self) -> bool {
        self.host().or(self.service()).is_some()
    }

    pub fn address(&self) -> SocketAddr {
        let loopback = self.host().and_then(|host| host.parse().ok()).filter(IpAddr::is_loopback);
        (self.webhook_bind_address.or(loopback).unwrap_or(Ipv6Addr::UNSPECIFIED.into()), self.webhook_port)
            .into()
    }

    /// As upstream, a host wins over a Service.
    pub fn endpoint(&self, own_namespace: &str, port: u16) -> Endpoint {
        match self.host() {
            Some(host) => Endpoint::Host { host: host.into(), port },
            None => Endpoint::service(own_namespace, self.service().unwrap_or_default()),
        }
    }

    pub fn own_certificates(&self, upstream_namespace: &str) -> anyhow::Result<Certificates> {
        let lifetimes = Lifetimes::new(self.webhook_cert_lifetime, self.webhook_cert_renew_before);
        let inherit_from = Key::namespaced(upstream_namespace, UPSTREAM_SECRET);
        Ok(Certificates::Own { lifetimes: lifetimes.context("--webhook-cert-lifetime")?, inherit_from })
    }
}

fn parse_prefix(text: &str) -> anyhow::Result<String> {
    ensure!(
        is_dns_label(text) && text.len() <= LONGEST_PREFIX,
        "expected a DNS label of up to {LONGEST_PREFIX} characters"
    );
    Ok(text.into())
}

/// Upstream's form, in which `m` is a month.
fn parse_calendar(text: &str) -> anyhow::Result<Duration> {
    let in_unit =
        |(unit, days): (char, u64)| Some(u64::from(text.strip_suffix(unit)?.parse::<u16>().ok()?) * days);
    let days = [('d', 1), ('m', 30), ('y', 365)].into_iter().find_map(in_unit);
    Ok(Duration::from_secs(days.context("expected days, months or years, such as 90d, 6m or 1y")? * 86_400))
}

/// That form, or one such as `36h`.
fn parse_term(text: &str) -> anyhow::Result<Duration> {
    parse_calendar(text).or_else(|error| parse_duration(text).map_err(|_| error))
}
