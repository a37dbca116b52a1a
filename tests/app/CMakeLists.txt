impactlab_tests(app nlohmann_json::nlohmann_json)
add_dependencies(app_tests impactlab game_stock game_robust)
