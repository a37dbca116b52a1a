impactlab_tests(frame impactlab::frame)
