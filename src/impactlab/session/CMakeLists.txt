impactlab_module(session PUBLIC impactlab::replay)
