//! Dresses egui in the figures' colours.

use egui::{
    FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Ui, Vec2, Visuals, vec2,
};
use stridewise_figure::{Color, Theme};

use crate::paint;

pub const SPACING: Vec2 = vec2(6.0, 6.0);

/// All text is monospaced, so egui's other fonts would only lengthen the download.
pub fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    let hack = FontData::from_static(epaint_default_fonts::HACK_REGULAR);
    fonts.font_data.insert("Hack".into(), hack.into());
    for family in [FontFamily::Monospace, FontFamily::Proportional] {
        fonts.families.insert(family, vec!["Hack".into()]);
    }
    fonts
}

pub fn apply(ui: &mut Ui, theme: Theme) {
    let color = |color| paint::color(color, theme);
    let mut style = egui::Style {
        visuals: if theme == Theme::Dark { Visuals::dark() } else { Visuals::light() },
        // Nothing may ask for frames while the figure rests.
        animation_time: 0.0,
        ..Default::default()
    };
    for (kind, font) in &mut style.text_styles {
        *font = FontId::monospace(if *kind == TextStyle::Small { 11.0 } else { 12.5 });
    }
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = SPACING;
    style.spacing.button_padding = vec2(8.0, 4.0);
    style.spacing.interact_size.y = 26.0;

    let visuals = &mut style.visuals;
    visuals.text_cursor.blink = false;
    visuals.weak_text_color = Some(color(Color::FAINT));
    visuals.error_fg_color = color(Color::VERMILION);
    visuals.hyperlink_color = color(Color::BLUE);
    visuals.extreme_bg_color = color(Color::CARD);
    visuals.selection.bg_fill = color(Color::BLUE).gamma_multiply(0.3);
    visuals.selection.stroke = Stroke::new(1.5, color(Color::INK));
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    for widget in [
        &mut widgets.noninteractive,
        &mut widgets.inactive,
        &mut widgets.hovered,
        &mut widgets.active,
    ] {
        widget.fg_stroke.color = color(Color::INK);
    }
    widgets.noninteractive.bg_stroke.color = color(Color::RULE);
    widgets.inactive.weak_bg_fill = color(Color::CARD);
    widgets.inactive.bg_fill = color(Color::RULE);

    ui.ctx().all_styles_mut(|own| *own = style.clone());
    ui.set_style(style);
}
