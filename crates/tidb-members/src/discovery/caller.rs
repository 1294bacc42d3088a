//! What callers send, checked. Their words come back in command lines, so only the characters of addresses get through.

use base64::prelude::{BASE64_STANDARD, Engine};
use windlass_tidb_client::Member;

/// The one cluster that this service is for.
#[derive(Clone, Debug)]
pub struct Home {
    pub name: String,
    pub namespace: String,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadRequest {
    #[error("expected an address in base64")]
    Encoding,
    #[error("{found:?} is not a member of this cluster: expected {expected}")]
    Stranger { found: String, expected: String },
}

pub fn peer_port(is_dm: bool) -> u16 {
    if is_dm { 8291 } else { 2380 }
}

/// A PD member or a DM-master with an empty disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    pub ordinal: u32,
    pub pod: String,
    /// The name by which its peers will reach it.
    pub host: String,
    pub is_dm: bool,
}

impl Caller {
    pub fn is(&self, member: &Member) -> bool {
        member.name == self.pod || member.name == self.host
    }

    /// Reads what follows `/new/`: the member's peer address in base64, and perhaps the kind of member.
    pub fn parse(path: &str, home: &Home) -> Result<Self, BadRequest> {
        // Base64 has slashes too, but comes in fours.
        let (address, is_dm) = match path.split_at_checked(path.len() / 4 * 4) {
            Some((encoded, kind @ ("" | "/pd" | "/dm"))) => (decode_address(encoded)?, kind == "/dm"),
            _ => return Err(BadRequest::Encoding),
        };
        let Home { name, namespace } = home;
        let port = format!(":{}", peer_port(is_dm));
        let (set, peers) = match is_dm {
            true => (format!("{name}-dm-master"), format!("{name}-dm-master-peer")),
            false => (format!("{name}-pd"), format!("{name}-pd-peer.{namespace}.svc")),
        };
        let member = || {
            let host = address.strip_suffix(&port)?;
            let (pod, service) = host.split_once('.')?;
            let ordinal = pod.rsplit_once('-')?.1.parse().ok()?;
            let domain = service.strip_prefix(&peers)?;
            let is_domain =
                domain.is_empty() || (domain.starts_with('.') && !domain.contains([':', '/', '[', ']']));
            (is_domain && pod == format!("{set}-{ordinal}")).then(|| Self {
                is_dm,
                ordinal,
                pod: pod.into(),
                host: host.into(),
            })
        };
        member().ok_or_else(|| BadRequest::Stranger {
            found: address.clone(),
            expected: format!("{set}-N.{peers}[.DOMAIN]{port}"),
        })
    }
}

/// Scripts encode with `echo`, which adds a newline.
pub fn decode_address(encoded: &str) -> Result<String, BadRequest> {
    let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.as_deref()
        .map(str::trim_end)
        .filter(|text| is_address(text))
        .map(String::from)
        .ok_or(BadRequest::Encoding)
}

pub fn is_address(text: &str) -> bool {
    (1..=512).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:/[]".contains(&byte))
}
