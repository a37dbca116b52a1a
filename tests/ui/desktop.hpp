#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>
#include <string>

#include "support/environment.hpp"
#include "support/process.hpp"

namespace impactlab::test {

using Json = nlohmann::json;

/// The real viewer on an X server of its own, worked through xdotool and watched through its
/// `--state-file`. Whatever does not come about in a minute throws.
class Desktop {
 public:
  Desktop();

  /// Starts the viewer in `folder`, which also holds its settings.
  void open(Arguments arguments);
  void send(int signal) const { viewer_->send(signal); }
  Outcome wait_for_exit() { return viewer_->wait(); }

  /// The state as soon as it meets the condition.
  Json until(const std::string& what, const std::function<bool(const Json&)>& condition);
  /// The state once all input so far has been dealt with.
  Json settled();

  void key(const std::string& keys);
  void click(const std::string& control);
  /// Types into the field that has the focus, and presses Enter.
  void enter(const std::string& text);
  /// Drags a control from its middle, by pixels.
  void drag(const std::string& control, int right, int down);
  void drag_body(const std::string& body, int right, int down, const std::string& held_key = "");
  /// Drags a control by a share of the way to another.
  void drag_towards(const std::string& control, const std::string& other, double share);
  /// Clicks at shares of a control's width and height.
  void click_at(const std::string& control, double across, double down);

  ScratchFolder folder;

 private:
  struct Pixel {
    int x, y;
  };

  Pixel place_in(const std::string& control, double across, double down);
  void drag_from(Pixel from, int right, int down);
  void move(Pixel to);
  void xdotool(Arguments arguments);

  Process server_;
  std::string display_;
  std::optional<Process> viewer_;
};

}  // namespace impactlab::test
