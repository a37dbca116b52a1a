#include "impactlab/ui/panels/bake_section.hpp"

#include <fmt/core.h>

#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/exchange/bake.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {

void BakeSection::draw() {
  heading("To another engine");
  paragraph("A glTF file with materials and textures, which Blender, Godot and Unity import.");
  if (job_.is_pending()) {
    progress_bar(job_.done(), caption());
    if (button("Stop baking", "Changes no file", Emphasis::normal, -1)) job_.cancel();
    return;
  }
  if (button("Bake animation", "From the start to the last step (Ctrl+Shift+B)", Emphasis::normal,
             -1))
    ask();
  const scene::Body* body = lab_.scene().find_body(selection_.body());
  if (body == nullptr || !body->breakable || body->split) {
    paragraph("Select a breakable body to bake its pieces.");
  } else if (button("Bake pieces", "Those of the selected body, at rest, with masses and bonds",
                    Emphasis::normal, -1)) {
    ask(body->name);
  }
  if (!last_result_.empty()) paragraph(last_result_, colors::good);
}

void BakeSection::ask(const std::string& body) {
  if (job_.is_pending()) return;
  lab_.pause();
  body_ = body;
  // Never the name of the mesh that a scene was named after.
  const std::string stem = body.empty()
                               ? std::filesystem::path(lab_.scene().name).stem().string() + "_baked"
                               : body.substr(body.rfind('/') + 1) + "_pieces";
  const std::string extension(exchange::bake_extension);
  dialog_.show(FileDialog::Purpose::save, body.empty() ? "Bake the animation" : "Bake the pieces",
               folder_ / (stem + extension), {extension});
}

void BakeSection::start(const std::filesystem::path& path) {
  folder_ = path.parent_path();
  last_result_.clear();
  const session::Session& session = lab_.session();
  if (!body_.empty()) {
    job_.start([path, body = body_, scene = session.edited_scene()](platform::Progress&) {
      return exchange::summary_of(exchange::bake_pieces(scene, body, path), path);
    });
    return;
  }
  const auto words = [path](const std::optional<exchange::Baked>& baked) {
    return baked ? exchange::summary_of(*baked, path) : "Baking was cancelled.";
  };
  if (session.is_replay()) {
    job_.start([path, words, file = document_.source().name](platform::Progress& progress) {
      return words(exchange::bake(*debugger::open_playback(file), {path}, std::ref(progress)));
    });
    return;
  }
  replay::Recording recording = session.recording(lab_.focus);
  // A run that has yet to start is baked for as long as its scene lasts.
  if (recording.steps == 0) recording.steps = recording.scene.steps();
  job_.start([path, words, recording = std::move(recording)](platform::Progress& progress) {
    return words(exchange::bake(recording, {path}, 1, std::ref(progress)));
  });
}

void BakeSection::update() {
  if (const auto path = dialog_.draw()) start(*path);
  if (!job_.is_pending()) return;
  markup_.status = caption();
  if (const auto result = job_.take()) notices_.notify(last_result_ = *result);
}

std::string BakeSection::caption() const {
  return fmt::format("Baking: {:.0f}%", 100 * job_.done());
}

}  // namespace impactlab::ui
