impactlab_module(
  ui
  PUBLIC impactlab::debugger impactlab::exchange impactlab::record impactlab::render impactlab::session
  PRIVATE glfw OpenAL::OpenAL dear_imgui nlohmann_json::nlohmann_json)
