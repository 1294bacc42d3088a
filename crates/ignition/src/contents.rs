//! From a file's declared contents to its bytes: data URL, then gzip, then the hash check.

use std::io::Read;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use flate2::bufread::MultiGzDecoder;
use sha2::{Digest, Sha256, Sha512};

use crate::config::Contents;
use crate::error::{Error, Field};
use crate::limits::{FILE_BYTES, TOTAL_BYTES};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The sources that Ignition fetches while a machine first boots.
const REMOTE_SCHEMES: [&str; 6] = ["http", "https", "tftp", "s3", "gs", "arn"];

impl Contents {
    /// The file's bytes, which are taken out of `room`, what is left of the limit for all files.
    pub fn decode(&self, field: &Field, room: &mut usize) -> Result<Vec<u8>, Error> {
        let source = field.child("source");
        let limit = FILE_BYTES.min(*room);
        let mut bytes = decode_url(self.source.as_deref().map_or("", String::as_str), &source)?;
        if self.gzip == Some(true) {
            let mut inflated = Vec::new();
            MultiGzDecoder::new(bytes.as_slice())
                .take(limit as u64 + 1)
                .read_to_end(&mut inflated)
                .map_err(|error| source.invalid(format!("compression is gzip, but this is not: {error}")))?;
            inflated.shrink_to_fit();
            bytes = inflated;
        }
        if bytes.len() > FILE_BYTES {
            return Err(source.invalid(format!("decodes to more than the limit of {} MiB", FILE_BYTES >> 20)));
        }
        *room = room.checked_sub(bytes.len()).ok_or_else(|| {
            source.invalid(format!("takes all files together past the limit of {} MiB", TOTAL_BYTES >> 20))
        })?;
        if let Some(hash) = &self.hash {
            let field = field.child("verification.hash");
            if !Hash::parse(hash, &field)?.matches(&bytes) {
                return Err(field.invalid("does not match the decompressed contents"));
            }
        }
        Ok(bytes)
    }
}

/// Decodes `data:[type][;base64],payload`. An empty source is an empty file.
///
/// A browser's rules would cut the payload at `#` and drop its line breaks, leaving a damaged file on the node.
pub(crate) fn decode_url(url: &str, field: &Field) -> Result<Vec<u8>, Error> {
    if url.is_empty() {
        return Ok(Vec::new());
    }
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    if REMOTE_SCHEMES.iter().any(|remote| scheme.eq_ignore_ascii_case(remote)) {
        return Err(
            field.unsupported(format!("{scheme}: sources are not fetched; embed the file as a data: URL"))
        );
    }
    let Some((header, payload)) = rest.split_once(',').filter(|_| scheme.eq_ignore_ascii_case("data")) else {
        return Err(field.invalid("must be a data URL, such as data:,hello or data:;base64,aGVsbG8="));
    };

    let mut escapes = payload.split('%').skip(1);
    if !escapes
        .all(|after| after.as_bytes().get(..2).is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit)))
    {
        return Err(field.invalid("has a % without two hex digits after it; write a percent sign as %25"));
    }
    let mut bytes: Vec<u8> = percent_encoding::percent_decode_str(payload).collect();

    let encoding = header.rsplit(';').next().unwrap_or_default().trim();
    if encoding.eq_ignore_ascii_case("base64") {
        if !header.contains(';') {
            return Err(field.invalid("needs a semicolon before base64, as in data:;base64,aGVsbG8="));
        }
        // base64(1) wraps its output, and YAML folds the lines.
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        return BASE64.decode(bytes).map_err(|_| field.invalid("is not valid base64"));
    }
    match payload.bytes().position(|byte| !byte.is_ascii() || byte.is_ascii_control()) {
        Some(at) => Err(field.invalid(format!(
            "has a line break, control or non-ASCII character at offset {at}; percent-encode it or use base64"
        ))),
        None => Ok(bytes),
    }
}

pub(crate) enum Hash {
    Sha256([u8; 32]),
    Sha512([u8; 64]),
}

impl Hash {
    pub fn parse(text: &str, field: &Field) -> Result<Self, Error> {
        let hash = match text.split_once('-') {
            Some(("sha256", digits)) => hex::FromHex::from_hex(digits).ok().map(Self::Sha256),
            Some(("sha512", digits)) => hex::FromHex::from_hex(digits).ok().map(Self::Sha512),
            _ => None,
        };
        hash.ok_or_else(|| field.invalid("must be sha256- and 64 hex digits, or sha512- and 128"))
    }

    fn matches(&self, bytes: &[u8]) -> bool {
        match self {
            Self::Sha256(sum) => Sha256::digest(bytes)[..] == sum[..],
            Self::Sha512(sum) => Sha512::digest(bytes)[..] == sum[..],
        }
    }
}
