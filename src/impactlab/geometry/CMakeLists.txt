impactlab_module(geometry PUBLIC glm::glm PRIVATE impactlab::bullet)
