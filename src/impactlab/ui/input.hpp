#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <deque>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

struct GLFWwindow;

namespace impactlab::ui {

struct KeyPress {
  std::string keys;  ///< As Shortcut::keys.
  bool repeated = false;
};

/// A window's events. ImGui before 1.87 sees only each frame's final state, and so loses the clicks
/// and keys that fall within one slow frame; here they wait in a queue and are dealt out in order.
class Input {
 public:
  /// Before ImGui's GLFW back end is started.
  explicit Input(GLFWwindow* window);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  /// Whether the back end must install callbacks of its own.
  static bool imgui_listens();

  /// Takes the events of one frame: before, and after, the back end's NewFrame.
  void deal();
  void place_mouse() const;

  /// Of this frame.
  std::vector<KeyPress> presses;
  std::vector<std::filesystem::path> drops;
  bool active = false;  ///< Whether there was any event.

  bool has_backlog() const { return !queue_.empty(); }
  /// To the right, up and forwards, from the keys WASDQE that are held.
  glm::vec3 flight() const;

 private:
  struct Move {
    glm::vec2 to;
  };
  struct Button {
    int button;
    bool down;
  };
  struct Wheel {
    glm::dvec2 turn;
  };
  struct Key {
    int key, scancode, action, modifiers;
  };
  struct Letter {
    unsigned code;
  };
  struct Drop {
    std::filesystem::path path;
  };
  using Event = std::variant<Move, Button, Wheel, Key, Letter, Drop>;

  static void post(GLFWwindow* window, Event event);
  void take(const Event& event);

  GLFWwindow* window_;
  std::deque<Event> queue_;
  glm::vec2 mouse_;
  std::array<bool, 3> buttons_{};
};

}  // namespace impactlab::ui
