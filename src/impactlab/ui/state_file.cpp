#include "impactlab/ui/state_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace impactlab::ui {
namespace {

using Json = nlohmann::json;

constexpr int state_format = 1;
constexpr std::size_t most_bodies = 200;

Json numbers(const glm::vec3& vector) {
  return {vector.x, vector.y, vector.z};
}

Json describe_bodies(const Lab& lab, const Stage& stage) {
  Json bodies = Json::object();
  for (const frame::Body& body : lab.frame(0).bodies) {
    if (body.info->splinter || bodies.size() == most_bodies) continue;
    Json& entry = bodies[body.info->name];
    entry["position"] = numbers(body.pose.position);
    if (const std::optional<glm::vec2> pixel = stage.locate(body.center_of_mass())) {
      entry["pixel"] = {pixel->x, pixel->y};
    }
  }
  return bodies;
}

Json describe_run(const session::Track& track, const std::string& label) {
  Json run{{"label", label},
           {"steps", track.timeline().last().step},
           {"commands", track.script().size()},
           {"events", track.events().size()}};
  if (!track.is_rebuilding()) run["hash"] = fmt::format("{:016x}", track.simulation().hash());
  return run;
}

}  // namespace

std::string StateReport::text(std::int64_t frames_drawn, bool settled) const {
  const session::Session& session = lab.session();
  Json state{
      {"format", state_format},
      {"frame", frames_drawn},
      {"settled", settled},
      {"frame_ms", display.frame_time * 1000},
      {"scene", lab.scene().name},
      {"replay", session.is_replay()},
      {"capture", session.is_capture()},
      {"paused", session.paused},
      {"busy", session.work() || document.is_loading()},
      {"time", session.time()},
      {"end_time", session.end_time()},
      {"page", navigation.page},
      {"tool", navigation.tool},
      {"typing", ImGui::GetIO().WantTextInput},
      {"selection", selection.items().empty() ? "" : selection.items().back().name},
      {"selected", Json::array()},
      {"unsaved", document.has_changes()},
      {"camera",
       {{"eye", numbers(viewpoint.camera.eye)}, {"target", numbers(viewpoint.camera.target)}}},
      {"bodies", describe_bodies(lab, stage)},
      {"changes", Json::object()},
      {"notices", Json::array()},
  };
  for (std::size_t i = 0; i < session.runs().size(); ++i) {
    state["runs"].push_back(describe_run(session.track(i), session.runs().variant(i).label));
  }
  if (session.previous() != nullptr) state["earlier_run"] = describe_run(*session.previous(), "");
  for (const scene::Override& change : session::differences(session.file_scene(), lab.scene())) {
    state["changes"][change.key] = change.value;
  }
  for (const scene::Item& item : selection.items()) state["selected"].push_back(item.key());
  for (const Notice& notice : notices.shown) state["notices"].push_back(notice.text);
  for (const auto& [name, box] : gui_state().controls) {
    state["controls"][name] = {box.low.x, box.low.y, box.width(), box.height()};
  }
  return state.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace impactlab::ui
