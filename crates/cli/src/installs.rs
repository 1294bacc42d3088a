//! Starts a controller for its forecasts, with the flags that it runs with in the cluster.

use std::collections::BTreeSet;

use anyhow::Context;
use k8s_openapi::api::apps::v1::Deployment;
use serde_json::Value;
use windlass_runtime::{Kind, Understudy};

use crate::{
    cluster::Cluster,
    json::{Whole, items, text},
    product::{PRODUCTS, Product},
};

#[derive(clap::Args)]
pub struct Overrides {
    /// A flag for a controller, as CONTROLLER=FLAG,
    /// such as istio=--charts-dir=./charts
    #[arg(long, value_name = "ARG", value_parser = parse_override, verbatim_doc_comment)]
    controller_arg: Vec<(&'static str, String)>,
}

fn parse_override(text: &str) -> Result<(&'static str, String), String> {
    let programs = PRODUCTS.iter().map(|product| product.program);
    let (name, flag) = text.split_once('=').ok_or("expected CONTROLLER=FLAG")?;
    let known = || format!("the controllers are {}", Vec::from_iter(programs.clone()).join(", "));
    Ok((programs.clone().find(|program| *program == name).ok_or_else(known)?, flag.into()))
}

pub struct Installs<'a> {
    cluster: &'a Cluster,
    overrides: &'a Overrides,
    /// The containers of Windlass's Deployments. `None` if they may not be read.
    containers: Option<Vec<Value>>,
}

impl<'a> Installs<'a> {
    pub async fn find(cluster: &'a Cluster, overrides: &'a Overrides) -> anyhow::Result<Self> {
        let ours = "app.kubernetes.io/part-of=windlass".parse()?;
        let found = cluster.watch::<Whole>(&Kind::of::<Deployment>(), None).labels(&ours).list().await.ok();
        let containers = found.map(|all| {
            all.iter()
                .flat_map(|it| items(&it.0["spec"]["template"]["spec"]["containers"]))
                .cloned()
                .collect()
        });
        Ok(Self { cluster, overrides, containers })
    }

    /// One list for each different way in which it is installed.
    fn flags(&self, product: &Product) -> BTreeSet<Vec<String>> {
        let installed =
            self.containers.iter().flatten().filter(|container| container["name"] == product.program);
        installed.map(|container| deciding(items(&container["args"]), product.deciding_flags)).collect()
    }

    /// Why its forecasts may rest on other flags than it runs with.
    pub fn doubt(&self, product: &Product) -> Option<String> {
        let cause = match self.flags(product).len() {
            _ if product.deciding_flags.is_empty() => return None,
            1 => return None,
            0 if self.containers.is_none() => "Deployments may not be listed, so default flags are assumed",
            0 => "A controller has no Deployment here, so its default flags are assumed",
            _ => "A controller's Deployments differ in their flags, and those of one are taken",
        };
        Some(cause.into())
    }

    /// With no `namespaces`, it reads all.
    pub async fn start(
        &self,
        product: &Product,
        kinds: &[&Kind],
        namespaces: &[&str],
    ) -> anyhow::Result<Understudy> {
        let mut flags = self.flags(product).pop_first().unwrap_or_default();
        flags.extend(product.controllers_flag(kinds));
        flags.extend(namespaces.iter().map(|namespace| format!("--namespace={namespace}")));
        let own = self.overrides.controller_arg.iter().filter(|(program, _)| *program == product.program);
        flags.extend(own.map(|(_, flag)| flag.clone()));
        let started = (product.start)(&self.cluster.preview, &flags).await;
        started.with_context(|| format!("cannot foresee what {} does", product.program))
    }
}

/// Whoever can edit a Deployment must not get to choose what runs on this machine, so only `wanted` flags are taken.
fn deciding(args: &[Value], wanted: &[&str]) -> Vec<String> {
    let (mut words, mut flags) = (args.iter().map(text).peekable(), Vec::new());
    while let Some(word) = words.next() {
        let flag = word.trim_start_matches('-');
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        if word.starts_with('-') && wanted.contains(&name) {
            let value = value.or_else(|| words.next_if(|next| !next.starts_with('-')));
            flags.push(value.map_or_else(|| format!("--{name}"), |value| format!("--{name}={value}")));
        }
    }
    flags
}
