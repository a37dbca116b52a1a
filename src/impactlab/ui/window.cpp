#include "impactlab/ui/window.hpp"

#include <glad/gl.h>

#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include <glm/common.hpp>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace impactlab::ui {
namespace {

constexpr glm::ivec2 usual_size{1440, 860};
constexpr glm::ivec2 least_size{900, 560};
constexpr double largest_side = 16'384;

[[noreturn]] void fail(std::string_view what) {
  const char* detail = nullptr;
  glfwGetError(&detail);
  const std::string cause = detail != nullptr ? fmt::format(" ({})", detail) : "";
  glfwTerminate();
  throw std::runtime_error(fmt::format(
      "{}{}\nThese commands need no window: list, run, replay, sweep, record, check, export and "
      "import.\nFor example: impactlab record door_explosion -o door.mp4",
      what, cause));
}

glm::ivec2 fit_to_screen(glm::ivec2 size) {
  glm::ivec2 screen(static_cast<int>(largest_side));
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.x, &screen.y);
  return glm::max(glm::min(size, screen), least_size);
}

GLFWwindow* open_window(const Preferences& preferences) {
  if (glfwInit() == GLFW_FALSE) fail("there is no display to open a window on");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_MAXIMIZED, preferences.flag("window.maximized", false) ? 1 : 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "impactlab");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "impactlab");
  const glm::ivec2 stored(preferences.number("window.width", 0, 0, largest_side),
                          preferences.number("window.height", 0, 0, largest_side));
  const bool is_first_time = stored.x == 0 || stored.y == 0;
  // GLFW scales the size only where it is counted in pixels, which under Wayland it is not.
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, is_first_time ? GLFW_TRUE : GLFW_FALSE);
  glm::ivec2 size = fit_to_screen(is_first_time ? usual_size : stored);
  GLFWwindow* window = glfwCreateWindow(size.x, size.y, "Impact Lab", nullptr, nullptr);
  constexpr std::string_view no_opengl = "the viewer needs OpenGL 3.3, which this display lacks";
  if (window == nullptr) fail(no_opengl);
  glfwMakeContextCurrent(window);
  if (gladLoadGL(glfwGetProcAddress) == 0) fail(no_opengl);
  glfwSwapInterval(1);
  glfwGetWindowSize(window, &size.x, &size.y);
  if (const glm::ivec2 fitting = fit_to_screen(size); is_first_time && fitting != size)
    glfwSetWindowSize(window, fitting.x, fitting.y);
  glfwSetWindowSizeLimits(window, least_size.x, least_size.y, GLFW_DONT_CARE, GLFW_DONT_CARE);
  return window;
}

}  // namespace

void Window::Close::operator()(GLFWwindow* window) const {
  glfwDestroyWindow(window);
  glfwTerminate();
}

Window::Window(const Preferences& preferences) : window_(open_window(preferences)) {
  input_.emplace(window_.get());
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.UserData = &gui_;
  ImGui_ImplGlfw_InitForOpenGL(window_.get(), Input::imgui_listens());
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Window::poll(double seconds) {
  if (seconds > 0 && !input_->has_backlog()) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  input_->deal();
}

void Window::begin_frame(float zoom) {
  // X11 counts the window in pixels, whereas Wayland scales the framebuffer.
  const glm::vec2 extent = glm::max(size(), 1);
  const float density = std::max(1.0F, static_cast<float>(framebuffer_size().x) / extent.x);
  float content_scale = 1;
  glfwGetWindowContentScale(window_.get(), &content_scale, nullptr);
  const glm::vec2 room = glm::max(extent / glm::vec2(least_size), 1.0F);
  constexpr float notches = 20;
  const float wanted = std::max(1.0F, content_scale / density) * zoom;
  const float scale = std::floor(std::min({wanted, room.x, room.y}) * notches + 0.01F) / notches;
  if (scale != scale_ || density != density_) {
    apply_theme(scale, density);
#if IMGUI_VERSION_NUM < 19200
    if (scale_ != 0) {
      ImGui_ImplOpenGL3_DestroyFontsTexture();
      ImGui_ImplOpenGL3_CreateFontsTexture();
    }
#endif
    scale_ = scale;
    density_ = density;
  }
  gui_.controls.clear();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  input_->place_mouse();
  ImGui::NewFrame();
}

void Window::clear(Color color) const {
  const glm::vec3 srgb = to_srgb(color);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glDisable(GL_SCISSOR_TEST);
  glClearColor(srgb.r, srgb.g, srgb.b, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Window::draw_panels() {
  ImGui::Render();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::show() {
  glfwSwapBuffers(window_.get());
}

glm::ivec2 Window::size() const {
  glm::ivec2 extent(0);
  glfwGetWindowSize(window_.get(), &extent.x, &extent.y);
  return extent;
}

glm::ivec2 Window::framebuffer_size() const {
  glm::ivec2 extent(0);
  glfwGetFramebufferSize(window_.get(), &extent.x, &extent.y);
  return extent;
}

bool Window::take_close_request() {
  const bool asked = glfwWindowShouldClose(window_.get()) != 0;
  glfwSetWindowShouldClose(window_.get(), GLFW_FALSE);
  return asked;
}

void Window::set_title(const std::string& title) {
  if (title != title_) glfwSetWindowTitle(window_.get(), title.c_str());
  title_ = title;
}

void Window::toggle_full_screen() {
  GLFWwindow* window = window_.get();
  if (glfwGetWindowMonitor(window) != nullptr) {
    glfwSetWindowMonitor(window, nullptr, windowed_place_.x, windowed_place_.y, windowed_size_.x,
                         windowed_size_.y, GLFW_DONT_CARE);
    return;
  }
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode == nullptr) return;
  glfwGetWindowPos(window, &windowed_place_.x, &windowed_place_.y);
  windowed_size_ = size();
  glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void Window::remember(Preferences& preferences) const {
  if (glfwGetWindowMonitor(window_.get()) != nullptr) return;
  const bool maximized = glfwGetWindowAttrib(window_.get(), GLFW_MAXIMIZED) != 0;
  preferences.set("window.maximized", maximized);
  if (maximized) return;
  preferences.set("window.width", static_cast<double>(size().x));
  preferences.set("window.height", static_cast<double>(size().y));
}

}  // namespace impactlab::ui
