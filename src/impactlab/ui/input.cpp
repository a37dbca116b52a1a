#include "impactlab/ui/input.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <string_view>
#include <utility>

namespace impactlab::ui {
namespace {

constexpr bool imgui_has_queue = IMGUI_VERSION_NUM >= 18700;
const glm::vec2 nowhere(std::numeric_limits<float>::lowest());

/// Letters are named as the keyboard's layout has them, and digits by their place.
std::string key_name(int key, int scancode) {
  static constexpr auto named = std::to_array<std::pair<int, std::string_view>>({
      {GLFW_KEY_SPACE, "Space"},
      {GLFW_KEY_ESCAPE, "Esc"},
      {GLFW_KEY_TAB, "Tab"},
      {GLFW_KEY_ENTER, "Enter"},
      {GLFW_KEY_DELETE, "Delete"},
      {GLFW_KEY_BACKSPACE, "Backspace"},
      {GLFW_KEY_HOME, "Home"},
      {GLFW_KEY_END, "End"},
      {GLFW_KEY_LEFT, "Left"},
      {GLFW_KEY_RIGHT, "Right"},
      {GLFW_KEY_UP, "Up"},
      {GLFW_KEY_DOWN, "Down"},
      {GLFW_KEY_KP_SUBTRACT, "-"},
      {GLFW_KEY_KP_ADD, "="},
  });
  for (const auto& [code, name] : named) {
    if (code == key) return std::string(name);
  }
  if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F25) return "F" + std::to_string(key - GLFW_KEY_F1 + 1);
  if (key >= GLFW_KEY_0 && key <= GLFW_KEY_9) return std::to_string(key - GLFW_KEY_0);
  const char* printed = glfwGetKeyName(key, scancode);
  if (printed == nullptr) return {};
  // A layout of another script falls back on the key's place.
  const auto letter = static_cast<unsigned char>(printed[1] == '\0' ? printed[0] : key);
  return {static_cast<char>(letter == '+' ? '=' : std::toupper(letter))};
}

}  // namespace

bool Input::imgui_listens() {
  return imgui_has_queue;
}

void Input::post(GLFWwindow* window, Event event) {
  static_cast<Input*>(glfwGetWindowUserPointer(window))->queue_.push_back(std::move(event));
}

Input::Input(GLFWwindow* window) : window_(window), mouse_(nowhere) {
  glfwSetWindowUserPointer(window, this);
  glfwSetCursorPosCallback(window,
                           [](GLFWwindow* at, double x, double y) { post(at, Move{{x, y}}); });
  glfwSetCursorEnterCallback(window, [](GLFWwindow* at, int entered) {
    const auto is_held = [&](int button) { return glfwGetMouseButton(at, button) == GLFW_PRESS; };
    if (entered == 0 && !is_held(0) && !is_held(1) && !is_held(2)) post(at, Move{nowhere});
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* at, int button, int action, int) {
    if (button < 3) post(at, Button{button, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(window,
                        [](GLFWwindow* at, double x, double y) { post(at, Wheel{{x, y}}); });
  glfwSetKeyCallback(window, [](GLFWwindow* at, int key, int scancode, int action, int modifiers) {
    if (key != GLFW_KEY_UNKNOWN) post(at, Key{key, scancode, action, modifiers});
  });
  glfwSetCharCallback(window, [](GLFWwindow* at, unsigned code) { post(at, Letter{code}); });
  glfwSetDropCallback(window, [](GLFWwindow* at, int count, const char** paths) {
    for (int i = 0; i < count; ++i) post(at, Drop{paths[i]});
  });
}

void Input::take(const Event& event) {
  if (const auto* move = std::get_if<Move>(&event)) mouse_ = move->to;
  if (const auto* button = std::get_if<Button>(&event)) buttons_.at(button->button) = button->down;
  if (const auto* drop = std::get_if<Drop>(&event)) drops.push_back(drop->path);
  const auto* key = std::get_if<Key>(&event);
  if (key != nullptr && key->action != GLFW_RELEASE) {
    const auto held = [&](int modifier, const char* name) {
      return std::string((key->modifiers & modifier) != 0 ? name : "");
    };
    presses.push_back({held(GLFW_MOD_CONTROL, "Ctrl+") + held(GLFW_MOD_ALT, "Alt+") +
                           held(GLFW_MOD_SHIFT, "Shift+") + key_name(key->key, key->scancode),
                       key->action == GLFW_REPEAT});
  }
  if (imgui_has_queue) return;
  if (key != nullptr) {
    ImGui_ImplGlfw_KeyCallback(window_, key->key, key->scancode, key->action, key->modifiers);
  }
  if (const auto* letter = std::get_if<Letter>(&event)) {
    ImGui_ImplGlfw_CharCallback(window_, letter->code);
  }
  if (const auto* wheel = std::get_if<Wheel>(&event)) {
    ImGui_ImplGlfw_ScrollCallback(window_, wheel->turn.x, wheel->turn.y);
  }
}

void Input::deal() {
  presses.clear();
  drops.clear();
  active = !queue_.empty();
  // A button, or a key that does more than type, has a frame to itself.
  bool moved = false;
  bool typed = false;
  while (!queue_.empty()) {
    const Event event = queue_.front();
    const auto* key = std::get_if<Key>(&event);
    const bool commands = key != nullptr && key->action != GLFW_RELEASE &&
                          key->key < GLFW_KEY_LEFT_SHIFT &&
                          (key->key >= GLFW_KEY_ESCAPE || (key->modifiers & GLFW_MOD_CONTROL) != 0);
    const bool clicks = std::holds_alternative<Button>(event);
    if ((commands && typed) || (clicks && (moved || typed))) return;
    queue_.pop_front();
    take(event);
    if (commands || clicks) return;
    moved = moved || std::holds_alternative<Move>(event);
    typed = typed || key != nullptr || std::holds_alternative<Letter>(event);
  }
}

void Input::place_mouse() const {
  if (imgui_has_queue) return;
  ImGuiIO& io = ImGui::GetIO();
  io.MousePos = {mouse_.x, mouse_.y};
  std::ranges::copy(buttons_, io.MouseDown);
}

glm::vec3 Input::flight() const {
  const auto axis = [&](int more, int less) {
    return glfwGetKey(window_, more) - glfwGetKey(window_, less);
  };
  return {axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_E, GLFW_KEY_Q), axis(GLFW_KEY_W, GLFW_KEY_S)};
}

}  // namespace impactlab::ui
