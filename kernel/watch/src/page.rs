//! The report as one page, which needs no other file.

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use stridewise_figure::{Figure, Link, Scene, WIDTH};
use stridewise_layout::Result;

use crate::report::{Place, Report};

const STYLE: &str = "\
    :root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}\
    body{max-width:760px;margin:0 auto;padding:16px;overflow-wrap:anywhere;\
    background:light-dark(#fcfcfa,#16191f)}\
    section{border-top:1px solid #8885;padding:4px 0}\
    h3{font-size:1em;margin:8px 0 0}p{margin:4px 0;white-space:pre-line}\
    pre{background:#8882;padding:6px 10px;border-radius:4px;margin:6px 0;white-space:pre-wrap}\
    dl{display:grid;grid-template-columns:3em 1fr;margin:4px 0}dt{opacity:.7}dd{margin:0}";

impl Report {
    /// HTML, with `figure` as a picture. `scripts` come last, and may bring that to life.
    pub fn to_html(&self, title: &str, figure: Option<&Figure>, scripts: &str) -> Result<String> {
        let title = text(title);
        let mut page = format!(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
             <title>Copies in {title}</title><link rel=\"icon\" href=\"data:,\"><style>{STYLE}</style>\
             <body><h1>Copies in {title}</h1>"
        );
        match figure {
            Some(figure) => page += &picture(figure)?,
            None => page += &format!("<p>{}</p>", self.summary()),
        }
        for (number, finding) in self.findings.iter().enumerate() {
            page += if number == 0 { "<h2>Worth knowing</h2>" } else { "" };
            page += &section(&finding.place, &format!("<p>{}</p>", text(&finding.message)));
        }
        for (number, copy) in self.copies.iter().enumerate() {
            let row = |(label, words): (_, String)| format!("<dt>{label}<dd>{}", text(&words));
            let details = String::from_iter(copy.details().map(row));
            page += if number == 0 { "<h2>Copies, the largest first</h2>" } else { "" };
            page += &section(
                &copy.place,
                &format!("<p>{}</p><dl>{details}</dl>", text(&copy.headline())),
            );
        }
        Ok(page + scripts + "</body></html>\n")
    }
}

fn picture(figure: &Figure) -> Result<String> {
    let mut scene = Scene::new(figure)?;
    let svg = scene.still().to_adaptive_svg().replace('%', "%25").replace('#', "%23");
    let mut link = Link::to(figure.clone());
    link.time = Some(scene.timeline().still);
    Ok(format!(
        "<div class=\"stridewise-figure\" data-link=\"{}\" style=\"position:relative;max-width:{WIDTH}px\">\
         <img src=\"data:image/svg+xml,{}\" alt=\"{}\" style=\"max-width:100%\"></div>",
        link,
        attribute(&svg),
        attribute(&scene.summary())
    ))
}

fn section(place: &Place, content: &str) -> String {
    let (heading, source) = (place.to_string(), text(&place.innermost().text));
    format!("<section><h3>{}</h3><pre>{source}</pre>{content}</section>", text(&heading))
}
