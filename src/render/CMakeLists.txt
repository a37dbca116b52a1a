impactlab_module(render PUBLIC impactlab::frame glad PRIVATE impactlab::files OpenGL::EGL)
