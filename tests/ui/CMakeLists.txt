impactlab_tests(ui impactlab::ui nlohmann_json::nlohmann_json)
add_dependencies(ui_tests impactlab game_stock)
