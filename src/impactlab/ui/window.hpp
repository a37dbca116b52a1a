#pragma once

#include <memory>
#include <optional>
#include <string>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/input.hpp"
#include "impactlab/ui/preferences.hpp"

namespace impactlab::ui {

/// The window, with its OpenGL 3.3 context and ImGui. There is one at a time.
class Window {
 public:
  /// Throws std::runtime_error, naming the commands that need no window, if there can be none.
  explicit Window(const Preferences& preferences);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Waits up to `seconds` for an event, and takes those that have come.
  void poll(double seconds);
  /// Starts an ImGui frame. `zoom` enlarges the panels beyond what the screen's density asks.
  void begin_frame(float zoom);
  void clear(Color color) const;
  void draw_panels();
  void show();

  Input& input() { return *input_; }
  GuiState& gui() { return gui_; }
  glm::ivec2 framebuffer_size() const;
  /// Returns once for each time that the user has asked.
  bool take_close_request();
  void set_title(const std::string& title);
  void toggle_full_screen();
  void remember(Preferences& preferences) const;

 private:
  struct Close {
    void operator()(GLFWwindow* window) const;
  };

  glm::ivec2 size() const;

  std::unique_ptr<GLFWwindow, Close> window_;
  std::optional<Input> input_;
  GuiState gui_;
  std::string title_;
  float scale_ = 0;
  float density_ = 0;
  glm::ivec2 windowed_place_{0};
  glm::ivec2 windowed_size_{0};
};

}  // namespace impactlab::ui
