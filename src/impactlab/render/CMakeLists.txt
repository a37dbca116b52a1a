impactlab_module(render PUBLIC impactlab::frame glad
                 PRIVATE impactlab::geometry fmt::fmt OpenGL::EGL tomlplusplus::tomlplusplus)
impactlab_embed(impactlab_render shaders.inc ${PROJECT_SOURCE_DIR}/shaders)
impactlab_embed(impactlab_render assets.inc ${PROJECT_SOURCE_DIR}/assets)
# So that changing a shader or a place compiles nothing else.
set_source_files_properties(embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
