impactlab_module(
  ui
  PUBLIC impactlab::lab impactlab::record impactlab::render
  PRIVATE glfw dear_imgui nlohmann_json::nlohmann_json)
