//! TLS profiles.

use crate::records::records;

records! {
    /// The TLS versions and ciphers that a server accepts.
    TlsSecurityProfile {
        /// One of Mozilla's three profiles, or Custom. Empty means Intermediate.
        #[serde(rename = "type")]
        #[cfg_attr(feature = "schema", schemars(extend("enum" = ["Old", "Intermediate", "Modern", "Custom"])))]
        type_: String,
        /// The settings of type Custom.
        custom: Option<CustomTlsProfile>,
        /// May accompany type Old.
        old: Option<NoSettings>,
        /// May accompany type Intermediate.
        intermediate: Option<NoSettings>,
        /// May accompany type Modern.
        modern: Option<NoSettings>,
    }

    /// A profile of one's own.
    CustomTlsProfile {
        /// By their names in OpenSSL.
        ciphers: Vec<String>,
        /// From VersionTLS10 to VersionTLS13.
        #[serde(rename = "minTLSVersion")]
        min_tls_version: String,
    }

    /// An object whose presence is all that it says.
    NoSettings {}
}
