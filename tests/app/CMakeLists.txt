impactlab_tests(app nlohmann_json::nlohmann_json)
add_dependencies(app_tests impactlab)
