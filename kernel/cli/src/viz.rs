//! Serves the visualizer to this machine alone.

use std::fs::File;
use std::net::Ipv4Addr;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Response, ResponseBox, Server};

use crate::Serving;
use crate::home::Home;
use crate::setup::{Steps, visualizer};

/// Every address that is answered, with its file and media type.
const ROUTES: [(&str, &str, &str); 4] = [
    ("/", "index.html", "text/html; charset=utf-8"),
    ("/page.js", "page.js", "text/javascript"),
    ("/visualizer.js", "visualizer.js", "text/javascript"),
    ("/visualizer_bg.wasm", "visualizer_bg.wasm", "application/wasm"),
];

pub fn serve(home: &Home, serving: &Serving) -> Result<()> {
    let port = serving.port.unwrap_or(0);
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|cause| anyhow!(cause))
        .with_context(|| Serving::busy(port))?;
    let lock = home.lock()?;
    Steps::new(1).run("Building the visualizer (a few minutes, the first time)", || {
        visualizer::build(home)
    })?;
    drop(lock);

    let address = format!("http://{}/", server.server_addr());
    println!("The visualizer is at {address} until you press Ctrl+C.");
    if !serving.no_browser
        && let Err(cause) = webbrowser::open(&address)
    {
        eprintln!("Open that address yourself: no browser started ({cause}).");
    }
    for request in server.incoming_requests() {
        let missing = || Response::from_string("Not found").with_status_code(404).boxed();
        let response = page(&home.site(), request.url()).unwrap_or_else(missing);
        // A browser that has gone away is no reason to stop.
        _ = request.respond(response);
    }
    Ok(())
}

fn page(site: &Path, url: &str) -> Option<ResponseBox> {
    let (_, file, media_type) =
        ROUTES.iter().find(|(route, ..)| url.split('?').next() == Some(route))?;
    let header = Header::from_bytes("Content-Type", *media_type).ok()?;
    Some(Response::from_file(File::open(site.join(file)).ok()?).with_header(header).boxed())
}
