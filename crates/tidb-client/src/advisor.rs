//! An outside service that says how many extra members a cluster should have.

use serde::Deserialize;

use crate::server::{Server, segment};
use crate::{Cause, Http, Result};

/// `origin` is its scheme, host and port.
pub async fn recommended_replicas(
    http: &Http,
    origin: &str,
    path: &str,
    [namespace, name, component]: [&str; 3],
) -> Result<u32> {
    #[derive(Deserialize)]
    struct Advice {
        name: String,
        namespace: String,
        #[serde(rename = "type")]
        component: String,
        #[serde(rename = "recommendedReplicas")]
        replicas: u32,
    }
    let server = Server::new(http, origin);
    let query =
        format!("name={}&namespace={}&type={}", segment(name), segment(namespace), segment(component));
    let call = server.get(format!("/{}?{query}", path.trim_start_matches('/')));
    let advice: Advice = call.json().await?;
    if [&*advice.namespace, &*advice.name, &*advice.component] != [namespace, name, component] {
        return Err(call.error(Cause::Unreadable("it is about another cluster or component".into())));
    }
    Ok(advice.replicas)
}
