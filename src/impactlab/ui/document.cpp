#include "impactlab/ui/document.hpp"

#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/saving.hpp"

namespace impactlab::ui {

Document::Document(Source source, Lab& lab, Notices& notices)
    : lab_(lab), notices_(notices), source_(std::move(source)) {
  settle(lab_.session().edited_scene());
}

void Document::settle(const scene::Scene& unchanged) {
  unchanged_ = unchanged;
  revision_ = 0;
  problem_.clear();
  constexpr std::size_t most_warnings = 3;
  const std::vector<std::string> warnings = std::exchange(source_.warnings, {});
  for (std::size_t i = 0; i < std::min(warnings.size(), most_warnings); ++i)
    notices_.notify(warnings[i]);
  if (warnings.size() > most_warnings)
    notices_.notify("`impactlab check` lists all keys that have no effect");
  watcher_.watch(source_.is_replay ? std::vector<std::filesystem::path>{} : source_.files);
  look_for_changes();
}

void Document::look_for_changes() {
  if (std::exchange(revision_, lab_.revision()) == lab_.revision()) return;
  const scene::Scene edited = lab_.session().edited_scene();
  // The speed of play is no change to the scene.
  unchanged_.stepping.speed = edited.stepping.speed;
  draft_is_stale_ = has_changes_ = scene::differs(edited, unchanged_);
  if (!has_changes_) draft_->discard();
}

void Document::keep_draft() {
  try {
    draft_->check();
    if (std::exchange(draft_is_stale_, false))
      draft_is_stale_ = !draft_->keep(lab_.session().edited_scene(), source_.name);
  } catch (const std::exception& error) {
    if (std::exchange(warned_of_draft_, true)) return;
    notices_.complain(std::string("Unsaved edits would not outlast a crash: ") + error.what());
  }
}

void Document::update(const Rect& view) {
  if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) look_for_changes();
  keep_draft();
  draw_questions();
  draw_offer(view);
  const bool was_naming = dialog_.is_open();
  if (const std::optional<std::filesystem::path> path = dialog_.draw()) {
    write(*path);
  } else if (was_naming && !dialog_.is_open()) {
    then_ = {};
  }

  // One question at a time.
  if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup) || question_) return;
  watch_files();
  if (std::optional<Reading> reading = reading_.take()) return take_reading(std::move(*reading));
  if (std::optional<Opened> done = opening_.take()) {
    leave(
        [this, opened = std::make_shared<Opened>(std::move(*done)), restores = restoring_] {
          lab_.adopt(std::move(opened->session));
          source_ = std::move(opened->source);
          files::keep_only_inputs(source_.files);
          const session::Session& session = lab_.session();
          if (restores) draft_ = std::exchange(abandoned_, Draft::find_abandoned());
          settle(restores ? session.file_scene() : session.edited_scene());
        },
        false);
  }
}

void Document::open(std::string name_or_path, bool paused) {
  open([name = std::move(name_or_path), paused, options = lab_.session().options()] {
    Opened opened = open_source({name}, {}, options);
    opened.session->paused = paused;
    return opened;
  });
}

void Document::open(std::function<Opened()> make) {
  restoring_ = false;
  opening_.start([make = std::move(make)](platform::Progress&) { return make(); });
}

void Document::restore() {
  restoring_ = true;
  opening_.start([name = abandoned_->source(), file = abandoned_->scene_file().string(),
                  options = lab_.session().options()](platform::Progress&) {
    scene::Scene edited = scene::load(file);
    Opened opened{nullptr, {name}};
    try {
      opened = open_source({name}, {}, options);
    } catch (const files::InputError&) {
      opened = {nullptr, {name}};
    }
    // The draft is whole without its original.
    if (!opened.session || opened.session->is_capture()) {
      opened.session = std::make_unique<session::Session>(
          scene::Scene{}, scene::Scene{}, std::vector<analysis::Variant>{}, options);
    }
    edited.name = name;
    opened.session->compare({});
    opened.session->replace_scene(std::move(edited), "restoring the edits");
    opened.session->paused = true;
    return opened;
  });
}

void Document::watch_files() {
  constexpr std::chrono::milliseconds polling_interval(120);
  const auto now = std::chrono::steady_clock::now();
  if (now < polled_ + polling_interval || is_loading()) return;
  polled_ = now;
  if (!watcher_.poll()) return;
  reading_.start([source = source_](platform::Progress&) {
    Reading reading{source};
    try {
      reading.loaded = load_source(reading.source);
    } catch (const files::InputError& error) {
      reading.problem = error.what();
    }
    return reading;
  });
}

void Document::take_reading(Reading reading) {
  if (reading.source.name != source_.name) return;
  if (!reading.loaded) {
    // The broken edit may name files of its own, and the mend may come in any of them.
    std::vector<std::filesystem::path>& files = reading.source.files;
    files.insert(files.end(), source_.files.begin(), source_.files.end());
    watcher_.watch(std::move(files));
    notices_.complain(problem_ = reading.problem);
    return;
  }
  std::erase_if(notices_.shown, [&](const Notice& notice) { return notice.text == problem_; });
  problem_.clear();
  lab_.later([this, reading = std::move(reading)](session::Session&) {
    look_for_changes();
    if (!has_changes_) return reload(reading);
    newer_ = reading;
    question_ = Question::reloading;
  });
}

void Document::reload(const Reading& reading) {
  lab_.later([this, reading](session::Session& session) {
    session.replace_scene(reading.loaded->scene, "reading the file again");
    session.set_file_scene(reading.loaded->file);
    notices_.notify(has_changes_ ? "Read the file again; Ctrl+Z brings your edits back"
                                 : "Read the file again");
    source_ = reading.source;
    files::keep_only_inputs(source_.files);
    settle(session.edited_scene());
  });
}

void Document::save() {
  if (scene::builtin_text(source_.name) || !scene::is_saved_file(source_.name)) return save_as();
  write(source_.name);
}

void Document::save_as() {
  if (lab_.session().is_capture())
    return notices_.notify("A capture is no scene. Branch from it, and save that.");
  std::filesystem::path suggestion = source_.name;
  if (scene::builtin_text(source_.name)) suggestion = suggestion.filename();
  const std::string stem = suggestion.stem().string();
  suggestion.replace_filename(stem.starts_with('_') ? "scene.toml" : stem + "_tuned.toml");
  dialog_.show(FileDialog::Purpose::save, "Save the scene", files::unused_name(suggestion),
               {".toml"});
}

void Document::write(const std::filesystem::path& path) {
  // After the changes of this frame.
  lab_.later([this, path](session::Session& session) {
    const std::function<void()> then = std::exchange(then_, {});
    scene::Scene edited = session.edited_scene();
    edited.stepping.speed = session.file_scene().stepping.speed;
    scene::save(edited, source_.is_replay ? "" : source_.name, path);
    Source saved{path.string()};
    session.set_file_scene(load_source(saved).file);
    source_ = std::move(saved);
    settle(edited);
    notices_.notify("Saved " + path.string());
    if (then) then();
  });
}

void Document::leave(std::function<void()> then, bool quits) {
  quits_ = quits;
  lab_.later([this, then = std::move(then)](session::Session&) {
    look_for_changes();
    if (!has_changes_) return then();
    then_ = then;
    question_ = Question::leaving;
  });
}

void Document::go_on() {
  lab_.later([this, then = std::exchange(then_, {})](session::Session&) {
    draft_->discard();
    then();
  });
}

}  // namespace impactlab::ui
