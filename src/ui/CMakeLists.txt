impactlab_module(
  ui
  PUBLIC impactlab::lab impactlab::record impactlab::render
  PRIVATE glfw PkgConfig::imgui nlohmann_json::nlohmann_json)
