//! Reads the metadata of a backup that br has encrypted, with the key from the user's options.

use std::io::{self, Read};

use aes::{
    Aes128, Aes192, Aes256,
    cipher::{KeyIvInit, StreamCipher},
};
use ctr::Ctr128BE;

use crate::error::{Reason, Result};

#[derive(Clone)]
pub struct Key(Vec<u8>);

impl Key {
    /// `None` for a backup in plain text.
    pub fn among(options: &[String]) -> Result<Option<Self>> {
        if value(options, "--crypter.method").is_none_or(|method| method.eq_ignore_ascii_case("plaintext")) {
            return Ok(None);
        }
        let invalid = |why: &str| Reason::InvalidSpec.because(format!("br.options: {why}"));
        let text = match (value(options, "--crypter.key"), value(options, "--crypter.key-file")) {
            (Some(key), _) => key.into(),
            (None, Some(file)) => {
                std::fs::read_to_string(file).map_err(|error| invalid(&format!("{file}: {error}")))?
            }
            (None, None) => return Err(invalid("--crypter.method needs --crypter.key-file")),
        };
        let key = hex::decode(text.trim()).ok().filter(|key| [16, 24, 32].contains(&key.len()));
        Ok(Some(Self(key.ok_or_else(|| invalid("the crypter key is not 32, 48 or 64 hexadecimal digits"))?)))
    }

    pub fn decrypting<'a>(&self, iv: &[u8], input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        fn with<'a, C: KeyIvInit + StreamCipher + 'a>(
            key: &[u8],
            iv: &[u8],
            input: impl Read + 'a,
        ) -> io::Result<Box<dyn Read + 'a>> {
            let cipher =
                C::new_from_slices(key, iv).map_err(|_| io::Error::other("its IV is not 16 bytes long"))?;
            Ok(Box::new(Decrypting { cipher, input }))
        }
        match self.0.len() {
            16 => with::<Ctr128BE<Aes128>>(&self.0, iv, input),
            24 => with::<Ctr128BE<Aes192>>(&self.0, iv, input),
            _ => with::<Ctr128BE<Aes256>>(&self.0, iv, input),
        }
    }
}

/// The last one given, as one word or two.
fn value<'a>(options: &'a [String], flag: &str) -> Option<&'a str> {
    options.iter().enumerate().rev().find_map(|(at, option)| match option.strip_prefix(flag)? {
        "" => options.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

struct Decrypting<C, R> {
    cipher: C,
    input: R,
}

impl<C: StreamCipher, R: Read> Read for Decrypting<C, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.cipher.apply_keystream(&mut buffer[..length]);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first two blocks of each CTR example in NIST SP 800-38A, F.5.
    #[test]
    fn each_key_length_decrypts_the_standards_example() {
        let examples = [
            (
                "2b7e151628aed2a6abf7158809cf4f3c",
                "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff",
            ),
            (
                "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
                "1abc932417521ca24f2b0459fe7e6e0b090339ec0aa6faefd5ccc2c6f4ce8e94",
            ),
            (
                "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
                "601ec313775789a5b7a7f504bbf3d228f443e3ca4d62b59aca84e990cacaf5c5",
            ),
        ];
        let iv = hex::decode("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff").unwrap();

        for (key, encrypted) in examples {
            let options = ["--crypter.method=aes-ctr", "--crypter.key", key].map(String::from);
            let (key, encrypted, mut plain) =
                (Key::among(&options).unwrap(), hex::decode(encrypted).unwrap(), vec![]);
            key.unwrap().decrypting(&iv, &encrypted[..]).unwrap().read_to_end(&mut plain).unwrap();
            assert_eq!(
                hex::encode(plain),
                "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
            );
        }
    }
}
