#include "impactlab/ui/theme.hpp"

#include <imgui.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

constexpr float em_pixels = 15;

/// Latin, Greek and Cyrillic, punctuation, superscripts, arrows and a few mathematical signs.
constexpr auto glyph_ranges =
    std::to_array<ImWchar>({0x0020, 0x017F, 0x0391, 0x03C9, 0x0400, 0x045F, 0x2010, 0x2026, 0x2070,
                            0x2079, 0x2190, 0x2193, 0x2212, 0x2212, 0x221E, 0x221E, 0x2248, 0x2248,
                            0x2264, 0x2265, 0});

struct Faces {
  fs::path regular;
  fs::path strong;
};

std::vector<fs::path> font_folders() {
  std::vector<fs::path> folders{"/usr/share/fonts", "/usr/local/share/fonts"};
  if (const char* home = std::getenv("HOME")) {
    folders.push_back(fs::path(home) / ".local/share/fonts");
  }
  return folders;
}

/// The first family that is installed; both paths are empty if there is none.
Faces find_faces() {
  static constexpr std::array<std::array<std::string_view, 2>, 4> families{{
      {"Inter-Regular", "Inter-SemiBold"},
      {"NotoSans-Regular", "NotoSans-Bold"},
      {"LiberationSans-Regular", "LiberationSans-Bold"},
      {"DejaVuSans", "DejaVuSans-Bold"},
  }};
  std::array<Faces, families.size()> found;
  for (const fs::path& folder : font_folders()) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const fs::path& path = entry->path();
      if (path.extension() != ".otf" && path.extension() != ".ttf") continue;
      std::error_code broken_link;
      if (!entry->is_regular_file(broken_link)) continue;
      for (std::size_t i = 0; i < families.size(); ++i) {
        if (path.stem() == families[i][0]) found[i].regular = path;
        if (path.stem() == families[i][1]) found[i].strong = path;
      }
    }
  }
  for (Faces& faces : found) {
    if (faces.strong.empty()) faces.strong = faces.regular;
    if (!faces.regular.empty()) return faces;
  }
  return {};
}

void add_font(const fs::path& file, float pixels) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  if (file.empty()) {
    // ImGui's own font is wider for its height.
    config.SizePixels = std::round(pixels * 13 / 16);
    atlas.AddFontDefault(&config);
    return;
  }
  config.OversampleH = 2;
  config.RasterizerMultiply = 1.1F;
  atlas.AddFontFromFileTTF(file.c_str(), std::round(pixels), &config, glyph_ranges.data());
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
  const Faces faces = find_faces();
  // In the order of Font.
  add_font(faces.regular, 16 * scale);
  add_font(faces.strong, 16 * scale);
  add_font(faces.regular, 13 * scale);
  add_font(faces.strong, 20 * scale);
}

}  // namespace impactlab::ui
