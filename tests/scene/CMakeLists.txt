impactlab_tests(scene impactlab::scene)
