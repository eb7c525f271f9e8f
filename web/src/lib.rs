//! Runs the visualizer in a browser's canvas. `page/page.js` does all the talking to the page.

#![cfg(target_arch = "wasm32")]

use eframe::egui;
use stridewise_app::{App, Report};
use stridewise_figure::Figure;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The page around the canvas.
    pub type Host;

    #[wasm_bindgen(method, getter)]
    fn canvas(this: &Host) -> web_sys::HtmlCanvasElement;

    #[wasm_bindgen(method, getter)]
    fn link(this: &Host) -> String;

    #[wasm_bindgen(method, getter, js_name = isStandalone)]
    fn is_standalone(this: &Host) -> bool;

    #[wasm_bindgen(method, getter, js_name = reducesMotion)]
    fn reduces_motion(this: &Host) -> bool;

    #[wasm_bindgen(method)]
    fn drew(this: &Host, height: f32, readout: &str);

    #[wasm_bindgen(method)]
    fn edited(this: &Host, link: &str);
}

struct Page {
    host: Host,
    app: App,
    /// What the host was last told.
    told: (Report, Figure),
}

impl eframe::App for Page {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let report = self.app.ui(ui);
        if report != self.told.0 {
            self.host.drew(report.height, &report.readout);
            self.told.0 = report;
        }
        if *self.app.figure() != self.told.1 {
            self.told.1 = self.app.figure().clone();
            self.host.edited(&self.told.1.to_link());
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        [0.0; 4]
    }
}

/// Starts the visualizer in the host's canvas.
#[wasm_bindgen]
pub async fn start(host: Host) -> Result<(), JsValue> {
    let mut app = App::open(&host.link(), host.is_standalone());
    if host.reduces_motion() {
        app.reduce_motion();
    }
    // The wheel must go on scrolling the notebook while the pointer is over a figure.
    let is_ours = |event: &egui::Event| {
        !matches!(event, egui::Event::MouseWheel { .. } | egui::Event::Zoom(_))
    };
    let options =
        eframe::WebOptions { should_prevent_default: Box::new(is_ours), ..Default::default() };
    let canvas = host.canvas();
    let page = Page { host, told: (Report::default(), app.figure().clone()), app };
    eframe::WebRunner::new().start(canvas, options, Box::new(|_| Ok(Box::new(page)))).await
}
