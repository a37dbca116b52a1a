impactlab_tests(art impactlab::scene nlohmann_json::nlohmann_json)
add_dependencies(art_tests impactlab)
