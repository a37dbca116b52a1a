impactlab_tests(session impactlab::session)
