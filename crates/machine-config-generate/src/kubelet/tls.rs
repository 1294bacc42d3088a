//! A TLS profile, in the kubelet's terms.

use windlass_api::openshift_config::TlsSecurityProfile;

/// The suites that Go has, by their names in OpenSSL and at IANA, from the strongest. Each profile takes the first few.
const SUITES: [(&str, &str); 21] = [
    ("TLS_AES_128_GCM_SHA256", "TLS_AES_128_GCM_SHA256"),
    ("TLS_AES_256_GCM_SHA384", "TLS_AES_256_GCM_SHA384"),
    ("TLS_CHACHA20_POLY1305_SHA256", "TLS_CHACHA20_POLY1305_SHA256"),
    ("ECDHE-ECDSA-AES128-GCM-SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"),
    ("ECDHE-RSA-AES128-GCM-SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"),
    ("ECDHE-ECDSA-AES256-GCM-SHA384", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"),
    ("ECDHE-RSA-AES256-GCM-SHA384", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384"),
    ("ECDHE-ECDSA-CHACHA20-POLY1305", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"),
    ("ECDHE-RSA-CHACHA20-POLY1305", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256"),
    ("ECDHE-ECDSA-AES128-SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256"),
    ("ECDHE-RSA-AES128-SHA256", "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256"),
    ("ECDHE-ECDSA-AES128-SHA", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA"),
    ("ECDHE-RSA-AES128-SHA", "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA"),
    ("ECDHE-ECDSA-AES256-SHA", "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA"),
    ("ECDHE-RSA-AES256-SHA", "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA"),
    ("AES128-GCM-SHA256", "TLS_RSA_WITH_AES_128_GCM_SHA256"),
    ("AES256-GCM-SHA384", "TLS_RSA_WITH_AES_256_GCM_SHA384"),
    ("AES128-SHA256", "TLS_RSA_WITH_AES_128_CBC_SHA256"),
    ("AES128-SHA", "TLS_RSA_WITH_AES_128_CBC_SHA"),
    ("AES256-SHA", "TLS_RSA_WITH_AES_256_CBC_SHA"),
    ("DES-CBC3-SHA", "TLS_RSA_WITH_3DES_EDE_CBC_SHA"),
];

pub struct Tls {
    pub min_version: String,
    pub suites: Vec<&'static str>,
    /// Those of a custom profile that Go lacks.
    pub unknown: Vec<String>,
}

impl Tls {
    /// An error reads "field: cause", below the profile.
    pub fn of(profile: &TlsSecurityProfile) -> Result<Self, String> {
        let named = |version: &str, count| {
            let suites = SUITES.iter().take(count).map(|(_, iana)| *iana).collect();
            Ok(Self { min_version: version.into(), suites, unknown: Vec::new() })
        };
        let custom = match (&*profile.type_, &profile.custom) {
            ("Custom", Some(custom)) => custom,
            ("Custom", None) | (_, Some(_)) => {
                return Err("custom: goes with type Custom, and only with that".into());
            }
            ("Old", _) => return named("VersionTLS10", SUITES.len()),
            ("Intermediate" | "", _) => return named("VersionTLS12", 9),
            ("Modern", _) => return named("VersionTLS13", 3),
            (other, _) => return Err(format!("type: {other:?} is not Old, Intermediate, Modern or Custom")),
        };
        if !matches!(custom.min_tls_version.strip_prefix("VersionTLS1"), Some("0" | "1" | "2" | "3")) {
            return Err("custom.minTLSVersion: must be one from VersionTLS10 to VersionTLS13".into());
        }
        let known = |name: &String| {
            SUITES.iter().find(|(openssl, iana)| name == openssl || name == iana).map(|it| it.1)
        };
        let suites = Vec::from_iter(custom.ciphers.iter().filter_map(known));
        if suites.is_empty() && !custom.ciphers.is_empty() {
            return Err("custom.ciphers: the kubelet has none of these".into());
        }
        let unknown = custom.ciphers.iter().filter(|name| known(name).is_none()).cloned().collect();
        Ok(Self { min_version: custom.min_tls_version.clone(), suites, unknown })
    }
}
