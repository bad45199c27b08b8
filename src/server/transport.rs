//! Messages over stdin and stdout.
//!
//! lsp-server's own reader stops at the first malformed message, so the frames are read here.

use lsp_server::{ErrorCode, Message};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};

/// The messages on stdin, until it ends.
pub fn incoming() -> impl Iterator<Item = serde_json::Result<Message>> {
    let mut stdin = io::stdin().lock();
    std::iter::from_fn(move || next_body(&mut stdin)).map(|body| parse(&body))
}

/// Whatever stands before a length header is passed over, which finds the next frame after a bad
/// one.
fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = header.rsplit_once("content-length:") {
            length = number.trim().parse::<u32>().ok();
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length.into()).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}

fn parse(body: &[u8]) -> serde_json::Result<Message> {
    let mut message = serde_json::from_str(&String::from_utf8_lossy(body))?;
    encode_uris(&mut message);
    serde_json::from_value(message)
}

/// Some editors leave characters in a URI that the standard forbids, as in `app/[id]/page.tsx`.
fn encode_uris(value: &mut Value) {
    const FORBIDDEN: &AsciiSet =
        &CONTROLS.add(b' ').add(b'[').add(b']').add(b'{').add(b'}').add(b'^').add(b'|');
    match value {
        Value::Array(items) => items.iter_mut().for_each(encode_uris),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| match field {
            Value::String(uri) if key == "uri" || key == "rootUri" => {
                *uri = utf8_percent_encode(uri, FORBIDDEN).to_string();
            }
            _ => encode_uris(field),
        }),
        _ => {}
    }
}

/// A client that has stopped reading is about to close stdin too, which ends the server.
pub fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

/// The reply has no id, which lsp-server's types cannot express.
pub fn reject(error: &serde_json::Error) {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    let error = json!({ "code": code as i32, "message": format!("malformed message: {error}") });
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut stdout = io::stdout().lock();
    _ = write!(stdout, "Content-Length: {}\r\n\r\n{body}", body.len())
        .and_then(|()| stdout.flush());
}
