//! Which pool a node belongs to. It is decided by the pools' names.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use windlass_runtime::{Labels, Selector, SelectorError};

pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";

pub fn is_control_plane(labels: &Labels) -> bool {
    ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"]
        .iter()
        .any(|it| labels.contains_key(*it))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Membership<'a> {
    Unmanaged,
    Member(&'a str),
    /// A member of `master` that a custom pool selects in vain.
    MasterDespite(&'a str),
    /// Several custom pools select it, so it belongs to none.
    Contested(Vec<&'a str>),
}

impl<'a> Membership<'a> {
    pub fn pool(&self) -> Option<&'a str> {
        match self {
            Self::Member(pool) => Some(pool),
            Self::MasterDespite(_) => Some(MASTER),
            Self::Unmanaged | Self::Contested(_) => None,
        }
    }
}

/// The node selectors of all pools.
#[derive(Debug, Default)]
pub struct Claims {
    selectors: Vec<(String, Selector)>,
    /// Pools whose selector cannot be read.
    broken: Vec<String>,
}

/// `None` if the pool selects no node.
pub fn node_selector(selector: Option<&LabelSelector>) -> Result<Option<Selector>, SelectorError> {
    let selector = selector.map(Selector::try_from).transpose()?;
    Ok(selector.filter(|selector| !selector.selects_all()))
}

impl Claims {
    /// `pools` gives each one's name and node selector.
    pub fn new<'a>(
        pools: impl Iterator<Item = (&'a str, Option<&'a LabelSelector>)>,
        undecodable: Vec<String>,
    ) -> Self {
        let mut claims = Self { selectors: Vec::new(), broken: undecodable };
        for (pool, selector) in pools {
            match node_selector(selector) {
                Ok(selector) => claims.selectors.extend(selector.map(|selector| (pool.into(), selector))),
                Err(_) => claims.broken.push(pool.into()),
            }
        }
        claims
    }

    /// Whether the pool's selector matches, whichever pool the node then belongs to.
    pub fn selects(&self, pool: &str, labels: &Labels) -> bool {
        self.selectors.iter().any(|(name, selector)| name == pool && selector.matches(labels))
    }

    pub fn of(&self, labels: &Labels, desired_config: &str) -> Membership<'_> {
        // A typo in a custom pool must not hand its nodes to `worker`, which would reboot them all.
        let held = self.broken.iter().any(|pool| rendered_for(desired_config) == Some(pool));
        if held || labels.get("kubernetes.io/os").is_some_and(|os| os == "windows") {
            return Membership::Unmanaged;
        }
        let (mut master, mut worker, mut custom) = (false, false, Vec::new());
        for (pool, _) in self.selectors.iter().filter(|(_, selector)| selector.matches(labels)) {
            match pool.as_str() {
                MASTER => master = true,
                WORKER => worker = true,
                pool => custom.push(pool),
            }
        }
        match custom[..] {
            [] if master => Membership::Member(MASTER),
            [] if worker => Membership::Member(WORKER),
            [] => Membership::Unmanaged,
            [pool] if master => Membership::MasterDespite(pool),
            [pool] => Membership::Member(pool),
            _ => Membership::Contested(custom),
        }
    }
}

/// The pool in `rendered-<pool>-<digest>`.
pub fn rendered_for(config: &str) -> Option<&str> {
    Some(config.strip_prefix("rendered-")?.rsplit_once('-')?.0)
}
