//! The figure that is on show, with its clock and its camera.

use egui::emath::TSTransform;
use egui::{CursorIcon, Key, Pos2, Role, Sense, Ui, WidgetInfo};
use stridewise_figure::{
    Camera, Color, Drawing, Figure, Link, Pick, Scene, Shape, Theme, View, WIDTH,
};
use stridewise_layout::Result;

use crate::camera::{self, Grip};
use crate::player::Player;
use crate::{Report, Settings, paint};

/// In a notebook, a scene that would take longer waits to be started.
const SHORT_SECONDS: f64 = 20.0;

pub struct Stage {
    figure: Figure,
    pub scene: Scene,
    pub player: Player,
    camera: Camera,
    /// The texts that were refused. While there is one, the scene is not about what the boxes hold.
    drafts: [Option<String>; 2],
    grip: Option<Grip>,
    /// A finger does not hover, so its last tap stands in for the pointer.
    tapped: Option<Pos2>,
    /// The last frame.
    drawing: Drawing,
    /// Whether the link has changed since the host was told.
    has_news: bool,
    is_standalone: bool,
}

impl Stage {
    pub fn open(
        Link { figure, time, camera, drafts, .. }: Link,
        settings: &Settings,
    ) -> Result<Stage> {
        let (scene, is_standalone) = (Scene::new(&figure)?, settings.is_standalone);
        let timeline = scene.timeline();
        let mut player = Player::new(timeline, settings.reduces_motion);
        let is_short =
            timeline.steps * (timeline.step_seconds + timeline.rest_seconds) <= SHORT_SECONDS;
        match time.or((!is_standalone && !is_short).then_some(timeline.still)) {
            Some(time) => player.hold(time),
            None => player.start_from(0.0),
        }
        let drawing = Drawing::default();
        Ok(Stage {
            figure,
            scene,
            player,
            camera,
            drafts,
            grip: None,
            tapped: None,
            drawing,
            has_news: false,
            is_standalone,
        })
    }

    pub fn figure(&self) -> &Figure {
        &self.figure
    }

    /// Shows another figure, or keeps this one and says why.
    pub fn replace(&mut self, figure: Figure, keeps_camera: bool) -> Result<()> {
        self.scene = Scene::new(&figure)?;
        (self.figure, self.player.timeline) = (figure, self.scene.timeline());
        let in_sight = self.drawing.windows.first().map(|window| window.corner);
        self.camera.corner = in_sight.filter(|_| keeps_camera);
        (self.tapped, self.has_news) = (None, true);
        Ok(())
    }

    /// A link that is passed on plays again, but a notebook's figure is not replayed on each visit.
    pub fn link(&self) -> Link {
        let mut link = Link::to(self.figure.clone());
        let rests = !self.player.is_playing() && (self.player.is_held || !self.is_standalone);
        (link.time, link.camera) = (rests.then(|| self.player.time()), self.camera);
        link.drafts = self.drafts.clone();
        link
    }

    pub fn set_drafts(&mut self, drafts: [Option<String>; 2]) {
        self.has_news |= drafts != self.drafts;
        self.drafts = drafts;
    }

    pub fn announce(&mut self) {
        self.has_news = true;
    }

    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Draws the figure. Returns what the user clicked, if that changes the figure.
    pub fn ui(&mut self, ui: &mut Ui, theme: Theme, report: &mut Report) -> Option<Pick> {
        let before = (self.player.is_playing(), self.camera);
        self.player.advance(ui);
        if !self.scene.prepare(self.player.time()) {
            ui.request_repaint();
        }
        let origin = ui.cursor().min.round().to_vec2();
        let last = egui::Rect::from_min_size(origin.to_pos2(), self.drawing.size.into());
        let is_over = ui.rect_contains_pointer(last) && ui.ctx().dragged_id().is_none();
        let pointer = ui
            .input(|input| input.pointer.interact_pos())
            .filter(|_| is_over)
            .map(|at| at - origin);

        let mut view = View::at(self.player.time());
        (view.width, view.camera) = (ui.available_width().min(WIDTH), self.camera);
        view.pointer = pointer.or(self.tapped).map(Into::into);
        self.drawing = self.scene.draw(view);
        let is_stale = self.drafts != [None, None];
        if is_stale {
            self.drawing.shapes.retain(|shape| !matches!(shape, Shape::Text { .. }));
            (self.drawing.readout, self.drawing.pick) = (String::new(), None);
        }
        let (_, mut response) = ui.allocate_exact_size(self.drawing.size.into(), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "figure"));
        paint::paint(ui.painter(), TSTransform::from_translation(origin), &self.drawing, theme);
        if is_stale {
            let (painter, paper) = (ui.painter(), paint::color(Color::PAPER, theme));
            painter.rect_filled(response.rect, 0.0, paper.gamma_multiply(0.88));
            let (font, color) =
                (egui::TextStyle::Body.resolve(ui.style()), ui.visuals().error_fg_color);
            let corner = response.rect.min + egui::vec2(16.0, 16.0);
            painter.text(
                corner,
                egui::Align2::LEFT_TOP,
                "No picture until the text is mended.",
                font,
                color,
            );
        }
        (report.corner, report.readout) = (origin.into(), self.drawing.readout.clone());

        for (number, window) in self.drawing.windows.iter().enumerate() {
            response |=
                camera::handle(ui, number, origin, window, &mut self.camera, &mut self.grip);
        }
        if before != (self.player.is_playing(), self.camera) {
            self.has_news = true;
            ui.request_repaint();
        }
        if self.drawing.pick.is_some() {
            response = response.on_hover_cursor(CursorIcon::PointingHand);
        }
        if !response.clicked() {
            return None;
        }
        ui.request_repaint();
        self.tapped = pointer.filter(|_| ui.input(|input| input.has_touch_screen()));
        match self.drawing.pick.take()? {
            Pick::Time(time) => self.player.hold(time),
            pick => return Some(pick),
        }
        (self.tapped, self.has_news) = (None, true);
        None
    }

    /// The player's and the camera's controls, and the ways to pass a view on.
    pub fn controls(&mut self, ui: &mut Ui, settings: &Settings, report: &mut Report) {
        ui.horizontal_wrapped(|ui| {
            let before = self.camera;
            let has_moved = self.player.controls(ui);
            if has_moved {
                self.tapped = None;
            }
            if has_moved && matches!(self.figure, Figure::Layout(_)) {
                self.camera.corner = None;
            }
            camera::controls(ui, self.drawing.windows.first(), &mut self.camera);
            if has_moved || before != self.camera {
                self.has_news = true;
                ui.request_repaint();
            }
            let has_key = |key| {
                !ui.ctx().egui_wants_keyboard_input()
                    && ui.input(|input| input.key_pressed(key) && input.modifiers.is_none())
            };
            let [saves, copies] = [Key::S, Key::L].map(has_key);
            if ui.button("save SVG").clicked() || saves {
                report.export = Some(self.drawing.to_svg(settings.theme));
            }
            if !settings.address.is_empty() && (ui.button("copy link").clicked() || copies) {
                ui.ctx().copy_text(format!("{}#{}", settings.address, self.link()));
            }
        });
    }
}
