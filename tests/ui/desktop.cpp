#include "ui/desktop.hpp"

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <thread>

namespace impactlab::test {
namespace {

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace

Desktop::Desktop()
    : server_({"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
               "1280x720x24"}) {
  if (!eventually([&] { return server_.output_so_far().ends_with('\n'); })) {
    throw std::runtime_error("Xvfb did not start: " + server_.errors_so_far());
  }
  display_ = "DISPLAY=:" + std::to_string(std::stoi(server_.output_so_far()));
  folder.write(".alsoftrc", "drivers = null\n");
}

void Desktop::open(Arguments arguments) {
  viewer_.reset();
  std::filesystem::remove(folder / "state.json");
  arguments.insert(arguments.begin(), {program(), "--state-file", folder / "state.json"});
  viewer_.emplace(arguments,
                  Arguments{display_, "WAYLAND_DISPLAY", "XDG_CONFIG_HOME=" + folder / "config",
                            "XDG_STATE_HOME", "HOME=" + folder.path().string(),
                            "MESA_SHADER_CACHE_DIR=" + (build_folder() / "shader_cache").string()},
                  folder.path());
  // With no window manager, keys go to the window under the mouse.
  move(place_in("view", 0.5, 0.1));
}

Json Desktop::until(const std::string& what, const std::function<bool(const Json&)>& condition) {
  Json state;
  const auto holds = [&] {
    if (!std::filesystem::exists(folder / "state.json")) return false;
    state = Json::parse(read_file(folder / "state.json"));
    return condition(state);
  };
  if (eventually(holds)) return state;
  throw std::runtime_error("waited in vain for " + what + "\n" + viewer_->errors_so_far() +
                           state.dump());
}

Json Desktop::settled() {
  // Input may arrive just after a frame has read it, and takes effect in the frame after the next.
  const int first = until("a frame", [](const Json&) { return true; })["frame"];
  return until("the input to be dealt with", [&](const Json& state) {
    return state["frame"] >= first + 4 && state["settled"] == true && state["busy"] == false;
  });
}

void Desktop::xdotool(Arguments arguments) {
  arguments.insert(arguments.begin(), "xdotool");
  const Outcome outcome = Process(arguments, {display_}).wait();
  if (outcome.status != 0) throw std::runtime_error("xdotool failed: " + outcome.errors);
}

Desktop::Pixel Desktop::place_in(const std::string& control, double across, double down) {
  const Json box = until(control, [&](const Json& state) {
    return state["controls"].contains(control);
  })["controls"][control];
  return {static_cast<int>(box[0].get<double>() + across * box[2].get<double>()),
          static_cast<int>(box[1].get<double>() + down * box[3].get<double>())};
}

void Desktop::move(Pixel to) {
  xdotool({"mousemove", std::to_string(to.x), std::to_string(to.y)});
  settled();
}

void Desktop::key(const std::string& keys) {
  xdotool({"key", keys});
}

void Desktop::click_at(const std::string& control, double across, double down) {
  settled();
  move(place_in(control, across, down));
  xdotool({"click", "1"});
}

void Desktop::click(const std::string& control) {
  click_at(control, 0.5, 0.5);
}

void Desktop::enter(const std::string& text) {
  until("a text field", [](const Json& state) { return state["typing"] == true; });
  settled();
  xdotool({"type", "--", text});
  settled();
  key("Return");
}

void Desktop::drag_from(Pixel from, int right, int down) {
  constexpr int moves = 3;
  move(from);
  xdotool({"mousedown", "1"});
  settled();
  for (int i = 1; i <= moves; ++i) move({from.x + right * i / moves, from.y + down * i / moves});
  xdotool({"mouseup", "1"});
  settled();
}

void Desktop::drag(const std::string& control, int right, int down) {
  settled();
  drag_from(place_in(control, 0.5, 0.5), right, down);
}

void Desktop::drag_towards(const std::string& control, const std::string& other, double share) {
  settled();
  const Pixel from = place_in(control, 0.5, 0.5);
  const Pixel to = place_in(other, 0.5, 0.5);
  drag_from(from, static_cast<int>(share * (to.x - from.x)),
            static_cast<int>(share * (to.y - from.y)));
}

void Desktop::drag_body(const std::string& body, int right, int down, const std::string& held_key) {
  const Json pixel = settled().at("bodies").at(body).at("pixel");
  if (!held_key.empty()) xdotool({"keydown", held_key});
  drag_from({pixel[0], pixel[1]}, right, down);
  if (!held_key.empty()) xdotool({"keyup", held_key});
}

}  // namespace impactlab::test
