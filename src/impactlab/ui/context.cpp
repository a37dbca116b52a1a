#include "impactlab/ui/context.hpp"

#include <algorithm>
#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/ui/measure_plot.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_notices = 4;
constexpr std::size_t most_plots = 8;

void post(std::vector<Notice>& notices, Notice notice) {
  std::erase_if(notices, [&](const Notice& old) { return old.text == notice.text; });
  if (notices.size() == most_notices) notices.erase(notices.begin());
  notices.push_back(std::move(notice));
}

template <class Lookups>
const std::vector<scene::Setting>& look_up(Lookups& lookups, const scene::Scene& scene,
                                           std::string_view key) {
  const auto found = lookups.find(key);
  if (found != lookups.end()) return found->second;
  return lookups.emplace(key, scene::settings(scene, key)).first->second;
}

/// The scene's own comparison, unless the user has chosen a value for its key.
std::vector<analysis::Variant> own_variants(const scene::Scene& scene, const Source& source) {
  if (scene.panel.compare.empty()) return {};
  std::vector<analysis::Variant> variants = analysis::parse_variants(scene.panel.compare);
  const std::string key = variants.front().overrides.front().key;
  if (std::ranges::count(source.overrides, key, &scene::Override::key) > 0) return {};
  return variants;
}

}  // namespace

scene::Scene file_scene_of(const Source& source, const scene::Scene& loaded) {
  if (source.overrides.empty()) return loaded;
  try {
    return scene::load(source.name);
  } catch (const files::InputError&) {
    return loaded;  // It is only whole with the overrides.
  }
}

std::unique_ptr<session::Session> open_session(Source& source, const std::string& compare,
                                               const session::SessionOptions& options) {
  source.files.clear();
  scene::Scene scene = scene::load(source.name, source.overrides, &source.files);
  scene::Scene file = file_scene_of(source, scene);
  std::vector<analysis::Variant> variants =
      compare.empty() ? own_variants(scene, source) : analysis::parse_variants(compare);
  auto session = std::make_unique<session::Session>(std::move(file), std::move(scene),
                                                    std::move(variants), options);
  // A scene that shows a fault is over in a moment, and is best seen again and again.
  session->loop = !session->scene().expectations.empty() && !session->scene().panel.compare.empty();
  return session;
}

Context::Context(std::unique_ptr<session::Session> session, Source origin, Preferences stored)
    : preferences(std::move(stored)) {
  adopt(std::move(session), std::move(origin));
}

void Context::adopt(std::unique_ptr<session::Session> session, Source origin) {
  revision_base_ = session_ ? revision() + 1 : 1;
  if (session_) session->rerun_on_change = session_->rerun_on_change;
  session_ = std::move(session);
  source = std::move(origin);
  ++openings_;
  selection = {};
  series.clear();
  pace = {};
  refresh_frames();

  camera = home = record::opening_camera(scene(), frame());
  follow = scene().direction.camera.follow;
  centering = false;
  plots = opening_plots(scene(), frame());
  const frame::Overlays defaults = record::overlays_of(scene());
  for (const frame::OverlaySwitch& overlay : frame::overlay_switches) {
    overlays.*overlay.flag =
        preferences.flag("overlay." + std::string(overlay.key), defaults.*overlay.flag) ||
        (defaults.*overlay.flag && !scene().panel.overlays.empty());
  }
}

const std::vector<scene::Setting>& Context::settings(std::string_view key) {
  return look_up(settings_, scene(), key);
}

const scene::Value* Context::file_value(std::string_view key) {
  const std::vector<scene::Setting>& found = look_up(file_settings_, session_->file_scene(), key);
  return !found.empty() && found.front().key == key ? &found.front().value : nullptr;
}

void Context::later(std::function<void()> change) {
  changes_.push_back(std::move(change));
}

void Context::set(std::string key, std::string value, bool continues) {
  later([this, change = scene::Override{std::move(key), std::move(value)}, continues] {
    session_->set({change}, continues);
  });
}

void Context::apply(sim::Command command) {
  later([this, command = std::move(command)] { session_->apply(command); });
}

void Context::replace_scene(scene::Scene scene, std::string label, bool continues) {
  later([this, scene = std::move(scene), label = std::move(label), continues] {
    session_->replace_scene(scene, label, continues);
  });
}

void Context::restyle(scene::Scene scene, std::string label, bool continues) {
  later([this, scene = std::move(scene), label = std::move(label), continues] {
    session_->restyle(scene, label, continues);
  });
}

void Context::open(std::string name_or_path, std::vector<scene::Override> overrides) {
  later([this, origin = Source{std::move(name_or_path), std::move(overrides)}]() mutable {
    std::unique_ptr<session::Session> opened = open_session(origin, {}, session_->options());
    adopt(std::move(opened), std::move(origin));
  });
}

void Context::open(std::shared_ptr<const replay::Replay> replay) {
  later([this, replay = std::move(replay)] {
    adopt(std::make_unique<session::Session>(replay, session_->options()), {});
  });
}

void Context::add_plot(PlotChoice plot) {
  preferences.set("plots", true);
  if (std::ranges::count(plots, plot.title, &PlotChoice::title) > 0) return;
  if (plots.size() >= most_plots) plots.pop_back();
  plots.insert(plots.begin(), std::move(plot));
}

void Context::notify(std::string text) {
  post(notices, {std::move(text), false});
}

void Context::complain(std::string text) {
  post(notices, {std::move(text), true});
}

bool Context::attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    complain(error.what());
    return false;
  }
}

void Context::run_changes() {
  while (!changes_.empty()) {
    for (const std::function<void()>& change : std::exchange(changes_, {})) attempt(change);
  }
}

void Context::refresh_frames() {
  frames_.resize(session_->runs().size());
  for (std::size_t i = 0; i < frames_.size(); ++i) frames_[i] = session_->frame(i);
  if (focus >= frames_.size()) focus = 0;
  pace.observe(*session_);
  if (std::exchange(series_generation_, session_->generation()) != session_->generation()) {
    series.clear();
  }
  if (std::exchange(looked_up_revision_, revision()) != revision()) {
    settings_.clear();
    file_settings_.clear();
  }
}

}  // namespace impactlab::ui
