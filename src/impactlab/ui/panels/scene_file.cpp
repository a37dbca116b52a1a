#include "impactlab/ui/panels/scene_file.hpp"

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/saving.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {

void SceneFile::settle(const Context& context) {
  unchanged_ = context.scene();
  has_changes_ = false;
  problem_.clear();
  watcher_.watch(context.source.files);
}

void SceneFile::update(Context& context) {
  if (std::exchange(openings_, context.openings()) != context.openings()) settle(context);
  if (!ImGui::IsAnyItemActive() &&
      std::exchange(revision_, context.revision()) != context.revision()) {
    // The speed of play is no change to the scene.
    unchanged_->stepping.speed = context.scene().stepping.speed;
    has_changes_ = scene::differs(context.scene(), *unchanged_);
  }

  constexpr std::chrono::milliseconds polling_interval(120);
  if (const auto now = std::chrono::steady_clock::now(); now > polled_ + polling_interval) {
    polled_ = now;
    if (watcher_.poll()) context.later([this, &context] { reload(context); });
  }

  draw_question(context);
  if (const std::optional<std::filesystem::path> path = dialog_.draw()) write(context, *path);
}

void SceneFile::reload(Context& context) {
  Source& source = context.source;
  std::vector<std::filesystem::path> files;
  try {
    scene::Scene fresh = scene::load(source.name, source.overrides, &files);
    scene::Scene file = file_scene_of(source, fresh);
    context.session().replace_scene(std::move(fresh), "reading the file again");
    context.session().set_file_scene(std::move(file));
  } catch (const files::InputError& error) {
    // The broken edit may name files of its own, and the mend may come in any of them.
    files.insert(files.end(), source.files.begin(), source.files.end());
    watcher_.watch(std::move(files));
    context.complain(problem_ = error.what());
    return;
  }
  std::erase_if(context.notices, [&](const Notice& notice) { return notice.text == problem_; });
  context.notify(has_changes_ ? "Read the file again; Ctrl+Z brings your changes back"
                              : "Read the file again");
  source.files = std::move(files);
  settle(context);
}

void SceneFile::write(Context& context, const std::filesystem::path& path) {
  const bool quits = std::exchange(quits_after_saving_, false);
  scene::save(context.scene(), context.source.name, context.session().file_scene(), path);
  if (quits) context.quit();
  context.later([this, &context, path] {
    Source saved{path.string()};
    context.session().set_file_scene(scene::load(saved.name, {}, &saved.files));
    context.source = std::move(saved);
    settle(context);
    context.notify("Saved " + path.string());
  });
}

void SceneFile::save(Context& context, bool then_quit) {
  const std::string& name = context.source.name;
  const bool in_place = !scene::builtin_text(name) && scene::is_saved_file(name);
  if (!in_place) save_as(context);
  quits_after_saving_ = then_quit;
  if (in_place) write(context, name);
}

void SceneFile::save_as(const Context& context) {
  std::filesystem::path suggestion = context.source.name.empty() ? "scene" : context.source.name;
  if (scene::builtin_text(context.source.name)) suggestion = suggestion.filename();
  suggestion.replace_filename(suggestion.stem().string() + "_tuned.toml");
  quits_after_saving_ = false;
  dialog_.show(FileDialog::Purpose::save, "Save the scene", suggestion, {".toml"});
}

bool SceneFile::may_quit() {
  asking_ = has_changes_;
  return !asking_;
}

void SceneFile::draw_question(Context& context) {
  constexpr const char* question = "unsaved changes";
  if (std::exchange(asking_, false)) ImGui::OpenPopup(question);
  if (!begin_dialog(question, {em(27), em(9)}, true)) return;
  {
    const UseFont font(Font::title);
    text("Save your changes?");
  }
  paragraph("They go into a small file of their own, which extends the original.");
  ImGui::Spacing();
  const bool saves = button("Save and quit", {}, Emphasis::primary);
  ImGui::SameLine();
  if (button("Quit without saving")) context.quit();
  ImGui::SameLine();
  if (button("Cancel") || saves) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  if (saves) save(context, true);
}

}  // namespace impactlab::ui
