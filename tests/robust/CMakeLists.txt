impactlab_tests(robust impactlab::robust impactlab::geometry)
