impactlab_module(
  scene
  PUBLIC impactlab::ballistics impactlab::files impactlab::fracture impactlab::frame impactlab::geometry
         impactlab::stepping
  PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PkgConfig::assimp PkgConfig::xxhash)
impactlab_embed(impactlab_scene scenes.inc ${PROJECT_SOURCE_DIR}/scenes)
