//! Messages on a byte stream. A body that makes no sense gets an error, and the next message is read as usual.

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};

const MAX_HEADER: u64 = 4096;
/// A larger body is skipped. The largest rule file is far smaller.
const MAX_BODY: u64 = 64 << 20;

/// The next body; `None` at the end of the stream.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        // After a wrong length, the header may follow the rest of a body.
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                let (mut stream, mut body) = (input.take(length), Vec::new());
                let read = if length > MAX_BODY {
                    io::copy(&mut stream, &mut io::sink())
                } else {
                    io::copy(&mut stream, &mut body)
                };
                return Ok((read? == length).then_some(body));
            }
            _ => {}
        }
    }
}

/// The message in a body, or else the response that says what is wrong with it.
pub fn parse(body: &[u8]) -> Result<Message, Value> {
    let complaint = |id: &Value, code: ErrorCode, error: serde_json::Error| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": error.to_string()}});
    let value: Value = serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body)))
        .map_err(|error| complaint(&Value::Null, ErrorCode::ParseError, error))?;
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned().unwrap_or_default();
    serde_json::from_value(value).map_err(|error| complaint(&id, ErrorCode::InvalidRequest, error))
}

pub fn write(output: &mut impl Write, value: &Value) -> io::Result<()> {
    let body = value.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

/// An editor's text may hold half a character. The replacement character is as long in UTF-16, so positions stay.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (kept, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (&rest[..12], 12),
            (Some(0xd800..0xe000), _) => ("\u{fffd}", 6),
            _ if rest.starts_with(r"\\") => (r"\\", 2),
            _ => (r"\", 1),
        };
        mended += kept;
        rest = &rest[length..];
    }
    mended + rest
}
