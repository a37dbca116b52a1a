impactlab_tests(render impactlab::render impactlab::geometry)
