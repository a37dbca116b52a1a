#include "impactlab/platform/paths.hpp"

#include <fontconfig/fontconfig.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace impactlab::platform {
namespace {

std::filesystem::path folder_from(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

std::filesystem::path own_folder(const char* variable, const char* under_home) {
  std::filesystem::path folder = folder_from(variable);
  if (folder.empty() && !home_folder().empty()) folder = home_folder() / under_home;
  return folder.empty() ? folder : folder / "impactlab";
}

}  // namespace

std::filesystem::path home_folder() {
  return folder_from("HOME");
}

std::filesystem::path config_folder() {
  return own_folder("XDG_CONFIG_HOME", ".config");
}

std::filesystem::path cache_folder() {
  return own_folder("XDG_CACHE_HOME", ".cache");
}

std::filesystem::path state_folder() {
  return own_folder("XDG_STATE_HOME", ".local/state");
}

std::filesystem::path program_file() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::filesystem::path font_file(Weight weight) {
  using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
  const char* name = weight == Weight::bold ? "Inter,sans-serif:demibold:scalable=true"
                                            : "Inter,sans-serif:regular:scalable=true";
  const std::unique_ptr<FcConfig, decltype(&FcConfigDestroy)> config(FcInitLoadConfigAndFonts(),
                                                                     FcConfigDestroy);
  const Pattern wish(FcNameParse(reinterpret_cast<const FcChar8*>(name)), FcPatternDestroy);
  FcConfigSubstitute(config.get(), wish.get(), FcMatchPattern);
  FcDefaultSubstitute(wish.get());
  FcResult result{};
  const Pattern match(FcFontMatch(config.get(), wish.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  if (!match || FcPatternGetString(match.get(), FC_FILE, 0, &file) != FcResultMatch) return {};
  return reinterpret_cast<const char*>(file);
}

}  // namespace impactlab::platform
