#include "impactlab/ui/theme.hpp"

#include <imgui.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "impactlab/platform/paths.hpp"

namespace impactlab::ui {
namespace {

constexpr float em_pixels = 15;

/// Latin, Greek and Cyrillic, punctuation, superscripts, arrows and a few mathematical signs.
constexpr auto glyph_ranges = std::to_array<ImWchar>(
    {0x0020, 0x017F, 0x0391, 0x03C9, 0x0400, 0x045F, 0x2010, 0x2026, 0x2070, 0x2079, 0x2190,
     0x2193, 0x2212, 0x2212, 0x221E, 0x221E, 0x2248, 0x2248, 0x2264, 0x2265, 0});

constexpr auto digits = std::to_array<ImWchar>({'0', '9', 0});

void add_font(platform::Weight weight, float pixels) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  const std::filesystem::path file = platform::font_file(weight);
  ImFontConfig config;
  if (file.empty()) {
    config.SizePixels = std::round(pixels * 13 / 16);  // ImGui's own font is wide for its height
    atlas.AddFontDefault(&config);
    return;
  }
  pixels = std::round(pixels);
  config.OversampleH = 2;
  config.RasterizerMultiply = 1.1F;
#if IMGUI_VERSION_NUM < 19200
  if (weight == platform::Weight::regular) {
    // Digits of one width keep a changing number still.
    config.GlyphMinAdvanceX = config.GlyphMaxAdvanceX = pixels * 0.51F;
    atlas.AddFontFromFileTTF(file.c_str(), pixels, &config, digits.data());
    config.GlyphMinAdvanceX = 0;
    config.GlyphMaxAdvanceX = ImFontConfig().GlyphMaxAdvanceX;
    config.MergeMode = true;
  }
#endif
  atlas.AddFontFromFileTTF(file.c_str(), pixels, &config, glyph_ranges.data());
}

void set_colors(ImGuiStyle& style) {
  const auto paint = [&](std::initializer_list<ImGuiCol> parts, Color color) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
  };
  paint({ImGuiCol_Text}, colors::text);
  paint({ImGuiCol_TextDisabled}, colors::faint);
  paint({ImGuiCol_WindowBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, colors::panel);
  paint({ImGuiCol_PopupBg}, rgb(0x1F232A));
  paint({ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_TableRowBg}, 0);
  paint({ImGuiCol_Border, ImGuiCol_ScrollbarGrab}, colors::raised);
  paint({ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong}, colors::line);
  paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_TableHeaderBg, ImGuiCol_Tab},
        colors::field);
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
         ImGuiCol_ButtonActive, ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive, ImGuiCol_TabHovered},
        colors::raised);
  paint({ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive}, colors::faint);
  paint({ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotLines,
         ImGuiCol_PlotHistogram},
        colors::accent);
  paint({ImGuiCol_TextSelectedBg}, with_alpha(colors::accent, 90));
  paint({ImGuiCol_ModalWindowDimBg}, rgb(0x000000, 130));
}

}  // namespace

Color to_color(const glm::vec3& srgb) {
  return ImGui::ColorConvertFloat4ToU32({srgb.r, srgb.g, srgb.b, 1});
}

glm::vec3 to_srgb(Color color) {
  const ImVec4 parts = ImGui::ColorConvertU32ToFloat4(color);
  return {parts.x, parts.y, parts.z};
}

Color series_color(std::size_t index) {
  static constexpr std::array series{rgb(0x5AA9FF), rgb(0xFFB454), rgb(0x5FD38D), rgb(0xE884D8),
                                     rgb(0xFF7A6B), rgb(0x5CD6D6), rgb(0xB0A0FF), rgb(0xD9DC6A)};
  return series.at(index % series.size());
}

UseFont::UseFont(Font font) {
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[static_cast<int>(font)]);
}

UseFont::~UseFont() {
  ImGui::PopFont();
}

float em(float count) {
  return std::round(ImGui::GetStyle().IndentSpacing * count);
}

void apply_theme(float scale, float density) {
  ImGuiStyle& style = ImGui::GetStyle();
  style = ImGuiStyle();
  style.IndentSpacing = em_pixels * scale;  // which `em` reads back
  style.WindowPadding = {em(0.7F), em(0.55F)};
  style.FramePadding = {em(0.5F), em(0.27F)};
  style.ItemSpacing = {em(0.4F), em(0.33F)};
  style.ItemInnerSpacing = {em(0.27F), em(0.27F)};
  style.CellPadding = {em(0.27F), em(0.15F)};
  style.WindowMinSize = {1, 1};
  style.ScrollbarSize = em(0.65F);
  style.GrabMinSize = em(0.7F);
  style.WindowBorderSize = 0;
  style.WindowRounding = style.PopupRounding = em(0.45F);
  style.FrameRounding = style.GrabRounding = style.ChildRounding = em(0.3F);
  set_colors(style);

  ImGuiIO& io = ImGui::GetIO();
  io.Fonts->Clear();
#if IMGUI_VERSION_NUM < 19200
  io.FontGlobalScale = 1 / density;
  scale *= density;
#else
  static_cast<void>(density);  // Fonts are drawn at the framebuffer's density by themselves.
#endif
  // In the order of Font.
  add_font(platform::Weight::regular, 16 * scale);
  add_font(platform::Weight::bold, 16 * scale);
  add_font(platform::Weight::regular, 13 * scale);
  add_font(platform::Weight::bold, 20 * scale);
}

}  // namespace impactlab::ui
