#include "impactlab/ui/actions.hpp"

#include <algorithm>
#include <array>

namespace impactlab::ui {

void toggle_pause(Context& context) {
  context.later([&context] { context.session().paused = !context.session().paused; });
}

void restart(Context& context) {
  context.later([&context] {
    session::Session& session = context.session();
    if (session.is_replay()) {
      session.seek(0);
    } else {
      session.restart();
    }
  });
}

void step(Context& context, bool forwards) {
  context.later([&context, forwards] {
    session::Session& session = context.session();
    if (forwards) {
      session.step_forward();
    } else {
      session.step_back();
    }
  });
}

void change_speed(Context& context, bool faster) {
  static constexpr std::array speeds{least_speed, 0.02, 0.05, 0.1,           0.25,
                                     0.5,         1.0,  2.0,  greatest_speed};
  context.later([&context, faster] {
    const double now = context.scene().stepping.speed;
    const auto* next = faster ? std::upper_bound(speeds.begin(), speeds.end() - 1, now)
                              : std::lower_bound(speeds.begin() + 1, speeds.end(), now) - 1;
    context.session().set_speed(*next);
  });
}

void undo(Context& context) {
  context.later([&context] {
    const session::Edit* edit = context.session().history().next_undo();
    const std::string words = edit != nullptr ? "Undone: " + edit->label : "Nothing to undo";
    context.session().undo();
    context.notify(words);
  });
}

void redo(Context& context) {
  context.later([&context] {
    const session::Edit* edit = context.session().history().next_redo();
    const std::string words = edit != nullptr ? "Redone: " + edit->label : "Nothing to redo";
    context.session().redo();
    context.notify(words);
  });
}

void toggle_comparison(Context& context) {
  context.later([&context] {
    session::Session& session = context.session();
    session.compare(session.variants().empty() ? analysis::profile_variants()
                                               : std::vector<analysis::Variant>{});
  });
}

void toggle_follow(Context& context) {
  const std::string& body = context.selection.body;
  if (context.follow.empty() && body.empty()) context.notify("Click a body first, to follow it");
  context.follow = context.follow == body ? "" : body;
  context.centering = !context.follow.empty();
}

void toggle_plots(Context& context) {
  context.preferences.set("plots", !shows_plots(context));
}

bool shows_plots(const Context& context) {
  return context.preferences.flag("plots", true);
}

std::string title_of(const scene::Scene& scene) {
  return scene.title.empty() ? std::filesystem::path(scene.name).stem().string() : scene.title;
}

}  // namespace impactlab::ui
