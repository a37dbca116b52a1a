impactlab_tests(ui nlohmann_json::nlohmann_json)
add_dependencies(ui_tests impactlab)
