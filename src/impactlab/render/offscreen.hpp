#pragma once

namespace impactlab::render {

/// An OpenGL 3.3 core context that needs no display, current on the thread that made it for its
/// lifetime. Throws std::runtime_error, naming what to install, if there is none to be had.
class OffscreenContext {
 public:
  OffscreenContext();
  ~OffscreenContext();
  OffscreenContext(const OffscreenContext&) = delete;
  OffscreenContext& operator=(const OffscreenContext&) = delete;

 private:
  bool open(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace impactlab::render
