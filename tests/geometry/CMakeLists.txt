impactlab_tests(geometry impactlab::geometry)
