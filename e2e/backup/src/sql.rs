//! As much of MySQL's protocol as it takes to log in, and to read and set `tikv_gc_life_time`.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use crate::Database;

const READ: &str = "SELECT variable_value FROM mysql.tidb WHERE variable_name = 'tikv_gc_life_time'";
const WRITE: [&str; 2] =
    ["UPDATE mysql.tidb SET variable_value = '", "' WHERE variable_name = 'tikv_gc_life_time'"];

const SALT: &[u8; 20] = b"salt-of-the-stand-in";
/// Long passwords, protocol 4.1, its way of logging in, and named plug-ins.
const CAPABILITIES: [u8; 4] = 0x0008_8201_u32.to_le_bytes();
const QUERY: u8 = 3;
const OK: &[u8] = &[0, 0, 0, 2, 0, 0, 0];
const END: &[u8] = &[0xfe, 0, 0, 2, 0];
/// One column of text, called `v`.
const COLUMN: &[u8] = b"\x03def\0\0\0\x01v\0\x0c\x21\0\xff\0\0\0\xfd\0\0\0\0\0";

impl Database {
    /// Serves SQL on `listener` until this process ends. dumpling and lightning then need `password` too.
    pub fn serve_sql(&self, listener: TcpListener, password: &str) {
        self.state.lock().password = password.into();
        self.serve(listener, |database, line| database.converse(Packets { line, number: 0 }));
    }

    pub fn gc_life_time(&self) -> String {
        self.state.lock().gc_life_time.clone()
    }

    fn converse(&self, mut packets: Packets) -> io::Result<()> {
        let ((low, high), (first, second)) = (CAPABILITIES.split_at(2), SALT.split_at(8));
        let greeting: [&[u8]; 10] = [
            b"\x0a8.0.11-stand-in\0\x01\0\0\0",
            first,
            &[0],
            low,
            &[45, 2, 0],
            high,
            &[21],
            &[0; 10],
            second,
            b"\0mysql_native_password\0",
        ];
        packets.send(&greeting.concat())?;
        let (login, proof) = (packets.receive()?, proof(&self.state.lock().password));
        if !login.windows(proof.len()).any(|part| part == proof) {
            return packets.send(b"\xff\x15\x04#28000Access denied for user");
        }
        packets.send(OK)?;
        while let [QUERY, query @ ..] = &packets.receive()?[..] {
            let query = String::from_utf8_lossy(query);
            if query == READ {
                let value = self.gc_life_time();
                let row = [&[value.len() as u8], value.as_bytes()].concat();
                [&[1], COLUMN, END, &row, END].into_iter().try_for_each(|packet| packets.send(packet))?;
            } else if let Some(value) =
                query.strip_prefix(WRITE[0]).and_then(|rest| rest.strip_suffix(WRITE[1]))
            {
                self.state.lock().gc_life_time = value.into();
                packets.send(OK)?;
            } else {
                packets
                    .send(&[b"\xff\x28\x04#42000the stand-in does not play ", query.as_bytes()].concat())?;
            }
        }
        Ok(())
    }
}

/// What `mysql_native_password` sends in place of the password.
fn proof(password: &str) -> Vec<u8> {
    let sha1 = |bytes: &[u8]| digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes).as_ref().to_vec();
    let once = sha1(password.as_bytes());
    let mask = sha1(&[&SALT[..], &sha1(&once)].concat());
    once.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect()
}

struct Packets<'a> {
    line: &'a TcpStream,
    number: u8,
}

impl Packets<'_> {
    fn send(&mut self, body: &[u8]) -> io::Result<()> {
        let [a, b, c, _] = (body.len() as u32).to_le_bytes();
        self.number += 1;
        self.line.write_all(&[&[a, b, c, self.number - 1], body].concat())
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut head = [0; 4];
        self.line.read_exact(&mut head)?;
        self.number = head[3] + 1;
        let mut body = vec![0; u32::from_le_bytes([head[0], head[1], head[2], 0]) as usize];
        self.line.read_exact(&mut body)?;
        Ok(body)
    }
}
