#include "impactlab/ui/source.hpp"

#include <algorithm>

#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/files/errors.hpp"

namespace impactlab::ui {
namespace {

/// The scene's own comparison, unless the user has chosen a value for its key.
std::vector<analysis::Variant> own_variants(const scene::Scene& scene, const Source& source) {
  if (scene.panel.compare.empty()) return {};
  std::vector<analysis::Variant> variants = analysis::parse_variants(scene.panel.compare);
  const std::string key = variants.front().overrides.front().key;
  if (std::ranges::count(source.overrides, key, &scene::Override::key) > 0) return {};
  return variants;
}

}  // namespace

Loaded load_source(Source& source) {
  source.files.clear();
  source.warnings.clear();
  const scene::Scene scene =
      scene::load(source.name, source.overrides, &source.files, &source.warnings);
  try {
    return {scene, source.overrides.empty() ? scene : scene::load(source.name)};
  } catch (const files::InputError&) {
    return {scene, scene};  // It is only whole with the overrides.
  }
}

Opened open_source(Source source, const std::string& compare,
                   const session::SessionOptions& options) {
  std::unique_ptr<session::Session> session;
  source.is_replay = debugger::is_playback(source.name);
  if (source.is_replay) {
    source.files = {source.name};
    if (capture::is_capture(source.name))
      source.capture = std::make_shared<debugger::CaptureFile>(source.name);
    session = std::make_unique<session::Session>(
        source.capture ? source.capture : debugger::open_playback(source.name), options);
    session->set(source.overrides);
    if (!compare.empty()) session->compare(analysis::parse_variants(compare));
  } else {
    auto [scene, file] = load_source(source);
    std::vector<analysis::Variant> variants =
        compare.empty() ? own_variants(scene, source) : analysis::parse_variants(compare);
    // A scene that shows a fault is over in a moment, and is best seen again and again.
    const bool loops = !scene.expectations.empty() && !scene.panel.compare.empty();
    session = std::make_unique<session::Session>(std::move(file), std::move(scene),
                                                 std::move(variants), options);
    session->loop = loops;
  }
  return {std::move(session), std::move(source)};
}

}  // namespace impactlab::ui
