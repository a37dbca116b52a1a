impactlab_module(render PUBLIC impactlab::frame glad PRIVATE impactlab::geometry fmt::fmt OpenGL::EGL)
impactlab_embed(impactlab_render shaders.inc ${PROJECT_SOURCE_DIR}/shaders)
