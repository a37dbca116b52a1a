#include "impactlab/ui/actions.hpp"

#include <algorithm>
#include <array>

#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/selection.hpp"

namespace impactlab::ui {

void toggle_pause(Lab& lab) {
  lab.later([](session::Session& session) { session.paused = !session.paused; });
}

void restart(Lab& lab) {
  lab.later([](session::Session& session) {
    if (session.is_replay()) {
      session.seek(0);
    } else {
      session.restart();
    }
  });
}

void step(Lab& lab, bool forwards) {
  lab.later([forwards](session::Session& session) {
    if (forwards) {
      session.step_forward();
    } else {
      session.step_back();
    }
  });
}

void change_speed(Lab& lab, bool faster) {
  static constexpr std::array speeds{least_speed, 0.02, 0.05, 0.1,           0.25,
                                     0.5,         1.0,  2.0,  greatest_speed};
  lab.later([faster](session::Session& session) {
    const double now = session.scene().stepping.speed;
    const auto* next = faster ? std::upper_bound(speeds.begin(), speeds.end() - 1, now)
                              : std::lower_bound(speeds.begin() + 1, speeds.end(), now) - 1;
    session.set_speed(*next);
  });
}

void undo(Lab& lab, Notices& notices) {
  lab.later([&](session::Session& session) {
    const session::Edit* edit = session.history().next_undo();
    const std::string words = edit != nullptr ? "Undone: " + edit->label : "Nothing to undo";
    session.undo();
    notices.notify(words);
  });
}

void redo(Lab& lab, Notices& notices) {
  lab.later([&](session::Session& session) {
    const session::Edit* edit = session.history().next_redo();
    const std::string words = edit != nullptr ? "Redone: " + edit->label : "Nothing to redo";
    session.redo();
    notices.notify(words);
  });
}

void toggle_comparison(Lab& lab) {
  lab.later([](session::Session& session) {
    session.compare(session.variants().empty() ? analysis::profile_variants()
                                               : std::vector<analysis::Variant>{});
  });
}

void toggle_follow(const Selection& selection, Viewpoint& viewpoint, Notices& notices) {
  const std::string body = selection.body();
  if (viewpoint.follow.empty() && body.empty()) notices.notify("Click a body first, to follow it");
  viewpoint.follow = viewpoint.follow == body ? "" : body;
  viewpoint.centering = !viewpoint.follow.empty();
}

std::string title_of(const scene::Scene& scene) {
  if (scene.name == empty_scene) return "New scene";
  return scene.title.empty() ? std::filesystem::path(scene.name).stem().string() : scene.title;
}

}  // namespace impactlab::ui
