impactlab_tests(ballistics impactlab::ballistics impactlab::geometry)
