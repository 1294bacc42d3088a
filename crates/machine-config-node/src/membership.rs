//! Which pool a node belongs to. It is decided by the pools' names.

use windlass_runtime::{Object, Selector, SelectorError};

use crate::view::{Node, Pool};

pub const MASTER: &str = "master";
const WORKER: &str = "worker";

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
pub fn node_selector(pool: &Pool) -> Result<Option<Selector>, SelectorError> {
    let selector = pool.spec.node_selector.as_ref().map(Selector::try_from).transpose()?;
    Ok(selector.filter(|selector| !selector.selects_all()))
}

impl Claims {
    pub fn new<'a>(pools: impl IntoIterator<Item = &'a Object<Pool>>, undecodable: Vec<String>) -> Self {
        let mut claims = Self { selectors: Vec::new(), broken: undecodable };
        for pool in pools {
            match node_selector(pool) {
                Ok(selector) => {
                    claims.selectors.extend(selector.map(|selector| (pool.name().into(), selector)))
                }
                Err(_) => claims.broken.push(pool.name().into()),
            }
        }
        claims
    }

    pub fn of(&self, node: &Node) -> Membership<'_> {
        // A typo in a custom pool must not hand its nodes to `worker`, which would reboot them all.
        let held = self.broken.iter().any(|pool| rendered_for(&node.desired_config) == Some(pool));
        if held || node.windows {
            return Membership::Unmanaged;
        }
        let (mut master, mut worker, mut custom) = (false, false, Vec::new());
        for (pool, _) in self.selectors.iter().filter(|(_, selector)| selector.matches(&node.labels)) {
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
fn rendered_for(config: &str) -> Option<&str> {
    Some(config.strip_prefix("rendered-")?.rsplit_once('-')?.0)
}
