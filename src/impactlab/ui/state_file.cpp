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

Json describe_bodies(const Context& context, const Stage& stage) {
  Json bodies = Json::object();
  for (const frame::Body& body : context.frame(0).bodies) {
    if (body.info->splinter || bodies.size() == most_bodies) continue;
    Json& entry = bodies[body.info->name];
    entry["position"] = numbers(body.pose.position);
    if (const std::optional<glm::vec2> pixel = stage.locate(context, body.center_of_mass())) {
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

std::string describe_state(const Context& context, const Stage& stage, std::int64_t frames_drawn,
                           bool settled) {
  const session::Session& session = context.session();
  Json state{
      {"format", state_format},
      {"frame", frames_drawn},
      {"settled", settled},
      {"frame_ms", context.frame_time * 1000},
      {"scene", context.scene().name},
      {"replay", session.is_replay()},
      {"paused", session.paused},
      {"busy", session.work().has_value()},
      {"time", session.time()},
      {"end_time", session.end_time()},
      {"page", context.page},
      {"tool", context.tool},
      {"typing", ImGui::GetIO().WantTextInput},
      {"selection", context.selection.body + context.selection.joint},
      {"camera",
       {{"eye", numbers(context.camera.eye)}, {"target", numbers(context.camera.target)}}},
      {"bodies", describe_bodies(context, stage)},
      {"changes", Json::object()},
      {"notices", Json::array()},
  };
  for (std::size_t i = 0; i < session.runs().size(); ++i) {
    state["runs"].push_back(describe_run(session.track(i), session.runs().variant(i).label));
  }
  if (session.previous() != nullptr) state["earlier_run"] = describe_run(*session.previous(), "");
  for (const scene::Override& change :
       session::differences(session.file_scene(), context.scene())) {
    state["changes"][change.key] = change.value;
  }
  for (const Notice& notice : context.notices) state["notices"].push_back(notice.text);
  for (const auto& [name, box] : gui_state().controls) {
    state["controls"][name] = {box.low.x, box.low.y, box.width(), box.height()};
  }
  return state.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace impactlab::ui
