impactlab_module(audio PUBLIC impactlab::frame PRIVATE impactlab::geometry)
