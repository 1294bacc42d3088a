//! X.509 keys and certificates: reading those that others made, and issuing our own. Nothing here does I/O.

mod issue;
mod key;
mod name;

use std::collections::BTreeSet;

use der::{Decode, Encode};
pub use issue::{Request, Usage};
use jiff::Timestamp;
pub(crate) use key::provider;
pub use key::{Algorithm, PrivateKey};
pub use name::Name;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use x509_cert::{
    ext::pkix::{BasicConstraints, SubjectAltName},
    time::Time,
};

/// None of these shows any part of a key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it holds no {0} in PEM")]
    NotPem(&'static str),
    #[error("it is not valid X.509: {0}")]
    Encoding(#[from] der::Error),
    #[error("the key must be RSA of 2048 to 4096 bits, or ECDSA on P-256 or P-384")]
    UnsupportedKey,
    #[error("the key does not belong to the certificate")]
    Mismatch,
    #[error("cannot {0}")]
    Failed(&'static str),
}

/// The first certificate of a PEM file, and that whole file.
#[derive(Clone, Debug)]
pub struct Certificate {
    pem: Vec<u8>,
    parsed: x509_cert::Certificate,
}

impl Certificate {
    pub fn parse(pem: &[u8]) -> Result<Self, Error> {
        let der = CertificateDer::from_pem_slice(pem).map_err(|_| Error::NotPem("certificate"))?;
        Ok(Self { pem: pem.into(), parsed: x509_cert::Certificate::from_der(&der)? })
    }

    /// Each certificate of a bundle that can be read, as a file of its own.
    pub fn all(bundle: &[u8]) -> Vec<Self> {
        let own_file = |der: CertificateDer| {
            let pem = der::pem::encode_string("CERTIFICATE", der::pem::LineEnding::LF, &der).ok()?;
            Self::parse(pem.as_bytes()).ok()
        };
        CertificateDer::pem_slice_iter(bundle).filter_map(|der| own_file(der.ok()?)).collect()
    }

    pub fn pem(&self) -> &[u8] {
        &self.pem
    }

    pub fn not_before(&self) -> Timestamp {
        timestamp(self.parsed.tbs_certificate().validity().not_before)
    }

    pub fn not_after(&self) -> Timestamp {
        timestamp(self.parsed.tbs_certificate().validity().not_after)
    }

    /// As RFC 4514 writes it, such as `CN=system:admin,O=system:masters`.
    pub fn subject(&self) -> String {
        self.parsed.tbs_certificate().subject().to_string()
    }

    pub fn issuer(&self) -> String {
        self.parsed.tbs_certificate().issuer().to_string()
    }

    /// Its alternative names that are hosts or addresses.
    pub fn names(&self) -> BTreeSet<Name> {
        let names = self.parsed.tbs_certificate().get_extension::<SubjectAltName>().ok().flatten();
        names.iter().flat_map(|(_, names)| &names.0).filter_map(Name::decode).collect()
    }

    pub fn is_authority(&self) -> bool {
        let constraints = self.parsed.tbs_certificate().get_extension::<BasicConstraints>();
        constraints.ok().flatten().is_some_and(|(_, constraints)| constraints.ca)
    }

    pub fn is_signed_by(&self, authority: &Self) -> bool {
        let (ours, theirs) = (self.parsed.tbs_certificate(), authority.parsed.tbs_certificate());
        let key = theirs.subject_public_key_info().subject_public_key.raw_bytes();
        let signature = self.parsed.signature().raw_bytes();
        let verifies = |signed: Vec<u8>| {
            let algorithms = provider().signature_verification_algorithms.all;
            algorithms.iter().any(|algorithm| algorithm.verify_signature(key, &signed, signature).is_ok())
        };
        ours.issuer() == theirs.subject() && ours.to_der().is_ok_and(verifies)
    }

    /// Whether all that one of two CAs has signed is valid under the other.
    pub fn has_identity_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.parsed.tbs_certificate(), other.parsed.tbs_certificate());
        ours.subject() == theirs.subject()
            && ours.subject_public_key_info() == theirs.subject_public_key_info()
    }
}

/// A certificate with its key.
#[derive(Clone, Debug)]
pub struct Identity {
    pub certificate: Certificate,
    pub key: PrivateKey,
}

impl Identity {
    pub fn new(certificate: Certificate, key: PrivateKey) -> Result<Self, Error> {
        let certified = certificate.parsed.tbs_certificate().subject_public_key_info();
        if certified.subject_public_key != key.public().subject_public_key {
            return Err(Error::Mismatch);
        }
        Ok(Self { certificate, key })
    }

    pub fn parse(certificate: &[u8], key: &[u8]) -> Result<Self, Error> {
        Self::new(Certificate::parse(certificate)?, PrivateKey::parse(key)?)
    }
}

/// X.509's "never", the last second of the year 9999, is past the last timestamp.
fn timestamp(time: Time) -> Timestamp {
    Timestamp::from_second(time.to_unix_duration().as_secs().cast_signed()).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests;
