//! A figure as a notebook output: a picture that any viewer shows, and a script that brings it
//! to life where it can.

use html_escape::encode_double_quoted_attribute;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use stridewise_figure::{Figure, Link, Scene, Theme, WIDTH};

use crate::OrPanic;

const ESCAPED_IN_DATA_URL: &AsciiSet =
    &CONTROLS.add(b'%').add(b'#').add(b'\'').add(b'<').add(b'>').add(b'&');

/// The figure under each media type, from plainest to richest.
#[track_caller]
pub fn media(figure: &Figure) -> Vec<(String, String)> {
    let mut scene = Scene::new(figure).or_panic();
    let (summary, svg) = (scene.summary(), scene.still().to_svg(Theme::Light));
    let html = figure.is_live().then(|| {
        // An `img`, unlike inline SVG, survives the sanitizing of a notebook that is not trusted.
        let picture = utf8_percent_encode(&svg, ESCAPED_IN_DATA_URL);
        let words = encode_double_quoted_attribute(&summary);
        format!(
            "<div class=\"stridewise-figure\" data-link=\"{}\" \
             style=\"position:relative;max-width:{WIDTH}px\">\
             <img src='data:image/svg+xml,{picture}' alt=\"{words}\" style=\"max-width:100%\">\
             </div><script>{}</script>",
            Link::to(figure.clone()),
            include_str!("embed.js")
        )
    });
    let forms = [("text/plain", Some(summary)), ("image/svg+xml", Some(svg)), ("text/html", html)];
    forms.into_iter().filter_map(|(kind, content)| Some((kind.to_owned(), content?))).collect()
}
