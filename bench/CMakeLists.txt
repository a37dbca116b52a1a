find_package(benchmark REQUIRED)

# Each file is a program of its own: bench/NAME.cpp builds as build/bench/NAME_bench.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name}_bench ${source})
  impactlab_configure(${name}_bench)
  target_link_libraries(${name}_bench PRIVATE impactlab::debugger impactlab::record impactlab::robust
                                              benchmark::benchmark)
endforeach()
