impactlab_tests(capture impactlab::capture)
