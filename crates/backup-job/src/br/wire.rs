//! Reads a protobuf message one field at a time. A `backupmeta` lists every file and schema, and can take gigabytes.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

const LARGEST_MESSAGE: u64 = 64 << 20;

pub enum Field<'a> {
    Number(u64),
    /// What is left unread of it is skipped.
    Bytes(&'a mut dyn Read),
}

pub fn each_field(
    input: &mut dyn Read,
    mut visit: impl FnMut(u64, Field) -> io::Result<()>,
) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1024, input);
    while !input.fill_buf()?.is_empty() {
        let key = varint(&mut input)?;
        let length = match (key >> 3, key & 7) {
            (tag @ 1.., 0) => {
                visit(tag, Field::Number(varint(&mut input)?))?;
                continue;
            }
            (1.., 1) => 8,
            (1.., 2) => varint(&mut input)?,
            (1.., 5) => 4,
            _ => return Err(io::Error::other("it is not protobuf")),
        };
        let mut value = (&mut input).take(length);
        visit(key >> 3, Field::Bytes(&mut value))?;
        io::copy(&mut value, &mut io::sink())?;
        if value.limit() > 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(())
}

pub fn message<M: prost::Message + Default>(input: &mut dyn Read) -> io::Result<M> {
    let mut bytes = Vec::new();
    input.take(LARGEST_MESSAGE).read_to_end(&mut bytes)?;
    M::decode(&bytes[..]).map_err(io::Error::other)
}

fn varint(input: &mut impl Read) -> io::Result<u64> {
    let (mut number, mut byte) = (0, [0]);
    for shift in (0..64).step_by(7) {
        input.read_exact(&mut byte)?;
        number |= u64::from(byte[0] & 0x7f) << shift;
        if byte[0] < 0x80 {
            return Ok(number);
        }
    }
    Err(io::Error::other("it is not protobuf"))
}
