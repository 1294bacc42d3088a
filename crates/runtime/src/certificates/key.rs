//! Private keys. `rsa` only generates them; ring does all the signing.

use std::{fmt, sync::Arc};

use der::{
    Any, Decode, Encode,
    oid::db::rfc5912::{ECDSA_WITH_SHA_256, ECDSA_WITH_SHA_384, SECP_256_R_1, SHA_256_WITH_RSA_ENCRYPTION},
    pem::{self, LineEnding},
};
use ring::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair};
use rsa::{pkcs1::EncodeRsaPrivateKey, pkcs8::PrivateKeyInfoRef, rand_core::UnwrapErr};
use rustls::{
    SignatureScheme,
    crypto::CryptoProvider,
    pki_types::{PrivateKeyDer, pem::PemObject},
    sign::Signer,
};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use super::Error;

const SCHEMES: [SignatureScheme; 3] = [
    SignatureScheme::RSA_PKCS1_SHA256,
    SignatureScheme::ECDSA_NISTP256_SHA256,
    SignatureScheme::ECDSA_NISTP384_SHA384,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Algorithm {
    #[default]
    #[value(name = "rsa-3072")]
    Rsa3072,
    EcdsaP256,
}

#[derive(Clone)]
pub struct PrivateKey {
    pem: Vec<u8>,
    signer: Arc<dyn Signer>,
    public: SubjectPublicKeyInfoOwned,
}

impl PrivateKey {
    /// An RSA key takes a core for about a third of a second, so keep this off the executor.
    pub fn generate(algorithm: Algorithm) -> Result<Self, Error> {
        let pem = match algorithm {
            Algorithm::Rsa3072 => generate_rsa(),
            Algorithm::EcdsaP256 => generate_ecdsa(),
        };
        Self::parse(pem.ok_or(Error::Failed("generate a key"))?.as_bytes())
    }

    /// Reads PKCS #1, SEC 1 or PKCS #8.
    pub fn parse(pem: &[u8]) -> Result<Self, Error> {
        let der = PrivateKeyDer::from_pem_slice(pem).map_err(|_| Error::NotPem("unencrypted private key"))?;
        let key = provider().key_provider.load_private_key(der).map_err(|_| Error::UnsupportedKey)?;
        let (signer, public) =
            key.choose_scheme(&SCHEMES).zip(key.public_key()).ok_or(Error::UnsupportedKey)?;
        Ok(Self { pem: pem.into(), signer: signer.into(), public: Decode::from_der(&public)? })
    }

    pub fn pem(&self) -> &[u8] {
        &self.pem
    }

    pub(super) fn public(&self) -> &SubjectPublicKeyInfoOwned {
        &self.public
    }

    pub(super) fn is_rsa(&self) -> bool {
        self.signer.scheme() == SignatureScheme::RSA_PKCS1_SHA256
    }

    pub(super) fn signature_algorithm(&self) -> AlgorithmIdentifierOwned {
        let (oid, parameters) = match self.signer.scheme() {
            SignatureScheme::ECDSA_NISTP256_SHA256 => (ECDSA_WITH_SHA_256, None),
            SignatureScheme::ECDSA_NISTP384_SHA384 => (ECDSA_WITH_SHA_384, None),
            _ => (SHA_256_WITH_RSA_ENCRYPTION, Some(Any::null())),
        };
        AlgorithmIdentifierOwned { oid, parameters }
    }

    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.signer.sign(message).map_err(|_| Error::Failed("sign with the key"))
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("PrivateKey")
    }
}

fn generate_rsa() -> Option<String> {
    let key = rsa::PrivateKey::new(&mut UnwrapErr(getrandom::SysRng), 3072).ok()?;
    pem::encode_string("RSA PRIVATE KEY", LineEnding::LF, key.to_pkcs1_der().ok()?.as_bytes()).ok()
}

/// In SEC 1, as kube-apiserver takes no other form of an EC key for verifying tokens.
fn generate_ecdsa() -> Option<String> {
    let random = ring::rand::SystemRandom::new();
    let pkcs8 = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &random).ok()?;
    let inner = PrivateKeyInfoRef::from_der(pkcs8.as_ref()).ok()?.private_key;
    let mut key = sec1::EcPrivateKey::from_der(inner.as_bytes()).ok()?;
    key.parameters = Some(SECP_256_R_1.into());
    pem::encode_string("EC PRIVATE KEY", LineEnding::LF, &key.to_der().ok()?).ok()
}

#[allow(deprecated, reason = "ring is the provider that kube is built with")]
pub(crate) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
