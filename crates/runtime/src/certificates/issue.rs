//! Signs certificates.

use std::{collections::BTreeSet, time::SystemTime};

use der::{
    Encode, Sequence,
    asn1::{BitString, OctetString},
    oid::{
        AssociatedOid,
        db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH},
    },
    pem::{self, LineEnding},
};
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use x509_cert::{
    Version,
    ext::{
        Extension,
        pkix::{
            AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
            SubjectKeyIdentifier,
        },
    },
    name::Name as Subject,
    serial_number::SerialNumber,
    spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned},
    time::Time,
};

use super::{Certificate, Error, Identity, Name, PrivateKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Authority,
    Server,
    Client,
    ServerAndClient,
}

/// What a certificate is to say.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// As RFC 4514 writes it.
    pub subject: &'a str,
    pub usage: Usage,
    pub names: BTreeSet<Name>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    /// Random. Its lowest bit is dropped.
    pub serial: u64,
}

/// RFC 5280's `TBSCertificate`.
#[derive(Sequence)]
struct Unsigned {
    #[asn1(context_specific = "0")]
    version: Version,
    serial: SerialNumber,
    algorithm: AlgorithmIdentifierOwned,
    issuer: Subject,
    validity: Period,
    subject: Subject,
    key: SubjectPublicKeyInfoOwned,
    #[asn1(context_specific = "3")]
    extensions: Vec<Extension>,
}

#[derive(Sequence)]
struct Period {
    not_before: Time,
    not_after: Time,
}

#[derive(Sequence)]
struct Signed {
    content: Unsigned,
    algorithm: AlgorithmIdentifierOwned,
    signature: BitString,
}

impl Request<'_> {
    /// Certifies `key`. Without an issuer, the key signs for itself.
    pub fn sign(&self, key: PrivateKey, issuer: Option<&Identity>) -> Result<Identity, Error> {
        let subject: Subject = self.subject.parse()?;
        let signer = issuer.map_or(&key, |issuer| &issuer.key);
        let authority = issuer.map(|issuer| issuer.certificate.parsed.tbs_certificate());
        let mut extensions = self.extensions(&key)?;
        if let Some(authority) = authority
            && let Some((_, SubjectKeyIdentifier(id))) = authority.get_extension()?
        {
            let id = AuthorityKeyIdentifier { key_identifier: Some(id), ..Default::default() };
            extensions.push(extension(false, &id)?);
        }
        let content = Unsigned {
            version: Version::V3,
            serial: SerialNumber::new(&(self.serial >> 1).max(1).to_be_bytes())?,
            algorithm: signer.signature_algorithm(),
            issuer: authority.map_or(&subject, |authority| authority.subject()).clone(),
            validity: Period { not_before: time(self.not_before)?, not_after: time(self.not_after)? },
            subject,
            key: key.public().clone(),
            extensions,
        };
        let signature = BitString::from_bytes(&signer.sign(&content.to_der()?)?)?;
        let signed = Signed { content, algorithm: signer.signature_algorithm(), signature };
        let pem =
            pem::encode_string("CERTIFICATE", LineEnding::LF, &signed.to_der()?).map_err(der::Error::from)?;
        Identity::new(Certificate::parse(pem.as_bytes())?, key)
    }

    fn extensions(&self, key: &PrivateKey) -> der::Result<Vec<Extension>> {
        let is_authority = self.usage == Usage::Authority;
        let mut usage = KeyUsage(KeyUsages::DigitalSignature.into());
        if key.is_rsa() {
            usage.0 |= KeyUsages::KeyEncipherment;
        }
        if is_authority {
            usage.0 |= KeyUsages::KeyCertSign;
        }
        // RFC 7093's first method.
        let id = &Sha256::digest(key.public().subject_public_key.raw_bytes())[..20];
        let mut all = vec![
            extension(true, &usage)?,
            extension(true, &BasicConstraints { ca: is_authority, path_len_constraint: None })?,
            extension(false, &SubjectKeyIdentifier(OctetString::new(id)?))?,
        ];
        let purposes = match self.usage {
            Usage::Authority => vec![],
            Usage::Server => vec![ID_KP_SERVER_AUTH],
            Usage::Client => vec![ID_KP_CLIENT_AUTH],
            Usage::ServerAndClient => vec![ID_KP_SERVER_AUTH, ID_KP_CLIENT_AUTH],
        };
        if !purposes.is_empty() {
            all.push(extension(false, &ExtendedKeyUsage(purposes))?);
        }
        if !self.names.is_empty() {
            let names = self.names.iter().map(Name::encode).collect::<der::Result<_>>()?;
            all.push(extension(false, &SubjectAltName(names))?);
        }
        Ok(all)
    }
}

fn extension<T: AssociatedOid + Encode>(critical: bool, value: &T) -> der::Result<Extension> {
    Ok(Extension { extn_id: T::OID, critical, extn_value: OctetString::new(value.to_der()?)? })
}

/// In whole seconds, and in the form that RFC 5280 asks for that year.
fn time(time: Timestamp) -> der::Result<Time> {
    Ok(der::DateTime::from_system_time(SystemTime::from(time))?.into())
}
