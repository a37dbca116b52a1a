impactlab_tests(lab impactlab::lab nlohmann_json::nlohmann_json)
